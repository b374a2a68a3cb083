//! ClickHouse's hash functions. They decide every cell and bucket, so they are reproduced to the bit.

use crate::column::{Column, row_keys};
use crate::error::Result;
use crate::types::{Layout, Native, Number, with_native};

pub(crate) const CRC_START: u32 = u32::MAX;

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
pub(crate) fn crc(word: u64, state: u32) -> u32 {
    let bytes = (word ^ u64::from(state)).to_le_bytes();
    bytes.iter().zip(CRC_TABLES.iter().rev()).fold(0, |sum, (&byte, table)| sum ^ table[usize::from(byte)])
}

/// Chains [`crc`] over the whole words of `bytes`.
pub(super) fn crc_words(bytes: &[u8]) -> u32 {
    bytes.as_chunks().0.iter().fold(CRC_START, |state, &word| crc(u64::from_le_bytes(word), state))
}

/// The last step of MurmurHash3.
pub(crate) fn mix(mut word: u64) -> u64 {
    word = (word ^ word >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    word = (word ^ word >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    word ^ word >> 33
}

/// The cell hash of a string key. Under 8 bytes it is CityHash 1.0.2.
pub(super) fn string_hash(bytes: &[u8]) -> u32 {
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

/// One hash of all key columns, from which a row's bucket or slot is taken. It is not the cell hash: if it were, the
/// keys of one bucket would crowd into a fraction of their table.
pub(crate) fn scatter_hashes(keys: &[Column]) -> Result<Vec<u32>> {
    let mut hashes = vec![CRC_START; keys[0].len()];
    for column in keys {
        for (row, (hash, own)) in hashes.iter_mut().zip(column_hashes(column)?).enumerate() {
            *hash = crc(if column.is_null(row) { CRC_START } else { own }.into(), *hash);
        }
    }
    Ok(hashes)
}

pub(super) fn bucket_of(scatter_hash: u32, buckets: usize) -> usize {
    crc(scatter_hash.into(), CRC_START) as usize & (buckets - 1)
}

fn column_hashes(column: &Column) -> Result<Vec<u32>> {
    let of_strings =
        |column: &Column| (0..column.len()).map(|row| scatter_string_hash(column.strings().value(row))).collect();
    Ok(match column.data_type.layout() {
        Layout::Fixed(Number::Int128) => {
            column.values::<i128>().iter().map(|value| crc_words(&value.to_le_bytes())).collect()
        }
        // Only a decimal is sign-extended.
        Layout::Fixed(_) if column.data_type.decimal().is_some() => {
            column.widened::<u64>().iter().map(|&word| crc(word, CRC_START)).collect()
        }
        Layout::Fixed(number) => {
            with_native!(number, T => column.values::<T>().iter().map(|value| crc(value.raw_bits(), CRC_START)).collect())
        }
        Layout::Bytes => of_strings(column),
        Layout::List(_) | Layout::Struct(_) => of_strings(&row_keys(&[column])?),
    })
}

/// The bytes past the last whole word share one more word with their count.
fn scatter_string_hash(bytes: &[u8]) -> u32 {
    let tail = bytes.as_chunks::<8>().1;
    match (bytes.len(), tail.len() as u64) {
        (..8, length) => crc(word_of(bytes) | length << 56, CRC_START),
        (_, 0) => crc_words(bytes),
        (_, length) => crc(word_of(tail) << (8 * (8 - length)) | length, crc_words(bytes)),
    }
}

/// Up to 8 bytes, little-endian.
pub(super) fn word_of(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::DataType;

    fn scatter(keys: impl IntoIterator<Item = u64>) -> Vec<u32> {
        scatter_hashes(&[Column::of_numbers(DataType::UINT64, keys.into_iter().collect::<Vec<_>>())]).unwrap()
    }

    #[test]
    fn integer_keys_hash_as_in_clickhouse() {
        let keys = [1, 2, 3, 42];
        assert_eq!(keys.map(|key| crc(key, CRC_START)), [0x3aeb_3052, 0xe1af_b73b, 0xa893_ca1c, 0xae94_d678]);
        assert_eq!(scatter(keys).iter().map(|&hash| bucket_of(hash, 8)).collect::<Vec<_>>(), [7, 4, 2, 6]);
        assert_eq!(scatter(keys).iter().map(|&hash| mix(hash.into()) & 7).collect::<Vec<_>>(), [6, 2, 2, 6]);
    }

    #[test]
    fn keys_1_to_24_fall_into_clickhouse_s_four_buckets() {
        let mut buckets = [const { Vec::new() }; 4];
        (1..=24).zip(scatter(1..=24)).for_each(|(key, hash)| buckets[bucket_of(hash, 4)].push(key));
        let expected: [&[u64]; 4] =
            [&[2, 7, 8, 13, 17, 20], &[5, 10, 15, 19, 22], &[3, 6, 9, 12, 16, 21], &[1, 4, 11, 14, 18, 23, 24]];
        assert_eq!(buckets, expected);
    }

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
