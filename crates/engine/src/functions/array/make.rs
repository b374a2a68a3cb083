//! New arrays, and their elements and lengths.

use arrow_buffer::OffsetBuffer;

use super::{Arrays, gather, one_of};
use crate::column::{Column, offsets};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::functions::kernel::{MAX_ELEMENTS, check_elements, reader, row_of};
use crate::functions::{ANY, Arguments, Function, cast, common_type_of, map, null_aware, strict};
use crate::types::{DataType, Number, Temporal};

/// `emptyArrayT` for each number type, after the other functions.
macro_rules! functions_with_empty_arrays {
    ([$($number:ident)*] $($others:expr,)*) => {
        &[
            $($others,)*
            $(strict(&[concat!("emptyArray", stringify!($number))], 0..=0, |_| empty(DataType::Number(Number::$number))),)*
        ]
    };
}

pub(super) const FUNCTIONS: &[Function] = functions_with_empty_arrays! {
    [UInt8 UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64 Float32 Float64]
    null_aware(&["array"], 0..=ANY, array),
    strict(&["arrayElement"], 2..=2, array_element),
    strict(&["range"], 1..=3, range),
    null_aware(&["arrayWithConstant"], 2..=2, with_constant),
    strict(&["length", "LENGTH", "OCTET_LENGTH", "CARDINALITY"], 1..=1, |args| {
        by_length(args, DataType::UINT64, |length| length)
    }),
    strict(&["empty"], 1..=1, |args| emptiness(args, |length| (length == 0).into())),
    strict(&["notEmpty"], 1..=1, |args| emptiness(args, |length| (length > 0).into())),
    strict(&["emptyArrayString"], 0..=0, |_| empty(DataType::String)),
    strict(&["emptyArrayDate"], 0..=0, |_| empty(DataType::Temporal(Temporal::Date))),
    strict(&["emptyArrayDateTime"], 0..=0, |_| empty(DataType::Temporal(Temporal::of_scale(None, false)))),
};

fn empty(element: DataType) -> Result<Expr> {
    Ok(Expr::constant(Column::defaults(&DataType::array_of(element), 1)))
}

fn with_constant(args: Arguments) -> Result<Expr> {
    if args.integer(0).is_err() || args[0].data_type.is_nullable() {
        return Err(args.illegal());
    }
    let result = DataType::array_of(args[1].data_type.without_low_cardinality().clone());
    args.returns(result, |columns, rows| {
        let length = |count| usize::try_from(count).unwrap_or(usize::MAX);
        let counts = reader::<i128>(&columns[0]);
        check_elements((0..rows).map(|row| length(counts(row))).fold(0, usize::saturating_add))?;
        gather(&columns[1], rows, &mut |row, picked| {
            picked.resize(picked.len() + length(counts(row)), row_of(columns[1].len(), row) as u32)
        })
    })
}

fn array(mut args: Arguments) -> Result<Expr> {
    let element = common_type_of(&args.exprs)?;
    args.exprs = args.exprs.iter().map(|item| cast(item, &element, args.span)).collect::<Result<_>>()?;
    args.returns(DataType::array_of(element.clone()), move |items, rows| {
        let none = Column::defaults(&element, 0);
        let all = Column::concat(&items.iter().chain([&none]).collect::<Vec<_>>())?;
        let ends = offsets(rows, |row| (row + 1) * items.len())?;
        let starts = OffsetBuffer::<i32>::from_lengths(items.iter().map(Column::len));
        let row_items = |row| {
            items.iter().zip(starts.iter()).map(move |(item, &start)| start as u32 + row_of(item.len(), row) as u32)
        };
        Ok(Column::of_arrays(ends, all.take(&(0..rows).flat_map(row_items).collect::<Vec<_>>().into())?))
    })
}

/// Indexes start at 1, and negative ones count from the end. One out of range gives the default value.
fn array_element(args: Arguments) -> Result<Expr> {
    if args.plain(0).key_and_value().is_some() {
        return map::value_at(args);
    }
    let element = args.element(0)?.without_low_cardinality().clone();
    args.integer(1)?;
    if args[0].as_constant().is_none()
        && args[1].as_constant().is_some_and(|index| index.nulls().is_none() && index.widened::<i64>()[0] == 0)
    {
        return Err(ErrorCode::ZeroArrayOrTupleIndex.because("The first element of an array is number 1"));
    }
    args.returns(element, |columns, rows| {
        let arrays = Arrays::of(&columns[0]);
        let index = reader::<i128>(&columns[1]);
        one_of(&arrays.elements, rows, &|row| {
            let skip = usize::try_from(index(row).abs() - 1).ok()?;
            if index(row) > 0 { arrays.span(row).nth(skip) } else { arrays.span(row).nth_back(skip) }
        })
    })
}

/// `range(end)`, `range(start, end)` or `range(start, end, step)`.
fn range(args: Arguments) -> Result<Expr> {
    args.integers(0)?;
    let element = common_type_of(&args.exprs)?.plain().clone();
    args.returns(DataType::array_of(element.clone()), move |columns, rows| {
        let readers: Vec<_> = columns.iter().map(reader::<i128>).collect();
        if let [end] = readers.as_slice()
            && (0..rows).any(|row| end(row) < 0)
        {
            return Err(ErrorCode::ArgumentOutOfBound.because("The length of a range cannot be negative"));
        }
        let bounds = |row| match readers.as_slice() {
            [end] => (0, end(row), 1),
            [start, end] => (start(row), end(row), 1),
            all => (all[0](row), all[1](row), all[2](row)),
        };
        let length = |row| match bounds(row) {
            (start, end, 1) => (end - start).max(0),
            (start, end, 0) => {
                if start < end {
                    MAX_ELEMENTS as i128 + 1
                } else {
                    0
                }
            }
            (start, end, step) => ((end - start + step - step.signum()) / step).max(0),
        };
        let total: i128 = (0..rows).map(length).sum();
        if total > MAX_ELEMENTS as i128 {
            let message = format!("range would make more than {MAX_ELEMENTS} elements for one block");
            return Err(ErrorCode::ArgumentOutOfBound.because(message));
        }
        let mut values = Vec::with_capacity(total as usize);
        let ends = offsets(rows, |row| {
            let (start, _, step) = bounds(row);
            values.extend(
                (0..length(row) as u64).map(|index| (start as u64).wrapping_add(index.wrapping_mul(step as u64))),
            );
            values.len()
        })?;
        Ok(Column::of_arrays(ends, Column::narrowed(element.clone(), values)))
    })
}

/// A FixedString or a UUID of zeros is empty.
fn emptiness(mut args: Arguments, of_length: fn(u64) -> u64) -> Result<Expr> {
    if *args.plain(0) == DataType::Uuid {
        return args.returns(DataType::UINT8, move |columns, _| {
            Ok(Column::of_flags(columns[0].truths().iter().map(|is_set| of_length(is_set.into()) == 1)))
        });
    }
    if args.plain(0).is_text() {
        args.coerce(0, &DataType::String)?;
    }
    by_length(args, DataType::UINT8, of_length)
}

fn by_length(args: Arguments, result: DataType, of_length: fn(u64) -> u64) -> Result<Expr> {
    let is_string = args.string(0).is_ok();
    if !is_string && args.plain(0).key_and_value().is_none() {
        args.element(0)?;
    }
    args.returns(result.clone(), move |columns, _| {
        let offsets = if is_string { columns[0].strings().offsets().clone() } else { columns[0].elements().0 };
        Ok(Column::narrowed(result.clone(), offsets.lengths().map(|length| of_length(length as u64)).collect()))
    })
}
