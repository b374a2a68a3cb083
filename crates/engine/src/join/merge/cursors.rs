//! The merge itself: two cursors walk a sorted left block and sorted right rows, and their matches go out.

use std::cmp::Ordering;

use joinscope_kernels::merge::{Cursors, Keys, Met};
use joinscope_trace::{Comparison, RowEvent, Side};

use super::KeyOrder;
use crate::block::Block;
use crate::error::Result;
use crate::join::Join;
use crate::join::asof::AsofSearch;
use crate::join::output::Output;
use crate::join::semantics::{LeftRows, RightRows};
use crate::observer::row_ids;

/// A sorted left block, and the cursor in it.
pub(super) struct LeftCursor {
    pub rows: LeftRows,
    pub at: usize,
}

/// What the cursors' rows say about a left row that has no match among them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passed {
    /// It has none anywhere.
    Settles,
    /// It may have one in another right block.
    LeavesOpen,
}

impl LeftCursor {
    pub fn new(block: Block) -> Self {
        Self { rows: LeftRows::new(block), at: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.rows.block.rows
    }

    pub fn tell(&self, join: &Join, row: usize, event: RowEvent) {
        join.observer.rows_of(&self.rows.block).into_iter().for_each(|listener| listener(row, event));
    }
}

/// Moves both cursors until either runs off its rows. Returns the number of output rows.
pub(super) async fn walk(
    join: &Join<'_>,
    left: &mut LeftCursor,
    (right, right_at): (&mut RightRows<'_>, &mut usize),
    passed: Passed,
    output: &mut Output<'_>,
) -> Result<u64> {
    let plan = join.plan;
    let (left_rows, right_rows) =
        (plan.keyed(Side::Left, 0, &left.rows.block), plan.keyed(Side::Right, 0, &right.block));
    let [left_order, right_order] = [Side::Left, Side::Right].map(|side| KeyOrder::of_keys(plan, side));
    let compare = left_order.against(&left_rows.block, &right_order, &right_rows.block);
    let words = left_order.words(&left_rows.block).zip(right_order.words(&right_rows.block));
    let admitted = [left_rows.admitted(), right_rows.admitted()];
    let asof = AsofSearch::new(plan, &left_rows.block, &right_rows.block);
    let nearest = asof.as_ref().map(|asof| |row, rights: &[u32]| asof.nearest(row, rights));
    let listener = join.observer.rows_of(&left_rows.block).map(|tell| {
        let (left_rows, right_ids) = (&left_rows, row_ids(&right_rows.block));
        move |row, met| match met {
            Met::Nothing => _ = left_rows.admits(row, &tell),
            Met::Row { right, order, equal_rows } => {
                let outcome = match order {
                    Ordering::Less => Comparison::Less,
                    Ordering::Equal => Comparison::Equal { rows: equal_rows as u32 },
                    Ordering::Greater => Comparison::Greater,
                };
                right_ids.get(right).into_iter().for_each(|&right| tell(row, RowEvent::Compared { right, outcome }));
            }
        }
    });
    let mut cursors = Cursors {
        keys: words.as_ref().map_or(Keys::Any(&*compare), |(left, right)| Keys::Words(left, right)),
        at: [left.at, *right_at],
        rows: [left_rows.block.rows, right_rows.block.rows],
        admitted: admitted.each_ref().map(Option::as_ref),
        picker: nearest.as_ref().map(|nearest| nearest as _),
        listener: listener.as_ref().map(|listener| listener as _),
        run: Default::default(),
    };

    let mut output_rows = 0;
    while !cursors.is_done() {
        let start = left.at;
        let (pairs, comparisons) = cursors.advance(output.block_rows());
        [left.at, *right_at] = cursors.at;
        join.observer.count(|stats| stats.comparisons += comparisons);
        let settled = if passed == Passed::Settles { start..left.at } else { 0..0 };
        output_rows += output.send(right.join(&mut left.rows, pairs, settled)?).await?;
    }
    Ok(output_rows)
}
