//! What the advisor is asked, and what it finds. In sentences, SQL is between backticks.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::estimate::Failure;
use crate::protocol::Values;
use crate::{Version, units};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advise {
    pub setup: String,
    /// One or more statements, of which the last SELECT is advised on.
    pub query: String,
    pub version: Version,
    pub params: Values,
    /// The script's own SET and SETTINGS win over them.
    pub settings: Values,
    /// Of the largest table in production. `None` takes the script's own size.
    pub rows: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// Why there is none.
    pub failure: Option<Failure>,
    /// Wrong answers first, then what fails, then the largest gains.
    pub findings: Vec<Finding>,
    /// The rows of the largest table where the queries ran, and at the size that is estimated.
    pub sample_rows: u64,
    pub estimated_rows: u64,
    /// Of the query as it is, at that size.
    pub estimate: Usage,
    /// Sentences on what was not looked at, and on how far to trust the estimates.
    pub notes: Vec<String>,
}

/// In the order in which findings without a gain are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AdviceRule {
    FanOut,
    FillerDefaults,
    DeadJoin,
    JoinAsFilter,
    BigRightSide,
    FilterBeforeJoin,
    WideBuildSide,
    AggregateFirst,
    UseDictionary,
    HotKey,
    WillNotFit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: AdviceRule,
    /// The bytes of the request's query that it is about.
    pub span: Range<usize>,
    /// Two sentences.
    pub why: String,
    pub rewrite: Option<Rewrite>,
    pub checks: Vec<Check>,
    /// Further sentences, such as why there is no rewrite.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    /// All of the request's query, with the change.
    pub sql: String,
    pub agreement: Agreement,
    /// Before and after on the sample: counted bytes and measured time.
    pub here: [Usage; 2],
    /// The same, estimated for ClickHouse.
    pub at_size: [Usage; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Agreement {
    /// With how many were compared.
    SameRows(u64),
    /// It ran, but the run cannot show that the rows are the same. A note says why.
    Unproven,
    /// It is meant to change a wrong answer.
    Corrects,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub peak_bytes: u64,
    pub elapsed_ms: f64,
    /// Whether a limit stops it. The figures are then what it needs.
    pub fails: bool,
}

/// A query for the real tables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// A sentence that leads up to it: what a rewrite assumes, or what the query shows.
    pub text: String,
    pub sql: String,
}

impl AdviceRule {
    pub fn title(self) -> &'static str {
        match self {
            Self::FanOut => "A join repeats rows",
            Self::FillerDefaults => "Filler values are read as data",
            Self::DeadJoin => "Nothing reads this table",
            Self::JoinAsFilter => "The join only filters",
            Self::BigRightSide => "The big table is on the right",
            Self::FilterBeforeJoin => "Filter before the join",
            Self::WideBuildSide => "Columns are held for nothing",
            Self::AggregateFirst => "Aggregate before the join",
            Self::UseDictionary => "Look it up in a dictionary",
            Self::HotKey => "One key holds too many rows",
            Self::WillNotFit => "It will not fit in memory",
        }
    }

    /// Whether it is about the answer, and not about its cost.
    pub fn doubts_answer(self) -> bool {
        matches!(self, Self::FanOut | Self::FillerDefaults)
    }
}

impl Finding {
    /// The rewrite, if it gave the same rows.
    pub fn proven(&self) -> Option<&Rewrite> {
        self.rewrite.as_ref().filter(|rewrite| matches!(rewrite.agreement, Agreement::SameRows(_)))
    }
}

impl Usage {
    pub fn memory(&self) -> String {
        format!("{}{}", units::bytes(self.peak_bytes), if self.fails { ", over the limit" } else { "" })
    }

    pub fn time(&self) -> String {
        units::duration(self.elapsed_ms)
    }
}

impl Agreement {
    pub fn sentence(self) -> String {
        match self {
            Self::SameRows(1) => "The rewrite gave the same row on the sample.".to_owned(),
            Self::SameRows(rows) => {
                format!("The rewrite gave the same {} rows on the sample.", units::count(rows))
            }
            Self::Unproven => "The rewrite ran, but is not shown to give the same rows.".to_owned(),
            Self::Corrects => "The correction changes the answer.".to_owned(),
        }
    }
}
