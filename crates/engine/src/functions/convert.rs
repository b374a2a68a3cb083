//! Conversions between types.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::Literal;

use super::{Arguments, Function, null_aware, strict};
use crate::column::{Column, Quoting};
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::{Body, Call, Expr};
use crate::types::{DataType, Number, Temporal, common_type};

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
    strict(&["DATE"], 1..=2, |args| super::call("toDate", args.exprs, args.span)),
    null_aware(&["accurateCast"], 2..=2, accurate_cast),
    null_aware(&["accurateCastOrNull"], 2..=2, |args| accurate_or_null(&args, &named_type(&args, 1)?)),
    null_aware(&["accurateCastOrDefault"], 2..=3, |args| or_default(&args, &named_type(&args, 1)?, args.exprs.get(2))),
    strict(&["defaultValueOfTypeName"], 1..=1, |args| Ok(Expr::constant(Column::defaults(&named_type(&args, 0)?, 1)))),
    strict(&["toBool"], 1..=1, |args| to(args, DataType::Bool)),
    null_aware(&["toNullable"], 1..=1, |args| cast(&args[0], &args[0].data_type.nullable(), args.span)),
    null_aware(&["toLowCardinality"], 1..=1, to_low_cardinality),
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
    args.returns(result.clone(), move |columns, _| columns[0].cast(&result))
}

fn or_null(args: Arguments, result: DataType) -> Result<Expr> {
    args.string(0)?;
    to(args, result.nullable())
}

fn or_zero(args: Arguments, result: DataType) -> Result<Expr> {
    args.string(0)?;
    let zero = zero_of(&result)?;
    args.returns(result.clone(), move |columns, rows| {
        let parsed = columns[0].cast(&result.nullable())?;
        let sources = (0..rows).map(|row| if parsed.is_null(row) { rows } else { row } as u32);
        Column::concat(&[&parsed, &zero])?.take(&sources.collect())
    })
}

fn zero_of(data_type: &DataType) -> Result<Column> {
    match data_type {
        DataType::Temporal(Temporal::Date32) => Column::of_string("1900-01-01").cast(data_type),
        _ => Ok(Column::defaults(data_type, 1)),
    }
}

/// The default comes last, after the type's parameters.
fn to_or_default(mut args: Arguments, target: Target) -> Result<Expr> {
    let parameters = match target {
        Target::Named("DateTime") => usize::from(args.len() > 1 && args.plain(1).is_text()),
        Target::Named(_) => 1 + usize::from(args.len() > 2 && args.plain(2).is_text()),
        Target::Number(_) | Target::Other(_) => 0,
    };
    super::check_arity(args.name, &(1 + parameters..=2 + parameters), args.len())?;
    let default = args.exprs.split_off(1 + parameters);
    or_default(&args, &target_type(&args, target)?, default.first())
}

fn or_default(args: &Arguments, result: &DataType, default: Option<&Expr>) -> Result<Expr> {
    let default = match default {
        None => Expr::constant(zero_of(result)?),
        Some(default) if default.data_type == *result => default.clone(),
        Some(default) => {
            let message = format!("The default must be of type {result}, not {}", default.data_type);
            return Err(ErrorCode::BadArguments.because(message));
        }
    };
    args.call("ifNull", [&accurate_or_null(args, result)?, &default])
}

fn named_type(args: &Arguments, index: usize) -> Result<DataType> {
    let name = args.constant_text(index, "The type")?;
    // The spans point into the string, not into the script.
    let parsed = joinscope_sql::parse_type(&name).map_err(Error::from).and_then(|name| DataType::from_name(&name));
    parsed.map_err(|error| Error { span: None, ..error })
}

fn accurate_or_null(args: &Arguments, result: &DataType) -> Result<Expr> {
    if result.is_composite() {
        return Err(args.illegal());
    }
    check_convertible(args.plain(0), result.plain())?;
    if result.decimal().is_some() && args.plain(0).is_float() {
        // Unlike IN, this lets a float lose digits. Few have an exact decimal form.
        let (args, result) = (Arguments { exprs: vec![args[0].clone()], strict: true, ..*args }, result.nullable());
        return args.returns(result.clone(), move |columns, _| columns[0].cast_where_possible(&result));
    }
    cast_or_null(&args[0], result, args.span)
}

fn accurate_cast(args: Arguments) -> Result<Expr> {
    let result = named_type(&args, 1)?;
    check_convertible(&args[0].data_type, &result)?;
    args.returns(result.clone(), move |columns, _| {
        let (values, converted) = (&columns[0], columns[0].cast(&result)?);
        let Some(row) = (!&values.cast_exactly(&result)?.1).set_indices().find(|&row| !values.is_null(row)) else {
            return Ok(converted);
        };
        let code = if values.data_type.is_text() { ErrorCode::CannotParseText } else { ErrorCode::CannotConvertType };
        Err(code.because(format!("{result} cannot hold {} exactly", values.short_text(row, Quoting::Quoted, 100))))
    })
}

fn to_low_cardinality(args: Arguments) -> Result<Expr> {
    if !args[0].data_type.can_be_low_cardinality() {
        return Err(args.illegal());
    }
    cast(&args[0], &DataType::LowCardinality(Rc::new(args[0].data_type.without_low_cardinality().clone())), args.span)
}
