//! ORDER BY, in memory.

use std::rc::Rc;

use arrow_array::UInt32Array;
use futures::TryStreamExt;
use joinscope_trace::Owner;

use super::{Blocks, Emitter};
use crate::block::Block;
use crate::column::{SortKey, sorted_order};
use crate::context::Context;
use crate::error::Result;
use crate::plan::OrderKey;

const MAX_KEYS_SORTED_IN_TURN: usize = 3;

pub(super) async fn run(
    mut input: Blocks<'_>,
    keys: &[OrderKey],
    limit: Option<u64>,
    context: &Rc<Context>,
    out: Emitter,
) -> Result<()> {
    let limit = limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
    let mut memory = context.ledger.open(Owner::Other);
    let (mut held, mut held_rows) = (Vec::new(), 0);
    while let Some(block) = input.try_next().await? {
        memory.add(block.data_bytes(context.profile))?;
        held_rows += block.rows;
        held.push(block);
        // Under a LIMIT, rows that have fallen behind it need not be kept.
        if held_rows / 2 > limit {
            let (all, order) = sorted(&held, keys)?;
            let best = all.take(&order.slice(0, limit))?;
            memory.set(best.data_bytes(context.profile))?;
            (held, held_rows) = (vec![best], limit);
        }
    }
    if held.is_empty() {
        return Ok(());
    }
    let (all, order) = sorted(&std::mem::take(&mut held), keys)?;
    for start in (0..all.rows).step_by(context.settings.block_rows()) {
        context.pause().await;
        out.emit(all.take(&order.slice(start, context.settings.block_rows().min(all.rows - start)))?).await;
    }
    Ok(())
}

fn sorted(blocks: &[Block], keys: &[OrderKey]) -> Result<(Block, UInt32Array)> {
    let all = Block::concat(blocks)?;
    let order = order_of(&sort_keys(&all, keys)?)?;
    Ok((all, order))
}

pub(super) fn sort_keys(block: &Block, keys: &[OrderKey]) -> Result<Vec<SortKey>> {
    let evaluated = keys.iter().map(|key| {
        Ok(SortKey { column: key.expr.evaluate(block)?, descending: key.descending, nulls_first: key.nulls_first })
    });
    evaluated.collect()
}

/// The row numbers in sorted order. Integers sort much faster alone, so a few are sorted in turn, from the last.
pub(super) fn order_of(keys: &[SortKey]) -> Result<UInt32Array> {
    let is_integer = |key: &SortKey| key.column.data_type.integer_sign().is_some() && key.column.nulls().is_none();
    if keys.len() > MAX_KEYS_SORTED_IN_TURN || !keys.iter().all(is_integer) {
        return Ok(sorted_order(keys));
    }
    let (earlier, last) = keys.split_at(keys.len() - 1);
    earlier.iter().rev().try_fold(sorted_order(last), |order, key| {
        let next = sorted_order(&[SortKey { column: key.column.take(&order)?, ..*key }]);
        Ok(UInt32Array::from_iter_values(next.values().iter().map(|&row| order.value(row as usize))))
    })
}
