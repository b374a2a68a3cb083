//! What a query will do, as a tree. It holds no running state.

mod aggregation;
mod conditions;
mod estimate;
mod explain;
mod final_merge;
mod index;
mod join;
mod outline;
mod properties;
mod query;
mod rules;
mod scan;
pub(crate) mod steps;
mod text;
mod watchable;

use std::collections::BTreeSet;

use joinscope_sql::Span;

pub(crate) use self::aggregation::Aggregation;
use self::conditions::{range_of, span_of};
use self::estimate::{Estimate, Unknown};
pub(crate) use self::explain::{explain, explain_run, lists_indexes};
pub(crate) use self::final_merge::FinalMerge;
pub(crate) use self::index::{Granules, Selection};
pub(crate) use self::join::{AsofInequality, Clause, JoinInput, JoinKey, JoinPlan};
use self::join::{SIDES, other};
pub(crate) use self::outline::{NodeKey, key_of};
pub(crate) use self::query::{NamedColumn, QueryPlan, Relation, Subquery, SubqueryResult};
pub(crate) use self::rules::{Notes, Planner};
pub(crate) use self::scan::Scan;
use self::steps::{ArrayJoin, Generator, LimitBy, Window};
pub(crate) use self::text::ColumnNames;
pub use self::watchable::{Watchable, WatchableKind};
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::types::DataType;

pub(crate) type Schema = Vec<(ColumnId, DataType)>;

/// A `span` is the clause that the step comes from.
#[derive(Default)]
pub(crate) enum Plan {
    Scan(Scan),
    Final {
        input: Box<Plan>,
        step: FinalMerge,
    },
    Numbers {
        id: ColumnId,
        start: u64,
        count: u64,
        span: Span,
    },
    Generate(Generator),
    /// The source of a SELECT with no FROM.
    #[default]
    OneRow,
    /// `dropped` are the columns that only the condition needs.
    Filter {
        input: Box<Plan>,
        condition: Expr,
        dropped: BTreeSet<ColumnId>,
        span: Span,
    },
    Project {
        input: Box<Plan>,
        columns: Vec<(ColumnId, Expr)>,
    },
    Join(Box<JoinPlan>),
    ArrayJoin {
        input: Box<Plan>,
        step: ArrayJoin,
    },
    Aggregate {
        input: Box<Plan>,
        aggregation: Aggregation,
    },
    Window {
        input: Box<Plan>,
        step: Window,
    },
    /// `limit` is how many rows are wanted at most.
    Sort {
        input: Box<Plan>,
        keys: Vec<OrderKey>,
        limit: Option<u64>,
        span: Span,
    },
    LimitBy {
        input: Box<Plan>,
        step: LimitBy,
    },
    Limit {
        input: Box<Plan>,
        offset: u64,
        count: u64,
        span: Span,
    },
    /// All inputs give the same column ids.
    Union(Vec<Plan>),
}

#[derive(Clone)]
pub(crate) struct OrderKey {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

impl Plan {
    pub fn filter(self, condition: Expr, span: Span) -> Self {
        Self::Filter { input: Box::new(self), condition, dropped: BTreeSet::new(), span }
    }

    pub fn project(self, columns: Vec<(ColumnId, Expr)>) -> Self {
        Self::Project { input: Box::new(self), columns }
    }

    /// The same rows, with more columns.
    pub fn extend(self, columns: Vec<(ColumnId, Expr)>) -> Self {
        if columns.is_empty() {
            return self;
        }
        let kept = self.schema().into_iter().map(|(id, data_type)| (id, Expr::column(id, data_type)));
        let all = kept.chain(columns).collect();
        self.project(all)
    }

