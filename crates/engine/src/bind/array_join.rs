//! ARRAY JOIN, and the function `arrayJoin`.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind};

use super::Binder;
use super::expr::Names;
use super::from::Source;
use super::scope::Scope;
use crate::block::ColumnId;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::functions::check_arity;
use crate::plan::steps::ArrayJoin;
use crate::plan::{NamedColumn, Plan};
use crate::types::DataType;

impl<'a> Binder<'a> {
    /// An element takes the place of the column with its name, if there is one.
    pub(super) fn array_join(
        &mut self,
        mut source: Source,
        join: &'a ast::ArrayJoin,
        names: &mut Names<'a>,
    ) -> Result<Source> {
        self.count_table().at(join.span)?;
        names.set_scope(source.scope.clone());
        let mut arrays = Vec::new();
        for written in &join.arrays {
            let array = self.unaliased(written, names)?;
            names.check_no_aggregate(&array, "ARRAY JOIN").at(written.span)?;
            let data_type = element_type(&array, "ARRAY JOIN", ErrorCode::TypeMismatch).at(written.span)?;
            let parts = match (&written.alias, &written.kind) {
                (Some(alias), _) => vec![alias.name.clone()],
                (None, ExprKind::Name(parts)) => parts.clone(),
                (None, _) => vec![written.to_string()],
            };
            let id = match source.scope.find(&parts)?.map(|found| found.column.id) {
                Some(replaced) => {
                    let id = self.new_column();
                    self.name_column(id, parts.join("."));
                    for each in source.scope.columns.iter_mut().filter(|each| each.column.id == replaced) {
                        (each.column.id, each.column.data_type) = (id, data_type.clone());
                    }
                    id
                }
                None => self.add_element(parts.join("."), data_type, &mut source.scope, names),
            };
            arrays.push((id, array));
        }
        let step = ArrayJoin::new(arrays, join.is_left, join.span);
        Ok(Source { plan: Plan::ArrayJoin { input: Box::new(source.plan), step }, dictionary: None, ..source })
    }

    /// `ON arrayJoin(a) = b` expands the side that holds the array before the join.
    pub(super) fn array_joins_in_on(
        &mut self,
        mut sides: [Source; 2],
        join: &'a ast::Join,
        names: &mut Names<'a>,
    ) -> Result<[Source; 2]> {
        let ast::JoinConstraint::On(on) = &join.constraint else { return Ok(sides) };
        for call in on.descendants() {
            let Some([written]) = call.as_call("arrayJoin") else { continue };
            let is_left = |part: &ast::Expr| matches!(&part.kind, ExprKind::Name(parts) if sides[0].scope.has(parts));
            let side = &mut sides[usize::from(!written.descendants().any(is_left))];
            let name = call.to_string();
            if let Some(known) = side.scope.find(std::slice::from_ref(&name))? {
                names.expanded.push((call.span, known.column.id));
                continue;
            }
            self.count_table().at(call.span)?;
            names.set_scope(side.scope.clone());
            let array = self.expr(written, names)?;
            let data_type = element_type(&array, "arrayJoin", ErrorCode::IllegalTypeOfArgument).at(call.span)?;
            let id = self.add_element(name, data_type, &mut side.scope, names);
            names.expanded.push((call.span, id));
            let input = Box::new(std::mem::replace(&mut side.plan, Plan::OneRow));
            side.plan = Plan::ArrayJoin { input, step: ArrayJoin::new(vec![(id, array)], false, call.span) };
            side.dictionary = None;
        }
        Ok(sides)
    }

    fn add_element(&mut self, name: String, data_type: DataType, scope: &mut Scope, names: &mut Names<'a>) -> ColumnId {
        let id = self.new_column();
        self.name_column(id, name.clone());
        names.unlisted.push(id);
        scope.columns.extend(Scope::of_table(vec![NamedColumn { name, id, data_type }], &[]).columns);
        id
    }
}

/// The column for the call at `span`, if that is in an ON.
pub(super) fn expanded(span: Span, names: &Names<'_>) -> Option<Expr> {
    let (_, id) = names.expanded.iter().find(|(at, _)| *at == span)?;
    names.scope().columns.iter().find(|each| each.column.id == *id).map(|each| each.column.expr())
}

/// The call only marks the place. Where a step of the plan can stand in for it, `once_per_row` puts one.
pub(super) fn call(arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    check_arity("arrayJoin", &(1..=1), arguments.len())?;
    let element = element_type(&arguments[0], "arrayJoin", ErrorCode::IllegalTypeOfArgument)?;
    let body = Body::Volatile(Rc::new(|_, _| Err(Error::unsupported("arrayJoin here. Move it into a subquery"))));
    Expr::call(element, Call { name: "arrayJoin".into(), arguments, body, deferred: false, span })
}

fn element_type(array: &Expr, what: &str, code: ErrorCode) -> Result<DataType> {
    match &array.data_type {
        DataType::Array(element) => Ok((**element).clone()),
        other => Err(code.because(format!("{what} needs an array, not {other}"))),
    }
}
