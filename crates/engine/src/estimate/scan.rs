//! What a scan reads at the full size.
//!
//! Whole granules are read, so it matters how the wanted rows lie. A sample counts them and their runs, and each run
//! spoils the granule at its end.

use arrow_buffer::BooleanBuffer;

use super::costs::{Holding, Work};
use super::flow::Flow;
use super::growth::Scaled;
use super::model::Model;
use super::sample::Step;
use super::weight::Weight;
use crate::block::Block;
use crate::error::Result;
use crate::expr::{Body, Expr, ExprKind};
use crate::plan::Scan;
use crate::profile::Profile;
use crate::storage::DEFAULT_GRANULE_ROWS;

/// A stand-in for a larger table has granules this small, so that an index can leave a small share of it. No one would
/// choose a prime, which tells it from a table's own setting.
pub(crate) const FINE_GRANULE_ROWS: usize = 13;
/// An INSERT writes parts of about this many rows, and merges leave only a few.
const INSERTED_PART_ROWS: f64 = 1.1e6;
const MERGED_PARTS: f64 = 8.0;
/// A thread is given no fewer rows to read.
const MIN_ROWS_PER_THREAD: f64 = 163_840.0;
const READ_BUFFER_BYTES: f64 = (1 << 20) as f64;

#[derive(Default)]
pub(super) struct ScanCensus {
    selected: Cover,
    /// One for each PREWHERE condition, and one for the other columns.
    stages: Vec<Stage>,
}

#[derive(Clone, Copy, Default)]
struct Cover {
    rows: u64,
    /// The runs of such rows that are not the first of their part.
    further_runs: u64,
}

#[derive(Clone, Copy, Default)]
struct Stage {
    /// Of the columns that it is the first to need.
    weight: Weight,
    columns: usize,
    passing: Cover,
}

impl Cover {
    fn add(&mut self, rows: usize, runs: usize) {
        self.rows += rows as u64;
        self.further_runs += runs.saturating_sub(1) as u64;
    }
}

/// How many parts a table of so many rows is taken to have.
pub(crate) fn open_parts(rows: f64) -> f64 {
    (rows / INSERTED_PART_ROWS).ceil().min(MERGED_PARTS)
}

fn asks_runtime_filter(condition: &Expr) -> bool {
    matches!(&*condition.kind, ExprKind::Call(call) if matches!(&call.body, Body::Member(set) if set.is_runtime_filter()))
}

impl ScanCensus {
    pub fn of(scan: &Scan, profile: &Profile) -> Result<Self> {
        let mut census = Self { selected: Cover::default(), stages: vec![Stage::default(); scan.prewhere.len() + 1] };
        let indexes = scan.indexes(&scan.filter)?;
        for part in &scan.table.parts {
            let runs: Vec<_> = indexes.select(part)?.runs().collect();
            census.selected.add(runs.iter().map(|run| run.len()).sum(), runs.len());
            let mut wanted = vec![false; part.rows];
            runs.into_iter().for_each(|run| wanted[run].fill(true));
            let mut passing = BooleanBuffer::from(wanted);
            let columns = scan.columns.iter().map(|&(id, position)| (id, part.columns[position].clone()));
            let block = Block::new(part.rows, columns.collect());
            let mut unread = block.columns.clone();
            for (place, stage) in census.stages.iter_mut().enumerate() {
                let condition = scan.prewhere.get(place);
                let needed = condition.map(Expr::columns);
                let is_needed = |(id, _): &mut _| needed.as_ref().is_none_or(|needed| needed.contains(id));
                let read = Block::new(part.rows, unread.extract_if(.., is_needed).collect());
                stage.columns = read.columns.len();
                stage.weight = stage.weight + Weight::of([&read], profile);
                if let Some(condition) = condition.filter(|condition| !asks_runtime_filter(condition)) {
                    passing = condition.evaluate_where(&block, &passing)?.unfilter(&passing)?.truths();
                }
                stage.passing.add(passing.count_set_bits(), passing.set_slices().count());
            }
        }
        Ok(census)
    }
}

