//! Rounding a date or a time down to the start of a period.

use chrono::Datelike;

use super::parts::week_mode;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Moment, Temporal, Unit};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["toStartOfYear"], 1..=2, |args| to_start(args, 1, Unit::Year)),
    strict(&["toStartOfQuarter"], 1..=2, |args| to_start(args, 1, Unit::Quarter)),
    strict(&["toStartOfMonth"], 1..=2, |args| to_start(args, 1, Unit::Month)),
    strict(&["toStartOfWeek"], 1..=3, |args| week_day(args, 0)),
    strict(&["toMonday"], 1..=2, |args| to_start(args, 1, Unit::Week)),
    strict(&["toStartOfDay"], 1..=2, |args| to_start(args, 1, Unit::Day)),
    strict(&["toStartOfHour"], 1..=2, |args| to_start(args, 1, Unit::Hour)),
    strict(&["timeSlot"], 1..=2, |args| to_start(args, 30, Unit::Minute)),
    strict(&["toStartOfFifteenMinutes"], 1..=2, |args| to_start(args, 15, Unit::Minute)),
    strict(&["toStartOfTenMinutes"], 1..=2, |args| to_start(args, 10, Unit::Minute)),
    strict(&["toStartOfFiveMinutes", "toStartOfFiveMinute"], 1..=2, |args| to_start(args, 5, Unit::Minute)),
    strict(&["toStartOfMinute"], 1..=2, |args| to_start(args, 1, Unit::Minute)),
    strict(&["toStartOfSecond"], 1..=2, |args| to_start(args, 1, Unit::Second)),
    strict(&["toStartOfMillisecond"], 1..=2, |args| to_start(args, 1, Unit::Millisecond)),
    strict(&["toStartOfMicrosecond"], 1..=2, |args| to_start(args, 1, Unit::Microsecond)),
    strict(&["toStartOfNanosecond"], 1..=2, |args| to_start(args, 1, Unit::Nanosecond)),
    strict(&["toStartOfISOYear"], 1..=2, |args| {
        to_day(args, |at| {
            let january = Moment::at_month(12 * i64::from(at.date().iso_week().year()));
            Moment::at_day(january.day + 3).start_of_week(true)
        })
    }),
    strict(&["toStartOfInterval", "TIME_BUCKET", "DATE_BIN"], 2..=4, to_start_of_interval),
    strict(&["dateTrunc", "DATE_TRUNC"], 2..=3, date_trunc),
    strict(&["toLastDayOfMonth", "LAST_DAY"], 1..=2, |args| {
        to_day(args, |at| {
            Moment::at_day(Moment::at_month(at.months()).day + i64::from(at.date().num_days_in_month()) - 1)
        })
    }),
    strict(&["toLastDayOfWeek"], 1..=3, |args| week_day(args, 6)),
];

/// The start of the period of `count` units that holds `at`. Years count from 0, months from 1900, hours from midnight,
/// weeks from the first Monday of 1970, and all else from 1970.
fn start_of(at: Moment, count: i64, unit: Unit) -> Moment {
    let down = |value: i64, origin: i64, length: i64| {
        value.saturating_sub(value.saturating_sub(origin).rem_euclid(count.saturating_mul(length)))
    };
    match unit {
        Unit::Year => Moment::at_month(down(at.months(), 0, 12)),
        Unit::Quarter | Unit::Month => Moment::at_month(down(at.months(), 1900 * 12, unit.length())),
        Unit::Week => Moment::at_day(down(at.day, 4, 7)),
        Unit::Day => Moment::at_day(down(at.day, 0, 1)),
        Unit::Hour => Moment { second_of_day: down(at.second_of_day, 0, 3600), nanosecond: 0, ..at },
        Unit::Minute => Moment::at_second(down(at.seconds(), 0, 60)),
        Unit::Second => Moment::at_second(down(at.seconds(), 0, 1)),
        Unit::Millisecond | Unit::Microsecond | Unit::Nanosecond => {
            let nanos = at.nanos() - at.nanos().rem_euclid(i128::from(count) * i128::from(unit.length()));
            let second = i128::from(Unit::Second.length());
            Moment { nanosecond: nanos.rem_euclid(second) as i64, ..Moment::at_second(nanos.div_euclid(second) as i64) }
        }
    }
}

