//! FINAL: a merge of sorted parts that holds about a block of each.
//!
//! Every round takes the rows below the least key that a part may still have more of, so it has all rows of its keys.

use std::collections::VecDeque;
use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_trace::Owner;

use super::{Blocks, Emitter, run_part};
use crate::block::Block;
use crate::column::{Column, comparator};
use crate::context::Context;
use crate::error::Result;
use crate::ledger::Reservation;
use crate::plan::{FinalMerge, Plan};
use crate::storage::{Table, key_column};

/// `input` is a scan, perhaps under filters on the key.
pub(super) async fn run(input: &Plan, step: &FinalMerge, context: &Rc<Context>, out: Emitter) -> Result<()> {
    let parts: Vec<_> = table_of(input).parts.iter().map(|part| &part.name).enumerate().collect();
    for together in parts.chunk_by(|a, b| step.spans_partitions || a.1.partition_id == b.1.partition_id) {
        if let [(part, name)] = together
            && name.level > 0
        {
            let mut blocks = run_part(input, *part, context);
            while let Some(block) = blocks.try_next().await? {
                out.emit(step.merging.visible(block)?).await;
            }
            continue;
        }
        let cursors = together.iter().map(|(part, name)| Cursor {
            unread: Some(run_part(input, *part, context)),
            pieces: VecDeque::new(),
            is_collapsed: name.level > 0,
        });
        merge(cursors.collect(), step, context, &out).await?;
    }
    Ok(())
}

fn table_of(plan: &Plan) -> &Table {
    if let Plan::Scan(scan) = plan { &scan.table } else { table_of(plan.inputs()[0]) }
}

async fn merge(mut cursors: Vec<Cursor<'_>>, step: &FinalMerge, context: &Context, out: &Emitter) -> Result<()> {
    let mut output = context.ledger.open(Owner::Buffers);
    for cursor in &mut cursors {
        cursor.read(step, context).await?;
    }
    while !cursors.is_empty() {
        let limits = cursors.iter().enumerate().filter_map(|(place, cursor)| Some((place, cursor.last_key()?)));
        let limit = limits.min_by(|left, right| comparator(&left.1, &right.1)(0, 0));
        let (mut taken, mut needs_merge) = (Vec::new(), false);
        for cursor in &mut cursors {
            let before = taken.len();
            cursor.take_below(limit.as_ref().map(|(_, key)| key), &mut taken);
            needs_merge |= taken.len() > before && (before > 0 || !cursor.is_collapsed);
        }
        let blocks =
            if needs_merge { vec![collapse(taken, step)?] } else { taken.into_iter().map(|it| it.0).collect() };
        for block in blocks {
            for block in step.merging.visible(block)?.chunks(context.settings.block_rows()) {
                output.set(block.data_bytes(context.profile))?;
                out.emit(block).await;
            }
        }
        if let Some((place, _)) = limit {
            cursors[place].read(step, context).await?;
        }
        cursors.retain(|cursor| cursor.unread.is_some() || !cursor.pieces.is_empty());
    }
    Ok(())
}

fn collapse(pieces: Vec<(Block, Column)>, step: &FinalMerge) -> Result<Block> {
    let (blocks, keys): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
    let (block, key) = (Block::concat(&blocks)?, Column::concat(&keys.iter().collect::<Vec<_>>())?);
    // This sort finds the runs that are in order and merges them, and keeps older parts first.
    let (mut order, compare) = ((0..block.rows as u32).collect::<Vec<_>>(), comparator(&key, &key));
    order.sort_by(|&left, &right| compare(left as usize, right as usize));
    step.merging.collapse(&block, &key, &order)
}

struct Cursor<'a> {
    unread: Option<Blocks<'a>>,
    pieces: VecDeque<Piece>,
    /// Whether the part has been through a merge of its own.
    is_collapsed: bool,
}

/// What is left of a block.
struct Piece {
    rows: Block,
    key: Column,
    _held: Reservation,
}

impl Cursor<'_> {
    /// Reads on past a short block, so that a small part is seen to have ended and costs no round of its own.
    async fn read(&mut self, step: &FinalMerge, context: &Context) -> Result<()> {
        let mut count = 0;
        while let Some(unread) = self.unread.as_mut().filter(|_| 2 * count < context.settings.block_rows()) {
            let Some(rows) = unread.try_next().await? else {
                self.unread = None;
                break;
            };
            count += rows.rows;
            let key = key_column(step.keys.iter().map(|key| key.evaluate(&rows)).collect::<Result<_>>()?, rows.rows);
            let held = context.ledger.reserve(Owner::Buffers, rows.data_bytes(context.profile))?;
            self.pieces.push_back(Piece { rows, key, _held: held });
        }
        Ok(())
    }

    /// `None` once the part has been read.
    fn last_key(&self) -> Option<Column> {
        let key = &self.pieces.back().filter(|_| self.unread.is_some())?.key;
        Some(key.slice(key.len() - 1..key.len()))
    }

    fn take_below(&mut self, limit: Option<&Column>, taken: &mut Vec<(Block, Column)>) {
        while let Some(Piece { rows, key, .. }) = self.pieces.front_mut() {
            let (count, all) = (limit.map_or(key.len(), |limit| rows_below(key, limit)), key.len());
            taken.extend((count > 0).then(|| (rows.slice(0..count), key.slice(0..count))));
            if count < all {
                return (*rows, *key) = (rows.slice(count..all), key.slice(count..all));
            }
            self.pieces.pop_front();
        }
    }
}

fn rows_below(key: &Column, limit: &Column) -> usize {
    let (compare, mut low, mut high) = (comparator(key, limit), 0, key.len());
    while low < high {
        let middle = low.midpoint(high);
        if compare(middle, 0).is_lt() { low = middle + 1 } else { high = middle }
    }
    low
}
