//! A query's plan: what each step did when it ran, and what the planner did to get there.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::Side;
use crate::scan::{ColumnBytes, ScanReport};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanReport {
    /// Each after its inputs. The last is the query's result.
    pub nodes: Vec<PlanNode>,
    /// One for each [`Rule`], in their order.
    pub rules: Vec<RuleReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanNode {
    pub kind: NodeKind,
    /// What follows the kind in a heading, such as a table's name.
    pub subject: String,
    /// Labels and their values, such as `PREWHERE` and its condition.
    pub details: Vec<(String, String)>,
    /// The bytes of the query's text that it comes from.
    pub spans: Vec<Range<usize>>,
    /// Places in [`PlanReport::nodes`]. A join has its left side first.
    pub inputs: Vec<usize>,
    /// Which side it is of the join that it feeds.
    pub side: Option<Side>,
    /// Its place in [`Watched::joins`](crate::protocol::Watched::joins), if it has a stage.
    pub watchable: Option<usize>,
    pub figures: NodeFigures,
    pub columns: Columns,
}

/// What a step did with each column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Columns {
    #[default]
    NotKept,
    Scanned(ScanReport),
    /// What a join took in from its right side.
    Taken(Vec<ColumnBytes>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeKind {
    Scan,
    Final,
    Generate,
    Filter,
    Join,
    ArrayJoin,
    Aggregate,
    Distinct,
    Window,
    Sort,
    LimitBy,
    Limit,
    Union,
    /// The right side of an IN. It is built first, and is an input of the step that tests against it.
    Set,
    /// A subquery that is used as a value. It too runs first.
    Scalar,
    Result,
}

/// All counted, in ClickHouse's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeFigures {
    /// What it handed on.
    pub rows: u64,
    pub bytes: u64,
    pub rows_read: u64,
    pub bytes_read: u64,
    /// What a scan would have read of the same columns with no index and no PREWHERE.
    pub bytes_stored: u64,
    /// The most that it held at once, without its inputs.
    pub peak_bytes: u64,
    pub spilled_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum Rule {
    PruneColumns,
    RemoveUnusedJoin,
    OuterToInner,
    AnyToSemi,
    FilterToKey,
    PushDownFilter,
    PushDownOr,
    OrderJoins,
    SwapSides,
    RuntimeFilter,
    Prewhere,
    UseProjection,
    UseIndexes,
    TrivialCount,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleReport {
    pub rule: Rule,
    /// Never empty.
    pub notes: Vec<RuleNote>,
}

/// One thing that a rule did, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleNote {
    pub verdict: Verdict,
    /// SQL is between backticks.
    pub text: String,
    pub span: Option<Range<usize>>,
}

/// The most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    Fired,
    /// It looked at something, and left it.
    Declined,
    /// A setting switches it off, or the version lacks it.
    Off,
    /// The query has nothing of the kind that it looks for.
    Idle,
}

impl PlanReport {
    /// The node that reads, holds and spills the most bytes, if any has some.
    pub fn costliest(&self) -> Option<usize> {
        let cost = |node: &usize| self.nodes[*node].figures.cost_bytes();
        (0..self.nodes.len()).filter(|node| cost(node) > 0).max_by_key(cost)
    }
}

impl PlanNode {
    /// For use in a sentence.
    pub fn title(&self) -> String {
        match self.kind {
            NodeKind::Scan => format!("the read of {}", self.subject),
            NodeKind::Final => "the merge for FINAL".to_owned(),
            NodeKind::Aggregate => "the aggregation".to_owned(),
            NodeKind::Set => "the set for IN".to_owned(),
            NodeKind::Generate => format!("making {}", self.subject),
            kind => format!("the {}", kind.label().to_lowercase()),
        }
    }
}

impl NodeFigures {
    pub fn cost_bytes(&self) -> u64 {
        self.bytes_read + self.peak_bytes + self.spilled_bytes
    }
}

impl NodeKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Scan => "Read",
            Self::Final => "FINAL",
            Self::Generate => "Generate",
            Self::Filter => "Filter",
            Self::Join => "Join",
            Self::ArrayJoin => "Array join",
            Self::Aggregate => "Aggregate",
            Self::Distinct => "Distinct",
            Self::Window => "Window",
            Self::Sort => "Sort",
            Self::LimitBy => "Limit by",
            Self::Limit => "Limit",
            Self::Union => "Union",
            Self::Set => "Build set",
            Self::Scalar => "Subquery value",
            Self::Result => "Result",
        }
    }
}

impl Rule {
    pub fn label(self) -> &'static str {
        match self {
            Self::PruneColumns => "Column pruning",
            Self::RemoveUnusedJoin => "Unused join removal",
            Self::OuterToInner => "Outer join to inner",
            Self::AnyToSemi => "ANY to SEMI",
            Self::FilterToKey => "WHERE equality to join key",
            Self::PushDownFilter => "Filter pushdown",
            Self::PushDownOr => "OR pushdown",
            Self::OrderJoins => "Join order",
            Self::SwapSides => "Side swap",
            Self::RuntimeFilter => "Runtime filter",
            Self::Prewhere => "PREWHERE",
            Self::UseProjection => "Projections",
            Self::UseIndexes => "Indexes",
            Self::TrivialCount => "Count without reading",
        }
    }

    /// The ClickHouse setting that switches it.
    pub fn setting(self) -> &'static str {
        match self {
            Self::PruneColumns => "query_plan_remove_unused_columns",
            Self::RemoveUnusedJoin => "query_plan_remove_unused_joins",
            Self::OuterToInner => "query_plan_convert_outer_join_to_inner_join",
            Self::AnyToSemi => "query_plan_convert_any_join_to_semi_or_anti_join",
            Self::FilterToKey => "query_plan_merge_filter_into_join_condition",
            Self::PushDownFilter => "query_plan_filter_push_down",
            Self::PushDownOr => "use_join_disjunctions_push_down",
            Self::OrderJoins => "query_plan_optimize_join_order_limit",
            Self::SwapSides => "query_plan_join_swap_table",
            Self::RuntimeFilter => "enable_join_runtime_filters",
            Self::Prewhere => "optimize_move_to_prewhere",
            Self::UseProjection => "optimize_use_projections",
            Self::UseIndexes => "use_skip_indexes",
            Self::TrivialCount => "optimize_trivial_count_query",
        }
    }
}

impl RuleReport {
    pub fn verdict(&self) -> Verdict {
        self.notes.iter().map(|note| note.verdict).min().unwrap_or(Verdict::Idle)
    }
}
