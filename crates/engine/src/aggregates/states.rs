//! States as values: `-State` gives them and `-Merge` takes them.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{Literal, TypeArgument};

use super::accumulator::{Accumulator, Growth, Holding, Targets};
use super::{Aggregate, Recipe, resolve};
use crate::block::ColumnId;
use crate::column::{Column, Quoting};
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions;
use crate::types::{DataType, State};

/// Those whose result is their whole state.
const SIMPLE: &[&str] = &["any", "anyLast", "max", "min", "sum"];
const OTHER_SIMPLE_STARTS: &[&str] = &["any", "group", "maxMap", "minMap", "sumMap"];

/// The suffixes that follow a function's others.
#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    inner: &'a str,
    merges: bool,
    gives_state: bool,
    is_simple: bool,
    is_conditional: bool,
}

impl<'a> Form<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        let mut inner = name;
        let mut strip = |suffix| inner.strip_suffix(suffix).map(|rest| inner = rest).is_some();
        let (is_conditional, is_simple) = (strip("If"), strip("SimpleState"));
        let (gives_state, merges) = (!is_simple && strip("State"), !is_simple && strip("Merge"));
        let form = Self { inner, merges, gives_state, is_simple, is_conditional };
        ((merges || gives_state || is_simple) && resolve(inner).is_some()).then_some(form)
    }

    pub fn bind(self, written: &str, parameters: &[Expr], mut arguments: Vec<Expr>, span: Span) -> Result<Aggregate> {
        if self.merges || arguments.is_empty() {
            let count = usize::from(self.merges) + usize::from(self.is_conditional);
            functions::check_arity(written, &(count..=count), arguments.len())?;
        }
        let mut conditions = arguments.split_off(arguments.len() - usize::from(self.is_conditional));
        conditions.iter().try_for_each(functions::check_condition)?;
        let mut aggregate = match self.merges {
            true => self.merge(parameters, &arguments[0])?,
            false => self.gather(parameters, arguments, span)?,
        };
        conditions.extend(aggregate.condition.take());
        Ok(Aggregate { condition: functions::all_of(conditions)?, span, ..aggregate })
    }

    fn gather(self, parameters: &[Expr], arguments: Vec<Expr>, span: Span) -> Result<Aggregate> {
        // After `-StateIf`, ClickHouse leaves Nullable out of the state.
        let type_of = |each: &Expr| match self.is_conditional {
            true => each.data_type.plain().clone(),
            false => each.data_type.without_low_cardinality().clone(),
        };
        let types: Vec<_> = arguments.iter().map(type_of).collect();
        let bound = Aggregate::bind_plain(self.inner, parameters, arguments, span)?;
        if self.is_simple {
            return check_simple(&bound.name).map(|()| bound);
        }
        let (unbound, state) = over_types(self.inner, parameters, &types)?;
        Ok(Aggregate { recipe: unbound.recipe, ..bound }.giving(state))
    }

    fn merge(self, parameters: &[Expr], states: &Expr) -> Result<Aggregate> {
        let illegal = || {
            let (name, found) = (self.inner, &states.data_type);
            ErrorCode::IllegalTypeOfArgument.because(format!("{name}Merge needs what {name}State gives, not {found}"))
        };
        let DataType::State(given) = &states.data_type else { return Err(illegal()) };
        let (unbound, state) = over_types(self.inner, parameters, &given.arguments)?;
        if !state.is_alike(given) {
            return Err(illegal());
        }
        let merging = unbound.merging(states.clone());
        Ok(if self.gives_state { merging.giving(state) } else { merging })
    }
}

/// The function over columns that are not there, and the type of its states.
fn over_types(name: &str, parameters: &[Expr], types: &[DataType]) -> Result<(Aggregate, State)> {
    let Some((_, suffixes)) = resolve(name) else {
        let error = ErrorCode::UnknownAggregateFunction.because(format!("Joinscope has no aggregate function {name}"));
        return Err(error.suggesting(name, super::names()));
    };
    let arguments = types.iter().map(|each| Expr::column(ColumnId(0), each.clone())).collect();
    let aggregate = Aggregate::bind_plain(name, parameters, arguments, Span::default())?;
    let function = [aggregate.name.as_str(), if suffixes.is_conditional { "If" } else { "" }].concat();
    let state = State { function, arguments: types.to_vec(), ..aggregate.state_type()? };
    Ok((aggregate, state))
}

fn over_written(name: &str, parameters: &[String], types: &[DataType]) -> Result<(Aggregate, State)> {
    let number = |text: &String| {
        let data_type = if text.parse::<i64>().is_ok() { DataType::INT64 } else { DataType::FLOAT64 };
        Column::of_string(text).cast(&data_type).map(Expr::constant)
    };
    over_types(name, &parameters.iter().map(number).collect::<Result<Vec<_>>>()?, types)
}

