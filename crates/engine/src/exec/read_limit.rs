//! `max_rows_to_read`: a source that knows it would pass the limit fails at once, and all together fail when they do.

use futures::TryStreamExt;
use joinscope_trace::units;

use super::{Blocks, produce};
use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};
use crate::plan::Plan;
use crate::settings::OverflowMode;

/// `blocks` come from `source`, and pass as they are if that is another kind of step. `wanted` is how many rows a LIMIT straight above it takes.
pub(super) fn limited<'a>(
    mut blocks: Blocks<'a>,
    source: &'a Plan,
    wanted: Option<u64>,
    context: &'a Context,
) -> Blocks<'a> {
    let (limit, throws) =
        (context.settings.max_rows_to_read, context.settings.read_overflow_mode == OverflowMode::Throw);
    let drops_rows = matches!(source, Plan::Scan(scan) if !scan.prewhere.is_empty());
    if limit == 0 || !source.inputs().is_empty() || (wanted.is_some_and(|rows| rows <= limit) && !drops_rows) {
        return blocks;
    }
    produce(move |out| async move {
        if let Some(rows) = rows_to_read(source)?.filter(|&rows| throws && rows > limit) {
            let error = too_many("would read", rows, limit);
            return Err(if let Plan::Scan(scan) = source { error.at(scan.span) } else { error });
        }
        while let Some(block) = blocks.try_next().await? {
            let rows = context.stats().rows_read;
            if throws && rows > limit {
                return Err(too_many("has read", rows, limit));
            }
            out.emit(block).await;
            if !throws && rows >= limit {
                break;
            }
        }
        Ok(())
    })
}

fn rows_to_read(source: &Plan) -> Result<Option<u64>> {
    Ok(match source {
        Plan::Scan(scan) if scan.table.is_merge_tree && !scan.is_only_counted => {
            Some(scan.indexes(&scan.filter)?.selected_rows()?)
        }
        Plan::Numbers { count, .. } => Some(*count),
        _ => None,
    })
}

fn too_many(verb: &str, rows: u64, limit: u64) -> Error {
    let (rows, limit) = (units::count_of(rows, "row"), units::count(limit));
    ErrorCode::TooManyRows.because(format!("The query {verb} {rows}, and max_rows_to_read is {limit}"))
}
