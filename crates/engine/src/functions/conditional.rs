//! Choosing between values, and testing for NULL.

use arrow_buffer::BooleanBuffer;
use hashbrown::HashMap;

use super::array::Arrays;
use super::kernel::{row_of, string_at};
use super::logic::is_condition;
use super::{ANY, Arguments, Function, cast, common_type_of, null_aware, strict};
use crate::block::Block;
use crate::column::{Column, row_keys};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{DataType, common_type};

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["if", "IF"], 3..=3, multi_if),
    null_aware(&["multiIf"], 3..=ANY, multi_if),
    null_aware(&["caseWithExpression"], 4..=ANY, case_with_expression),
    null_aware(&["isNull", "ISNULL"], 1..=1, |args| null_test(args, true)),
    null_aware(&["isNotNull"], 1..=1, |args| null_test(args, false)),
    null_aware(&["ifNull", "IFNULL"], 2..=2, coalesce),
    null_aware(&["coalesce", "COALESCE"], 1..=ANY, coalesce),
    null_aware(&["nullIf", "NULLIF"], 2..=2, |args| {
        args.call("if", [&args.call("equals", [&args[0], &args[1]])?, &Expr::null(), &args[0]])
    }),
    null_aware(&["assumeNotNull"], 1..=1, |args| {
        let result = args.plain(0).clone();
        args.returns(result.clone(), move |columns, _| columns[0].cast_for_insert(&result))
    }),
    null_aware(&["isZeroOrNull"], 1..=1, |args| {
        if !args[0].data_type.is_null() {
            args.number(0)?;
        }
        args.returns(DataType::UINT8, |columns, _| Ok(Column::of_flags((!&columns[0].truths()).iter())))
    }),
    null_aware(&["ifNotFinite"], 2..=2, |args| {
        args.call("if", [&args.call("isFinite", [&args[0]])?, &args[0], &args[1]])
    }),
    null_aware(&["transform"], 3..=4, transform),
    strict(&["throwIf"], 1..=2, throw_if),
];

/// The arguments are condition, value, condition, value and so on, then the value for all other rows.
fn multi_if(mut args: Arguments) -> Result<Expr> {
    if args.len().is_multiple_of(2) {
        return Err(ErrorCode::NumberOfArgumentsDoesntMatch.because("multiIf takes an odd number of arguments"));
    }
    let last = args.len() - 1;
    if !(0..last).step_by(2).all(|index| is_condition(&args[index].data_type)) {
        return Err(args.illegal());
    }
    let positions = || (1..last).step_by(2).chain([last]);
    let values: Vec<_> = positions().map(|index| args[index].clone()).collect();
    let result = common_type_of(&values)?.without_low_cardinality().clone();
    for index in positions() {
        args.exprs[index] = cast(&args[index], &result, args.span)?;
    }
    args.returns_lazily(result, choose)
}

fn choose(arguments: &[Expr], block: &Block) -> Result<Column> {
    let mut open = BooleanBuffer::new_set(block.rows);
    let mut pieces: Vec<Column> = Vec::new();
    let mut sources = vec![0; block.rows];
    let mut taken_so_far = 0;
    for branch in arguments.chunks(2) {
        let (taken, value) = match branch {
            [condition, value] => (&condition.evaluate_where(block, &open)?.unfilter(&open)?.truths() & &open, value),
            _ => (open.clone(), &branch[0]),
        };
        if taken.count_set_bits() == block.rows {
            return value.evaluate(block);
        }
        for row in taken.set_indices() {
            sources[row] = taken_so_far;
            taken_so_far += 1;
        }
        pieces.push(value.evaluate_where(block, &taken)?);
        open = &open & &!&taken;
    }
    Column::concat(&pieces.iter().collect::<Vec<_>>())?.take(&sources.into())
}

fn case_with_expression(args: Arguments) -> Result<Expr> {
    let mut branches = args.exprs[1..].to_vec();
    for index in (0..branches.len() - 1).step_by(2) {
        branches[index] = args.call("equals", [&args[0], &branches[index]])?;
    }
    super::call("multiIf", branches, args.span)
}

fn null_test(args: Arguments, wanted: bool) -> Result<Expr> {
    args.returns(DataType::UINT8, move |columns, rows| {
        Ok(Column::of_flags((0..rows).map(|row| columns[0].is_null(row) == wanted)))
    })
}

fn coalesce(args: Arguments) -> Result<Expr> {
    let mut branches = Vec::new();
    for (index, value) in args.exprs.iter().enumerate() {
        if !value.data_type.is_nullable() || index == args.len() - 1 {
            branches.push(value.clone());
            break;
        }
        branches.extend([args.call("isNotNull", [value])?, args.call("assumeNotNull", [value])?]);
    }
    if branches.len() == 1 { Ok(branches.remove(0)) } else { super::call("multiIf", branches, args.span) }
}

/// `transform(x, from, to, default)` looks `x` up in one constant array, and gives its partner in the other.
fn transform(mut args: Arguments) -> Result<Expr> {
    if args.len() == 3 {
        args.exprs.push(args[0].clone());
    }
    let key_type = common_type(&[&args[0].data_type, &args.element(1)?]).or_else(|_| {
        args.number(0).and(args.element(1)?.number().ok_or_else(|| args.illegal())).map(|_| args[0].data_type.clone())
    })?;
    let result = common_type(&[&args.element(2)?, &args[3].data_type]).map_err(|_| args.illegal())?;
    let (key_type, result) = (key_type.without_low_cardinality().nullable(), result.without_low_cardinality().clone());
    let written = Arrays::of(&args.constant(1, "The array of old values")?).elements;
    let (from, fits) = (written.cast(&key_type)?, written.cast_exactly(&key_type)?.1);
    let to = Arrays::of(&args.constant(2, "The array of new values")?).elements.cast(&result)?;
    if from.len() != to.len() {
        return Err(ErrorCode::BadArguments.because("The two arrays of transform must have the same length"));
    }
    let keys = row_keys(&[&from])?;
    let partners: HashMap<_, _> = (0..keys.len())
        .rev()
        .filter(|&index| fits.value(index) || from.is_null(index))
        .map(|index| (keys.strings().value(index).to_vec(), index))
        .collect();
    args.exprs[3] = cast(&args[3], &result, args.span)?;
    args.returns(result, move |columns, rows| {
        let (keys, others) = (row_keys(&[&columns[0].cast(&key_type)?])?, &columns[3]);
        let source = |row| partners.get(string_at(&keys, row)).copied().unwrap_or(to.len() + row_of(others.len(), row));
        Column::concat(&[&to, others])?.take(&(0..rows).map(|row| source(row) as u32).collect::<Vec<_>>().into())
    })
}

fn throw_if(args: Arguments) -> Result<Expr> {
    args.number(0)?;
    let message =
        if args.len() > 1 { args.constant_text(1, "The message")? } else { "The condition of throwIf holds".into() };
    args.returns(DataType::UINT8, move |columns, rows| match columns[0].truths().count_set_bits() {
        0 => Ok(Column::defaults(&DataType::UINT8, rows)),
        _ => Err(ErrorCode::FunctionThrowIfValueIsNonZero.because(message.clone())),
    })
}
