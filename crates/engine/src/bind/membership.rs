//! IN, and subqueries used as values.

use std::cell::OnceCell;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, TableSource};
use joinscope_trace::{Algorithm, Input, JoinHeading, Matching};

use super::expr::Names;
use super::{Binder, endless};
use crate::column::Column;
use crate::error::{At, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::functions;
use crate::join::{KeySet, SetTest};
use crate::plan::{NamedColumn, Relation, Subquery, SubqueryResult, Watchable, WatchableKind};
use crate::types::DataType;
use crate::wrong_answer::WrongAnswer;

/// An IN as it was written.
#[derive(Clone, Copy)]
pub(super) struct InSet<'a> {
    pub set: &'a ast::Expr,
    pub negated: bool,
    pub span: Span,
}

impl InSet<'_> {
    fn operator(self) -> &'static str {
        if self.negated { "NOT IN" } else { "IN" }
    }
}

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
        let relation = match &set.kind {
            ExprKind::Subquery(query) => self.subquery(query)?,
            ExprKind::Name(parts) if !names.is_alias(&parts[0]) && names.scope().find(parts)?.is_none() => {
                let (name, database) = (parts[parts.len() - 1].clone(), parts.iter().nth_back(1).cloned());
                self.named_table(&ast::TableName { database, name, span: set.span }, None)?
            }
            _ => return self.in_list(value, InSet { set, negated, span }, names),
        };
        self.in_relation((value, value_span.of(self.text)), relation, InSet { set, negated, span }, names)
    }

    fn in_list(&mut self, value: Expr, written: InSet<'a>, names: &mut Names<'a>) -> Result<Expr> {
        let span = written.set.span;
        let list = self.expr(written.set, names)?.constant_value("A list after IN").at(span)?;
        let members = members(&list, &value.data_type);
        members.iter().try_for_each(|member| check_readable(member, &value.data_type)).at(span)?;
        self.warn_if(value.data_type.is_float(), WrongAnswer::SignedZeroKeys);
        let set = KeySet::of_constants(&value.data_type, &members, &self.settings).at(span)?;
        self.test_against(value, Rc::new(OnceCell::from(set)), written)
    }

    /// The value comes with its text. `relation` is not yet optimized.
    pub(super) fn in_relation(
        &mut self,
        (value, value_text): (Expr, &str),
        relation: Relation,
        written: InSet<'a>,
        names: &Names<'a>,
    ) -> Result<Expr> {
        let widths = [&value.data_type, &relation.columns[0].data_type].map(|first| KeySet::parts_of(first).len());
        if widths[0] != if relation.columns.len() == 1 { widths[1] } else { relation.columns.len() } {
            let message = "The two sides of IN have different numbers of columns";
            return Err(ErrorCode::NumberOfColumnsDoesntMatch.because(message));
        }
        endless::check(&relation.plan, "IN")?;
        self.warn_of_set(&value, &relation, written.negated);
        let relation = self.optimized(relation)?;
        let left = names.scope().input_for(&value, value_text);
        let keys: Vec<_> = relation.columns.iter().map(|column| column.name.as_str()).collect();
        let right = Input { name: set_name(written.set), key: keys.join(", "), columns: Vec::new() };
        let label = format!("{} {} {}", left.key, written.operator(), right.name);
        let ordinal = self.watch(Watchable::without_choice(
            label,
            WatchableKind::Set,
            "IN builds a set whatever join_algorithm says",
        ));
        let heading = JoinHeading {
            algorithm: Algorithm::Set,
            kind: written.operator().to_owned(),
            left,
            right,
            limits: Vec::new(),
            matching: Matching { keys_only: true, ..Matching::default() },
        };
        let cell = Rc::new(OnceCell::new());
        self.gathered.subqueries.push(Subquery {
            relation,
            result: SubqueryResult::Set { ordinal, heading, set: cell.clone() },
            span: written.span,
        });
        self.test_against(value, cell, written)
    }

    fn warn_of_set(&mut self, value: &Expr, relation: &Relation, negated: bool) {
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
    }

    fn test_against(&self, value: Expr, cell: Rc<OnceCell<KeySet>>, written: InSet) -> Result<Expr> {
        let (deferred, InSet { set, negated, span }) = (cell.get().is_none(), written);
        let result = DataType::UINT8.nullable_if(value.data_type.is_nullable());
        let body = Body::Member(Rc::new(SetTest { set: cell, negated }));
        let name = format!("{} {}", written.operator(), set.span.of(self.text)).into();
        Expr::call(result, Call { name, arguments: vec![value], body, deferred, span })
    }

    pub(super) fn scalar_subquery(&mut self, query: &'a ast::Query, span: Span) -> Result<Expr> {
        let relation = self.subquery(query)?;
        self.scalar(relation, span)
    }

    /// `relation` is not yet optimized.
    pub(super) fn scalar(&mut self, relation: Relation, span: Span) -> Result<Expr> {
        let relation = self.optimized(relation)?;
        // It may return no row.
        let data_type = match relation.columns.as_slice() {
            [only] => only.data_type.nullable(),
            several => DataType::Tuple(several.iter().map(|column| column.data_type.clone()).collect()),
        };
        let cell = Rc::new(OnceCell::new());
        self.gathered.subqueries.push(Subquery {
            relation,
            result: SubqueryResult::Scalar(data_type.clone(), cell.clone()),
            span,
        });
        let body = Body::NullAware(Rc::new(move |_, _| {
            cell.get().cloned().ok_or_else(|| ErrorCode::BadArguments.because("The subquery has not run yet"))
        }));
        Expr::call(data_type, Call { name: "subquery".into(), arguments: Vec::new(), body, deferred: true, span })
    }

    pub(super) fn subquery(&mut self, query: &'a ast::Query) -> Result<Relation> {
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
