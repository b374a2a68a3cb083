//! ClickHouse's hash functions. They decide every cell and bucket, so they are reproduced to the bit.

use arrow_array::BinaryArray;

use crate::stay_scalar;
use crate::strings::{each, word_of};

pub const CRC_START: u32 = u32::MAX;

/// `CRC_TABLES[n][b]` is the CRC-32C of byte `b` followed by `n` zero bytes.
static CRC_TABLES: [[u32; 256]; 8] = {
    const POLYNOMIAL: u32 = 0x82F6_3B78;
    let mut tables = [[0; 256]; 8];
    let mut entry = 0;
    while entry < 8 * 256 {
        let (zeros, byte) = (entry / 256, entry % 256);
        let (mut crc, mut bit) = (byte as u32, 0);
        while bit < 8 * (zeros + 1) {
            crc = (crc >> 1) ^ (POLYNOMIAL * (crc & 1));
            bit += 1;
        }
        tables[zeros][byte] = crc;
        entry += 1;
    }
    tables
};

/// What x86's `crc32` instruction does with one word. Wasm lacks it, and a CRC crate's call costs more than the sum.
#[inline]
pub fn crc(word: u64, state: u32) -> u32 {
    stay_scalar();
    let bytes = (word ^ u64::from(state)).to_le_bytes();
    bytes.iter().zip(CRC_TABLES.iter().rev()).fold(0, |sum, (&byte, table)| sum ^ table[usize::from(byte)])
}

/// Chains [`crc`] over the whole words of `bytes`.
#[inline]
pub fn crc_words(bytes: &[u8]) -> u32 {
    bytes.as_chunks().0.iter().fold(CRC_START, |state, &word| crc(u64::from_le_bytes(word), state))
}

/// The last step of MurmurHash3.
#[inline]
pub fn mix(mut word: u64) -> u64 {
    stay_scalar();
    word = (word ^ word >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    word = (word ^ word >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    word ^ word >> 33
}

/// The cell hash of a string key. Under 8 bytes it is CityHash 1.0.2.
#[inline]
pub fn string_hash(bytes: &[u8]) -> u32 {
    const K2: u64 = 0x9ae1_6a3b_2f90_404f;
    const K3: u64 = 0xc949_d7c7_509e_6557;
    const K_PAIR: u64 = 0x9ddf_ea08_eb38_2d69;
    let fold = |word: u64| word ^ word >> 47;
    let length = bytes.len();
    let hash = match length {
        0 => 0,
        1..4 => {
            let front = u64::from(bytes[0]) + (u64::from(bytes[length / 2]) << 8);
            let back = length as u64 + (u64::from(bytes[length - 1]) << 2);
            fold(front.wrapping_mul(K2) ^ back.wrapping_mul(K3)).wrapping_mul(K2)
        }
        4..8 => {
            let (front, back) = (length as u64 + (word_of(&bytes[..4]) << 3), word_of(&bytes[length - 4..]));
            let inner = fold((front ^ back).wrapping_mul(K_PAIR));
            fold((back ^ inner).wrapping_mul(K_PAIR)).wrapping_mul(K_PAIR)
        }
        _ => return crc(word_of(&bytes[length - 8..]), crc_words(&bytes[..(length - 1).max(8)])),
    };
    hash as u32
}

/// The bytes past the last whole word share one more word with their count.
fn scatter_string_hash(bytes: &[u8]) -> u32 {
    let tail = bytes.as_chunks::<8>().1;
    match (bytes.len(), tail.len() as u64) {
        (..8, length) => crc(word_of(bytes) | length << 56, CRC_START),
        (_, 0) => crc_words(bytes),
        (_, length) => {
            crc(word_of(&bytes[bytes.len() - 8..]) & u64::MAX << (8 * (8 - length)) | length, crc_words(bytes))
        }
    }
}

/// The cell hash of each word.
pub fn of_words(words: &[u64]) -> Vec<u32> {
    // Zero bytes add nothing to the sum, which halves the work for most keys.
    match words.iter().fold(0, |all, word| all | word) >> 32 {
        0 => words.iter().map(|&word| crc(u64::from(word as u32), CRC_START)).collect(),
        _ => words.iter().map(|&word| crc(word, CRC_START)).collect(),
    }
}

/// A dictionary's tables have a hash of their own.
pub fn of_dictionary_words(words: &[u64]) -> Vec<u32> {
    words.iter().map(|&word| mix(word) as u32).collect()
}

/// For an array, where a key is its own index.
pub fn of_indexes(words: &[u64]) -> Vec<u32> {
    words.iter().map(|&word| word as u32).collect()
}

pub fn of_strings(strings: &BinaryArray) -> Vec<u32> {
    each(strings).map(string_hash).collect()
}

/// For keys of several words each.
pub fn of_packed(keys: &BinaryArray) -> Vec<u32> {
    each(keys).map(crc_words).collect()
}

pub fn of_strings_to_scatter(strings: &BinaryArray) -> Vec<u32> {
    each(strings).map(scatter_string_hash).collect()
}

/// Takes one more column's hashes into `hashes`.
pub fn chain(hashes: &mut [u32], column: &[u32]) {
    hashes.iter_mut().zip(column).for_each(|(hash, &own)| *hash = crc(own.into(), *hash));
}

/// A grace join's bucket for each scatter hash. `buckets` is a power of two.
pub fn buckets(scatter_hashes: &[u32], buckets: usize) -> Vec<u32> {
    scatter_hashes.iter().map(|&hash| crc(hash.into(), CRC_START) & (buckets as u32 - 1)).collect()
}

/// The same for 24.8's `parallel_hash`, which has at most 256 lanes.
pub fn lanes(scatter_hashes: &[u32], lanes: usize) -> Vec<u8> {
    scatter_hashes.iter().map(|&hash| (mix(hash.into()) as usize & (lanes - 1)) as u8).collect()
}

/// The part of a two-level table for each cell hash. There are 2 to 256 `parts`.
pub fn parts(cell_hashes: &[u32], parts: usize) -> Vec<u8> {
    let shift = 32 - parts.ilog2();
    cell_hashes.iter().map(|hash| (hash >> shift) as u8).collect()
}

/// The lane that owns each of those parts.
pub fn lanes_of(parts: &[u8], lanes: usize) -> Vec<u32> {
    parts.iter().map(|&part| u32::from(part) & (lanes as u32 - 1)).collect()
}

/// Which of so many equal `shares` of all hashes this one is in.
#[inline]
pub fn share(hash: u32, shares: usize) -> u32 {
    ((u64::from(hash) * shares as u64) >> 32) as u32
}

pub fn shares(hashes: &[u32], shares: usize) -> Vec<u32> {
    hashes.iter().map(|&hash| share(hash, shares)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn string_keys_hash_as_in_clickhouse() {
        for (text, cell, scatter) in [
            ("", 0, 0x73d7_4d75),
            ("a", 0xd003_acfa, 0xdf80_1dfa),
            ("abc", 0x3a4e_ce31, 0x161d_36e6),
            ("abcdefg", 0x09bd_76fa, 0xcabe_710e),
            ("abcdefgh", 0x3ca9_ea26, 0xf56b_de48),
            ("hello world", 0x4a1b_bf3c, 0xecc3_eff7),
        ] {
            assert_eq!((string_hash(text.as_bytes()), scatter_string_hash(text.as_bytes())), (cell, scatter), "{text}");
        }
    }
}
