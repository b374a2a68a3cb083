//! How wide a sample's rows are.

use std::ops::Add;

use crate::block::Block;
use crate::column::{Column, Holds};
use crate::profile::Profile;
use crate::types::Layout;

/// Of some rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    pub rows: u64,
    pub bytes: u64,
    /// The values that have no fixed width, those inside arrays too.
    pub strings: u64,
    /// The part of `bytes` in their columns.
    pub string_bytes: u64,
}

impl Weight {
    pub fn of<'a>(blocks: impl IntoIterator<Item = &'a Block>, profile: &Profile) -> Self {
        let mut weight = Self::default();
        for block in blocks {
            weight.rows += block.rows as u64;
            for (_, column) in &block.columns {
                let buffers = column.byte_buffers(profile);
                let has_dictionary = column.data_type.without_low_cardinality() != &column.data_type;
                // A sample's blocks are small, and a dictionary would weigh too much in them.
                let counted = buffers.iter().filter(|buffer| !has_dictionary || buffer.holds != Holds::Contents);
                let bytes = counted.map(|buffer| buffer.items * buffer.item_bytes).sum::<u64>();
                let strings = if has_dictionary { 0 } else { strings_in(column) };
                weight = weight + Self { rows: 0, bytes, strings, string_bytes: if strings > 0 { bytes } else { 0 } };
            }
        }
        weight
    }

    pub fn bytes_and_rows(self) -> (u64, u64) {
        (self.bytes, self.rows)
    }

    pub fn string_share(self) -> f64 {
        self.string_bytes as f64 / self.bytes.max(1) as f64
    }

    /// In a file, a string has one byte for its length in place of an offset and a terminator.
    pub fn share_saved_in_file(self, profile: &Profile) -> f64 {
        (self.strings * (7 + profile.string_terminator_bytes)) as f64 / self.bytes.max(1) as f64
    }

    pub fn strings_per_row(self) -> f64 {
        self.strings as f64 / self.rows.max(1) as f64
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            bytes: self.bytes + other.bytes,
            strings: self.strings + other.strings,
            string_bytes: self.string_bytes + other.string_bytes,
        }
    }
}

fn strings_in(column: &Column) -> u64 {
    match column.data_type.layout() {
        _ if column.data_type.fixed_width().is_some() => 0,
        Layout::Fixed(_) => 0,
        Layout::Bytes => column.len() as u64,
        Layout::List(_) => column.len() as u64 + strings_in(&column.elements().1),
        Layout::Struct(_) => column.fields().iter().map(strings_in).sum(),
    }
}
