//! Numbers as text for people: sizes, quantities, durations and bars.

use std::io::Write;

use super::kernel::{float_reader, strings};
use super::{Arguments, Function, strict};
use crate::column::write_float;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["formatReadableSize", "FORMAT_BYTES"], 1..=2, |args| {
        scaled(args, 1024.0, "B KiB MiB GiB TiB PiB EiB ZiB YiB")
    }),
    strict(&["formatReadableDecimalSize"], 1..=2, |args| scaled(args, 1000.0, "B KB MB GB TB PB EB ZB YB")),
    strict(&["formatReadableQuantity"], 1..=2, |args| scaled(args, 1000.0, QUANTITIES)),
    strict(&["formatReadableTimeDelta"], 1..=3, time_delta),
    strict(&["bar"], 3..=4, bar),
];

/// The first unit has no name.
const QUANTITIES: &str = " thousand million billion trillion quadrillion quintillion sextillion septillion octillion \
    nonillion decillion undecillion duodecillion tredecillion quattuordecillion quindecillion sexdecillion \
    septendecillion octodecillion novemdecillion vigintillion";

/// In seconds. Those below a second count the digits after the point.
const PERIODS: [(&str, f64); 9] = [
    ("years", 365.0 * 86_400.0),
    ("months", 30.5 * 86_400.0),
    ("days", 86_400.0),
    ("hours", 3600.0),
    ("minutes", 60.0),
    ("seconds", 1.0),
    ("milliseconds", 1e-3),
    ("microseconds", 1e-6),
    ("nanoseconds", 1e-9),
];
const SECONDS: usize = 5;

/// ClickHouse's own bounds.
const MAX_DIGITS: i64 = 100;
const MAX_BAR_WIDTH: f64 = 1000.0;

fn scaled(args: Arguments, step: f64, units: &'static str) -> Result<Expr> {
    args.quantity(0)?;
    let digits = if args.len() > 1 { args.constant_integer(1, "The number of digits")? } else { 2 };
    if !(0..=MAX_DIGITS).contains(&digits) {
        return Err(ErrorCode::ArgumentOutOfBound.because(format!("{} writes 0 to {MAX_DIGITS} digits", args.name)));
    }
    let units: Vec<_> = units.split(' ').collect();
    args.returns(DataType::String, move |columns, rows| {
        let values = float_reader(&columns[0]);
        strings(rows, &mut |row, out| {
            let (mut value, mut unit) = (values(row), 0);
            while value.abs() >= step && unit + 1 < units.len() {
                (value, unit) = (value / step, unit + 1);
            }
            write_fixed(value, digits as usize, out)?;
            Ok(if units[unit].is_empty() { Ok(()) } else { write!(out, " {}", units[unit]) }?)
        })
    })
}

/// ClickHouse rounds a tie away from zero, and Rust to even.
fn write_fixed(value: f64, digits: usize, out: &mut Vec<u8>) -> Result<()> {
    if value.is_nan() || value.abs() >= 1e60 {
        write_float(value, out);
        return Ok(());
    }
    let is_tie = (value.abs() * 2f64.powi(digits as i32 + 1)) % 2.0 == 1.0;
    let value = if is_tie { value.abs().next_up().copysign(value) } else { value + 0.0 };
    Ok(write!(out, "{value:.digits$}")?)
}

fn time_delta(args: Arguments) -> Result<Expr> {
    args.quantity(0)?;
    let period = |index: usize| {
        let name = if index < args.len() { args.constant_text(index, "The unit")? } else { String::new() };
        match PERIODS.iter().position(|(known, _)| *known == name) {
            None if !name.is_empty() => {
                Err(ErrorCode::BadArguments.because(format!("The unit must be one such as 'minutes', not '{name}'")))
            }
            found => Ok(found),
        }
    };
    let largest = period(1)?.unwrap_or(0);
    let smallest = period(2)?.unwrap_or(if largest > SECONDS { PERIODS.len() - 1 } else { SECONDS });
    if smallest < largest {
        return Err(ErrorCode::BadArguments.because("The largest unit must come before the smallest"));
    }
    args.returns(DataType::String, move |columns, rows| {
        let (values, mut parts) = (float_reader(&columns[0]), Vec::new());
        strings(rows, &mut |row, out| {
            let seconds = values(row);
            if !seconds.is_finite() {
                write_float(seconds, out);
                return Ok(());
            }
            out.extend((seconds < 0.0).then_some(b'-'));
            split_duration(seconds.abs(), largest, smallest, &mut parts);
            for (index, &(count, name)) in parts.iter().enumerate() {
                if index > 0 {
                    out.extend_from_slice(if index + 1 == parts.len() { b" and " } else { b", " });
                }
                write_float(count, out);
                write!(out, " {}", if count == 1.0 { name.trim_end_matches('s') } else { name })?;
            }
            Ok(())
        })
    })
}

/// The periods that a duration has any of, or else none of the smallest.
fn split_duration(seconds: f64, largest: usize, smallest: usize, parts: &mut Vec<(f64, &'static str)>) {
    parts.clear();
    let (mut whole, mut nanos) = (seconds.trunc(), (seconds.fract() * 1e9).round());
    for (index, &(name, length)) in PERIODS.iter().enumerate().take(smallest + 1).skip(largest) {
        if index > SECONDS {
            (whole, nanos) = (0.0, nanos + whole * 1e9);
        }
        let (rest, length) = if index > SECONDS { (&mut nanos, (length * 1e9).round()) } else { (&mut whole, length) };
        let count = (*rest / length).floor();
        let is_inexact = *rest + 1.0 == *rest;
        *rest -= count * length;
        if count > 0.0 || (index == smallest && parts.is_empty()) {
            parts.push((count, name));
        }
        if is_inexact {
            break;
        }
    }
}

/// `bar(value, least, most, width)`, in eighths of a character.
fn bar(args: Arguments) -> Result<Expr> {
    (0..args.len()).try_for_each(|index| args.quantity(index))?;
    let width = if args.len() > 3 { args.constant(3, "The width")?.as_floats()[0] } else { 80.0 };
    if !(1.0..=MAX_BAR_WIDTH).contains(&width) {
        return Err(ErrorCode::ArgumentOutOfBound.because(format!("A bar is 1 to {MAX_BAR_WIDTH} characters wide")));
    }
    args.returns(DataType::String, move |columns, rows| {
        let [value, least, most] = [0, 1, 2].map(|index| float_reader(&columns[index]));
        strings(rows, &mut |row, out| {
            let filled = match value(row) {
                value if value <= least(row) => 0.0,
                value if value >= most(row) && !least(row).is_nan() => width,
                value => (value - least(row)) / (most(row) - least(row)) * width,
            };
            let eighths = (filled * 8.0) as usize;
            (0..eighths / 8).for_each(|_| out.extend_from_slice("█".as_bytes()));
            out.extend_from_slice(["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8].as_bytes());
            Ok(())
        })
    })
}
