//! From key columns to what a table compares and hashes. ClickHouse has a table variant for each shape of key.

use arrow_array::BinaryArray;
use arrow_buffer::ScalarBuffer;
use joinscope_kernels::table::KeyValues;
use joinscope_kernels::{hashing, select, strings};

use crate::column::{Column, row_keys};
use crate::error::Result;
use crate::profile::Profile;
use crate::types::{DataType, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::join) enum KeyShape {
    /// One number of 1 or 2 bytes, used as an index with no hashing.
    Direct { bytes: usize },
    /// Fixed-width columns packed into 4 or 8 bytes.
    Word { bytes: usize },
    /// Fixed-width columns packed into 16 or 32 bytes.
    Packed { bytes: usize },
    /// One string. The cell holds its address, length and hash; the arena holds its bytes.
    String,
    /// One string, counted as the 16 bytes that ClickHouse packs it into: itself if short, else its digest.
    PackedString,
    /// The integer key of a dictionary, whose tables have a hash of their own.
    DictionaryWord,
    /// Anything else. ClickHouse keeps only a 128-bit digest. The key is kept here, and counted as that digest.
    Digest,
}

impl KeyShape {
    /// A type is Nullable here only if NULL is a key like any other.
    pub fn of(types: &[DataType], profile: &Profile) -> Self {
        let width = |each: &DataType| each.fixed_width().filter(|_| !each.is_nullable());
        // ClickHouse does not count a decimal as a number here.
        let single_number = matches!(types, [only] if !only.is_text() && only.scale().is_none());
        match (types.iter().map(width).sum::<Option<usize>>(), types) {
            (Some(bytes @ ..=2), _) if single_number => Self::Direct { bytes },
            (Some(bytes @ ..=8), _) if single_number || profile.packs_keys_into_words => {
                Self::Word { bytes: bytes.next_power_of_two().max(4) }
            }
            (Some(bytes @ ..=32), _) => Self::Packed { bytes: bytes.next_power_of_two().max(16) },
            (_, [only]) if only.layout() == Layout::Bytes && !only.is_nullable() => Self::String,
            _ => Self::Digest,
        }
    }

    /// The bytes and the alignment of the key's part of a cell.
    pub fn size(self) -> (u64, u64) {
        match self {
            // A flag for whether the cell is in use.
            Self::Direct { .. } => (1, 1),
            Self::Word { bytes } => (bytes as u64, bytes as u64),
            Self::Packed { bytes } => (bytes as u64, 8),
            Self::String => (24, 8),
            Self::DictionaryWord => (8, 8),
            Self::PackedString | Self::Digest => (16, 8),
        }
    }

    /// Each row's hash, and its key.
    pub fn encode(self, columns: &[Column]) -> Result<(Vec<u32>, KeyValues)> {
        let words = |words: ScalarBuffer<u64>, hash: fn(&[u64]) -> Vec<u32>| (hash(&words), KeyValues::Words(words));
        let bytes =
            |bytes: &BinaryArray, hash: fn(&BinaryArray) -> Vec<u32>| (hash(bytes), KeyValues::Bytes(bytes.clone()));
        Ok(match (self, columns) {
            (Self::Direct { .. }, _) => words(columns[0].raw_bits(), hashing::of_indexes),
            (Self::Word { .. }, [only]) if only.data_type.layout() != Layout::Bytes => {
                words(only.raw_bits(), hashing::of_words)
            }
            (Self::Word { .. }, _) => words(select::words_of(&pack(columns, 8)).into(), hashing::of_words),
            (Self::Packed { bytes: width }, _) => {
                bytes(&strings::of_packed(pack(columns, width), width), hashing::of_packed)
            }
            (Self::DictionaryWord, _) => words(columns[0].raw_bits(), hashing::of_dictionary_words),
            (Self::String | Self::PackedString, _) => bytes(columns[0].strings(), hashing::of_strings),
            (Self::Digest, _) => bytes(row_keys(&columns.iter().collect::<Vec<_>>())?.strings(), hashing::of_strings),
        })
    }
}

/// Each row's values side by side in `row_bytes` bytes. Up to 16 bytes, ClickHouse puts the widest first.
fn pack(columns: &[Column], row_bytes: usize) -> Vec<u8> {
    let mut columns: Vec<_> =
        columns.iter().map(|column| (column.data_type.fixed_width().unwrap_or_default(), column)).collect();
    if row_bytes <= 16 {
        columns.sort_by_key(|&(width, _)| std::cmp::Reverse(width));
    }
    let mut packed = vec![0; columns[0].1.len() * row_bytes];
    let mut start = 0;
    for (width, column) in columns {
        if column.data_type.layout() == Layout::Bytes {
            let values = packed.chunks_exact_mut(row_bytes).zip(column.strings());
            values.for_each(|(row, value)| {
                value.into_iter().for_each(|value| row[start..][..value.len()].copy_from_slice(value))
            });
        } else {
            select::pack_into(&mut packed, row_bytes, start, column.value_bytes(), width);
        }
        start += width;
    }
    packed
}
