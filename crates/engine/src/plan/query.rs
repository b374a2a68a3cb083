//! A whole statement's work.

use std::cell::OnceCell;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_trace::JoinHeading;
use joinscope_trace::plan::RuleReport;

use super::{ColumnNames, Plan, Watchable};
use crate::block::ColumnId;
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::join::{KeySet, Lookup, LookupPlan};
use crate::types::DataType;

pub(crate) struct QueryPlan {
    /// Each after those that it depends on.
    pub subqueries: Vec<Subquery>,
    /// Each `dictGet`, and the cell in which it finds its observer.
    pub lookups: Vec<(LookupPlan, Rc<OnceCell<Lookup>>)>,
    pub watchables: Vec<Watchable>,
    /// Where ClickHouse is known to answer otherwise, besides those of the watchables.
    pub notices: Vec<String>,
    pub main: Relation,
    pub names: ColumnNames,
    pub rules: Vec<RuleReport>,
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
    /// The same as that of the call which reads the result.
    pub span: Span,
}

pub(crate) enum SubqueryResult {
    Set { ordinal: usize, heading: JoinHeading, set: Rc<OnceCell<KeySet>> },
    Scalar(DataType, Rc<OnceCell<Column>>),
}

impl QueryPlan {
    pub fn source_rows(&self) -> u64 {
        self.plans().fold(0, |rows, plan| rows.saturating_add(plan.source_rows()))
    }

    pub(super) fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.subqueries.iter().map(|subquery| &subquery.relation.plan).chain([&self.main.plan])
    }

    /// Fails if it has a join that none of the allowed algorithms can run.
    pub fn check(&self) -> Result<()> {
        self.watchables.iter().find_map(|watchable| watchable.error.clone()).map_or(Ok(()), Err)
    }
}

impl NamedColumn {
    pub fn expr(&self) -> Expr {
        Expr::column(self.id, self.data_type.clone())
    }
}
