//! How a join's keys are divided among tables, so that several threads can insert at once.

use joinscope_kernels::{hashing, select};
use joinscope_trace::RowSet;

use crate::block::Block;
use crate::column::Column;
use crate::error::Result;
use crate::join::hashing::scatter_hashes;
use crate::observer::row_ids;

/// All counts are powers of two, at most 256.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::join) enum Partitioning {
    Single,
    /// 24.8's `parallel_hash`: each lane is a whole hash join, and a second hash scatters both sides among them.
    Lanes {
        lanes: usize,
    },
    /// 26.12's parallel layout: one table in many parts, picked by the top bits of the cell hash. A lane owns some parts.
    TwoLevel {
        tables: usize,
        lanes: usize,
    },
}

impl Partitioning {
    pub fn tables(self) -> usize {
        match self {
            Self::Single => 1,
            Self::Lanes { lanes: tables } | Self::TwoLevel { tables, .. } => tables,
        }
    }

    pub fn lanes(self) -> usize {
        match self {
            Self::Single => 1,
            Self::Lanes { lanes } | Self::TwoLevel { lanes, .. } => lanes,
        }
    }

    /// Below this many cells a table grows fourfold. There are so many parts of a two-level table that it stops sooner.
    pub(super) fn fast_growth_cells(self) -> usize {
        if matches!(self, Self::TwoLevel { .. }) { 1 << 15 } else { 1 << 23 }
    }

    /// Each row's table. It is empty if there is only one.
    pub fn route(self, keys: &[Column], cell_hashes: &[u32]) -> Result<Vec<u8>> {
        Ok(match self {
            _ if self.tables() == 1 => Vec::new(),
            Self::TwoLevel { tables, .. } => hashing::parts(cell_hashes, tables),
            _ => hashing::lanes(&scatter_hashes(keys)?, self.tables()),
        })
    }

    /// The row numbers that each lane takes.
    pub fn rows_by_lane(self, routes: &[u8]) -> Vec<Vec<u32>> {
        let (order, starts) = select::rows_by_bin(&hashing::lanes_of(routes, self.lanes()), self.lanes());
        starts.windows(2).map(|ends| order[ends[0] as usize..ends[1] as usize].to_vec()).collect()
    }

    /// The same, as an observer wants it.
    pub(super) fn row_sets(self, routes: &[u8], block: &Block) -> Vec<RowSet> {
        let ids = row_ids(block);
        let ids_of = |rows: &[u32]| rows.iter().map_while(|&row| ids.get(row as usize)).copied().collect();
        self.rows_by_lane(routes).iter().map(|rows| RowSet { count: rows.len() as u64, ids: ids_of(rows) }).collect()
    }
}
