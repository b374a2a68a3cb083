//! The numbers that a date or a time is made of.

use chrono::Datelike;

use crate::error::Result;
use crate::expr::Expr;
use crate::functions::{Arguments, Function, strict};
use crate::types::Number::{self, UInt8, UInt16, UInt32, UInt64};
use crate::types::{DataType, Moment, Temporal};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["toYear", "YEAR"], 1..=2, |args| of_date(args, UInt16, |at| at.date().year().into())),
    strict(&["toQuarter", "QUARTER"], 1..=2, |args| of_date(args, UInt8, |at| at.date().quarter().into())),
    strict(&["toMonth", "MONTH"], 1..=2, |args| of_date(args, UInt8, |at| at.date().month().into())),
    strict(&["toDayOfYear", "DAYOFYEAR"], 1..=2, |args| of_date(args, UInt16, |at| at.date().ordinal().into())),
    strict(&["toDayOfMonth", "DAY", "DAYOFMONTH"], 1..=2, |args| of_date(args, UInt8, |at| at.date().day().into())),
    strict(&["toDayOfWeek", "DAYOFWEEK"], 1..=3, |args| by_mode(args, UInt8, day_of_week)),
    strict(&["toHour", "HOUR"], 1..=2, |args| of_time(args, UInt8, Moment::hour)),
    strict(&["toMinute", "MINUTE"], 1..=2, |args| of_time(args, UInt8, Moment::minute)),
    strict(&["toSecond", "SECOND"], 1..=2, |args| of_time(args, UInt8, Moment::second)),
    strict(&["toMillisecond", "MILLISECOND"], 1..=2, |args| of_time(args, UInt16, |at| at.nanosecond / 1_000_000)),
    strict(&["toWeek", "WEEK"], 1..=3, |args| by_mode(args, UInt8, |at, mode| year_and_week(at, mode).1)),
    strict(&["toYearWeek", "YEARWEEK"], 1..=3, |args| {
        by_mode(args, UInt32, |at, mode| {
            let (year, week) = year_and_week(at, mode | NO_WEEK_ZERO);
            year * 100 + week
        })
    }),
    strict(&["toISOWeek"], 1..=2, |args| of_date(args, UInt8, |at| at.date().iso_week().week().into())),
    strict(&["toISOYear"], 1..=2, |args| of_date(args, UInt16, |at| at.date().iso_week().year().into())),
    strict(&["toYYYYMM"], 1..=2, |args| of_date(args, UInt32, |at| date_digits(at) / 100)),
    strict(&["toYYYYMMDD"], 1..=2, |args| of_date(args, UInt32, date_digits)),
    strict(&["toYYYYMMDDhhmmss"], 1..=2, |args| {
        of_date(args, UInt64, |at| ((date_digits(at) * 100 + at.hour()) * 100 + at.minute()) * 100 + at.second())
    }),
    strict(&["toRelativeMonthNum"], 1..=2, |args| of_date(args, UInt32, |at| at.months() + 1)),
    strict(&["toRelativeDayNum"], 1..=2, |args| of_date(args, UInt32, |at| at.day.clamp(0, u16::MAX.into()))),
];

fn of_date(args: Arguments, result: Number, part: fn(Moment) -> i64) -> Result<Expr> {
    args.temporal(0)?;
    args.zone(1)?;
    args.returns_of_moment(0, DataType::Number(result), Box::new(part))
}

fn of_time(args: Arguments, result: Number, part: fn(Moment) -> i64) -> Result<Expr> {
    args.time(0)?;
    of_date(args, result, part)
}

/// The functions of weeks take a mode, and read a string as a time.
fn by_mode(mut args: Arguments, result: Number, part: fn(Moment, i64) -> i64) -> Result<Expr> {
    if *args.plain(0) == DataType::String {
        args.coerce(0, &DataType::Temporal(Temporal::of_scale(Some(3), false)))?;
    }
    let mode = week_mode(&args)?;
    args.returns_of_moment(0, DataType::Number(result), Box::new(move |at| part(at, mode)))
}

/// Checks the arguments `(time, [mode, [zone]])`. An odd mode begins the week on Monday.
pub(super) fn week_mode(args: &Arguments) -> Result<i64> {
    args.temporal(0)?;
    args.zone(2)?;
    match args.len() {
        1 => Ok(0),
        _ if args.integer(1)? != UInt8 => Err(args.illegal()),
        _ => args.constant_integer(1, "The mode"),
    }
}

/// Modes 0 and 1 count from Monday, and modes 0 and 3 from one.
fn day_of_week(at: Moment, mode: i64) -> i64 {
    at.weekday(mode % 4 < 2) + i64::from(matches!(mode % 4, 0 | 3))
}

/// The bit of a mode that gives the days before week 1 to the year before.
const NO_WEEK_ZERO: i64 = 2;

fn year_and_week(at: Moment, mode: i64) -> (i64, i64) {
    // Week 1 is the one that holds this day of January.
    let anchor = match mode % 16 {
        8.. => 1,
        1 | 3 | 4 | 6 => 4,
        _ => 7,
    };
    let start = |year: i64| Moment::at_day(Moment::at_month(12 * year).day + anchor - 1).start_of_week(mode % 2 == 1);
    let mut year = i64::from(at.date().year());
    if mode & NO_WEEK_ZERO != 0 || anchor == 1 {
        year += i64::from(at >= start(year + 1)) - i64::from(at < start(year));
    }
    (year, (at.day - start(year).day).div_euclid(7) + 1)
}

fn date_digits(at: Moment) -> i64 {
    let date = at.date();
    i64::from(date.year()) * 10_000 + i64::from(date.month() * 100 + date.day())
}
