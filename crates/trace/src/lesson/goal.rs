//! What can be counted of a run, and bounds on it.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantArray};

use crate::{JoinStats, Stats, units};

/// The cost of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub stats: Stats,
    /// By joins, sorts and GROUP BY together.
    pub spilled_bytes: u64,
    /// The join that was asked about, if one was.
    pub watched: Option<JoinStats>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    Peak,
    RowsRead,
    BytesRead,
    Spilled,
    Joins,
    Algorithm,
    JoinBytes,
    Buckets,
    LeftRows,
    RightRows,
    OutputRows,
    Comparisons,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Amount {
    Count(u64),
    Bytes(u64),
    Word(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    Unequal,
    Under,
    AtMost,
    Over,
    AtLeast,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub measure: Measure,
    pub relation: Relation,
    pub bound: Amount,
}

impl Usage {
    /// The watched one, or else the largest.
    pub fn join(&self) -> Option<&JoinStats> {
        self.watched.as_ref().or(self.stats.joins.iter().max_by_key(|join| (join.join_bytes, join.right_rows)))
    }
}

impl Measure {
    pub fn is_of_a_join(self) -> bool {
        !matches!(self, Self::Peak | Self::RowsRead | Self::BytesRead | Self::Spilled | Self::Joins)
    }

    /// Where there is no join, it holds and reads nothing.
    pub fn of(self, usage: &Usage) -> Amount {
        let (stats, join) = (&usage.stats, usage.join());
        let of_join = |figure: fn(&JoinStats) -> u64| join.map_or(0, figure);
        match self {
            Self::Peak => Amount::Bytes(stats.peak_bytes),
            Self::RowsRead => Amount::Count(stats.rows_read),
            Self::BytesRead => Amount::Bytes(stats.bytes_read),
            Self::Spilled => Amount::Bytes(usage.spilled_bytes),
            Self::Joins => Amount::Count(stats.joins.len() as u64),
            Self::Algorithm => Amount::Word(join.map_or("none".to_owned(), |join| join.algorithm.to_string())),
            Self::JoinBytes => Amount::Bytes(of_join(|join| join.join_bytes)),
            Self::Buckets => Amount::Count(of_join(|join| join.buckets.into())),
            Self::LeftRows => Amount::Count(of_join(|join| join.left_rows)),
            Self::RightRows => Amount::Count(of_join(|join| join.right_rows)),
            Self::OutputRows => Amount::Count(of_join(|join| join.output_rows)),
            Self::Comparisons => Amount::Count(of_join(|join| join.comparisons)),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Peak => "Peak memory",
            Self::RowsRead => "The number of rows read",
            Self::BytesRead => "The data read",
            Self::Spilled => "The data spilled to disk",
            Self::Joins => "The number of joins",
            Self::Algorithm => "The join's algorithm",
            Self::JoinBytes => "The join's memory",
            Self::Buckets => "The number of buckets",
            Self::LeftRows => "The join's left row count",
            Self::RightRows => "The join's right row count",
            Self::OutputRows => "The join's output row count",
            Self::Comparisons => "The number of pairs compared",
        }
    }
}

impl Display for Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => formatter.write_str(&units::count(*count)),
            Self::Bytes(bytes) => formatter.write_str(&units::bytes(*bytes)),
            Self::Word(word) => formatter.write_str(word),
        }
    }
}

impl Relation {
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::Unequal => ordering.is_ne(),
            Self::Under => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Over => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }
}

impl Goal {
    pub fn is_met_by(&self, reached: &Amount) -> bool {
        self.relation.holds(reached.cmp(&self.bound))
    }

    /// Such as `under 2 MiB`.
    pub fn demand(&self) -> String {
        let relation = match self.relation {
            Relation::Equal => "",
            Relation::Unequal => "not ",
            Relation::Under => "under ",
            Relation::AtMost => "at most ",
            Relation::Over => "over ",
            Relation::AtLeast => "at least ",
        };
        format!("{relation}{}", self.bound)
    }
}
