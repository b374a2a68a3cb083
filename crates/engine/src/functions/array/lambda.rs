//! Functions that take a lambda. It is evaluated once, over the elements of all rows as one block. Most can do
//! without it, and then use the elements themselves.

use std::cmp::Ordering;

use arrow_array::UInt32Array;

use super::{Arrays, gather, indexes, one_of};
use crate::block::Block;
use crate::column::{Column, ranking};
use crate::error::Result;
use crate::expr::{Expr, ExprKind};
use crate::functions::logic::is_condition;
use crate::functions::{ANY, Arguments, Function, null_aware};
use crate::types::{DataType, Decimal, Native, Number};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    null_aware(&["arrayMap"], 2..=ANY, map),
    null_aware(&["arrayFilter"], 2..=ANY, filter),
    null_aware(&["arrayExists"], 1..=ANY, |args| {
        summary(args, Number::UInt8, |passes| passes.any(|passed| passed).into())
    }),
    null_aware(&["arrayAll"], 1..=ANY, |args| {
        summary(args, Number::UInt8, |passes| passes.all(|passed| passed).into())
    }),
    null_aware(&["arrayCount"], 1..=ANY, |args| {
        summary(args, Number::UInt64, |passes| passes.filter(|&passed| passed).count())
    }),
    null_aware(&["arrayFirstIndex"], 2..=ANY, |args| {
        summary(args, Number::UInt32, |passes| passes.position(|passed| passed).map_or(0, |index| index + 1))
    }),
    null_aware(&["arrayFirst"], 2..=ANY, |args| first(args, false)),
    null_aware(&["arrayLast"], 2..=ANY, |args| first(args, true)),
    null_aware(&["arraySort"], 1..=ANY, |args| sort(args, Ordering::Less)),
    null_aware(&["arrayReverseSort"], 1..=ANY, |args| sort(args, Ordering::Greater)),
    null_aware(&["arrayMin"], 1..=ANY, |args| extreme(args, Ordering::Less)),
    null_aware(&["arrayMax"], 1..=ANY, |args| extreme(args, Ordering::Greater)),
    null_aware(&["arraySum"], 1..=ANY, |args| sum(args, false)),
    null_aware(&["arrayCumSum"], 1..=ANY, |args| sum(args, true)),
    null_aware(&["arrayAvg"], 1..=ANY, average),
];

/// Whether each element of one array passed the lambda.
type Passes<'a> = &'a mut dyn Iterator<Item = bool>;

/// Gives the first array, and the lambda's value for each of its elements.
fn apply(arguments: &[Expr], block: &Block) -> Result<(Arrays, Column)> {
    let ExprKind::Lambda(parameters, body) = &*arguments[0].kind else {
        let arrays = Arrays::of(&arguments[0].evaluate(block)?);
        return Ok((arrays.clone(), arrays.elements));
    };
    let columns = arguments[1..].iter().map(|array| array.evaluate(block)).collect::<Result<Vec<_>>>()?;
    let (offsets, elements) = Arrays::side_by_side(&columns, block.rows)?;
    let first = Arrays { offsets, elements: elements[0].clone() };
    let mut row_of_element = Vec::with_capacity(first.elements.len());
    first.offsets.lengths().zip(0..).for_each(|(length, row)| row_of_element.extend(std::iter::repeat_n(row, length)));
    let captured = arguments[0].columns();
    let mut inner = block.only(|id| captured.contains(&id)).take(&UInt32Array::from(row_of_element))?;
    inner.columns.extend(parameters.iter().copied().zip(elements));
    Ok((first, body.evaluate(&inner)?))
}

impl Arguments {
    /// The types of what [`apply`] gives: the elements, and the lambda's values.
    fn applied_types(&self) -> Result<[DataType; 2]> {
        let types = match *self[0].kind {
            ExprKind::Lambda(..) if self.len() > 1 => [self.element(1)?, self[0].data_type.clone()],
            _ if self.len() == 1 => [self.element(0)?, self.element(0)?],
            _ => return Err(self.illegal()),
        };
        Ok(types.map(|each| each.without_low_cardinality().clone()))
    }

    /// The type of the elements, for a lambda that must be a condition.
    fn tested_element(&self) -> Result<DataType> {
        let [element, value] = self.applied_types()?;
        if is_condition(&value) { Ok(element) } else { Err(self.illegal()) }
    }

    fn returns_applied(
        self,
        result: DataType,
        kernel: impl Fn(Arrays, Column, usize) -> Result<Column> + 'static,
    ) -> Result<Expr> {
        self.returns_lazily(result, move |arguments, block| {
            apply(arguments, block).and_then(|(arrays, values)| kernel(arrays, values, block.rows))
        })
    }
}

fn map(args: Arguments) -> Result<Expr> {
    let [_, value] = args.applied_types()?;
    args.returns_applied(DataType::array_of(value), |arrays, values, _| Ok(Column::of_arrays(arrays.offsets, values)))
}

