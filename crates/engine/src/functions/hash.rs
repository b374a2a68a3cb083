//! Hash functions, equal to ClickHouse's to the bit.

use joinscope_kernels::values::sip_hash;
use murmur3::{murmur3_32_of_slice, murmur3_x64_128_of_slice};
use naive_cityhash::cityhash64;
use xxhash_rust::{xxh32::xxh32, xxh64::xxh64};

use super::kernel::{row_of, string_at};
use super::{ANY, Arguments, Function, strict};
use crate::column::{Column, span_of};
use crate::error::Result;
use crate::expr::Expr;
use crate::join::hashing::mix;
use crate::types::{DataType, Layout, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["intHash32"], 1..=1, |args| of_integer(args, Number::UInt32, int_hash_32)),
    strict(&["intHash64"], 1..=1, |args| of_integer(args, Number::UInt64, int_hash_64)),
    strict(&["cityHash64"], 0..=ANY, |args| of_anything(args, &CITY_64)),
    strict(&["sipHash64"], 0..=ANY, |args| of_anything(args, &SIP_64)),
    strict(&["xxHash32"], 0..=ANY, |args| of_anything(args, &XX_32)),
    strict(&["xxHash64"], 0..=ANY, |args| of_anything(args, &XX_64)),
    strict(&["murmurHash3_32"], 0..=ANY, |args| of_anything(args, &MURMUR_32)),
    strict(&["murmurHash3_64"], 0..=ANY, |args| of_anything(args, &MURMUR_64)),
    strict(&["halfMD5"], 0..=ANY, |args| of_anything(args, &HALF_MD5)),
    strict(&["MD5"], 1..=1, |args| {
        args.string(0)?;
        args.returns(DataType::FixedString(16), |columns, rows| {
            Column::of_strings(rows, |row, out| out.extend(md5::compute(string_at(&columns[0], row)).0))
        })
    }),
];

/// What ClickHouse gives for no arguments, and takes as the hash of a NULL in an array or a tuple.
const HASH_OF_NOTHING: u64 = 0xE28D_BDE7_FE22_E41C;
const HASH_OF_NULL: u64 = 0xC58A_D2DA_03D9_A871;

fn int_hash_64(value: u64) -> u64 {
    mix(value ^ 0x4CF2_D2BA_AE6D_A887)
}

/// Thomas Wang's hash of 64 bits to 32, with rotations for its shifts.
fn int_hash_32(value: u64) -> u64 {
    let mut key = value ^ 0x75D9_543D_E018_BF45;
    key = (!key).wrapping_add(key << 18);
    key = (key ^ key.rotate_right(31)).wrapping_mul(21);
    key = (key ^ key.rotate_right(11)).wrapping_mul(65);
    (key ^ key.rotate_right(22)) & 0xFFFF_FFFF
}

fn of_integer(args: Arguments, result: Number, hash: impl Fn(u64) -> u64 + 'static) -> Result<Expr> {
    let is_word = args.plain(0).integer_sign().is_some() && *args.plain(0) != DataType::Uuid;
    if !is_word {
        return Err(args.illegal());
    }
    let result = DataType::Number(result);
    args.returns(result.clone(), move |columns, _| {
        Ok(Column::narrowed(result.clone(), columns[0].widened().iter().map(|&value| hash(value)).collect()))
    })
}

struct Algorithm {
    result: Number,
    of_bytes: fn(&[u8]) -> u64,
    /// Whether numbers go through `intHash64` instead.
    has_integer_shortcut: bool,
    combine: fn(u64, u64) -> u64,
}

const CITY_64: Algorithm =
    Algorithm { result: Number::UInt64, of_bytes: cityhash64, has_integer_shortcut: true, combine: city_combine };
const XX_64: Algorithm = Algorithm { of_bytes: |bytes| xxh64(bytes, 0), has_integer_shortcut: false, ..CITY_64 };
const XX_32: Algorithm = Algorithm {
    result: Number::UInt32,
    of_bytes: |bytes| xxh32(bytes, 0).into(),
    has_integer_shortcut: false,
    combine: |first, second| int_hash_32(first & 0xFFFF_FFFF) ^ second,
};
const SIP_64: Algorithm = Algorithm {
    result: Number::UInt64,
    of_bytes: sip_hash,
    has_integer_shortcut: false,
    combine: |first, second| sip_hash([first, second].map(u64::to_le_bytes).as_flattened()),
};

