//! One side's blocks on their way into a join.

use std::pin::Pin;

use futures::stream::Peekable;
use futures::{StreamExt, TryStreamExt};
use joinscope_trace::{Event, Side};

use super::Join;
use crate::block::{Block, ColumnId};
use crate::context::Context;
use crate::error::Result;
use crate::exec::{self, Blocks, Emitter, produce};
use crate::observer::row_set;
use crate::plan::JoinPlan;

pub(super) struct Input<'a> {
    join: &'a Join<'a>,
    side: Side,
    blocks: Peekable<Blocks<'a>>,
}

impl<'a> Join<'a> {
    /// Computes the keys of each block of `side`, and drops the columns that were needed only for that.
    pub(super) fn with_keys(&'a self, side: Side, blocks: Blocks<'a>) -> Blocks<'a> {
        blocks.map(move |block| self.prepare(side, &block?)).boxed_local()
    }

    pub(super) fn prepare(&self, side: Side, block: &Block) -> Result<Block> {
        let payload = self.plan.payload(side);
        let mut prepared = block.only(|id| payload.contains(&id));
        for (id, expr) in self.plan.input(side).computed() {
            if prepared.columns.iter().all(|(present, _)| *present != id) {
                prepared.columns.push((id, expr.evaluate(block)?));
            }
        }
        Ok(prepared)
    }

    /// Tells the observer of rows that it has not met.
    pub(super) fn introduce(&self, side: Side, block: &mut Block) {
        let input = self.plan.input(side);
        let keys: Vec<_> = input.keys().iter().chain(&input.asof).map(|key| block.column(key.id)).collect();
        let values: Vec<_> = shown_columns(self.plan, side).map(|(id, _)| block.column(*id)).collect();
        // A nested loop has no key, so its rows go by the columns that it compares.
        let compared = compared_columns(self.plan, side).map(|(id, _)| block.column(*id));
        let keys = if keys.is_empty() { compared.collect() } else { keys };
        block.row_ids = self.observer.introduce(side, block.rows, &keys, &values);
    }
}

impl<'a> Input<'a> {
    pub fn new(join: &'a Join<'a>, side: Side) -> Self {
        let blocks = join.with_keys(side, exec::run(&join.plan.input(side).plan, join.context));
        match side == Side::Right && !join.plan.runtime_filters.is_empty() {
            true => Self::of(join, side, produce(|out| fill_runtime_filters(blocks, join, out))),
            false => Self::of(join, side, blocks),
        }
    }

    /// `blocks` have their keys already.
    pub fn of(join: &'a Join<'a>, side: Side, blocks: Blocks<'a>) -> Self {
        Self { join, side, blocks: blocks.peekable() }
    }

    /// Glues small blocks together first, in a version that does.
    pub fn squashed(self) -> Self {
        let (blocks, context) = (self.blocks.boxed_local(), self.join.context);
        Self::of(self.join, self.side, produce(|out| squash(blocks, context, out)))
    }

    pub async fn has_more(&mut self) -> bool {
        Pin::new(&mut self.blocks).peek().await.is_some()
    }

    pub async fn next(&mut self) -> Result<Option<Block>> {
        let Some(mut block) = self.blocks.try_next().await? else { return Ok(None) };
        self.join.introduce(self.side, &mut block);
        if let Some(meter) = self.join.context.ledger.meter().filter(|_| self.side == Side::Right) {
            meter.count_taken(&block, &self.join.plan.right.column_names, self.join.context.profile);
        }
        self.join.observer.event(|| Event::BlockRead { side: self.side, rows: row_set(&block) });
        Ok(Some(block))
    }
}

async fn fill_runtime_filters(mut right: Blocks<'_>, join: &Join<'_>, out: Emitter) -> Result<()> {
    let filters = &join.plan.runtime_filters;
    while let Some(block) = right.try_next().await? {
        filters.iter().try_for_each(|filter| filter.add(&block, join.context))?;
        out.emit(block).await;
    }
    filters.iter().for_each(|filter| filter.finish(join.context));
    Ok(())
}

async fn squash(mut blocks: Blocks<'_>, context: &Context, out: Emitter) -> Result<()> {
    let settings = &context.settings;
    let thresholds = [settings.min_joined_block_size_rows, settings.min_joined_block_size_bytes];
    let is_off = thresholds == [0, 0] || settings.joinscope_block_rows > 0;
    let is_enough = |size: [u64; 2]| {
        is_off || size.iter().zip(thresholds).any(|(&size, threshold)| threshold > 0 && size >= threshold)
    };
    let (mut held, mut held_size) = (Vec::new(), [0, 0]);
    while let Some(block) = blocks.try_next().await? {
        let size = [block.rows as u64, block.data_bytes(context.profile)];
        if is_enough(size) && !held.is_empty() {
            out.emit(Block::concat(&std::mem::take(&mut held))?).await;
            held_size = [0, 0];
        }
        held.push(block);
        held_size = [held_size[0] + size[0], held_size[1] + size[1]];
        if is_enough(held_size) {
            out.emit(Block::concat(&std::mem::take(&mut held))?).await;
            held_size = [0, 0];
        }
    }
    if !held.is_empty() {
        out.emit(Block::concat(&held)?).await;
    }
    Ok(())
}

/// The columns besides the keys that a trace shows for each row.
fn shown_columns(plan: &JoinPlan, side: Side) -> impl Iterator<Item = &(ColumnId, String)> {
    let (input, payload) = (plan.input(side), plan.payload(side));
    input
        .column_names
        .iter()
        .filter(move |(id, _)| payload.contains(id) && input.keys().iter().all(|key| key.id != *id))
}

/// The side's columns in the residual condition; failing that, its first column.
fn compared_columns(plan: &JoinPlan, side: Side) -> impl Iterator<Item = &(ColumnId, String)> {
    let compared = plan.residual.as_ref().map(|residual| residual.columns());
    let shown = shown_columns(plan, side).enumerate();
    shown
        .filter(move |(index, (id, _))| compared.as_ref().map_or(*index == 0, |compared| compared.contains(id)))
        .map(|(_, column)| column)
}

pub(super) fn heading(plan: &JoinPlan, side: Side) -> joinscope_trace::Input {
    let input = plan.input(side);
    let mut keys: Vec<_> = input.keys().iter().chain(&input.asof).map(|key| key.text.as_str()).collect();
    if keys.is_empty() {
        keys.extend(compared_columns(plan, side).map(|(_, name)| name.as_str()));
    }
    let columns = shown_columns(plan, side).map(|(_, name)| name.clone()).collect();
    joinscope_trace::Input { name: input.name.clone(), key: keys.join(", "), columns }
}
