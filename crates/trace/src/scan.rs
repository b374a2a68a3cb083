//! What a scan read of its table, granule by granule.

use serde::{Deserialize, Serialize};

/// The granules of all parts are numbered in one row, and cut into at most [`ScanReport::MAX_TILES`] tiles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScanReport {
    pub rows: u64,
    pub granules: usize,
    pub granules_per_tile: usize,
    pub part_count: usize,
    /// The name and the granules of each part. Empty if there are more parts than tiles.
    pub parts: Vec<(String, usize)>,
    /// The column that the parts are sorted by first, if the key starts with one.
    pub sorted_by: Option<String>,
    /// Each index that the filter could use, with the granules that it ruled out.
    pub indexes: Vec<(String, usize)>,
    pub tiles: Vec<Tile>,
    /// All of the table's.
    pub columns: Vec<ColumnRead>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    /// The value of [`ScanReport::sorted_by`] in its first row.
    pub mark: String,
    /// Its granules that the indexes left, and that the scan came to.
    pub visited: usize,
    /// One of [`ScanReport::indexes`] that ruled out some of the others.
    pub skipped_by: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnRead {
    pub stored: ColumnBytes,
    pub role: Role,
    pub bytes_read: u64,
    /// For each tile, counting one that is read in part as that share. Empty for a column that is not needed.
    pub granules_read: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Prewhere,
    Read,
    NotNeeded,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnBytes {
    pub name: String,
    pub data_type: String,
    pub rows: u64,
    pub bytes: u64,
}

/// What became of one column in one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// To this many percent.
    Read(usize),
    SkippedByIndex(usize),
    SkippedByPrewhere,
    /// The query had its rows, or failed, before the scan got there.
    NotReached,
}

impl ScanReport {
    pub const MAX_TILES: usize = 240;

    pub fn granules_in(&self, tile: usize) -> usize {
        self.granules_per_tile.min(self.granules - tile * self.granules_per_tile)
    }

    pub fn visited(&self) -> usize {
        self.tiles.iter().map(|tile| tile.visited).sum()
    }

    pub fn fate(&self, column: &ColumnRead, tile: usize) -> Fate {
        match (column.granules_read[tile], &self.tiles[tile]) {
            (read, _) if read > 0.0 => Fate::Read((100.0 * read / self.granules_in(tile) as f32).round() as usize),
            (_, Tile { visited: 1.., .. }) => Fate::SkippedByPrewhere,
            (_, Tile { skipped_by, .. }) => skipped_by.map_or(Fate::NotReached, Fate::SkippedByIndex),
        }
    }
}
