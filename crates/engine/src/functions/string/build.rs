//! Strings put together from others.

use joinscope_kernels::strings::join_each;

use super::Step;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::array::Arrays;
use crate::functions::kernel::{append, check_text_size, reader, string_at, strings};
use crate::functions::{ANY, Arguments, Function, call, strict};
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["concat", "CONCAT"], 0..=ANY, concat),
    strict(&["concatWithSeparator", "CONCAT_WS"], 1..=ANY, concat_with_separator),
    strict(&["arrayStringConcat", "ARRAY_TO_STRING"], 1..=2, array_string_concat),
    strict(&["format"], 2..=ANY, format),
    strict(&["repeat", "REPEAT"], 2..=2, repeat),
    strict(&["space", "SPACE"], 1..=1, |args| args.call("repeat", [&text(" "), &args[0]])),
    strict(&["leftPad", "LPAD"], 2..=3, |args| pad(args, true, Step::Byte)),
    strict(&["rightPad", "RPAD"], 2..=3, |args| pad(args, false, Step::Byte)),
    strict(&["leftPadUTF8"], 2..=3, |args| pad(args, true, Step::Character)),
    strict(&["rightPadUTF8"], 2..=3, |args| pad(args, false, Step::Character)),
];

/// ClickHouse's own bound, on repeats and on a padded length.
const MAX_COUNT: i128 = 1_000_000;

fn text(value: impl AsRef<[u8]>) -> Expr {
    Expr::constant(Column::of_string(value))
}

fn concat(mut args: Arguments) -> Result<Expr> {
    if args.len() > 1 && (0..args.len()).all(|index| args.element(index).is_ok()) {
        return call("arrayConcat", args.exprs, args.span);
    }
    if args.len() > 1 && (0..args.len()).all(|index| matches!(args.plain(index), DataType::Tuple(_))) {
        let fields = (0..args.len()).map(|index| args.parts(index)).collect::<Result<Vec<_>>>()?;
        return call("tuple", fields.concat(), args.span);
    }
    args.all_to_text(0)?;
    args.returns(DataType::String, |columns, rows| {
        let parts: Vec<_> = columns.iter().map(|column| (column.strings(), usize::from(column.len() > 1))).collect();
        let bytes = parts.iter().map(|&(part, stride)| {
            let bytes = (part.offsets().last() - part.offsets().first()) as usize;
            if stride == 0 { bytes.saturating_mul(rows) } else { bytes }
        });
        let bytes = bytes.fold(0, usize::saturating_add);
        check_text_size(bytes)?;
        let parts: Vec<_> = columns.iter().map(Column::strings).collect();
        Ok(Column::of_binary(join_each(&parts, rows).expect("the size was checked")))
    })
}

fn concat_with_separator(mut args: Arguments) -> Result<Expr> {
    args.string(0)?;
    args.all_to_text(1)?;
    args.returns(DataType::String, |columns, rows| {
        strings(rows, &mut |row, out| {
            join(&mut columns[1..].iter().map(|part| string_at(part, row)), string_at(&columns[0], row), out)
        })
    })
}

/// It leaves out NULLs.
fn array_string_concat(mut args: Arguments) -> Result<Expr> {
    let element = args.element(0)?;
    (1..args.len()).try_for_each(|index| args.string(index))?;
    if !element.is_text() {
        args.coerce(0, &DataType::array_of(DataType::String.nullable_if(element.is_nullable())))?;
    }
    args.returns(DataType::String, |columns, rows| {
        let arrays = Arrays::of(&columns[0]);
        strings(rows, &mut |row, out| {
            let present = arrays.span(row).filter(|&index| !arrays.elements.is_null(index));
            let separator = columns.get(1).map_or(&[][..], |column| string_at(column, row));
            join(&mut present.map(|index| arrays.elements.strings().value(index)), separator, out)
        })
    })
}

