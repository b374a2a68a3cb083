//! What queries would cost on real ClickHouse at a size that is not run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::protocol::Values;
use crate::{JoinStats, Stats, Version};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EstimateRequest {
    pub setup: String,
    pub version: Version,
    /// The size to estimate for. These win over the script's `SET param_x`.
    pub params: Values,
    /// Grows or shrinks the script's sizes together, until its largest table has about this many rows.
    pub rows: Option<u64>,
    pub queries: Vec<EstimateQuery>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EstimateQuery {
    /// One or more statements, of which the last SELECT is estimated.
    pub sql: String,
    /// Such as `max_threads`. The script's own SET and SETTINGS win over them.
    pub settings: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// With a limit that fails the query, the figures are what it would need. With any other failure they are 0.
    pub failure: Option<Failure>,
    pub peak_bytes: Figure,
    pub elapsed_ms: Figure,
    pub rows_read: Figure,
    pub bytes_read: Figure,
    /// By joins, sorts and GROUP BY together, before compression.
    pub spilled_bytes: Figure,
    pub threads: u64,
    /// Inner ones first, each with its final algorithm and bucket count.
    pub joins: Vec<JoinStats>,
    /// A sentence for each reason to trust the figures less than their ranges say.
    pub caveats: Vec<String>,
    /// The script's parameters at the estimated size.
    pub params: Values,
    /// The rows of the largest table at that size.
    pub largest_table_rows: u64,
    /// The bytes of each kind at the peak, which their factors turn into `peak_bytes`.
    pub held: BTreeMap<String, f64>,
    /// The work of each kind on the busiest thread, which its unit costs turn into `elapsed_ms`.
    pub work: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// ClickHouse's name for it, such as `MEMORY_LIMIT_EXCEEDED`.
    pub error: String,
    pub message: String,
}

impl Estimate {
    pub fn stats(&self) -> Stats {
        Stats {
            elapsed_ms: self.elapsed_ms.value,
            peak_bytes: self.peak_bytes.value as u64,
            rows_read: self.rows_read.value as u64,
            bytes_read: self.bytes_read.value as u64,
            joins: self.joins.clone(),
        }
    }
}
