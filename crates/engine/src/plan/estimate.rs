//! ClickHouse's row estimates for tables without column statistics, which is what a table has until its parts merge.

use joinscope_sql::ast::{JoinKind, Strictness};

use super::{JoinPlan, Plan};
use crate::expr::Expr;

pub(crate) type Estimate = Result<u64, Unknown>;

/// Why there is no estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unknown {
    Filter,
    FilteredResult,
    Subquery,
    Source,
    Step,
    NotAsked,
}

impl Unknown {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Filter => "only an index can tell what a filter keeps, and none skips a granule there",
            Self::FilteredResult => "nothing tells what a filter on the result of a join or a GROUP BY keeps",
            Self::Subquery => "it is filtered by a subquery that has not run yet",
            Self::Source => "a table function or a dictionary has none",
            Self::Step => "DISTINCT, UNION, LIMIT BY and ARRAY JOIN have none",
            Self::NotAsked => "it holds a join that is not estimated",
        }
    }
}

impl Plan {
    /// Each join under this node must have the estimates of its sides.
    pub fn estimated_rows(&self) -> Estimate {
        self.estimate_under(None)
    }

    /// Only an index makes a filter lower an estimate.
    fn estimate_under(&self, filter: Option<&Expr>) -> Estimate {
        match self {
            Self::Scan(scan) if scan.is_dictionary => Err(Unknown::Source),
            Self::Scan(scan) if scan.table.is_merge_tree && (filter.is_some() || !scan.prewhere.is_empty()) => {
                let conditions: Vec<_> = scan.prewhere.iter().chain(filter).cloned().collect();
                scan.indexes(&conditions)
                    .and_then(|indexes| indexes.selected_rows())
                    .ok()
                    .filter(|&rows| rows < scan.table.rows())
                    .map(|rows| scan.table.magnified(rows))
                    .ok_or(Unknown::Filter)
            }
            Self::Scan(scan) => Ok(scan.table.magnified(scan.table.rows())),
            Self::Numbers { .. } | Self::Generate(_) => Err(Unknown::Source),
            Self::OneRow => Ok(1),
            Self::Filter { condition, .. } if condition.waits_for_set() => Err(Unknown::Subquery),
            Self::Filter { input, condition, .. } => {
                input.estimate_under(Some(condition)).map_err(|why| match (why, &**input) {
                    (Unknown::Filter, Self::Aggregate { .. }) => Unknown::FilteredResult,
                    _ => why,
                })
            }
            Self::Aggregate { aggregation, .. } if aggregation.is_distinct => Err(Unknown::Step),
            Self::ArrayJoin { .. } | Self::LimitBy { .. } | Self::Union(_) => Err(Unknown::Step),
            Self::Aggregate { input, aggregation } if aggregation.keys.is_empty() => {
                input.estimate_under(filter).map(|_| 1)
            }
            Self::Project { input, .. }
            | Self::Final { input, .. }
            | Self::Aggregate { input, .. }
            | Self::Sort { input, .. }
            | Self::Window { input, .. } => input.estimate_under(filter),
            Self::Limit { input, count, .. } => {
                Ok(input.estimate_under(filter).map_or(*count, |rows| rows.min(*count)))
            }
            Self::Join(_) if filter.is_some() => Err(Unknown::FilteredResult),
            Self::Join(join) => join.estimated_rows(),
        }
    }
}

impl JoinPlan {
    fn estimated_rows(&self) -> Estimate {
        let kind = if self.kind == JoinKind::Inner && (self.has_or() || self.left.keys().is_empty()) {
            JoinKind::Cross
        } else {
            self.kind
        };
        Ok(joined_rows((kind, self.strictness), self.left.estimate?, self.right.estimate?))
    }
}

/// With no count of distinct keys, the smaller side is taken to have each key once.
pub(super) fn joined_rows(kind: (JoinKind, Strictness), left: u64, right: u64) -> u64 {
    match kind {
        (_, Strictness::Semi) => left.min(right),
        (JoinKind::Left, Strictness::Anti) => left.saturating_sub(right),
        (_, Strictness::Anti) => right.saturating_sub(left),
        (JoinKind::Inner, _) => left.max(right),
        (JoinKind::Left, _) => left,
        (JoinKind::Right, _) => right,
        (JoinKind::Full, _) => left.saturating_add(right),
        (JoinKind::Cross, _) => left.saturating_mul(right),
    }
    .max(1)
}
