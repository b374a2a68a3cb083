//! The merge joins at the full size.

use joinscope_trace::{Algorithm, Side};

use super::sort::Sorting;
use super::{Forecast, Phases};
use crate::estimate::{Flow, Holding, Model, Work, first_share, open_parts};
use crate::join::limits::JoinSize;
use crate::spill::file_buffer_bytes;

impl Forecast<'_> {
    fn sorting(&self, input: &Flow) -> Sorting {
        let size = |share: f64| JoinSize { bytes: (input.bytes() * share) as u64, keys: (input.rows * share) as u64 };
        Sorting {
            has_strings: self.join.plan.right.all_keys().any(|key| key.expr.data_type.fixed_width().is_none()),
            spill_bytes: first_share(&|share| self.join.limits.spill_at(size(share)).is_some())
                .map(|share| share * input.bytes()),
        }
    }

    fn sorted(&mut self, model: &mut Model, side: Side) -> Flow {
        let (input, flow) = (self.join.plan.input(side), if side == Side::Left { &self.left } else { &self.right });
        let (sorting, keys) = (self.sorting(flow), input.all_keys().map(|key| key.id).collect::<Vec<_>>());
        if input.plan.sorted_table(&keys).is_some() {
            let parts = open_parts(flow.rows);
            sorting.merge_runs(model, flow, parts.min(2.0), 1.0);
            return Flow { during: flow.during + flow.held_in_order(), ..flow.clone() };
        }
        self.stats.spilled_bytes += sorting.written_bytes(flow) as u64;
        self.stats.join_bytes = self.stats.join_bytes.max(sorting.spill_bytes.unwrap_or(flow.bytes()) as u64);
        sorting.without_counting_spill(model, flow.clone())
    }

    pub(super) fn full_sorting_merge(&mut self, model: &mut Model) -> Flow {
        let [left, right] = [Side::Left, Side::Right].map(|side| self.sorted(model, side));
        self.stats.comparisons = (left.rows + right.rows) as u64;
        model.add(Work::MergeJoinRow, left.rows + right.rows + self.output.rows, 1.0);
        model.add(Work::CopyByte, self.output.bytes(), 1.0);
        let output = Flow { block_rows: left.block_rows, ..self.output.clone() };
        Flow {
            // The two sides are read at the same time.
            before: model.most(&[left.before + right.before, left.before + right.during, left.during + right.before]),
            during: left.during + right.during + Holding::MergeBlocks.of(output.block_bytes()),
            kept: left.kept + right.kept,
            ..output
        }
    }

    pub(super) fn partial_merge(&mut self, model: &mut Model) -> Phases {
        self.stats.algorithm = Algorithm::PartialMerge;
        let (left, right, settings) = (&self.left, &self.right, &self.join.plan.settings);
        let (sorting, [is_left_in_order, is_right_in_order]) = (self.sorting(right), self.step.largest.join.in_order);
        let (held_bytes, spilled) = (sorting.spill_bytes.unwrap_or(right.bytes()), sorting.spilled_bytes(right));
        model.in_full(|model| {
            let blocks = (right.rows / right.block_rows.max(1.0)).max(1.0);
            if is_right_in_order {
                sorting.merge_runs(model, right, blocks.min(2.0), 1.0);
            } else {
                sorting.sort_blocks(model, &Flow { threads: 1.0, ..right.clone() });
                sorting.merge_runs(model, right, blocks, 1.0);
            }
            model.add(Work::FreshByte, right.bytes(), 1.0);
            // Once as runs, and once more as the blocks of one order.
            model.add(Work::SpillByte, 2.0 * spilled, 1.0);
        });

        // A left block in no order spans nearly all keys, and is merged with all of the right side.
        let left_blocks = (left.rows / left.block_rows.max(1.0)).ceil();
        let right_block_rows = right.rows.min(settings.partial_merge_join_rows_in_right_blocks.0 as f64);
        let visited = if is_left_in_order {
            (right.rows + left_blocks * right_block_rows).min(left_blocks * right.rows)
        } else {
            sorting.sort_blocks(model, left);
            left_blocks * right.rows
        };
        // Past a gap between left keys, the cursor leaps.
        let steps = visited.min(left.rows * (1.0 + visited / left.rows.max(1.0)).log2().powi(2));
        model.add(if sorting.has_strings { Work::VisitStringRow } else { Work::VisitRow }, steps, left.threads);
        model.add(Work::MergeJoinRow, left.rows + self.output.rows, left.threads);
        model.add(Work::RereadByte, if spilled > 0.0 { visited * right.width } else { 0.0 }, left.threads);
        self.gather(model, 0.0, left.threads);
        self.stats.join_bytes = self.stats.join_bytes.max(held_bytes as u64);
        (self.stats.spilled_bytes, self.stats.comparisons) =
            ((2.0 * sorting.written_bytes(right)) as u64, visited as u64);

        let runs = if spilled > 0.0 { (2.0 * spilled / held_bytes).ceil() } else { 0.0 };
        let files = Holding::Files.of(runs * file_buffer_bytes(settings, 0) as f64);
        // The sorted blocks are merged into new ones before the old are freed.
        let build = Holding::Recut.of(held_bytes * if spilled > 0.0 { 1.0 } else { 2.0 }) + files;
        let probe = right.held_as([Holding::Stored, Holding::StoredStrings], held_bytes)
            + Holding::MergeBlocks.of(left.threads * (left.block_bytes() + right_block_rows * right.width));
        Phases { build, probe, ..Phases::default() }
    }
}
