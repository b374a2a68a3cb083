//! What a join table shows of itself to an observer. None of this runs in an unobserved join.

use std::collections::BTreeMap;

use joinscope_kernels::table::{ABSENT, Cells, KeyArray, Keys};
use joinscope_trace::{Addressing, Event, LaneEvent, LaneLayout, LaneSize, RowEvent, Skip, Slot, Snapshot};

use super::{JoinTable, Partitioning};
use crate::join::keyed::KeyedRows;
use crate::observer::{Observer, Recorder};

/// The first blocks are all sampled. Sampling after every one of very many would cost more than the join.
const SAMPLED_BLOCKS: usize = 64;

impl JoinTable {
    pub(super) fn announce(&self, addressing: Addressing) {
        self.sample();
        let first = &self.table.parts[0];
        let (cells, max_keys) = (first.size() as u64, first.max_keys() as u64);
        self.observer.event(|| match self.partitioning {
            _ if self.table.parts.len() == 1 => Event::TableCreated { cells, max_keys, addressing },
            partitioning => Event::Lanes(LaneEvent::TablesCreated {
                layout: LaneLayout {
                    two_level: matches!(partitioning, Partitioning::TwoLevel { .. }),
                    lanes: partitioning.lanes() as u32,
                    tables: partitioning.tables() as u32,
                },
                cells,
                max_keys,
                addressing,
            }),
        });
    }

    pub(super) fn after_block(&self) {
        if self.observer.at_blocks_zoom().is_none() {
            return;
        }
        if self.blocks_inserted.is_multiple_of(self.blocks_inserted.div_ceil(SAMPLED_BLOCKS).next_power_of_two()) {
            self.sample();
        }
        if self.table.parts.len() > 1 {
            let mut lanes = vec![LaneSize::default(); self.partitioning.lanes()];
            for (part, cells) in self.table.parts.iter().enumerate() {
                let lane = &mut lanes[part % self.partitioning.lanes()];
                *lane = LaneSize { keys: lane.keys + cells.keys() as u64, cells: lane.cells + cells.size() as u64 };
            }
            self.observer.event(|| Event::Lanes(LaneEvent::Filled { lanes }));
        }
    }

    pub(super) fn sample(&self) {
        if let Some(recorder) = self.observer.at_blocks_zoom() {
            self.sample_for(recorder);
        }
    }

    /// Evenly spaced cells: the same number from each part, in the order of the parts.
    fn sample_for(&self, recorder: &Recorder) {
        let digit = |key| char::from(b'0' + (u32::BITS - self.lists().count(key).leading_zeros()).min(9) as u8);
        let smallest = self.table.parts.iter().map(|cells| cells.size()).min().unwrap_or(1);
        let each = smallest.min(Snapshot::SAMPLED_CELLS / self.table.parts.len());
        let occupancy = match &self.array {
            Some(array) => array
                .numbers()
                .iter()
                .step_by(self.size().div_ceil(Snapshot::SAMPLED_CELLS))
                .copied()
                .map(digit)
                .collect(),
            None => self
                .table
                .parts
                .iter()
                .flat_map(|cells| {
                    (0..cells.size()).step_by(cells.size() / each).map(|index| digit(cells.number(index)))
                })
                .collect(),
        };
        recorder.sample_table(occupancy, self.lists().longest().into());
    }

    /// The blocks zoom has no room for the resizes of hundreds of parts.
    fn shows_resizes(&self) -> bool {
        self.table.parts.len() == 1 || self.observer.at_rows_zoom().is_some()
    }

    /// Returns where the keys are, for [`end_resize`](Self::end_resize).
    pub(super) fn begin_resize(&self, part: usize, size: u64) -> BTreeMap<u32, u32> {
        if self.shows_resizes() {
            self.sample();
            let cells = &self.table.parts[part];
            self.observer.event(|| Event::ResizeBegan { keys: cells.keys() as u64, cells: size, max_keys: size / 2 });
        }
        self.cells_by_first_row(part)
    }

    pub(super) fn end_resize(&self, part: usize, before: BTreeMap<u32, u32>) {
        if self.shows_resizes() {
            self.sample();
            self.observer.event(|| Event::ResizeEnded {
                moves: before.into_values().zip(self.cells_by_first_row(part).into_values()).collect(),
            });
        }
    }

