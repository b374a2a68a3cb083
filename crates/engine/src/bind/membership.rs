//! IN, and subqueries used as values.

use std::cell::OnceCell;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, TableSource};
use joinscope_trace::{Algorithm, Input, JoinHeading, Matching};

use super::Binder;
use super::expr::Names;
use crate::column::Column;
use crate::error::{At, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::functions;
use crate::join::KeySet;
use crate::plan::{NamedColumn, Relation, Subquery, SubqueryResult, Watchable, WatchableKind};
use crate::types::DataType;
use crate::wrong_answer::WrongAnswer;

impl<'a> Binder<'a> {
    pub(super) fn membership(
        &mut self,
        value: &'a ast::Expr,
        set: &'a ast::Expr,
        negated: bool,
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        let (value_span, value) = (value.span, self.expr(value, names)?);
        if value.data_type.is_null() {
            return Ok(value);
        }
        let operator = if negated { "NOT IN" } else { "IN" };
        let cell = Rc::new(OnceCell::new());
        let relation = match &set.kind {
            ExprKind::Subquery(query) => Some(self.subquery(query)?),
            ExprKind::Name(parts) if !names.is_alias(&parts[0]) && names.scope().find(parts)?.is_none() => {
                let (name, database) = (parts[parts.len() - 1].clone(), parts.iter().nth_back(1).cloned());
                Some(self.named_table(&ast::TableName { database, name, span: set.span })?)
            }
            _ => None,
        };
        let deferred = relation.is_some();
        if let Some(relation) = relation {
            let widths = [&value.data_type, &relation.columns[0].data_type].map(|first| KeySet::parts_of(first).len());
            if widths[0] != if relation.columns.len() == 1 { widths[1] } else { relation.columns.len() } {
                let message = "The two sides of IN have different numbers of columns";
                return Err(ErrorCode::NumberOfColumnsDoesntMatch.because(message));
            }
            self.warn_if(relation.columns.iter().any(|each| each.data_type.is_float()), WrongAnswer::SignedZeroKeys);
            self.warn_if(
                negated && value.as_column().is_some() && value.data_type.is_nullable(),
                WrongAnswer::NotInEmptySet,
            );
            let is_cut = |(part, column): (&DataType, &NamedColumn)| {
                let may_lose = part.temporal().is_some() || matches!(part.plain(), DataType::FixedString(_));
                may_lose && !part.is_alike(&column.data_type)
            };
            self.warn_if(
                KeySet::parts_of(&value.data_type).iter().zip(&relation.columns).any(is_cut),
                WrongAnswer::LossyIn,
            );
            let relation = self.optimized(relation)?;
            let left = names.scope().input_for(&value, value_span.of(self.text));
            let keys: Vec<_> = relation.columns.iter().map(|column| column.name.as_str()).collect();
            let right = Input { name: set_name(set), key: keys.join(", "), columns: Vec::new() };
            let label = format!("{} {operator} {}", left.key, right.name);
            let ordinal = self.watch(Watchable::without_choice(
                label,
                WatchableKind::Set,
                "IN builds a set whatever join_algorithm says",
            ));
            let heading = JoinHeading {
                algorithm: Algorithm::Set,
                kind: operator.to_owned(),
                left,
                right,
                limits: Vec::new(),
                matching: Matching { keys_only: true, ..Matching::default() },
            };
            self.gathered
                .subqueries
                .push(Subquery { relation, result: SubqueryResult::Set { ordinal, heading, set: cell.clone() } });
        } else {
            let list = self.expr(set, names)?.constant_value("A list after IN").at(set.span)?;
            let members = members(&list, &value.data_type);
            members.iter().try_for_each(|member| check_readable(member, &value.data_type)).at(set.span)?;
            self.warn_if(value.data_type.is_float(), WrongAnswer::SignedZeroKeys);
            let _ = cell.set(KeySet::of_constants(&value.data_type, &members, &self.settings).at(set.span)?);
        }
        let result = DataType::UINT8.nullable_if(value.data_type.is_nullable());
        let body = Body::Strict(Rc::new(move |columns, _| {
            cell.get().expect("sets are built first").test(&columns[0], negated)
        }));
        Expr::call(
            result,
            Call {
                name: format!("{operator} {}", set.span.of(self.text)).into(),
                arguments: vec![value],
                body,
                deferred,
                span,
            },
        )
    }

    pub(super) fn scalar_subquery(&mut self, query: &'a ast::Query, span: Span) -> Result<Expr> {
        let relation = self.subquery(query)?;
        let relation = self.optimized(relation)?;
        // It may return no row.
        let data_type = match relation.columns.as_slice() {
            [only] => only.data_type.nullable(),
            several => DataType::Tuple(several.iter().map(|column| column.data_type.clone()).collect()),
        };
        let cell = Rc::new(OnceCell::new());
        self.gathered
            .subqueries
            .push(Subquery { relation, result: SubqueryResult::Scalar(data_type.clone(), cell.clone()) });
        let body = Body::NullAware(Rc::new(move |_, _| Ok(cell.get().expect("subqueries run first").clone())));
        Expr::call(data_type, Call { name: "subquery".into(), arguments: Vec::new(), body, deferred: true, span })
    }

    fn subquery(&mut self, query: &'a ast::Query) -> Result<Relation> {
        self.count_table()?;
        self.inner_query(query)
    }
}

/// What follows IN is a list if it nests one level deeper than the value, and otherwise its only member.
fn members(list: &Column, value: &DataType) -> Vec<Column> {
    fn depth(data_type: &DataType) -> usize {
        match data_type {
            DataType::Array(element) => 1 + depth(element),
            DataType::Tuple(fields) => 1 + fields.iter().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    match &list.data_type {
        _ if depth(&list.data_type) <= depth(value) => vec![list.clone()],
        DataType::Array(_) => vec![list.elements().1],
        _ => list.fields(),
    }
}

/// A string in a list is read as the type of the value, and a misspelt one is an error and not a mismatch.
fn check_readable(members: &Column, value: &DataType) -> Result<()> {
    if members.data_type == DataType::Bool && value.decimal().is_some() {
        return Err(ErrorCode::TypeMismatch.because(format!("A list of {} cannot hold true or false", value.plain())));
    }
    let mut strings = (0..members.len()).filter(|&row| members.data_type.is_text() && !members.is_null(row));
    strings.try_for_each(|row| functions::read_as(&members.slice(row..row + 1), value.plain()).map(|_| ()))
}

/// The table that a set's keys come from.
fn set_name(set: &ast::Expr) -> String {
    let ExprKind::Subquery(query) = &set.kind else { return set.to_string() };
    match query.selects[0].from.as_ref().map(|from| &from.first.source) {
        Some(TableSource::Table(table)) => table.name.clone(),
        _ => "subquery".to_owned(),
    }
}
