//! An aggregate's states, one row at a time.

use super::{ANY, Arguments, Function, null_aware};
use crate::aggregates::{self, Aggregate};
use crate::block::{Block, ColumnId};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["finalizeAggregation"], 1..=1, finalize),
    null_aware(&["initializeAggregation"], 2..=ANY, initialize),
];

fn finalize(args: Arguments) -> Result<Expr> {
    let DataType::State(state) = args.plain(0) else { return Err(args.illegal()) };
    let aggregate = Aggregate::of_states(&stand_ins(&args)[0], state, false)?;
    for_each_row(args, aggregate)
}

fn initialize(args: Arguments) -> Result<Expr> {
    let name = args.constant_text(0, "The function's name")?;
    if !aggregates::exists(&name) {
        return Err(ErrorCode::UnknownAggregateFunction.because(format!("Joinscope has no aggregate function {name}")));
    }
    let aggregate = Aggregate::bind(&name, &[], stand_ins(&args).split_off(1), args.span)?;
    for_each_row(args, aggregate)
}

fn stand_ins(args: &Arguments) -> Vec<Expr> {
    args.exprs.iter().zip(0..).map(|(each, id)| Expr::column(ColumnId(id), each.data_type.clone())).collect()
}

fn for_each_row(args: Arguments, aggregate: Aggregate) -> Result<Expr> {
    args.returns(aggregate.data_type.clone(), move |columns, rows| {
        let columns = columns.iter().zip(0..).map(|(column, id)| Ok((ColumnId(id), column.broadcast(rows)?)));
        let groups: Vec<_> = (0..rows as u32).collect();
        aggregate.per_group(&Block::new(rows, columns.collect::<Result<_>>()?), &groups, rows)
    })
}
