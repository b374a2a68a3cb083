//! Comparisons.

use std::cmp::Ordering;

use joinscope_kernels::values::{Accepts, Compared};
use joinscope_sql::Span;

use super::kernel::{reader, row_of, string_at, zip};
use super::{ANY, Arguments, Function, cast, common_type_of, null_aware, strict};
use crate::block::{Block, ColumnId};
use crate::column::{Column, Quoting, comparator, ranking, without_padding};
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{DataType, Native, Number, power_of_ten};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["equals"], 2..=2, |args| compare(args, Accepts::EQUAL)),
    strict(&["notEquals"], 2..=2, |args| compare(args, Accepts::UNEQUAL)),
    strict(&["less"], 2..=2, |args| compare(args, Accepts { less: true, ..NONE })),
    strict(&["lessOrEquals"], 2..=2, |args| compare(args, Accepts { less: true, equal: true, ..NONE })),
    strict(&["greater"], 2..=2, |args| compare(args, Accepts { greater: true, ..NONE })),
    strict(&["greaterOrEquals"], 2..=2, |args| compare(args, Accepts { greater: true, equal: true, ..NONE })),
    null_aware(&["between"], 3..=3, |args| bounds(&args, "and", ["greaterOrEquals", "lessOrEquals"])),
    null_aware(&["notBetween"], 3..=3, |args| bounds(&args, "or", ["less", "greater"])),
    null_aware(&["isNotDistinctFrom"], 2..=2, is_not_distinct_from),
    null_aware(&["isDistinctFrom"], 2..=2, |args| {
        args.call("not", [&args.call("isNotDistinctFrom", [&args[0], &args[1]])?])
    }),
    null_aware(&["least", "LEAST"], 1..=ANY, |args| extreme(args, Ordering::Less)),
    null_aware(&["greatest", "GREATEST"], 1..=ANY, |args| extreme(args, Ordering::Greater)),
];

const NONE: Accepts = Accepts { less: false, equal: false, greater: false, unordered: false };

fn compare_as<T: Native + Compared>(args: Arguments, accepts: Accepts) -> Result<Expr> {
    args.returns(DataType::UINT8, move |columns, _| {
        Ok(Column::of_numbers(DataType::UINT8, T::compare(&columns[0].widened(), &columns[1].widened(), accepts)))
    })
}

fn compare(mut args: Arguments, accepts: Accepts) -> Result<Expr> {
    for (literal, other) in [(0, 1), (1, 0)] {
        if let Some(text) = args[literal].as_constant().filter(|text| text.data_type.is_text() && !text.is_null(0))
            && !args.plain(other).is_text()
        {
            let value = read_as(text, args.plain(other))?;
            args.exprs[literal] =
                Expr::constant(value.retyped(&value.data_type.nullable_if(text.data_type.is_nullable())));
        }
    }
    let types = [args.plain(0), args.plain(1)];
    match types {
        [left, right] if left.temporal().and(right.temporal()).is_some() => {}
        [DataType::Interval(_), DataType::Interval(_)] => {}
        [left, right] if let (Some(left), Some(right)) = (quantity(left), quantity(right)) => {
            return compare_quantities(args, accepts, [left, right]);
        }
        [DataType::FixedString(_), other] | [other, DataType::FixedString(_)] if other.is_text() => {
            return args.returns(DataType::UINT8, move |columns, rows| {
                let text = |side: usize, row| without_padding(string_at(&columns[side], row));
                Ok(Column::of_flags((0..rows).map(|row| accepts.test(text(0, row), text(1, row)))))
            });
        }
        [DataType::Tuple(left), DataType::Tuple(right)] if left.len() == right.len() => {
            let fields = left.len();
            return compare_tuples(args, accepts, fields);
        }
        [DataType::Array(_), DataType::Array(_)] | [DataType::Map(_), DataType::Map(_)]
            if common_type_of(&args.exprs).is_ok() => {}
        [left, right] if left != right && !left.is_text() && !right.is_text() => {
            return Err(args.illegal());
        }
        _ => {}
    }
    args.coerce_to_common()?;
    match args.plain(0).temporal() {
        Some(_) => compare_as::<i64>(args, accepts),
        None => args.returns(DataType::UINT8, move |columns, rows| Ok(by_order(columns, rows, accepts))),
    }
}

/// A string literal is read as whatever it is compared with. One that this type cannot hold equals none of its values.
pub(crate) fn read_as(text: &Column, other: &DataType) -> Result<Column> {
    let mismatch = |error: Error| ErrorCode::TypeMismatch.because(&error.message);
    match other {
        DataType::Enum(_) => Ok(text.cast(other).unwrap_or(Column::of_numbers(DataType::FLOAT64, vec![f64::NAN]))),
        DataType::Number(number) if !number.is_float() => {
            let is_negative = text.strings().value(0).starts_with(b"-");
            text.cast(if is_negative { &DataType::INT64 } else { &DataType::UINT64 }).map_err(mismatch)
        }
        DataType::Temporal(date) if date.is_date() && text.strings().value(0).len() > "2026-03-01".len() => {
            Err(ErrorCode::TypeMismatch.because(format!("{} is no {other}", text.text(0, Quoting::Quoted))))
        }
        _ => text
            .cast(other)
            .map_err(|error| if error.code == ErrorCode::CannotParseText { mismatch(error) } else { error }),
    }
}

/// The number behind a type that can be compared with one. A time can, as its seconds. A date cannot.
fn quantity(data_type: &DataType) -> Option<Number> {
    match data_type {
        DataType::Decimal(decimal) => Some(decimal.number()),
        DataType::Temporal(time) if !time.is_date() => Some(time.number()),
        DataType::Interval(_) => Some(Number::Int64),
        other => other.number_or_enum(),
    }
}

