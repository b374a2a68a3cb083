//! A column: an Arrow array and the ClickHouse type it stands for.

mod array;
mod bytes;
mod calendar;
mod cast;
mod numeric;
mod order;
mod parse;
mod row_key;
mod select;
mod text;
pub(crate) mod wire;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use arrow_array::BinaryArray;
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use joinscope_kernels::select::nonzero;
use joinscope_kernels::values::{Accepts, Compared, flags};

use array::{Array, Values};
pub(crate) use bytes::{ByteBuffer, Holds};
pub(crate) use calendar::write_padded;
pub(crate) use cast::without_padding;
pub(crate) use order::{Comparator, SortKey, comparator, extremes, ranking, sorted_order};
pub(crate) use row_key::row_keys;
pub use text::Quoting;
pub(crate) use text::write_float;

use crate::error::{ErrorCode, Result};
use crate::types::{DataType, Layout, Native, Number, with_native};

pub(crate) type Fillers = Option<Rc<BooleanBuffer>>;

#[derive(Clone, Debug)]
pub struct Column {
    pub data_type: DataType,
    array: Rc<Array>,
    /// In a watched run, which values an outer join filled in. It follows them for as long as they are only moved.
    fillers: Fillers,
}

impl Column {
    fn new(data_type: DataType, array: Rc<Array>) -> Self {
        Self { data_type, array, fillers: None }
    }

    pub(crate) fn of_numbers<T: Native>(data_type: DataType, values: impl Into<ScalarBuffer<T>>) -> Self {
        Self::new(data_type, Array::new(Values::Numbers(T::NUMBER, values.into().into_inner())))
    }

    /// Converts `values` to whichever number type `data_type` is held in.
    pub(crate) fn narrowed<T: Native>(data_type: DataType, values: Vec<T>) -> Self {
        let Layout::Fixed(number) = data_type.layout() else { unreachable!("{data_type} is not held as a number") };
        if number == T::NUMBER {
            return Self::of_numbers(data_type, values);
        }
        let bytes = with_native!(number, To => Buffer::from_vec(values.iter().map(|value| value.convert()).collect::<Vec<To>>()));
        Self::new(data_type, Array::new(Values::Numbers(number, bytes)))
    }

    pub(crate) fn of_flags(flags: impl Iterator<Item = bool>) -> Self {
        Self::of_numbers(DataType::UINT8, flags.map(u8::from).collect::<Vec<_>>())
    }

    pub(crate) fn of_bits(bits: &BooleanBuffer) -> Self {
        Self::of_numbers(DataType::UINT8, flags(bits))
    }

    /// A String column whose value for each row is whatever `write` appends.
    pub(crate) fn of_strings(rows: usize, mut write: impl FnMut(usize, &mut Vec<u8>)) -> Result<Self> {
        let mut bytes = Vec::new();
        let offsets = offsets(rows, |row| {
            write(row, &mut bytes);
            bytes.len()
        })?;
        Ok(Self::of_binary(BinaryArray::new(offsets, bytes.into(), None)))
    }

    pub(crate) fn of_string(text: impl AsRef<[u8]>) -> Self {
        Self::of_binary(BinaryArray::from_iter_values([text.as_ref()]))
    }

    pub(crate) fn of_arrays(offsets: OffsetBuffer<i32>, elements: Self) -> Self {
        Self::new(DataType::array_of(elements.data_type), Array::new(Values::List(offsets, elements.array)))
    }

    pub(crate) fn of_tuples(fields: Vec<Self>) -> Self {
        let data_type = DataType::Tuple(fields.iter().map(|field| field.data_type.clone()).collect());
        let arrays = fields.into_iter().map(|field| field.array).collect();
        Self::new(data_type, Array::new(Values::Struct(arrays)))
    }

    /// What ClickHouse fills in for a missing value: NULL if the type allows, else zero, empty, or an Enum's first
    /// member.
    pub(crate) fn defaults(data_type: &DataType, rows: usize) -> Self {
        let array = match data_type.layout() {
            Layout::Fixed(number) => {
                let value = if let DataType::Enum(members) = data_type.plain() { members.first_value() } else { 0 };
                with_native!(number, T => Self::of_numbers(data_type.clone(), vec![T::from_i128(value); rows]).array)
            }
            Layout::Bytes => {
                let width = data_type.fixed_width().unwrap_or(0);
                let offsets = OffsetBuffer::from_repeated_length(width, rows);
                Array::new(Values::Bytes(BinaryArray::new(offsets, vec![0u8; width * rows].into(), None)))
            }
            Layout::List(element) => Self::of_arrays(OffsetBuffer::new_zeroed(rows), Self::defaults(element, 0)).array,
            Layout::Struct(fields) => {
                Self::of_tuples(fields.iter().map(|each| Self::defaults(each, rows)).collect()).array
            }
        };
        let column = Self::new(data_type.clone(), array);
        if data_type.is_nullable() { column.with_nulls(Some(NullBuffer::new_null(rows))) } else { column }
    }

