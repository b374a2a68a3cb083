//! Functions of the bits of integers.

use super::arithmetic::as_words;
use super::kernel::zip;
use super::{Arguments, Function, strict};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::Number;

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["bitAnd"], 2..=2, |args| bitwise(args, |a, b| a & b)),
    strict(&["bitOr"], 2..=2, |args| bitwise(args, |a, b| a | b)),
    strict(&["bitXor"], 2..=2, |args| bitwise(args, |a, b| a ^ b)),
    strict(&["bitNot"], 1..=1, |args| {
        let result = args.integer(0)?;
        as_words(args, result, |columns| Ok(columns[0].widened::<u64>().iter().map(|word| !word).collect()))
    }),
    strict(&["bitShiftLeft"], 2..=2, |args| shift(args, |value, by, _| value << by)),
    strict(&["bitShiftRight"], 2..=2, |args| {
        shift(args, |value, by, signed| if signed { (value as i64 >> by) as u64 } else { value >> by })
    }),
    strict(&["bitCount"], 1..=1, |args| {
        args.number(0)?;
        as_words(args, Number::UInt8, |columns| {
            Ok(columns[0].raw_bits().iter().map(|word| word.count_ones().into()).collect())
        })
    }),
    strict(&["bitTest"], 2..=2, bit_test),
];

fn bit_result(args: &Arguments) -> Result<Number> {
    let (left, right) = (args.integer(0)?, args.integer(1)?);
    Ok(Number::integer(left.is_signed() || right.is_signed(), left.width().max(right.width())))
}

fn bitwise(args: Arguments, combine: impl Fn(u64, u64) -> u64 + 'static) -> Result<Expr> {
    let result = bit_result(&args)?;
    as_words(args, result, move |columns| Ok(zip(columns, &combine)))
}

/// Shifting by the value's whole width or more gives 0.
fn shift(args: Arguments, shift: impl Fn(u64, u64, bool) -> u64 + 'static) -> Result<Expr> {
    let (result, value, distance) = (bit_result(&args)?, args.integer(0)?, args.integer(1)?);
    let bits = 8 * value.width() as u64;
    as_words(args, result, move |columns| {
        if distance.is_signed() && columns[1].widened::<i64>().iter().any(|&by| by < 0) {
            return Err(ErrorCode::ArgumentOutOfBound.because("Cannot shift by a negative number of bits"));
        }
        Ok(zip(columns, |word, by| if by < bits { shift(word, by, value.is_signed()) } else { 0 }))
    })
}

fn bit_test(args: Arguments) -> Result<Expr> {
    let bits = 8 * args.integer(0)?.width() as u64;
    args.integer(1)?;
    as_words(args, Number::UInt8, move |columns| {
        if columns[1].widened::<u64>().iter().any(|&position| position >= bits) {
            return Err(ErrorCode::ParameterOutOfBound.because(format!("This number has bits 0 to {}", bits - 1)));
        }
        Ok(zip(columns, |word: u64, position| word >> position & 1))
    })
}
