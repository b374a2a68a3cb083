//! Tuples.

use super::{ANY, Arguments, Function, null_aware};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] =
    &[null_aware(&["tuple"], 1..=ANY, tuple), null_aware(&["tupleElement"], 2..=2, tuple_element)];

fn tuple(args: Arguments) -> Result<Expr> {
    let result = DataType::Tuple(args.exprs.iter().map(|field| field.data_type.clone()).collect());
    args.returns(result, |fields, rows| {
        Ok(Column::of_tuples(fields.iter().map(|field| field.broadcast(rows)).collect::<Result<_>>()?))
    })
}

fn tuple_element(args: Arguments) -> Result<Expr> {
    let DataType::Tuple(fields) = args.plain(0) else { return Err(args.illegal()) };
    args.integer(1)?;
    let position = args[1].constant_value("A tuple's index")?.widened::<i128>()[0];
    let Some(index) = usize::try_from(position - 1).ok().filter(|&index| index < fields.len()) else {
        return Err(ErrorCode::ArgumentOutOfBound.because(format!("This tuple has no element {position}")));
    };
    let result = fields[index].clone();
    args.returns(result, move |columns, _| Ok(columns[0].fields().swap_remove(index)))
}
