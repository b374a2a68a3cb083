//! AND, OR and NOT, with SQL's three values.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use joinscope_sql::Span;

use super::{ANY, Arguments, Function, null_aware, strict};
use crate::block::Block;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["and", "AND"], 2..=ANY, |args| connective(args, false)),
    null_aware(&["or", "OR"], 2..=ANY, |args| connective(args, true)),
    strict(&["xor"], 2..=ANY, |args| {
        let result = result_type(&args)?.plain().clone();
        args.returns(result, |columns, rows| {
            let mut odd = BooleanBuffer::new_unset(rows);
            for column in columns {
                odd = &odd ^ &column.broadcast(rows)?.truths();
            }
            Ok(Column::of_bits(&odd))
        })
    }),
    strict(&["not", "NOT"], 1..=1, |args| {
        let result = result_type(&args)?.plain().clone();
        args.returns(result, |columns, _| Ok(Column::of_bits(&!&columns[0].truths())))
    }),
];

pub(super) fn is_condition(data_type: &DataType) -> bool {
    data_type.number().is_some() || data_type.is_null()
}

pub(crate) fn check_condition(condition: &Expr) -> Result<()> {
    match &condition.data_type {
        data_type if is_condition(data_type) => Ok(()),
        other => {
            Err(ErrorCode::IllegalTypeOfColumnForFilter.because(format!("A condition must be a number, not {other}")))
        }
    }
}

/// The conditions joined by AND, or `None` if there are none.
pub(crate) fn all_of(mut conditions: Vec<Expr>) -> Result<Option<Expr>> {
    match conditions.len() {
        0 | 1 => Ok(conditions.pop()),
        _ => super::call("and", conditions, Span::default()).map(Some),
    }
}

fn result_type(args: &Arguments) -> Result<DataType> {
    let types = || args.exprs.iter().map(|expr| &expr.data_type);
    if !types().all(is_condition) {
        return Err(args.illegal());
    }
    let plain = if types().any(|each| *each.plain() == DataType::Bool) { DataType::Bool } else { DataType::UINT8 };
    Ok(plain.nullable_if(types().any(DataType::is_nullable)))
}

/// One operand equal to `decisive` settles a row: false for AND, true for OR.
fn connective(args: Arguments, decisive: bool) -> Result<Expr> {
    let result = result_type(&args)?;
    args.returns_lazily(result, move |operands, block| {
        let (mut open, mut unknown) = (BooleanBuffer::new_set(block.rows), BooleanBuffer::new_unset(block.rows));
        for operand in operands {
            let value = operand_for(operand, block, &open)?;
            let known = value.nulls().map_or_else(|| BooleanBuffer::new_set(block.rows), |nulls| nulls.inner().clone());
            let settles = if decisive { value.truths() } else { &!&value.truths() & &known };
            open = &open & &!&settles;
            unknown = &unknown | &!&known;
        }
        let values = Column::of_bits(&if decisive { !&open } else { open.clone() });
        Ok(values.with_nulls(Some(NullBuffer::new(!&(&open & &unknown)))))
    })
}

/// An operand must not fail on rows that an earlier one settled, as in `n != 0 AND intDiv(1, n) = 1`.
fn operand_for(operand: &Expr, block: &Block, open: &BooleanBuffer) -> Result<Column> {
    if open.count_set_bits() == block.rows || operand.as_column().is_some() {
        return operand.evaluate(block);
    }
    operand.evaluate_where(block, open)?.unfilter(open)
}
