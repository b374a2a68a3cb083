//! Aggregates that add up: count, sum, avg, and the variance and its root.

use joinscope_kernels::groups;

use super::accumulator::{Accumulator, Targets, combine};
use super::{Function, Recipe, Signature, plain};
use crate::column::Column;
use crate::error::Result;
use crate::types::{DataType, Decimal, Native, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    plain(&["count", "COUNT"], 0..=1, |_| Ok(rows())),
    plain(&["sum", "SUM"], 1..=1, sum),
    plain(&["avg", "AVG"], 1..=1, average),
    plain(&["varPop", "VAR_POP"], 1..=1, |call| spread(call, 0.0, |variance| variance)),
    plain(&["varSamp", "VAR_SAMP"], 1..=1, |call| spread(call, 1.0, |variance| variance)),
    plain(&["stddevPop", "STDDEV_POP", "STD"], 1..=1, |call| spread(call, 0.0, f64::sqrt)),
    plain(&["stddevSamp", "STDDEV_SAMP", "STDDEV"], 1..=1, |call| spread(call, 1.0, f64::sqrt)),
];

pub(super) fn rows() -> Recipe {
    Recipe::new(DataType::UINT64, 8, || Count(Vec::new())).never_null()
}

fn sum(call: &Signature) -> Result<Recipe> {
    total(&call.types[0]).filter(|_| call.types[0].temporal().is_none()).ok_or_else(|| call.illegal())
}

/// Integer totals wrap at 64 bits, in an average too. Dates and times add up as their ticks.
fn total(argument: &DataType) -> Option<Recipe> {
    let decimal = |scale| DataType::Decimal(Decimal { precision: Decimal::MAX_PRECISION, scale });
    Some(match argument {
        DataType::Decimal(own) => adding::<i128>(decimal(own.scale), Column::clone),
        DataType::Temporal(_) => adding::<i128>(decimal(0), Column::clone),
        _ if argument.is_float() => adding::<f64>(DataType::FLOAT64, Column::clone),
        _ => adding::<u64>(DataType::Number(Number::integer(argument.number_or_enum()?.is_signed(), 8)), Column::clone),
    })
}

fn average(call: &Signature) -> Result<Recipe> {
    let argument = &call.types[0];
    let total = total(argument).filter(|_| !matches!(argument, DataType::Enum(_))).ok_or_else(|| call.illegal())?;
    let is_time = argument.temporal().is_some();
    let result = if is_time { argument.clone() } else { DataType::FLOAT64 };
    Ok(combine(vec![total, rows()], result.clone(), move |parts| {
        let (totals, counts) = (parts[0].as_floats(), parts[1].as_floats());
        let means = totals.iter().zip(counts.iter()).map(|(total, count)| total / count);
        Ok(Column::narrowed(
            result.clone(),
            means.map(|mean| if is_time { mean.round_ties_even() } else { mean }).collect(),
        ))
    }))
}

/// From the sums of the values and of their squares, as ClickHouse does. A Float32 is computed in 32 bits throughout.
fn spread(call: &Signature, lost_degrees: f64, finish: fn(f64) -> f64) -> Result<Recipe> {
    let argument = &call.types[0];
    if argument.number_or_enum().is_none() && argument.decimal().is_none() {
        return Err(call.illegal());
    }
    let is_narrow = argument.number() == Some(Number::Float32);
    let result = if is_narrow { argument.clone() } else { DataType::FLOAT64 };
    let moment =
        |term| if is_narrow { adding::<f32>(result.clone(), term) } else { adding::<f64>(result.clone(), term) };
    let parts = vec![
        rows(),
        moment(|values| Column::narrowed(DataType::FLOAT64, values.as_floats().into_owned())),
        moment(|values| Column::narrowed(DataType::FLOAT64, values.as_floats().iter().map(|x| x * x).collect())),
    ];
    let round = move |value: f64| if is_narrow { f64::from(value as f32) } else { value };
    Ok(combine(parts, result.clone(), move |parts| {
        let [counts, sums, squares] = [0, 1, 2].map(|part| parts[part].as_floats());
        let variance = |group: usize| {
            let deviation = round(squares[group] - round(round(sums[group] * sums[group]) / counts[group]));
            match round(deviation / (counts[group] - lost_degrees)) {
                _ if counts[group] <= lost_degrees => f64::NAN,
                ..0.0 => 0.0,
                variance => variance,
            }
        };
        Ok(Column::narrowed(result.clone(), (0..counts.len()).map(variance).map(finish).collect()))
    }))
}

