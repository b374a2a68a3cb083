//! Array functions. Most only choose which elements to keep, and so work on every element type alike.

mod lambda;
mod make;
mod reshape;
mod search;

use std::ops::Range;

use arrow_buffer::OffsetBuffer;

pub(super) use self::lambda::FUNCTIONS as WITH_LAMBDA;
use super::kernel::{check_elements, row_of};
use super::{Arguments, Function, common_type_of};
use crate::column::{Column, offsets, span_of};
use crate::error::{ErrorCode, Result};
use crate::types::DataType;

pub(super) const PLAIN: &[&[Function]] = &[search::FUNCTIONS, reshape::FUNCTIONS, make::FUNCTIONS];

/// An array argument, which may be a constant.
#[derive(Clone)]
pub(super) struct Arrays {
    offsets: OffsetBuffer<i32>,
    pub elements: Column,
}

impl Arrays {
    pub fn of(column: &Column) -> Self {
        let (offsets, elements) = column.elements();
        Self { offsets, elements }
    }

    /// Where the elements of `row` are.
    pub fn span(&self, row: usize) -> Range<usize> {
        span_of(&self.offsets, row_of(self.offsets.len() - 1, row))
    }

    /// The elements of several columns of `rows` arrays, which must match in length row by row.
    fn side_by_side(columns: &[Column], rows: usize) -> Result<(OffsetBuffer<i32>, Vec<Column>)> {
        let all = columns.iter().map(|column| Ok(Self::of(&column.broadcast(rows)?))).collect::<Result<Vec<_>>>()?;
        if all.iter().any(|arrays| arrays.offsets != all[0].offsets) {
            return Err(ErrorCode::SizesOfArraysDontMatch.because("These arrays must have the same length"));
        }
        Ok((all[0].offsets.clone(), all.into_iter().map(|arrays| arrays.elements).collect()))
    }
}

/// Arrays of those `elements` whose indexes `pick` appends for each row.
fn gather(elements: &Column, rows: usize, pick: &mut dyn FnMut(usize, &mut Vec<u32>)) -> Result<Column> {
    let (mut picked, mut outcome) = (Vec::new(), Ok(()));
    let ends = offsets(rows, |row| {
        if outcome.is_ok() {
            pick(row, &mut picked);
            outcome = check_elements(picked.len());
        }
        picked.len()
    })?;
    outcome?;
    Ok(Column::of_arrays(ends, elements.take(&picked.into())?))
}

/// One of `values` for each row, or the default where `pick` has none.
fn one_of(values: &Column, rows: usize, pick: &dyn Fn(usize) -> Option<usize>) -> Result<Column> {
    let sources: Vec<_> = (0..rows).map(|row| pick(row).unwrap_or(values.len()) as u32).collect();
    Column::concat(&[values, &Column::defaults(&values.data_type, 1)])?.take(&sources.into())
}

fn indexes(span: Range<usize>) -> Range<u32> {
    span.start as u32..span.end as u32
}

impl Arguments {
    /// Converts all the arguments, which are arrays, to one type, and gives that.
    fn unify_arrays(&mut self) -> Result<DataType> {
        (0..self.len()).try_for_each(|index| self.element(index).map(|_| ()))?;
        let common = common_type_of(&self.exprs)?;
        (0..self.len()).try_for_each(|index| self.coerce(index, &common))?;
        Ok(common)
    }

    /// The type of an array made of the elements of the one at `index`.
    fn same_array(&self, index: usize) -> Result<DataType> {
        Ok(DataType::array_of(self.element(index)?.without_low_cardinality().clone()))
    }
}
