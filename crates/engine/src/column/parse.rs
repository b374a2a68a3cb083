//! Values from their text, as `toUInt8('7')` and `CAST('7' AS UInt8)` read it.

use super::Column;
use super::calendar::parse_temporal;
use super::cast::{Converted, OnFailure};
use crate::error::{Error, ErrorCode, Result};
use crate::types::{DataType, Decimal, Enum, Number};

impl Column {
    /// Reads each string as `to`.
    pub(super) fn parse(&self, to: &DataType, on_failure: OnFailure) -> Result<Self> {
        let text = |row| str::from_utf8(self.unpadded(row)).map_err(|_| ErrorCode::CannotParseText);
        let each =
            |parse: &dyn Fn(&str) -> Converted<i128>| self.convert_rows(to, on_failure, &|row| parse(text(row)?));
        match to.plain() {
            DataType::Bool => each(&parse_bool),
            DataType::Number(number) if number.is_float() => {
                self.convert_rows(to, on_failure, &|row| parse_float(text(row)?))
            }
            DataType::Number(number) => each(&|text| parse_integer(text, *number, on_failure)),
            DataType::Interval(_) => each(&|text| parse_integer(text, Number::Int64, on_failure)),
            DataType::Decimal(decimal) => each(&|text| parse_decimal(text, decimal.full())),
            DataType::Temporal(temporal) => each(&|text| parse_temporal(text, *temporal)),
            DataType::Uuid => each(&|text| parse_uuid(text).ok_or(ErrorCode::CannotParseUuid)),
            DataType::Ipv4 => each(&|text| parse_ipv4(text).ok_or(ErrorCode::CannotParseIpv4)),
            DataType::Enum(members) => each(&|text| parse_member(text, members)),
            _ => Err(Error::unsupported(format_args!("reading {to} from a string"))),
        }
    }
}

/// Whether the number is negative, and the rest of it.
fn split_sign(text: &str) -> Converted<(bool, &str)> {
    match text {
        "" => Err(ErrorCode::AttemptToReadAfterEof),
        _ => Ok((text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))),
    }
}

/// Too many digits wrap around, as in ClickHouse, unless a failure may give NULL.
fn parse_integer(text: &str, number: Number, on_failure: OnFailure) -> Converted<i128> {
    let (negative, digits) = split_sign(text)?;
    if digits.is_empty() || (negative && !number.is_signed()) {
        return Err(ErrorCode::CannotParseNumber);
    }
    if on_failure == OnFailure::Null {
        return text.parse().ok().filter(|&value| number.holds(value)).ok_or(ErrorCode::CannotParseText);
    }
    let value = digits
        .chars()
        .try_fold(0i128, |value, digit| Some(value.wrapping_mul(10).wrapping_add(digit.to_digit(10)?.into())));
    value.map(|value| if negative { value.wrapping_neg() } else { value }).ok_or(ErrorCode::CannotParseText)
}

fn parse_float(text: &str) -> Converted<f64> {
    text.parse().map_err(|_| if text.is_empty() { ErrorCode::CannotParseNumber } else { ErrorCode::CannotParseText })
}

/// Digits beyond the scale are dropped, not rounded.
pub(super) fn parse_decimal(text: &str, decimal: Decimal) -> Converted<i128> {
    let (negative, unsigned) = split_sign(text)?;
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| ErrorCode::CannotParseText)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = || whole.bytes().chain(fraction.bytes());
    if digits().next().is_none() || !digits().all(|digit| digit.is_ascii_digit()) {
        return Err(ErrorCode::CannotParseText);
    }
    let Some(zeros) = digits().position(|digit| digit != b'0') else { return Ok(0) };
    let kept = whole.len() as i64 - zeros as i64 + i64::from(exponent) + i64::from(decimal.scale);
    if kept > decimal.precision.into() {
        return Err(ErrorCode::ArgumentOutOfBound);
    }
    let kept = digits().skip(zeros).chain(std::iter::repeat(b'0')).take(kept.max(0) as usize);
    let units = kept.fold(0, |units, digit| units * 10 + i128::from(digit - b'0'));
    Ok(if negative { -units } else { units })
}

fn parse_bool(text: &str) -> Converted<i128> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "y" | "yes" | "on" | "enable" | "enabled" => Ok(1),
        "0" | "f" | "false" | "n" | "no" | "off" | "disable" | "disabled" => Ok(0),
        _ => Err(ErrorCode::CannotParseBool),
    }
}

/// ClickHouse keeps the first 16 digits in the low word, so UUIDs sort by their second half.
fn parse_uuid(text: &str) -> Option<i128> {
    let is_grouped = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let mut digits = text.chars().filter(|&digit| !is_grouped || digit != '-');
    let written = digits.try_fold(0u128, |value, digit| Some(value << 4 | u128::from(digit.to_digit(16)?)))?;
    (is_grouped || text.len() == 32).then_some(written.rotate_left(64) as i128)
}

/// Unlike the standard library, ClickHouse allows zeros before each number.
fn parse_ipv4(text: &str) -> Option<i128> {
    let address =
        text.split('.').try_fold(0, |address: u32, part| Some(address << 8 | u32::from(part.parse::<u8>().ok()?)));
    address.filter(|_| text.split('.').count() == 4 && !text.contains('+')).map(i128::from)
}

/// A member's name, or else its value.
fn parse_member(text: &str, members: &Enum) -> Converted<i128> {
    let by_value = || text.parse().ok().filter(|&value| members.name_of(value).is_some());
    members.value_of(text.as_bytes()).or_else(by_value).ok_or(ErrorCode::UnknownElementOfEnum)
}