    fn cells_by_first_row(&self, part: usize) -> BTreeMap<u32, u32> {
        let cells = &self.table.parts[part];
        let in_array = self
            .observer
            .at_rows_zoom()
            .into_iter()
            .flat_map(|_| cells.occupied())
            .filter(|&(cell, _)| cell < cells.size());
        in_array.map(|(cell, key)| (self.lists().first(key), cell as u32)).collect()
    }

    pub(super) fn moves_into_array(&self) -> Vec<(Slot, u32)> {
        let (cells, array) =
            (&self.table.parts[0], self.array.as_ref().filter(|_| self.observer.at_rows_zoom().is_some()));
        array
            .iter()
            .flat_map(|array| {
                cells.occupied().into_iter().map(|(cell, key)| (slot(cells, cell), self.index_in(array, key)))
            })
            .collect()
    }

    /// Shows a dictionary's table, which was built before `observer` came. `row_ids` are those of its rows.
    pub fn show_as_resident(&self, observer: &Observer, layout: &str, bytes: u64, row_ids: &[u32]) {
        if let Some(recorder) = observer.at_blocks_zoom() {
            self.sample_for(recorder);
        }
        observer.event(|| {
            let cells = &self.table.parts[0];
            let place = |cell, key| {
                self.array.as_ref().map_or(slot(cells, cell), |array| Slot::Cell(self.index_in(array, key)))
            };
            let shown = row_ids.first().into_iter().flat_map(|_| cells.occupied());
            Event::Resident {
                layout: layout.to_owned(),
                bytes,
                cells: self.size() as u64,
                keys: self.keys() as u64,
                addressing: if self.array.is_some() { Addressing::Direct } else { Addressing::Hashed },
                placed: shown
                    .map(|(cell, key)| (row_ids[self.lists().first(key) as usize], place(cell, key)))
                    .collect(),
            }
        });
    }

    fn index_in(&self, array: &KeyArray, key: u32) -> u32 {
        array.index_of(self.table.words()[key as usize]) as u32
    }

    /// Tells how a row came to `cell`: by its hash to its home, then past each cell on the way.
    pub(super) fn tell_path(&self, keys: &Keys, row: usize, cell: usize, tell: Listener) -> Slot {
        keys.routes.get(row).into_iter().for_each(|&table| tell(row, RowEvent::Routed { table: table.into() }));
        let (cells, hash) = (&self.table.parts[keys.part(row)], keys.hashes[row]);
        let mut at = if cell == cells.size() { cell } else { cells.home(hash) };
        tell(row, RowEvent::Hashed { hash, home: slot(cells, at) });
        while at != cell {
            let next = (at + 1) % cells.size();
            tell(row, RowEvent::Collided { cell: at as u32, next: next as u32 });
            at = next;
        }
        slot(cells, cell)
    }

    pub(super) fn tell_look_ups(&self, rows: &KeyedRows, keys: &Keys, found: &[u32], tell: Listener) {
        for row in (0..found.len()).filter(|&row| rows.admits(row, tell)) {
            tell(row, outcome(found[row], self.tell_path(keys, row, self.table.cell_for(keys, row), tell)));
        }
    }
}

type Listener<'a> = &'a dyn Fn(usize, RowEvent);

pub(super) fn tell_array_look_ups(array: &KeyArray, rows: &KeyedRows, words: &[u64], found: &[u32], tell: Listener) {
    for row in (0..found.len()).filter(|&row| rows.admits(row, tell)) {
        let index = array.index_of(words[row]) as u32;
        if index as usize == array.numbers().len() {
            tell(row, RowEvent::Skipped(Skip::OutOfRange));
            continue;
        }
        tell(row, RowEvent::Hashed { hash: index, home: Slot::Cell(index) });
        tell(row, outcome(found[row], Slot::Cell(index)));
    }
}

fn slot(cells: &Cells, cell: usize) -> Slot {
    if cell == cells.size() { Slot::Zero } else { Slot::Cell(cell as u32) }
}

fn outcome(key: u32, slot: Slot) -> RowEvent {
    if key == ABSENT { RowEvent::Missed(slot) } else { RowEvent::Found(slot) }
}
