//! The per-statement report of `joinscope run --report` and of the JS API. Its JSON form is a public interface.

use serde::{Deserialize, Serialize};

use crate::{Algorithm, Side};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// From a `-- name: X` line before the statement.
    pub name: Option<String>,
    /// The rows, in the statement's FORMAT or else as TabSeparated.
    pub output: String,
    /// ClickHouse's name for the error, such as `MEMORY_LIMIT_EXCEEDED`.
    pub error: Option<String>,
    pub message: Option<String>,
    pub stats: Stats,
    /// Ways in which this run may differ from ClickHouse's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// `elapsed_ms` is measured. Everything else is counted, and is the same on every run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    pub elapsed_ms: f64,
    pub peak_bytes: u64,
    pub rows_read: u64,
    pub bytes_read: u64,
    pub joins: Vec<JoinStats>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinStats {
    /// The algorithm that finished the join, so `grace_hash` for a hash join that switched.
    pub algorithm: Algorithm,
    /// The largest size that ClickHouse's join limits were tested against.
    pub join_bytes: u64,
    pub buckets: u32,
    /// Bytes written to temporary files, before compression.
    pub spilled_bytes: u64,
    pub left_rows: u64,
    pub right_rows: u64,
    pub output_rows: u64,
    /// Pairs of rows that a merge or a nested loop compared.
    pub comparisons: u64,
}

impl JoinStats {
    pub fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            join_bytes: 0,
            buckets: 1,
            spilled_bytes: 0,
            left_rows: 0,
            right_rows: 0,
            output_rows: 0,
            comparisons: 0,
        }
    }

    pub fn rows_mut(&mut self, side: Side) -> &mut u64 {
        match side {
            Side::Left => &mut self.left_rows,
            Side::Right => &mut self.right_rows,
        }
    }
}
