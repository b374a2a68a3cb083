//! DISTINCT. It hands on each row as it first sees it, so a LIMIT after it stops the reading.

use futures::TryStreamExt;

use super::method::Method;
use super::weight::Weight;
use crate::aggregates::Numbering;
use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::context::Context;
use crate::error::Result;
use crate::exec::{Blocks, Emitter};
use crate::expr::Expr;
use crate::ledger::Tally;

pub(super) async fn run(
    mut input: Blocks<'_>,
    keys: &[(ColumnId, Expr)],
    context: &Context,
    out: Emitter,
) -> Result<()> {
    let method = Method::of_keys(keys);
    let mut seen = Numbering::new(keys.iter().map(|(_, key)| key.data_type.clone()));
    let mut weight = Weight::new(method, context, &Tally::default());
    while let Some(block) = input.try_next().await? {
        let columns =
            keys.iter().map(|(_, key)| Ok(key.evaluate(&block)?.with_one_zero())).collect::<Result<Vec<_>>>()?;
        let new_rows = seen.assign(&columns)?.new_rows.into();
        let new = columns.iter().map(|column| column.take(&new_rows)).collect::<Result<Vec<Column>>>()?;
        weight.add_keys(0, new_rows.len() as u64);
        weight.allocate(0, method.key_bytes(&new, context.profile));
        weight.settle()?;
        weight.resize(|_| {})?;
        out.emit(Block::new(new_rows.len(), keys.iter().map(|(id, _)| *id).zip(new).collect())).await;
    }
    Ok(())
}
