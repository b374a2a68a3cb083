//! Dates and times to and from text in other forms than their own.

use chrono::Datelike;

use super::moments;
use crate::column::{Column, Quoting, write_padded};
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::kernel::strings;
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Moment, Temporal};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["formatDateTime", "DATE_FORMAT"], 2..=3, format_date_time),
    strict(&["monthName", "MONTHNAME"], 1..=1, |args| formatted(args, "%M")),
    strict(&["parseDateTimeBestEffort"], 1..=2, |args| parse(args, None, Failure::Raise)),
    strict(&["parseDateTimeBestEffortOrNull"], 1..=2, |args| parse(args, None, Failure::Null)),
    strict(&["parseDateTimeBestEffortOrZero"], 1..=2, |args| parse(args, None, Failure::Zero)),
    strict(&["parseDateTime64BestEffort"], 1..=3, |args| parse(args, Some(3), Failure::Raise)),
    strict(&["parseDateTime64BestEffortOrNull"], 1..=3, |args| parse(args, Some(3), Failure::Null)),
    strict(&["parseDateTime64BestEffortOrZero"], 1..=3, |args| parse(args, Some(3), Failure::Zero)),
];

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub(super) fn format_date_time(args: Arguments) -> Result<Expr> {
    args.zone(2)?;
    let format = args.constant_text(1, "The format")?;
    formatted(args, &format)
}

fn formatted(args: Arguments, format: &str) -> Result<Expr> {
    args.temporal(0)?;
    let format = format.as_bytes().to_vec();
    write_formatted(Moment::at_day(0), &format, &mut Vec::new())?;
    args.returns(DataType::String, move |columns, rows| {
        let at = moments(&columns[0]);
        strings(rows, &mut |row, out| write_formatted(at(row), &format, out))
    })
}

/// The letters are MySQL's, so `%i` is the minute and `%M` the name of the month.
fn write_formatted(at: Moment, format: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let (date, mut rest) = (at.date(), format.iter());
    let (month, weekday) = (MONTHS[date.month0() as usize].as_bytes(), WEEKDAYS[at.weekday(true) as usize].as_bytes());
    while let Some(&byte) = rest.next() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        match rest.next().map_or(' ', |&letter| letter.into()) {
            'Y' => write_padded(date.year().into(), 4, out),
            'y' => write_padded((date.year() % 100).into(), 2, out),
            'C' => write_padded((date.year() / 100).into(), 2, out),
            'G' => write_padded(date.iso_week().year().into(), 4, out),
            'g' => write_padded((date.iso_week().year() % 100).into(), 2, out),
            'Q' => write_padded(date.quarter().into(), 1, out),
            'm' | 'c' => write_padded(date.month().into(), 2, out),
            'M' => out.extend(month),
            'b' => out.extend(&month[..3]),
            'V' => write_padded(date.iso_week().week().into(), 2, out),
            'j' => write_padded(date.ordinal().into(), 3, out),
            'd' => write_padded(date.day().into(), 2, out),
            'e' => write_padded(date.day().into(), 1, out),
            'W' => out.extend(weekday),
            'a' => out.extend(&weekday[..3]),
            'u' => write_padded(at.weekday(true) + 1, 1, out),
            'w' => write_padded(at.weekday(false), 1, out),
            'H' | 'k' => write_padded(at.hour(), 2, out),
            'h' | 'I' | 'l' => write_padded((at.hour() + 11) % 12 + 1, 2, out),
            'p' => out.extend(if at.hour() < 12 { b"AM" } else { b"PM" }),
            'i' => write_padded(at.minute(), 2, out),
            'S' | 's' => write_padded(at.second(), 2, out),
            'f' => write_padded(at.nanosecond / 1000, 6, out),
            'z' => out.extend(b"+0000"),
            'F' => write_formatted(at, b"%Y-%m-%d", out)?,
            'D' => write_formatted(at, b"%m/%d/%y", out)?,
            'T' => write_formatted(at, b"%H:%i:%S", out)?,
            'R' => write_formatted(at, b"%H:%i", out)?,
            'r' => write_formatted(at, b"%h:%i %p", out)?,
            'n' => out.push(b'\n'),
            't' => out.push(b'\t'),
            '%' => out.push(b'%'),
            letter @ ('U' | 'v' | 'x' | 'X') => return Err(Error::unsupported(format_args!("%{letter} in a format"))),
            other => {
                let message = format!("'%{other}' stands for no part of a time. Write %% for a percent sign");
                return Err(ErrorCode::BadArguments.because(message));
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Raise,
    Null,
    Zero,
}

/// ISO 8601 and timestamps. ClickHouse reads many other forms, so text that may be one is refused and never made NULL.
fn parse(args: Arguments, default_scale: Option<i64>, failure: Failure) -> Result<Expr> {
    args.string(0)?;
    let has_scale = default_scale.is_some() && args.len() > 1;
    let scale = if has_scale { Some(args.constant_integer(1, "The scale")?) } else { default_scale };
    let zone = args.zone(1 + usize::from(has_scale))?.then_some(&b"UTC"[..]);
    let plain = DataType::Temporal(Temporal::time(scale.map(i128::from), zone)?);
    let result = plain.nullable_if(failure == Failure::Null);
    args.returns(result.clone(), move |columns, rows| {
        let (texts, parsed) = (&columns[0], columns[0].cast(&plain.nullable())?);
        for row in (0..rows).filter(|&row| parsed.is_null(row)) {
            let (text, quoted) = (texts.strings().value(row), || texts.short_text(row, Quoting::Quoted, 100));
            if text.iter().any(u8::is_ascii_digit) {
                return Err(Error::unsupported(format_args!("the time {}, which is not in ISO 8601 form", quoted())));
            } else if failure == Failure::Raise {
                return Err(ErrorCode::CannotParseDatetime.because(format!("Cannot convert {} to {plain}", quoted())));
            }
        }
        Column::cast_for_insert(&parsed, &result)
    })
}