    pub fn schema(&self) -> Schema {
        let typed = |columns: &[(ColumnId, Expr)]| {
            columns.iter().map(|(id, expr)| (*id, expr.data_type.clone())).collect::<Schema>()
        };
        match self {
            Self::Generate(generator) => generator.columns.clone(),
            Self::ArrayJoin { input, step } => {
                input.schema().into_iter().filter(|(id, _)| !step.dropped.contains(id)).chain(step.adds()).collect()
            }
            Self::Window { input, step } => [input.schema(), step.adds()].concat(),
            Self::Scan(scan) => scan.schema(),
            Self::Numbers { id, .. } => vec![(*id, DataType::UINT64)],
            Self::OneRow => Vec::new(),
            Self::Filter { input, dropped, .. } => {
                input.schema().into_iter().filter(|(id, _)| !dropped.contains(id)).collect()
            }
            Self::Project { columns, .. } => typed(columns),
            Self::Join(join) => [&join.left, &join.right].iter().flat_map(|side| side.outputs.clone()).collect(),
            Self::Aggregate { aggregation: Aggregation { keys, aggregates, .. }, .. } => {
                let results = aggregates.iter().map(|(id, aggregate)| (*id, aggregate.data_type.clone()));
                typed(keys).into_iter().chain(results).collect()
            }
            Self::Final { input, .. }
            | Self::Sort { input, .. }
            | Self::LimitBy { input, .. }
            | Self::Limit { input, .. } => input.schema(),
            Self::Union(inputs) => inputs[0].schema(),
        }
    }

    pub fn inputs(&self) -> Vec<&Self> {
        match self {
            Self::Scan(_) | Self::Generate(_) | Self::Numbers { .. } | Self::OneRow => Vec::new(),
            Self::Filter { input, .. }
            | Self::Project { input, .. }
            | Self::Final { input, .. }
            | Self::ArrayJoin { input, .. }
            | Self::Aggregate { input, .. }
            | Self::Window { input, .. }
            | Self::LimitBy { input, .. }
            | Self::Sort { input, .. }
            | Self::Limit { input, .. } => vec![input],
            Self::Join(join) => vec![&join.left.plan, &join.right.plan],
            Self::Union(inputs) => inputs.iter().collect(),
        }
    }

    pub fn inputs_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Scan(_) | Self::Generate(_) | Self::Numbers { .. } | Self::OneRow => Vec::new(),
            Self::Filter { input, .. }
            | Self::Project { input, .. }
            | Self::Final { input, .. }
            | Self::ArrayJoin { input, .. }
            | Self::Aggregate { input, .. }
            | Self::Window { input, .. }
            | Self::LimitBy { input, .. }
            | Self::Sort { input, .. }
            | Self::Limit { input, .. } => vec![input],
            Self::Join(join) => vec![&mut join.left.plan, &mut join.right.plan],
            Self::Union(inputs) => inputs.iter_mut().collect(),
        }
    }

    pub fn scans(&self) -> Vec<&Scan> {
        match self {
            Self::Scan(scan) => vec![scan],
            _ => self.inputs().into_iter().flat_map(Self::scans).collect(),
        }
    }

    /// Visits each node after its inputs.
    pub fn visit_up(&mut self, visit: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.inputs_mut().into_iter().try_for_each(|input| input.visit_up(visit))?;
        visit(self)
    }

    /// What this node computes, without its inputs.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Scan(scan) => scan.prewhere.iter().collect(),
            Self::Filter { condition, .. } => vec![condition],
            Self::Project { columns, .. } => columns.iter().map(|(_, expr)| expr).collect(),
            Self::Join(join) => join.exprs().collect(),
            Self::ArrayJoin { step, .. } => step.arrays.iter().map(|(_, array)| array).collect(),
            Self::Aggregate { aggregation, .. } => aggregation.reads().collect(),
            Self::Window { step, .. } => step.reads().collect(),
            Self::Final { step, .. } => step.reads().collect(),
            Self::Sort { keys, .. } => keys.iter().map(|key| &key.expr).collect(),
            Self::LimitBy { step, .. } => step.keys.iter().collect(),
            Self::Numbers { .. } | Self::Generate(_) | Self::OneRow | Self::Limit { .. } | Self::Union(_) => Vec::new(),
        }
    }
}
