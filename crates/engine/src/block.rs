//! A block: some rows of a few columns. Queries run block by block.

use std::ops::Range;

use arrow_array::UInt32Array;
use arrow_buffer::BooleanBuffer;
use joinscope_kernels::select::set_rows;

use crate::column::Column;
use crate::error::Result;
use crate::profile::Profile;

/// Names a column throughout one plan, so that plan nodes can move without renumbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ColumnId(pub u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// Kept apart from the columns, as `count()` needs none of them.
    pub rows: usize,
    pub columns: Vec<(ColumnId, Column)>,
    /// Which row of the trace each row is. Set only at the rows zoom, and never counted as memory.
    pub row_ids: Option<Column>,
}

impl Block {
    pub fn new(rows: usize, columns: Vec<(ColumnId, Column)>) -> Self {
        Self { rows, columns, row_ids: None }
    }

    pub fn column(&self, id: ColumnId) -> &Column {
        let found = self.columns.iter().find(|(each, _)| *each == id);
        &found.expect("the planner keeps every column that is used").1
    }

    pub fn only(&self, keep: impl Fn(ColumnId) -> bool) -> Self {
        let columns = self.columns.iter().filter(|(id, _)| keep(*id)).cloned().collect();
        Self { rows: self.rows, columns, row_ids: self.row_ids.clone() }
    }

    pub fn data_bytes(&self, profile: &Profile) -> u64 {
        self.columns.iter().map(|(_, column)| column.data_bytes(profile)).sum()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        self.map(rows.len(), |column| Ok(column.slice(rows.clone()))).expect("slicing cannot fail")
    }

    pub fn take(&self, rows: &UInt32Array) -> Result<Self> {
        self.map(rows.len(), |column| column.take(rows))
    }

    pub fn filter(&self, keep: &BooleanBuffer) -> Result<Self> {
        match keep.count_set_bits() {
            all if all == self.rows => Ok(self.clone()),
            kept if self.columns.is_empty() && self.row_ids.is_none() => Ok(Self::new(kept, Vec::new())),
            kept => {
                let rows = set_rows(keep);
                self.map(kept, |column| column.keep(&rows))
            }
        }
    }

    /// One block from at least one with the same columns.
    pub fn concat(blocks: &[Self]) -> Result<Self> {
        let joined = |column: &dyn Fn(&Self) -> &Column| Column::concat(&blocks.iter().map(column).collect::<Vec<_>>());
        let columns = blocks[0].columns.iter().map(|&(id, _)| Ok((id, joined(&|block| block.column(id))?)));
        let row_ids: Option<Vec<_>> = blocks.iter().map(|block| block.row_ids.as_ref()).collect();
        Ok(Self {
            rows: blocks.iter().map(|block| block.rows).sum(),
            columns: columns.collect::<Result<_>>()?,
            row_ids: row_ids.map(|row_ids| Column::concat(&row_ids)).transpose()?,
        })
    }

    /// Consecutive pieces of at most `rows` rows.
    pub fn chunks(&self, rows: usize) -> impl Iterator<Item = Self> {
        (0..self.rows).step_by(rows).map(move |start| self.slice(start..self.rows.min(start.saturating_add(rows))))
    }

    fn map(&self, rows: usize, select: impl Fn(&Column) -> Result<Column>) -> Result<Self> {
        let columns = self.columns.iter().map(|(id, column)| Ok((*id, select(column)?))).collect::<Result<_>>()?;
        Ok(Self { rows, columns, row_ids: self.row_ids.as_ref().map(select).transpose()? })
    }
}
