//! The join table: from each key to the numbers of its rows, with every byte entered in the ledger.

mod arena;
mod array;
mod cells;
mod insert;
mod keys;
mod partitioning;
mod portrait;
mod row_lists;
mod spec;

use std::hint::black_box;
use std::rc::Rc;

use joinscope_trace::{Event, LaneEvent, Owner, RowEvent, Side};

use self::arena::Arena;
pub(crate) use self::arena::arena_bytes;
use self::array::KeyArray;
pub(super) use self::cells::Entry;
use self::cells::{Cells, Key};
pub(super) use self::keys::KeyShape;
use self::keys::{KeyValues, Keys};
pub(super) use self::partitioning::Partitioning;
use self::row_lists::RowLists;
pub(super) use self::spec::{Keep, TableSpec};
use super::keyed::KeyedRows;
use crate::column::{Column, Quoting};
use crate::error::Result;
use crate::ledger::{Ledger, Reservation};
use crate::observer::{Observer, silent};
use crate::profile::ListNodes;
use crate::types::DataType;

/// Few enough that their cells are still in the first-level cache when they are searched.
const WARM_ROWS: usize = 256;
/// A smaller table stays in the cache by itself.
const CACHED_TABLE_BYTES: u64 = 2 << 20;

pub(super) struct JoinTable {
    shape: KeyShape,
    keep: Keep,
    partitioning: Partitioning,
    list_nodes: ListNodes,
    parts: Vec<Cells>,
    /// Once there is one, it answers every look-up in place of `parts`.
    array: Option<KeyArray>,
    lists: RowLists,
    /// One for each lane.
    arenas: Vec<Arena>,
    blocks_inserted: usize,
    cell_bytes: u64,
    cell_memory: Reservation,
    ledger: Rc<Ledger>,
    observer: Observer,
}

impl JoinTable {
    /// A table that holds `reserved_keys` without growing.
    pub fn new(spec: TableSpec, reserved_keys: usize) -> Result<Self> {
        let cell_bytes = spec.cell_bytes();
        let (size, addressing) = (spec.first_cells(reserved_keys as u64) as usize, spec.addressing());
        let TableSpec { shape, keep, partitioning, settings, ledger, observer } = spec;

        let mut cell_memory = ledger.open_in(&observer.join_bytes, Owner::Cells);
        cell_memory.set(size as u64 * partitioning.tables() as u64 * cell_bytes)?;
        let arena = |_| {
            Arena::new(settings.joinscope_arena_chunk_bytes.0, ledger.open_in(&observer.join_bytes, Owner::RowLists))
        };
        let table = Self {
            shape,
            keep,
            partitioning,
            list_nodes: settings.profile.list_nodes,
            parts: (0..partitioning.tables())
                .map(|_| Cells::new(size, addressing, partitioning.fast_growth_cells()))
                .collect(),
            array: None,
            lists: RowLists::default(),
            arenas: (0..partitioning.lanes()).map(arena).collect(),
            blocks_inserted: 0,
            cell_bytes,
            cell_memory,
            ledger: ledger.clone(),
            observer,
        };
        table.announce(addressing);
        Ok(table)
    }

    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    pub fn keys(&self) -> usize {
        self.parts.iter().map(Cells::keys).sum()
    }

    pub fn size(&self) -> usize {
        self.array.as_ref().map_or_else(|| self.parts.iter().map(Cells::size).sum(), |array| array.entries().len())
    }

    /// Ends the build. `rows` is the number of rows that were offered, and `arrange` puts one key's rows in order.
    pub fn seal(&mut self, rows: usize, arrange: impl Fn(&mut [u32])) {
        self.lists.seal(&mut self.parts, rows, arrange);
        self.sample();
    }

    /// 26.12's shortcut, for a sealed table on one integer key: if the keys span a small range, index by them.
    pub fn convert_to_array(&mut self, key_type: &DataType) {
        let (KeyShape::Word { bytes }, [cells], Some(is_signed)) =
            (self.shape, self.parts.as_slice(), key_type.integer_sign())
        else {
            return;
        };
        let sign_bit = u64::from(is_signed) << (8 * bytes - 1);
        let words = || cells.occupied().map(|index| cells.word(index));
        let (Some(min), Some(max)) =
            (words().min_by_key(|word| word ^ sign_bit), words().max_by_key(|word| word ^ sign_bit))
        else {
            return;
        };
        let Some(size) = KeyArray::size_for((max ^ sign_bit) - (min ^ sign_bit), cells.keys()) else { return };
        self.fill_array(KeyArray::new(size, min, sign_bit));
        self.observer.event(|| {
            let [min_key, max_key] =
                [min, max].map(|word| Column::narrowed(key_type.clone(), vec![word]).text(0, Quoting::Raw));
            Event::ConvertedToArray { cells: size as u64, min_key, max_key, moves: self.moves_into_array() }
        });
    }

