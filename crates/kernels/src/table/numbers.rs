//! The table as a way to number keys, for GROUP BY and its kin. Nobody sees its cells, so its hash is a quicker one.

use arrow_array::BinaryArray;
use arrow_buffer::{OffsetBuffer, ScalarBuffer};

use super::keys::Key;
use super::look_up::BATCH;
use super::{ABSENT, Design, KeyValues, Keys, Table};
use crate::stay_scalar;
use crate::strings::{each, word_of};

/// Words below this are found in an array, once a block has this many rows to repay filling it.
const SMALL_WORDS: u64 = 1 << 16;
const MIN_ROWS_FOR_ARRAY: usize = 4096;
/// Up to this many strings are found through a cache, which has twice as many places.
const FEW_STRINGS: usize = 1024;
/// A smaller table grows fourfold.
const FAST_GROWTH_CELLS: usize = 1 << 20;

pub struct Numbered {
    pub numbers: Vec<u32>,
    /// The rows at which new keys came, in the order of their numbers.
    pub new_rows: Vec<u32>,
}

/// Gives each distinct key a number, from 0 in the order they are first seen. All its keys are of one kind.
pub struct Numbers {
    table: Table,
    /// By word. The last is `ABSENT`, and stands for all greater words.
    small: Vec<u32>,
    /// Whether the last block had only small words.
    was_all_small: bool,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { table: Table::new(Design::of_set(64)), small: vec![ABSENT], was_all_small: false }
    }
}

/// A hash that needs no 128-bit product, which wasm lacks.
#[inline]
pub fn spread(word: u64) -> u64 {
    stay_scalar();
    let product = (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

/// Each word with a field put in from bit `shift` on.
pub fn with_field(words: &[u64], field: &[u64], shift: usize) -> Vec<u64> {
    words.iter().zip(field).map(|(word, field)| word | field << shift).collect()
}

#[inline]
fn halves(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> 64) as u64]
}

#[inline]
fn spread_bytes(bytes: &[u8]) -> u32 {
    let (before_last, last) = (&bytes[..bytes.len().saturating_sub(1)], &bytes[bytes.len().saturating_sub(8)..]);
    let words = before_last.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    spread(words.fold(bytes.len() as u64, |hash, word| spread(hash.wrapping_add(word))).wrapping_add(word_of(last)))
        as u32
}

impl Numbers {
    /// The way of most blocks when there are few groups: one integer column, whose values are all small and known.
    pub fn of_known_small(&self, values: &[u8], width: usize) -> Option<Vec<u32>> {
        match width {
            _ if !self.was_all_small => None,
            1 => self.in_array(values.iter().map(|&value| value.into())),
            2 => self.in_array(values.as_chunks().0.iter().map(|&value| u16::from_le_bytes(value).into())),
            4 => self.in_array(values.as_chunks().0.iter().map(|&value| u32::from_le_bytes(value).into())),
            8 => self.in_array(values.as_chunks().0.iter().map(|&value| u64::from_le_bytes(value))),
            _ => None,
        }
    }

    fn in_array(&self, words: impl Iterator<Item = u64>) -> Option<Vec<u32>> {
        let last = self.small.len() - 1;
        let small = &self.small[..=last];
        let numbers: Vec<_> = words.map(|word| small[word.min(last as u64) as usize]).collect();
        (numbers.iter().fold(0, |greatest, &number| greatest.max(number)) != ABSENT).then_some(numbers)
    }

    /// Unless it `may_add`, a new key gets [`ABSENT`].
    pub fn of_words(&mut self, words: &ScalarBuffer<u64>, may_add: bool) -> Numbered {
        let all_bits = words.iter().fold(0, |bits, word| bits | word);
        self.was_all_small = words.len() >= MIN_ROWS_FOR_ARRAY && all_bits < SMALL_WORDS;
        if let Some(numbers) = self.was_all_small.then(|| self.in_array(words.iter().copied())).flatten() {
            return Numbered { numbers, new_rows: Vec::new() };
        }
        let hashes = words.iter().map(|&word| spread(word) as u32).collect();
        let numbered = self.number(KeyValues::Words(words.clone()), hashes, may_add);
        if self.was_all_small {
            self.small.resize(self.small.len().max(all_bits as usize + 2), ABSENT);
            words.iter().zip(&numbered.numbers).for_each(|(&word, &number)| self.small[word as usize] = number);
        }
        numbered
    }

    pub fn of_word_pairs(&mut self, low: &[u64], high: &[u64], may_add: bool) -> Numbered {
        let pairs: Vec<_> = low.iter().zip(high).map(|(low, high)| [low.to_le_bytes(), high.to_le_bytes()]).collect();
        let ends = OffsetBuffer::from_repeated_length(16, pairs.len());
        self.of_strings(&BinaryArray::new(ends, pairs.into_flattened().into_flattened().into(), None), may_add)
    }

