//! A SELECT's clauses, in the order they take effect.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Literal, OrderBy};

use super::Binder;
use super::expr::Names;
use super::scope::Scope;
use crate::block::ColumnId;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::plan::{NamedColumn, OrderKey, Plan, Relation};
use crate::types::common_type;

/// A column of the result.
struct Item {
    name: String,
    expr: Expr,
    span: Span,
}

impl<'a> Binder<'a> {
    /// A query within another, where settings have no statement of their own to apply to.
    pub(super) fn inner_query(&mut self, query: &'a ast::Query) -> Result<Relation> {
        match query.selects.iter().find_map(|select| select.settings.first()) {
            Some(setting) => {
                Err(Error::unsupported("SETTINGS inside a subquery. Move them to the end of the query")
                    .at(setting.span))
            }
            None => self.query(query),
        }
    }

    pub(super) fn query(&mut self, query: &'a ast::Query) -> Result<Relation> {
        let (ctes, aliases) = (self.ctes.len(), self.with_aliases.len());
        // What the first SELECT of a union defines, the others can use.
        let selects = query.selects.iter().map(|select| self.nested(|binder| binder.select(select)));
        let mut selects = selects.collect::<Result<Vec<_>>>().at(query.span)?;
        self.ctes.truncate(ctes);
        self.with_aliases.truncate(aliases);
        if selects.len() == 1 { Ok(selects.remove(0)) } else { self.union(selects, query.span).at(query.span) }
    }

    fn union(&mut self, selects: Vec<Relation>, span: Span) -> Result<Relation> {
        if selects.iter().any(|select| select.columns.len() != selects[0].columns.len()) {
            let message = "The SELECTs of a UNION ALL have different numbers of columns";
            return Err(ErrorCode::UnionAllResultStructuresMismatch.because(message));
        }
        let mut columns = Vec::new();
        for (index, first) in selects[0].columns.iter().enumerate() {
            let types: Vec<_> = selects.iter().map(|select| &select.columns[index].data_type).collect();
            columns.push(NamedColumn {
                name: first.name.clone(),
                id: self.new_column(),
                data_type: common_type(&types)?,
            });
        }
        let aligned = selects.into_iter().map(|Relation { plan, columns: own }| {
            let converted = own
                .iter()
                .zip(&columns)
                .map(|(own, to)| Ok((to.id, functions::cast(&own.expr(), &to.data_type, span)?)));
            Ok(plan.project(converted.collect::<Result<_>>()?))
        });
        Ok(Relation { plan: Plan::Union(aligned.collect::<Result<_>>()?), columns })
    }

