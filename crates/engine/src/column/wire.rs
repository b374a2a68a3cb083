//! Columns to bytes and back, for temporary files.
//!
//! The layout is that of ClickHouse's Native format, so a spill is about as large as ClickHouse's before compression:
//! a null map of a byte a row, fixed-width values as they are, each string after its length, each array's end offset.

use arrow_buffer::{Buffer, ScalarBuffer};

use super::{Column, offsets};
use crate::error::Result;
use crate::types::{DataType, Layout, with_native};

pub(crate) fn write(column: &Column, out: &mut Vec<u8>) {
    if column.data_type.is_nullable() {
        out.extend((0..column.len()).map(|row| u8::from(column.is_null(row))));
    }
    match column.data_type.layout() {
        Layout::Fixed(_) => out.extend_from_slice(column.value_bytes()),
        Layout::Bytes => {
            let strings = column.strings();
            for row in 0..column.len() {
                write_length(strings.value(row).len(), out);
                out.extend_from_slice(strings.value(row));
            }
        }
        Layout::List(_) => {
            let (offsets, elements) = column.elements();
            out.extend(offsets[1..].iter().flat_map(|&end| (end as u64).to_le_bytes()));
            write(&elements, out);
        }
        Layout::Struct(_) => column.fields().iter().for_each(|field| write(field, out)),
    }
}

/// Reads back what [`write`] wrote, from the front of `input`.
pub(crate) fn read(data_type: &DataType, rows: usize, input: &mut &[u8]) -> Result<Column> {
    let nulls = data_type.is_nullable().then(|| next(input, rows).iter().map(|&null| null == 0).collect());
    let column = match data_type.layout() {
        Layout::Fixed(number) => with_native!(number, T => {
            let values: ScalarBuffer<T> = Buffer::from(next(input, rows * size_of::<T>())).into();
            Column::of_numbers(data_type.clone(), values)
        }),
        Layout::Bytes => Column::of_strings(rows, |_, out| {
            let length = read_length(input);
            out.extend_from_slice(next(input, length));
        })?,
        Layout::List(element) => {
            let (ends, _) = next(input, rows * 8).as_chunks();
            let offsets = offsets(rows, |row| u64::from_le_bytes(ends[row]) as usize)?;
            let elements = read(element, offsets[rows] as usize, input)?;
            Column::of_arrays(offsets, elements)
        }
        Layout::Struct(fields) => {
            Column::of_tuples(fields.iter().map(|field| read(field, rows, input)).collect::<Result<_>>()?)
        }
    };
    Ok(column.with_nulls(nulls).retyped(data_type))
}

fn next<'a>(input: &mut &'a [u8], bytes: usize) -> &'a [u8] {
    input.split_off(..bytes).expect("the store gives back all that it was given")
}

/// Seven bits a byte, lowest first, with the top bit set on all but the last.
fn write_length(mut length: usize, out: &mut Vec<u8>) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

fn read_length(input: &mut &[u8]) -> usize {
    match next(input, 1)[0] {
        last @ ..0x80 => last.into(),
        low => usize::from(low & 0x7f) | read_length(input) << 7,
    }
}
