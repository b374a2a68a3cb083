//! Arrays cut, joined and turned round.

use super::{Arrays, gather, indexes};
use crate::column::{Column, offsets};
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::kernel::{reader, row_of, window};
use crate::functions::{ANY, Arguments, Function, null_aware, strict};
use crate::types::{DataType, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    strict(&["arrayConcat"], 1..=ANY, concat),
    null_aware(&["arrayPushBack"], 2..=2, |args| {
        args.call("arrayConcat", [&args[0], &args.call("array", [&args[1]])?])
    }),
    null_aware(&["arrayPushFront"], 2..=2, |args| {
        args.call("arrayConcat", [&args.call("array", [&args[1]])?, &args[0]])
    }),
    strict(&["arrayPopBack"], 1..=1, |args| args.call("arraySlice", [&args[0], &integer(1), &integer(-1)])),
    strict(&["arrayPopFront"], 1..=1, |args| args.call("arraySlice", [&args[0], &integer(2)])),
    null_aware(&["arraySlice"], 2..=3, slice),
    strict(&["arrayReverse"], 1..=1, reverse),
    strict(&["arrayFlatten", "FLATTEN"], 1..=1, flatten),
    strict(&["arrayZip"], 1..=ANY, zip),
    strict(&["arrayEnumerate"], 1..=1, enumerate),
];

fn integer(value: i64) -> Expr {
    Expr::constant(Column::of_numbers(DataType::INT64, vec![value]))
}

fn concat(mut args: Arguments) -> Result<Expr> {
    args.unify_arrays()?;
    let result = args.same_array(0)?;
    args.returns(result, |columns, rows| {
        let parts: Vec<_> = columns.iter().map(Arrays::of).collect();
        let all = Column::concat(&parts.iter().map(|part| &part.elements).collect::<Vec<_>>())?;
        gather(&all, rows, &mut |row, picked| {
            let mut start = 0;
            for part in &parts {
                picked.extend(indexes(part.span(row)).map(|index| start + index));
                start += part.elements.len() as u32;
            }
        })
    })
}

/// A NULL position or length counts as one that was left out.
fn slice(mut args: Arguments) -> Result<Expr> {
    if args[0].data_type.is_null() {
        return Ok(Expr::null());
    }
    for index in 1..args.len() {
        if args[index].data_type.is_null() {
            args.coerce(index, &DataType::INT64)?;
        }
    }
    args.integers(1)?;
    let result = args.same_array(0)?;
    args.returns(result, |columns, rows| {
        let arrays = Arrays::of(&columns[0]);
        let bounds: Vec<_> = columns[1..].iter().map(|column| (column, reader::<i64>(column))).collect();
        gather(&arrays.elements, rows, &mut |row, picked| {
            let bound = |index: usize| {
                bounds
                    .get(index)
                    .filter(|(column, _)| !column.is_null(row_of(column.len(), row)))
                    .map(|(_, read)| read(row))
            };
            let span = arrays.span(row);
            let kept = window(span.len(), bound(0).unwrap_or(1), bound(1));
            picked.extend(indexes(span.start + kept.start..span.start + kept.end));
        })
    })
}

fn reverse(args: Arguments) -> Result<Expr> {
    let result = args.same_array(0)?;
    args.returns(result, |columns, rows| {
        let arrays = Arrays::of(&columns[0]);
        gather(&arrays.elements, rows, &mut |row, picked| picked.extend(indexes(arrays.span(row)).rev()))
    })
}

fn flatten(args: Arguments) -> Result<Expr> {
    let mut result = args.same_array(0)?;
    while let DataType::Array(element) = &result
        && matches!(**element, DataType::Array(_))
    {
        result = (**element).clone();
    }
    args.returns(result, |columns, rows| {
        let mut flat = Arrays::of(&columns[0]);
        while matches!(flat.elements.data_type, DataType::Array(_)) {
            let Arrays { offsets: inner, elements } = Arrays::of(&flat.elements);
            flat = Arrays { offsets: offsets(rows, |row| inner[flat.span(row).end] as usize)?, elements };
        }
        Ok(Column::of_arrays(flat.offsets, flat.elements))
    })
}

fn zip(args: Arguments) -> Result<Expr> {
    let fields = (0..args.len()).map(|index| Ok(args.element(index)?.without_low_cardinality().clone()));
    let result = DataType::array_of(DataType::Tuple(fields.collect::<Result<_>>()?));
    args.returns(result, |columns, rows| {
        let (offsets, elements) = Arrays::side_by_side(columns, rows)?;
        Ok(Column::of_arrays(offsets, Column::of_tuples(elements)))
    })
}

fn enumerate(args: Arguments) -> Result<Expr> {
    const POSITION: DataType = DataType::Number(Number::UInt32);
    args.element(0)?;
    args.returns(DataType::array_of(POSITION), |columns, _| {
        let offsets = Arrays::of(&columns[0]).offsets;
        let positions = offsets.lengths().flat_map(|length| 1..=length as u32).collect();
        Ok(Column::of_arrays(offsets, Column::narrowed(POSITION, positions)))
    })
}
