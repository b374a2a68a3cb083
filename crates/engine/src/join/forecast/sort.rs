//! A sort at the full size, for a merge join or for ORDER BY.

use crate::estimate::{Flow, Held, Holding, Model, Work};
use crate::join::limits::sort_threshold;
use crate::settings::Settings;
use crate::spill::file_buffer_bytes;

pub(crate) struct Sorting {
    pub has_strings: bool,
    /// What it holds before it writes a run to disk.
    pub spill_bytes: Option<f64>,
}

pub(crate) fn sort_spill_bytes(settings: &Settings) -> Option<f64> {
    sort_threshold(settings).map(|limit| limit.trips_at as f64)
}

impl Sorting {
    fn held(input: &Flow, bytes: f64) -> Held {
        input.held_as([Holding::Sorted, Holding::SortedStrings], bytes)
    }

    pub fn spilled_bytes(&self, input: &Flow) -> f64 {
        self.spill_bytes.filter(|&limit| input.bytes() >= limit).map_or(0.0, |_| input.bytes())
    }

    /// What the same comes to in its files.
    pub(super) fn written_bytes(&self, input: &Flow) -> f64 {
        self.spilled_bytes(input) * (1.0 - input.share_saved_in_file)
    }

    pub(super) fn sort_blocks(&self, model: &mut Model, input: &Flow) {
        model.add(if self.has_strings { Work::SortStringRow } else { Work::SortRow }, input.rows, input.threads);
        model.add(Work::CopyByte, input.bytes(), input.threads);
    }

    pub(super) fn merge_runs(&self, model: &mut Model, input: &Flow, runs: f64, threads: f64) {
        let work = if self.has_strings { Work::MergeStringStep } else { Work::MergeStep };
        model.add(work, input.rows * runs.max(1.0).log2(), threads);
        model.add(Work::MergeByte, if runs > 1.0 { input.bytes() } else { 0.0 }, threads);
    }

    /// Each thread sorts its blocks and merges them, and one thread merges those streams.
    pub fn forecast(&self, model: &mut Model, input: Flow) -> Flow {
        model.spilled_bytes += self.written_bytes(&input);
        self.without_counting_spill(model, input)
    }

    pub(super) fn without_counting_spill(&self, model: &mut Model, input: Flow) -> Flow {
        let (spilled, threads) = (self.spilled_bytes(&input), input.threads);
        let held_bytes = self.spill_bytes.map_or(input.bytes(), |limit| input.bytes().min(limit));
        model.in_full(|model| {
            self.sort_blocks(model, &input);
            model.add(Work::FreshByte, input.bytes(), threads);
            model.add(Work::SpillByte, spilled, threads);
        });
        self.merge_runs(model, &input, input.rows / input.block_rows.max(1.0) / threads, threads);
        self.merge_runs(model, &input, threads, 1.0);
        let output = Flow { block_rows: model.settings.block_rows() as f64, threads: 1.0, ..input.clone() };
        let blocks = Holding::MergeBlocks.of((threads + 1.0) * output.block_bytes());
        let merging = match (spilled / held_bytes).ceil() {
            runs if runs > 0.0 => {
                Holding::Files.of(runs * file_buffer_bytes(model.settings, 0) as f64)
                    + Holding::MergeBlocks.of(runs * output.block_bytes())
            }
            _ => Self::held(&input, held_bytes),
        };
        let before = model.most(&[input.before, input.during + Self::held(&input, held_bytes)]);
        Flow { before, during: input.kept + merging + blocks, ..output }
    }
}
