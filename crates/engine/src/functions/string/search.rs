//! Finding and replacing plain text, and LIKE.

use memchr::{memchr, memmem};

use super::{Step, measure, write_lowercase};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::kernel::{append, reader, string_at, strings};
use crate::functions::{Arguments, Function, strict};
use crate::types::{DataType, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["like"], 2..=2, |args| like(args, false, true)),
    strict(&["notLike"], 2..=2, |args| like(args, false, false)),
    strict(&["ilike"], 2..=2, |args| like(args, true, true)),
    strict(&["notILike"], 2..=2, |args| like(args, true, false)),
    strict(&["startsWith"], 2..=2, |args| measure(args, Number::UInt8, |text, part| text.starts_with(part).into())),
    strict(&["endsWith"], 2..=2, |args| measure(args, Number::UInt8, |text, part| text.ends_with(part).into())),
    strict(&["position", "POSITION"], 2..=3, |args| position(args, Step::Byte)),
    strict(&["positionUTF8"], 2..=3, |args| position(args, Step::Character)),
    strict(&["positionCaseInsensitive", "INSTR"], 2..=3, |mut args| {
        for index in 0..2 {
            args.exprs[index] = args.call("lower", [&args[index]]).map_err(|_| args.illegal())?;
        }
        position(args, Step::Byte)
    }),
    strict(&["locate", "LOCATE"], 2..=3, |mut args| {
        args.exprs.swap(0, 1);
        position(args, Step::Byte)
    }),
    strict(&["countSubstrings"], 2..=2, |args| {
        measure(
            args,
            Number::UInt64,
            |text, part| if part.is_empty() { 0 } else { memmem::find_iter(text, part).count() },
        )
    }),
    strict(&["replaceAll", "REPLACE"], 3..=3, |args| replace(args, usize::MAX)),
    strict(&["replaceOne"], 3..=3, |args| replace(args, 1)),
];

/// From 1, or 0 if it is not there. A third argument says where to start.
fn position(mut args: Arguments, step: Step) -> Result<Expr> {
    args.enum_to_text(0)?;
    args.strings(2)?;
    if args.len() > 2 && args.integer(2)?.is_signed() {
        return Err(args.illegal());
    }
    args.returns(DataType::UINT64, move |columns, rows| {
        let starts = columns.get(2).map(reader::<u64>);
        let find = |row| {
            let text = string_at(&columns[0], row);
            let skipped = starts.as_ref().map_or(0, |start| start(row).saturating_sub(1));
            let from = (skipped <= step.count(text) as u64).then(|| step.offset(text, skipped as usize))?;
            let found = from + memmem::find(&text[from..], string_at(&columns[1], row))?;
            Some(step.count(&text[..found]) as u64 + 1)
        };
        Ok(Column::narrowed(DataType::UINT64, (0..rows).map(|row| find(row).unwrap_or(0)).collect()))
    })
}

fn replace(args: Arguments, most: usize) -> Result<Expr> {
    args.strings(3)?;
    args.returns(DataType::String, move |columns, rows| {
        strings(rows, &mut |row, out| {
            let ([text, old, new], mut done) = ([0, 1, 2].map(|index| string_at(&columns[index], row)), 0);
            for found in memmem::find_iter(text, old).take(if old.is_empty() { 0 } else { most }) {
                append(out, &text[done..found])?;
                append(out, new)?;
                done = found + old.len();
            }
            append(out, &text[done..])
        })
    })
}

fn like(mut args: Arguments, ignores_case: bool, wanted: bool) -> Result<Expr> {
    args.enum_to_text(0)?;
    args.strings(2)?;
    args.returns(DataType::UINT8, move |columns, rows| {
        let side = |index: usize| match ignores_case {
            true => Column::of_strings(columns[index].len(), |row, out| {
                write_lowercase(string_at(&columns[index], row), out)
            }),
            false => Ok(columns[index].clone()),
        };
        let (texts, patterns) = (side(0)?, side(1)?);
        let ends_in_escape =
            |row| string_at(&patterns, row).iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        if (0..patterns.len()).any(ends_in_escape) {
            return Err(ErrorCode::CannotParseEscapeSequence.because("A LIKE pattern cannot end in a lone backslash"));
        }
        Ok(Column::of_flags((0..rows).map(|row| is_like(string_at(&texts, row), string_at(&patterns, row)) == wanted)))
    })
}

/// On a mismatch the latest `%` takes one more character. Earlier ones never need to.
fn is_like(mut text: &[u8], mut pattern: &[u8]) -> bool {
    fn after_character(text: &[u8]) -> &[u8] {
        &text[Step::Character.offset(text, 1)..]
    }
    let mut latest_percent = None;
    loop {
        (text, pattern) = match (text, pattern) {
            ([], []) | (_, [b'%']) => return true,
            (_, [b'%', rest @ ..]) => {
                let skipped = if b"%_\\".contains(&rest[0]) { Some(0) } else { memchr(rest[0], text) };
                let Some(skipped) = skipped else { return false };
                latest_percent = Some((&text[skipped..], pattern));
                (&text[skipped..], rest)
            }
            ([_, ..], [b'_', rest @ ..]) => (after_character(text), rest),
            ([byte, others @ ..], [b'\\', escaped @ (b'%' | b'_' | b'\\'), rest @ ..]) if byte == escaped => {
                (others, rest)
            }
            ([byte, others @ ..], [literal, rest @ ..])
                if byte == literal && !matches!(pattern, [b'\\', b'%' | b'_' | b'\\', ..]) =>
            {
                (others, rest)
            }
            _ => match latest_percent {
                Some((from @ [_, ..], percent)) => (after_character(from), percent),
                _ => return false,
            },
        };
    }
}