    /// A flat dictionary: an array of `size` cells, from key 0.
    pub fn flatten(&mut self, size: usize) {
        self.fill_array(KeyArray::new(size, 0, 0));
    }

    fn fill_array(&mut self, mut array: KeyArray) {
        let cells = &self.parts[0];
        cells.occupied().for_each(|index| array.set(cells.word(index), cells.entry(index)));
        self.array = Some(array);
        self.sample();
    }

    /// Each row's entry, which is empty if its key is not in the table.
    pub fn look_up(&self, rows: &KeyedRows, observer: &Observer) -> Result<Vec<Entry>> {
        match observer.rows_of(&rows.block) {
            Some(listener) => self.look_up_telling(rows, observer, listener),
            None => self.look_up_telling(rows, observer, silent),
        }
    }

    fn look_up_telling(
        &self,
        rows: &KeyedRows,
        observer: &Observer,
        tell: impl Fn(usize, RowEvent),
    ) -> Result<Vec<Entry>> {
        if let Some(array) = &self.array {
            return Ok(array.look_up(rows, tell));
        }
        let Keys { hashes, values } = self.shape.encode(&rows.keys)?;
        let routes = self.partitioning.route(&rows.keys, &hashes)?;
        if matches!(self.partitioning, Partitioning::Lanes { .. }) && !routes.is_empty() {
            observer.event(|| {
                Event::Lanes(LaneEvent::Scattered {
                    side: Side::Left,
                    lanes: self.partitioning.row_sets(&routes, &rows.block),
                })
            });
        }
        Ok(match &values {
            KeyValues::Words(words) => self.look_up_each(rows, &hashes, &routes, |row| words[row], tell),
            KeyValues::Bytes(bytes) => self.look_up_each(rows, &hashes, &routes, |row| bytes.value(row), tell),
        })
    }

    fn look_up_each<K: Key>(
        &self,
        rows: &KeyedRows,
        hashes: &[u32],
        routes: &[u8],
        key: impl Fn(usize) -> K,
        tell: impl Fn(usize, RowEvent),
    ) -> Vec<Entry> {
        let entries = hashes.iter().enumerate().map(|(row, &hash)| {
            if row % WARM_ROWS == 0 {
                self.warm(row, hashes, routes);
            }
            if !rows.admits(row, &tell) {
                return Entry::default();
            }
            let cells = &self.parts[part_of(routes, row, &tell)];
            let index = cells.seek(key(row), hash, |event| tell(row, event));
            tell(row, cells.entry(index).outcome(cells.slot(index)));
            cells.entry(index)
        });
        entries.collect()
    }

    /// Wasm has no prefetch. But a loop of loads with no branch on their values waits for all its cache misses at once,
    /// where a search waits for each in turn. So the cells of the next rows are read before they are searched.
    fn warm(&self, first_row: usize, hashes: &[u32], routes: &[u8]) {
        if self.cell_memory.bytes() < CACHED_TABLE_BYTES {
            return;
        }
        let rows = first_row..hashes.len().min(first_row + WARM_ROWS);
        let cells = |row| &self.parts[part_of(routes, row, silent)];
        black_box(rows.clone().fold(0, |sum, row| sum ^ cells(row).touch_home(hashes[row])));
        if !matches!(self.shape, KeyShape::Word { .. } | KeyShape::DictionaryWord | KeyShape::Direct { .. }) {
            black_box(rows.fold(0, |sum, row| sum ^ cells(row).touch_long_key(hashes[row])));
        }
    }

    #[inline]
    pub fn rows<'a>(&'a self, entry: &'a Entry) -> &'a [u32] {
        self.lists.rows(entry)
    }

    /// Every row in the table, cell by cell.
    pub fn all_rows(&self) -> Vec<u32> {
        let mut rows = Vec::new();
        let mut add = |entry: Entry| rows.extend_from_slice(self.rows(&entry));
        match &self.array {
            Some(array) => array.entries().iter().copied().for_each(add),
            None => self.parts.iter().for_each(|cells| cells.occupied().for_each(|index| add(cells.entry(index)))),
        }
        rows
    }
}

#[inline]
fn part_of(routes: &[u8], row: usize, tell: impl Fn(usize, RowEvent)) -> usize {
    routes.get(row).map_or(0, |&table| {
        tell(row, RowEvent::Routed { table: table.into() });
        table.into()
    })
}