/// By exact value, whatever the two types: -1 is less than any UInt64, and 2^53 + 1 equals no float.
fn compare_quantities(args: Arguments, accepts: Accepts, numbers: [Number; 2]) -> Result<Expr> {
    let has = |test: fn(Number) -> bool| numbers.into_iter().any(test);
    let scales = [0, 1].map(|index| args.plain(index).scale());
    if has(Number::is_float) {
        if scales != [None, None] || !has(|number| !number.is_float() && number.width() == 8) {
            return args.returns(DataType::UINT8, move |columns, _| {
                let floats = [0, 1].map(|side| columns[side].as_floats());
                Ok(Column::of_numbers(DataType::UINT8, f64::compare(&floats[0], &floats[1], accepts)))
            });
        }
        return args.returns(DataType::UINT8, move |columns, rows| {
            let [left, right] = [0, 1].map(|side| (reader::<f64>(&columns[side]), reader::<i128>(&columns[side])));
            let test = |row| accepts.test((left.0(row), left.1(row)), (right.0(row), right.1(row)));
            Ok(Column::of_flags((0..rows).map(test)))
        });
    }
    let [left, right] = scales.map(|scale| scale.unwrap_or(0));
    if left != right {
        let [left, right] = [right.saturating_sub(left), left.saturating_sub(right)].map(power_of_ten);
        return args.returns(DataType::UINT8, move |columns, _| {
            let test = |a: i128, b: i128| accepts.test(a.saturating_mul(left), b.saturating_mul(right));
            Ok(Column::of_flags(zip(columns, test).into_iter()))
        });
    }
    match has(Number::is_signed) {
        true if has(|number| matches!(number, Number::UInt64 | Number::Int128)) => compare_as::<i128>(args, accepts),
        true => compare_as::<i64>(args, accepts),
        false if has(|number| number.width() == 8) => compare_as::<u64>(args, accepts),
        false => compare_as::<u32>(args, accepts),
    }
}

/// Field by field, so that a NULL field makes the answer NULL unless another settles it.
fn compare_tuples(args: Arguments, accepts: Accepts, fields: usize) -> Result<Expr> {
    let ids = [ColumnId(0), ColumnId(1)];
    let of_field = |name: &str, field: usize| {
        let position = Expr::constant(Column::of_numbers(DataType::UINT64, vec![field as u64 + 1]));
        let part = |side: usize| {
            let column = || Expr::column(ids[side], args.plain(side).clone());
            args.call(
                "tupleElement",
                [&args[side].as_constant().map_or_else(column, |_| args[side].clone()), &position],
            )
        };
        args.call(name, [&part(0)?, &part(1)?])
    };
    let mut rest = of_field(args.name, fields - 1)?;
    for field in (0..fields - 1).rev() {
        let tied = || args.call("and", [&of_field("equals", field)?, &rest]);
        rest = match (accepts.less, accepts.greater) {
            (false, false) => tied()?,
            (true, true) => args.call("or", [&of_field("notEquals", field)?, &rest])?,
            (less, _) => args.call("or", [&of_field(if less { "less" } else { "greater" }, field)?, &tied()?])?,
        };
    }
    args.returns(rest.data_type.without_low_cardinality().clone(), move |columns, rows| {
        let full = ids.into_iter().zip(columns).map(|(id, column)| Ok((id, column.broadcast(rows)?)));
        rest.evaluate(&Block::new(rows, full.collect::<Result<_>>()?))
    })
}

fn by_order(columns: &[Column], rows: usize, accepts: Accepts) -> Column {
    let (left, right) = (&columns[0], &columns[1]);
    let order = comparator(left, right);
    Column::of_flags(
        (0..rows).map(|row| accepts.test(order(row_of(left.len(), row), row_of(right.len(), row)), Ordering::Equal)),
    )
}

fn bounds(args: &Arguments, connective: &str, [low, high]: [&str; 2]) -> Result<Expr> {
    args.call(connective, [&args.call(low, [&args[0], &args[1]])?, &args.call(high, [&args[0], &args[2]])?])
}

/// What IS NOT DISTINCT FROM asks of its arguments where it is a function, before it looks for their common type.
pub(crate) fn check_comparable(arguments: &[Expr], span: Span) -> Result<()> {
    match super::call("equals", arguments.to_vec(), span) {
        Err(error) if error.code == ErrorCode::NoCommonType => {
            Err(ErrorCode::IllegalTypeOfArgument.because(&error.message).with_span(error.span))
        }
        other => other.map(|_| ()),
    }
}

fn is_not_distinct_from(mut args: Arguments) -> Result<Expr> {
    args.coerce_to_common()?;
    args.returns(DataType::UINT8, |columns, rows| Ok(by_order(columns, rows, Accepts::EQUAL)))
}

/// NULL and NaN are passed over, unless there is nothing else.
fn extreme(mut args: Arguments, wanted: Ordering) -> Result<Expr> {
    if args.len() == 2 && args.either(DataType::is_float) {
        args.decimals_to_floats()?;
    }
    let result = common_type_of(&args.exprs)?.without_low_cardinality().clone();
    args.exprs = args.exprs.iter().map(|expr| cast(expr, &result, args.span)).collect::<Result<_>>()?;
    args.returns(result, move |columns, rows| {
        let full = columns.iter().map(|column| column.broadcast(rows)).collect::<Result<Vec<_>>>()?;
        let all = Column::concat(&full.iter().collect::<Vec<_>>())?;
        let order = ranking(&all, wanted);
        let better = |best: usize, next: usize| if order(next, best) == wanted { next } else { best };
        all.take(&(0..rows).map(|row| (row..all.len()).step_by(rows).fold(row, better) as u32).collect())
    })
}
