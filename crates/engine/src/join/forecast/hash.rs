//! The hash joins at the full size, and how they spill.

use joinscope_trace::{Algorithm, Side};

use super::table::TableSize;
use super::{Forecast, Phases};
use crate::estimate::{Held, Holding, Keys, Model, Work, first_share};
use crate::join::stored::{Allocation, StoredBlocks};
use crate::join::table::{Keep, Partitioning};
use crate::spill::file_buffer_bytes;

/// How many times the keys a parallel table takes when it is packed tighter.
const ROBIN_HOOD_KEYS: f64 = 1.8;

impl Forecast<'_> {
    /// The table for `keys`, which are those of a `share` of the right rows.
    fn table(&self, partitioning: Partitioning, keys: &Keys, share: f64, reserved_keys: u64) -> TableSize {
        let (spec, plan) = (self.join.table_spec(0, partitioning), self.join.plan);
        let mut rows = self.right.rows * share;
        if matches!(spec.keep, Keep::First | Keep::KeyOnly) && !keys.is_clustered {
            // A block that brings no new key is dropped, and after so many rows for each key that is most blocks.
            rows = rows.min(keys.keys() * (self.right.block_rows.ln() + 1.0) + self.right.block_rows);
        }
        let width = self.step.width(&|step| (step.join.stored_bytes, step.join.side(Side::Right).rows));
        let table = TableSize::of(&spec, keys, reserved_keys);
        // Each branch of an OR is taken to have as many keys as the first.
        let tables = plan.right.clauses.len() as f64;
        TableSize {
            cell_bytes: tables * table.cell_bytes,
            arena_bytes: tables * table.arena_bytes,
            stored_bytes: rows * width,
            string_share: (self.right.string_share * self.right.width / width.max(1.0)).min(1.0),
            ..table
        }
    }

    /// How much more the pieces of a block take than the block.
    fn slack_of_pieces(&self, pieces: usize) -> f64 {
        let (rows, stored) = (&self.step.largest.join.right_rows, StoredBlocks::new(&self.join, self.join.keep()));
        // Blocks differ a little, and a size that is rounded up to a power of two depends much on that.
        let slacks = [0.85, 0.9, 0.95, 1.0].map(|share| {
            let piece_rows = ((self.right.block_rows * share) as usize / pieces).clamp(1, rows.rows.max(1));
            let piece = rows.slice(0..piece_rows.min(rows.rows));
            let allocations =
                [Allocation::Piece { source_rows: piece_rows * pieces, buckets: pieces }, Allocation::Unpadded];
            let [loose, tight] = allocations.map(|allocation| stored.bytes_of(&self.join, &piece, allocation) as f64);
            if pieces > 1 && tight > 0.0 { loose / tight } else { 1.0 }
        });
        slacks.iter().sum::<f64>() / slacks.len() as f64
    }

    pub(super) fn hash(&mut self, model: &mut Model) -> Phases {
        let (plan, partitioning) = (self.join.plan, self.join.choose_partitioning());
        if plan.algorithm == Algorithm::Auto {
            self.stats.algorithm = Algorithm::Hash;
        }
        let is_scattered = matches!(partitioning, Partitioning::Lanes { lanes: 2.. });
        let slack = if is_scattered { self.slack_of_pieces(partitioning.lanes()) } else { 1.0 };
        let after = |share: f64| {
            let table = self.table(partitioning, &self.keys.among(share), share, 0);
            TableSize { stored_bytes: table.stored_bytes * slack, ..table }
        };
        let threads = (partitioning.lanes() as f64).min(self.right.threads);
        let trips = |share| self.join.limits.spill_at(after(share).for_limits());
        let last_block = 1.0 - (self.right.block_rows / self.right.rows.max(1.0)).min(1.0);
        let switch = first_share(&|share| trips(share).is_some()).filter(|&share| {
            share < last_block
                || trips(1.0)
                    .is_some_and(|limit| limit.trips_at == limit.value || after(1.0).bytes() >= limit.value as f64)
        });
        let share = switch.unwrap_or(1.0);
        let (table, spec) = (after(share), self.join.table_spec(0, partitioning));
        let last_resize = first_share(&|part| after(part * share).cells >= table.cells).unwrap_or(1.0);
        let mut build = model.most(&[table.held(), after(last_resize * share).held_in_resize()]);
        self.stats.join_bytes = table.bytes() as u64;
        model.in_full(|model| {
            table.build(model, &spec, self.keys.rows() * share * plan.right.clauses.len() as f64, threads);
            model.add(Work::FreshByte, table.bytes() + table.old_cell_bytes, threads);
        });
        if switch.is_some() {
            if matches!(partitioning, Partitioning::TwoLevel { .. })
                && plan.settings.enable_robin_hood_hash_under_memory_pressure
            {
                build = model.most(&[build, table.held().times(ROBIN_HOOD_KEYS)]);
                model.caveat("Short of memory, ClickHouse packs a parallel table tighter, and may spill only at about twice the size.");
            }
            let next = if self.join.limits.threshold.is_some() { self.grace(model) } else { self.partial_merge(model) };
            return Phases { build: model.most(&[build, next.build]), ..next };
        }
        self.check_size(model, table);
        if is_scattered {
            model.in_full(|model| model.add(Work::ScatterByte, self.right.bytes(), self.right.threads));
            model.add(Work::ScatterByte, self.left.bytes(), self.left.threads);
        }
        let probe = table.held() + self.probe(model, &table, self.left.threads);
        Phases { build, probe, ..Phases::default() }
    }

    fn check_size(&self, model: &mut Model, table: TableSize) {
        match self.join.check_size(table.for_limits()) {
            Ok(true) => {}
            Ok(false) => model.caveat("The join would stop at its limit and ignore the rest of its right side. The figures are for all of it."),
            Err(error) => model.fail(error),
        }
    }

    /// Returns what the probe holds beside the table.
    fn probe(&self, model: &mut Model, table: &TableSize, threads: f64) -> Held {
        let (plan, spec) = (self.join.plan, self.join.table_spec(0, Partitioning::Single));
        table.probe(model, &spec, self.left.rows * plan.right.clauses.len() as f64, threads);
        self.gather(model, table.stored_bytes, threads);
        if self.keys.rows() > self.keys.keys() && spec.keep == Keep::All {
            model.add_far_misses(Work::ListMiss, self.output.rows, table.arena_bytes, threads);
        }
        if plan.asof.is_some() {
            let steps = (self.keys.rows() / self.keys.keys().max(1.0) + 1.0).log2();
            model.add(Work::AsofStep, (self.left.rows + self.right.rows) * steps, threads);
        }
        Holding::Table.of(self.join.bytes_beside_table(table.cells as u64, self.right.rows.min(1e15) as u64) as f64)
    }

    pub(super) fn grace(&mut self, model: &mut Model) -> Phases {
        self.stats.algorithm = Algorithm::GraceHash;
        let (join, settings) = (&self.join, &self.join.plan.settings);
        let files = |buckets: usize, bytes: f64| {
            let each = |bytes: f64| file_buffer_bytes(settings, (bytes / buckets as f64) as u64) as f64;
            Holding::Files.of(each(0.0) + (buckets - 1) as f64 * each(bytes))
        };
        // No number of buckets splits the rows of one key.
        let hot_share = self.keys.heaviest() / self.keys.rows().max(1.0);
        let bucket = |buckets: usize, slack: f64, share_read: f64, reserved_keys: u64| {
            let share = hot_share + (1.0 - hot_share) / buckets as f64;
            let keys = self.keys.among(share_read).part(1.0 / buckets as f64);
            let keys = keys.reshaped(keys.keys(), self.keys.rows() * share_read * share);
            let table =
                self.table(Partitioning::Single, &keys, share * share_read, join.affordable_keys(reserved_keys));
            TableSize { stored_bytes: table.stored_bytes * slack, ..table }
        };

        let (mut buckets, mut reserved_keys, mut build, mut rewritten) =
            (join.first_buckets(), 0, Held::default(), 0.0);
        let (mut most_bytes, mut share_read) = (0.0_f64, 0.0);
        let first = loop {
            let slack = self.slack_of_pieces(buckets);
            let after = |share| bucket(buckets, slack, share, reserved_keys);
            let trip = first_share(&|share| {
                after(share).keys >= 2.0 && join.limits.spill_at(after(share).for_limits()).is_some()
            });
            let share = trip.unwrap_or(1.0).max(share_read);
            let (table, written) = (after(share), files(buckets, self.right.bytes() * share) + files(buckets, 0.0));
            let last_resize = first_share(&|part| after(part * share).cells >= table.cells).unwrap_or(1.0);
            build = model.most(&[build, table.held() + written, after(last_resize * share).held_in_resize() + written]);
            most_bytes = most_bytes.max(table.bytes());
            let before = after((share - self.right.block_rows / self.right.rows / 2.0).max(0.0));
            match trip.map(|_| join.doubled(buckets)) {
                None => break table,
                Some(Ok(doubled)) => buckets = doubled,
                Some(Err(error)) => {
                    model.fail(error);
                    break table;
                }
            }
            // The rows written so far are split again when their bucket is loaded, and half of them move on.
            rewritten += self.right.bytes() * share * (1.0 - 2.0 / buckets as f64) / 2.0;
            // The new table reserves for the keys that the old one had before its last block.
            reserved_keys = before.keys as u64 / settings.profile.reserve_divisor_after_doubling as u64;
            share_read = share;
        };
        let later =
            if buckets > 1 { bucket(buckets, self.slack_of_pieces(buckets), 1.0, first.keys as u64) } else { first };
        let all =
            TableSize { keys: self.keys.keys(), stored_bytes: later.bytes() * buckets as f64, ..TableSize::default() };
        self.check_size(model, all);

        let (moved, threads) = (self.left.bytes() + self.right.bytes(), self.left.threads);
        let spilled = moved * (1.0 - 1.0 / buckets as f64) + rewritten;
        self.stats.join_bytes = self.stats.join_bytes.max(most_bytes.max(later.bytes()) as u64);
        let written = spilled * (self.left.file_bytes() + self.right.file_bytes()) / moved.max(1.0);
        (self.stats.buckets, self.stats.spilled_bytes) = (buckets as u32, written as u64);
        model.in_full(|model| {
            later.build(model, &join.table_spec(0, Partitioning::Single), self.keys.rows(), 1.0);
            model.add(Work::FreshByte, later.bytes() * buckets as f64, 1.0);
        });
        model.add(Work::ScatterByte, if buckets > 1 { moved + rewritten } else { 0.0 }, threads);
        model.add(Work::SpillByte, spilled, threads);
        let beside =
            self.probe(model, &later, threads) + files(buckets, self.right.bytes()) + files(buckets, self.left.bytes());
        Phases { build, probe: first.held() + beside, later: later.held() + beside }
    }
}
