//! The names of one SELECT, and what binding its expressions leaves to be planned.

use std::collections::BTreeMap;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Ident};
use joinscope_trace::inserted;

use super::scope::Scope;
use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::steps::Window;

/// A name means a lambda's parameter, else an alias, else a column, else an alias of an enclosing query.
#[derive(Default)]
pub(super) struct Names<'a> {
    scope: Scope,
    aliases: BTreeMap<&'a str, &'a ast::Expr>,
    inherited: BTreeMap<&'a str, &'a ast::Expr>,
    pub bound_aliases: BTreeMap<&'a str, Expr>,
    /// By their text, so that one which is written twice runs once, and can be a key of GROUP BY.
    pub bound_subqueries: BTreeMap<&'a str, Expr>,
    /// Within its own definition an alias is hidden, so that `sum(x) AS x` reads the column.
    pub being_defined: Vec<&'a str>,
    pub parameters: Vec<(&'a str, Expr)>,
    pub lambda_uses: usize,
    pub named_windows: &'a [(Ident, ast::Window)],
    /// The columns that `*` leaves out: a table's computed ones, and those that an ARRAY JOIN adds.
    pub unlisted: Vec<ColumnId>,
    /// The calls of `arrayJoin` in an ON, and the columns that their side was given for them.
    pub expanded: Vec<(Span, ColumnId)>,
    /// The aggregate calls met so far. Each stands in its expression as a column.
    pub aggregates: Vec<(ColumnId, Aggregate)>,
    /// The window functions met so far, which do too.
    pub windows: Vec<Window>,
    /// The calls such as `rand()` that the plan has computed, and their columns.
    pub computed: Vec<(Expr, Expr)>,
}

impl<'a> Names<'a> {
    /// An alias anywhere in `exprs` works everywhere in the SELECT.
    pub fn new(
        scope: Scope,
        inherited: &[&'a ast::Expr],
        exprs: impl IntoIterator<Item = &'a ast::Expr>,
    ) -> Result<Self> {
        let mut aliases = BTreeMap::new();
        for expr in exprs.into_iter().flat_map(ast::Expr::descendants) {
            if let Some(alias) = &expr.alias
                && aliases.insert(alias.name.as_str(), expr).is_some_and(|other| other.to_string() != expr.to_string())
            {
                let message = format!("{} names two different expressions", alias.name);
                return Err(ErrorCode::MultipleExpressionsForAlias.because(message).at(alias.span));
            }
        }
        Ok(Self { scope, aliases, inherited: inserted(inherited.iter().copied().filter_map(named)), ..Self::default() })
    }

    /// Takes these aliases as its own, but for the names that it defines itself.
    pub fn adopt(&mut self, exprs: &'a [ast::Expr]) {
        for (name, expr) in exprs.iter().filter_map(named) {
            self.aliases.entry(name).or_insert(expr);
        }
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Each join changes what the columns are, and so what the aliases come to.
    pub fn set_scope(&mut self, scope: Scope) {
        self.scope = scope;
        self.bound_aliases.clear();
        self.bound_subqueries.clear();
    }

    /// What the name stands for here, if it is an alias.
    pub fn definition(&self, name: &str, prefer_column: bool) -> Option<&'a ast::Expr> {
        let is_column = || self.scope.has(&[name.to_owned()]);
        let own = self.aliases.get(name).filter(|_| !(prefer_column && is_column()));
        let found = own.or_else(|| self.inherited.get(name).filter(|_| !is_column()));
        found.copied().filter(|_| !self.being_defined.contains(&name))
    }

    pub fn is_alias(&self, name: &str) -> bool {
        self.definition(name, false).is_some()
    }

    pub fn own_aliases(&self) -> impl Iterator<Item = (&'a str, &'a ast::Expr)> {
        self.aliases.iter().map(|(name, expr)| (*name, *expr))
    }

    pub fn has_aggregate(&self, expr: &Expr) -> bool {
        let columns = expr.columns();
        self.aggregates.iter().any(|(id, _)| columns.contains(id))
    }

    pub fn has_window(&self, expr: &Expr) -> bool {
        let columns = expr.columns();
        self.windows.iter().flat_map(|window| &window.functions).any(|(id, _)| columns.contains(id))
    }

    /// Refuses window functions too.
    pub fn check_no_aggregate(&self, expr: &Expr, place: &str) -> Result<()> {
        if self.has_aggregate(expr) {
            let advice = if place.ends_with("WHERE") { ". Use HAVING" } else { "" };
            return Err(
                ErrorCode::IllegalAggregation.because(format!("An aggregate function cannot be in {place}{advice}"))
            );
        }
        self.check_no_window(expr, place)
    }

    pub fn check_no_window(&self, expr: &Expr, place: &str) -> Result<()> {
        if self.has_window(expr) {
            let advice = if place.ends_with("WHERE") || place == "HAVING" { ". Use QUALIFY or a subquery" } else { "" };
            return Err(
                ErrorCode::IllegalAggregation.because(format!("A window function cannot be in {place}{advice}"))
            );
        }
        Ok(())
    }
}

fn named(expr: &ast::Expr) -> Option<(&str, &ast::Expr)> {
    Some((&expr.alias.as_ref()?.name, expr))
}