/// A moment outside the range of the result becomes the nearest within it.
fn rounded(
    args: Arguments,
    index: usize,
    result: Temporal,
    round: impl Fn(Moment) -> Moment + 'static,
) -> Result<Expr> {
    let [least, most] =
        [i128::MIN, i128::MAX].map(|end| result.saturate(end).clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    let ticks = move |at| round(at).ticks(result).clamp(least, most);
    args.returns_of_moment(index, DataType::Temporal(result), Box::new(ticks))
}

/// Checks that the argument is fine enough to have periods of `unit`.
fn divisible(args: &Arguments, index: usize, unit: Unit) -> Result<Temporal> {
    let from = if unit < Unit::Day { args.time(index)? } else { args.temporal(index)? };
    if unit < Unit::Second && from.scale().is_none() { Err(args.illegal()) } else { Ok(from) }
}

/// These give the narrow types, whatever they take, except that only a DateTime64 has parts of a second to drop.
fn to_start(args: Arguments, count: i64, unit: Unit) -> Result<Expr> {
    let from = divisible(&args, 0, unit)?;
    let names_zone = args.zone(1)? || from.names_zone();
    let result = match from.scale() {
        _ if unit > Unit::Day => return to_day(args, move |at| start_of(at, count, unit)),
        _ if unit > Unit::Second => Temporal::DateTime { names_zone },
        Some(scale) => Temporal::DateTime64 { scale: scale.max(unit.scale()), names_zone },
        None => return Err(args.illegal()),
    };
    rounded(args, 0, result, move |at| start_of(at, count, unit))
}

fn to_day(args: Arguments, round: impl Fn(Moment) -> Moment + 'static) -> Result<Expr> {
    if args.temporal(0)?.is_date() & args.zone(1)? {
        return Err(args.illegal());
    }
    rounded(args, 0, Temporal::Date, round)
}

fn week_day(args: Arguments, days_after_start: i64) -> Result<Expr> {
    let from_monday = week_mode(&args)? % 2 == 1;
    rounded(args, 0, Temporal::Date, move |at| Moment::at_day(at.start_of_week(from_monday).day + days_after_start))
}

fn to_start_of_interval(args: Arguments) -> Result<Expr> {
    let unit = args.plain(1).interval().ok_or_else(|| args.illegal())?;
    if args.len() > 2 && args.plain(2).temporal().is_some() {
        return Err(Error::unsupported("an origin in toStartOfInterval"));
    }
    let from = divisible(&args, 0, unit)?;
    let names_zone = args.zone(2)? || from.names_zone();
    let count = args.constant(1, "The interval")?.values::<i64>()[0];
    if count <= 0 {
        return Err(ErrorCode::ArgumentOutOfBound.because("The interval must be positive"));
    }
    let scale = from.scale().map(|scale| scale.max(unit.scale()));
    let result = if from.is_date() { from } else { Temporal::of_scale(scale, names_zone) };
    rounded(args, 0, result, move |at| start_of(at, count, unit))
}

fn date_trunc(args: Arguments) -> Result<Expr> {
    let unit = args.unit(0, Unit::named)?;
    let from = divisible(&args, 1, unit)?;
    let (names_zone, is_wide) = (args.zone(2)? || from.names_zone(), from.number().is_signed());
    let result = match unit > Unit::Day {
        true if is_wide => Temporal::Date32,
        true => Temporal::Date,
        false => Temporal::of_scale(is_wide.then(|| unit.scale()), names_zone),
    };
    rounded(args, 1, result, move |at| start_of(at, 1, unit))
}
