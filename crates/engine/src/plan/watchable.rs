//! The parts of a query that have a story to tell: its joins, IN subqueries, `dictGet` calls and aggregations.

use joinscope_trace::Algorithm;
use joinscope_trace::protocol::Refusal;

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchableKind {
    Join,
    /// IN with a subquery.
    Set,
    /// `dictGet`.
    Lookup,
    Aggregation,
}

#[derive(Clone, Debug)]
pub struct Watchable {
    /// Such as `child ⋈ parent`.
    pub label: String,
    pub kind: WatchableKind,
    pub refusals: Vec<Refusal>,
    /// The setting that bounds its memory: the one that makes it spill, if it can.
    pub budget_setting: &'static str,
    /// Why the query cannot run with the algorithms that it allows.
    pub(crate) error: Option<Error>,
    /// Where ClickHouse is known to answer otherwise.
    pub(crate) notices: Vec<String>,
}

impl Watchable {
    /// Something that `join_algorithm` has no say in, for this `reason`.
    pub(crate) fn without_choice(label: String, kind: WatchableKind, reason: &str) -> Self {
        let refusals =
            Algorithm::CHOICES.map(|algorithm| Refusal { algorithm, error: None, reason: reason.to_owned() }).into();
        Self { label, kind, refusals, budget_setting: "max_memory_usage", error: None, notices: Vec::new() }
    }

    /// The place of the one to show unasked: the first join, else the first IN or `dictGet`, else the first GROUP BY.
    pub fn most_telling(all: &[Self]) -> Option<usize> {
        let rank = |place: &usize| match all[*place].kind {
            WatchableKind::Join => 0,
            WatchableKind::Set | WatchableKind::Lookup => 1,
            WatchableKind::Aggregation => 2,
        };
        (0..all.len()).min_by_key(rank)
    }
}
