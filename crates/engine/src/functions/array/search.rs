//! Looking for values in arrays. NULL equals NULL here.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::{Arrays, gather};
use crate::column::{Column, comparator, row_keys};
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::kernel::{row_of, string_at};
use crate::functions::{ANY, Arguments, Function, null_aware, strict};
use crate::types::{DataType, Decimal, Number, common_type};

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["has"], 2..=2, |args| match args.plain(0) {
        DataType::Map(_) => args.call("mapContains", [&args[0], &args[1]]),
        _ => search(args, Answer::Whether),
    }),
    null_aware(&["indexOf"], 2..=2, |args| search(args, Answer::Where)),
    null_aware(&["countEqual"], 2..=2, |args| search(args, Answer::HowOften)),
    strict(&["hasAny"], 2..=2, |args| has_several(args, false)),
    strict(&["hasAll"], 2..=2, |args| has_several(args, true)),
    strict(&["arrayDistinct"], 1..=1, distinct),
    strict(&["arrayUniq"], 1..=ANY, |args| by_occurrence(args, false)),
    strict(&["arrayEnumerateUniq"], 1..=ANY, |args| by_occurrence(args, true)),
    strict(&["arrayIntersect"], 1..=ANY, intersect),
];

const UINT32: DataType = DataType::Number(Number::UInt32);

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Whether,
    Where,
    HowOften,
}

impl Answer {
    fn of(self, mut span: Range<usize>, is_wanted: impl Fn(usize) -> bool) -> u64 {
        match self {
            Self::Whether => span.any(is_wanted).into(),
            Self::Where => span.position(is_wanted).map_or(0, |index| index as u64 + 1),
            Self::HowOften => span.filter(|&index| is_wanted(index)).count() as u64,
        }
    }
}

/// Numbers that have no common type can still be compared.
fn comparable_type(left: &DataType, right: &DataType) -> Result<DataType> {
    common_type(&[left, right]).or_else(|error| {
        let wide = match left.number().zip(right.number()).ok_or(error)? {
            (left, right) if left.is_float() || right.is_float() => DataType::FLOAT64,
            _ => DataType::Decimal(Decimal { precision: Decimal::MAX_PRECISION, scale: 0 }),
        };
        Ok(wide.nullable_if(left.is_nullable() || right.is_nullable()))
    })
}

fn search(mut args: Arguments, answer: Answer) -> Result<Expr> {
    let element = args.element(0)?;
    if element.plain() != args.plain(1) {
        let common = comparable_type(&element, &args[1].data_type)?;
        args.coerce(0, &DataType::array_of(common.clone()))?;
        args.coerce(1, &common)?;
    }
    let result = if answer == Answer::Whether { DataType::UINT8 } else { DataType::UINT64 };
    args.returns(result.clone(), move |columns, rows| {
        let (arrays, wanted) = (Arrays::of(&columns[0]), &columns[1]);
        // Tags are the commonest case, and comparing their lengths first skips nearly all of them.
        let answers = if wanted.data_type.is_text() && wanted.nulls().is_none() && arrays.elements.nulls().is_none() {
            let strings = arrays.elements.strings();
            let of_row = |row| {
                let wanted = string_at(wanted, row);
                answer.of(arrays.span(row), |index| strings.value(index) == wanted)
            };
            (0..rows).map(of_row).collect()
        } else {
            let order = comparator(&arrays.elements, wanted);
            let floats = wanted.data_type.is_float().then(|| wanted.as_floats());
            let is_nan = |row: usize| floats.as_ref().is_some_and(|floats| floats[row].is_nan());
            let equal = |index, row| order(index, row).is_eq() && !is_nan(row);
            (0..rows).map(|row| answer.of(arrays.span(row), |index| equal(index, row_of(wanted.len(), row)))).collect()
        };
        Ok(Column::narrowed(result.clone(), answers))
    })
}