fn filter(args: Arguments) -> Result<Expr> {
    let result = DataType::array_of(args.tested_element()?);
    args.returns_applied(result, |arrays, values, rows| {
        let keep = values.truths();
        gather(&arrays.elements, rows, &mut |row, picked| {
            picked.extend(indexes(arrays.span(row)).filter(|&index| keep.value(index as usize)))
        })
    })
}

fn summary(args: Arguments, result: Number, of: fn(&mut Passes) -> usize) -> Result<Expr> {
    args.tested_element()?;
    args.returns_applied(DataType::Number(result), move |arrays, values, rows| {
        let passed = values.truths();
        let of_row = |row| of(&mut (&mut arrays.span(row).map(|index| passed.value(index)) as Passes)) as u64;
        Ok(Column::narrowed(DataType::Number(result), (0..rows).map(of_row).collect()))
    })
}

fn first(args: Arguments, from_end: bool) -> Result<Expr> {
    let result = args.tested_element()?;
    args.returns_applied(result, move |arrays, values, rows| {
        let passed = values.truths();
        one_of(&arrays.elements, rows, &|row| {
            let mut passing = arrays.span(row).filter(|&index| passed.value(index));
            if from_end { passing.next_back() } else { passing.next() }
        })
    })
}

/// NaN and then NULL come last in either direction.
fn sort(args: Arguments, first: Ordering) -> Result<Expr> {
    let [element, _] = args.applied_types()?;
    args.returns_applied(DataType::array_of(element), move |arrays, keys, rows| {
        let order = ranking(&keys, first);
        gather(&arrays.elements, rows, &mut |row, picked| {
            let start = picked.len();
            picked.extend(indexes(arrays.span(row)));
            picked[start..].sort_by(|&left, &right| match first {
                Ordering::Less => order(left as usize, right as usize),
                _ => order(right as usize, left as usize),
            });
        })
    })
}

fn extreme(args: Arguments, wanted: Ordering) -> Result<Expr> {
    let [_, result] = args.applied_types()?;
    if result == DataType::Nothing {
        return Err(args.illegal());
    }
    args.returns_applied(result, move |arrays, values, rows| {
        let order = ranking(&values, wanted);
        let better = |best, next| if order(next, best) == wanted { next } else { best };
        one_of(&values, rows, &|row| arrays.span(row).reduce(better))
    })
}

fn sum_type(args: &Arguments) -> Result<DataType> {
    match args.applied_types()? {
        [_, value] if value.is_nullable() => Err(args.illegal()),
        [_, DataType::Decimal(decimal)] => {
            Ok(DataType::Decimal(Decimal { precision: Decimal::MAX_PRECISION, ..decimal }))
        }
        [_, value] if value.is_float() => Ok(DataType::FLOAT64),
        [_, value] => {
            Ok(DataType::Number(Number::integer(value.number().ok_or_else(|| args.illegal())?.is_signed(), 8)))
        }
    }
}

/// A sum for each array, or if `running` for each element.
fn sums(arrays: &Arrays, values: &Column, result: &DataType, running: bool) -> Column {
    fn of<T: Native>(arrays: &Arrays, values: &[T], running: bool, add: fn(T, T) -> T) -> Vec<T> {
        let mut sums = Vec::new();
        for row in 0..arrays.offsets.len() - 1 {
            let mut sum = T::default();
            for &value in &values[arrays.span(row)] {
                sum = add(sum, value);
                sums.extend(running.then_some(sum));
            }
            sums.extend((!running).then_some(sum));
        }
        sums
    }
    match result.is_float() {
        true => Column::narrowed(result.clone(), of(arrays, &values.widened(), running, |a: f64, b| a + b)),
        false => Column::narrowed(result.clone(), of(arrays, &values.widened(), running, i128::wrapping_add)),
    }
}

fn sum(args: Arguments, running: bool) -> Result<Expr> {
    let total = sum_type(&args)?;
    args.returns_applied(
        if running { DataType::array_of(total.clone()) } else { total.clone() },
        move |arrays, values, _| {
            let sums = sums(&arrays, &values, &total, running);
            Ok(if running { Column::of_arrays(arrays.offsets, sums) } else { sums })
        },
    )
}

/// Of an empty array it is 0.
fn average(args: Arguments) -> Result<Expr> {
    let total = sum_type(&args)?;
    args.returns_applied(DataType::FLOAT64, move |arrays, values, _| {
        let sums = sums(&arrays, &values, &total, false);
        let means = sums
            .as_floats()
            .iter()
            .zip(arrays.offsets.lengths())
            .map(|(sum, count)| sum / count.max(1) as f64)
            .collect();
        Ok(Column::narrowed(DataType::FLOAT64, means))
    })
}
