//! Calls: which kind of function a name means, and its arguments.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Applied, ExprKind};

use super::dictionary::is_dictionary_function;
use super::expr::Names;
use super::scope::ScopeColumn;
use super::{Binder, array_join, random, window};
use crate::aggregates::{self, Aggregate};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::types::DataType;
use crate::wrong_answer::WrongAnswer;

/// Named lambdas can call each other, so a short query can stand for any number of uses.
const MAX_LAMBDA_USES: usize = 10_000;

type Lambda<'a> = (&'a [String], &'a ast::Expr);

impl<'a> Binder<'a> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &'a [ast::Expr],
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        if let Some((parameters, body)) = named_lambda(name, names) {
            let arguments = self.exprs(arguments, names)?;
            functions::check_arity(name, &(parameters.len()..=parameters.len()), arguments.len())?;
            return self.lambda_body((parameters, body), arguments, names);
        }
        match (name, arguments) {
            ("in" | "notIn" | "globalIn" | "globalNotIn", [value, list])
                if let Some(members) = varying_list(list, names) =>
            {
                if !self.settings.profile.takes_varying_in_lists {
                    let message =
                        format!("In ClickHouse {} a list after IN must be constant", self.settings.profile.version);
                    return Err(ErrorCode::UnsupportedMethod.because(message).at(list.span));
                }
                let value = self.expr(value, names)?;
                let found = functions::call(
                    "has",
                    vec![functions::call("array", self.exprs(members, names)?, list.span)?, value],
                    span,
                )?;
                return if matches!(name, "in" | "globalIn") {
                    Ok(found)
                } else {
                    functions::call("not", vec![found], span)
                };
            }
            // GLOBAL matters only across servers.
            ("in" | "globalIn", [value, set]) => return self.membership(value, set, false, span, names),
            ("notIn" | "globalNotIn", [value, set]) => return self.membership(value, set, true, span, names),
            ("exists", [subquery]) => return self.exists(subquery, span, names),
            ("plus" | "minus", [time, intervals]) if let Some(intervals) = interval_list(intervals) => {
                let time = self.expr(time, names)?;
                let intervals = self.exprs(intervals, names)?;
                return intervals
                    .into_iter()
                    .try_fold(time, |time, each| functions::call(name, vec![time, each], span));
            }
            ("arrayJoin", _) if let Some(element) = array_join::expanded(span, names) => return Ok(element),
            ("arrayJoin", _) => return array_join::call(self.exprs(arguments, names)?, span),
            _ if aggregates::exists(name) => return self.aggregate(name, &[], arguments, span, names),
            _ if is_dictionary_function(name) => return self.dictionary_call(name, arguments, span, names),
            _ if random::exists(name) => {
                let arguments = self.exprs(arguments, names)?;
                return self.random_or_clock(name, arguments, span);
            }
            _ if let Some(constant) = self.session_constant(name, arguments) => return constant,
            _ if window::exists(name) => {
                return Err(ErrorCode::BadArguments.because(format!("{name} needs a window, as in {name}() OVER ()")));
            }
            _ => functions::check_exists(name)?,
        }
        let bound = match arguments.first().and_then(|first| as_lambda(first, names)) {
            Some(lambda) if functions::takes_lambda(name) => {
                let mut bound = self.exprs(&arguments[1..], names)?;
                bound.insert(0, self.lambda(lambda, &bound, names)?);
                bound
            }
            _ => self.exprs(arguments, names)?,
        };
        match (name, bound.as_slice()) {
            ("isNotDistinctFrom", [_, _]) if self.settings.profile.has_null_safe_function => {
                functions::check_comparable(&bound, span)?;
            }
            ("isNull" | "isNotNull", [tested]) if tested.data_type.is_nullable() && !self.settings.join_use_nulls => {
                let is_filler = |each: &ScopeColumn| each.may_be_filler && tested.as_column() == Some(each.column.id);
                self.warn_if(names.scope().columns.iter().any(is_filler), WrongAnswer::NullTestOfFiller);
            }
            _ => {}
        }
        functions::call(name, bound, span)
    }

    pub(super) fn applied(&mut self, call: &'a Applied, span: Span, names: &mut Names<'a>) -> Result<Expr> {
        let name = call.name.as_str();
        match &call.over {
            Some(over) => self.window_call(call, over, span, names),
            None if aggregates::exists(name) => self.aggregate(name, &call.parameters, &call.arguments, span, names),
            None => {
                functions::check_exists(name)?;
                Err(ErrorCode::FunctionCannotHaveParameters.because(format!("{name} takes one list of arguments")))
            }
        }
    }

    /// A `*` among them stands for its columns.
    pub(super) fn exprs(&mut self, exprs: &'a [ast::Expr], names: &mut Names<'a>) -> Result<Vec<Expr>> {
        let mut bound = Vec::new();
        for expr in exprs {
            match &expr.kind {
                ExprKind::Wildcard(_) => bound.extend(self.wildcard(expr, names)?.into_iter().map(|item| item.expr)),
                _ => bound.push(self.expr(expr, names)?),
            }
        }
        Ok(bound)
    }

    /// Each parameter stands for the elements of one array.
    fn lambda(&mut self, lambda: Lambda<'a>, arrays: &[Expr], names: &mut Names<'a>) -> Result<Expr> {
        let illegal = |message: String| Err(ErrorCode::IllegalTypeOfArgument.because(message));
        if lambda.0.len() != arrays.len() {
            return illegal("A lambda needs one parameter for each array after it".to_owned());
        }
        let mut elements = Vec::new();
        for array in arrays {
            let DataType::Array(element) = &array.data_type else {
                return illegal(format!("A lambda needs an array, not {}", array.data_type));
            };
            elements.push(Expr::column(self.new_column(), (**element).clone()));
        }
        let ids = elements.iter().filter_map(Expr::as_column).collect();
        Ok(Expr::lambda(ids, self.lambda_body(lambda, elements, names)?))
    }

    fn lambda_body(
        &mut self,
        (parameters, body): Lambda<'a>,
        values: Vec<Expr>,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        names.lambda_uses += 1;
        if names.lambda_uses > MAX_LAMBDA_USES {
            return Err(ErrorCode::TooBigAst.because(format!("This comes to over {MAX_LAMBDA_USES} uses of lambdas")));
        }
        let outer = names.parameters.len();
        names.parameters.extend(parameters.iter().map(String::as_str).zip(values));
        let body = self.expr(body, names)?;
        names.parameters.truncate(outer);
        Ok(body)
    }

    fn aggregate(
        &mut self,
        name: &str,
        parameters: &'a [ast::Expr],
        arguments: &'a [ast::Expr],
        span: Span,
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        let of_lambdas = std::mem::take(&mut names.parameters);
        let (parameters, arguments) = (self.exprs(parameters, names)?, self.exprs(arguments, names)?);
        names.parameters = of_lambdas;
        arguments.iter().try_for_each(|argument| names.check_no_aggregate(argument, "an aggregate function"))?;
        let aggregate = Aggregate::bind(name, &parameters, arguments, span)?;
        self.note(|resolution| resolution.aggregates.push((span, aggregate.name.clone())));
        let data_type = aggregate.data_type.clone();
        let known = names.aggregates.iter().find(|(_, known)| *known == aggregate).map(|(id, _)| *id);
        let id = known.unwrap_or_else(|| {
            let id = self.new_column();
            self.name_column(id, self.quote(span));
            names.aggregates.push((id, aggregate));
            id
        });
        Ok(Expr::column(id, data_type))
    }
}

