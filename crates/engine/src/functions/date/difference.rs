//! The distance between two dates or times, in any unit.

use chrono::Datelike;

use super::moments;
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Moment, Unit};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["dateDiff", "DATEDIFF", "DATE_DIFF", "timestampDiff", "TIMESTAMP_DIFF"], 3..=4, |args| {
        distance(args, |start, end, unit| ordinal(end, unit).wrapping_sub(ordinal(start, unit)))
    }),
    strict(&["age", "AGE"], 3..=4, |args| distance(args, whole_units)),
    strict(&["timeDiff", "TIMEDIFF"], 2..=2, |args| {
        args.call("dateDiff", [&Expr::constant(Column::of_string("second")), &args[0], &args[1]])
    }),
];

fn distance(args: Arguments, between: fn(Moment, Moment, Unit) -> i64) -> Result<Expr> {
    args.temporal(1)?;
    args.temporal(2)?;
    args.zone(3)?;
    let unit = args.unit(0, unit_in_any_spelling)?;
    args.returns(DataType::INT64, move |columns, rows| {
        let (start, end) = (moments(&columns[1]), moments(&columns[2]));
        Ok(Column::narrowed(DataType::INT64, (0..rows).map(|row| between(start(row), end(row), unit)).collect()))
    })
}

fn unit_in_any_spelling(name: &str) -> Option<Unit> {
    Some(match name.to_ascii_lowercase().as_str() {
        "ns" => Unit::Nanosecond,
        "us" | "u" => Unit::Microsecond,
        "ms" => Unit::Millisecond,
        "ss" | "s" => Unit::Second,
        "mi" | "n" => Unit::Minute,
        "hh" | "h" => Unit::Hour,
        "dd" | "d" => Unit::Day,
        "wk" | "ww" => Unit::Week,
        "mm" | "m" => Unit::Month,
        "qq" | "q" => Unit::Quarter,
        "yyyy" | "yy" => Unit::Year,
        name => Unit::named(name.strip_suffix('s').unwrap_or(name))?,
    })
}

/// Numbers the units in turn, so that a difference counts the boundaries crossed. Weeks begin on Monday.
fn ordinal(moment: Moment, unit: Unit) -> i64 {
    match unit {
        _ if unit.counts_months() => moment.months() / unit.length(),
        Unit::Week => (moment.start_of_week(true).day + 7) / 7,
        _ if unit >= Unit::Second => moment.seconds().div_euclid(unit.length() / Unit::Second.length()),
        _ => moment.nanos().div_euclid(unit.length().into()) as i64,
    }
}

fn whole_units(start: Moment, end: Moment, unit: Unit) -> i64 {
    if !unit.counts_months() {
        return ((end.nanos() - start.nanos()) / i128::from(unit.length())) as i64;
    }
    let (early, late) = (start.min(end), start.max(end));
    let within_month = |moment: Moment| Moment { day: moment.date().day().into(), ..moment };
    let months = late.months() - early.months() - i64::from(within_month(late) < within_month(early));
    months / unit.length() * if start < end { 1 } else { -1 }
}
