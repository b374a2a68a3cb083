//! Comparing and sorting rows.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use arrow_array::UInt32Array;
use arrow_buffer::ScalarBuffer;
use joinscope_kernels::{sort, strings};

use super::{Column, span_of};
use crate::error::Result;
use crate::types::{DataType, Layout, Native, with_native};

/// Orders a row of one column against a row of another.
pub(crate) type Comparator = Box<dyn Fn(usize, usize) -> Ordering>;

#[derive(Clone)]
pub(crate) struct SortKey {
    pub column: Column,
    pub descending: bool,
    pub nulls_first: bool,
}

impl SortKey {
    pub fn ascending(column: Column) -> Self {
        Self { column, descending: false, nulls_first: false }
    }
}

/// Ascending order between two columns of one type. NaN comes after every number, and NULL after NaN.
pub(crate) fn comparator(left: &Column, right: &Column) -> Comparator {
    comparator_with(left, right, Ordering::Greater)
}

/// An order within one column for finding its least or its greatest value, in which NULL and NaN always lose.
pub(crate) fn ranking(column: &Column, wanted: Ordering) -> Comparator {
    comparator_with(column, column, wanted.reverse())
}

/// `missing` is how NULL and NaN compare with an ordinary value.
fn comparator_with(left: &Column, right: &Column, missing: Ordering) -> Comparator {
    let rank = move |left_missing: bool, right_missing: bool| match (left_missing, right_missing) {
        (true, false) => missing,
        (false, true) => missing.reverse(),
        _ => Ordering::Equal,
    };
    let values: Comparator = match left.data_type.layout() {
        _ if *left.data_type.plain() == DataType::Uuid => {
            let (left, right) = (left.clone(), right.clone());
            Box::new(move |l, r| (left.values::<i128>()[l] as u128).cmp(&(right.values::<i128>()[r] as u128)))
        }
        Layout::Fixed(number) => with_native!(number, T => {
            let [left, right] = [left, right].map(|side| ScalarBuffer::<T>::from(side.numbers().1.clone()));
            Box::new(move |l, r| {
                left[l].partial_cmp(&right[r]).unwrap_or_else(|| rank(left[l].as_f64().is_nan(), right[r].as_f64().is_nan()))
            })
        }),
        Layout::Bytes => {
            let (left, right) = (left.strings().clone(), right.strings().clone());
            Box::new(move |l, r| strings::compare(left.value(l), right.value(r)))
        }
        Layout::List(_) => {
            let ((left_offsets, left), (right_offsets, right)) = (left.elements(), right.elements());
            let element = comparator_with(&left, &right, missing);
            Box::new(move |l, r| {
                let (left, right) = (span_of(&left_offsets, l), span_of(&right_offsets, r));
                let by_length = left.len().cmp(&right.len());
                left.zip(right).map(|(l, r)| element(l, r)).find(|order| order.is_ne()).unwrap_or(by_length)
            })
        }
        Layout::Struct(_) => {
            let pairs = left.fields().into_iter().zip(right.fields());
            in_turn(pairs.map(|(left, right)| comparator_with(&left, &right, missing)).collect())
        }
    };
    if left.nulls().is_none() && right.nulls().is_none() {
        return values;
    }
    let (left, right) = (left.clone(), right.clone());
    Box::new(move |l, r| match (left.is_null(l), right.is_null(r)) {
        (false, false) => values(l, r),
        (left_null, right_null) => rank(left_null, right_null),
    })
}

fn in_turn(mut comparators: Vec<Comparator>) -> Comparator {
    if comparators.len() == 1 {
        return comparators.remove(0);
    }
    Box::new(move |l, r| {
        comparators.iter().map(|compare| compare(l, r)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    })
}

/// The row numbers in sorted order. Equal rows keep theirs, so that runs are repeatable.
pub(crate) fn sorted_order(keys: &[SortKey]) -> UInt32Array {
    let words: Vec<_> = keys.iter().map_while(|key| key.column.ordered_words(key.descending)).collect();
    let comparators = keys[words.len()..].iter().map(|key| {
        let missing = if key.nulls_first == key.descending { Ordering::Greater } else { Ordering::Less };
        let ascending = comparator_with(&key.column, &key.column, missing);
        if key.descending { Box::new(move |l, r| ascending(r, l)) } else { ascending }
    });
    let tiebreak = (words.len() < keys.len()).then(|| in_turn(comparators.collect()));
    let words: Vec<&[u64]> = words.iter().map(|words| &**words).collect();
    sort::order(keys[0].column.len(), &words, tiebreak.as_deref()).into()
}

impl Column {
    /// For integers with no NULL: words that are in the order of the values. They compare many times faster.
    pub(crate) fn ordered_words(&self, descending: bool) -> Option<Cow<'_, [u64]>> {
        let Layout::Fixed(number) = self.data_type.layout() else { return None };
        if number.is_float() || number.width() > 8 || self.nulls().is_some() {
            return None;
        }
        Some(match (u64::from(number.is_signed()) << 63) ^ if descending { u64::MAX } else { 0 } {
            0 => self.widened(),
            flip => sort::flipped(&self.widened(), flip).into(),
        })
    }
}

/// The least and the greatest value of each group of rows. NaN and NULL are greater than all others.
pub(crate) fn extremes(column: &Column, groups: impl Iterator<Item = Range<usize>>) -> Result<Column> {
    let order = comparator(column, column);
    let ends = groups.flat_map(|rows| [rows.clone().min_by(|&a, &b| order(a, b)), rows.max_by(|&a, &b| order(a, b))]);
    column.take(&ends.flatten().map(|row| row as u32).collect())
}
