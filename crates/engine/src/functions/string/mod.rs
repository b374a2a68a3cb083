//! String functions. They count bytes, unless their name ends in UTF8.

mod build;
mod cut;
mod encode;
pub(super) mod json;
mod pattern;
mod search;
pub(super) mod url;

use super::kernel::{check_elements, check_text_size, string_at, strings};
use super::{Arguments, Function};
use crate::column::{Column, offsets};
use crate::error::Result;
use crate::expr::Expr;
use crate::types::{DataType, Number};

pub(super) const MAKING: &[&[Function]] = &[build::FUNCTIONS, cut::FUNCTIONS, encode::FUNCTIONS];
pub(super) const SEARCHING: &[&[Function]] = &[search::FUNCTIONS, pattern::FUNCTIONS];

/// What a position in a string counts.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Byte,
    Character,
}

impl Step {
    fn count(self, text: &[u8]) -> usize {
        if self == Self::Byte { text.len() } else { text.iter().filter(|&&byte| starts_character(byte)).count() }
    }

    /// The bytes that the first `steps` take up.
    fn offset(self, text: &[u8], steps: usize) -> usize {
        match self {
            Self::Byte => steps.min(text.len()),
            Self::Character => {
                (0..text.len()).filter(|&at| starts_character(text[at])).nth(steps).unwrap_or(text.len())
            }
        }
    }
}

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

fn write_lowercase(text: &[u8], out: &mut Vec<u8>) {
    match text.is_ascii() {
        true => out.extend(text.iter().map(u8::to_ascii_lowercase)),
        false => map_characters(text, out, char::to_lowercase),
    }
}

/// Bytes that are no UTF-8 stay as they are.
fn map_characters<Mapped: Iterator<Item = char>>(text: &[u8], out: &mut Vec<u8>, map: fn(char) -> Mapped) {
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars().flat_map(map) {
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
        out.extend_from_slice(chunk.invalid());
    }
}

impl Arguments {
    /// Checks that the first `count` arguments, or as many as there are, are strings.
    fn strings(&self, count: usize) -> Result<()> {
        (0..count.min(self.len())).try_for_each(|index| self.string(index))
    }

    /// Converts the arguments from `first` on to their text.
    fn all_to_text(&mut self, first: usize) -> Result<()> {
        for index in first..self.len() {
            if !self.plain(index).is_text() {
                self.coerce(index, &DataType::String)?;
            }
        }
        Ok(())
    }

    /// An Enum counts as the name of its member.
    fn enum_to_text(&mut self, index: usize) -> Result<()> {
        if matches!(self.plain(index), DataType::Enum(_)) { self.coerce(index, &DataType::String) } else { Ok(()) }
    }
}

fn map_text(args: Arguments, result: DataType, write: fn(&[u8], &mut Vec<u8>)) -> Result<Expr> {
    args.string(0)?;
    args.returns(result, move |columns, rows| {
        strings(rows, &mut |row, out| {
            write(string_at(&columns[0], row), out);
            Ok(())
        })
    })
}

/// A number from the first string and the last.
fn measure(args: Arguments, result: Number, of: fn(&[u8], &[u8]) -> usize) -> Result<Expr> {
    args.strings(2)?;
    args.returns(DataType::Number(result), move |columns, rows| {
        let values = (0..rows).map(|row| of(string_at(&columns[0], row), string_at(&columns[columns.len() - 1], row)));
        Ok(Column::narrowed(DataType::Number(result), values.map(|value| value as u64).collect()))
    })
}

type Emit<'a> = &'a mut dyn FnMut(&[u8]);

/// Arrays of the pieces that `split` hands over for each row.
fn pieces(rows: usize, split: &mut dyn FnMut(usize, Emit) -> Result<()>) -> Result<Column> {
    let (mut bytes, mut bounds, mut row_ends) = (Vec::new(), vec![0], Vec::with_capacity(rows));
    for row in 0..rows {
        split(row, &mut |piece| {
            bytes.extend_from_slice(piece);
            bounds.push(bytes.len());
        })?;
        check_text_size(bytes.len())?;
        check_elements(bounds.len())?;
        row_ends.push(bounds.len() - 1);
    }
    let all = Column::of_strings(bounds.len() - 1, |index, out| {
        out.extend_from_slice(&bytes[bounds[index]..bounds[index + 1]])
    })?;
    Ok(Column::of_arrays(offsets(rows, |row| row_ends[row])?, all))
}
