//! The hash tables behind a [`Numbering`](super::Numbering): one of words, and one of strings.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::numbering::{ABSENT, Numbered};
use crate::column::{Column, row_keys, span_of};
use crate::error::Result;

/// A hash that needs no 128-bit product, which wasm lacks.
#[inline]
pub(super) fn spread(word: u64) -> u64 {
    let product = (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

pub(super) trait Key: Copy + PartialEq {
    fn hash(self) -> u64;
}

impl Key for u64 {
    fn hash(self) -> u64 {
        spread(self)
    }
}

impl Key for [u64; 2] {
    fn hash(self) -> u64 {
        spread(spread(self[0]).wrapping_add(self[1]))
    }
}

#[derive(Default)]
pub(super) struct Table<K>(HashTable<(K, u32)>);

impl<K: Key> Table<K> {
    #[inline]
    pub fn number(&mut self, key: K, may_add: bool, row: usize, new_rows: &mut Vec<u32>) -> u32 {
        match self.0.find(key.hash(), |held| held.0 == key) {
            Some(held) => held.1,
            None if may_add => self.add(key, row, new_rows),
            None => ABSENT,
        }
    }

    #[inline(never)]
    fn add(&mut self, key: K, row: usize, new_rows: &mut Vec<u32>) -> u32 {
        new_rows.push(row as u32);
        self.0.insert_unique(key.hash(), (key, self.0.len() as u32), |held| held.0.hash()).get().1
    }
}

/// A string of up to 7 bytes is its own digest, with its length on top. A longer one's is a hash, so it is compared too.
#[derive(Default)]
pub(super) struct Strings {
    digests: Table<u64>,
    hasher: DefaultHashBuilder,
    long_bytes: Vec<u8>,
    /// For each number, where its string starts in `long_bytes`.
    starts: Vec<usize>,
}

impl Strings {
    pub fn number(&mut self, columns: &[Column], may_add: bool) -> Result<Numbered> {
        let column = match columns {
            [only] if only.data_type.is_text() && !only.data_type.is_nullable() => only.clone(),
            _ => row_keys(&columns.iter().collect::<Vec<_>>())?,
        };
        let (ends, bytes) = (column.strings().value_offsets(), column.strings().value_data());
        let mut new_rows = Vec::new();
        let number = |row: usize| {
            let span = span_of(ends, row);
            let (text, length) = (&bytes[span.clone()], span.len());
            let digest = match bytes[span.start..].first_chunk() {
                _ if length > 7 => self.hasher.hash_one(text) | 1 << 63,
                Some(&word) => u64::from_le_bytes(word) & ((1 << (8 * length)) - 1) | (length as u64) << 56,
                None => text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)) | (length as u64) << 56,
            };
            let is_it = |&(held, number): &(u64, u32)| held == digest && (length <= 7 || self.long(number) == text);
            match self.digests.0.find(digest.hash(), is_it) {
                Some(held) => held.1,
                None if may_add => {
                    self.starts.push(self.long_bytes.len());
                    self.long_bytes.extend_from_slice(if length > 7 { text } else { &[] });
                    self.digests.add(digest, row, &mut new_rows)
                }
                None => ABSENT,
            }
        };
        Ok(Numbered { numbers: (0..column.len()).map(number).collect(), new_rows })
    }

    fn long(&self, number: u32) -> &[u8] {
        let end = self.starts.get(number as usize + 1).copied().unwrap_or(self.long_bytes.len());
        &self.long_bytes[self.starts[number as usize]..end]
    }
}