    pub fn of_strings(&mut self, strings: &BinaryArray, may_add: bool) -> Numbered {
        let is_worth_a_cache =
            strings.value_offsets().len() > MIN_ROWS_FOR_ARRAY && self.table.words().len() <= FEW_STRINGS;
        match is_worth_a_cache.then(|| self.of_known_strings(strings)).flatten() {
            Some(numbers) => Numbered { numbers, new_rows: Vec::new() },
            None => self.number(KeyValues::Bytes(strings.clone()), each(strings).map(spread_bytes).collect(), may_add),
        }
    }

    /// The way of most blocks when there are few groups. A string of up to 15 bytes is compared as two words, with its
    /// length in the last byte, and that takes no branch on the length. `None` if any string is new.
    fn of_known_strings(&self, strings: &BinaryArray) -> Option<Vec<u32>> {
        let (ends, bytes) = (strings.value_offsets(), strings.value_data());
        let masks: [[u64; 2]; 16] = std::array::from_fn(|length| halves((1 << (8 * length)) - 1));
        let mut cache = vec![([u64::MAX; 2], ABSENT); 2 * FEW_STRINGS];
        let mut numbers = vec![0; ends.len() - 1];
        for ((number, &start), &end) in numbers.iter_mut().zip(ends).zip(&ends[1..]) {
            let (rest, length) = (&bytes[start as usize..], (end - start) as usize);
            let seek = || {
                Some(self.table.seek(0, &rest[..length], spread_bytes(&rest[..length])).1)
                    .filter(|&number| number != ABSENT)
            };
            let (Some(&padded), Some(mask)) = (rest.first_chunk(), masks.get(length)) else {
                *number = seek()?;
                continue;
            };
            let [low, high] = halves(u128::from_le_bytes(padded));
            let [low, high] = [low & mask[0], high & mask[1] | (length as u64) << 56];
            let cached = &mut cache[(spread(low ^ high.rotate_left(29)) >> 53) as usize % (2 * FEW_STRINGS)];
            if (cached.0[0] ^ low) | (cached.0[1] ^ high) != 0 {
                *cached = ([low, high], seek()?);
            }
            *number = cached.1;
        }
        Some(numbers)
    }

    fn number(&mut self, values: KeyValues, hashes: Vec<u32>, may_add: bool) -> Numbered {
        let keys = Keys { values, hashes, routes: Vec::new(), admitted: None };
        let mut numbers = self.table.look_up(&keys);
        let new_rows = match &keys.values {
            _ if !may_add => Vec::new(),
            KeyValues::Words(words) => self.add_absent(&mut numbers, &keys.hashes, |row| words[row]),
            KeyValues::Bytes(bytes) => self.add_absent(&mut numbers, &keys.hashes, |row| bytes.value(row)),
        };
        Numbered { numbers, new_rows }
    }

    fn add_absent<K: Key>(&mut self, numbers: &mut [u32], hashes: &[u32], key_of: impl Fn(usize) -> K) -> Vec<u32> {
        if !numbers.contains(&ABSENT) {
            return Vec::new();
        }
        let (mut absent, mut count) = (vec![0; numbers.len()], 0);
        for (&number, row) in numbers.iter().zip(0u32..) {
            absent[count] = row;
            count += usize::from(number == ABSENT);
        }
        let (table, mut new_rows) = (&mut self.table, Vec::new());
        for rows in absent[..count].chunks(BATCH) {
            let own_hashes: Vec<_> = rows.iter().map(|&row| hashes[row as usize]).collect();
            table.read_homes(&own_hashes, &[0; BATCH], std::hint::black_box(&mut [0; BATCH]));
            for (&row, hash) in rows.iter().zip(own_hashes) {
                let key = key_of(row as usize);
                let (cell, mut number) = table.seek(0, key, hash);
                if number == ABSENT {
                    number = table.add_key(0, cell, key, hash);
                    new_rows.push(row);
                    if table.parts[0].is_too_full() {
                        let size = table.parts[0].size();
                        table.grow(0, size * if size < FAST_GROWTH_CELLS { 4 } else { 2 });
                    }
                }
                numbers[row as usize] = number;
            }
        }
        new_rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_keep_their_numbers_from_block_to_block() {
        let kinds: Vec<_> = (0..20).flat_map(|length| [0, 255].map(|byte| vec![byte; length])).skip(1).collect();
        let block = |step: usize| BinaryArray::from_iter_values((0..5000).map(|row| &kinds[row * step % kinds.len()]));
        let mut numbers = Numbers::default();
        assert_eq!(numbers.of_strings(&block(1), true).new_rows.len(), kinds.len());
        let expected: Vec<_> = (0..5000).map(|row| (row * 7 % kinds.len()) as u32).collect();
        assert_eq!(numbers.of_strings(&block(7), true).numbers, expected);
    }
}
