use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};

use crate::SortFew;

/// What holds a query's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumCount, VariantArray)]
pub enum Owner {
    /// The join table's array. During a resize, both the old and the new one.
    Cells,
    /// The arena: list nodes for keys with several rows, and the bytes of string keys.
    RowLists,
    /// The right side's columns, kept until the join ends.
    StoredBlocks,
    /// A GROUP BY's arrays of cells.
    GroupCells,
    /// Its arenas: each group's fixed states, and keys that are too long for a cell.
    GroupStates,
    /// What states such as those of `uniqExact` and `groupArray` have grown by.
    GrownStates,
    /// The rows that a frozen table leaves to the merge.
    RowsSetAside,
    /// Blocks on their way through the query, write buffers of temporary files, and used flags.
    Buffers,
    /// IN sets and sorts.
    Other,
}

impl Owner {
    pub const OF_GROUPS: [Self; 4] = [Self::GroupCells, Self::GroupStates, Self::GrownStates, Self::RowsSetAside];

    pub fn label(self) -> &'static str {
        match self {
            Self::Cells => "table cells",
            Self::RowLists => "row lists",
            Self::StoredBlocks => "stored blocks",
            Self::GroupCells => "group cells",
            Self::GroupStates => "keys and states",
            Self::GrownStates => "kept values",
            Self::RowsSetAside => "rows set aside",
            Self::Buffers => "buffers",
            Self::Other => "sets and sorts",
        }
    }
}

/// A query's memory in ClickHouse's bytes, by owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory([u64; Owner::COUNT]);

impl Memory {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// The owners that hold anything, the largest first.
    pub fn holders(&self) -> Vec<(Owner, u64)> {
        let mut holders: Vec<_> = Owner::VARIANTS.iter().map(|&owner| (owner, self[owner])).collect();
        holders.retain(|&(_, bytes)| bytes > 0);
        holders.sort_few_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        holders
    }
}

impl Index<Owner> for Memory {
    type Output = u64;

    fn index(&self, owner: Owner) -> &u64 {
        &self.0[owner as usize]
    }
}

impl IndexMut<Owner> for Memory {
    fn index_mut(&mut self, owner: Owner) -> &mut u64 {
        &mut self.0[owner as usize]
    }
}

/// A bound on a run, and the setting behind it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    pub setting: String,
    /// The setting's value; for a ratio, the bytes it works out to.
    pub value: u64,
    /// The size at which the limit acts. 26.12 spills at half of its threshold.
    pub trips_at: u64,
    pub scope: LimitScope,
    pub effect: LimitEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LimitScope {
    /// Cells, row lists and stored blocks, tested once per block. They can overshoot in between.
    JoinBytes,
    /// Distinct keys in the table, tested once per block.
    JoinKeys,
    /// The runs that one side's sort holds in memory, tested once per block.
    SortBytes,
    /// All owners together, tested at every allocation.
    QueryBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LimitEffect {
    Spill,
    Fail,
    /// `join_overflow_mode = 'break'`: the rest of the right side is ignored.
    Truncate,
}
