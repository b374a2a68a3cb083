//! The right side's blocks, which a hash join keeps whole, and the bytes ClickHouse allocates for them.

use std::collections::BTreeSet;

use joinscope_sql::ast::JoinKind;
use joinscope_trace::{Owner, Side};

use super::Join;
use super::table::Keep;
use crate::block::{Block, ColumnId};
use crate::column::{ByteBuffer, Holds};
use crate::error::Result;
use crate::ledger::Reservation;

/// How a block came to be, which decides how much spare room its columns have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Allocation {
    /// No spare room, as it comes from a table.
    Exact,
    /// The same with no padding either, for a few rows that stand for many.
    Unpadded,
    /// Several blocks appended. Strings and arrays grew by doubling.
    Appended,
    /// The same, for one bucket's piece of a block of `source_rows`.
    Piece { source_rows: usize, buckets: usize },
}

pub(super) struct StoredBlocks {
    pub blocks: Vec<Block>,
    pub rows: usize,
    pub memory: Reservation,
    /// The columns that ClickHouse would store. It copies a key that the result needs from the left side.
    counted: BTreeSet<ColumnId>,
    /// RIGHT or FULL, which remember the rows that have no key.
    is_outer: bool,
}

impl StoredBlocks {
    pub fn new(join: &Join, keep: Keep) -> Self {
        let plan = join.plan;
        let keys: BTreeSet<_> = plan.right.all_keys().map(|key| key.id).collect();
        let is_outer = matches!(plan.kind, JoinKind::Right | JoinKind::Full);
        let payload =
            if keep == Keep::KeyOnly && !join.limits.may_spill { BTreeSet::new() } else { plan.payload(Side::Right) };
        let stores_keys = is_outer || plan.has_or() || plan.residual.is_some() || join.limits.may_spill;

        Self {
            blocks: Vec::new(),
            rows: 0,
            memory: join.context.ledger.open_in(&join.observer.join_bytes, Owner::StoredBlocks),
            counted: if stores_keys {
                &payload | &keys
            } else {
                &(&payload - &keys) | &plan.right.asof.iter().map(|key| key.id).collect()
            },
            is_outer,
        }
    }

    /// `bytes` is what [`bytes_of`](Self::bytes_of) gave for the block, or for its pieces.
    pub fn push(&mut self, block: Block, bytes: u64) -> Result<()> {
        self.memory.add(bytes)?;
        self.rows += block.rows;
        self.blocks.push(block);
        Ok(())
    }

    /// Undoes the last `push`.
    pub fn pop(&mut self, bytes: u64) -> Result<()> {
        self.rows -= self.blocks.pop().map_or(0, |block| block.rows);
        self.memory.set(self.memory.bytes() - bytes)
    }

    /// Hands the blocks over one at a time, and stops counting each as it does.
    pub fn drain(mut self, join: &Join) -> impl Iterator<Item = Block> {
        std::mem::take(&mut self.blocks).into_iter().inspect(move |block| {
            let left = self.memory.bytes().saturating_sub(self.bytes_of(join, block, Allocation::Exact));
            self.memory.set(left).expect("only growth is refused");
        })
    }

    /// All the rows as one block, with only the `wanted` columns.
    pub fn take_all(&mut self, join: &Join, wanted: impl Fn(ColumnId) -> bool) -> Result<Block> {
        let blocks: Vec<_> = self.blocks.drain(..).map(|block| block.only(&wanted)).collect();
        if blocks.is_empty() { Ok(join.no_rows(Side::Right)) } else { Block::concat(&blocks) }
    }

    pub fn bytes_of(&self, join: &Join, block: &Block, allocation: Allocation) -> u64 {
        let (profile, padding) = (join.context.profile, join.plan.settings.joinscope_column_padding_bytes.min(1 << 20));
        let padding = if matches!(allocation, Allocation::Unpadded) { 0 } else { padding };
        let exact = |items: u64, item_bytes: u64| items * item_bytes + padding.next_multiple_of(item_bytes);
        // Near `max_bytes_in_join` ClickHouse copies each block to trim it, which has the opposite effect on arrays.
        let is_trimmed = join.plan.settings.max_bytes_in_join > 0;
        let allocated = |ByteBuffer { items, item_bytes, holds }| match (allocation, holds) {
            _ if items == 0 => 0,
            (_, Holds::NoNulls) if !profile.always_counts_null_map => 0,
            (Allocation::Exact, Holds::Elements) if is_trimmed => exact(items, item_bytes).next_power_of_two(),
            (Allocation::Appended | Allocation::Piece { .. }, Holds::Contents | Holds::Elements) => {
                exact(items, item_bytes).next_power_of_two()
            }
            (Allocation::Piece { source_rows, buckets }, _) if profile.guesses_piece_sizes => {
                let guess = (source_rows as f64 * 1.1 / buckets as f64) as u64;
                // With no guess, a column starts at a page. A figure with no padding has no use for that either.
                let first = if guess > 1 || padding == 0 { exact(guess.max(1), item_bytes) } else { 4096 };
                first * exact(items, item_bytes).div_ceil(first).next_power_of_two()
            }
            _ => exact(items, item_bytes),
        };
        let columns = block.columns.iter().filter(|(id, _)| self.counted.contains(id));
        let has_null_key =
            || join.plan.right.all_keys().any(|key| !key.null_safe && block.column(key.id).nulls().is_some());
        let null_map = if self.is_outer && (profile.always_counts_null_map || has_null_key()) {
            exact(block.rows as u64, 1)
        } else {
            0
        };
        columns.flat_map(|(_, column)| column.byte_buffers(profile)).map(allocated).sum::<u64>() + null_map
    }
}
