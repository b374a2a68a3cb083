//! The aggregate functions. To add one, add a line to its family's `FUNCTIONS` and write its `bind`: check the argument
//! types, name the result type and the size of ClickHouse's state, and say how to start an [`Accumulator`].

mod accumulator;
mod collecting;
mod combinators;
mod container;
mod counting;
mod keeping;
mod numbering;
mod picking;
mod quantiles;
mod running;
mod states;
mod uniq;

use std::ops::RangeInclusive;
use std::rc::Rc;

use joinscope_sql::Span;

use self::accumulator::Accumulator;
pub(crate) use self::accumulator::{Growth, Targets};
use self::combinators::Suffixes;
use self::container::Container;
pub(crate) use self::keeping::Keeping;
pub(crate) use self::numbering::{ABSENT, Numbering};
pub(crate) use self::running::Running;
use self::states::Form;
pub(crate) use self::states::{simple_type, state_type};
use crate::column::Column;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::{self, check_arity};
use crate::profile::Profile;
use crate::types::DataType;

struct Function {
    /// ClickHouse's name, then its aliases. One in upper case matches in any case, as in ClickHouse.
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    /// How many `name(parameters)(arguments)` may have.
    parameters: RangeInclusive<usize>,
    bind: fn(&Signature) -> Result<Recipe>,
}

const fn plain(
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    bind: fn(&Signature) -> Result<Recipe>,
) -> Function {
    Function { names, arity, parameters: 0..=0, bind }
}

const FAMILIES: &[&[Function]] =
    &[collecting::FUNCTIONS, counting::FUNCTIONS, picking::FUNCTIONS, quantiles::FUNCTIONS, uniq::FUNCTIONS];

/// A call as its function sees it. Rows with a NULL argument never arrive, so the types are plain.
struct Signature {
    name: &'static str,
    types: Vec<DataType>,
    parameters: Vec<Column>,
}

impl Signature {
    fn illegal(&self) -> Error {
        ErrorCode::IllegalTypeOfArgument.because(format!("{} cannot take {}", self.name, self.types[0]))
    }
}

#[derive(Clone)]
struct Recipe {
    result: DataType,
    /// The part of ClickHouse's state that every group has from its first row on.
    state_bytes: u64,
    /// Whether it counts, and so gives 0 and not NULL when all its arguments are NULL.
    is_never_null: bool,
    keeping: Option<Keeping>,
    start: Rc<dyn Fn() -> Box<dyn Accumulator>>,
}

impl Recipe {
    fn new<A: Accumulator + 'static>(result: DataType, state_bytes: u64, start: impl Fn() -> A + 'static) -> Self {
        Self { result, state_bytes, is_never_null: false, keeping: None, start: Rc::new(move || Box::new(start())) }
    }

    fn growing_in(self, container: Container, most_values: u64) -> Self {
        Self { keeping: Some(Keeping { container, most_values }), ..self }
    }

    fn never_null(self) -> Self {
        Self { is_never_null: true, ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Aggregate {
    /// ClickHouse's name for the function, with its suffixes other than `-If`.
    pub name: String,
    parameters: Vec<Expr>,
    pub data_type: DataType,
    pub arguments: Vec<Expr>,
    /// The rows that count: those that pass an `-If` and have no NULL argument.
    pub condition: Option<Expr>,
    pub span: Span,
    recipe: Recipe,
}

impl PartialEq for Aggregate {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.parameters, &self.arguments, &self.condition)
            == (&other.name, &other.parameters, &other.arguments, &other.condition)
    }
}

fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    all().map(|function| function.names[0])
}

fn resolve(mut name: &str) -> Option<(&'static Function, Suffixes)> {
    let mut suffixes = Suffixes::default();
    loop {
        let upper = name.to_ascii_uppercase();
        match all().find(|function| function.names.iter().any(|known| *known == name || *known == upper)) {
            Some(function) => return Some((function, suffixes)),
            None => name = suffixes.strip(name)?,
        }
    }
}

