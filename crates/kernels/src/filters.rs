//! The two forms of a runtime filter. Both take each key as a word: itself, or the hash of a longer one.

use hashbrown::HashTable;

use crate::hashing::mix;

const SIEVE_BITS: usize = 1 << 18;

pub struct ExactSet {
    words: HashTable<u64>,
    /// A bit for each word, in an array that fits the first-level cache. It turns most other words away.
    sieve: Box<[u8; SIEVE_BITS / 8]>,
}

fn sieve_bit(word: u64) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SIEVE_BITS.ilog2())) as usize
}

impl Default for ExactSet {
    fn default() -> Self {
        Self { words: HashTable::new(), sieve: Box::new([0; _]) }
    }
}

impl ExactSet {
    pub fn keys(&self) -> usize {
        self.words.len()
    }

    /// Stops once it has more than `most` keys, and returns whether it has.
    pub fn overflows_with(&mut self, words: &[u64], most: usize) -> bool {
        words.iter().any(|&word| {
            self.words.entry(mix(word), |&held| held == word, |&held| mix(held)).or_insert(word);
            self.sieve[sieve_bit(word) / 8] |= 1 << (sieve_bit(word) % 8);
            self.words.len() > most
        })
    }

    /// 1 for each word that is in the set; or if `excludes`, for each that is not.
    pub fn test(&self, words: &[u64], excludes: bool) -> Vec<u8> {
        let (mut likely, mut count) = (vec![0; words.len()], 0);
        for (&word, row) in words.iter().zip(0u32..) {
            likely[count] = row;
            count += usize::from(self.sieve[sieve_bit(word) / 8] >> (sieve_bit(word) % 8) & 1);
        }
        let mut passes = vec![u8::from(excludes); words.len()];
        for &row in &likely[..count] {
            let word = words[row as usize];
            passes[row as usize] ^= u8::from(self.words.find(mix(word), |&held| held == word).is_some());
        }
        passes
    }

    pub fn to_bloom(&self) -> Bloom {
        let mut bloom = Bloom(vec![[0; _]; BLOCKS].try_into().expect("it has that many blocks"));
        bloom.add(&self.words.iter().copied().collect::<Vec<_>>());
        bloom
    }
}

/// A key sets one bit in each half of each word of one block.
pub struct Bloom(Box<[[u64; 4]; BLOCKS]>);

const BLOCKS: usize = Bloom::BYTES / 32;

/// For ten bits of a hash, the two bits that they set. Wasm cannot shift each lane of a vector by its own amount.
static BIT_PAIRS: [u64; 1024] = {
    let (mut pairs, mut index) = ([0; 1024], 0);
    while index < 1024 {
        pairs[index] = 1 << (index % 32) | 1 << (32 + index / 32);
        index += 1;
    }
    pairs
};

/// The hash's high bits pick the block, and its low bits those in it.
#[inline]
fn bits_of(word: u64) -> (usize, [u64; 4]) {
    let hash = mix(word);
    ((hash >> 40) as usize % BLOCKS, [0, 10, 20, 30].map(|shift| BIT_PAIRS[(hash >> shift) as usize % 1024]))
}

impl Bloom {
    pub const BYTES: usize = 512 << 10;
    pub const BITS_PER_KEY: usize = 8;

    pub fn add(&mut self, words: &[u64]) {
        for (block, bits) in words.iter().map(|&word| bits_of(word)) {
            self.0[block].iter_mut().zip(bits).for_each(|(word, bits)| *word |= bits);
        }
    }

    pub fn bits_set(&self) -> u32 {
        self.0.as_flattened().iter().map(|word| word.count_ones()).sum()
    }

    /// 1 for each word that may have been added.
    pub fn test(&self, words: &[u64]) -> Vec<u8> {
        let passes = |&word: &u64| {
            let (block, bits) = bits_of(word);
            u8::from(self.0[block].iter().zip(bits).fold(0, |missing, (word, bits)| missing | (bits & !word)) == 0)
        };
        words.iter().map(passes).collect()
    }
}

pub fn count_passing(passes: &[u8]) -> u64 {
    passes.iter().map(|&passes| u32::from(passes)).sum::<u32>().into()
}
