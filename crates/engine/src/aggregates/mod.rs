//! The aggregate functions. Each keeps the states of all groups in columns, and takes a block at a time.

mod counting;
mod picking;

use std::cmp::Ordering;
use std::rc::Rc;

use joinscope_sql::Span;

use self::counting::{Count, Distinct, Sum};
use self::picking::Pick;
use crate::block::Block;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::{self, check_arity};
use crate::types::DataType;

trait Accumulator {
    /// Adds each row to its group, of which there are now `group_count`. No argument is NULL.
    fn update(&mut self, groups: &[u32], group_count: usize, arguments: &[Column]) -> Result<()>;

    /// The bytes that ClickHouse's states for these groups would take.
    fn state_bytes(&self, group_count: usize) -> u64;

    fn finish(&mut self, group_count: usize) -> Result<Column>;
}

type Start = Rc<dyn Fn() -> Box<dyn Accumulator>>;

#[derive(Clone)]
pub(crate) struct Aggregate {
    pub name: String,
    pub data_type: DataType,
    pub arguments: Vec<Expr>,
    /// The rows that count: those that pass an `-If` and have no NULL argument.
    pub condition: Option<Expr>,
    pub span: Span,
    start: Start,
}

impl PartialEq for Aggregate {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.arguments == other.arguments && self.condition == other.condition
    }
}

const NAMES: &[&str] = &["count", "sum", "avg", "min", "max", "any", "argMin", "argMax", "uniqExact", "countDistinct"];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().copied()
}

/// The function's own name, and whether it has the `-If` suffix.
fn resolve(name: &str) -> Option<(&'static str, bool)> {
    let (base, conditional) = name.strip_suffix("If").map_or((name, false), |base| (base, true));
    names().find(|known| known.eq_ignore_ascii_case(base)).map(|known| (known, conditional))
}

pub(crate) fn exists(name: &str) -> bool {
    resolve(name).is_some()
}

impl Aggregate {
    /// `parameters` are those of `name(parameters)(arguments)`.
    pub fn bind(written: &str, _parameters: &[Expr], mut arguments: Vec<Expr>, span: Span) -> Result<Self> {
        let (name, conditional) = resolve(written).expect("the binder asks first");
        let arity = match name {
            "count" => 0..=1,
            "argMin" | "argMax" => 2..=2,
            "uniqExact" | "countDistinct" => 1..=usize::MAX,
            _ => 1..=1,
        };
        let extra = usize::from(conditional);
        check_arity(written, &(arity.start() + extra..=arity.end().saturating_add(extra)), arguments.len())?;
        let mut conditions = arguments.split_off(arguments.len() - extra);
        conditions.iter().try_for_each(functions::check_condition)?;
        let nullable = arguments.iter().any(|argument| argument.data_type.is_nullable());
        for argument in arguments.iter().filter(|argument| argument.data_type.is_nullable()) {
            conditions.push(functions::call("isNotNull", vec![argument.clone()], span)?);
        }

        let first = arguments.first().map_or(DataType::Nothing, |first| first.data_type.plain().clone());
        let pick = |wanted| {
            let data_type = first.nullable_if(nullable);
            (
                data_type.clone(),
                Rc::new(move || Box::new(Pick::new(data_type.clone(), wanted)) as Box<dyn Accumulator>) as Start,
            )
        };
        let (data_type, start): (DataType, Start) = match name {
            "count" => (DataType::UINT64, Rc::new(|| Box::new(Count::default()))),
            "uniqExact" | "countDistinct" => (DataType::UINT64, Rc::new(|| Box::new(Distinct::default()))),
            "sum" | "avg" => {
                let average = name == "avg";
                let illegal = || ErrorCode::IllegalTypeOfArgument.because(format!("{written} cannot take {first}"));
                let total =
                    Sum::total_type(&first).filter(|_| average || first.temporal().is_none()).ok_or_else(illegal)?;
                let data_type = match first.temporal() {
                    Some(_) => first.nullable_if(nullable),
                    None => (if average { &DataType::FLOAT64 } else { &total }).nullable_if(nullable),
                };
                (data_type.clone(), Rc::new(move || Box::new(Sum::new(data_type.clone(), total.clone(), average))))
            }
            "min" | "argMin" => pick(Some(Ordering::Less)),
            "max" | "argMax" => pick(Some(Ordering::Greater)),
            _ => pick(None),
        };
        Ok(Self { name: name.to_owned(), data_type, arguments, condition: functions::all_of(conditions)?, span, start })
    }

    /// Each group's result over one block.
    pub fn per_group(&self, block: &Block, groups: &[u32], group_count: usize) -> Result<Column> {
        let mut running = self.start();
        running.update(
            block,
            &Column::of_numbers(DataType::Number(crate::types::Number::UInt32), groups.to_vec()),
            group_count,
        )?;
        running.finish(group_count)
    }

    pub fn start(&self) -> Running<'_> {
        Running { aggregate: self, accumulator: (self.start)() }
    }
}

pub(crate) struct Running<'a> {
    aggregate: &'a Aggregate,
    accumulator: Box<dyn Accumulator>,
}

impl Running<'_> {
    /// `groups` holds each row's group number.
    pub fn update(&mut self, block: &Block, groups: &Column, group_count: usize) -> Result<()> {
        let counted = self.aggregate.condition.as_ref().map(|condition| condition.evaluate(block)).transpose()?;
        let keep =
            |column: Column| counted.as_ref().map_or(Ok(column.clone()), |counted| column.filter(&counted.truths()));
        let arguments = self.aggregate.arguments.iter().map(|argument| keep(argument.evaluate(block)?));
        self.accumulator.update(keep(groups.clone())?.values(), group_count, &arguments.collect::<Result<Vec<_>>>()?)
    }

    pub fn state_bytes(&self, group_count: usize) -> u64 {
        self.accumulator.state_bytes(group_count)
    }

    pub fn finish(mut self, group_count: usize) -> Result<Column> {
        self.accumulator.finish(group_count)
    }
}
