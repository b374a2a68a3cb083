//! The columns of a SELECT's result, their names, and the clauses that can refer to them.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Literal, OrderBy, Wildcard};

use super::expr::Names;
use super::scope::ScopeColumn;
use super::{Binder, Meaning, ResolvedItem};
use crate::block::ColumnId;
use crate::error::{At, ErrorCode, Result};
use crate::expr::{self, Expr};
use crate::plan::OrderKey;
use crate::types::DataType;

/// A column of the result.
pub(super) struct Item {
    pub name: String,
    pub expr: Expr,
    pub span: Span,
}

impl<'a> Binder<'a> {
    pub(super) fn items(&mut self, written: &'a [ast::Expr], names: &mut Names<'a>) -> Result<Vec<Item>> {
        let (mut items, mut subqueries) = (Vec::new(), 0);
        for item in written {
            if let ExprKind::Wildcard(_) = &item.kind {
                items.extend(self.wildcard(item, names)?);
                continue;
            }
            let expr = self.expr(item, names)?;
            let name = match &item.alias {
                Some(alias) => alias.name.clone(),
                None => item.column_name(&mut |part| self.part_name(part, names, &mut subqueries)),
            };
            items.push(Item { name, expr, span: item.span });
        }
        if items.is_empty() {
            return Err(ErrorCode::BadArguments.because("EXCEPT leaves no column").at(written[0].span));
        }
        self.note(|resolution| {
            let resolved = |item: &Item| ResolvedItem {
                span: item.span,
                name: item.name.clone(),
                data_type: item.expr.data_type.to_string(),
            };
            resolution.results.push(items.iter().map(resolved).collect());
        });
        Ok(items)
    }

    /// Where ClickHouse's name for a part of a column is not its text.
    fn part_name(&self, part: &ast::Expr, names: &Names<'a>, subqueries: &mut usize) -> Option<String> {
        Some(match &part.kind {
            ExprKind::Name(parts) if parts.len() > 1 => result_name(names.scope().find(parts).ok()??, names),
            ExprKind::Wildcard(wildcard) => {
                matched(wildcard, names).map(|each| result_name(each, names)).collect::<Vec<_>>().join(", ")
            }
            ExprKind::Subquery(_) => {
                *subqueries += 1;
                format!("_subquery_{subqueries}")
            }
            ExprKind::Parameter(name, written) => {
                let (value, data_type) = (self.params.get(name)?, DataType::from_name(written).ok()?);
                let value = if data_type.number().is_some() { value.clone() } else { Literal::text(value).to_string() };
                if data_type == DataType::String {
                    value
                } else {
                    format!("_CAST({value}, {})", Literal::text(&written.to_string()))
                }
            }
            // Before `::`, a number is read as text.
            ExprKind::Cast(value, to)
                if value.span.start == part.span.start
                    && matches!(value.kind, ExprKind::Literal(Literal::Integer(_) | Literal::Float(_))) =>
            {
                format!("CAST('{}', {})", value.span.of(self.text), Literal::text(&to.to_string()))
            }
            _ => return None,
        })
    }

    /// The columns that a `*` stands for.
    pub(super) fn wildcard(&mut self, written: &'a ast::Expr, names: &mut Names<'a>) -> Result<Vec<Item>> {
        let ExprKind::Wildcard(wildcard) = &written.kind else { return Ok(Vec::new()) };
        let scope = names.scope();
        if wildcard.table.as_ref().map_or(scope.columns.is_empty(), |table| scope.in_table(table).next().is_none()) {
            return Err(ErrorCode::UnknownIdentifier.because(format!("{written} matches no column")).at(written.span));
        }
        let columns: Vec<_> = matched(wildcard, names).cloned().collect();
        let is_lost = |each: &&ScopeColumn| {
            let meant = scope.find(std::slice::from_ref(&each.column.name));
            each.tables.is_empty() && matches!(meant, Ok(Some(meant)) if meant.column.id != each.column.id && each.bare)
        };
        if let Some(lost) =
            columns.iter().find(is_lost).filter(|_| scope.joins > 0 && self.settings.joined_subquery_requires_alias)
        {
            let message = format!("* gives two columns named {}. Give the joined subquery an alias", lost.column.name);
            return Err(ErrorCode::AliasRequired.because(message).at(written.span));
        }
        self.note(|resolution| {
            let meanings = columns.iter().map(|each| each.origin.map_or(Meaning::Computed, Meaning::Listed));
            resolution.names.extend(meanings.map(|meaning| (written.span, meaning)));
        });
        let items = columns.iter().map(|each| {
            let replacement = wildcard.replace.iter().find(|(name, _)| name.name == each.column.name);
            let expr = replacement.map_or(Ok(each.column.expr()), |(_, replacement)| self.expr(replacement, names))?;
            Ok(Item { name: result_name(each, names), expr, span: written.span })
        });
        items.collect()
    }

