//! The two joins that sort instead of hashing, and what they share.

mod cursors;
pub(super) mod full_sorting;
pub(super) mod partial;
mod right_blocks;
mod runs;
mod sort;

use std::borrow::Cow;
use std::cmp::Ordering;

use joinscope_kernels::sort::is_ascending;
use joinscope_trace::{KeyRange, Side};

use crate::block::{Block, ColumnId};
use crate::column::{Column, Comparator, Quoting, SortKey, comparator, sorted_order};
use crate::error::Result;
use crate::plan::JoinPlan;

/// Longer keys are cut short in a trace.
const KEY_CHARS: usize = 40;

/// Some columns of one side, as an order on its rows.
#[derive(Clone)]
struct KeyOrder(Vec<ColumnId>);

impl KeyOrder {
    /// The columns that must be equal.
    fn of_keys(plan: &JoinPlan, side: Side) -> Self {
        Self(plan.input(side).keys().iter().map(|key| key.id).collect())
    }

    /// The same, then an ASOF join's time.
    fn for_sorting(plan: &JoinPlan, side: Side) -> Self {
        Self(plan.input(side).all_keys().map(|key| key.id).collect())
    }

    fn sort(&self, block: &Block) -> Result<Block> {
        let order =
            sorted_order(&self.0.iter().map(|&id| SortKey::ascending(block.column(id).clone())).collect::<Vec<_>>());
        if is_ascending(order.values()) { Ok(block.clone()) } else { block.take(&order) }
    }

    /// The keys of `block` as words that are in their order, if they are one integer.
    fn words<'b>(&self, block: &'b Block) -> Option<Cow<'b, [u64]>> {
        let [only] = self.0[..] else { return None };
        block.column(only).ordered_words(false)
    }

    /// Orders a row of `block` against a row of `other_block`, whose keys are `other`.
    fn against(&self, block: &Block, other: &Self, other_block: &Block) -> Comparator {
        let as_one = |Self(ids): &Self, block: &Block| match ids.as_slice() {
            [] => None,
            [only] => Some(block.column(*only).clone()),
            several => Some(Column::of_tuples(several.iter().map(|&id| block.column(id).clone()).collect())),
        };
        match as_one(self, block).zip(as_one(other, other_block)) {
            Some((these, those)) => comparator(&these, &those),
            None => Box::new(|_, _| Ordering::Equal),
        }
    }

    /// Of a sorted block that has rows.
    fn range(&self, block: &Block) -> KeyRange {
        let text = |row| {
            self.0
                .iter()
                .map(|&id| block.column(id).short_text(row, Quoting::Raw, KEY_CHARS))
                .collect::<Vec<_>>()
                .join(", ")
        };
        KeyRange { min: text(0), max: text(block.rows - 1) }
    }
}

/// How many of `0..length` satisfy `is_before`, which holds for some first few and no others.
fn count_before(length: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, length);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}
