//! What an algorithm tells its observer.

use serde::{Deserialize, Serialize};

use crate::groups::{GroupEvent, LaneFigures};
use crate::{LaneEvent, Limit, Memory, MergeEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// Probes the table.
    Left,
    /// Builds the table.
    Right,
}

/// An index into [`Trace::rows`](crate::Trace::rows). A row keeps it on its way to disk and back.
pub type RowId = u32;

/// Some rows. Only the rows zoom knows which: at the blocks zoom `ids` is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowSet {
    pub count: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<RowId>,
}

impl RowSet {
    pub fn append(&mut self, more: Self) {
        self.count += more.count;
        self.ids.extend(more.ids);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The right side is read and put in the table.
    #[default]
    Build,
    /// The left side is read and looked up.
    Probe,
    /// RIGHT and FULL joins go through the table for right rows that nothing matched.
    Unmatched,
    /// A spilled bucket's right file is read into a fresh table.
    LoadBucket(u32),
    /// Its left file is read and looked up.
    ProbeBucket(u32),
    /// A merge join reads one side and sorts it.
    Sort(Side),
    /// `full_sorting_merge` walks both sorted sides.
    Merge,
    /// A GROUP BY's lanes fill their tables.
    Aggregate,
    /// Their groups are merged and handed on.
    MergeGroups,
}

/// How a key finds its cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressing {
    /// `hash & (cells - 1)`, then the next cell until the key or a gap is found.
    #[default]
    Hashed,
    /// The key is the index, so nothing collides and the table never grows.
    Direct,
    /// The same, with the smallest key at index 0. A key outside the array is `Skipped`.
    Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    /// An all-zero key marks an empty cell, so key 0 lives in a cell of its own beside the array.
    Zero,
    Cell(u32),
}

/// Where the rows of a split block were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The block just read or loaded.
    Block,
    /// The stored blocks of the table that was just dropped.
    Table,
}

/// The part of a block that went to one bucket's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub bucket: u32,
    pub rows: RowSet,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// The first step of a trace, unless that is `Resident`.
    PhaseBegan(Phase),
    /// A block arrives from the query's input.
    BlockRead {
        side: Side,
        rows: RowSet,
    },
    /// A block comes back from a bucket's file.
    BlockLoaded {
        side: Side,
        bucket: u32,
        rows: RowSet,
        bytes: u64,
    },
    /// Rows are sorted into buckets: the current bucket's stay in memory, the others are written out.
    /// Not sent while there is only one bucket.
    BlockSplit {
        side: Side,
        origin: Origin,
        kept: RowSet,
        spilled: Vec<Share>,
    },
    /// Every row of a right block is in the table. The join's limits are tested next.
    BlockInserted {
        keys: u64,
        rows: u64,
    },
    /// Every row of a left block was looked up.
    BlockProbed {
        rows: u64,
        output_rows: u64,
    },
    /// Right rows that no left row matched are emitted.
    UnmatchedEmitted {
        output_rows: u64,
    },

    /// An empty table, which grows when it holds more than `max_keys`.
    TableCreated {
        cells: u64,
        max_keys: u64,
        addressing: Addressing,
    },
    /// The table and its row lists are freed. After a doubling or a switch, its rows are split next.
    TableDropped,
    /// A larger array is allocated while the old one is still alive. It is the only event with both in memory.
    ResizeBegan {
        keys: u64,
        cells: u64,
        max_keys: u64,
    },
    /// The keys are in the new array and the old one is freed. At the rows zoom `moves` has every key's old and new cell.
    ResizeEnded {
        moves: Vec<(u32, u32)>,
    },

    /// `size` is the join's bytes or keys, whichever the limit counts.
    LimitReached {
        limit: Limit,
        size: u64,
    },
    /// A grace join sets up its buckets: at its start, or when a hash join `switched` to it.
    BucketsCreated {
        buckets: u32,
        switched: bool,
    },
    BucketsDoubled {
        buckets: u32,
    },

    /// The keys of a finished table span a small range, so it becomes a plain array with [`Addressing::Offset`].
    /// At the rows zoom `moves` has every key's old slot and its cell in the array.
    ConvertedToArray {
        cells: u64,
        min_key: String,
        max_key: String,
        moves: Vec<(Slot, u32)>,
    },
    /// A dictionary was in memory before the query began, and its `bytes` are not the query's. It takes the place of
    /// the whole build. At the rows zoom `placed` says where each of its rows is.
    Resident {
        layout: String,
        bytes: u64,
        cells: u64,
        keys: u64,
        addressing: Addressing,
        placed: Vec<(RowId, Slot)>,
    },
    /// A nested loop keeps a right block, with no table over it. `rows` is the total so far.
    BlockStored {
        rows: u64,
    },
    /// A nested loop has tested some more pairs of rows. The `BlockProbed` that follows counts their output again.
    PairsTested {
        pairs: u64,
        output_rows: u64,
    },

    Lanes(LaneEvent),
    Merge(MergeEvent),
    /// With the figures of the lanes that it changed.
    Groups {
        event: GroupEvent,
        lanes: Vec<(u32, LaneFigures)>,
    },

    /// Only at the rows zoom.
    Row(RowId, RowEvent),

    /// The last step of a run that ended well.
    Finished,
    /// The last step of a run that did not. `held` is the memory when it failed, with any refused allocation.
    Failed {
        error: String,
        message: String,
        held: Memory,
        in_view: Option<Box<ViewFailure>>,
    },
}

/// How an INSERT failed in a materialized view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewFailure {
    pub view: String,
    /// Whether it ran out of room with a join at work.
    pub blames_join: bool,
    /// Such as `orders keeps 4 new rows, and totals got 0`.
    pub kept: String,
}

/// One row's way through the table: `Hashed`, any number of `Collided`, and one outcome. Or `Skipped` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowEvent {
    /// `hash` is the low 32 bits; under direct addressing, the key itself.
    Hashed {
        hash: u32,
        home: Slot,
    },
    /// `cell` holds another key, so the row tries `next`.
    Collided {
        cell: u32,
        next: u32,
    },
    /// A right row with a new key takes an empty cell.
    KeyAdded(Slot),
    /// A right row joins the row list of its key.
    Listed(Slot),
    /// The join needs one row per key, and the cell has one. The row stays in its stored block.
    Ignored(Slot),
    /// The same under `join_any_take_last_row`: this row takes the earlier one's place.
    Replaced(Slot),
    /// A left row finds its key.
    Found(Slot),
    /// A left row reaches an empty cell, so its key is not in the table.
    Missed(Slot),
    Skipped(Skip),
    /// Where there are several tables, this comes before `Hashed`. Cells and resizes are then those of this table.
    Routed {
        table: u32,
    },
    /// A left row meets a right row: under a merge's two cursors, or in a nested loop.
    Compared {
        right: RowId,
        outcome: Comparison,
    },
    /// A merge's right cursor has run off its rows, so this left row has no match among them.
    RanOut,
}

/// How the left row stands to the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    /// The left cursor moves on, with no match.
    Less,
    /// The left row meets this many right rows from the cursor on, all with its key. Then the left cursor moves on.
    Equal { rows: u32 },
    /// The right cursor moves on.
    Greater,
    /// A nested loop tests ON for the pair. The step has an output row if the join keeps it.
    Tested,
}

/// Why a row cannot match anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    NullKey,
    /// A condition in ON about this side alone is false.
    Condition,
    /// The key is outside the range that an array covers.
    OutOfRange,
}
