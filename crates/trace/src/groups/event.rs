use serde::{Deserialize, Serialize};

use crate::{Owner, RowId, RowSet};

/// At the rows zoom, a group is known by the row that began it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroupEvent {
    BlockTaken {
        lane: u32,
        rows: RowSet,
    },
    /// Only at the rows zoom: a row meets its group.
    Folded {
        lane: u32,
        fold: Fold,
    },
    /// Only at the rows zoom: a frozen table lacks the row's key.
    SetAside {
        lane: u32,
        row: RowId,
    },
    /// Only at the blocks zoom.
    BlockAdded {
        lane: u32,
        rows: u64,
        new_groups: u64,
        set_aside: u64,
    },
    /// The old and the new cells are both in memory.
    Grew {
        lane: u32,
    },
    TurnedTwoLevel {
        lane: u32,
        at: Threshold,
    },
    Froze {
        lane: u32,
        at: Threshold,
    },
    Thawed {
        lane: u32,
    },
    /// The query is past its spill threshold. If the lane has nothing that it may write, this is said only once.
    OverLimit {
        lane: u32,
        bytes: u64,
        limit_bytes: u64,
        may_write: bool,
    },
    /// A table's groups, or the rows that were set aside, go to a new file.
    Written {
        lane: u32,
        file: u32,
        are_groups: bool,
        rows: RowSet,
        bytes: u64,
        is_last: bool,
    },
    /// Groups or rows join the merged groups. Of two-level tables, it is told only at the rows zoom.
    Merged {
        part: Option<u32>,
        source: Source,
        count: u64,
        new_groups: u64,
        folds: Vec<Fold>,
    },
    /// Finished groups leave. They were merged from `inputs` groups and rows, with `read_bytes` from disk.
    Emitted {
        part: Option<u32>,
        inputs: u64,
        read_bytes: u64,
        groups: RowSet,
    },
}

/// A row or a group is added to `group`, or becomes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    pub row: RowId,
    pub group: RowId,
    /// Where its key belongs in a two-level table.
    pub part: u32,
    /// The group's states afterwards, one for each of [`Grouping::states`](super::Grouping::states).
    pub states: Vec<StateView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateView {
    /// The result so far.
    Fixed(String),
    Growing {
        values: u64,
        bytes: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Table { lane: u32 },
    SetAside { lane: u32 },
    File(u32),
}

/// The size at which a table changed its mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Threshold {
    Keys(u64),
    Bytes(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableMode {
    #[default]
    SingleLevel,
    TwoLevel,
    /// It takes no new keys.
    Frozen,
}

/// What one lane holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneFigures {
    pub mode: TableMode,
    pub groups: u64,
    pub cells: u64,
    pub rows_set_aside: u64,
    /// For each of [`Owner::OF_GROUPS`].
    pub bytes: [u64; Owner::OF_GROUPS.len()],
    /// Keys that are too long for a cell.
    pub key_bytes: u64,
    /// For each of [`Grouping::states`](super::Grouping::states), what its states have grown by.
    pub grown_bytes: Vec<u64>,
}

impl LaneFigures {
    pub fn total_bytes(&self) -> u64 {
        self.bytes.iter().sum()
    }
}

impl GroupEvent {
    /// The lane that is at work. The merge has none.
    pub fn lane(&self) -> Option<u32> {
        match *self {
            Self::BlockTaken { lane, .. }
            | Self::Folded { lane, .. }
            | Self::SetAside { lane, .. }
            | Self::BlockAdded { lane, .. }
            | Self::Grew { lane }
            | Self::TurnedTwoLevel { lane, .. }
            | Self::Froze { lane, .. }
            | Self::Thawed { lane }
            | Self::OverLimit { lane, .. }
            | Self::Written { lane, .. } => Some(lane),
            Self::Merged { .. } | Self::Emitted { .. } => None,
        }
    }

    pub fn folds(&self) -> &[Fold] {
        match self {
            Self::Folded { fold, .. } => std::slice::from_ref(fold),
            Self::Merged { folds, .. } => folds,
            _ => &[],
        }
    }

    /// Whether it moves or changes `row`, or the group that the row began.
    pub fn names(&self, row: RowId) -> bool {
        match self {
            Self::BlockTaken { rows, .. } | Self::Written { rows, .. } | Self::Emitted { groups: rows, .. } => {
                rows.ids.contains(&row)
            }
            Self::SetAside { row: subject, .. } => *subject == row,
            _ => self.folds().iter().any(|fold| fold.row == row || fold.group == row),
        }
    }
}
