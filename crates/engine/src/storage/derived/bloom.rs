//! The filter of a `bloom_filter` index. Its size and hashes are ClickHouse's, so that it errs on the same granules.

use std::ops::Range;

use naive_cityhash::cityhash64;

use crate::column::Column;
use crate::functions::city_combine;
use crate::join::hashing::mix;
use crate::types::Layout;

const SEEDS: [u64; 15] = [
    13635471485423070496,
    10336109063487487899,
    17779957404565211594,
    8988612159822229247,
    4954614162757618085,
    12980113590177089081,
    9263883436177860930,
    3656772712723269762,
    10362091744962961274,
    7582936617938287249,
    15033938188484401405,
    18286745649494826751,
    6852245486148412312,
    8886056245089344681,
    10151472371158292780,
];

const BITS_PER_VALUE: Range<usize> = 2..20;

#[derive(Clone, Copy)]
pub(crate) struct BloomShape {
    bits_per_value: usize,
    hashes: usize,
}

pub(crate) struct Bloom {
    bits: Vec<u8>,
    hashes: usize,
}

impl BloomShape {
    /// The fewest bits, and then the fewest hashes, that let no more than `rate` of the absent values pass.
    pub fn for_rate(rate: f64) -> Self {
        let shapes = |bits_per_value| (2..SEEDS.len()).map(move |hashes| Self { bits_per_value, hashes });
        let most = Self { bits_per_value: BITS_PER_VALUE.end - 1, hashes: 13 };
        let least = (rate >= 0.283).then_some(Self { bits_per_value: 2, hashes: 2 });
        least.or_else(|| BITS_PER_VALUE.flat_map(shapes).find(|shape| shape.rate() <= rate)).unwrap_or(most)
    }

    fn rate(self) -> f64 {
        (1.0 - (-(self.hashes as f64) / self.bits_per_value as f64).exp()).powi(self.hashes as i32)
    }

    /// One for each column, all sized for the one with the most distinct values.
    pub(super) fn filters(self, columns: &[Column], rows: Range<usize>) -> Vec<Bloom> {
        let distinct = |column: &Column| {
            let mut hashes = bloom_hashes(&column.slice(rows.clone()));
            hashes.sort_unstable();
            hashes.dedup();
            hashes
        };
        let columns: Vec<_> = columns.iter().map(distinct).collect();
        let bytes = (self.bits_per_value * columns.iter().map(Vec::len).fold(1, usize::max)).div_ceil(8);
        let filter = |values: &Vec<u64>| {
            let mut bits = vec![0; bytes];
            values.iter().flat_map(|&hash| places(hash, self.hashes, bytes)).for_each(|(byte, bit)| bits[byte] |= bit);
            Bloom { bits, hashes: self.hashes }
        };
        columns.iter().map(filter).collect()
    }
}

impl Bloom {
    pub fn may_hold(&self, hash: u64) -> bool {
        places(hash, self.hashes, self.bits.len()).all(|(byte, bit)| self.bits[byte] & bit != 0)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bits.len() as u64
    }
}

fn places(hash: u64, count: usize, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
    let bits = SEEDS[..count].iter().map(move |&seed| city_combine(hash, seed) % (8 * bytes as u64));
    bits.map(|bit| ((bit / 8) as usize, 1 << (bit % 8)))
}

/// One for each value, or for an array each element.
pub(crate) fn bloom_hashes(values: &Column) -> Vec<u64> {
    match values.data_type.layout() {
        Layout::List(_) => bloom_hashes(&values.elements().1),
        Layout::Bytes => (0..values.len()).map(|row| cityhash64(values.strings().value(row))).collect(),
        Layout::Fixed(number) if number.is_float() => values.as_floats().iter().map(|it| mix(it.to_bits())).collect(),
        Layout::Fixed(number) if number.width() > 8 => {
            values.values::<i128>().iter().map(|&wide| mix((wide ^ wide >> 64) as u64)).collect()
        }
        Layout::Fixed(_) => values.raw_bits().iter().map(|&word| mix(word)).collect(),
        Layout::Struct(_) => unreachable!("no Bloom filter is declared on tuples"),
    }
}