struct Count(Vec<u64>);

impl Accumulator for Count {
    fn resize(&mut self, group_count: usize) {
        self.0.resize(group_count, 0);
    }

    fn add(&mut self, targets: Targets, _: &[Column]) -> Result<()> {
        let counts = self.0.as_mut_slice();
        match targets {
            Targets::Only(rows) => counts[0] += rows as u64,
            Targets::Each(groups) => groups::count(counts, groups),
        }
        Ok(())
    }

    fn states(&mut self) -> Result<Column> {
        Ok(Column::of_numbers(DataType::UINT64, self.0.clone()))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        groups::add_u64(&mut self.0, groups, states.values());
        Ok(())
    }

    fn results(&mut self) -> Result<Column> {
        self.states()
    }
}

trait Addend: Native {
    fn plus(self, other: Self) -> Self;

    /// In sixteen interleaved sums, as ClickHouse does it. For floats the order decides the last digits.
    fn add_all(self, terms: &Column) -> Self {
        let values = terms.widened::<Self>();
        let (rounds, rest) = values.as_chunks::<16>();
        let mut partial = [Self::default(); 16];
        for round in rounds {
            partial.iter_mut().zip(round).for_each(|(sum, &value)| *sum = sum.plus(value));
        }
        partial.into_iter().fold(self, Self::plus).plus(rest.iter().copied().fold(Self::default(), Self::plus))
    }

    fn add_each(totals: &mut [Self], groups: &[u32], terms: &Column) {
        for (&group, &value) in groups.iter().zip(terms.widened::<Self>().iter()) {
            totals[group as usize] = totals[group as usize].plus(value);
        }
    }
}

/// The commonest types are added without a wider copy.
impl Addend for u64 {
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn add_all(self, terms: &Column) -> Self {
        self.plus(match terms.data_type.number() {
            Some(Number::UInt32) => groups::sum_u32(terms.values()),
            _ => groups::sum_u64(&terms.widened()),
        })
    }

    fn add_each(totals: &mut [Self], groups: &[u32], terms: &Column) {
        match terms.data_type.number() {
            Some(Number::UInt32) => groups::add_u32(totals, groups, terms.values()),
            Some(Number::Int32) => groups::add_i32(totals, groups, terms.values()),
            _ => groups::add_u64(totals, groups, &terms.widened()),
        }
    }
}

impl Addend for f64 {
    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn add_each(totals: &mut [Self], groups: &[u32], terms: &Column) {
        groups::add_f64(totals, groups, &terms.widened());
    }
}

impl Addend for f32 {
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

impl Addend for i128 {
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

/// `term` makes what is added from the argument.
fn adding<T: Addend>(result: DataType, term: fn(&Column) -> Column) -> Recipe {
    Recipe::new(result.clone(), size_of::<T>() as u64, move || Sum::<T> {
        result: result.clone(),
        term,
        totals: vec![],
    })
}

struct Sum<T> {
    result: DataType,
    term: fn(&Column) -> Column,
    totals: Vec<T>,
}

impl<T: Addend> Accumulator for Sum<T> {
    fn resize(&mut self, group_count: usize) {
        self.totals.resize(group_count, T::default());
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        let terms = (self.term)(&arguments[0]);
        match targets {
            Targets::Only(_) => self.totals[0] = self.totals[0].add_all(&terms),
            Targets::Each(groups) => T::add_each(&mut self.totals, groups, &terms),
        }
        Ok(())
    }

    fn states(&mut self) -> Result<Column> {
        Ok(Column::narrowed(self.result.clone(), self.totals.clone()))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        T::add_each(&mut self.totals, groups, states);
        Ok(())
    }

    fn results(&mut self) -> Result<Column> {
        self.states()
    }
}
