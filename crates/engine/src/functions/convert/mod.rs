//! Conversions between types.

pub(super) mod checked;

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::Literal;

use self::checked::{or_null, or_zero, to_or_default};
use super::{Arguments, Function, null_aware, strict};
use crate::column::Column;
use crate::error::{At, Result};
use crate::expr::{Body, Call, Expr};
use crate::types::{DataType, Layout, Number, Temporal, common_type};

/// `toT`, `toTOrNull`, `toTOrZero` and `toTOrDefault` for each type, then the other functions.
macro_rules! functions_with_conversions {
    ([$($name:ident $arity:expr => $target:expr,)*] $($others:expr,)*) => {
        &[
            $(
                strict(&[concat!("to", stringify!($name))], $arity, |args| convert(args, $target, to)),
                strict(&[concat!("to", stringify!($name), "OrNull")], $arity, |args| convert(args, $target, or_null)),
                strict(&[concat!("to", stringify!($name), "OrZero")], $arity, |args| convert(args, $target, or_zero)),
                null_aware(&[concat!("to", stringify!($name), "OrDefault")], 1..=4, |args| to_or_default(args, $target)),
            )*
            $($others,)*
        ]
    };
}

enum Target {
    Number(Number),
    Other(DataType),
    /// A type whose parameters are the call's further arguments.
    Named(&'static str),
}

pub(super) const FUNCTIONS: &[Function] = functions_with_conversions! {
    [
        UInt8 1..=1 => Target::Number(Number::UInt8),
        UInt16 1..=1 => Target::Number(Number::UInt16),
        UInt32 1..=1 => Target::Number(Number::UInt32),
        UInt64 1..=1 => Target::Number(Number::UInt64),
        Int8 1..=1 => Target::Number(Number::Int8),
        Int16 1..=1 => Target::Number(Number::Int16),
        Int32 1..=1 => Target::Number(Number::Int32),
        Int64 1..=1 => Target::Number(Number::Int64),
        Float32 1..=1 => Target::Number(Number::Float32),
        Float64 1..=1 => Target::Number(Number::Float64),
        Decimal32 2..=2 => Target::Named("Decimal32"),
        Decimal64 2..=2 => Target::Named("Decimal64"),
        Decimal128 2..=2 => Target::Named("Decimal128"),
        Date 1..=2 => Target::Other(DataType::Temporal(Temporal::Date)),
        Date32 1..=2 => Target::Other(DataType::Temporal(Temporal::Date32)),
        DateTime 1..=3 => Target::Named("DateTime"),
        DateTime64 2..=3 => Target::Named("DateTime64"),
        UUID 1..=1 => Target::Other(DataType::Uuid),
        IPv4 1..=1 => Target::Other(DataType::Ipv4),
    ]
    strict(&["toFixedString"], 2..=2, |args| convert(args, Target::Named("FixedString"), to)),
    strict(&["toString"], 1..=2, |args| {
        if args.zone(1)? && args.plain(0).temporal().is_none_or(Temporal::is_date) {
            return Err(args.illegal());
        }
        to(args, DataType::String)
    }),
    strict(&["IPv4NumToString", "INET_NTOA"], 1..=1, |args| match args.integer(0)? {
        Number::UInt64 => Err(args.illegal()),
        _ => args.call("toString", [&args.call("toIPv4", [&args[0]])?]),
    }),
    strict(&["IPv4StringToNum", "INET_ATON"], 1..=1, |args| {
        args.string(0)?;
        args.call("toUInt32", [&args.call("toIPv4", [&args[0]])?])
    }),
    strict(&["reinterpretAsUUID"], 1..=1, |args| reinterpret(args, DataType::Uuid)),
    strict(&["reinterpretAsUInt32"], 1..=1, |args| reinterpret(args, DataType::Number(Number::UInt32))),
    strict(&["reinterpretAsUInt64"], 1..=1, |args| reinterpret(args, DataType::UINT64)),
    null_aware(&["toNullable"], 1..=1, |args| cast(&args[0], &args[0].data_type.nullable(), args.span)),
    null_aware(&["toLowCardinality"], 1..=1, to_low_cardinality),
    strict(&["DATE"], 1..=2, |args| super::call("toDate", args.exprs, args.span)),
};

/// `CAST(value AS to)`.
pub(crate) fn cast(value: &Expr, to: &DataType, span: Span) -> Result<Expr> {
    if value.data_type == *to {
        return Ok(value.clone());
    }
    check_convertible(&value.data_type, to).at(span)?;
    let target = to.clone();
    let body = Body::NullAware(Rc::new(move |columns, _| columns[0].cast(&target)));
    Expr::call(to.clone(), Call { name: "CAST".into(), arguments: vec![value.clone()], body, deferred: false, span })
}

/// NULL where `to` cannot hold the value exactly.
pub(crate) fn cast_or_null(value: &Expr, to: &DataType, span: Span) -> Result<Expr> {
    let target = to.clone();
    let body = Body::NullAware(Rc::new(move |columns, _| {
        let (converted, exact) = columns[0].cast_exactly(&target)?;
        Ok(converted.with_nulls(Some(exact.into())))
    }));
    let call = Call { name: "accurateCastOrNull".into(), arguments: vec![value.clone()], body, deferred: false, span };
    Expr::call(to.nullable(), call)
}

/// Converting no rows fails only for the types themselves, and so before anything runs.
fn check_convertible(from: &DataType, to: &DataType) -> Result<()> {
    Column::defaults(from, 0).cast(to).map(|_| ())
}

/// The common type of values. A large literal is a UInt64, but will do as an Int64 if it fits one.
pub(crate) fn common_type_of(values: &[Expr]) -> Result<DataType> {
    common_type(&values.iter().map(|value| &value.data_type).collect::<Vec<_>>()).or_else(|error| {
        let fits_signed =
            |value: &Column| value.data_type == DataType::UINT64 && value.values::<u64>()[0] <= i64::MAX as u64;
        let relaxed = values.iter().map(|value| match value.as_constant() {
            Some(constant) if fits_signed(constant) => &DataType::INT64,
            _ => &value.data_type,
        });
        common_type(&relaxed.collect::<Vec<_>>()).map_err(|_| error)
    })
}

fn convert(mut args: Arguments, target: Target, finish: fn(Arguments, DataType) -> Result<Expr>) -> Result<Expr> {
    let result = target_type(&args, target)?;
    args.exprs.truncate(1);
    finish(args, result)
}

fn target_type(args: &Arguments, target: Target) -> Result<DataType> {
    let parameters = args.exprs[1..].iter().map(|parameter| {
        let value = parameter.constant_value(&format!("A parameter of {}", args.name))?;
        match value.data_type.number() {
            Some(number) if !number.is_float() => Ok(Literal::Integer(value.widened()[0])),
            _ if value.data_type.is_text() => Ok(Literal::String(value.strings().value(0).to_vec())),
            _ => Err(args.illegal()),
        }
    });
    match target {
        Target::Number(number) => Ok(DataType::Number(number)),
        Target::Other(data_type) => args.zone(1).map(|_| data_type),
        Target::Named(name) => match DataType::with_parameters(name, &parameters.collect::<Result<Vec<_>>>()?)? {
            DataType::Temporal(time) if args.plain(0).temporal().is_some_and(Temporal::names_zone) => {
                Ok(DataType::Temporal(Temporal::of_scale(time.scale(), true)))
            }
            other => Ok(other),
        },
    }
}

pub(super) fn to(args: Arguments, result: DataType) -> Result<Expr> {
    check_convertible(args.plain(0), &result)?;
    // A Nullable string that is no such value gives NULL.
    let target = result.nullable_if(args[0].data_type.is_nullable());
    args.returns(result, move |columns, _| columns[0].cast(&target))
}

/// The first bytes of a string or a number, with zeros for those that it lacks.
fn reinterpret(args: Arguments, result: DataType) -> Result<Expr> {
    if args.plain(0).is_composite() {
        return Err(args.illegal());
    }
    args.returns(result.clone(), move |columns, rows| {
        let word = |bytes: &[u8]| bytes.iter().take(16).rev().fold(0i128, |word, &byte| word << 8 | i128::from(byte));
        let words = match columns[0].data_type.layout() {
            Layout::Fixed(number) => columns[0].value_bytes().chunks(number.width()).map(word).collect(),
            _ => (0..rows).map(|row| word(columns[0].strings().value(row))).collect(),
        };
        Ok(Column::narrowed(result.clone(), words))
    })
}

fn to_low_cardinality(args: Arguments) -> Result<Expr> {
    if !args[0].data_type.can_be_low_cardinality() {
        return Err(args.illegal());
    }
    cast(&args[0], &DataType::LowCardinality(Rc::new(args[0].data_type.without_low_cardinality().clone())), args.span)
}
