//! Values as ClickHouse prints them.

use std::io::Write;
use std::net::Ipv4Addr;

use super::calendar::write_temporal;
use super::{Column, span_of};
use crate::error::Result;
use crate::types::{DataType, Layout, Native, Number, power_of_ten, with_native};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// As `toString` gives it.
    Raw,
    /// A TabSeparated field.
    Escaped,
    /// A literal, as inside an array.
    Quoted,
}

impl Column {
    pub fn text(&self, row: usize, quoting: Quoting) -> String {
        let mut text = Vec::new();
        self.write_text(row, quoting, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// At most `chars` characters of the text, then an ellipsis.
    pub fn short_text(&self, row: usize, quoting: Quoting, chars: usize) -> String {
        let mut text = self.text(row, quoting);
        if let Some((cut, _)) = text.char_indices().nth(chars) {
            text.replace_range(cut.., "…");
        }
        text
    }

    pub fn write_text(&self, row: usize, quoting: Quoting, out: &mut Vec<u8>) {
        if self.is_null(row) {
            return out.extend_from_slice(if quoting == Quoting::Escaped { b"\\N" } else { b"NULL" });
        }
        match self.data_type.plain() {
            DataType::Bool => out.extend_from_slice(if self.values::<u8>()[row] == 0 { b"false" } else { b"true" }),
            DataType::Number(Number::Float32) => write_float(self.values::<f32>()[row], out),
            DataType::Number(Number::Float64) => write_float(self.values::<f64>()[row], out),
            DataType::Number(_) | DataType::Interval(_) => {
                out.extend_from_slice(itoa::Buffer::new().format(self.integer(row)).as_bytes())
            }
            DataType::Decimal(decimal) => write_decimal(self.integer(row), decimal.scale, out),
            DataType::Temporal(temporal) => {
                quoted(quoting, out, |out| write_temporal(self.integer(row), *temporal, out))
            }
            DataType::Uuid => quoted(quoting, out, |out| write_uuid(self.integer(row), out)),
            DataType::Ipv4 => quoted(quoting, out, |out| {
                write!(out, "{}", Ipv4Addr::from(self.values::<u32>()[row])).expect("writing to memory cannot fail")
            }),
            DataType::Map(_) => {
                let entries = self.slice(row..row + 1).elements().1;
                let fields = entries.fields();
                out.push(b'{');
                for index in 0..entries.len() {
                    out.extend((index > 0).then_some(b','));
                    fields[0].write_text(index, Quoting::Quoted, out);
                    out.push(b':');
                    fields[1].write_text(index, Quoting::Quoted, out);
                }
                out.push(b'}');
            }
            DataType::Enum(members) => {
                write_string(members.name_of(self.integer(row)).unwrap_or_default().as_bytes(), quoting, out)
            }
            DataType::String | DataType::FixedString(_) => write_string(self.strings().value(row), quoting, out),
            DataType::Array(_) => {
                let (offsets, elements) = self.list();
                write_list(*b"[]", span_of(offsets, row).map(|index| (&elements, index)), out);
            }
            DataType::Tuple(_) => write_list(*b"()", self.fields().iter().map(|field| (field, row)), out),
            DataType::State(_) => self.fields()[0].write_text(row, quoting, out),
            DataType::Nothing | DataType::Nullable(_) | DataType::LowCardinality(_) => {}
        }
    }

    /// Generated data is full of `toString(number)`, so this skips the choice of type for each row.
    pub(super) fn integers_as_text(&self, number: Number) -> Result<Self> {
        let (words, is_signed, mut digits) = (self.widened::<u64>(), number.is_signed(), itoa::Buffer::new());
        Self::of_strings(self.len(), |row, out| {
            let text = if is_signed { digits.format(words[row] as i64) } else { digits.format(words[row]) };
            out.extend_from_slice(text.as_bytes());
        })
    }

    fn integer(&self, row: usize) -> i128 {
        let Layout::Fixed(number) = self.data_type.layout() else { unreachable!("{} is no number", self.data_type) };
        with_native!(number, T => self.values::<T>()[row].as_i128())
    }
}

fn quoted(quoting: Quoting, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let quote = (quoting == Quoting::Quoted).then_some(b'\'');
    out.extend(quote);
    write(out);
    out.extend(quote);
}

/// With no zeros at the end of the fraction.
fn write_decimal(units: i128, scale: u8, out: &mut Vec<u8>) {
    let (size, unit) = (units.unsigned_abs(), power_of_ten(scale) as u128);
    let sign = if units < 0 { "-" } else { "" };
    let text = format!("{sign}{}.{:0width$}", size / unit, size % unit, width = scale.into());
    out.extend_from_slice(text.trim_end_matches('0').trim_end_matches('.').as_bytes());
}

fn write_uuid(value: i128, out: &mut Vec<u8>) {
    let digits = format!("{:032x}", value.rotate_left(64));
    write!(out, "{}-{}-{}-{}-{}", &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..])
        .expect("writing to memory cannot fail");
}

fn write_list<'a>([open, close]: [u8; 2], items: impl Iterator<Item = (&'a Column, usize)>, out: &mut Vec<u8>) {
    out.push(open);
    for (index, (column, row)) in items.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        column.write_text(row, Quoting::Quoted, out);
    }
    out.push(close);
}

fn write_string(bytes: &[u8], quoting: Quoting, out: &mut Vec<u8>) {
    if quoting == Quoting::Raw {
        return out.extend_from_slice(bytes);
    }
    quoted(quoting, out, |out| {
        for &byte in bytes {
            match byte {
                0 => out.extend_from_slice(b"\\0"),
                0x08 => out.extend_from_slice(b"\\b"),
                0x0c => out.extend_from_slice(b"\\f"),
                b'\n' | b'\r' | b'\t' | b'\\' | b'\'' => out.extend(byte.escape_ascii()),
                _ => out.push(byte),
            }
        }
    });
}

/// The shortest digits that read back the same, with an exponent only for the very large and very small. The standard
/// library breaks a tie in the last digit the other way.
pub(crate) fn write_float(value: impl zmij::Float, out: &mut Vec<u8>) {
    write_shortest(zmij::Buffer::new().format(value), out);
}

fn write_shortest(text: &str, out: &mut Vec<u8>) {
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return out.extend(text.strip_suffix(".0").unwrap_or(text).bytes().map(|byte| byte.to_ascii_lowercase()));
    };
    out.extend(mantissa.starts_with('-').then_some(b'-'));
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent @ -6..0 => out.extend(b"0.00000"[..(1 - exponent) as usize].iter().copied().chain(digits)),
        exponent @ 0..21 => out.extend(digits.chain(std::iter::repeat(b'0')).take(exponent as usize + 1)),
        exponent => {
            write!(out, "{}e{exponent}", mantissa.trim_start_matches('-')).expect("writing to memory cannot fail")
        }
    }
}
