//! What ClickHouse allocates for a state that keeps values.

use super::Growth;
use crate::column::Column;
use crate::types::{DataType, Layout};

/// A set's own fields, beside the cells that it starts with.
const SET_HEADER_BYTES: u64 = 56;
/// An array under this size grows in the arena, and leaves its old buffer behind.
const ARENA_ARRAY_BYTES: u64 = 4096;
const INLINE_NUMBERS_BYTES: u64 = 40;

/// How ClickHouse holds one group's values.
#[derive(Clone, Copy)]
pub(super) enum Container {
    /// At most half full. It starts inside the state, and grows fourfold up to 2^23 cells.
    Set { cell_bytes: u64, first_cells: u64 },
    /// A buffer that doubles. Values of no fixed width lie in the arena, and the buffer points at them.
    Array { item_bytes: u64, has_nodes: bool },
    /// A buffer that starts inside the state, and then doubles on the heap.
    Numbers { item_bytes: u64 },
    /// `uniq`'s set of 32-bit hashes. Its first 16 cells are inside the state, and it doubles when half full.
    Sketch,
}

impl Container {
    /// Whatever is no number is kept as a 16-byte digest.
    pub fn set_of(types: &[DataType]) -> Self {
        match types {
            [only] if let Layout::Fixed(number) = only.layout() => {
                Self::Set { cell_bytes: number.width() as u64, first_cells: 16 }
            }
            _ => Self::Set { cell_bytes: 16, first_cells: 8 },
        }
    }

    pub fn state_bytes(self) -> u64 {
        match self {
            Self::Set { cell_bytes, first_cells } => SET_HEADER_BYTES + cell_bytes * first_cells,
            Self::Array { .. } => 32,
            Self::Numbers { .. } | Self::Sketch => 64,
        }
    }

    pub fn growth(self, values: u64) -> Growth {
        match self {
            _ if values == 0 => Growth::default(),
            Self::Set { cell_bytes, first_cells } => {
                let mut cells = first_cells;
                while values > cells / 2 {
                    cells *= if cells < 1 << 23 { 4 } else { 2 };
                }
                Growth::on_heap(if cells > first_cells { cells * cell_bytes } else { 0 })
            }
            Self::Sketch => Growth::on_heap(if values > 8 { 4 * 2 * values.next_power_of_two() } else { 0 }),
            Self::Array { item_bytes, .. } => {
                let buffer = (values * item_bytes).next_power_of_two().max(32);
                let heap_bytes = if buffer < ARENA_ARRAY_BYTES { 0 } else { buffer };
                Growth { arena_bytes: (2 * buffer).min(ARENA_ARRAY_BYTES) - 32, heap_bytes }
            }
            Self::Numbers { item_bytes } => match (values * item_bytes).div_ceil(INLINE_NUMBERS_BYTES) {
                ..=1 => Growth::default(),
                times => Growth::on_heap(INLINE_NUMBERS_BYTES * times.next_power_of_two()),
            },
        }
    }

    /// What a container that holds so many values grows by when it takes one more.
    #[inline]
    pub fn step(self, values: u64) -> Growth {
        // Sets and arrays change only at the first value, and just past a power of two.
        if values & values.wrapping_sub(1) == 0 || matches!(self, Self::Numbers { .. }) {
            self.growth(values + 1) - self.growth(values)
        } else {
            Growth::default()
        }
    }
}

/// Each value after its length, aligned to a word.
pub(super) fn node_bytes(values: &Column) -> u64 {
    fn content_bytes(column: &Column) -> usize {
        match column.data_type.layout() {
            Layout::Fixed(number) => number.width() * column.len(),
            Layout::Bytes => column.strings().offsets().lengths().map(|length| length.next_multiple_of(8)).sum(),
            Layout::List(_) => 8 * column.len() + content_bytes(&column.elements().1),
            Layout::Struct(_) => column.fields().iter().map(content_bytes).sum(),
        }
    }
    8 * values.len() as u64 + content_bytes(values) as u64
}
