//! The rows whose keys a frozen table lacks. They wait for the merge, where each key then needs one group in all, and
//! not one in every lane.

use hashbrown::HashSet;
use joinscope_trace::Owner;

use super::GroupBy;
use super::batch::Sorted;
use super::method::{Method, plain_bytes};
use crate::block::Block;
use crate::error::Result;
use crate::ledger::Reservation;

/// Small blocks are sorted together.
const ROWS_PER_SORT: usize = 16_384;
/// Each part's rows lie in chunks, whose empty room was measured at about this much for a lane.
const MAX_SPARE_BYTES: u64 = 6 << 20;

/// ClickHouse's rule for thawing: once this many rows and this share of all were set aside, it weighs their repeats
/// against several times what groups would take. It counts keys in a sample of the hashes.
const MIN_ROWS_TO_THAW: u64 = 65_536;
const MIN_SHARE_TO_THAW: u64 = 4;
const MIN_GROUP_BYTES: u64 = 75;
const GROUP_COST_FACTOR: u64 = 4;
const ROW_COST_BYTES: u64 = 8;
const SAMPLED_ONE_IN: u32 = 256;

pub(super) struct SetAside {
    unsorted: Vec<Block>,
    unsorted_rows: usize,
    sorted: Vec<Sorted>,
    pub rows: u64,
    bytes: u64,
    pub memory: Reservation,
    /// Since the table froze.
    pub evidence: Evidence,
}

#[derive(Default)]
pub(super) struct Evidence {
    pub rows_seen: u64,
    rows: u64,
    bytes: u64,
    sampled_keys: HashSet<u32>,
}

impl SetAside {
    pub fn new(job: &GroupBy) -> Self {
        let memory = job.context.ledger.open_in(job.story.tally(), Owner::RowsSetAside);
        Self {
            unsorted: Vec::new(),
            unsorted_rows: 0,
            sorted: Vec::new(),
            rows: 0,
            bytes: 0,
            memory,
            evidence: Evidence::default(),
        }
    }

    /// A row keeps its key and its arguments, or a count if that is all there is to know.
    pub fn add(&mut self, job: &GroupBy, block: Block) -> Result<()> {
        let rows = block.rows as u64;
        let values: u64 = block.columns.iter().map(|(_, column)| plain_bytes(column, job.context.profile)).sum();
        let bytes = bytes_of_rows(rows, values);
        self.rows += rows;
        self.evidence.rows += rows;
        self.evidence.bytes += bytes;
        self.unsorted_rows += block.rows;
        self.unsorted.push(block);
        self.hold(self.bytes + bytes)
    }

    fn hold(&mut self, bytes: u64) -> Result<()> {
        self.bytes = bytes;
        self.memory.set(bytes_with_spare(bytes))
    }

    /// Called once a block.
    pub fn tidy(&mut self, job: &GroupBy) -> Result<()> {
        if self.unsorted_rows >= ROWS_PER_SORT { self.sort(job) } else { Ok(()) }
    }

    fn sort(&mut self, job: &GroupBy) -> Result<()> {
        if std::mem::take(&mut self.unsorted_rows) > 0 {
            let block = Block::concat(&std::mem::take(&mut self.unsorted))?;
            let hashes = job.hashes_of(&block)?;
            self.evidence.sampled_keys.extend(hashes.iter().filter(|hash| hash.is_multiple_of(SAMPLED_ONE_IN)));
            self.sorted.push(Sorted::new(job, &block, &hashes)?);
        }
        Ok(())
    }

    /// Their bytes stay held until they are freed.
    pub fn take(&mut self, job: &GroupBy) -> Result<Vec<Sorted>> {
        self.sort(job)?;
        Ok(std::mem::take(&mut self.sorted))
    }

    pub fn free(&mut self, rows: u64) -> Result<()> {
        let kept = u128::from(self.bytes) * u128::from(self.rows - rows) / u128::from(self.rows.max(1));
        self.rows -= rows;
        self.hold(kept as u64)
    }

    pub fn is_wasteful(&self, job: &GroupBy) -> bool {
        let Evidence { rows_seen, rows, bytes, ref sampled_keys } = self.evidence;
        is_wasteful([rows_seen, rows, bytes, sampled_keys.len() as u64 * u64::from(SAMPLED_ONE_IN)], job.method)
    }
}

pub(super) fn bytes_of_rows(rows: u64, value_bytes: u64) -> u64 {
    value_bytes + 4 * rows
}

pub(super) fn bytes_with_spare(bytes: u64) -> u64 {
    bytes + bytes.min(MAX_SPARE_BYTES)
}

/// Whether the same keys come so often that groups would be cheaper. All but the first figure are of the rows set aside.
pub(super) fn is_wasteful([rows_seen, rows, bytes, keys]: [u64; 4], method: Method) -> bool {
    let group_bytes = GROUP_COST_FACTOR * keys * method.state_bytes.max(MIN_GROUP_BYTES);
    rows >= MIN_ROWS_TO_THAW
        && rows * MIN_SHARE_TO_THAW >= rows_seen
        && keys > 0
        && rows.saturating_sub(keys) * (bytes / rows + ROW_COST_BYTES) > group_bytes
}