/// The share of `all` rows that lie in granules with any of `rows`, which come in so many runs.
fn share_touched(rows: f64, runs: f64, all: f64, granule_rows: f64) -> f64 {
    let all = all.max(1.0);
    1.0 - (1.0 - (rows / all).min(1.0)) * (-runs.min(rows) * granule_rows / all).exp()
}

impl Model<'_> {
    pub(super) fn scan(&mut self, scan: &Scan, step: &Scaled, own: Flow) -> Flow {
        if scan.is_only_counted {
            (self.rows_read, self.bytes_read) = (self.rows_read + 1.0, self.bytes_read + 16.0);
            return Flow { rows: 1.0, ..own };
        }
        let (table, census, all) = (&scan.table, &step.largest.scan, step.count(&|step| step.table_rows));
        let sampled_granule = table.granule_rows as f64;
        let granule_rows =
            if table.granule_rows == FINE_GRANULE_ROWS { DEFAULT_GRANULE_ROWS as f64 } else { sampled_granule };
        let cover = |of: &dyn Fn(&Step) -> Cover| {
            (step.count(&|step| of(step).rows), step.count(&|step| of(step).further_runs) + open_parts(all))
        };
        let (selected, runs) = cover(&|step| step.scan.selected);
        let selected = all * share_touched(selected, runs, all, granule_rows - sampled_granule);
        let threads = (selected / MIN_ROWS_PER_THREAD).ceil().clamp(1.0, self.threads());
        self.rows_read += selected * self.share_run;

        let mut flow = Flow { threads, ..own };
        let (mut touched, mut wanted, mut row_bytes, mut buffer_bytes) = (selected, selected, 0.0, 0.0);
        for (place, stage) in census.stages.iter().enumerate() {
            let stage_of = |step: &Step| step.scan.stages.get(place).copied().unwrap_or_default();
            let width = step.width(&|step| stage_of(step).weight.bytes_and_rows());
            // Among granules with one wanted row, the read stops halfway.
            let share = touched / selected.max(1.0);
            let rows = match share * if wanted < 2.0 * touched / granule_rows { (1.0 + share) / 2.0 } else { 1.0 } {
                share if 1.0 - share > self.settings.profile.min_share_to_skip => share * selected,
                _ => selected,
            };
            self.bytes_read += rows * width * self.share_run;
            self.add(Work::ScanByte, rows * width, threads);
            self.add(Work::ScanString, rows * stage.weight.strings_per_row(), threads);
            row_bytes += width;
            buffer_bytes += (stage.columns as f64 * READ_BUFFER_BYTES).min(selected * width);
            let Some(condition) = scan.prewhere.get(place) else { break };
            self.add_calls(condition, rows, threads);
            let filters = self.filters_in(condition);
            self.add(Work::FilterRow, wanted * filters.len() as f64, threads);
            flow.filters.extend(filters);
            let (passing, runs) = cover(&|step| stage_of(step).passing);
            let is_thinned = flow.share_left() < 1.0;
            wanted = (passing * flow.share_left()).min(wanted);
            touched *= share_touched(wanted, if is_thinned { wanted } else { runs }, touched, granule_rows);
        }
        if scan.columns.is_empty() {
            let smallest = table.columns.iter().filter_map(|column| column.data_type.fixed_width()).min();
            self.bytes_read += selected * smallest.unwrap_or(8) as f64 * self.share_run;
        }
        flow.rows = wanted;
        if wanted < selected {
            self.add(Work::CopyByte, flow.bytes(), threads);
        }
        let preferred_rows = match self.settings.preferred_block_size_bytes {
            0 => f64::MAX,
            bytes => (bytes as f64 / row_bytes).max(granule_rows),
        };
        let read_rows = flow.block_rows.min(preferred_rows).min(selected);
        flow.block_rows = (read_rows * wanted / selected.max(1.0)).max(1.0);
        flow.during =
            Holding::ReadBuffers.of(threads * buffer_bytes) + Holding::ReadBlocks.of(threads * read_rows * row_bytes);
        flow
    }
}
