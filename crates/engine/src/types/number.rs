//! The fixed-width machine types, and the step from a value of [`Number`] to code generic over a Rust type.

use arrow_buffer::ArrowNativeType;
use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Number {
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Int8,
    Int16,
    Int32,
    Int64,
    /// Only ever what a Decimal or a UUID is held in.
    Int128,
    Float32,
    Float64,
}

/// Runs `$body` with `$T` as the Rust type of `$number`.
macro_rules! with_native {
    ($number:expr, $T:ident => $body:expr) => {
        $crate::types::with_native!(@each $number, $T, $body;
            UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, Int8 i8, Int16 i16, Int32 i32, Int64 i64,
            Int128 i128, Float32 f32, Float64 f64)
    };
    (@each $number:expr, $T:ident, $body:expr; $($variant:ident $native:ty),*) => {
        match $number {
            $($crate::types::Number::$variant => {
                type $T = $native;
                $body
            })*
        }
    };
}
pub(crate) use with_native;

impl Number {
    pub(crate) fn width(self) -> usize {
        with_native!(self, T => size_of::<T>())
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    pub(crate) fn is_signed(self) -> bool {
        !matches!(self, Self::UInt8 | Self::UInt16 | Self::UInt32 | Self::UInt64)
    }

    /// The integer type of `width` bytes, or of 8 if that is more.
    pub(crate) fn integer(signed: bool, width: usize) -> Self {
        let by_width = match signed {
            true => [Self::Int8, Self::Int16, Self::Int32, Self::Int64],
            false => [Self::UInt8, Self::UInt16, Self::UInt32, Self::UInt64],
        };
        by_width[width.min(8).ilog2() as usize]
    }

    pub(crate) fn holds(self, value: i128) -> bool {
        with_native!(self, T => T::from_i128(value).as_i128() == value)
    }

    /// The type of an integer literal.
    pub(crate) fn smallest_for(value: i128) -> Self {
        let mut candidates = [1, 2, 4].into_iter().map(|width| Self::integer(value < 0, width));
        candidates.find(|number| number.holds(value)).unwrap_or(Self::integer(value < 0, 8))
    }
}

/// A Rust type behind a [`Number`]. Conversions wrap and truncate, as ClickHouse's do.
pub(crate) trait Native: ArrowNativeType + PartialOrd {
    const NUMBER: Number;
    const IS_FLOAT: bool;

    fn from_i128(value: i128) -> Self;
    fn from_f64(value: f64) -> Self;
    fn as_i128(self) -> i128;
    fn as_f64(self) -> f64;

    /// The value's own bytes, zero-extended. This is what ClickHouse hashes.
    fn raw_bits(self) -> u64;

    #[inline(always)]
    fn convert<To: Native>(self) -> To {
        if To::IS_FLOAT && (Self::IS_FLOAT || size_of::<To>() == 8) {
            To::from_f64(self.as_f64())
        } else {
            To::from_i128(self.as_i128())
        }
    }
}

macro_rules! native {
    ($($native:ty: $number:ident, $is_float:literal, $bits:ty;)*) => {$(
        impl Native for $native {
            const NUMBER: Number = Number::$number;
            const IS_FLOAT: bool = $is_float;

            fn from_i128(value: i128) -> Self {
                value as Self
            }

            fn from_f64(value: f64) -> Self {
                value as Self
            }

            fn as_i128(self) -> i128 {
                self as i128
            }

            fn as_f64(self) -> f64 {
                self as f64
            }

            fn raw_bits(self) -> u64 {
                <$bits>::from_le_bytes(self.to_le_bytes()) as u64
            }
        }
    )*};
}

native! {
    u8: UInt8, false, u8;
    u16: UInt16, false, u16;
    u32: UInt32, false, u32;
    u64: UInt64, false, u64;
    i8: Int8, false, u8;
    i16: Int16, false, u16;
    i32: Int32, false, u32;
    i64: Int64, false, u64;
    i128: Int128, false, u128;
    f32: Float32, true, u32;
    f64: Float64, true, u64;
}
