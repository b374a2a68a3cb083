//! Hands what has been bound to the planner.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast;

use super::Binder;
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::join::{Lookup, LookupPlan};
use crate::plan::{Plan, QueryPlan, Relation, Subquery, Watchable};

/// The parts of a [`QueryPlan`] that are found along the way.
#[derive(Default)]
pub(super) struct Gathered {
    pub subqueries: Vec<Subquery>,
    pub lookups: Vec<(LookupPlan, Rc<OnceCell<Lookup>>)>,
    pub watchables: Vec<Watchable>,
    pub notices: Vec<String>,
    names: BTreeMap<ColumnId, String>,
}

impl<'a> Binder<'a> {
    pub fn plan(mut self, query: &'a ast::Query) -> Result<QueryPlan> {
        let main = self.query(query)?;
        let main = self.optimized(main)?;
        let Gathered { subqueries, lookups, watchables, notices, .. } = self.gathered;
        Ok(QueryPlan { subqueries, lookups, watchables, notices, main })
    }

    pub(super) fn optimized(&mut self, relation: Relation) -> Result<Relation> {
        relation.optimized(&self.settings)
    }

    /// Returns its ordinal.
    pub(super) fn watch(&mut self, watchable: Watchable) -> usize {
        self.gathered.watchables.push(watchable);
        self.gathered.watchables.len() - 1
    }

    /// What a plan's description calls a column that no expression defines, such as an aggregate's result.
    pub(super) fn name_column(&mut self, id: ColumnId, name: String) {
        self.gathered.names.insert(id, name);
    }

    /// Takes all of a FROM clause, joins too.
    pub(super) fn prewhere(&mut self, from: Plan, condition: Expr, span: Span) -> Result<Plan> {
        Ok(from.filter(condition, span))
    }
}
