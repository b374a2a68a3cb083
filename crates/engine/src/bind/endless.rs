//! Sources with no end: `generateRandom` and `system.numbers`. ClickHouse would read them for ever, so a query that
//! needs all of one is refused.

use joinscope_sql::Span;

use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::Plan;
use crate::types::DataType;

/// The count of `Plan::Numbers`, and of a `Plan::Limit` that only skips.
pub(super) const NO_END: u64 = u64::MAX;

/// Where the plan names a source that keeps it from ending.
pub(super) fn source_of(plan: &Plan) -> Option<Span> {
    match plan {
        Plan::Generate(generator) if generator.rows.is_none() => Some(generator.span),
        Plan::Numbers { count: NO_END, span, .. } => Some(*span),
        Plan::Limit { count, .. } if *count != NO_END => None,
        _ => plan.inputs().into_iter().find_map(source_of),
    }
}

pub(super) fn check(plan: &Plan, reader: &str) -> Result<()> {
    source_of(plan).map_or(Ok(()), |span| {
        let message = format!("{reader} needs every row, and this source has no end. Give it a LIMIT first");
        Err(ErrorCode::TooManyRows.because(message).at(span))
    })
}

/// Tells a source that no more than `rows` are wanted, if all of its rows come through.
pub(super) fn end_after(plan: &mut Plan, rows: u64) {
    match plan {
        Plan::Generate(generator) => generator.rows = Some(generator.rows.map_or(rows, |own| own.min(rows))),
        Plan::Numbers { count, .. } => *count = rows.min(*count),
        Plan::Project { input, .. } => end_after(input, rows),
        Plan::Window { input, step } if step.only_numbers_rows() => end_after(input, rows),
        _ => {}
    }
}

/// `system.numbers WHERE number < 10` ends, as in ClickHouse.
pub(super) fn end_at_bound(plan: &mut Plan, condition: &Expr) {
    let Plan::Numbers { id, start, count: count @ NO_END, .. } = plan else { return };
    // Each comparison, and which of its arguments is the greater.
    let comparisons =
        [("less", 1), ("lessOrEquals", 1), ("equals", 1), ("equals", 0), ("greater", 0), ("greaterOrEquals", 0)];
    for part in condition.conjuncts() {
        let last = comparisons.iter().find_map(|&(function, greater)| {
            let arguments =
                part.as_call(function).filter(|arguments| arguments[1 - greater].as_column() == Some(*id))?;
            let bound = arguments[greater].as_constant().filter(|bound| bound.data_type.number().is_some())?;
            let (bound, is_exact) = bound.cast_exactly(&DataType::UINT64).ok()?;
            is_exact.value(0).then(|| bound.values::<u64>()[0])
        });
        *count = last.map_or(*count, |last| last.saturating_add(1).saturating_sub(*start).min(*count));
    }
}
