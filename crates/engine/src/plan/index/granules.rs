//! How a part is cut into granules, and which of them must be read.

use std::ops::Range;

use crate::storage::{Part, Table};

/// A granule is cut short at this size, however few rows that is.
const MAX_GRANULE_BYTES: u64 = 10 << 20;

/// How a part is cut into granules.
#[derive(Clone, Copy)]
pub(crate) struct Granules {
    pub count: usize,
    size: usize,
    rows: usize,
}

impl Granules {
    pub fn of(table: &Table, part: &Part) -> Self {
        let fitting = (MAX_GRANULE_BYTES * part.rows as u64 / part.bytes().max(1)).max(1);
        let size = (table.granule_rows as u64).min(fitting) as usize;
        // A compact part adds a short end to the granule before.
        let count = if part.is_compact() { (part.rows + size / 2) / size } else { part.rows.div_ceil(size) };
        Self { count: count.max(1), size, rows: part.rows }
    }

    pub fn rows(self, granules: Range<usize>) -> Range<usize> {
        let start = |granule| if granule < self.count { granule * self.size } else { self.rows };
        start(granules.start)..start(granules.end)
    }

    /// The rows of each run of `granularity` granules.
    pub fn groups(self, granularity: usize) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).step_by(granularity).map(move |first| self.rows(first..first.saturating_add(granularity)))
    }

    pub fn holding(self, row: usize) -> usize {
        (row / self.size).min(self.count - 1)
    }
}

/// What the indexes made of one part.
pub(crate) struct Selection {
    pub granules: Granules,
    /// For each granule, the first of [`Indexes::names`](super::Indexes::names) that ruled it out.
    pub skipped_by: Vec<Option<usize>>,
}

impl Selection {
    /// The rows that must be read, in runs of whole granules.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.skipped_by.chunk_by(|a, b| a.is_none() == b.is_none()).filter_map(move |run| {
            start += run.len();
            run[0].is_none().then(|| self.granules.rows(start - run.len()..start))
        })
    }
}