    fn select(&mut self, select: &'a ast::Select) -> Result<Relation> {
        self.ctes.extend(&select.ctes);
        self.with_aliases.extend(&select.with);
        let order_keys = match &select.order_by {
            Some(OrderBy::Keys(keys)) => keys.as_slice(),
            _ => &[],
        };
        let clauses = [&select.with, &select.items, &select.group_by]
            .into_iter()
            .flatten()
            .chain(&select.prewhere)
            .chain(&select.filter);
        let with_aliases = clauses.chain(&select.having).chain(order_keys.iter().map(|key| &key.expr));
        let names = &mut Names::new(Scope::default(), &self.with_aliases, with_aliases)?;

        let mut plan =
            select.from.as_ref().map_or(Ok(Plan::OneRow), |from| self.from(from, select.filter.as_slice(), names))?;
        if let Some(prewhere) = &select.prewhere {
            let condition = self.condition(prewhere, names, "PREWHERE. Use HAVING")?;
            plan = self.prewhere(plan, condition, select.spans.prewhere)?;
        }
        if let Some(filter) = &select.filter {
            plan = plan.filter(self.condition(filter, names, "WHERE. Use HAVING")?, select.spans.filter);
        }
        let mut items = self.items(&select.items, names)?;
        let mut having = select
            .having
            .as_ref()
            .map(|having| self.expr(having, names).map(|bound| (bound, having.span)))
            .transpose()?;
        let mut order = self.order(select.order_by.as_ref(), &items, names)?;
        if !select.group_by.is_empty() || !names.aggregates.is_empty() {
            let keys = self.group_keys(&select.group_by, &items, names)?;
            let after_grouping = items.iter_mut().map(|item| (&mut item.expr, item.span));
            let in_order = order.iter_mut().map(|(key, span)| (&mut key.expr, *span));
            for (expr, span) in after_grouping.chain(in_order).chain(having.as_mut().map(|(expr, span)| (expr, *span)))
            {
                *expr = in_terms_of_groups(expr, &keys, names.scope()).at(span)?;
            }
            plan = self.group(
                plan,
                keys,
                std::mem::take(&mut names.aggregates),
                names.scope(),
                if select.group_by.is_empty() { span_of(&select.items) } else { select.spans.group_by },
            );
        }
        if let Some((having, span)) = having {
            functions::check_condition(&having).at(span)?;
            plan = plan.filter(having, select.spans.having);
        }

        let mut bound = |expr: &'a Option<ast::Expr>, what| {
            expr.as_ref().map(|expr| self.count(expr, what, ErrorCode::InvalidLimitExpression)).transpose()
        };
        let (count, offset) =
            (bound(&select.limit.count, "LIMIT")?, bound(&select.limit.offset, "OFFSET")?.unwrap_or(0));
        if !order.is_empty() {
            let limit = count.filter(|_| !select.distinct).map(|count| count.saturating_add(offset));
            let span = select.spans.order_by;
            plan = Plan::Sort {
                span,
                input: Box::new(plan),
                keys: order.into_iter().map(|(key, _)| key).collect(),
                limit,
            };
        }
        let (columns, computed): (Vec<_>, Vec<_>) = items
            .into_iter()
            .map(|Item { name, expr, .. }| {
                let id = self.new_column();
                (NamedColumn { name, id, data_type: expr.data_type.clone() }, (id, expr))
            })
            .unzip();
        plan = match select.distinct {
            true => self.distinct(plan, computed, names.scope(), select.spans.distinct),
            false => plan.project(computed),
        };
        if count.is_some() || offset > 0 {
            plan = Plan::Limit {
                input: Box::new(plan),
                offset,
                count: count.unwrap_or(u64::MAX),
                span: select.spans.limit,
            };
        }
        Ok(Relation { plan, columns })
    }

    fn items(&mut self, written: &'a [ast::Expr], names: &mut Names<'a>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for item in written {
            let scope = names.scope();
            if let ExprKind::Wildcard(table) = &item.kind {
                let columns: Vec<_> = match table {
                    Some(table) => scope.in_table(table).collect(),
                    None => scope.columns.iter().filter(|column| column.bare).collect(),
                };
                if columns.is_empty() {
                    return Err(ErrorCode::UnknownIdentifier
                        .because(format!("{item} matches no column"))
                        .at(item.span));
                }
                items.extend(columns.iter().map(|each| Item {
                    name: scope.result_name(each),
                    expr: each.column.expr(),
                    span: item.span,
                }));
                continue;
            }
            let name = match (&item.alias, &item.kind) {
                (Some(alias), _) => alias.name.clone(),
                (None, ExprKind::Name(parts))
                    if parts.len() > 1
                        && let Ok(Some(column)) = scope.find(parts) =>
                {
                    scope.result_name(column)
                }
                (None, _) => item.to_string(),
            };
            items.push(Item { name, expr: self.expr(item, names)?, span: item.span });
        }
        Ok(items)
    }

    /// In GROUP BY and ORDER BY, a number means that column of the result.
    fn key(&mut self, key: &'a ast::Expr, items: &[Item], names: &mut Names<'a>) -> Result<Expr> {
        let (ExprKind::Literal(Literal::Integer(position)), None) = (&key.kind, &key.alias) else {
            return self.expr(key, names);
        };
        let item = usize::try_from(position - 1).ok().and_then(|index| items.get(index));
        let missing =
            || ErrorCode::BadArguments.because(format!("The result has no column number {position}")).at(key.span);
        item.map(|item| item.expr.clone()).ok_or_else(missing)
    }

    fn group_keys(
        &mut self,
        written: &'a [ast::Expr],
        items: &[Item],
        names: &mut Names<'a>,
    ) -> Result<Vec<(ColumnId, Expr)>> {
        let mut keys = Vec::new();
        for key in written {
            let bound = self.key(key, items, names)?;
            names.check_no_aggregate(&bound, "GROUP BY").at(key.span)?;
            let parts = bound.as_call("tuple").map_or_else(|| vec![bound.clone()], <[_]>::to_vec);
            keys.extend(parts.into_iter().map(|part| (self.new_column(), part)));
        }
        Ok(keys)
    }

    fn order(
        &mut self,
        order_by: Option<&'a OrderBy>,
        items: &[Item],
        names: &mut Names<'a>,
    ) -> Result<Vec<(OrderKey, Span)>> {
        let directed = |expr, key: &ast::OrderKey| {
            (OrderKey { expr, descending: key.descending, nulls_first: key.nulls_first }, key.expr.span)
        };
        match order_by {
            None => Ok(Vec::new()),
            Some(OrderBy::All(key)) => Ok(items.iter().map(|item| directed(item.expr.clone(), key)).collect()),
            Some(OrderBy::Keys(keys)) => {
                keys.iter().map(|key| Ok(directed(self.key(&key.expr, items, names)?, key))).collect()
            }
        }
    }
}

/// After GROUP BY only the keys and the aggregates are left.
fn in_terms_of_groups(expr: &Expr, keys: &[(ColumnId, Expr)], scope: &Scope) -> Result<Expr> {
    let as_key = |part: &Expr| {
        let found = keys.iter().find(|(_, key)| key == part && part.as_constant().is_none());
        found.map(|(id, key)| Expr::column(*id, key.data_type.clone()))
    };
    let grouped = expr.replace(&as_key)?;
    let read = grouped.columns();
    match scope.columns.iter().find(|each| read.contains(&each.column.id)) {
        Some(loose) => {
            let message = format!("{} is neither in GROUP BY nor inside an aggregate function", loose.column.name);
            Err(ErrorCode::NotAnAggregate.because(message))
        }
        None => Ok(grouped),
    }
}

fn span_of(exprs: &[ast::Expr]) -> Span {
    exprs.iter().map(|expr| expr.span).reduce(Span::to).unwrap_or_default()
}
