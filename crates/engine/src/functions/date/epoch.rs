//! Dates and times to and from numbers: Unix timestamps, snowflake ids, and calendar fields.

use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::convert::to;
use crate::functions::kernel::reader;
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Moment, Number, Temporal, power_of_ten};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["toUnixTimestamp"], 1..=2, to_unix_timestamp),
    strict(&["toUnixTimestamp64Second"], 1..=1, |args| to_ticks(args, 0)),
    strict(&["toUnixTimestamp64Milli"], 1..=1, |args| to_ticks(args, 3)),
    strict(&["toUnixTimestamp64Micro"], 1..=1, |args| to_ticks(args, 6)),
    strict(&["toUnixTimestamp64Nano"], 1..=1, |args| to_ticks(args, 9)),
    strict(&["fromUnixTimestamp", "FROM_UNIXTIME"], 1..=3, from_unix_timestamp),
    strict(&["fromUnixTimestamp64Second"], 1..=2, |args| from_ticks(args, 0)),
    strict(&["fromUnixTimestamp64Milli"], 1..=2, |args| from_ticks(args, 3)),
    strict(&["fromUnixTimestamp64Micro"], 1..=2, |args| from_ticks(args, 6)),
    strict(&["fromUnixTimestamp64Nano"], 1..=2, |args| from_ticks(args, 9)),
    strict(&["dateTimeToSnowflakeID"], 1..=2, |args| to_snowflake(args, false)),
    strict(&["dateTime64ToSnowflakeID"], 1..=2, |args| to_snowflake(args, true)),
    strict(&["snowflakeIDToDateTime"], 1..=3, |args| from_snowflake(args, None)),
    strict(&["snowflakeIDToDateTime64"], 1..=3, |args| from_snowflake(args, Some(3))),
    strict(&["makeDate", "MAKEDATE"], 2..=3, |args| make(args, Temporal::Date)),
    strict(&["makeDate32", "MAKEDATE32"], 2..=3, |args| make(args, Temporal::Date32)),
    strict(&["makeDateTime", "MAKEDATETIME"], 6..=7, |args| {
        let names_zone = args.zone(6)?;
        make(args, Temporal::DateTime { names_zone })
    }),
    strict(&["toTimezone", "toTimeZone"], 2..=2, |args| {
        let result = Temporal::of_scale(args.time(0)?.scale(), args.zone(1)?);
        to(args, DataType::Temporal(result))
    }),
];

/// The bits of a snowflake id below its milliseconds, for a machine and a counter.
const SNOWFLAKE_LOW_BITS: u32 = 22;

fn to_unix_timestamp(mut args: Arguments) -> Result<Expr> {
    args.zone(1)?;
    if args.plain(0).is_text() || args.plain(0).temporal().is_some_and(Temporal::is_date) {
        args.coerce(0, &DataType::Temporal(Temporal::DateTime { names_zone: false }))?;
    }
    to(args, DataType::Number(Number::UInt32))
}

/// A DateTime64 in units of 10^-scale seconds, cut towards zero.
fn rescaled(times: &Column, scale: u8) -> Result<Vec<i64>> {
    let own = times.data_type.scale().unwrap_or(0);
    let factor = power_of_ten(scale.abs_diff(own)) as i64;
    let rescale = |&ticks: &i64| if scale < own { Some(ticks / factor) } else { ticks.checked_mul(factor) };
    let all = times.widened().iter().map(rescale).collect::<Option<_>>();
    all.ok_or_else(|| ErrorCode::DecimalOverflow.because("This timestamp overflows Int64"))
}

fn to_ticks(args: Arguments, scale: u8) -> Result<Expr> {
    args.temporal(0)?.scale().ok_or_else(|| args.illegal())?;
    args.returns(DataType::INT64, move |columns, _| {
        Ok(Column::of_numbers(DataType::INT64, rescaled(&columns[0], scale)?))
    })
}

