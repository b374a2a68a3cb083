//! Reading arguments that may be constants, which come as a single row, and writing results of bounded size.

use std::ops::Range;

use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::types::Native;

/// For one block of a function that can make much text from little. ClickHouse has this bound on each string.
const MAX_TEXT_BYTES: usize = 1 << 30;
/// For one block of arrays. ClickHouse allows five times as many, which would not fit a browser tab.
pub(super) const MAX_ELEMENTS: usize = 100_000_000;

/// Where to read `row` from an argument of `length` rows.
pub(super) fn row_of(length: usize, row: usize) -> usize {
    if length == 1 { 0 } else { row }
}

#[inline(always)]
pub(super) fn string_at(column: &Column, row: usize) -> &[u8] {
    let (strings, row) = (column.strings(), row_of(column.len(), row));
    let offsets = strings.value_offsets();
    &strings.value_data()[offsets[row] as usize..offsets[row + 1] as usize]
}

/// A number argument as a function from row to value.
pub(super) fn reader<T: Native>(column: &Column) -> impl Fn(usize) -> T {
    let values = column.widened::<T>();
    move |row| values[row_of(values.len(), row)]
}

/// The same for a number or a decimal, by the value that it stands for.
pub(super) fn float_reader(column: &Column) -> impl Fn(usize) -> f64 {
    let values = column.as_floats();
    move |row| values[row_of(values.len(), row)]
}

/// Combines two number arguments as `T`.
pub(super) fn zip<T: Native, R>(arguments: &[Column], combine: impl Fn(T, T) -> R) -> Vec<R> {
    joinscope_kernels::values::zip(&arguments[0].widened(), &arguments[1].widened(), combine)
}

/// A String column whose value for each row is whatever `write` appends.
pub(super) fn strings(rows: usize, write: &mut dyn FnMut(usize, &mut Vec<u8>) -> Result<()>) -> Result<Column> {
    let mut outcome = Ok(());
    let column = Column::of_strings(rows, |row, out| {
        if outcome.is_ok() {
            outcome = write(row, out).and_then(|()| check_text_size(out.len()));
        }
    });
    outcome.and(column)
}

pub(super) fn check_text_size(bytes: usize) -> Result<()> {
    match bytes {
        ..=MAX_TEXT_BYTES => Ok(()),
        _ => Err(ErrorCode::TooLargeStringSize.because("This would make over 1 GiB of text for one block")),
    }
}

pub(super) fn append(out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
    check_text_size(out.len().saturating_add(text.len())).map(|()| out.extend_from_slice(text))
}

pub(super) fn check_elements(count: usize) -> Result<()> {
    match count {
        ..=MAX_ELEMENTS => Ok(()),
        _ => {
            Err(ErrorCode::TooLargeArraySize
                .because(format!("This would make over {MAX_ELEMENTS} elements for one block")))
        }
    }
}

/// The part of a string or an array that a position and a length mean. Positions start at 1. A negative position
/// counts from the end, and a negative length leaves that many off it.
pub(super) fn window(size: usize, position: i64, length: Option<i64>) -> Range<usize> {
    let size = size as i64;
    let start = match position {
        0 => size,
        ..0 => size + position,
        _ => position - 1,
    };
    let end = length.map_or(size, |length| if length < 0 { size + length } else { start.saturating_add(length) });
    let start = start.clamp(0, size);
    start as usize..end.clamp(start, size) as usize
}
