//! Several ways to run one query, side by side.

mod headline;
mod sweep;

use serde::{Deserialize, Serialize};

pub use self::sweep::{Axis, Turn, turns};
use crate::SortFew;
use crate::estimate::{Failure, Figure};
use crate::protocol::{NamedQuery, Problem, Values, Watch};

/// Times that are closer than this share count as the same, however steady they are.
const LEAST_DIFFERENCE: f64 = 0.05;
/// Estimates are checked to order times that are this many times apart.
const LEAST_ESTIMATED_RATIO: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compare {
    /// What all the strategies have in common.
    pub watch: Watch,
    pub contest: Contest,
    /// Estimates real ClickHouse at this scale. `None` measures here.
    pub scale: Option<Scale>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scale {
    /// Of the largest table.
    pub rows: u64,
    pub limit_bytes: Option<u64>,
}

impl Scale {
    pub const MAX_ROWS: u64 = 10_000_000_000;

    pub fn applied_to(self, watch: &Watch) -> Watch {
        Watch { real_sizes: true, budget_bytes: self.limit_bytes, ..watch.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contest {
    /// Only the query as it is set up.
    Alone,
    /// Each of `join_algorithm`, and `hash` with the sides swapped.
    Algorithms,
    Queries(Vec<NamedQuery>),
    Versions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Why there is nothing to compare.
    pub problem: Option<Problem>,
    pub entries: Vec<Entry>,
    /// The rows of the largest table, if the figures are estimated.
    pub estimated_rows: Option<u64>,
    /// The script's parameters and the memory limit that the figures are for.
    pub params: Values,
    pub limit_bytes: Option<u64>,
    /// Whether teaching settings were in force.
    pub is_scaled_down: bool,
    /// How many times each strategy was timed, in turn with the others.
    pub rounds: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// A phrase on what it did.
    pub note: String,
    /// Runs it on the stage.
    pub watch: Watch,
    pub failure: Option<Failure>,
    /// Of a run here, also when the figures are estimated. `None` if that run failed.
    pub result: Option<Digest>,
    /// `None` if it never started.
    pub cost: Option<Cost>,
    /// In a table, or in a dictionary, which the server holds outside any query's peak.
    pub looks_keys_up: bool,
    /// Where its figures may differ from ClickHouse's.
    pub caveats: Vec<String>,
}

/// Two results with the same rows, in any order, have the same digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub rows: u64,
    pub hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub peak_bytes: Figure,
    /// A measured time is a median, between the lower and the upper quartile.
    pub elapsed_ms: Figure,
    pub rows_read: u64,
    pub bytes_read: u64,
    pub spilled_bytes: u64,
}

impl Entry {
    /// Its cost, if it ran to its end.
    pub fn finished(&self) -> Option<&Cost> {
        self.cost.as_ref().filter(|_| self.failure.is_none())
    }

    pub fn is_refused(&self) -> bool {
        self.cost.is_none()
    }
}

impl Comparison {
    /// The result that the most strategies give, or the first of those.
    pub fn usual_result(&self) -> Option<Digest> {
        let results = || self.entries.iter().filter_map(|entry| entry.result);
        results().rev().max_by_key(|result| results().filter(|other| other == result).count())
    }

    pub fn has_other_rows(&self, entry: &Entry) -> bool {
        entry.result.is_some() && entry.result != self.usual_result()
    }

    /// Those that finish with the usual result. Only they can be ranked.
    pub fn rivals(&self) -> impl Iterator<Item = (&Entry, &Cost)> + Clone {
        self.entries
            .iter()
            .filter(|entry| !self.has_other_rows(entry))
            .filter_map(|entry| Some((entry, entry.finished()?)))
    }

    /// The fastest, and then all whose time cannot be told from its.
    pub fn fastest(&self) -> Vec<&Entry> {
        let mut rivals: Vec<_> = self.rivals().map(|(entry, cost)| (entry, cost.elapsed_ms)).collect();
        rivals.sort_few_by(|a, b| a.1.value.total_cmp(&b.1.value));
        let Some(&(_, best)) = rivals.first() else { return Vec::new() };
        // Much of an estimate's error is the machine's, which all the strategies share.
        let ties = |time: &Figure| match self.estimated_rows {
            Some(_) => time.value <= best.value * LEAST_ESTIMATED_RATIO,
            None => time.low <= best.high || time.value <= best.value * (1.0 + LEAST_DIFFERENCE),
        };
        rivals.into_iter().filter(|(_, time)| ties(time)).map(|(entry, _)| entry).collect()
    }
}
