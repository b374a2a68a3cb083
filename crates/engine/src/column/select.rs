//! New columns from the rows of old ones.

use std::ops::Range;
use std::rc::Rc;

use arrow_array::{BinaryArray, UInt32Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use joinscope_kernels::{select, strings};

use super::{Array, Column, Fillers, Values};
use crate::error::{Error, ErrorCode, Result};
use crate::types::{DataType, Layout};

fn too_large() -> Error {
    ErrorCode::TooLargeStringSize.because("Joinscope cannot hold over 2 GiB in one column")
}

impl Column {
    pub(crate) fn of_binary(strings: BinaryArray) -> Self {
        Self::new(DataType::String, Array::new(Values::Bytes(strings)))
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        let fillers = self.filler_bits().map(|bits| Rc::new(bits.slice(rows.start, rows.len())));
        Self { fillers, ..Self::new(self.data_type.clone(), self.array.slice(rows)) }
    }

    /// The string under a NULL comes out empty.
    pub(crate) fn take(&self, rows: &UInt32Array) -> Result<Self> {
        self.gather(rows.values(), true)
    }

    pub(crate) fn filter(&self, keep: &BooleanBuffer) -> Result<Self> {
        self.keep(&select::set_rows(keep))
    }

    /// A filter that has been turned into the `rows` which pass it.
    pub(crate) fn keep(&self, rows: &[u32]) -> Result<Self> {
        if rows.len() == self.len() { Ok(self.clone()) } else { self.gather(rows, false) }
    }

    fn gather(&self, rows: &[u32], empties_nulls: bool) -> Result<Self> {
        let nulls = self.nulls().map(|nulls| NullBuffer::new(select::take_bits(nulls.inner(), rows)));
        let array = match self.data_type.layout() {
            Layout::Fixed(number) => {
                Array::new(Values::Numbers(number, select::take(self.value_bytes(), number.width(), rows)))
            }
            Layout::Bytes => {
                let emptied = nulls.as_ref().filter(|_| empties_nulls);
                Array::new(Values::Bytes(strings::take(self.strings(), rows, emptied).ok_or_else(too_large)?))
            }
            Layout::List(_) => {
                let (offsets, rows) = select::take_lists(self.list().0, rows).ok_or_else(too_large)?;
                Self::of_arrays(offsets, self.list().1.gather(&rows, false)?).array
            }
            Layout::Struct(_) => {
                let fields = self.fields().into_iter().map(|field| field.gather(rows, empties_nulls));
                Self::of_tuples(fields.collect::<Result<_>>()?).array
            }
        };
        let fillers = self.filler_bits().map(|bits| Rc::new(select::take_bits(bits, rows)));
        Ok(Self { fillers, ..Self::new(self.data_type.clone(), array) }.masked(nulls))
    }

    /// The columns one after another, under the type of the first.
    pub(crate) fn concat(columns: &[&Self]) -> Result<Self> {
        if let [only] = columns {
            return Ok((*only).clone());
        }
        let data_type = &columns[0].data_type;
        let array = match data_type.layout() {
            Layout::Fixed(number) => {
                let pieces: Vec<_> = columns.iter().map(|column| column.value_bytes()).collect();
                Array::new(Values::Numbers(number, select::concat(&pieces, number.width())))
            }
            Layout::Bytes => {
                let pieces: Vec<_> = columns.iter().map(|column| column.strings()).collect();
                Array::new(Values::Bytes(strings::concat(&pieces).ok_or_else(too_large)?))
            }
            Layout::List(_) => {
                let offsets: Vec<_> = columns.iter().map(|column| column.list().0).collect();
                let (offsets, spans) = select::concat_offsets(&offsets).ok_or_else(too_large)?;
                let pieces: Vec<_> =
                    columns.iter().zip(spans).map(|(column, span)| column.list().1.slice(span)).collect();
                Self::of_arrays(offsets, Self::concat(&pieces.iter().collect::<Vec<_>>())?).array
            }
            Layout::Struct(types) => {
                let pieces: Vec<_> = columns.iter().map(|column| column.fields()).collect();
                let field =
                    |index: usize| Self::concat(&pieces.iter().map(|fields| &fields[index]).collect::<Vec<_>>());
                Self::of_tuples((0..types.len()).map(field).collect::<Result<_>>()?).array
            }
        };
        let joined = |bits: fn(&Self) -> Option<&BooleanBuffer>, missing| {
            let pieces: Vec<_> = columns.iter().map(|column| (bits(column), column.len())).collect();
            pieces.iter().any(|(bits, _)| bits.is_some()).then(|| select::concat_bits(&pieces, missing))
        };
        let nulls = joined(|column| column.nulls().map(NullBuffer::inner), true).map(NullBuffer::new);
        Ok(Self { fillers: joined(Self::filler_bits, false).map(Rc::new), ..Self::new(data_type.clone(), array) }
            .masked(nulls))
    }

    fn masked(self, nulls: Option<NullBuffer>) -> Self {
        if nulls.is_some() { self.with_nulls(nulls) } else { self }
    }

    fn filler_bits(&self) -> Option<&BooleanBuffer> {
        self.fillers.as_deref()
    }

    pub fn is_filler(&self, row: usize) -> bool {
        self.filler_bits().is_some_and(|bits| bits.value(row))
    }

    pub(crate) fn marked_as_filler(self) -> Self {
        Self { fillers: Some(Rc::new(BooleanBuffer::new_set(self.len()))), ..self }
    }

    /// For a column's trip through a file, which holds only its values.
    pub(crate) fn fillers(&self) -> Fillers {
        self.fillers.clone()
    }

    pub(crate) fn with_fillers(self, fillers: Fillers) -> Self {
        Self { fillers, ..self }
    }

    /// A constant, which is held as one row, written out `rows` times. A full column stays as it is.
    pub(crate) fn broadcast(&self, rows: usize) -> Result<Self> {
        if self.len() == rows { Ok(self.clone()) } else { self.take(&vec![0; rows].into()) }
    }

    /// Undoes `filter(kept)`, with defaults in the rows that it dropped.
    pub(crate) fn unfilter(&self, kept: &BooleanBuffer) -> Result<Self> {
        let sources = select::ranks(kept, self.len() as u32);
        Self::concat(&[self, &Self::defaults(&self.data_type, 1)])?.take(&sources.into())
    }
}