const MURMUR_32: Algorithm = Algorithm { of_bytes: |bytes| murmur3_32_of_slice(bytes, 0).into(), ..XX_32 };
const MURMUR_64: Algorithm = Algorithm {
    of_bytes: |bytes| {
        let wide = murmur3_x64_128_of_slice(bytes, 0);
        (wide ^ wide >> 64) as u64
    },
    combine: |first, second| int_hash_64(first) ^ second,
    ..XX_64
};
const HALF_MD5: Algorithm = Algorithm {
    of_bytes: half_md5,
    combine: |first, second| half_md5([first, second].map(u64::to_le_bytes).as_flattened()),
    ..XX_64
};

fn half_md5(bytes: &[u8]) -> u64 {
    (u128::from_be_bytes(md5::compute(bytes).0) >> 64) as u64
}

/// CityHash's `Hash128to64`, which its crate keeps private.
pub(crate) fn city_combine(first: u64, second: u64) -> u64 {
    const FACTOR: u64 = 0x9DDF_EA08_EB38_2D69;
    let stir = |word: u64| word.wrapping_mul(FACTOR) ^ (word.wrapping_mul(FACTOR) >> 47);
    stir(second ^ stir(first ^ second)).wrapping_mul(FACTOR)
}

fn of_anything(args: Arguments, algorithm: &'static Algorithm) -> Result<Expr> {
    let result = DataType::Number(algorithm.result);
    args.returns(result.clone(), move |columns, rows| {
        let hashes = columns.iter().fold(None, |so_far, column| Some(algorithm.absorb(so_far, column, rows)));
        Ok(Column::narrowed(result.clone(), hashes.unwrap_or_else(|| vec![HASH_OF_NOTHING; rows])))
    })
}

impl Algorithm {
    /// A tuple counts as its fields in turn, and an array as its length and then its elements.
    fn absorb(&self, so_far: Option<Vec<u64>>, column: &Column, rows: usize) -> Vec<u64> {
        let mut own: Vec<u64> = match column.data_type.layout() {
            Layout::Struct(_) => {
                let hashes =
                    column.fields().iter().fold(so_far, |so_far, field| Some(self.absorb(so_far, field, rows)));
                return hashes.unwrap_or_default();
            }
            Layout::List(_) => {
                let (offsets, elements) = column.elements();
                let of_length = if self.result == Number::UInt32 { int_hash_32 } else { int_hash_64 };
                let lengths = offsets.lengths().map(|length| of_length(length as u64)).collect();
                let (mut hashes, inner) =
                    (self.follow(so_far, lengths, rows), self.absorb(None, &elements, elements.len()));
                for (row, hash) in hashes.iter_mut().enumerate() {
                    *hash =
                        inner[span_of(&offsets, row_of(column.len(), row))].iter().copied().fold(*hash, self.combine);
                }
                return hashes;
            }
            Layout::Fixed(number)
                if self.has_integer_shortcut
                    && number.width() <= 8
                    && column.data_type.scale().is_none()
                    && column.data_type.interval().is_none() =>
            {
                column.raw_bits().iter().map(|&bits| int_hash_64(bits)).collect()
            }
            Layout::Fixed(number) => column.value_bytes().chunks(number.width()).map(self.of_bytes).collect(),
            Layout::Bytes => (0..column.len()).map(|row| (self.of_bytes)(column.strings().value(row))).collect(),
        };
        if let Some(nulls) = column.nulls() {
            (!nulls.inner()).set_indices().for_each(|row| own[row] = HASH_OF_NULL);
        }
        self.follow(so_far, own, rows)
    }

    fn follow(&self, so_far: Option<Vec<u64>>, next: Vec<u64>, rows: usize) -> Vec<u64> {
        match so_far {
            None if next.len() == rows => next,
            None => vec![next[0]; rows],
            Some(hashes) => (0..rows).map(|row| (self.combine)(hashes[row], next[row_of(next.len(), row)])).collect(),
        }
    }
}