pub(crate) fn exists(name: &str) -> bool {
    resolve(name).is_some() || Form::of(name).is_some()
}

impl Aggregate {
    /// `parameters` are those of `name(parameters)(arguments)`.
    pub fn bind(written: &str, parameters: &[Expr], mut arguments: Vec<Expr>, span: Span) -> Result<Self> {
        if let Some(form) = Form::of(written) {
            return form.bind(written, parameters, arguments, span);
        }
        if let Some((function, suffixes)) = resolve(written)
            && function.names[0].starts_with("uniq")
        {
            let values = arguments.len().saturating_sub(suffixes.is_conditional.into());
            arguments[..values].iter_mut().for_each(|each| *each = uniq::without_injective_calls(each));
        }
        Self::bind_plain(written, parameters, arguments, span)
    }

    fn bind_plain(written: &str, parameters: &[Expr], mut arguments: Vec<Expr>, span: Span) -> Result<Self> {
        let (function, suffixes) = resolve(written).expect("the binder asks first");
        let (arity, extra) = (&function.arity, usize::from(suffixes.is_conditional));
        check_arity(written, &(arity.start() + extra..=arity.end().saturating_add(extra)), arguments.len())?;
        check_parameter_count(written, &function.parameters, parameters.len())?;
        let mut conditions = arguments.split_off(arguments.len() - extra);
        let as_argument = |error: Error| ErrorCode::IllegalTypeOfArgument.because(&error.message);
        conditions.iter().try_for_each(functions::check_condition).map_err(as_argument)?;
        let nullable: Vec<_> = arguments.iter().filter(|argument| argument.data_type.is_nullable()).collect();
        for &argument in &nullable {
            conditions.push(functions::call("isNotNull", vec![argument.clone()], span)?);
        }

        let values = parameters.iter().map(|each| each.constant_value(&format!("A parameter of {written}")));
        let signature = Signature {
            name: function.names[0],
            types: arguments.iter().map(|argument| argument.data_type.plain().clone()).collect(),
            parameters: values.collect::<Result<_>>()?,
        };
        let recipe = match (function.bind)(&signature) {
            Ok(recipe) if recipe.is_never_null => recipe,
            _ if nullable.iter().any(|argument| argument.data_type.is_null()) => picking::nothing(),
            bound => bound?,
        };
        let recipe = suffixes.apply(recipe, &signature, !nullable.is_empty());
        Ok(Self {
            name: suffixes.name(signature.name),
            parameters: parameters.to_vec(),
            data_type: recipe.result.clone(),
            condition: functions::all_of(conditions)?,
            arguments,
            span,
            recipe,
        })
    }

    /// What it computes from each row: its arguments, then its condition.
    pub fn inputs(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().chain(&self.condition)
    }

    /// The part of ClickHouse's state that every group has from its first row on.
    pub fn state_bytes(&self, profile: &Profile) -> u64 {
        self.recipe.state_bytes
            + if self.name.starts_with("uniq") && !self.name.contains("Exact") && !self.name.contains("Distinct") {
                profile.uniq_state_bytes
            } else {
                0
            }
    }

    pub fn counts_every_row(&self) -> bool {
        self.name == "count" && self.condition.is_none()
    }
}

fn check_parameter_count(name: &str, allowed: &RangeInclusive<usize>, given: usize) -> Result<()> {
    let (code, wanted) = match (allowed.start(), allowed.end()) {
        _ if allowed.contains(&given) => return Ok(()),
        (_, 0) => (ErrorCode::AggregateFunctionDoesntAllowParameters, "no parameters"),
        (_, 1) => (ErrorCode::NumberOfArgumentsDoesntMatch, "at most one parameter"),
        _ => (ErrorCode::NumberOfArgumentsDoesntMatch, "one or more parameters"),
    };
    Err(code.because(format!("{name} takes {wanted} before its arguments")))
}