    /// In GROUP BY, ORDER BY and LIMIT BY, a number means that column of the result, and -1 the last.
    pub(super) fn key(&mut self, key: &'a ast::Expr, items: &[Item], names: &mut Names<'a>) -> Result<Expr> {
        let (&ExprKind::Literal(Literal::Integer(position)), None, true) =
            (&key.kind, &key.alias, self.settings.enable_positional_arguments)
        else {
            return self.expr(key, names);
        };
        let index = if position < 0 { items.len() as i128 + position } else { position - 1 };
        let item = usize::try_from(index).ok().and_then(|index| items.get(index));
        let missing =
            || ErrorCode::BadArguments.because(format!("The result has no column number {position}")).at(key.span);
        item.map(|item| item.expr.clone()).ok_or_else(missing)
    }

    pub(super) fn group_keys(
        &mut self,
        select: &'a ast::Select,
        items: &[Item],
        names: &mut Names<'a>,
    ) -> Result<Vec<(ColumnId, Expr)>> {
        let mut keys = Vec::new();
        if select.groups_by_all {
            items.iter().for_each(|item| unaggregated_parts(&item.expr, names, &mut keys));
            keys.retain(|key| key.as_constant().is_none());
        }
        for key in &select.group_by {
            let bound = self.key(key, items, names)?;
            names.check_no_aggregate(&bound, "GROUP BY").at(key.span)?;
            keys.extend(bound.as_call("tuple").map_or_else(|| vec![bound.clone()], <[_]>::to_vec));
        }
        Ok(keys.into_iter().map(|key| (self.new_column(), key)).collect())
    }

    pub(super) fn order(
        &mut self,
        order_by: Option<&'a OrderBy>,
        items: &[Item],
        names: &mut Names<'a>,
    ) -> Result<Vec<OrderKey>> {
        match order_by {
            None => Ok(Vec::new()),
            Some(OrderBy::All(key)) => Ok(items.iter().map(|item| directed(item.expr.clone(), key)).collect()),
            Some(OrderBy::Keys(keys)) => {
                keys.iter().map(|key| Ok(directed(self.key(&key.expr, items, names)?, key))).collect()
            }
        }
    }
}

pub(super) fn directed(expr: Expr, key: &ast::OrderKey) -> OrderKey {
    OrderKey { expr, descending: key.descending, nulls_first: key.nulls_first }
}

fn matched<'n>(wildcard: &'n Wildcard, names: &'n Names<'_>) -> impl Iterator<Item = &'n ScopeColumn> {
    let scope = names.scope();
    let mut columns: Vec<_> = match &wildcard.table {
        Some(table) => scope.in_table(table).collect(),
        None => scope.columns.iter().filter(|each| each.bare).collect(),
    };
    columns.retain(|each| !names.unlisted.contains(&each.column.id));
    columns.into_iter().filter(|each| wildcard.except.iter().all(|name| name.name != each.column.name))
}

/// A column needs its table's name if an alias has taken its own.
fn result_name(column: &ScopeColumn, names: &Names<'_>) -> String {
    match names.own_aliases().any(|(alias, _)| alias == column.column.name) {
        true => column.qualified_name(),
        false => names.scope().result_name(column),
    }
}

/// The largest parts that hold no aggregate, which GROUP BY ALL takes as keys.
fn unaggregated_parts(expr: &Expr, names: &Names<'_>, keys: &mut Vec<Expr>) {
    if matches!(*expr.kind, expr::ExprKind::Lambda(..)) || keys.contains(expr) {
        return;
    }
    match names.has_aggregate(expr) || names.has_window(expr) {
        true => expr.children().iter().for_each(|child| unaggregated_parts(child, names, keys)),
        false => keys.push(expr.clone()),
    }
}
