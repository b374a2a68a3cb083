//! Regular expressions. Like ClickHouse's re2, they take time in proportion to the text, and `.` matches a newline.

use std::borrow::Cow;

use regex_lite::{Captures, Regex, RegexBuilder};

use super::pieces;
use crate::column::Column;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::kernel::{append, row_of, string_at, strings};
use crate::functions::{Arguments, Function, strict};
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["match", "REGEXP_MATCHES"], 2..=2, is_match),
    strict(&["extract"], 2..=2, extract),
    strict(&["extractAll"], 2..=2, extract_all),
    strict(&["replaceRegexpAll", "REGEXP_REPLACE"], 3..=3, |args| replace(args, usize::MAX)),
    strict(&["replaceRegexpOne"], 3..=3, |args| replace(args, 1)),
];

fn compile(pattern: &str) -> Result<Regex> {
    if pattern.contains("\\p") || (pattern.contains("(?i") && !pattern.is_ascii()) {
        return Err(Error::unsupported("Unicode classes or letter case in a regular expression"));
    }
    RegexBuilder::new(pattern).dot_matches_new_line(true).build().map_err(|error| {
        ErrorCode::CannotCompileRegexp.because(format!("'{pattern}' is no regular expression: {error}"))
    })
}

fn text_at(column: &Column, row: usize) -> Cow<'_, str> {
    String::from_utf8_lossy(string_at(column, row))
}

/// A column of patterns. Each is compiled again only if it differs from the one before.
struct Patterns<'a> {
    column: &'a Column,
    latest: Regex,
}

impl<'a> Patterns<'a> {
    fn new(column: &'a Column) -> Result<Self> {
        Ok(Self { column, latest: compile(&text_at(column, 0))? })
    }

    fn at(&mut self, row: usize) -> Result<&Regex> {
        if row_of(self.column.len(), row) > 0 && self.latest.as_str() != text_at(self.column, row) {
            self.latest = compile(&text_at(self.column, row))?;
        }
        Ok(&self.latest)
    }
}

fn is_match(mut args: Arguments) -> Result<Expr> {
    args.enum_to_text(0)?;
    args.strings(2)?;
    args.returns(DataType::UINT8, |columns, rows| {
        let mut patterns = Patterns::new(&columns[1])?;
        let flags = (0..rows).map(|row| Ok(u8::from(patterns.at(row)?.is_match(&text_at(&columns[0], row)))));
        Ok(Column::narrowed(DataType::UINT8, flags.collect::<Result<_>>()?))
    })
}

fn group<'a>(found: &Captures<'a>, number: usize) -> &'a [u8] {
    found.get(number).map_or(&[], |group| group.as_str().as_bytes())
}

/// The first group, or the whole match if the pattern has none.
fn extracted<'a>(found: &Captures<'a>) -> &'a [u8] {
    group(found, usize::from(found.len() > 1))
}

fn extract(args: Arguments) -> Result<Expr> {
    args.string(0)?;
    let regex = compile(&args.constant_text(1, "The pattern")?)?;
    args.returns(DataType::String, move |columns, rows| {
        strings(rows, &mut |row, out| {
            append(out, regex.captures(&text_at(&columns[0], row)).as_ref().map_or(&[], extracted))
        })
    })
}

fn extract_all(args: Arguments) -> Result<Expr> {
    args.string(0)?;
    let regex = compile(&args.constant_text(1, "The pattern")?)?;
    args.returns(DataType::array_of(DataType::String), move |columns, rows| {
        pieces(rows, &mut |row, emit| {
            let text = text_at(&columns[0], row);
            regex
                .captures_iter(&text)
                .take_while(|found| !found[0].is_empty())
                .for_each(|found| emit(extracted(&found)));
            Ok(())
        })
    })
}

fn replace(args: Arguments, most: usize) -> Result<Expr> {
    args.strings(3)?;
    args.returns(DataType::String, move |columns, rows| {
        let mut patterns = Patterns::new(&columns[1])?;
        strings(rows, &mut |row, out| {
            let (text, regex) = (text_at(&columns[0], row), patterns.at(row)?);
            let (mut done, mut from) = (0, 0);
            // Unlike the crate's own iterator, this also finds an empty match right after another match.
            for _ in 0..if regex.as_str().is_empty() { 0 } else { most } {
                let Some(found) = (from <= text.len()).then(|| regex.captures_at(&text, from)).flatten() else { break };
                let whole = found.get(0).map_or(0..0, |whole| whole.range());
                append(out, &text.as_bytes()[done..whole.start])?;
                substitute(string_at(&columns[2], row), &found, out)?;
                done = whole.end;
                from = done + if whole.is_empty() { text[done..].chars().next().map_or(1, char::len_utf8) } else { 0 };
            }
            append(out, &text.as_bytes()[done..])
        })
    })
}

/// `\0` is the whole match, and `\1` to `\9` are its groups.
fn substitute(mut template: &[u8], found: &Captures, out: &mut Vec<u8>) -> Result<()> {
    loop {
        template = match template {
            [] => return Ok(()),
            [b'\\', digit @ b'0'..=b'9', rest @ ..] => {
                let number = usize::from(digit - b'0');
                if number >= found.len() {
                    return Err(ErrorCode::BadArguments.because(format!("The pattern has no group {number}")));
                }
                append(out, group(found, number))?;
                rest
            }
            [b'\\', byte @ b'\\', rest @ ..] | [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}
