//! Maps. As in ClickHouse a key may repeat, and a look-up reads the keys in turn.

use super::{ANY, Arguments, Function, call, cast, null_aware, strict};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["map"], 0..=ANY, map),
    strict(&["mapFromArrays"], 2..=2, |args| {
        let result = DataType::map_of(args.element(0)?, args.element(1)?)?;
        cast(&args.call("arrayZip", [&args[0], &args[1]])?, &result, args.span)
    }),
    strict(&["mapKeys"], 1..=1, |args| half(args, 0)),
    strict(&["mapValues"], 1..=1, |args| half(args, 1)),
    null_aware(&["mapContainsKey", "mapContains"], 2..=2, |args| {
        args.call("has", [&args.call("mapKeys", [&args[0]])?, &args[1]])
    }),
];

fn map(args: Arguments) -> Result<Expr> {
    if !args.len().is_multiple_of(2) {
        return Err(ErrorCode::NumberOfArgumentsDoesntMatch.because("map takes a value after each key"));
    }
    let every_other = |first| call("array", args.exprs.iter().skip(first).step_by(2).cloned().collect(), args.span);
    args.call("mapFromArrays", [&every_other(0)?, &every_other(1)?])
}

/// The keys or the values.
fn half(args: Arguments, field: usize) -> Result<Expr> {
    let element = args.plain(0).key_and_value().ok_or_else(|| args.illegal())?[field].without_low_cardinality().clone();
    args.returns(DataType::array_of(element), move |columns, _| {
        let (offsets, entries) = columns[0].elements();
        Ok(Column::of_arrays(offsets, entries.fields().swap_remove(field)))
    })
}

/// `map[key]`: the default value if there is no such key, and NULL if the key is.
pub(super) fn value_at(args: Arguments) -> Result<Expr> {
    let position = args.call("indexOf", [&args.call("mapKeys", [&args[0]])?, &args[1]]).map_err(|_| args.illegal())?;
    let position = match args[1].data_type.is_nullable() {
        true => args.call("if", [&args.call("isNull", [&args[1]])?, &Expr::null(), &position])?,
        false => position,
    };
    args.call("arrayElement", [&args.call("mapValues", [&args[0]])?, &position])
}
