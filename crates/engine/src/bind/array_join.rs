//! ARRAY JOIN, and the function `arrayJoin`.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind};

use super::Binder;
use super::expr::Names;
use super::from::Source;
use super::scope::Scope;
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
            let element = NamedColumn { name: parts.join("."), id: self.new_column(), data_type };
            self.name_column(element.id, element.name.clone());
            arrays.push((element.id, array));
            match source.scope.find(&parts)?.map(|found| found.column.id) {
                Some(replaced) => {
                    for each in source.scope.columns.iter_mut().filter(|each| each.column.id == replaced) {
                        each.column = NamedColumn { name: each.column.name.clone(), ..element.clone() };
                    }
                }
                None => {
                    names.unlisted.push(element.id);
                    source.scope.columns.extend(Scope::of_table(vec![element], &[]).columns);
                }
            }
        }
        let step = ArrayJoin::new(arrays, join.is_left, join.span);
        Ok(Source { plan: Plan::ArrayJoin { input: Box::new(source.plan), step }, dictionary: None, ..source })
    }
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
