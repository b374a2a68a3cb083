//! Arithmetic. Integers are computed in 64 bits and cut to the result type, so they wrap as in C++.

use joinscope_kernels::values;

use super::kernel::zip;
use super::{Arguments, Function, date, decimal, strict};
use crate::column::Column;
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{DataType, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["plus"], 2..=2, |args| operate(args, Operator::Plus)),
    strict(&["minus"], 2..=2, |args| operate(args, Operator::Minus)),
    strict(&["multiply"], 2..=2, |args| operate(args, Operator::Multiply)),
    strict(&["divide"], 2..=2, |args| operate(args, Operator::Divide)),
    strict(&["intDiv"], 2..=2, int_div),
    strict(&["modulo", "MOD"], 2..=2, modulo),
    strict(&["positiveModulo", "PMOD", "POSITIVE_MODULO", "POSITIVEMODULO"], 2..=2, positive_modulo),
    strict(&["intDivOrZero"], 2..=2, |args| unless_by_zero(&args, "intDiv", false)),
    strict(&["intDivOrNull"], 2..=2, |args| unless_by_zero(&args, "intDiv", true)),
    strict(&["moduloOrZero"], 2..=2, |args| match args.either(DataType::is_float) {
        true => modulo(args),
        false => unless_by_zero(&args, "modulo", false),
    }),
    strict(&["moduloOrNull"], 2..=2, |args| unless_by_zero(&args, "modulo", true)),
    strict(&["divideOrNull"], 2..=2, |args| unless_by_zero(&args, "divide", true)),
    strict(&["negate"], 1..=1, negate),
    strict(&["abs", "ABS"], 1..=1, abs),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Plus,
    Minus,
    Multiply,
    Divide,
}

fn operate(mut args: Arguments, operator: Operator) -> Result<Expr> {
    if args.either(date::is_calendar_operand) {
        return date::operate(args, operator);
    }
    if args.either(DataType::is_float) {
        args.decimals_to_floats()?;
    } else if args.either(|each| each.decimal().is_some()) {
        return decimal::operate(args, operator);
    }
    match operator {
        Operator::Plus => widening(args, false, values::add_words, values::add_floats),
        Operator::Minus => widening(args, true, values::subtract_words, values::subtract_floats),
        Operator::Multiply => widening(args, false, values::multiply_words, values::multiply_floats),
        Operator::Divide => divide(args),
    }
}

type Combine<T> = fn(&[T], &[T]) -> Vec<T>;

/// The result is twice as wide as the wider argument, so that it rarely overflows.
fn widening(args: Arguments, always_signed: bool, integers: Combine<u64>, floats: Combine<f64>) -> Result<Expr> {
    let (left, right) = (args.number(0)?, args.number(1)?);
    if left.is_float() || right.is_float() {
        return as_floats(args, floats);
    }
    let signed = always_signed || left.is_signed() || right.is_signed();
    as_words(args, Number::integer(signed, 2 * left.width().max(right.width())), move |columns| {
        Ok(integers(&columns[0].widened(), &columns[1].widened()))
    })
}

fn as_floats(args: Arguments, combine: Combine<f64>) -> Result<Expr> {
    args.returns(DataType::FLOAT64, move |columns, _| {
        Ok(Column::of_numbers(DataType::FLOAT64, combine(&columns[0].widened(), &columns[1].widened())))
    })
}

pub(super) fn as_words(
    args: Arguments,
    result: Number,
    compute: impl Fn(&[Column]) -> Result<Vec<u64>> + 'static,
) -> Result<Expr> {
    let result = DataType::Number(result);
    args.returns(result.clone(), move |columns, _| Ok(Column::narrowed(result.clone(), compute(columns)?)))
}

fn divide(args: Arguments) -> Result<Expr> {
    args.number(0)?;
    args.number(1)?;
    as_floats(args, values::divide_floats)
}

pub(super) fn check_divisor(divisor: &Column) -> Result<()> {
    match divisor.truths().count_set_bits() == divisor.len() {
        true => Ok(()),
        false => Err(ErrorCode::IllegalDivision.because("Division by zero")),
    }
}

fn refuse_decimals(args: &Arguments) -> Result<()> {
    match args.either(|each| each.decimal().is_some()) {
        true => Err(Error::unsupported(format_args!("{} of a Decimal", args.name))),
        false => Ok(()),
    }
}

