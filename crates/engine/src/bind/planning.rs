//! Hands what has been bound to the planner.

use std::cell::OnceCell;

use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast;

use super::Binder;
use crate::block::ColumnId;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::join::{Lookup, LookupPlan};
use crate::plan::{ColumnNames, Notes, Plan, Planner, QueryPlan, Relation, Scan, Subquery, Watchable};

/// The parts of a [`QueryPlan`] that are found along the way.
#[derive(Default)]
pub(super) struct Gathered {
    pub subqueries: Vec<Subquery>,
    pub lookups: Vec<(LookupPlan, Rc<OnceCell<Lookup>>)>,
    pub watchables: Vec<Watchable>,
    pub notices: Vec<String>,
    names: ColumnNames,
    notes: Notes,
}

impl<'a> Binder<'a> {
    pub fn plan(mut self, query: &'a ast::Query) -> Result<QueryPlan> {
        let main = self.query(query)?;
        let main = self.optimized(main)?;
        let Gathered { subqueries, lookups, watchables, notices, names, notes } = self.gathered;
        Ok(QueryPlan { subqueries, lookups, watchables, notices, main, names, rules: notes.report(&self.settings) })
    }

    pub(super) fn optimized(&mut self, mut relation: Relation) -> Result<Relation> {
        let Gathered { names, notes, watchables, .. } = &mut self.gathered;
        Planner { settings: &self.settings, names, notes, watchables, columns: &mut self.columns }
            .optimize(&mut relation)?;
        Ok(relation)
    }

    /// Returns its ordinal.
    pub(super) fn watch(&mut self, watchable: Watchable) -> usize {
        self.gathered.watchables.push(watchable);
        self.gathered.watchables.len() - 1
    }

    /// What a plan's description calls a column that no expression defines, such as an aggregate's result.
    pub(super) fn name_column(&mut self, id: ColumnId, name: String) {
        self.gathered.names.set(id, name);
    }

    /// Takes all of a FROM clause, joins too.
    pub(super) fn prewhere(&mut self, mut from: Plan, condition: Expr, span: Span) -> Result<Plan> {
        let (columns, profile) = (condition.columns(), self.settings.profile);
        let illegal = |message: String| Err(ErrorCode::IllegalPrewhere.because(message).at(span));
        match scan_with(&mut from, &columns) {
            _ if columns.is_empty() => return Ok(from.filter(condition, span)),
            None => return illegal("PREWHERE must be about the columns of one table, and no subquery".to_owned()),
            Some(scan) if !scan.takes_prewhere(profile) => {
                return illegal(format!("{} is no MergeTree table, so it has no PREWHERE", scan.name));
            }
            Some(scan) => scan.prewhere = condition.conjuncts(),
        }
        Ok(from)
    }
}

fn scan_with<'p>(plan: &'p mut Plan, columns: &BTreeSet<ColumnId>) -> Option<&'p mut Scan> {
    match plan {
        Plan::Scan(scan) => columns.iter().all(|id| scan.columns.iter().any(|(own, _)| own == id)).then_some(scan),
        _ => plan.inputs_mut().into_iter().find_map(|input| scan_with(input, columns)),
    }
}
