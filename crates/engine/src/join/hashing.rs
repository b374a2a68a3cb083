//! ClickHouse's hash of a row's key columns, whatever their types.

use joinscope_kernels::hashing::{self, crc_words};
pub(crate) use joinscope_kernels::hashing::{CRC_START, crc, mix};

use crate::column::{Column, row_keys};
use crate::error::Result;
use crate::types::{Layout, Number};

/// One hash of all key columns, from which a row's bucket or slot is taken. It is not the cell hash: if it were, the
/// keys of one bucket would crowd into a fraction of their table.
pub(crate) fn scatter_hashes(keys: &[Column]) -> Result<Vec<u32>> {
    let mut hashes = vec![CRC_START; keys[0].len()];
    for column in keys {
        let mut own = column_hashes(column)?;
        if let Some(nulls) = column.nulls() {
            (!nulls.inner()).set_indices().for_each(|row| own[row] = CRC_START);
        }
        hashing::chain(&mut hashes, &own);
    }
    Ok(hashes)
}

fn column_hashes(column: &Column) -> Result<Vec<u32>> {
    Ok(match column.data_type.layout() {
        Layout::Fixed(Number::Int128) => column.value_bytes().chunks(16).map(crc_words).collect(),
        // Only a decimal is sign-extended.
        Layout::Fixed(_) if column.data_type.decimal().is_some() => hashing::of_words(&column.widened()),
        Layout::Fixed(_) => hashing::of_words(&column.raw_bits()),
        Layout::Bytes => hashing::of_strings_to_scatter(column.strings()),
        Layout::List(_) | Layout::Struct(_) => hashing::of_strings_to_scatter(row_keys(&[column])?.strings()),
    })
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
        assert_eq!(hashing::buckets(&scatter(keys), 8), [7, 4, 2, 6]);
        assert_eq!(hashing::lanes(&scatter(keys), 8), [6, 2, 2, 6]);
    }

    #[test]
    fn keys_1_to_24_fall_into_clickhouse_s_four_buckets() {
        let mut buckets = [const { Vec::new() }; 4];
        (1..=24)
            .zip(hashing::buckets(&scatter(1..=24), 4))
            .for_each(|(key, bucket)| buckets[bucket as usize].push(key));
        let expected: [&[u64]; 4] =
            [&[2, 7, 8, 13, 17, 20], &[5, 10, 15, 19, 22], &[3, 6, 9, 12, 16, 21], &[1, 4, 11, 14, 18, 23, 24]];
        assert_eq!(buckets, expected);
    }
}
