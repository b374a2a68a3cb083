//! Intervals, and arithmetic on dates and times.

use chrono::Datelike;

use super::moments;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::arithmetic::Operator;
use crate::functions::kernel::{reader, zip};
use crate::functions::{Arguments, Function, call, decimal, strict};
use crate::types::{DataType, Decimal, Moment, Number, Temporal, Unit, power_of_ten};

/// `toIntervalDay`, `addDays` and `subtractDays` for each unit, then the other functions.
macro_rules! functions_with_units {
    ([$($unit:ident)*] $($others:expr,)*) => {
        &[
            $(strict(&[concat!("toInterval", stringify!($unit))], 1..=1, |args| interval(args, Unit::$unit)),)*
            $(strict(&[concat!("add", stringify!($unit), "s")], 2..=3, |args| add(args, Unit::$unit, 1)),)*
            $(strict(&[concat!("subtract", stringify!($unit), "s")], 2..=3, |args| add(args, Unit::$unit, -1)),)*
            $($others,)*
        ]
    };
}

pub(super) const FUNCTIONS: &[Function] = functions_with_units! {
    [Nanosecond Microsecond Millisecond Second Minute Hour Day Week Month Quarter Year]
    strict(&["toInterval"], 2..=2, |args| {
        let unit = args.unit(1, Unit::named)?;
        interval(args, unit)
    }),
    strict(&["addDate", "ADDDATE"], 2..=2, |args| add_interval(args, 1)),
    strict(&["subDate", "SUBDATE"], 2..=2, |args| add_interval(args, -1)),
};

fn interval(args: Arguments, unit: Unit) -> Result<Expr> {
    crate::functions::convert::to(args, DataType::Interval(unit))
}

/// Whether `+` and `-` of this type are for [`operate`].
pub(in crate::functions) fn is_calendar_operand(data_type: &DataType) -> bool {
    data_type.temporal().is_some() || data_type.interval().is_some()
}

pub(in crate::functions) fn operate(mut args: Arguments, operator: Operator) -> Result<Expr> {
    use DataType::{Interval, Temporal, Tuple};
    let direction = match operator {
        Operator::Plus => 1,
        Operator::Minus => -1,
        Operator::Multiply | Operator::Divide => return Err(args.illegal()),
    };
    match (args.plain(0).clone(), args.plain(1).clone(), direction) {
        (Interval(_) | Tuple(_), Interval(_), _) => combine_intervals(args, direction),
        (Interval(_), ..) | (Tuple(_), Temporal(_), _) if direction == 1 => {
            args.exprs.swap(0, 1);
            add_interval(args, direction)
        }
        (_, Interval(_) | Tuple(_), _) => add_interval(args, direction),
        (Temporal(left), Temporal(right), -1) => difference(args, left, right),
        (Temporal(moment), ..) => shift(args, moment, 0, direction),
        (_, Temporal(moment), 1) => shift(args, moment, 1, direction),
        _ => Err(args.illegal()),
    }
}

/// An interval alone, or those of a tuple, which is what intervals of several units add up to.
fn intervals_of(args: &Arguments, index: usize) -> Result<Vec<Expr>> {
    let parts = args.parts(index)?;
    if parts.iter().all(|part| part.data_type.interval().is_some()) { Ok(parts) } else { Err(args.illegal()) }
}

fn combine_intervals(args: Arguments, direction: i64) -> Result<Expr> {
    if args.plain(0) == args.plain(1) {
        let result = args.plain(0).clone();
        return args.returns(result.clone(), move |columns, _| {
            let sums = zip(columns, |left: i64, right| left.wrapping_add(right.wrapping_mul(direction)));
            Ok(Column::of_numbers(result.clone(), sums))
        });
    }
    let mut parts = intervals_of(&args, 0)?;
    parts.push(if direction == 1 { args[1].clone() } else { args.call("negate", [&args[1]])? });
    call("tuple", parts, args.span)
}

fn add_interval(mut args: Arguments, direction: i64) -> Result<Expr> {
    if let Some(unit) = args.plain(1).interval() {
        args.coerce(1, &DataType::INT64)?;
        // Calls with the same name and arguments are taken to be the same, so the name must say the unit.
        let verb = if direction == 1 { "add" } else { "subtract" };
        return args.call(&format!("{verb}{unit}s"), [&args[0], &args[1]]);
    }
    args.temporal(0)?;
    let name = if direction == 1 { "plus" } else { "minus" };
    intervals_of(&args, 1)?.iter().try_fold(args[0].clone(), |moved, part| args.call(name, [&moved, part]))
}

