//! Expressions, and the names they can use.

use std::collections::BTreeMap;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, ExprKind, Literal, TypeName};

use super::Binder;
use super::dictionary::is_dictionary_function;
use super::scope::{Scope, ScopeColumn};
use crate::aggregates::{self, Aggregate};
use crate::block::ColumnId;
use crate::column::Column;
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::types::{DataType, Number};
use crate::wrong_answer::WrongAnswer;

/// What a name can mean within one SELECT: a lambda's parameter, else an alias, else a column.
pub(super) struct Names<'a> {
    scope: Scope,
    aliases: BTreeMap<&'a str, &'a ast::Expr>,
    bound_aliases: BTreeMap<&'a str, Expr>,
    /// Within its own definition an alias is hidden, so that `sum(x) AS x` reads the column.
    being_defined: Vec<&'a str>,
    parameters: Vec<(&'a str, Expr)>,
    /// The aggregate calls met so far. Each stands in its expression as a column.
    pub aggregates: Vec<(ColumnId, Aggregate)>,
}

impl<'a> Names<'a> {
    /// An alias anywhere in `exprs` works everywhere in the SELECT, and hides an `inherited` one.
    pub fn new(
        scope: Scope,
        inherited: &[&'a ast::Expr],
        exprs: impl IntoIterator<Item = &'a ast::Expr>,
    ) -> Result<Self> {
        let mut own = BTreeMap::new();
        let mut pending: Vec<_> = exprs.into_iter().collect();
        while let Some(expr) = pending.pop() {
            pending.extend(expr.children());
            if let Some(alias) = &expr.alias
                && own.insert(alias.name.as_str(), expr).is_some_and(|other| other.to_string() != expr.to_string())
            {
                let message = format!("{} names two different expressions", alias.name);
                return Err(ErrorCode::MultipleExpressionsForAlias.because(message).at(alias.span));
            }
        }
        let inherited = inherited.iter().filter_map(|&expr| Some((expr.alias.as_ref()?.name.as_str(), expr)));
        let (bound_aliases, being_defined, parameters, aggregates) = Default::default();
        Ok(Self {
            scope,
            aliases: inherited.chain(own).collect(),
            bound_aliases,
            being_defined,
            parameters,
            aggregates,
        })
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Each join changes what the columns are, and so what the aliases come to.
    pub fn set_scope(&mut self, scope: Scope) {
        self.scope = scope;
        self.bound_aliases.clear();
    }

    pub fn is_alias(&self, name: &str) -> bool {
        self.aliases.contains_key(name)
    }

    pub fn check_no_aggregate(&self, expr: &Expr, place: &str) -> Result<()> {
        let columns = expr.columns();
        match self.aggregates.iter().any(|(id, _)| columns.contains(id)) {
            true => Err(ErrorCode::IllegalAggregation.because(format!("An aggregate function cannot be in {place}"))),
            false => Ok(()),
        }
    }
}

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
        names.bound_aliases.insert(name, bound.clone());
        Ok(bound)
    }

    fn unaliased(&mut self, expr: &'a ast::Expr, names: &mut Names<'a>) -> Result<Expr> {
        self.nested(|binder| match &expr.kind {
            ExprKind::Literal(value) => Ok(literal(value)),
            ExprKind::Name(parts) => binder.name(parts, names),
            ExprKind::Parameter(name, data_type) => binder.parameter(name, data_type),
            ExprKind::Call(name, arguments) => binder.call(name, arguments, expr.span, names),
            ExprKind::Cast(value, to) => {
                let to = binder.declared_type(to)?;
                functions::cast(&binder.expr_for(value, &to, names)?, &to, expr.span)
            }
            ExprKind::Subquery(query) => binder.scalar_subquery(query, expr.span),
            ExprKind::Wildcard(_) => Err(Error::unsupported("* inside an expression")),
            ExprKind::Lambda(..) => Err(ErrorCode::IllegalTypeOfArgument
                .because("A lambda must be the first argument of a function such as arrayMap")),
        })
        .at(expr.span)
    }

