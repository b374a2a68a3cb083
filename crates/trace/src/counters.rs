//! The running totals of a join. They need only block events, so they mean the same at both zooms.

use serde::{Deserialize, Serialize};

use crate::groups::{GroupCounters, GroupEvent};
use crate::{Addressing, Event, LaneCounters, LaneEvent, MergeCounters, MergeEvent, Phase, RowEvent, Side};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub phase: Phase,
    pub left_rows_read: u64,
    pub right_rows_read: u64,
    pub output_rows: u64,
    /// Where there are several tables, all of them counted as one.
    pub table: Option<TableCounters>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lanes: Option<LaneCounters>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resident: Option<Resident>,
    /// Empty until the join is a grace join. In a snapshot, an entry may stand for several buckets.
    pub buckets: Vec<BucketCounters>,
    pub bucket_count: u32,
    pub current_bucket: u32,
    pub doublings: u32,
    /// All that was ever written, including what has been read back.
    pub spilled_bytes: u64,
    #[serde(default, skip_serializing_if = "MergeCounters::is_unused")]
    pub merge: MergeCounters,
    #[serde(default, skip_serializing_if = "GroupCounters::is_unused")]
    pub groups: GroupCounters,
    pub pairs_tested: u64,
    /// The part of `output_rows` that a nested loop has found for the left block in hand.
    block_output_rows: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableCounters {
    pub addressing: Addressing,
    pub cells: u64,
    pub max_keys: u64,
    pub keys: u64,
    /// Stored rows, as of the last whole block.
    pub rows: u64,
    /// The size of the array that a resize is about to free.
    pub old_cells: Option<u64>,
}

/// The dictionary that `table` is, whose bytes are not the query's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resident {
    pub layout: String,
    pub bytes: u64,
}

/// What waits on disk for one bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BucketCounters {
    pub left: FileCounters,
    pub right: FileCounters,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileCounters {
    pub rows: u64,
    pub bytes: u64,
}

impl FileCounters {
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.bytes += other.bytes;
    }
}

impl Counters {
    pub fn apply(&mut self, event: &Event) {
        match *event {
            Event::PhaseBegan(phase) => {
                self.phase = phase;
                if let Phase::LoadBucket(bucket) = phase {
                    self.current_bucket = bucket;
                }
            }
            Event::BlockRead { side: Side::Left, ref rows } => self.left_rows_read += rows.count,
            Event::BlockRead { side: Side::Right, ref rows } => self.right_rows_read += rows.count,
            Event::BlockLoaded { side, bucket, ref rows, bytes } => {
                let file = self.file(side, bucket);
                file.rows -= rows.count;
                file.bytes -= bytes;
            }
            Event::BlockSplit { side, ref spilled, .. } => {
                for share in spilled {
                    self.file(side, share.bucket).add(FileCounters { rows: share.rows.count, bytes: share.bytes });
                    self.spilled_bytes += share.bytes;
                }
            }
            Event::PairsTested { pairs, output_rows } => {
                self.pairs_tested += pairs;
                self.output_rows += output_rows;
                self.block_output_rows += output_rows;
            }
            Event::BlockProbed { output_rows, .. } => {
                self.output_rows += output_rows.saturating_sub(std::mem::take(&mut self.block_output_rows));
            }
            Event::UnmatchedEmitted { output_rows } => self.output_rows += output_rows,
            Event::Merge(ref event) => {
                self.merge.apply(event, self.phase);
                match *event {
                    MergeEvent::Advanced { output_rows, .. } => self.output_rows += output_rows,
                    MergeEvent::RunWritten { bytes, .. } | MergeEvent::BlockIndexed { on_disk: true, bytes, .. } => {
                        self.spilled_bytes += bytes;
                    }
                    _ => {}
                }
            }
            Event::Groups { ref event, ref lanes } => {
                self.groups.apply(event, lanes);
                match event {
                    GroupEvent::BlockTaken { rows, .. } => self.left_rows_read += rows.count,
                    GroupEvent::Written { bytes, .. } => self.spilled_bytes += bytes,
                    GroupEvent::Emitted { groups, .. } => self.output_rows += groups.count,
                    _ => {}
                }
            }
            Event::TableCreated { cells, max_keys, addressing } => {
                self.table = Some(TableCounters { addressing, cells, max_keys, ..TableCounters::default() });
            }
            Event::Lanes(LaneEvent::TablesCreated { layout, cells, max_keys, addressing }) => {
                let each = TableCounters { addressing, cells, max_keys, ..TableCounters::default() };
                (self.lanes, self.table) = Some(LaneCounters::new(layout, each)).unzip();
            }
            Event::Resident { ref layout, bytes, cells, keys, addressing, .. } => {
                self.phase = Phase::Probe;
                self.resident = Some(Resident { layout: layout.clone(), bytes });
                self.table =
                    Some(TableCounters { addressing, cells, max_keys: keys, keys, rows: keys, old_cells: None });
            }
            Event::TableDropped => (self.table, self.lanes) = (None, None),
            Event::BucketsCreated { buckets, .. } => self.set_bucket_count(buckets),
            Event::BucketsDoubled { buckets } => {
                self.set_bucket_count(buckets);
                self.doublings += 1;
            }
            _ => match (&mut self.table, &mut self.lanes) {
                (Some(whole), Some(lanes)) => lanes.apply(event, whole),
                (Some(table), None) => table.apply(event),
                (None, _) => {}
            },
        }
    }

    /// The table that row events and resizes are about. It is 0 where there is only one.
    pub fn current_table_number(&self) -> u32 {
        self.lanes.as_ref().map_or(0, |lanes| lanes.current)
    }

    pub fn current_table(&self) -> Option<TableCounters> {
        self.lanes.as_ref().map(|lanes| lanes.table(lanes.current)).or(self.table)
    }

    /// A copy with neighbouring buckets added together, so that there are at most `tiles` entries.
    pub fn with_buckets_grouped(&self, tiles: usize) -> Self {
        let add_up = |group: &[BucketCounters]| {
            group.iter().fold(BucketCounters::default(), |mut sum, bucket| {
                sum.left.add(bucket.left);
                sum.right.add(bucket.right);
                sum
            })
        };
        let buckets = self.buckets.chunks(self.buckets.len().div_ceil(tiles).max(1)).map(add_up).collect();
        Self { buckets, ..self.clone() }
    }

    fn set_bucket_count(&mut self, buckets: u32) {
        self.bucket_count = buckets;
        self.buckets.resize(buckets as usize, BucketCounters::default());
    }

    fn file(&mut self, side: Side, bucket: u32) -> &mut FileCounters {
        let bucket = &mut self.buckets[bucket as usize];
        match side {
            Side::Left => &mut bucket.left,
            Side::Right => &mut bucket.right,
        }
    }
}

impl TableCounters {
    pub(crate) fn apply(&mut self, event: &Event) {
        match *event {
            Event::Row(_, RowEvent::KeyAdded(_)) => self.keys += 1,
            Event::BlockInserted { keys, rows } => (self.keys, self.rows) = (keys, rows),
            Event::ResizeBegan { keys, cells, max_keys } => {
                *self = Self { keys, cells, max_keys, old_cells: Some(self.cells), ..*self };
            }
            Event::ResizeEnded { .. } => self.old_cells = None,
            Event::ConvertedToArray { cells, .. } => {
                *self = Self { addressing: Addressing::Offset, cells, max_keys: cells, ..*self };
            }
            _ => {}
        }
    }
}
