//! A table whose keys span a small range, as a plain array: no hashing, no collisions and no keys to compare.

use arrow_buffer::BooleanBuffer;

use super::ABSENT;
use super::look_up::forget_others;

pub struct KeyArray {
    /// Each cell's key, then an [`ABSENT`] that stands for all words out of range.
    numbers: Vec<u32>,
    /// The key at index 0, with `sign_bit` flipped.
    first: u64,
    /// Flipping it makes signed keys compare as their bits do.
    sign_bit: u64,
}

impl KeyArray {
    /// ClickHouse's rule. A small array is always worth it, and a larger one if it will be a quarter full.
    pub fn size_for(span: u64, keys: usize) -> Option<usize> {
        let fits = |&size: &usize| span < size as u64 && (size <= 1 << 16 || keys >= size / 4);
        [1 << 8, 1 << 16, 1 << 17, 1 << 18].into_iter().find(fits)
    }

    /// The least and the greatest of `words`.
    pub fn bounds(words: &[u64], sign_bit: u64) -> Option<[u64; 2]> {
        let ordered = || words.iter().map(|word| word ^ sign_bit);
        Some([ordered().min()? ^ sign_bit, ordered().max()? ^ sign_bit])
    }

    /// `words` are the keys, in the order of their numbers.
    pub fn new(size: usize, first_word: u64, sign_bit: u64, words: &[u64]) -> Self {
        let mut array = Self { numbers: vec![ABSENT; size + 1], first: first_word ^ sign_bit, sign_bit };
        for (&word, number) in words.iter().zip(0..) {
            let index = array.index_of(word);
            array.numbers[index] = number;
        }
        array
    }

    /// One past the last cell for a word that is out of range.
    #[inline]
    pub fn index_of(&self, word: u64) -> usize {
        (word ^ self.sign_bit).wrapping_sub(self.first).min(self.numbers.len() as u64 - 1) as usize
    }

    pub fn numbers(&self) -> &[u32] {
        &self.numbers[..self.numbers.len() - 1]
    }

    pub fn look_up(&self, words: &[u64], admitted: Option<&BooleanBuffer>) -> Vec<u32> {
        let mut found: Vec<_> = words.iter().map(|&word| self.numbers[self.index_of(word)]).collect();
        forget_others(&mut found, admitted);
        found
    }
}
