//! The size of a join table with so many keys and rows, and the work of filling and asking it.

use crate::estimate::{Held, Holding, Keys, Model, Work};
use crate::join::limits::JoinSize;
use crate::join::table::{Keep, KeyShape, Partitioning, TableSpec, arena_bytes};

/// The parts of a table do not all grow at the same key. These are five equal slices of them, in standard deviations.
const SPREAD_OF_PARTS: [f64; 5] = [-1.28, -0.52, 0.0, 0.52, 1.28];
const CACHE_LINE_BYTES: f64 = 64.0;

#[derive(Clone, Copy, Default)]
pub(super) struct TableSize {
    pub keys: f64,
    pub cells: f64,
    pub cell_bytes: f64,
    pub arena_bytes: f64,
    pub stored_bytes: f64,
    pub string_share: f64,
    /// The arrays that its last resize left behind. Lanes fill evenly, so they resize at about the same time.
    pub old_cell_bytes: f64,
}

impl TableSize {
    pub fn of(spec: &TableSpec, keys: &Keys, reserved_keys: u64) -> Self {
        let (tables, lanes) = (spec.partitioning.tables() as f64, spec.partitioning.lanes() as f64);
        let (each, spread) = (keys.keys() / tables, (keys.keys() / tables * (1.0 - tables.recip())).sqrt());
        let grown = SPREAD_OF_PARTS.map(|deviation| spec.cells_for((each + deviation * spread) as u64, reserved_keys));
        let mean = |which: usize| grown.iter().map(|cells| cells[which] as f64).sum::<f64>() / grown.len() as f64;
        let list_nodes = spec.settings.profile.list_nodes;
        let lists = if spec.keep == Keep::All { keys.sum(&|rows| list_nodes.bytes_for(rows)) } else { 0.0 };
        let strings = if spec.shape == KeyShape::String { keys.keys() * keys.key_bytes } else { 0.0 };
        let first_chunk_bytes = spec.settings.joinscope_arena_chunk_bytes.0;
        let cell_bytes = spec.cell_bytes() as f64;
        Self {
            keys: keys.keys(),
            cells: tables * mean(1),
            cell_bytes: tables * mean(1) * cell_bytes,
            arena_bytes: lanes * arena_bytes(first_chunk_bytes, ((lists + strings) / lanes) as u64) as f64,
            stored_bytes: 0.0,
            string_share: 0.0,
            old_cell_bytes: lanes * mean(0) * cell_bytes,
        }
    }

    pub fn bytes(&self) -> f64 {
        self.cell_bytes + self.arena_bytes + self.stored_bytes
    }

    pub fn for_limits(&self) -> JoinSize {
        JoinSize { bytes: self.bytes() as u64, keys: self.keys as u64 }
    }

    pub fn held(&self) -> Held {
        let strings = self.stored_bytes * self.string_share;
        Holding::Table.of(self.cell_bytes + self.arena_bytes)
            + Holding::Stored.of(self.stored_bytes - strings)
            + Holding::StoredStrings.of(strings)
    }

    pub fn held_in_resize(&self) -> Held {
        self.held() + Holding::Table.of(self.old_cell_bytes)
    }

    /// The part of the cells that look-ups touch.
    fn warm_bytes(&self) -> f64 {
        self.cell_bytes.min(self.keys * CACHE_LINE_BYTES)
    }

    pub fn build(&self, model: &mut Model, spec: &TableSpec, rows: f64, threads: f64) {
        let is_shared = matches!(spec.partitioning, Partitioning::TwoLevel { .. });
        let work = if spec.keep == Keep::KeyOnly {
            Work::SetBuildRow
        } else if is_shared {
            Work::SharedBuildRow
        } else {
            Work::BuildRow
        };
        model.add(work, rows, threads);
        model.add_misses([Work::BuildMiss, Work::BuildFarMiss], rows, self.warm_bytes() + self.arena_bytes, threads);
        self.compare_keys(model, spec, rows, threads);
    }

    pub fn probe(&self, model: &mut Model, spec: &TableSpec, rows: f64, threads: f64) {
        model.add(if spec.keep == Keep::KeyOnly { Work::SetProbeRow } else { Work::ProbeRow }, rows, threads);
        model.add_misses([Work::ProbeMiss, Work::ProbeFarMiss], rows, self.warm_bytes(), threads);
        self.compare_keys(model, spec, rows, threads);
    }

    fn compare_keys(&self, model: &mut Model, spec: &TableSpec, rows: f64, threads: f64) {
        if matches!(spec.shape, KeyShape::String | KeyShape::PackedString | KeyShape::Digest) {
            model.add(Work::WideKey, rows, threads);
        }
        if spec.shape == KeyShape::String {
            model.add_far_misses(Work::KeyMiss, rows, self.arena_bytes, threads);
        }
    }
}
