//! What a column would weigh in ClickHouse, whose layout is close to Arrow's but not the same.

use hashbrown::HashSet;

use super::Column;
use crate::profile::Profile;
use crate::types::{DataType, Layout};

/// ClickHouse's offsets are 64-bit.
const OFFSET_BYTES: u64 = 8;

/// A prime above any number of rows, so that stepping by it visits every row once, in a scattered order.
const SCATTERING_STEP: u64 = 2_654_435_761;
/// A dictionary is taken to be complete once this many rows in a row, and eight for each value, added nothing to it.
const MIN_ROWS_WITHOUT_NEW_VALUE: usize = 1024;

/// One of the arrays that ClickHouse allocates for a column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteBuffer {
    pub items: u64,
    pub item_bytes: u64,
    pub holds: Holds,
}

/// What a buffer holds, which decides whether its size was known before it was filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    /// One item for each row.
    Rows,
    /// The null map of a column that has no NULL.
    NoNulls,
    /// The characters of strings, or the values of a dictionary.
    Contents,
    /// Anything inside arrays.
    Elements,
}

impl Column {
    pub(crate) fn byte_buffers(&self, profile: &Profile) -> Vec<ByteBuffer> {
        let rows = self.len() as u64;
        let per_row = |item_bytes| ByteBuffer { items: rows, item_bytes, holds: Holds::Rows };
        let nested =
            |inner: Self, holds| inner.byte_buffers(profile).into_iter().map(move |each| ByteBuffer { holds, ..each });
        if let DataType::LowCardinality(inner) = &self.data_type {
            let dictionary = self.retyped(inner.plain()).distinct_values();
            let index_bytes = [1, 2].into_iter().find(|bytes| dictionary.len() < 1 << (8 * bytes)).unwrap_or(4);
            return nested(dictionary, Holds::Contents).chain([per_row(index_bytes)]).collect();
        }
        let mut buffers = match self.data_type.layout() {
            _ if let Some(width) = self.data_type.fixed_width() => vec![per_row(width as u64)],
            Layout::List(_) => {
                let (offsets, all) = self.list();
                let elements = all.slice(offsets[0] as usize..offsets[self.len()] as usize);
                nested(elements, Holds::Elements).chain([per_row(OFFSET_BYTES)]).collect()
            }
            Layout::Struct(_) => self.fields().iter().flat_map(|field| field.byte_buffers(profile)).collect(),
            Layout::Fixed(_) | Layout::Bytes => {
                let offsets = self.strings().offsets();
                let characters = (offsets[self.len()] - offsets[0]) as u64 + rows * profile.string_terminator_bytes;
                vec![ByteBuffer { items: characters, item_bytes: 1, holds: Holds::Contents }, per_row(OFFSET_BYTES)]
            }
        };
        if self.data_type.is_nullable() {
            buffers.push(ByteBuffer {
                holds: if self.nulls().is_some() { Holds::Rows } else { Holds::NoNulls },
                ..per_row(1)
            });
        }
        buffers
    }

    /// ClickHouse's `byteSize`: the data alone, with no padding or spare capacity.
    pub(crate) fn data_bytes(&self, profile: &Profile) -> u64 {
        self.byte_buffers(profile).iter().map(|buffer| buffer.items * buffer.item_bytes).sum()
    }

    /// Every block of a scan is weighed, so this reads only as many rows as it needs. A very rare value may be missed.
    fn distinct_values(&self) -> Self {
        let (bytes, width) = match self.data_type.layout() {
            Layout::Fixed(number) => (self.value_bytes(), number.width()),
            _ => (&[][..], 0),
        };
        let value = |row: usize| if width > 0 { &bytes[row * width..][..width] } else { self.strings().value(row) };
        let (mut seen, mut firsts, mut last_new) = (HashSet::new(), Vec::new(), 0);
        for visited in 0..self.len() {
            let row = (visited as u64 * SCATTERING_STEP % self.len() as u64) as usize;
            if !self.is_null(row) && seen.insert(value(row)) {
                firsts.push(row as u32);
                last_new = visited;
            } else if visited - last_new > MIN_ROWS_WITHOUT_NEW_VALUE + 8 * firsts.len() {
                break;
            }
        }
        self.take(&firsts.into()).expect("some of a column's rows are no larger than all")
    }
}
