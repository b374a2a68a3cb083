//! Keeps track of which granules a scan reads, for the scan stage.

use std::ops::Range;

use joinscope_trace::scan::{ColumnBytes, ColumnRead, Role, ScanReport, Tile};

use crate::column::Quoting;
use crate::expr::Expr;
use crate::plan::{Granules, Scan, Selection};

/// A mark's text is cut to this many characters.
const MARK_CHARS: usize = 24;

#[derive(Debug)]
pub(crate) struct ScanLog {
    pub report: ScanReport,
    /// For each part, the number of its first granule.
    first_granules: Vec<usize>,
    /// For each part, the first granule that is not yet counted as visited. A granule can lie in two blocks.
    unvisited: Vec<usize>,
}

impl ScanLog {
    pub(super) fn new(scan: &Scan, indexes: Vec<String>) -> Self {
        let table = &*scan.table;
        let cuts: Vec<_> = table.parts.iter().map(|part| Granules::of(table, part)).collect();
        let first_granules: Vec<_> =
            cuts.iter().scan(0, |next, cut| Some(std::mem::replace(next, *next + cut.count))).collect();
        let granules: usize = cuts.iter().map(|cut| cut.count).sum();
        let granules_per_tile = granules.div_ceil(ScanReport::MAX_TILES).max(1);
        let first_key = table.sorting_key.first().and_then(Expr::as_column);
        let sorted_by = table.columns.iter().position(|column| Some(column.id) == first_key);
        let tile = |granule: usize| {
            let part = first_granules.partition_point(|&first| first <= granule) - 1;
            let row = cuts[part].rows(granule - first_granules[part]..cuts[part].count).start;
            let mark = sorted_by.map(|position| table.parts[part].columns[position].text(row, Quoting::Raw));
            Tile { mark: mark.unwrap_or_default().chars().take(MARK_CHARS).collect(), ..Tile::default() }
        };
        let tiles: Vec<_> = (0..granules).step_by(granules_per_tile).map(tile).collect();
        let named_parts = table.parts.iter().zip(&cuts).map(|(part, cut)| (part.name.to_string(), cut.count));
        let report = ScanReport {
            rows: table.rows(),
            granules,
            granules_per_tile,
            part_count: cuts.len(),
            parts: named_parts.filter(|_| cuts.len() <= ScanReport::MAX_TILES).collect(),
            sorted_by: sorted_by.map(|position| table.columns[position].name.clone()),
            indexes: indexes.into_iter().map(|name| (name, 0)).collect(),
            columns: (0..table.columns.len()).map(|position| unread_column(scan, position, tiles.len())).collect(),
            tiles,
        };
        Self { report, first_granules, unvisited: vec![0; cuts.len()] }
    }

    pub(super) fn note_selection(&mut self, part: usize, selection: &Selection) {
        for (granule, index) in
            selection.skipped_by.iter().enumerate().filter_map(|(granule, by)| Some((granule, (*by)?)))
        {
            let tile = self.tile_of(part, granule);
            self.report.indexes[index].1 += 1;
            self.report.tiles[tile].skipped_by = Some(index);
        }
    }

    pub(super) fn note_visit(&mut self, part: usize, granules: Range<usize>) {
        for granule in granules.start.max(self.unvisited[part])..granules.end {
            let tile = self.tile_of(part, granule);
            self.report.tiles[tile].visited += 1;
        }
        self.unvisited[part] = granules.end;
    }

    /// Takes the share that was read of each of some granules.
    pub(super) fn note_read(
        &mut self,
        part: usize,
        position: usize,
        shares: impl Iterator<Item = (usize, f32)>,
        bytes: u64,
    ) {
        self.report.columns[position].bytes_read += bytes;
        for (granule, share) in shares {
            let tile = self.tile_of(part, granule);
            self.report.columns[position].granules_read[tile] += share;
        }
    }

    fn tile_of(&self, part: usize, granule: usize) -> usize {
        (self.first_granules[part] + granule) / self.report.granules_per_tile
    }
}

fn unread_column(scan: &Scan, position: usize, tiles: usize) -> ColumnRead {
    let (table, column) = (&scan.table, &scan.table.columns[position]);
    let role = match scan.columns.iter().find(|(_, scanned)| *scanned == position) {
        Some((id, _)) if scan.prewhere.iter().any(|condition| condition.columns().contains(id)) => Role::Prewhere,
        Some(_) => Role::Read,
        None => Role::NotNeeded,
    };
    let bytes = table.parts.iter().map(|part| part.column_bytes[position]).sum();
    ColumnRead {
        stored: ColumnBytes {
            name: column.name.clone(),
            data_type: column.data_type.to_string(),
            rows: table.rows(),
            bytes,
        },
        role,
        bytes_read: 0,
        granules_read: vec![0.0; if role == Role::NotNeeded { 0 } else { tiles }],
    }
}