fn join(parts: &mut dyn Iterator<Item = &[u8]>, separator: &[u8], out: &mut Vec<u8>) -> Result<()> {
    for (index, part) in parts.enumerate() {
        append(out, if index > 0 { separator } else { &[] })?;
        append(out, part)?;
    }
    Ok(())
}

/// `{}` stands for the next argument and `{0}` for the first. `{{` and `}}` are braces.
fn format(mut args: Arguments) -> Result<Expr> {
    let pattern = args.constant_text(0, "The pattern")?;
    args.all_to_text(1)?;
    let wrong = |why: &str| ErrorCode::BadArguments.because(format!("The pattern of format {why}"));
    let (mut parts, mut rest, mut unnumbered, mut has_numbered) = (Vec::new(), pattern.as_str(), 0, false);
    while let Some(brace) = rest.find(['{', '}']) {
        let (before, from_brace) = rest.split_at(brace);
        if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
            parts.push(text(&rest[..=brace]));
            rest = &from_brace[2..];
            continue;
        }
        let field = from_brace.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (number, after) = field.ok_or_else(|| wrong("has a brace with no partner"))?;
        let index = if number.is_empty() { Some(unnumbered) } else { number.parse().ok() };
        (unnumbered, has_numbered) = (unnumbered + usize::from(number.is_empty()), has_numbered || !number.is_empty());
        if has_numbered && unnumbered > 0 {
            return Err(wrong("must number all its fields or none"));
        }
        let value = index.and_then(|index| args.exprs[1..].get(index));
        parts.extend([text(before), value.ok_or_else(|| wrong(&format!("has no argument for {{{number}}}")))?.clone()]);
        rest = after;
    }
    parts.push(text(rest));
    call("concat", parts, args.span)
}

fn check_count(count: i128) -> Result<usize> {
    match count {
        ..=MAX_COUNT => Ok(count.max(0) as usize),
        _ => Err(ErrorCode::TooLargeStringSize.because(format!("{count} is over the limit of {MAX_COUNT}"))),
    }
}

fn repeat(args: Arguments) -> Result<Expr> {
    args.string(0)?;
    args.integer(1)?;
    args.returns(DataType::String, |columns, rows| {
        let times = reader::<i128>(&columns[1]);
        let bytes_with = |sum: usize, row| {
            check_count(times(row))
                .map(|times| sum.saturating_add(times.saturating_mul(string_at(&columns[0], row).len())))
        };
        check_text_size((0..rows).try_fold(0, bytes_with)?)?;
        Column::of_strings(rows, |row, out| {
            let text = string_at(&columns[0], row);
            (0..if text.is_empty() { 0 } else { times(row) }).for_each(|_| out.extend_from_slice(text));
        })
    })
}

/// A string that is too long loses its end.
fn pad(args: Arguments, on_left: bool, step: Step) -> Result<Expr> {
    args.string(0)?;
    args.integer(1)?;
    let filler = if args.len() > 2 { args.constant_text(2, "The padding")? } else { String::new() };
    let filler = if filler.is_empty() { b" ".to_vec() } else { filler.into_bytes() };
    args.returns(DataType::String, move |columns, rows| {
        let (lengths, filler_steps) = (reader::<i128>(&columns[1]), step.count(&filler));
        strings(rows, &mut |row, out| {
            if lengths(row) < 0 {
                return Err(ErrorCode::IndexOfPositionalArgumentIsOutOfRange.because("The length cannot be negative"));
            }
            let (text, length) = (string_at(&columns[0], row), check_count(lengths(row))?);
            let (kept, missing) = (&text[..step.offset(text, length)], length.saturating_sub(step.count(text)));
            let (before, after) = if on_left { (&[][..], kept) } else { (kept, &[][..]) };
            out.extend_from_slice(before);
            (0..missing / filler_steps).for_each(|_| out.extend_from_slice(&filler));
            out.extend_from_slice(&filler[..step.offset(&filler, missing % filler_steps)]);
            append(out, after)
        })
    })
}