/// If either side is signed, ClickHouse reads both as signed, so `intDiv(toUInt8(200), -1)` is 56.
fn int_div(args: Arguments) -> Result<Expr> {
    refuse_decimals(&args)?;
    let (left, right) = (args.number(0)?, args.number(1)?);
    let result = Number::integer(left.is_signed() || right.is_signed(), left.width());
    let signed = |word: i64, width: usize| word << (64 - 8 * width) >> (64 - 8 * width);
    as_words(args, result, move |columns| {
        check_divisor(&columns[1])?;
        let quotients = match result.is_signed() {
            _ if left.is_float() || right.is_float() => {
                zip(columns, |a: f64, b| Some(a / b).filter(|quotient| quotient.is_finite()).map(|each| each as i128))
            }
            true => zip(columns, |a: i64, b| {
                signed(a, left.width()).checked_div(signed(b, left.width().max(right.width()))).map(i128::from)
            }),
            false => return Ok(zip(columns, |a: u64, b| a / b)),
        };
        let words = quotients.into_iter().map(|each| each.filter(|&each| result.holds(each)).map(|each| each as u64));
        let too_large = || ErrorCode::IllegalDivision.because(format!("The quotient does not fit {result}"));
        words.collect::<Option<_>>().ok_or_else(too_large)
    })
}

/// The remainder has the dividend's sign, and is smaller than the divisor.
fn modulo(args: Arguments) -> Result<Expr> {
    refuse_decimals(&args)?;
    let (left, right) = (args.number_or_ticks(0)?, args.number(1)?);
    if left.is_float() || right.is_float() {
        return as_floats(args, |left, right| values::zip(left, right, float_remainder));
    }
    let result = Number::integer(left.is_signed(), right.width() << u8::from(left.is_signed()));
    as_words(args, result, move |columns| {
        check_divisor(&columns[1])?;
        Ok(match left.is_signed() || right.is_signed() {
            true => zip(columns, |a: i128, b| (a % b) as u64),
            false => zip(columns, |a: u64, b| a % b),
        })
    })
}

/// ClickHouse's formula, whose last digits differ from those of the exact remainder.
fn float_remainder(dividend: f64, divisor: f64) -> f64 {
    dividend - (dividend / divisor).trunc() * divisor
}

/// The remainder is never negative.
fn positive_modulo(args: Arguments) -> Result<Expr> {
    refuse_decimals(&args)?;
    let (left, right) = (args.number_or_ticks(0)?, args.number(1)?);
    if left.is_float() || right.is_float() {
        return as_floats(args, |left, right| {
            values::zip(left, right, |a, b| match float_remainder(a, b) {
                negative @ ..0.0 => negative + b.abs(),
                other => other,
            })
        });
    }
    as_words(args, Number::integer(false, right.width()), |columns| {
        check_divisor(&columns[1])?;
        Ok(zip(columns, |a: i128, b| a.rem_euclid(b) as u64))
    })
}

/// Calls `name`, but gives NULL or zero where the divisor is zero.
fn unless_by_zero(args: &Arguments, name: &str, gives_null: bool) -> Result<Expr> {
    let zero = Expr::constant(Column::defaults(&DataType::UINT8, 1));
    let result = args.call(name, [&args[0], &args.call("nullIf", [&args[1], &zero])?])?;
    if gives_null {
        return Ok(result);
    }
    let or_zero = args.call("assumeNotNull", [&result])?;
    if !args.exprs.iter().any(|expr| expr.data_type.is_nullable()) {
        return Ok(or_zero);
    }
    let [left, right] = [0, 1].map(|index| args.call("isNull", [&args[index]]));
    args.call("if", [&args.call("or", [&left?, &right?])?, &Expr::null(), &or_zero])
}

fn negate(args: Arguments) -> Result<Expr> {
    let signed = |number: Number| if number.is_signed() { number } else { Number::integer(true, 2 * number.width()) };
    unary(args, signed, i128::wrapping_neg, |value| -value)
}

fn abs(args: Arguments) -> Result<Expr> {
    let unsigned = |number: Number| if number.is_float() { number } else { Number::integer(false, number.width()) };
    unary(args, unsigned, i128::wrapping_abs, f64::abs)
}

/// A decimal keeps its type.
fn unary(
    args: Arguments,
    result: fn(Number) -> Number,
    exact: fn(i128) -> i128,
    float: fn(f64) -> f64,
) -> Result<Expr> {
    let result = match args.plain(0).decimal() {
        Some(decimal) => DataType::Decimal(decimal),
        None if args.plain(0).interval().is_some() && args.name == "negate" => args.plain(0).clone(),
        None => DataType::Number(result(args.number(0)?)),
    };
    args.returns(result.clone(), move |columns, _| {
        Ok(match result.is_float() {
            true => Column::narrowed(result.clone(), columns[0].widened().iter().map(|&value| float(value)).collect()),
            false => Column::narrowed(result.clone(), columns[0].widened().iter().map(|&value| exact(value)).collect()),
        })
    })
}
