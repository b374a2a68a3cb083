//! Functions of real numbers, computed as Float64.

use std::f64::consts;

use joinscope_kernels::values::zip;

use super::{Arguments, Function, strict};
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::types::{DataType, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["sqrt", "SQRT"], 1..=1, |args| unary(args, f64::sqrt)),
    strict(&["cbrt"], 1..=1, |args| unary(args, f64::cbrt)),
    strict(&["pow", "POW", "POWER"], 2..=2, |args| binary(args, f64::powf)),
    strict(&["exp", "EXP"], 1..=1, |args| unary(args, f64::exp)),
    strict(&["exp2"], 1..=1, |args| unary(args, f64::exp2)),
    strict(&["exp10"], 1..=1, |args| unary(args, |power| 10f64.powf(power))),
    strict(&["log", "LOG", "LN"], 1..=1, |args| unary(args, f64::ln)),
    strict(&["log2", "LOG2"], 1..=1, |args| unary(args, f64::log2)),
    strict(&["log10", "LOG10"], 1..=1, |args| unary(args, f64::log10)),
    strict(&["log1p"], 1..=1, |args| unary(args, f64::ln_1p)),
    strict(&["sin", "SIN"], 1..=1, |args| unary(args, f64::sin)),
    strict(&["cos", "COS"], 1..=1, |args| unary(args, f64::cos)),
    strict(&["tan", "TAN"], 1..=1, |args| unary(args, f64::tan)),
    strict(&["asin", "ASIN"], 1..=1, |args| unary(args, f64::asin)),
    strict(&["acos", "ACOS"], 1..=1, |args| unary(args, f64::acos)),
    strict(&["atan", "ATAN"], 1..=1, |args| unary(args, f64::atan)),
    strict(&["atan2", "ATAN2"], 2..=2, |args| binary(args, f64::atan2)),
    strict(&["radians", "RADIANS"], 1..=1, |args| unary(args, f64::to_radians)),
    strict(&["degrees", "DEGREES"], 1..=1, |args| unary(args, f64::to_degrees)),
    strict(&["pi", "PI"], 0..=0, |_| Ok(Expr::constant(Column::of_numbers(DataType::FLOAT64, vec![consts::PI])))),
    strict(&["e"], 0..=0, |_| Ok(Expr::constant(Column::of_numbers(DataType::FLOAT64, vec![consts::E])))),
    strict(&["sign", "SIGN"], 1..=1, |args| {
        of_floats(args, Number::Int8, |value| if value < 0.0 { -1.0 } else { f64::from(value != 0.0) })
    }),
    strict(&["isNaN"], 1..=1, |args| test(args, |value| value.is_nan().into())),
    strict(&["isFinite"], 1..=1, |args| test(args, |value| value.is_finite().into())),
    strict(&["isInfinite"], 1..=1, |args| test(args, |value| value.is_infinite().into())),
];

fn unary(args: Arguments, compute: fn(f64) -> f64) -> Result<Expr> {
    of_floats(args, Number::Float64, compute)
}

fn test(args: Arguments, holds: fn(f64) -> f64) -> Result<Expr> {
    args.number(0)?;
    of_floats(args, Number::UInt8, holds)
}

fn of_floats(args: Arguments, result: Number, compute: fn(f64) -> f64) -> Result<Expr> {
    args.quantity(0)?;
    args.returns(DataType::Number(result), move |columns, _| {
        Ok(Column::narrowed(DataType::Number(result), columns[0].as_floats().iter().copied().map(compute).collect()))
    })
}

fn binary(args: Arguments, compute: fn(f64, f64) -> f64) -> Result<Expr> {
    args.quantity(0)?;
    args.quantity(1)?;
    args.returns(DataType::FLOAT64, move |columns, _| {
        Ok(Column::narrowed(DataType::FLOAT64, zip(&columns[0].as_floats(), &columns[1].as_floats(), compute)))
    })
}
