//! Keys: a block's as they arrive, and a table's by their numbers.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_array::BinaryArray;
use arrow_buffer::{BooleanBuffer, ScalarBuffer};

use super::ABSENT;
use super::look_up::BATCH;
use crate::strings::are_equal;

pub enum KeyValues {
    Words(ScalarBuffer<u64>),
    /// The zero key is the empty string.
    Bytes(BinaryArray),
}

/// The keys of one block.
pub struct Keys {
    pub values: KeyValues,
    pub hashes: Vec<u32>,
    /// Each row's part of the table. It is empty if there is only one.
    pub routes: Vec<u8>,
    /// The rows that can match, unless all can.
    pub admitted: Option<BooleanBuffer>,
}

impl Keys {
    /// Of at most one batch.
    pub(super) fn routes_of(&self, rows: Range<usize>) -> &[u8] {
        self.routes.get(rows).unwrap_or(&[0; BATCH])
    }

    #[inline]
    pub fn part(&self, row: usize) -> usize {
        self.routes.get(row).map_or(0, |&part| part.into())
    }
}

/// A table's keys, in the order that they came.
#[derive(Default)]
pub(super) struct Held {
    /// The key itself; or for a longer key, its place in `bytes` above its length.
    pub words: Vec<u64>,
    pub hashes: Vec<u32>,
    pub bytes: Vec<u8>,
    /// Whether some word is not one more than the one before.
    pub has_gaps: bool,
}

pub(super) trait Key: Copy {
    const IS_LONG: bool;

    fn is_zero(self) -> bool;
    fn is(self, word: u64, bytes: &[u8]) -> bool;
    /// Whether a key was found, and is not this one.
    fn refutes(self, number: u32, word: u64, bytes: &[u8]) -> bool;
    fn into_word(self, bytes: &mut Vec<u8>) -> u64;
    /// What it takes outside its cell, if it is a string.
    fn length(self) -> usize;
}

impl Key for u64 {
    const IS_LONG: bool = false;

    fn is_zero(self) -> bool {
        self == 0
    }

    fn is(self, word: u64, _: &[u8]) -> bool {
        self == word
    }

    fn refutes(self, number: u32, word: u64, _: &[u8]) -> bool {
        select_unpredictable(number == ABSENT, self, word) != self
    }

    fn into_word(self, _: &mut Vec<u8>) -> u64 {
        self
    }

    fn length(self) -> usize {
        0
    }
}

impl Key for &[u8] {
    const IS_LONG: bool = true;

    fn is_zero(self) -> bool {
        self.is_empty()
    }

    #[inline(always)]
    fn is(self, word: u64, bytes: &[u8]) -> bool {
        are_equal(self, &bytes[(word >> 32) as usize..][..word as u32 as usize])
    }

    #[inline(always)]
    fn refutes(self, number: u32, word: u64, bytes: &[u8]) -> bool {
        number != ABSENT && !self.is(word, bytes)
    }

    fn into_word(self, bytes: &mut Vec<u8>) -> u64 {
        let place = u32::try_from(bytes.len()).expect("the ledger refuses a table long before its keys fill 4 GiB");
        bytes.extend_from_slice(self);
        u64::from(place) << 32 | self.len() as u64
    }

    fn length(self) -> usize {
        self.len()
    }
}
