//! Dates and times to and from their text.

use chrono::{Datelike, NaiveDate};

use super::cast::Converted;
use super::parse::parse_decimal;
use crate::error::ErrorCode;
use crate::types::{Decimal, Moment, NANOS_PER_SECOND, SECONDS_PER_DAY, Temporal};

pub(super) fn write_temporal(ticks: i128, temporal: Temporal, out: &mut Vec<u8>) {
    let at = Moment::from_ticks(temporal.saturate(ticks) as i64, temporal);
    let date = at.date();
    write_padded(date.year().into(), 4, out);
    let mut field = |separator, value, width| {
        out.push(separator);
        write_padded(value, width, out);
    };
    field(b'-', date.month().into(), 2);
    field(b'-', date.day().into(), 2);
    if !temporal.is_date() {
        field(b' ', at.hour(), 2);
        field(b':', at.minute(), 2);
        field(b':', at.second(), 2);
    }
    if let Some(scale @ 1..) = temporal.scale() {
        field(b'.', at.nanosecond / temporal.nanos_per_tick() as i64, scale.into());
    }
}

/// With zeros before it, up to `width` digits.
pub(crate) fn write_padded(value: i64, width: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    out.resize(out.len() + width.saturating_sub(digits.len()), b'0');
    out.extend_from_slice(digits);
}

/// `2026-03-01`, then perhaps `12:30`, `12:30:45` or `12:30:45.5`. A date may be `20260301`, and a time a timestamp.
pub(super) fn parse_temporal(text: &str, temporal: Temporal) -> Converted<i128> {
    let mut rest = text;
    let nanos = match read_days(&mut rest) {
        Some(days) => {
            let (time, zone) = rest.split_at(rest.find(['+', '-', 'Z', 'U', 'G']).unwrap_or(rest.len()));
            let offset = read_zone_offset(zone).filter(|&offset| offset == 0 || !temporal.is_date());
            let of_day = read_nanos_of_day(time.trim_end()).zip(offset).map(|(local, offset)| local - offset);
            let of_day = of_day.ok_or(ErrorCode::CannotParseText)?;
            days * SECONDS_PER_DAY * NANOS_PER_SECOND + of_day
        }
        None if temporal.is_date() => return Err(ErrorCode::CannotParseDate),
        // Four digits or fewer could be the start of a year.
        None => nanos_of(text).filter(|_| text.len() > 4).ok_or(ErrorCode::CannotParseDatetime)?,
    };
    let ticks = temporal.saturate(nanos.div_euclid(temporal.nanos_per_tick()));
    if temporal.number().holds(ticks) { Ok(ticks) } else { Err(ErrorCode::DecimalOverflow) }
}

fn nanos_of(seconds: &str) -> Option<i128> {
    parse_decimal(seconds, Decimal { precision: Decimal::MAX_PRECISION, scale: 9 }).ok()
}

/// As in ClickHouse, the 31st of February is in March, and a month or day that no year has gives 1970-01-01.
fn read_days(text: &mut &str) -> Option<i128> {
    let is_compact = text.len() == 8 && text.bytes().all(|digit| digit.is_ascii_digit());
    let year = read_digits(text, 4..=4)?;
    let mut next = || {
        if !is_compact {
            *text = text.strip_prefix(|separator: char| !separator.is_ascii_digit())?;
        }
        read_digits(text, 1..=2)
    };
    let (month, day) = (next()?, next()?);
    let first = NaiveDate::from_ymd_opt(year as i32, month, 1).filter(|_| (1..=31).contains(&day));
    Some(first.map_or(0, |first| i128::from(first.to_epoch_days()) + i128::from(day) - 1))
}

fn read_nanos_of_day(text: &str) -> Option<i128> {
    if text.is_empty() {
        return Some(0);
    }
    let mut text = text.strip_prefix([' ', 'T'])?;
    let hours = read_digits(&mut text, 1..=2)?;
    text = text.strip_prefix(':')?;
    let minutes = read_digits(&mut text, 1..=2)?;
    let nanos = if text.is_empty() { 0 } else { nanos_of(text.strip_prefix(':')?)? };
    let whole_minutes = i128::from(60 * hours + minutes) * 60 * NANOS_PER_SECOND;
    (0..100 * NANOS_PER_SECOND).contains(&nanos).then(|| whole_minutes + nanos)
}

/// In nanoseconds, from `Z`, `UTC`, `+02`, `+0230` or `+02:30`.
fn read_zone_offset(zone: &str) -> Option<i128> {
    if matches!(zone, "" | "Z" | "UTC" | "GMT") {
        return Some(0);
    }
    let mut rest = zone.strip_prefix(['+', '-'])?;
    let hours = read_digits(&mut rest, 1..=2)?;
    rest = rest.strip_prefix(':').unwrap_or(rest);
    let minutes = if rest.is_empty() { 0 } else { read_digits(&mut rest, 2..=2)? };
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    rest.is_empty().then(|| sign * i128::from(60 * hours + minutes) * 60 * NANOS_PER_SECOND)
}

fn read_digits(text: &mut &str, count: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let found = text.bytes().take(*count.end()).take_while(u8::is_ascii_digit).count();
    let (digits, rest) = text.split_at(found);
    *text = rest;
    digits.parse().ok().filter(|_| count.contains(&found))
}
