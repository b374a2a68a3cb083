//! The same text in another form: letter case, order, and digits for bytes.

use super::{map_characters, map_text, measure, starts_character, write_lowercase};
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::kernel::{reader, string_at, strings};
use crate::functions::{ANY, Arguments, Function, call, strict};
use crate::types::{DataType, Layout, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["lower", "LOWER", "LCASE"], 1..=1, |args| {
        in_place(args, |text, out| out.extend(text.iter().map(u8::to_ascii_lowercase)))
    }),
    strict(&["upper", "UPPER", "UCASE"], 1..=1, |args| {
        in_place(args, |text, out| out.extend(text.iter().map(u8::to_ascii_uppercase)))
    }),
    strict(&["lowerUTF8"], 1..=1, |args| map_text(args, DataType::String, write_lowercase)),
    strict(&["upperUTF8"], 1..=1, |args| {
        map_text(args, DataType::String, |text, out| map_characters(text, out, char::to_uppercase))
    }),
    strict(&["initcap", "INITCAP"], 1..=1, |args| in_place(args, capitalize_words)),
    strict(&["reverse", "REVERSE"], 1..=1, |args| match args.plain(0) {
        DataType::Array(_) => call("arrayReverse", args.exprs, args.span),
        DataType::Tuple(_) => call("tuple", args.parts(0)?.into_iter().rev().collect(), args.span),
        _ => in_place(args, |text, out| out.extend(text.iter().rev())),
    }),
    strict(&["reverseUTF8"], 1..=1, |args| {
        map_text(args, DataType::String, |text, out| {
            out.extend(text.chunk_by(|_, &next| !starts_character(next)).rev().flatten())
        })
    }),
    strict(&["ascii", "ASCII"], 1..=1, |args| {
        measure(args, Number::Int32, |text, _| text.first().map_or(0, |&byte| byte.into()))
    }),
    strict(&["char", "CHAR"], 1..=ANY, char),
    strict(&["hex", "HEX"], 1..=1, |args| digits(args, 4)),
    strict(&["bin", "BIN"], 1..=1, |args| digits(args, 1)),
    strict(&["unhex", "UNHEX"], 1..=1, |args| map_text(args, DataType::String, unhex)),
];

/// A FixedString stays one.
fn in_place(args: Arguments, write: fn(&[u8], &mut Vec<u8>)) -> Result<Expr> {
    let result = args.plain(0).clone();
    map_text(args, result, write)
}

fn capitalize_words(text: &[u8], out: &mut Vec<u8>) {
    let is_within_word = |at: usize| at > 0 && text[at - 1].is_ascii_alphanumeric();
    out.extend((0..text.len()).map(|at| match is_within_word(at) {
        true => text[at].to_ascii_lowercase(),
        false => text[at].to_ascii_uppercase(),
    }));
}

fn char(args: Arguments) -> Result<Expr> {
    (0..args.len()).try_for_each(|index| args.number(index).map(|_| ()))?;
    args.returns(DataType::String, |columns, rows| {
        let bytes: Vec<_> = columns.iter().map(reader::<i64>).collect();
        Column::of_strings(rows, |row, out| out.extend(bytes.iter().map(|byte| byte(row) as u8)))
    })
}

/// An integer loses its leading zero bytes. Anything else is shown byte for byte.
fn digits(args: Arguments, bits_per_digit: usize) -> Result<Expr> {
    let from = args.plain(0).clone();
    if from.is_composite() || matches!(from, DataType::Enum(_) | DataType::Interval(_)) {
        return Err(args.illegal());
    }
    args.returns(DataType::String, move |columns, rows| {
        let values = if from.is_text() { &[] } else { columns[0].value_bytes() };
        strings(rows, &mut |row, out| {
            let mut write = |&byte: &u8| {
                let digit = |place| usize::from(byte) >> (place * bits_per_digit) & ((1 << bits_per_digit) - 1);
                out.extend((0..8 / bits_per_digit).rev().map(|place| b"0123456789ABCDEF"[digit(place)]));
            };
            let Layout::Fixed(number) = from.layout() else {
                string_at(&columns[0], row).iter().for_each(write);
                return Ok(());
            };
            let bytes = &values[row * number.width()..][..number.width()];
            match from.integer_sign() {
                _ if from == DataType::Uuid => bytes.chunks(8).flat_map(|half| half.iter().rev()).for_each(write),
                Some(_) => {
                    bytes[..=bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0)].iter().rev().for_each(write)
                }
                None => bytes.iter().for_each(&mut write),
            }
            Ok(())
        })
    })
}

/// An odd first digit is a byte of its own.
fn unhex(text: &[u8], out: &mut Vec<u8>) {
    let value = |&digit: &u8| (digit as char).to_digit(16).map_or(u8::MAX, |value| value as u8);
    out.extend(text.rchunks(2).rev().map(|pair| pair.iter().map(value).fold(0, |byte: u8, digit| byte << 4 | digit)));
}
