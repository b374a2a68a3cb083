//! The formats that print each row as it comes.

use super::{Field, aligns_right, check_size};
use crate::column::{Column, Quoting};
use crate::error::Result;
use crate::types::DataType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Tsv,
    RawTsv,
    Csv,
    JsonObjects,
    JsonArrays,
    Markdown,
    Values,
}

pub(super) struct RowWriter {
    dialect: Dialect,
    /// What comes before each value in a JSON object.
    keys: Vec<Vec<u8>>,
    /// A value's text on its way to being quoted.
    scratch: Vec<u8>,
}

impl RowWriter {
    pub fn begin(dialect: Dialect, header: &[Field], header_lines: usize, out: &mut Vec<u8>) -> Self {
        let key = |field: &Field| {
            let mut key = Vec::new();
            write_json_string(field.name.as_bytes(), &mut key);
            key.push(b':');
            key
        };
        let keys = header.iter().filter(|_| dialect == Dialect::JsonObjects).map(key).collect();
        let mut writer = Self { dialect, keys, scratch: Vec::new() };
        let fields: Vec<_> =
            if dialect == Dialect::Csv { header.iter().flat_map(leaves).collect() } else { header.into() };
        let lines: [fn(&Field) -> String; 2] = [|field| field.name.clone(), |field| field.data_type.to_string()];
        for text in &lines[..header_lines] {
            writer.write_row(&fields.iter().map(|field| Column::of_string(text(field))).collect::<Vec<_>>(), 0, out);
        }
        if dialect == Dialect::Markdown {
            out.extend(header.iter().flat_map(|field| if aligns_right(&field.data_type) { b"|-:" } else { b"|:-" }));
            out.extend_from_slice(b"|\n");
        }
        writer
    }

    pub fn write(&mut self, columns: &[Column], out: &mut Vec<u8>) -> Result<()> {
        let mut columns = columns.to_vec();
        while self.dialect == Dialect::Csv && columns.iter().any(|each| matches!(each.data_type, DataType::Tuple(_))) {
            columns = columns.iter().flat_map(Column::parts).collect();
        }
        for row in 0..columns[0].len() {
            self.write_row(&columns, row, out);
            check_size(out.len())?;
        }
        Ok(())
    }

    fn write_row(&mut self, columns: &[Column], row: usize, out: &mut Vec<u8>) {
        let [open, between, close] = match self.dialect {
            Dialect::Tsv | Dialect::RawTsv => ["", "\t", "\n"],
            Dialect::Csv => ["", ",", "\n"],
            Dialect::JsonObjects => ["{", ",", "}\n"],
            Dialect::JsonArrays => ["[", ", ", "]\n"],
            Dialect::Markdown => ["| ", " | ", " |\n"],
            Dialect::Values => [if out.is_empty() { "(" } else { ",(" }, ",", ")"],
        };
        for (index, column) in columns.iter().enumerate() {
            out.extend_from_slice(if index == 0 { open } else { between }.as_bytes());
            out.extend(self.keys.get(index).into_iter().flatten());
            match self.dialect {
                Dialect::JsonObjects | Dialect::JsonArrays => self.write_json(column, row, out),
                Dialect::Values => column.write_text(row, Quoting::Quoted, out),
                Dialect::RawTsv if !column.is_null(row) => column.write_text(row, Quoting::Raw, out),
                Dialect::Csv if !column.is_null(row) && !is_bare(&column.data_type) => {
                    out.push(b'"');
                    for &byte in self.raw(column, row) {
                        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
                    }
                    out.push(b'"');
                }
                _ => column.write_text(row, Quoting::Escaped, out),
            }
        }
        out.extend_from_slice(close.as_bytes());
    }

    fn raw(&mut self, column: &Column, row: usize) -> &[u8] {
        self.scratch.clear();
        column.write_text(row, Quoting::Raw, &mut self.scratch);
        &self.scratch
    }

    fn write_json(&mut self, column: &Column, row: usize, out: &mut Vec<u8>) {
        let mut list = |items: &mut dyn Iterator<Item = (&Column, usize)>| {
            out.push(b'[');
            for (index, (column, row)) in items.enumerate() {
                out.extend((index > 0).then_some(b','));
                self.write_json(column, row, out);
            }
            out.push(b']');
        };
        match column.data_type.plain() {
            DataType::Array(_) => {
                let (_, elements) = column.slice(row..row + 1).elements();
                list(&mut (0..elements.len()).map(|index| (&elements, index)));
            }
            DataType::Map(_) => {
                let entries = column.slice(row..row + 1).elements().1.fields();
                out.push(b'{');
                for index in 0..entries[0].len() {
                    out.extend((index > 0).then_some(b','));
                    write_json_string(self.raw(&entries[0], index), out);
                    out.push(b':');
                    self.write_json(&entries[1], index, out);
                }
                out.push(b'}');
            }
            DataType::Tuple(_) => list(&mut column.fields().iter().map(|field| (field, row))),
            plain => match self.raw(column, row) {
                _ if column.is_null(row) => out.extend_from_slice(b"null"),
                b"inf" | b"-inf" | b"nan" if plain.is_float() => out.extend_from_slice(b"null"),
                text if is_bare(plain) => out.extend_from_slice(text),
                text => write_json_string(text, out),
            },
        }
    }
}

/// Whether CSV and JSON write it without quotes.
fn is_bare(data_type: &DataType) -> bool {
    data_type.number().is_some() || data_type.decimal().is_some()
}

/// CSV gives each field of a tuple a column of its own.
fn leaves(field: &Field) -> Vec<Field> {
    let DataType::Tuple(types) = &field.data_type else { return vec![field.clone()] };
    let inner = |(data_type, place): (&DataType, u32)| {
        leaves(&Field { name: format!("{}.{place}", field.name), data_type: data_type.clone() })
    };
    types.iter().zip(1..).flat_map(inner).collect()
}

/// Unlike a JSON library, ClickHouse escapes `/` and the Unicode line breaks, and takes bytes that are not UTF-8.
fn write_json_string(mut text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    while let [byte, rest @ ..] = text {
        text = rest;
        match (*byte, rest) {
            (b'"' | b'\\' | b'/', _) => out.extend([b'\\', *byte]),
            (b'\n' | b'\r' | b'\t', _) => out.extend(byte.escape_ascii()),
            (0x08, _) => out.extend_from_slice(b"\\b"),
            (0x0c, _) => out.extend_from_slice(b"\\f"),
            (..0x20, _) => out.extend_from_slice(format!("\\u{byte:04X}").as_bytes()),
            (0xe2, [0x80, last @ (0xa8 | 0xa9), rest @ ..]) => {
                out.extend_from_slice(if *last == 0xa8 { b"\\u2028" } else { b"\\u2029" });
                text = rest;
            }
            _ => out.push(*byte),
        }
    }
    out.push(b'"');
}
