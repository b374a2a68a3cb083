//! What a query will do, as a tree. It holds no running state.

mod aggregation;
mod explain;
mod join;
mod properties;
mod prune;
mod push_down;
mod scan;
pub(crate) mod steps;
mod watchable;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_trace::JoinHeading;

pub(crate) use self::aggregation::Aggregation;
pub(crate) use self::explain::explain;
pub(crate) use self::join::{AsofInequality, Clause, JoinInput, JoinKey, JoinPlan};
pub(crate) use self::scan::Scan;
use self::steps::{ArrayJoin, Generator, LimitBy, Window};
pub use self::watchable::{Watchable, WatchableKind};

use crate::block::ColumnId;
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::join::{KeySet, Lookup, LookupPlan};
use crate::settings::Settings;

use crate::types::DataType;

pub(crate) type Schema = Vec<(ColumnId, DataType)>;

/// A `span` is the clause that the step comes from.
pub(crate) enum Plan {
    Scan(Scan),
    Numbers {
        id: ColumnId,
        start: u64,
        count: u64,
        span: Span,
    },
    Generate(Generator),
    /// The source of a SELECT with no FROM.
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

/// A plan and the names of the columns that it returns.
pub(crate) struct Relation {
    pub plan: Plan,
    pub columns: Vec<NamedColumn>,
}

#[derive(Clone)]
pub(crate) struct NamedColumn {
    pub name: String,
    pub id: ColumnId,
    pub data_type: DataType,
}

/// A subquery within an expression. It runs before the query that holds it, and leaves its result in a cell.
pub(crate) struct Subquery {
    pub relation: Relation,
    pub result: SubqueryResult,
}

pub(crate) enum SubqueryResult {
    Set { ordinal: usize, heading: JoinHeading, set: Rc<OnceCell<KeySet>> },
    Scalar(DataType, Rc<OnceCell<Column>>),
}

/// A whole statement's work.
pub(crate) struct QueryPlan {
    /// Each after those that it depends on.
    pub subqueries: Vec<Subquery>,
    /// Each `dictGet`, and the cell in which it finds its observer.
    pub lookups: Vec<(LookupPlan, Rc<OnceCell<Lookup>>)>,
    pub watchables: Vec<Watchable>,
    /// Where ClickHouse is known to answer otherwise, besides those of the watchables.
    pub notices: Vec<String>,
    pub main: Relation,
}

impl QueryPlan {
    pub fn source_rows(&self) -> u64 {
        let relations = self.subqueries.iter().map(|subquery| &subquery.relation).chain([&self.main]);
        relations.fold(0, |rows, relation| rows.saturating_add(relation.plan.source_rows()))
    }
}

impl Relation {
    pub fn optimized(self, settings: &Settings) -> Result<Self> {
        let mut plan = match settings.query_plan_filter_push_down {
            true => push_down::push_filters(self.plan, Vec::new(), settings.profile)?,
            false => self.plan,
        };
        prune::prune(&mut plan, self.columns.iter().map(|column| column.id).collect());
        Ok(Self { plan, columns: self.columns })
    }
}

impl NamedColumn {
    pub fn expr(&self) -> Expr {
        Expr::column(self.id, self.data_type.clone())
    }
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
            Self::ArrayJoin { input, step } => [input.schema(), step.adds()].concat(),
            Self::Window { input, step } => [input.schema(), step.adds()].concat(),
            Self::Scan(Scan { table, columns, .. }) => {
                columns.iter().map(|&(id, position)| (id, table.columns[position].data_type.clone())).collect()
            }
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
            Self::Sort { input, .. } | Self::LimitBy { input, .. } | Self::Limit { input, .. } => input.schema(),
            Self::Union(inputs) => inputs[0].schema(),
        }
    }

    pub fn inputs(&self) -> Vec<&Self> {
        match self {
            Self::Scan(_) | Self::Generate(_) | Self::Numbers { .. } | Self::OneRow => Vec::new(),
            Self::Filter { input, .. }
            | Self::Project { input, .. }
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
}
