//! What a subquery within an expression sees of the query around it, and EXISTS.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind};

use super::Binder;
use super::expr::Names;
use super::membership::InSet;
use crate::aggregates;
use crate::column::Column;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::plan::{NamedColumn, Plan, Relation};

pub(super) fn takes_subquery(function: &str, arguments: &[ast::Expr]) -> bool {
    matches!(function, "in" | "notIn" | "globalIn" | "globalNotIn" | "exists")
        && arguments.last().is_some_and(|last| matches!(last.kind, ExprKind::Subquery(_)))
}

impl<'a> Binder<'a> {
    /// Runs `bind` for an expression that holds a subquery, which must not read its columns.
    pub(super) fn around_subquery(
        &mut self,
        expr: &ast::Expr,
        names: &mut Names<'a>,
        bind: &dyn Fn(&mut Self, &mut Names<'a>) -> Result<Expr>,
    ) -> Result<Expr> {
        let text = expr.span.of(self.text);
        let is_reusable = names.parameters.is_empty()
            && (names.being_defined.iter()).all(|name| !names.scope().has(&[(*name).to_owned()]));
        if let Some(bound) = names.bound_subqueries.get(text).filter(|_| is_reusable) {
            return Ok(bound.clone());
        }
        self.outer_scopes.push(names.scope().clone());
        let bound = bind(self, names)?;
        self.outer_scopes.pop();
        if is_reusable {
            names.bound_subqueries.insert(text, bound.clone());
        }
        Ok(bound)
    }

    /// The error for a column of an enclosing query.
    pub(super) fn correlated(&self, name: &str) -> Error {
        if self.settings.profile.has_correlated_subqueries {
            return Error::unsupported(format_args!(
                "this correlated subquery. {name} is a column of the outer query, which only an equality in the WHERE \
                 of a plain EXISTS can use. Write a join instead"
            ));
        }
        let version = self.settings.profile.version;
        ErrorCode::UnsupportedMethod.because(format!(
            "{name} is a column of the outer query, and ClickHouse {version} has no correlated subqueries. Use IN or a join"
        ))
    }

    /// `EXISTS (SELECT ... WHERE inner = outer AND rest)` runs as `outer IN (SELECT inner ... WHERE rest)`.
    pub(super) fn exists(&mut self, subquery: &'a ast::Expr, span: Span, outer: &mut Names<'a>) -> Result<Expr> {
        let ExprKind::Subquery(query) = &subquery.kind else {
            return Err(ErrorCode::BadArguments.because("EXISTS needs a subquery"));
        };
        self.count_table()?;
        let mut outer_keys = Vec::new();
        let relation = match query.selects.as_slice() {
            [select] if self.settings.profile.has_correlated_subqueries && has_row_for_each_match(select) => {
                self.within(query, &mut |binder| binder.decorrelated(select, outer, &mut outer_keys))?
            }
            _ => self.inner_query(query)?,
        };
        let zero = Expr::constant(Column::of_flags([false].into_iter()));
        if outer_keys.is_empty() {
            let found = NamedColumn { name: "1".to_owned(), id: self.new_column(), data_type: zero.data_type.clone() };
            let first = Plan::Limit { input: Box::new(relation.plan), offset: 0, count: 1, span };
            let any =
                self.scalar(Relation { plan: first.project(vec![(found.id, zero)]), columns: vec![found] }, span)?;
            return functions::call("isNotNull", vec![any], span);
        }
        let text = outer_keys.iter().map(|key| self.quote(key.span)).collect::<Vec<_>>().join(", ");
        let mut keys = outer_keys.into_iter().map(|key| self.expr(key, outer)).collect::<Result<Vec<_>>>()?;
        let value = if keys.len() == 1 { keys.remove(0) } else { functions::call("tuple", keys, span)? };
        let found = self.in_relation((value, &text), relation, InSet { set: subquery, negated: false, span }, outer)?;
        if found.data_type.is_nullable() { functions::call("ifNull", vec![found, zero], span) } else { Ok(found) }
    }

    /// Takes the equalities with `outer` out of WHERE, and returns their inner sides. With none it is an ordinary SELECT.
    fn decorrelated(
        &mut self,
        select: &'a ast::Select,
        outer: &Names<'a>,
        outer_keys: &mut Vec<&'a ast::Expr>,
    ) -> Result<Relation> {
        let names = &mut self.open_select(select)?;
        let plan = self.source(select, names)?;
        let (mut conditions, mut keys) = (Vec::new(), Vec::new());
        for part in select.filter.iter().flat_map(conjuncts) {
            match part.as_call("equals") {
                Some([inner, key] | [key, inner]) if reads_only_outer(key, names, outer) => {
                    keys.push((inner.span, self.expr(inner, names).at(inner.span)?));
                    outer_keys.push(key);
                }
                _ => conditions.push(self.condition(part, names, "WHERE")?),
            }
        }
        let plan = self.filtered(plan, functions::all_of(conditions)?, select.spans.filter, names)?;
        if keys.is_empty() {
            return self.after_where(plan, select, names);
        }
        let (mut columns, mut computed) = (Vec::new(), Vec::new());
        for (span, key) in keys {
            names.check_no_aggregate(&key, "WHERE").at(span)?;
            columns.push(NamedColumn {
                name: self.quote(span),
                id: self.new_column(),
                data_type: key.data_type.clone(),
            });
            computed.push((columns[columns.len() - 1].id, key));
        }
        Ok(Relation { plan: plan.project(computed), columns })
    }
}

/// Whether the SELECT returns a row exactly when a row passes its WHERE.
fn has_row_for_each_match(select: &ast::Select) -> bool {
    let changes_count = |part: &ast::Expr| is_aggregate(part) || part.as_call("arrayJoin").is_some();
    let is_positive = |count: &ast::Expr| matches!(count.kind, ExprKind::Literal(ast::Literal::Integer(1..)));
    (select.having.is_none() && select.qualify.is_none() && select.limit_by.is_none() && select.limit.offset.is_none())
        && select.limit.count.iter().all(is_positive)
        && !select.exprs().flat_map(ast::Expr::descendants).any(changes_count)
}

fn is_aggregate(expr: &ast::Expr) -> bool {
    matches!(&expr.kind, ExprKind::Applied(_))
        || matches!(&expr.kind, ExprKind::Call(name, _) if aggregates::exists(name))
}

pub(super) fn reads_no_row(expr: &ast::Expr) -> bool {
    !expr.descendants().any(|part| is_aggregate(part) || matches!(part.kind, ExprKind::Name(_) | ExprKind::Wildcard(_)))
}

fn reads_only_outer(expr: &ast::Expr, inner: &Names<'_>, outer: &Names<'_>) -> bool {
    let read = || {
        expr.descendants().filter_map(|part| if let ExprKind::Name(parts) = &part.kind { Some(parts) } else { None })
    };
    let is_outer = |parts: &Vec<String>| outer.scope().has(parts) || outer.is_alias(&parts[0]);
    !read().any(|parts| inner.scope().has(parts)) && read().any(|parts| is_outer(parts) && !inner.is_alias(&parts[0]))
}

fn conjuncts(condition: &ast::Expr) -> Vec<&ast::Expr> {
    condition.as_call("and").map_or_else(|| vec![condition], |parts| parts.iter().flat_map(conjuncts).collect())
}
