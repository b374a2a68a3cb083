//! The messages between a page and its worker. Each travels as one JSON string.
//!
//! The worker says [`Reply::Ready`] once, and may miss anything sent before that. Every request but `Cancel` and
//! `Release` then gets any number of `Progress` replies and one final reply. Requests take turns between blocks.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::advice::{Advice, Advise};
use crate::compare::{Compare, Comparison};
use crate::plan::PlanReport;
use crate::tables::{Draft, Proposal, TooLarge};
use crate::{Algorithm, Report, Side, Stats, Trace, Version};

/// Parameters or settings by name, with values as they would be typed on a command line.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope<T> {
    /// Chosen by the page, and repeated in the replies.
    pub id: u32,
    /// Whose tables the request runs on. Figures share a worker, and each has a bench of its own.
    #[serde(default)]
    pub bench: u32,
    pub body: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Runs a script unobserved, on tables that last from one `Run` to the next. Answered by `Reports`.
    Run { script: String, version: Version, params: Values, settings: Values },
    /// Answered by `Scenario`.
    Describe { script: String },
    /// Answered by `Watched`.
    Watch(Watch),
    /// Rewrites the watched query with its first join's sides exchanged and the same result. Answered by `Swapped`.
    Swap { query: String },
    /// Answered by `Compared`.
    Compare(Compare),
    /// Writes a comparison and its answer as a script for a real server. Answered by `Exported`.
    Export(Compare, Comparison),
    /// Frees the tables of the envelope's bench. It has no reply.
    Release,
    /// Answered by `Proposed`.
    Propose(Draft),
    /// Answered by `Advised`.
    Advise(Advise),
    /// Grades an answer to a lesson's challenge. Answered by `Graded`.
    Grade(crate::lesson::Challenge, String),
    /// Stops the request with this id, which is then answered by `Cancelled`.
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Ready,
    Progress(Progress),
    Reports(Vec<Report>),
    Scenario(Scenario),
    Watched(Box<Watched>),
    Swapped(Result<String, Problem>),
    Compared(Comparison),
    Exported(Result<String, Problem>),
    Proposed(Proposal),
    Advised(Advice),
    Graded(crate::lesson::Grade),
    Cancelled,
    /// The request could not be read.
    Rejected(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as `Filling child` or `Recording the join`.
    pub activity: String,
    pub rows_read: u64,
    /// The rows that the statement's sources hold. A LIMIT may stop it sooner.
    pub rows_total: u64,
}

/// A script taken apart for the playground.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario {
    /// The script without its SELECT statements.
    pub setup: String,
    pub sliders: Vec<Slider>,
    pub queries: Vec<NamedQuery>,
    /// The largest size on the script's `-- production:` lines.
    #[serde(default)]
    pub production_rows: Option<u64>,
}

/// From a line such as `SET param_parents = 24; -- slider: Parents, 1..1000`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slider {
    pub param: String,
    pub label: String,
    pub min: u64,
    pub max: u64,
    pub value: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedQuery {
    /// From its `-- name:` line, else `query_1`, `query_2` and so on.
    pub name: String,
    pub sql: String,
}

/// Builds the tables, unless the last `Watch` built the same ones, then times a query and records its join.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watch {
    pub setup: String,
    /// One or more statements; the last SELECT is watched. What they change lasts only for this request.
    pub query: String,
    pub version: Version,
    pub params: Values,
    /// They win over the script's teaching settings, and lose to the controls below.
    pub settings: Values,
    /// Sets `join_algorithm`. The query's own SETTINGS win over this and over the budget.
    pub algorithm: Option<Algorithm>,
    /// Sets whichever setting makes the algorithm spill in this version, or `max_memory_usage` if it cannot.
    pub budget_bytes: Option<u64>,
    /// Ignores the set-up's `-- teaching:` lines, which otherwise apply while the tables are small.
    pub real_sizes: bool,
    /// Which of [`Watched::joins`] to record. By default, and if there is no such one, the first real join, else the
    /// first IN or `dictGet`, else the first GROUP BY.
    pub join: Option<usize>,
    /// Puts the first GROUP BY ahead of those.
    pub prefers_groups: bool,
    /// Sets `max_threads`.
    pub threads: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    pub problem: Option<Problem>,
    /// Beside the problem, if that is the size of the tables.
    pub too_large: Option<TooLarge>,
    pub result: Option<ResultTable>,
    /// Of the unobserved run, up to its failure if it failed. `None` if the query never started.
    pub stats: Option<Stats>,
    /// `None` if no join started. A run that fails later keeps its trace.
    pub trace: Option<Trace>,
    /// How long the recorded run took.
    pub recording_ms: f64,
    /// With the figures of the unobserved run. `None` if the query could not be planned.
    pub plan: Option<PlanReport>,
    /// Everything in the query that can be watched: joins as `child ⋈ parent`, IN, `dictGet` and GROUP BY.
    pub joins: Vec<String>,
    /// Which of them the trace is of.
    pub join: usize,
    /// Whether that one is a GROUP BY.
    pub is_grouping: bool,
    /// What all of them wrote to disk.
    pub spilled_bytes: u64,
    /// Each of [`Algorithm::CHOICES`] that cannot run that join in this version, with the error and the reason.
    pub refusals: Vec<Refusal>,
    /// Where the query names the two sides of the traced join.
    pub sides: Vec<(Side, TextRange)>,
    /// What the picker and the budget came to, as `name = value`.
    pub settings: Vec<String>,
    /// Whether the tables are small enough for the set-up's teaching settings, and it has some.
    pub can_scale_down: bool,
    /// One short phrase for each teaching setting in force, such as `the table starts at 8 cells, not 256`.
    pub scaled_down: Vec<String>,
    /// Ways in which this run may differ from ClickHouse's.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub algorithm: Algorithm,
    /// ClickHouse's name for the error. `None` where `join_algorithm` has no say, as for IN or a CROSS join.
    pub error: Option<String>,
    pub reason: String,
}

/// An error, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// ClickHouse's name for it.
    pub error: String,
    pub message: String,
    pub text: Text,
    /// `None` for a failure of the whole run, such as running out of memory.
    pub range: Option<TextRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Text {
    Setup,
    Query,
}

/// In UTF-16 code units, as editors in a browser count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextRange {
    pub from: u32,
    pub to: u32,
}

impl TextRange {
    /// `None` if these bytes are not in `text`, as those of a view's definition are not.
    pub fn of(bytes: Range<usize>, text: &str) -> Option<Self> {
        let units = |end| Some(text.get(..end)?.encode_utf16().count() as u32);
        Some(Self { from: units(bytes.start)?, to: units(bytes.end)? })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResultTable {
    pub columns: Vec<ResultColumn>,
    /// The first [`ResultTable::SHOWN_ROWS`] rows.
    pub rows: Vec<Vec<String>>,
    /// The row and column of each shown value that an outer join filled in for a missing row, in order.
    pub fillers: Vec<(u32, u32)>,
    pub total_rows: u64,
}

impl ResultTable {
    pub const SHOWN_ROWS: usize = 1000;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResultColumn {
    pub name: String,
    pub data_type: String,
}