fn from_ticks(args: Arguments, scale: u8) -> Result<Expr> {
    args.integer(0)?;
    let result = DataType::Temporal(Temporal::of_scale(Some(scale), args.zone(1)?));
    args.returns(result.clone(), move |columns, _| Ok(columns[0].cast(&DataType::INT64)?.retyped(&result)))
}

/// With a format, it gives the time as text.
fn from_unix_timestamp(mut args: Arguments) -> Result<Expr> {
    let time = DataType::Temporal(Temporal::of_scale((args.len() > 1).then_some(0), false));
    if args.len() == 1 || args.temporal(0).is_err() {
        args.integer(0)?;
        args.coerce(0, &time)?;
    }
    if args.len() == 1 { to(args, time) } else { super::format::format_date_time(args) }
}

/// The milliseconds since 1970 at which the ids begin.
fn snowflake_epoch(args: &Arguments) -> Result<i64> {
    match args.len() {
        1 => Ok(0),
        _ if args.integer(1)?.is_signed() => Err(args.illegal()),
        _ => args.constant_integer(1, "The epoch"),
    }
}

fn to_snowflake(args: Arguments, takes_scale: bool) -> Result<Expr> {
    if args.time(0)?.scale().is_some() != takes_scale {
        return Err(args.illegal());
    }
    let epoch = snowflake_epoch(&args)?;
    args.returns(DataType::UINT64, move |columns, _| {
        let millis_per_tick = 1000.0 / power_of_ten(columns[0].data_type.scale().unwrap_or(0)) as f64;
        let ticks = columns[0].widened::<f64>();
        let millis = ticks.iter().map(|ticks| (ticks * millis_per_tick).round() as i64);
        let ids = millis.map(|ms| (ms.wrapping_sub(epoch) as u64) << SNOWFLAKE_LOW_BITS);
        Ok(Column::of_numbers(DataType::UINT64, ids.collect::<Vec<_>>()))
    })
}

fn from_snowflake(args: Arguments, scale: Option<u8>) -> Result<Expr> {
    if *args.plain(0) != DataType::UINT64 {
        return Err(args.illegal());
    }
    let (epoch, result) = (snowflake_epoch(&args)?, DataType::Temporal(Temporal::of_scale(scale, args.zone(2)?)));
    args.returns(result.clone(), move |columns, _| {
        let millis = columns[0].values::<u64>().iter().map(|id| (id >> SNOWFLAKE_LOW_BITS).wrapping_add(epoch as u64));
        Ok(Column::narrowed(result.clone(), millis.map(|ms| if scale.is_some() { ms } else { ms / 1000 }).collect()))
    })
}

/// From a year and a day of it, or from a year, a month, a day and perhaps a time. The 30th of February is in March,
/// but a month or a day that no year has gives the start of 1970.
fn make(mut args: Arguments, result: Temporal) -> Result<Expr> {
    args.exprs.truncate(6);
    args.decimals_to_floats()?;
    (0..args.len()).try_for_each(|index| args.number(index).map(|_| ()))?;
    args.returns(DataType::Temporal(result), move |columns, rows| {
        let readers: Vec<_> = columns.iter().map(reader::<f64>).collect();
        let ticks = |row| {
            let field = |index: usize| readers.get(index).map_or(0, |read| read(row) as i64);
            let (month, day, days) = if readers.len() == 2 { (1, field(1), 365) } else { (field(1), field(2), 31) };
            let is_valid = (0..=9999).contains(&field(0))
                && (1..=12).contains(&month)
                && (1..=days).contains(&day)
                && (3..6).all(|index| (0..=99).contains(&field(index)));
            let ticks = is_valid.then(|| {
                let day = Moment::at_month(12 * field(0) + month - 1).day + day - 1;
                Moment { day, second_of_day: 3600 * field(3) + 60 * field(4) + field(5), nanosecond: 0 }.ticks(result)
            });
            let fits = |ticks: &i128| !result.is_date() || result.number().holds(*ticks);
            ticks.map(i128::from).filter(fits).map_or(0, |ticks| result.saturate(ticks) as i64)
        };
        Ok(Column::narrowed(DataType::Temporal(result), (0..rows).map(ticks).collect()))
    })
}
