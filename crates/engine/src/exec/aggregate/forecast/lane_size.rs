//! What a lane holds after so many rows.

use super::{Forecast, State};
use crate::aggregates::Growth;
use crate::estimate::{Held, Holding, Model, first_share};
use crate::exec::aggregate::MAX_PARTS;
use crate::exec::aggregate::set_aside::is_wasteful;
use crate::exec::aggregate::weight::Weight;
use crate::ledger::Tally;

const STATISTICS_SETTING: &str = "collect_hash_table_stats_during_aggregation";
/// The default of `max_size_to_preallocate_for_aggregation`.
const MAX_RESERVED_KEYS: f64 = 1e8;
/// Keys with this many rows in a run come from a table that is sorted by them.
pub(super) const MIN_LUMP_ROWS: f64 = 4.0;
/// The large parts of a table that has merged for a while.
const LUMPS_PER_KEY: f64 = 3.0;

/// What one lane holds.
#[derive(Clone, Copy, Default)]
pub(super) struct LaneSize {
    pub groups: f64,
    pub cell_bytes: f64,
    pub arena_bytes: f64,
    pub heap_bytes: f64,
    pub old_cell_bytes: f64,
    pub is_two_level: bool,
}

impl LaneSize {
    pub fn held(self) -> Held {
        Holding::Groups.of(self.cell_bytes + self.arena_bytes) + Holding::States.of(self.heap_bytes)
    }
}

impl Forecast {
    /// A lane's table when it has had `share` of all rows, for only a `part` of their keys.
    fn own_table(&self, model: &Model, share: f64, part: f64) -> LaneSize {
        if self.keys.run_rows < MIN_LUMP_ROWS || self.keys.is_clustered || self.lanes == 1.0 {
            return self.table(model, share, part, self.lanes > 1.0);
        }
        // A key's rows lie in a run in each of a few parts, and those do not divide evenly among the lanes.
        let copies = self.lanes.min(LUMPS_PER_KEY);
        let [less, more] = [-1.0, 1.0].map(|sign| {
            self.table(
                model,
                share * self.lanes / copies * (1.0 + sign / LUMPS_PER_KEY),
                part * copies / self.lanes,
                true,
            )
        });
        let mean = |of: fn(&LaneSize) -> f64| (of(&less) + of(&more)) / 2.0;
        LaneSize { arena_bytes: mean(|size| size.arena_bytes), heap_bytes: mean(|size| size.heap_bytes), ..more }
    }

    /// The table for a share of all rows, or for only a `part` of their keys.
    pub(super) fn table(&self, model: &Model, share: f64, part: f64, may_split: bool) -> LaneSize {
        let (groups, settings) = (self.keys.among(share).keys() * part, model.settings);
        let mut weight = Weight::new(self.method, &model.context, &Tally::default());
        let is_large = (1..=groups as u64).contains(&settings.group_by_two_level_threshold);
        let parts = if may_split && is_large && self.method.fixed_cells.is_none() { MAX_PARTS } else { 1 };
        if parts > 1 {
            weight.split(parts as usize, std::iter::empty());
        }
        let keys_per_part = (groups / parts as f64).round() as u64;
        // A server that has run the query before reserves as many cells as it needed then. A first run can need more.
        let remembers = settings.changed.get(STATISTICS_SETTING).is_none_or(|value| value != "0");
        let is_reserved = parts > 1 && remembers && !model.is_pessimistic() && groups * self.lanes <= MAX_RESERVED_KEYS;
        for part in 0..parts as usize {
            weight.reserve(part, if is_reserved { keys_per_part } else { 0 });
            weight.add_keys(part, keys_per_part);
        }
        weight.allocate(groups as u64, (groups * self.keys.key_bytes) as u64);
        for State { keeping, pairs, spread, share_of_groups, node_bytes } in &self.states {
            let pairs = pairs.among(share);
            let values = spread.reshaped(
                groups * share_of_groups,
                part * if keeping.is_distinct() { pairs.keys() } else { pairs.rows() },
            );
            let arena_bytes = values.sum(&|count| keeping.growth(count).arena_bytes)
                + values.sum(&|count| keeping.kept(count)) * node_bytes;
            let heap_bytes = values.sum(&|count| keeping.growth(count).heap_bytes) as u64;
            weight.growth = weight.growth + Growth { arena_bytes: arena_bytes as u64, heap_bytes };
        }
        weight.settle().expect("a forecast's ledger has no limit");
        let ([cells, arena, grown], heap_bytes) =
            (weight.bytes().map(|bytes| bytes as f64), weight.growth.heap_bytes as f64);
        let old_cell_bytes = if parts == 1 { cells / 4.0 } else { 0.0 };
        LaneSize {
            groups,
            cell_bytes: cells,
            arena_bytes: arena + grown - heap_bytes,
            heap_bytes,
            old_cell_bytes,
            is_two_level: parts > 1,
        }
    }

    /// After a share of all rows: a lane's table, and the rows that it has set aside while frozen.
    pub(super) fn lane(&self, model: &Model, share: f64, row_bytes: f64) -> (LaneSize, f64) {
        let (settings, own) = (model.settings, share / self.lanes);
        let (whole, threshold) = (self.keys.among(own), settings.adaptive_aggregator_freeze_threshold as f64);
        let adapts = settings.enable_adaptive_aggregator && self.method.fixed_cells.is_none();
        let Some(frozen_at) = first_share(&|part| whole.among(part).keys() >= threshold).filter(|_| adapts) else {
            return (self.own_table(model, own, 1.0), 0.0);
        };
        let missing = 1.0 - whole.covered_by(frozen_at);
        let seen = |part: f64| whole.rows() * (part - frozen_at).max(0.0);
        let thaws = |part: f64| {
            let (rows, keys) = (seen(part) * missing, whole.among(part).keys() - threshold);
            is_wasteful([seen(part), rows, rows * row_bytes, keys].map(|figure| figure as u64), self.method)
        };
        match first_share(&thaws).filter(|_| !settings.adaptive_aggregator_disable_thaw) {
            Some(part) => (self.own_table(model, own * (1.0 - part * missing), 1.0), seen(part) * missing),
            None => (self.table(model, own, threshold / whole.keys(), false), seen(1.0) * missing),
        }
    }
}
