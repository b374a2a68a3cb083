//! What a sample run tells about a join's sides and keys.

use std::rc::Rc;

use arrow_buffer::BooleanBuffer;
use joinscope_trace::Side;

use crate::block::Block;
use crate::column::{Column, comparator};
use crate::context::Context;
use crate::error::Result;
use crate::estimate::{KeyCensus, Weight};
use crate::join::Join;
use crate::join::stored::{Allocation, StoredBlocks};
use crate::plan::JoinPlan;
use crate::types::Layout;

/// Fewer keys can all differ by chance.
const MIN_ROWS_FOR_UNIQUE: usize = 100;

#[derive(Default)]
pub(crate) struct JoinCensus {
    left: Weight,
    right: Weight,
    /// What the right rows take once stored.
    pub(super) stored_bytes: u64,
    /// Some right rows, to be weighed as the pieces of a block.
    pub(super) right_rows: Block,
    /// Whether the left and the right rows come in key order, or nearly.
    pub(super) in_order: [bool; 2],
    /// Whether no key came twice among the left rows that were seen.
    pub(super) has_unique_left_keys: bool,
    /// For each runtime filter, the rows that it was asked about and those that it would have passed.
    pub(super) filters: Vec<[u64; 2]>,
}

/// The bytes of a key that is one string are counted too.
pub(crate) fn census_of_keys(keys: &[Column], rows: usize) -> Result<KeyCensus> {
    let (mut census, _, firsts) = KeyCensus::of(keys, rows)?;
    if let [only] = keys
        && only.data_type.layout() == Layout::Bytes
    {
        census.key_bytes = firsts.iter().map(|&row| only.strings().value(row as usize).len() as u64).sum();
    }
    Ok(census)
}

impl JoinCensus {
    /// `left` is one block of that side, and `right` is all of the other.
    pub fn of(plan: &JoinPlan, left: Option<Block>, right: &Block, context: &Rc<Context>) -> Result<(KeyCensus, Self)> {
        let join = Join::idle(plan, context);
        let right = join.prepare(Side::Right, right)?;
        let left = left.map(|block| join.prepare(Side::Left, &block)).transpose()?;
        let keyed = plan.keyed(Side::Right, 0, &right);
        let admitted = BooleanBuffer::collect_bool(right.rows, |row| keyed.skips(row).is_none());
        let keys = keyed.keys.iter().map(|key| key.filter(&admitted)).collect::<Result<Vec<_>>>()?;
        let is_in_order = |side, block: Option<&Block>| {
            block.zip(plan.input(side).keys().first()).is_some_and(|(block, key)| {
                let order = comparator(block.column(key.id), block.column(key.id));
                20 * (1..block.rows).filter(|&row| order(row - 1, row).is_gt()).count() < block.rows
            })
        };
        let has_unique_left_keys =
            match left.as_ref().filter(|block| block.rows >= MIN_ROWS_FOR_UNIQUE && !plan.has_or()) {
                Some(block) => {
                    KeyCensus::of(&plan.keyed(Side::Left, 0, block).keys, block.rows)?.0.keys == block.rows as u64
                }
                None => false,
            };
        let census = Self {
            has_unique_left_keys,
            left: Weight::of(&left, context.profile),
            right: Weight::of([&right], context.profile),
            stored_bytes: StoredBlocks::new(&join, join.keep()).bytes_of(&join, &right, Allocation::Unpadded),
            right_rows: right.slice(0..right.rows.min(plan.settings.block_rows())),
            in_order: [is_in_order(Side::Left, left.as_ref()), is_in_order(Side::Right, Some(&right))],
            filters: plan.runtime_filters.iter().map(|filter| filter.verdicts()).collect(),
        };
        Ok((census_of_keys(&keys, admitted.count_set_bits())?, census))
    }

    pub(super) fn side(&self, side: Side) -> Weight {
        if side == Side::Left { self.left } else { self.right }
    }
}
