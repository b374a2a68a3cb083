//! Conversions that give NULL, zero or a default for a value that does not fit, and one that refuses it.

use super::{Target, cast_or_null, check_convertible, target_type, to};
use crate::column::{Column, Quoting};
use crate::error::{Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::{Arguments, Function, check_arity, null_aware, strict};
use crate::types::{DataType, Temporal};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    null_aware(&["accurateCast"], 2..=2, accurate_cast),
    null_aware(&["accurateCastOrNull"], 2..=2, |args| accurate_or_null(&args, &named_type(&args, 1)?)),
    null_aware(&["accurateCastOrDefault"], 2..=3, |args| or_default(&args, &named_type(&args, 1)?, args.exprs.get(2))),
    strict(&["defaultValueOfTypeName"], 1..=1, |args| Ok(Expr::constant(Column::defaults(&named_type(&args, 0)?, 1)))),
    strict(&["toBool"], 1..=1, |args| to(args, DataType::Bool)),
];

pub(super) fn or_null(args: Arguments, result: DataType) -> Result<Expr> {
    args.string(0)?;
    to(args, result.nullable())
}

pub(super) fn or_zero(args: Arguments, result: DataType) -> Result<Expr> {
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
pub(super) fn to_or_default(mut args: Arguments, target: Target) -> Result<Expr> {
    let parameters = match target {
        Target::Named("DateTime") => usize::from(args.len() > 1 && args.plain(1).is_text()),
        Target::Named(_) => 1 + usize::from(args.len() > 2 && args.plain(2).is_text()),
        Target::Number(_) | Target::Other(_) => 0,
    };
    check_arity(args.name, &(1 + parameters..=2 + parameters), args.len())?;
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
    parsed.map_err(|error| error.with_span(None))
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
