//! Values inside JSON text. One that is missing, or text that is no JSON, gives the type's default.

use serde_json::Value;

use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::kernel::{append, reader, string_at, strings};
use crate::functions::{ANY, Arguments, Function, strict};
use crate::types::{DataType, Native, Number};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    strict(&["isValidJSON"], 1..=1, |args| number(args, Number::UInt8, |_| Some(1u64))),
    strict(&["JSONHas"], 1..=ANY, |args| {
        let has_path = args.len() > 1;
        number(args, Number::UInt8, if has_path { |_| Some(1u64) } else { |_| None })
    }),
    strict(&["JSONLength"], 1..=ANY, |args| number(args, Number::UInt64, |value| Some(members(value).len() as u64))),
    strict(&["JSONExtractBool"], 1..=ANY, |args| {
        number(args, Number::UInt8, |value| value.as_bool().or(value.as_i64().map(|number| number != 0)).map(u64::from))
    }),
    strict(&["JSONExtractInt"], 1..=ANY, |args| number(args, Number::Int64, |value| i64::try_from(whole(value)?).ok())),
    strict(&["JSONExtractUInt"], 1..=ANY, |args| {
        number(args, Number::UInt64, |value| u64::try_from(whole(value)?).ok())
    }),
    strict(&["JSONExtractFloat"], 1..=ANY, |args| number(args, Number::Float64, float)),
    strict(&["JSONExtractRaw"], 1..=ANY, |args| text(args, Value::to_string)),
    strict(&["JSONExtractString"], 1..=ANY, |args| {
        text(args, |value| match value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        })
    }),
];

fn float(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn whole(value: &Value) -> Option<i128> {
    let exact = value.as_number().and_then(|number| number.as_i128()).or_else(|| value.as_str()?.parse().ok());
    exact.or_else(|| Some(float(value)? as i128))
}

fn members(value: &Value) -> Vec<&Value> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|object| object.values()))
        .collect()
}

fn check(args: &Arguments) -> Result<()> {
    args.string(0)?;
    (1..args.len()).try_for_each(|index| args.string(index).or_else(|_| args.integer(index).map(|_| ())))
}

/// Each further argument is a key, or a position from 1. A negative one counts from the end.
fn find<T>(columns: &[Column], row: usize, read: fn(&Value) -> T) -> Option<T> {
    let document = serde_json::from_slice(string_at(&columns[0], row)).ok()?;
    let found = columns[1..].iter().try_fold(&document, |value: &Value, step| {
        if step.data_type.is_text() {
            return value.get(str::from_utf8(string_at(step, row)).ok()?);
        }
        let own_row = row.min(step.len() - 1);
        let (members, position) = (members(value), reader::<i64>(&step.slice(own_row..own_row + 1))(0));
        let index = if position < 0 { members.len() as i64 + position } else { position - 1 };
        members.get(usize::try_from(index).ok()?).copied()
    });
    found.map(read)
}

fn number<T: Native>(args: Arguments, result: Number, read: fn(&Value) -> Option<T>) -> Result<Expr> {
    check(&args)?;
    args.returns(DataType::Number(result), move |columns, rows| {
        let values = (0..rows).map(|row| find(columns, row, read).flatten().unwrap_or_default());
        Ok(Column::narrowed(DataType::Number(result), values.collect()))
    })
}

fn text(args: Arguments, read: fn(&Value) -> String) -> Result<Expr> {
    check(&args)?;
    args.returns(DataType::String, move |columns, rows| {
        strings(rows, &mut |row, out| append(out, find(columns, row, read).unwrap_or_default().as_bytes()))
    })
}
