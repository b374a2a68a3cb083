//! Parts of strings.

use std::ops::Range;

use memchr::memmem;

use super::{Step, measure, pieces};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::kernel::{reader, string_at, window};
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["lengthUTF8", "CHAR_LENGTH", "CHARACTER_LENGTH"], 1..=1, |args| {
        measure(args, Number::UInt64, |text, _| Step::Character.count(text))
    }),
    strict(&["substring", "SUBSTRING", "SUBSTR", "MID"], 2..=3, |args| slice(args, Step::Byte, window)),
    strict(&["substringUTF8"], 2..=3, |args| slice(args, Step::Character, window)),
    strict(&["left", "LEFT"], 2..=2, |args| slice(args, Step::Byte, left)),
    strict(&["leftUTF8"], 2..=2, |args| slice(args, Step::Character, left)),
    strict(&["right", "RIGHT"], 2..=2, |args| slice(args, Step::Byte, right)),
    strict(&["rightUTF8"], 2..=2, |args| slice(args, Step::Character, right)),
    strict(&["substringIndex", "SUBSTRING_INDEX"], 3..=3, substring_index),
    strict(&["trimBoth", "trim"], 1..=2, |args| trim(args, true, true)),
    strict(&["trimLeft", "ltrim"], 1..=2, |args| trim(args, true, false)),
    strict(&["trimRight", "rtrim"], 1..=2, |args| trim(args, false, true)),
    strict(&["splitByChar"], 2..=3, |args| match args.constant_text(0, "The separator")?.len() {
        1 => split(args),
        _ => Err(ErrorCode::BadArguments.because("The separator of splitByChar is one byte. Use splitByString")),
    }),
    strict(&["splitByString"], 2..=3, split),
];

type Window = fn(usize, i64, Option<i64>) -> Range<usize>;

fn left(size: usize, length: i64, _: Option<i64>) -> Range<usize> {
    window(size, 1, Some(length))
}

/// A negative length leaves that many off the start.
fn right(size: usize, length: i64, _: Option<i64>) -> Range<usize> {
    window(size, if length < 0 { 1i64.saturating_sub(length) } else { -length }, None)
}

fn slice(mut args: Arguments, step: Step, window: Window) -> Result<Expr> {
    args.enum_to_text(0)?;
    args.string(0)?;
    args.integers(1)?;
    args.returns(DataType::String, move |columns, rows| {
        let (first, second) = (reader::<i64>(&columns[1]), columns.get(2).map(reader::<i64>));
        Column::of_strings(rows, |row, out| {
            let text = string_at(&columns[0], row);
            let steps = window(step.count(text), first(row), second.as_ref().map(|second| second(row)));
            out.extend_from_slice(&text[step.offset(text, steps.start)..step.offset(text, steps.end)]);
        })
    })
}

/// What comes before the nth separator, or after the nth from the end if n is negative.
fn substring_index(args: Arguments) -> Result<Expr> {
    args.string(0)?;
    let separator = args.constant_text(1, "The separator")?;
    args.integer(2)?;
    let &[separator] = separator.as_bytes() else {
        return Err(ErrorCode::BadArguments.because("The separator of substringIndex is one byte"));
    };
    args.returns(DataType::String, move |columns, rows| {
        let counts = reader::<i64>(&columns[2]);
        Column::of_strings(rows, |row, out| {
            let text = string_at(&columns[0], row);
            let mut found = (0..text.len()).filter(|&at| text[at] == separator);
            let skipped = usize::try_from(counts(row).unsigned_abs().saturating_sub(1)).unwrap_or(usize::MAX);
            out.extend_from_slice(match counts(row) {
                0 => &[],
                1.. => found.nth(skipped).map_or(text, |at| &text[..at]),
                _ => found.nth_back(skipped).map_or(text, |at| &text[at + 1..]),
            });
        })
    })
}

fn trim(args: Arguments, left: bool, right: bool) -> Result<Expr> {
    args.string(0)?;
    let unwanted = if args.len() > 1 { args.constant_text(1, "The characters to trim")? } else { " ".into() };
    args.returns(DataType::String, move |columns, rows| {
        Column::of_strings(rows, |row, out| {
            let (text, is_unwanted) = (string_at(&columns[0], row), |byte: &&u8| unwanted.as_bytes().contains(byte));
            let text = &text[if left { text.iter().take_while(is_unwanted).count() } else { 0 }..];
            let dropped = if right { text.iter().rev().take_while(is_unwanted).count() } else { 0 };
            out.extend_from_slice(&text[..text.len() - dropped]);
        })
    })
}

/// An empty separator gives single bytes. A positive third argument is the most pieces to keep.
fn split(args: Arguments) -> Result<Expr> {
    let separator = args.constant_text(0, "The separator")?;
    args.string(1)?;
    let most = if args.len() > 2 { args.constant_integer(2, "The number of pieces")? } else { 0 };
    let most = usize::try_from(most).ok().filter(|&most| most > 0).unwrap_or(usize::MAX);
    args.returns(DataType::array_of(DataType::String), move |columns, rows| {
        let finder = memmem::Finder::new(&separator);
        pieces(rows, &mut |row, emit| {
            let (text, mut start) = (string_at(&columns[1], row), 0);
            if separator.is_empty() {
                text.chunks(1).take(most).for_each(emit);
                return Ok(());
            }
            for end in finder.find_iter(text).chain([text.len()]).take(most) {
                emit(&text[start..end]);
                start = end + separator.len();
            }
            Ok(())
        })
    })
}