/// A date becomes a time if the unit is less than a day, and a time gains the digits that the unit needs.
fn add(mut args: Arguments, unit: Unit, direction: i64) -> Result<Expr> {
    if args.len() == 3 {
        args.time(0)?;
    } else if *args.plain(0) == DataType::String {
        args.coerce(0, &DataType::Temporal(Temporal::DateTime64 { scale: 3, names_zone: false }))?;
    }
    let from = args.temporal(0)?;
    if args.number(1)?.is_float() {
        args.coerce(1, &DataType::INT64)?;
    }
    let scale = match from {
        _ if from.is_date() && unit < Unit::Second => return Err(args.illegal()),
        Temporal::Date32 => Some(3),
        _ => from.scale().max(Some(unit.scale()).filter(|&scale| scale > 0)),
    };
    let result = match from.is_date() && unit >= Unit::Day {
        true => from,
        false => Temporal::of_scale(scale, from.names_zone() || args.zone(2)?),
    };
    args.coerce(0, &DataType::Temporal(result))?;
    let length = unit.length() * direction;
    args.returns(DataType::Temporal(result), move |columns, rows| {
        let is_wide = result.number().is_signed();
        let moved = if unit.counts_months() || (is_wide && unit >= Unit::Day) {
            let (start, count) = (moments(&columns[0]), reader::<i64>(&columns[1]));
            let moved = (0..rows).map(|row| match unit.counts_months() {
                true => add_months(start(row), count(row).saturating_mul(length)),
                false => add_days(start(row), count(row).saturating_mul(length / Unit::Day.length())),
            });
            moved.map(|moment| moment.ticks(result).max(if is_wide { i64::MIN } else { 0 })).collect()
        } else {
            let step = length / result.nanos_per_tick() as i64;
            let overflows = std::cell::Cell::new(false);
            let moved = zip(columns, |ticks: i64, count| {
                let (distance, too_far) = count.overflowing_mul(step);
                let (moved, too_late) = ticks.overflowing_add(distance);
                overflows.set(overflows.get() | too_far | too_late);
                moved
            });
            if overflows.get() && unit < Unit::Second {
                return Err(ErrorCode::DecimalOverflow.because(format!("This overflows {result}")));
            }
            moved
        };
        Ok(Column::narrowed(DataType::Temporal(result), moved))
    })
}

fn add_days(start: Moment, days: i64) -> Moment {
    Moment { day: start.day.saturating_add(days), ..start }.within_calendar()
}

/// A day that the new month lacks becomes its last.
fn add_months(start: Moment, months: i64) -> Moment {
    let first = Moment::at_month(start.months().saturating_add(months));
    let day_of_month = start.date().day0().min(u32::from(first.date().num_days_in_month()) - 1);
    Moment { day: first.day + i64::from(day_of_month), ..start }
}

/// Moves the argument at `position` by whole days if it is a date, and by whole seconds if a time. It wraps around.
fn shift(args: Arguments, moment: Temporal, position: usize, direction: i64) -> Result<Expr> {
    args.number(1 - position)?;
    let step = direction * power_of_ten(moment.scale().unwrap_or(0)) as i64;
    args.returns(DataType::Temporal(moment), move |columns, _| {
        let ordered = [columns[position].clone(), columns[1 - position].clone()];
        let moved = zip(&ordered, |ticks: i64, steps| ticks.wrapping_add(steps.wrapping_mul(step)));
        Ok(Column::narrowed(DataType::Temporal(moment), moved))
    })
}

/// In days or in seconds. ClickHouse has none for Date32.
fn difference(args: Arguments, left: Temporal, right: Temporal) -> Result<Expr> {
    match (left, right, left.scale().max(right.scale())) {
        (Temporal::Date, Temporal::Date, _) | (Temporal::DateTime { .. }, Temporal::DateTime { .. }, _) => {
            let result = DataType::Number(Number::Int32);
            args.returns(result.clone(), move |columns, _| {
                Ok(Column::narrowed(result.clone(), zip(columns, i64::wrapping_sub)))
            })
        }
        (.., Some(scale)) if !left.is_date() && !right.is_date() => {
            decimal::compute(args, Operator::Minus, Decimal { precision: 18, scale })
        }
        _ => Err(args.illegal()),
    }
}