fn has_several(mut args: Arguments, needs_all: bool) -> Result<Expr> {
    args.unify_arrays()?;
    args.returns(DataType::UINT8, move |columns, rows| {
        let (have, wanted) = (Arrays::of(&columns[0]), Arrays::of(&columns[1]));
        let order = comparator(&have.elements, &wanted.elements);
        Ok(Column::of_flags((0..rows).map(|row| {
            let is_present = |wanted| have.span(row).any(|index| order(index, wanted).is_eq());
            if needs_all { wanted.span(row).all(is_present) } else { wanted.span(row).any(is_present) }
        })))
    })
}

/// It leaves out NULLs.
fn distinct(args: Arguments) -> Result<Expr> {
    let result = DataType::array_of(args.element(0)?.plain().clone());
    args.returns(result, |columns, rows| {
        let arrays = Arrays::of(&columns[0]);
        let keys = row_keys(&[&arrays.elements])?;
        let mut seen = HashSet::new();
        gather(&arrays.elements.with_nulls(None), rows, &mut |row, picked| {
            seen.clear();
            let is_new = |&index: &usize| !arrays.elements.is_null(index) && seen.insert(keys.strings().value(index));
            picked.extend(arrays.span(row).filter(is_new).map(|index| index as u32));
        })
    })
}

/// For each element how often it has occurred so far, or for each array its number of different elements.
fn by_occurrence(args: Arguments, for_each_element: bool) -> Result<Expr> {
    (0..args.len()).try_for_each(|index| args.element(index).map(|_| ()))?;
    args.returns(if for_each_element { DataType::array_of(UINT32) } else { UINT32 }, move |columns, rows| {
        let (offsets, elements) = Arrays::side_by_side(columns, rows)?;
        let keys = Arrays { offsets, elements: row_keys(&elements.iter().collect::<Vec<_>>())? };
        let (mut seen, mut numbers) = (HashMap::new(), Vec::new());
        for row in 0..rows {
            seen.clear();
            for index in keys.span(row) {
                let count = seen.entry(keys.elements.strings().value(index)).or_insert(0u32);
                *count += 1;
                numbers.extend(for_each_element.then_some(*count));
            }
            numbers.extend((!for_each_element).then_some(seen.len() as u32));
        }
        let numbers = Column::narrowed(UINT32, numbers);
        Ok(if for_each_element { Column::of_arrays(keys.offsets.clone(), numbers) } else { numbers })
    })
}

/// In the order of the first array. Its elements are in all the arrays, so they take the narrowest of their types.
fn intersect(mut args: Arguments) -> Result<Expr> {
    let elements = (0..args.len()).map(|index| args.element(index)).collect::<Result<Vec<_>>>()?;
    let common = args.unify_arrays()?;
    let narrowest = elements.iter().min_by_key(|element| match element.number() {
        Some(number) => (number.is_float(), number.width(), number.is_signed()),
        None => (false, usize::from(*element.plain() != DataType::Nothing), false),
    });
    let result = match narrowest.map(DataType::plain) {
        Some(element) if element.number().is_some() || *element == DataType::Nothing => element.clone(),
        _ => args.element(0)?.plain().clone(),
    };
    let result = DataType::array_of(result.nullable_if(elements.iter().all(DataType::is_nullable)));
    args.returns(result.clone(), move |columns, rows| {
        let all: Vec<_> = columns.iter().map(Arrays::of).collect();
        let keys = all.iter().map(|arrays| row_keys(&[&arrays.elements])).collect::<Result<Vec<_>>>()?;
        // For each value, how many of the arrays in turn have it.
        let mut reached = HashMap::new();
        let shared = gather(&all[0].elements, rows, &mut |row, picked| {
            reached.clear();
            for turn in 0..all.len() {
                for index in all[turn].span(row) {
                    let count = reached.entry(keys[turn].strings().value(index)).or_insert(0);
                    *count += usize::from(*count == turn);
                }
            }
            let is_shared = |&index: &usize| reached.remove(keys[0].strings().value(index)) == Some(all.len());
            picked.extend(all[0].span(row).filter(is_shared).map(|index| index as u32));
        })?;
        match &result {
            DataType::Array(element) if **element == DataType::Nothing => Ok(Column::defaults(&result, rows)),
            _ => shared.retyped(&common).cast(&result),
        }
    })
}