/// The function's name, its parameters and the types of its arguments.
fn parts(arguments: &[TypeArgument]) -> Result<(&str, Vec<String>, Vec<DataType>)> {
    let wrong = || ErrorCode::BadArguments.because("This type takes a function and then types, as in (sum, UInt64)");
    let ([TypeArgument::Literal(Literal::Integer(_)), TypeArgument::Type(function), types @ ..]
    | [TypeArgument::Type(function), types @ ..]) = arguments
    else {
        return Err(wrong());
    };
    let types = types.iter().map(|each| match each {
        TypeArgument::Type(name) => DataType::from_name(name),
        _ => Err(wrong()),
    });
    Ok((&function.name, function.arguments.iter().map(ToString::to_string).collect(), types.collect::<Result<_>>()?))
}

/// `AggregateFunction(arguments)`.
pub(crate) fn state_type(arguments: &[TypeArgument]) -> Result<DataType> {
    let (name, parameters, types) = parts(arguments)?;
    over_written(name, &parameters, &types).map(|(_, state)| DataType::State(Rc::new(state)))
}

/// `SimpleAggregateFunction(arguments)`: the function, and the type that its values have and act as.
pub(crate) fn simple_type(arguments: &[TypeArgument]) -> Result<(String, DataType)> {
    let (name, parameters, mut types) = parts(arguments)?;
    let wraps = name == "sumWithOverflow";
    if resolve(name).is_none() && OTHER_SIMPLE_STARTS.iter().any(|start| name.starts_with(start)) {
        return Err(Error::unsupported(format_args!("SimpleAggregateFunction of {name}")));
    }
    let (aggregate, _) = over_written(if wraps { "sum" } else { name }, &parameters, &types)?;
    check_simple(&aggregate.name)?;
    if !wraps && !aggregate.data_type.is_alike(&types[0]) {
        let message = format!("{name} gives {}, so the column must have that type", aggregate.data_type);
        return Err(ErrorCode::BadArguments.because(message));
    }
    Ok((if wraps { name.to_owned() } else { aggregate.name }, types.remove(0)))
}

fn check_simple(name: &str) -> Result<()> {
    match SIMPLE.contains(&name) {
        true => Ok(()),
        false => Err(ErrorCode::BadArguments
            .because(format!("The state of {name} is more than its result. Use AggregateFunction and -State"))),
    }
}

impl Aggregate {
    /// `-Merge` of whichever function made `states`, or `-MergeState`.
    pub fn of_states(states: &Expr, state: &State, gives_state: bool) -> Result<Self> {
        let merging = over_written(&state.function, &state.parameters, &state.arguments)?.0.merging(states.clone());
        Ok(if gives_state { merging.giving(state.clone()) } else { merging })
    }

    /// The same call with `-State`.
    pub fn state(&self) -> Result<Self> {
        Ok(self.clone().giving(self.state_type()?))
    }

    /// Gives this call's result from what [`Self::state`] gave.
    pub fn merging(&self, states: Expr) -> Self {
        let start = self.recipe.start.clone();
        let recipe = Recipe::new(self.data_type.clone(), self.recipe.state_bytes, move || Staged {
            inner: start(),
            takes_states: true,
        });
        Self { name: format!("{}Merge", self.name), arguments: vec![states], condition: None, recipe, ..self.clone() }
    }

    fn giving(self, state: State) -> Self {
        let (start, data_type) = (self.recipe.start.clone(), DataType::State(Rc::new(state)));
        let recipe = Recipe::new(data_type.clone(), self.recipe.state_bytes, move || Staged {
            inner: start(),
            takes_states: false,
        });
        Self { name: format!("{}State", self.name), data_type, recipe, ..self }
    }

    fn state_type(&self) -> Result<State> {
        let text = |each: &Expr| Ok(each.constant_value("A parameter")?.text(0, Quoting::Raw));
        Ok(State {
            function: self.name.clone(),
            parameters: self.parameters.iter().map(text).collect::<Result<_>>()?,
            arguments: self.arguments.iter().map(|each| each.data_type.clone()).collect(),
            held: [self.start().states(0)?.data_type],
        })
    }
}

struct Staged {
    inner: Box<dyn Accumulator>,
    /// Otherwise it gives them.
    takes_states: bool,
}

impl Accumulator for Staged {
    fn resize(&mut self, group_count: usize) {
        self.inner.resize(group_count);
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        match self.takes_states {
            true => self.inner.merge(&targets.groups(), &arguments[0].fields()[0]),
            false => self.inner.add(targets, arguments),
        }
    }

    fn states(&mut self) -> Result<Column> {
        self.inner.states()
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        self.inner.merge(groups, states)
    }

    fn results(&mut self) -> Result<Column> {
        if self.takes_states { self.inner.results() } else { Ok(Column::of_tuples(vec![self.inner.states()?])) }
    }

    fn growth(&self) -> Option<Growth> {
        self.inner.growth()
    }

    fn holding(&self, group: u32) -> Option<Holding> {
        self.inner.holding(group)
    }
}
