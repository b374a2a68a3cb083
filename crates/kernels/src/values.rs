//! The loops of the scalar functions that filters and generated data lean on.

use arrow_buffer::BooleanBuffer;
use siphasher::sip::SipHasher24;

/// The outcomes for which a comparison holds. One loop then serves all six.
#[derive(Clone, Copy)]
pub struct Accepts {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    /// One side is NaN.
    pub unordered: bool,
}

impl Accepts {
    pub const EQUAL: Self = Self { less: false, equal: true, greater: false, unordered: false };
    pub const UNEQUAL: Self = Self { less: true, equal: false, greater: true, unordered: true };

    #[inline(always)]
    pub fn test<T: PartialOrd>(self, left: T, right: T) -> bool {
        let (less, equal, greater) = (left < right, left == right, left > right);
        (less & self.less)
            | (equal & self.equal)
            | (greater & self.greater)
            | (!(less | equal | greater) & self.unordered)
    }
}

/// Combines two columns, of which a constant has one row. Each shape has its own loop, so that it can be vectorized.
pub fn zip<T: Copy, R>(left: &[T], right: &[T], combine: impl Fn(T, T) -> R) -> Vec<R> {
    match (left, right) {
        (left, &[right]) => left.iter().map(|&left| combine(left, right)).collect(),
        (&[left], right) => right.iter().map(|&right| combine(left, right)).collect(),
        (left, right) => left.iter().zip(right).map(|(&left, &right)| combine(left, right)).collect(),
    }
}

pub trait Compared: Sized {
    fn compare(left: &[Self], right: &[Self], accepts: Accepts) -> Vec<u8>;
}

macro_rules! compared {
    ($($native:ty),*) => {$(
        impl Compared for $native {
            fn compare(left: &[Self], right: &[Self], accepts: Accepts) -> Vec<u8> {
                zip(left, right, |left, right| accepts.test(left, right).into())
            }
        }
    )*};
}

compared!(u32, u64, i64, i128, f64);

macro_rules! arithmetic {
    ($($name:ident: $native:ty = $combine:expr;)*) => {$(
        pub fn $name(left: &[$native], right: &[$native]) -> Vec<$native> {
            zip(left, right, $combine)
        }
    )*};
}

arithmetic! {
    add_words: u64 = u64::wrapping_add;
    subtract_words: u64 = u64::wrapping_sub;
    multiply_words: u64 = u64::wrapping_mul;
    add_floats: f64 = |a, b| a + b;
    subtract_floats: f64 = |a, b| a - b;
    multiply_floats: f64 = |a, b| a * b;
    divide_floats: f64 = |a, b| a / b;
}

/// A byte for each bit.
pub fn flags(bits: &BooleanBuffer) -> Vec<u8> {
    let spread = |byte: u8| {
        let own_bits = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        (((own_bits + 0x7F7F_7F7F_7F7F_7F7F) >> 7) & 0x0101_0101_0101_0101).to_le_bytes()
    };
    let mut flags = bits
        .sliced()
        .iter()
        .take(bits.len().div_ceil(8))
        .map(|&byte| spread(byte))
        .collect::<Vec<_>>()
        .into_flattened();
    flags.truncate(bits.len());
    flags
}

pub fn sip_hash(bytes: &[u8]) -> u64 {
    SipHasher24::new().hash(bytes)
}
