//! Rounding to a number of digits after the point, or before it if that is negative. The result keeps its type.

use super::kernel::{reader, row_of};
use super::{Arguments, Function, strict};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{Decimal, Layout, Number, power_of_ten};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["round", "ROUND"], 1..=2, |args| round(args, Mode::Nearest)),
    strict(&["roundBankers"], 1..=2, |args| round(args, Mode::NearestEven)),
    strict(&["floor", "FLOOR"], 1..=2, |args| round(args, Mode::Down)),
    strict(&["ceil", "CEIL", "CEILING"], 1..=2, |args| round(args, Mode::Up)),
    strict(&["trunc", "TRUNC", "TRUNCATE"], 1..=2, |args| round(args, Mode::TowardsZero)),
];

/// The powers of ten that 64 bits hold.
const FACTORS: [f64; 20] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A tie goes to the even neighbour for a float, and away from zero for an integer or a decimal.
    Nearest,
    NearestEven,
    Down,
    Up,
    TowardsZero,
}

fn round(args: Arguments, mode: Mode) -> Result<Expr> {
    let result = args.plain(0).clone();
    let (Layout::Fixed(number), true) = (result.layout(), result.number().is_some() || result.decimal().is_some())
    else {
        return Err(args.illegal());
    };
    args.integers(1)?;
    args.returns(result.clone(), move |columns, rows| {
        let asked = columns.get(1).map(Column::widened::<i64>);
        if asked.iter().flat_map(|all| all.iter()).any(|&digits| i16::try_from(digits).is_err()) {
            return Err(ErrorCode::ArgumentOutOfBound.because("The digits to round to must fit Int16"));
        }
        let digits = |row| asked.as_ref().map_or(0, |all| all[row_of(all.len(), row)]);
        if number.is_float() {
            let value = reader::<f64>(&columns[0]);
            let rounded = (0..rows).map(|row| round_float(value(row), digits(row), mode, number));
            return Ok(Column::narrowed(result.clone(), rounded.collect()));
        }
        let (units, scale) = (reader::<i128>(&columns[0]), i64::from(result.scale().unwrap_or(0)));
        let rounded = (0..rows).map(|row| round_exact(units(row), scale - digits(row), mode, number));
        Ok(Column::narrowed(result.clone(), rounded.collect()))
    })
}

/// By way of a product in the float's own precision, so that `round(1.005, 2)` is 1 as in ClickHouse.
fn round_float(value: f64, digits: i64, mode: Mode, number: Number) -> f64 {
    let whole = match mode {
        Mode::Nearest | Mode::NearestEven => f64::round_ties_even,
        Mode::Down => f64::floor,
        Mode::Up => f64::ceil,
        Mode::TowardsZero => f64::trunc,
    };
    let narrow = |value: f64| if number == Number::Float32 { f64::from(value as f32) } else { value };
    let factor = narrow(FACTORS.get(digits.unsigned_abs() as usize).copied().unwrap_or(u64::MAX as f64));
    match digits {
        0 => whole(value),
        ..0 => whole(narrow(value / factor)) * factor,
        _ => Some(narrow(value * factor))
            .filter(|scaled| scaled.is_finite())
            .map_or(value, |scaled| whole(scaled) / factor),
    }
}

fn round_exact(units: i128, dropped_digits: i64, mode: Mode, number: Number) -> i128 {
    if dropped_digits <= 0 {
        return units;
    }
    let step = (dropped_digits <= Decimal::MAX_PRECISION.into()).then(|| power_of_ten(dropped_digits as u8));
    let Some(step) = step.filter(|&step| number.holds(step)) else { return 0 };
    let (below, rest) = (units.div_euclid(step), units.rem_euclid(step));
    let goes_up = match mode {
        Mode::Nearest if rest == step / 2 => units > 0,
        Mode::NearestEven if rest == step / 2 => below % 2 != 0,
        Mode::Nearest | Mode::NearestEven => rest > step / 2,
        Mode::Down => false,
        Mode::Up => rest > 0,
        Mode::TowardsZero => rest > 0 && units < 0,
    };
    let rounded = (below + i128::from(goes_up)).wrapping_mul(step);
    // A signed result that is too large wraps around, and an unsigned one is rounded down instead.
    if !number.is_signed() && !number.holds(rounded) { rounded.wrapping_sub(step) } else { rounded }
}
