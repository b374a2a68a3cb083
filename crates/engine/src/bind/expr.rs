//! Expressions, but for calls.

use std::collections::BTreeMap;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Literal, TypeName};

pub(super) use super::names::Names;
use super::scope::ScopeColumn;
use super::subquery::takes_subquery;
use super::{Binder, Meaning};
use crate::column::Column;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::types::{DataType, Number};

impl<'a> Binder<'a> {
    pub(super) fn expr(&mut self, expr: &'a ast::Expr, names: &mut Names<'a>) -> Result<Expr> {
        match &expr.alias {
            Some(alias) if names.parameters.is_empty() => self.alias(&alias.name, expr, names),
            _ => self.unaliased(expr, names),
        }
    }

    /// A WHERE or an ON.
    pub(super) fn condition(&mut self, expr: &'a ast::Expr, names: &mut Names<'a>, place: &str) -> Result<Expr> {
        let condition = self.expr(expr, names)?;
        names
            .check_no_aggregate(&condition, place)
            .and_then(|()| functions::check_condition(&condition))
            .at(expr.span)?;
        Ok(condition)
    }

    fn alias(&mut self, name: &'a str, definition: &'a ast::Expr, names: &mut Names<'a>) -> Result<Expr> {
        if let Some(bound) = names.bound_aliases.get(name) {
            return Ok(bound.clone());
        }
        names.being_defined.push(name);
        let parameters = std::mem::take(&mut names.parameters);
        let bound = self.unaliased(definition, names)?;
        names.parameters = parameters;
        names.being_defined.pop();
        // In `a AS b, b AS a`, what each comes to depends on which is asked for.
        if !matches!(definition.kind, ExprKind::Name(_)) {
            names.bound_aliases.insert(name, bound.clone());
        }
        Ok(bound)
    }

    pub(super) fn unaliased(&mut self, expr: &'a ast::Expr, names: &mut Names<'a>) -> Result<Expr> {
        let bound = self.nested(|binder| match &expr.kind {
            ExprKind::Literal(value) => Ok(literal(value)),
            ExprKind::Name(parts) => binder.name(parts, expr.span, names),
            ExprKind::Parameter(name, data_type) => binder.parameter(name, data_type),
            ExprKind::Call(name, arguments) if takes_subquery(name, arguments) => {
                binder.around_subquery(expr, names, &|binder, names| binder.call(name, arguments, expr.span, names))
            }
            ExprKind::Applied(call) => binder.applied(call, expr.span, names),
            ExprKind::Call(name, arguments) => binder.call(name, arguments, expr.span, names),
            ExprKind::Cast(value, to) => {
                let to = binder.declared_type(to)?;
                functions::cast(&binder.expr_for(value, &to, names)?, &to, expr.span)
            }
            ExprKind::Subquery(query) => {
                binder.around_subquery(expr, names, &|binder, _| binder.scalar_subquery(query, expr.span))
            }
            ExprKind::Wildcard(_) => Err(Error::unsupported("* inside an expression")),
            ExprKind::Lambda(..) => Err(ErrorCode::IllegalTypeOfArgument
                .because("A lambda must be the first argument of a function such as arrayMap")),
        });
        let bound = bound.at(expr.span)?;
        self.note(|resolution| {
            resolution.types.push((expr.span, bound.data_type.to_string()));
            resolution.is_random |= bound.is_volatile_call();
        });
        Ok(bound)
    }

    fn name(&mut self, parts: &'a [String], span: Span, names: &mut Names<'a>) -> Result<Expr> {
        if let [name] = parts {
            if let Some((_, parameter)) = names.parameters.iter().rfind(|(parameter, _)| parameter == name) {
                return Ok(parameter.clone());
            }
            if let Some(definition) = names.definition(name, self.settings.prefer_column_name_to_alias) {
                self.note(|resolution| resolution.names.push((span, Meaning::Alias(definition.span))));
                return self.alias(name, definition, names);
            }
        }
        if let Some(found) = names.scope().find(parts)? {
            self.note(|resolution| resolution.names.push((span, found.meaning())));
            return Ok(found.column.expr());
        }
        let name = parts.join(".");
        if self.outer_scopes.iter().any(|outer| outer.has(parts)) {
            return Err(self.correlated(&name));
        }
        if ["current_date", "current_timestamp"].iter().any(|word| word.eq_ignore_ascii_case(&name)) {
            return self.random_or_clock(&name, Vec::new(), span);
        }
        let spelled =
            |each: &ScopeColumn| if parts.len() == 1 { each.column.name.clone() } else { each.qualified_name() };
        let known: Vec<_> = names.scope().columns.iter().map(spelled).collect();
        let known = known.iter().map(String::as_str).chain(names.own_aliases().map(|(alias, _)| alias));
        let error = ErrorCode::UnknownIdentifier.because(format!("There is no column {name}"));
        Err(error.suggesting(&name, known.filter(|known| *known != name)))
    }

    fn parameter(&mut self, name: &str, data_type: &TypeName) -> Result<Expr> {
        let Some(text) = self.params.get(name) else {
            let message = format!("The parameter {name} has no value. Give it one with SET param_{name} = ...");
            return Err(ErrorCode::UnknownQueryParameter.because(message));
        };
        let data_type = DataType::from_name(data_type)?;
        let value = || -> Result<Column> {
            if !data_type.is_composite() {
                return Column::of_string(text).cast(data_type.plain())?.cast(&data_type);
            }
            let (parsed, no_params) = (joinscope_sql::parse_expression(text)?, BTreeMap::new());
            Binder::new(text, self.catalog, &self.settings, &no_params)
                .constant(&parsed, "A parameter")?
                .cast(&data_type)
        };
        let wrong = |_| {
            ErrorCode::BadQueryParameter.because(format!("The parameter {name} is {text}, which is no {data_type}"))
        };
        value().map(Expr::constant).map_err(wrong)
    }
}

fn literal(value: &Literal) -> Expr {
    Expr::constant(match *value {
        Literal::Null => return Expr::null(),
        Literal::Bool(value) => Column::of_numbers(DataType::Bool, vec![u8::from(value)]),
        Literal::Integer(value) => Column::narrowed(DataType::Number(Number::smallest_for(value)), vec![value]),
        Literal::Float(value) => Column::of_numbers(DataType::FLOAT64, vec![value]),
        Literal::String(ref bytes) => Column::of_string(bytes),
    })
}
