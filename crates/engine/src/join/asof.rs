//! ASOF: among the right rows with a left row's key, the nearest in time on the allowed side.

use std::borrow::Cow;

use joinscope_trace::Side;

use crate::block::Block;
use crate::column::{Comparator, comparator};
use crate::plan::{AsofInequality, JoinPlan};

pub(super) struct AsofSearch {
    inequality: AsofInequality,
    left_to_right: Comparator,
}

impl AsofSearch {
    /// `None` unless it is an ASOF join.
    pub fn new(plan: &JoinPlan, left: &Block, right: &Block) -> Option<Self> {
        let left_to_right =
            comparator(left.column(plan.left.asof.as_ref()?.id), right.column(plan.right.asof.as_ref()?.id));
        Some(Self { inequality: plan.asof?, left_to_right })
    }

    /// One side's times as words that are in their order, if they are integers.
    pub fn words<'b>(plan: &JoinPlan, side: Side, block: &'b Block) -> Option<Cow<'b, [u64]>> {
        block.column(plan.input(side).asof.as_ref()?.id).ordered_words(false)
    }

    /// The order that [`nearest`](Self::nearest) needs right rows to be in.
    pub fn order(plan: &JoinPlan, right: &Block) -> Option<Comparator> {
        let times = right.column(plan.right.asof.as_ref()?.id);
        Some(comparator(times, times))
    }

    pub fn nearest(&self, left: usize, sorted_rows: &[u32]) -> Option<u32> {
        let AsofInequality { looks_back, or_equal } = self.inequality;
        // The rows that come before the left one, where an equal row is put on the side that is allowed to have it.
        let before = sorted_rows.partition_point(|&right| {
            let order = (self.left_to_right)(left, right as usize);
            order.is_gt() || (order.is_eq() && looks_back == or_equal)
        });
        sorted_rows.get(if looks_back { before.checked_sub(1)? } else { before }).copied()
    }
}