fn as_lambda<'a>(expr: &'a ast::Expr, names: &Names<'a>) -> Option<Lambda<'a>> {
    match &expr.kind {
        ExprKind::Lambda(parameters, body) => Some((parameters, body)),
        ExprKind::Name(parts) if parts.len() == 1 => named_lambda(&parts[0], names),
        _ => None,
    }
}

/// `WITH (x -> ...) AS name`.
fn named_lambda<'a>(name: &str, names: &Names<'a>) -> Option<Lambda<'a>> {
    match &names.definition(name, false)?.kind {
        ExprKind::Lambda(parameters, body) => Some((parameters, body)),
        _ => None,
    }
}

/// The members of a list after IN, if any reads a column. No set can be built of those.
fn varying_list<'a>(list: &'a ast::Expr, names: &Names<'_>) -> Option<&'a [ast::Expr]> {
    let is_column = |part: &ast::Expr| matches!(&part.kind, ExprKind::Name(parts) if names.scope().has(parts) && !names.is_alias(&parts[0]));
    list.as_call("tuple").or(list.as_call("array")).filter(|_| list.descendants().any(is_column))
}

/// The parts of `INTERVAL '1 day 2 hours'`.
fn interval_list(expr: &ast::Expr) -> Option<&[ast::Expr]> {
    let is_interval =
        |part: &ast::Expr| matches!(&part.kind, ExprKind::Call(name, _) if name.starts_with("toInterval"));
    expr.as_call("tuple").filter(|parts| !parts.is_empty() && parts.iter().all(is_interval))
}