    pub fn len(&self) -> usize {
        self.array.rows
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same values under a type with the same layout.
    pub(crate) fn retyped(&self, data_type: &DataType) -> Self {
        Self { data_type: data_type.clone(), ..self.clone() }
    }

    fn numbers(&self) -> (Number, &Buffer) {
        let Values::Numbers(number, bytes) = &self.array.values else {
            unreachable!("{} is no number", self.data_type)
        };
        (*number, bytes)
    }

    pub(crate) fn values<T: Native>(&self) -> &[T] {
        let (number, bytes) = self.numbers();
        assert!(number == T::NUMBER, "a column is read as the type that it is held in");
        bytes.typed_data()
    }

    /// The values of any number column as `T`, so that a kernel is written for a few types and not for every pair.
    pub(crate) fn widened<T: Native>(&self) -> Cow<'_, [T]> {
        let number = self.numbers().0;
        if number == T::NUMBER {
            return Cow::Borrowed(self.values());
        }
        with_native!(number, From => self.values::<From>().iter().map(|value| value.convert()).collect())
    }

    /// Each value's own bytes in a word, for a column of at most 8 bytes a value.
    pub(crate) fn raw_bits(&self) -> ScalarBuffer<u64> {
        let Layout::Fixed(number) = self.data_type.layout() else { unreachable!("{} is no number", self.data_type) };
        with_native!(number, T => match size_of::<T>() {
            8 => self.numbers().1.clone().into(),
            _ => self.values::<T>().iter().map(|value| value.raw_bits()).collect(),
        })
    }

    /// The values of a number column, one after another, as ClickHouse holds them.
    pub(crate) fn value_bytes(&self) -> &[u8] {
        self.numbers().1
    }

    #[inline(always)]
    pub(crate) fn strings(&self) -> &BinaryArray {
        let Values::Bytes(strings) = &self.array.values else { unreachable!("only text is read as strings") };
        strings
    }

    /// For an array column: each row's bounds among all the elements, even those of rows that a slice has left out.
    fn list(&self) -> (&OffsetBuffer<i32>, Self) {
        let (Layout::List(element), Values::List(offsets, elements)) = (self.data_type.layout(), &self.array.values)
        else {
            unreachable!("{} is no array", self.data_type)
        };
        (offsets, Self::new(element.clone(), elements.clone()))
    }

    /// For an array column: where each row's elements start and end, and the elements of these rows alone.
    pub(crate) fn elements(&self) -> (OffsetBuffer<i32>, Self) {
        let (offsets, all) = self.list();
        let (start, end) = (offsets[0], offsets[self.len()]);
        let offsets = match start {
            0 => offsets.clone(),
            _ => OffsetBuffer::new(offsets.iter().map(|offset| offset - start).collect()),
        };
        (offsets, all.slice(start as usize..end as usize))
    }

    pub(crate) fn fields(&self) -> Vec<Self> {
        let (Layout::Struct(types), Values::Struct(arrays)) = (self.data_type.layout(), &self.array.values) else {
            unreachable!("{} is no tuple", self.data_type)
        };
        types.iter().zip(arrays).map(|(data_type, array)| Self::new(data_type.clone(), array.clone())).collect()
    }

    /// A tuple's fields, or any other column alone: the columns of a key.
    pub(crate) fn parts(&self) -> Vec<Self> {
        if matches!(self.data_type, DataType::Tuple(_)) { self.fields() } else { vec![self.clone()] }
    }

    /// `None` if no row is NULL.
    pub(crate) fn nulls(&self) -> Option<&NullBuffer> {
        self.array.nulls.as_ref().filter(|nulls| nulls.null_count() > 0)
    }

    pub(crate) fn is_null(&self, row: usize) -> bool {
        self.array.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// Replaces the NULL mask, and leaves the values under it.
    pub(crate) fn with_nulls(&self, nulls: Option<NullBuffer>) -> Self {
        Self { array: self.array.with_nulls(nulls), ..self.clone() }
    }

    /// The rows that a WHERE keeps: neither zero nor NULL.
    pub(crate) fn truths(&self) -> BooleanBuffer {
        let Layout::Fixed(number) = self.data_type.layout() else { unreachable!("{} is no condition", self.data_type) };
        let nonzero = match number.width() {
            1 => nonzero(self.value_bytes()),
            _ => nonzero(&f64::compare(&self.widened(), &[0.0], Accepts::UNEQUAL)),
        };
        self.nulls().map_or_else(|| nonzero.clone(), |nulls| &nonzero & nulls.inner())
    }
}

/// Builds offsets from each row's end, and refuses what 32 bits cannot address.
pub(crate) fn offsets(rows: usize, mut end_of: impl FnMut(usize) -> usize) -> Result<OffsetBuffer<i32>> {
    let mut offsets = Vec::with_capacity(rows + 1);
    offsets.push(0);
    for row in 0..rows {
        let Ok(end) = i32::try_from(end_of(row)) else {
            return Err(
                ErrorCode::TooLargeStringSize.because("Joinscope cannot hold over 2 GiB in one column of a block")
            );
        };
        offsets.push(end);
    }
    Ok(OffsetBuffer::new(offsets.into()))
}

/// The elements that belong to `row`.
pub(crate) fn span_of(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}
