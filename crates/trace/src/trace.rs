//! The recording of one join or GROUP BY.

use serde::{Deserialize, Serialize};

use crate::groups::Grouping;
use crate::{Algorithm, Counters, Event, Limit, Memory, RowId, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Zoom {
    /// Every event is a step, down to each cell that a key visits.
    Rows,
    /// A bounded sample of the block events, each with a [`Snapshot`].
    Blocks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub zoom: Zoom,
    /// Of a GROUP BY it has the limits, and the input as the left side.
    pub join: JoinHeading,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grouping: Option<Grouping>,
    /// Every row that the join read, in the order it read them. Empty at the blocks zoom.
    pub rows: Vec<Row>,
    /// Never empty. The last one is `Finished` or `Failed`.
    pub steps: Vec<Step>,
}

/// What is known of a join before it runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinHeading {
    /// The algorithm it starts with.
    pub algorithm: Algorithm,
    /// As in SQL: `INNER`, `LEFT SEMI`.
    pub kind: String,
    pub left: Input,
    pub right: Input,
    pub limits: Vec<Limit>,
    pub matching: Matching,
}

/// What decides a match besides one key, and what the table keeps for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Matching {
    /// Each branch of an OR has a table. A trace follows the first.
    pub or_branches: usize,
    /// Whether ON has a condition on both sides that is tested once the keys are equal.
    pub has_residual: bool,
    /// Whether the cells hold keys and point at no rows.
    pub keys_only: bool,
}

impl JoinHeading {
    /// Whether its kind has a keyword, such as `LEFT` or `ANTI`.
    pub fn is(&self, keyword: &str) -> bool {
        self.kind.split(' ').any(|word| word == keyword)
    }

    /// `dictGet` or one of its kin, whose name is then the kind.
    pub fn is_function(&self) -> bool {
        self.kind.starts_with("dict")
    }

    /// A row's or an input's key as the part that is hashed, and the last column of an ASOF join, which is not.
    pub fn split_key<'a>(&self, key: &'a str) -> (&'a str, &'a str) {
        key.rsplit_once(", ").filter(|_| self.is("ASOF")).unwrap_or((key, ""))
    }
}

impl JoinHeading {
    /// If so, a row's key ends with its time, which need not be equal.
    pub fn is_asof(&self) -> bool {
        self.kind.contains("ASOF")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The table's name, or a subquery's alias.
    pub name: String,
    /// The key, as written in the query.
    pub key: String,
    /// The names of the columns in [`Row::values`].
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub side: Side,
    pub key: String,
    /// The other columns that the row carries through the join. Long values are cut short.
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub event: Event,
    /// The whole query's memory just after the event.
    pub memory: Memory,
    /// The part of it that this join's size limits count.
    pub join_bytes: u64,
    /// Rows zoom: the output rows that this step found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<Pair>,
    /// Blocks zoom: the state just after the event. It stands in for the events left out before this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Box<Snapshot>>,
}

/// An output row. A missing side was filled with defaults or NULLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub left: Option<RowId>,
    pub right: Option<RowId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// With at most [`Snapshot::BUCKET_TILES`] bucket entries.
    pub counters: Counters,
    /// One digit for each of up to [`Snapshot::SAMPLED_CELLS`] evenly spaced cells of the table: `0` if it is empty,
    /// else the bit length of its row count, up to `9`. During a resize it is the old array.
    pub occupancy: String,
    /// The most rows that any one key in the table has.
    pub longest_list: u64,
}

impl Snapshot {
    pub const BUCKET_TILES: usize = 32;
    pub const SAMPLED_CELLS: usize = 1024;
}