    fn name(&mut self, parts: &'a [String], names: &mut Names<'a>) -> Result<Expr> {
        if let [name] = parts {
            if let Some((_, parameter)) = names.parameters.iter().rfind(|(parameter, _)| parameter == name) {
                return Ok(parameter.clone());
            }
            if let Some(definition) =
                names.aliases.get(name.as_str()).filter(|_| !names.being_defined.contains(&name.as_str()))
            {
                return self.alias(name, definition, names);
            }
        }
        names.scope.find(parts)?.map(|found| found.column.expr()).ok_or_else(|| {
            let name = parts.join(".");
            let spelled =
                |each: &ScopeColumn| if parts.len() == 1 { each.column.name.clone() } else { each.qualified_name() };
            let known: Vec<_> = names.scope.columns.iter().map(spelled).collect();
            ErrorCode::UnknownIdentifier
                .because(format!("There is no column {name}"))
                .suggesting(&name, known.iter().map(String::as_str))
        })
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

    fn call(&mut self, name: &str, arguments: &'a [ast::Expr], span: Span, names: &mut Names<'a>) -> Result<Expr> {
        if aggregates::exists(name) {
            return self.aggregate(name, arguments, span, names);
        }
        if let ("in" | "notIn", [value, set]) = (name, arguments) {
            return self.membership(value, set, name == "notIn", span, names);
        }
        if is_dictionary_function(name) {
            return self.dictionary_call(name, arguments, span, names);
        }
        functions::check_exists(name)?;
        let bound = match arguments {
            [ast::Expr { kind: ExprKind::Lambda(parameters, body), .. }, arrays @ ..]
                if functions::takes_lambda(name) =>
            {
                let mut bound = self.exprs(arrays, names)?;
                bound.insert(0, self.lambda(parameters, body, &bound, names)?);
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
                self.warn_if(names.scope.columns.iter().any(is_filler), WrongAnswer::NullTestOfFiller);
            }
            _ => {}
        }
        functions::call(name, bound, span)
    }

    fn exprs(&mut self, exprs: &'a [ast::Expr], names: &mut Names<'a>) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr, names)).collect()
    }

    /// Each parameter stands for the elements of one array.
    fn lambda(
        &mut self,
        parameters: &'a [String],
        body: &'a ast::Expr,
        arrays: &[Expr],
        names: &mut Names<'a>,
    ) -> Result<Expr> {
        if parameters.len() != arrays.len() {
            return Err(
                ErrorCode::IllegalTypeOfArgument.because("A lambda needs one parameter for each array after it")
            );
        }
        let (outer, mut ids) = (names.parameters.len(), Vec::new());
        for (parameter, array) in parameters.iter().zip(arrays) {
            let DataType::Array(element) = &array.data_type else {
                return Err(ErrorCode::IllegalTypeOfArgument
                    .because(format!("A lambda needs an array, not {}", array.data_type)));
            };
            ids.push(self.new_column());
            names.parameters.push((parameter, Expr::column(ids[ids.len() - 1], (**element).clone())));
        }
        let body = self.expr(body, names)?;
        names.parameters.truncate(outer);
        Ok(Expr::lambda(ids, body))
    }

    fn aggregate(&mut self, name: &str, arguments: &'a [ast::Expr], span: Span, names: &mut Names<'a>) -> Result<Expr> {
        let is_star = matches!(arguments, [ast::Expr { kind: ExprKind::Wildcard(None), .. }]);
        let parameters = std::mem::take(&mut names.parameters);
        let arguments = self.exprs(if is_star { &[] } else { arguments }, names)?;
        names.parameters = parameters;
        arguments.iter().try_for_each(|argument| names.check_no_aggregate(argument, "another one"))?;
        let aggregate = Aggregate::bind(name, &[], arguments, span)?;
        let data_type = aggregate.data_type.clone();
        let id =
            names.aggregates.iter().find(|(_, known)| *known == aggregate).map(|(id, _)| *id).unwrap_or_else(|| {
                let id = self.new_column();
                self.name_column(id, span.of(self.text).split_whitespace().collect::<Vec<_>>().join(" "));
                names.aggregates.push((id, aggregate));
                id
            });
        Ok(Expr::column(id, data_type))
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
