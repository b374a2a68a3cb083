//! The join table: from each key to the numbers of its rows, with every byte entered in the ledger.

mod insert;
mod keys;
mod partitioning;
mod portrait;
mod spec;

use std::rc::Rc;

pub(super) use joinscope_kernels::table::Keep;
pub(crate) use joinscope_kernels::table::arena_bytes;
use joinscope_kernels::table::{Cells, Design, KeyArray, Keys, RowLists, Table};
use joinscope_trace::{Addressing, Event, LaneEvent, Owner, Side};

pub(super) use self::keys::KeyShape;
pub(super) use self::partitioning::Partitioning;
pub(super) use self::spec::TableSpec;
use super::keyed::KeyedRows;
use crate::column::{Column, Quoting};
use crate::error::Result;
use crate::ledger::{Ledger, Reservation};
use crate::observer::Observer;
use crate::types::DataType;

pub(super) struct JoinTable {
    shape: KeyShape,
    partitioning: Partitioning,
    table: Table,
    /// Once there is one, it answers every look-up in place of the table's cells.
    array: Option<KeyArray>,
    blocks_inserted: usize,
    cell_bytes: u64,
    cell_memory: Reservation,
    arena_memory: Reservation,
    ledger: Rc<Ledger>,
    observer: Observer,
}

impl JoinTable {
    /// A table that holds `reserved_keys` without growing.
    pub fn new(spec: TableSpec, reserved_keys: usize) -> Result<Self> {
        let cell_bytes = spec.cell_bytes();
        let (cells, addressing) = (spec.first_cells(reserved_keys as u64) as usize, spec.addressing());
        let TableSpec { shape, keep, partitioning, settings, ledger, observer } = spec;

        let mut cell_memory = ledger.open_in(&observer.join_bytes, Owner::Cells);
        cell_memory.set(cells as u64 * partitioning.tables() as u64 * cell_bytes)?;
        let table = Self {
            shape,
            partitioning,
            table: Table::new(Design {
                keep,
                list_nodes: settings.profile.list_nodes,
                is_direct: addressing == Addressing::Direct,
                has_keys_in_arena: shape == KeyShape::String,
                parts: partitioning.tables(),
                cells,
                lanes: partitioning.lanes(),
                first_chunk_bytes: settings.joinscope_arena_chunk_bytes.0,
            }),
            array: None,
            blocks_inserted: 0,
            cell_bytes,
            cell_memory,
            arena_memory: ledger.open_in(&observer.join_bytes, Owner::RowLists),
            ledger: ledger.clone(),
            observer,
        };
        table.announce(addressing);
        Ok(table)
    }

    pub fn parts(&self) -> usize {
        self.table.parts.len()
    }

    pub fn keys(&self) -> usize {
        self.table.words().len()
    }

    pub fn size(&self) -> usize {
        self.array
            .as_ref()
            .map_or_else(|| self.table.parts.iter().map(Cells::size).sum(), |array| array.numbers().len())
    }

    /// The rows of each key that [`look_up`](Self::look_up) finds.
    pub fn lists(&self) -> &RowLists {
        &self.table.lists
    }

    /// Ends the build. `arrange` puts one key's rows in order.
    pub fn seal(&mut self, arrange: &dyn Fn(&mut [u32])) {
        self.table.lists.seal(arrange);
        self.sample();
    }

    /// 26.12's shortcut, for a sealed table on one integer key: if the keys span a small range, index by them.
    pub fn convert_to_array(&mut self, key_type: &DataType) {
        let (KeyShape::Word { bytes }, 1, Some(is_signed)) = (self.shape, self.parts(), key_type.integer_sign()) else {
            return;
        };
        let sign_bit = u64::from(is_signed) << (8 * bytes - 1);
        let Some([min, max]) = KeyArray::bounds(self.table.words(), sign_bit) else { return };
        let Some(size) = KeyArray::size_for((max ^ sign_bit) - (min ^ sign_bit), self.keys()) else { return };
        self.fill_array(size, min, sign_bit);
        self.observer.event(|| {
            let [min_key, max_key] =
                [min, max].map(|word| Column::narrowed(key_type.clone(), vec![word]).text(0, Quoting::Raw));
            Event::ConvertedToArray { cells: size as u64, min_key, max_key, moves: self.moves_into_array() }
        });
    }

    /// A flat dictionary: an array of `size` cells, from key 0.
    pub fn flatten(&mut self, size: usize) {
        self.fill_array(size, 0, 0);
    }

    fn fill_array(&mut self, size: usize, first_word: u64, sign_bit: u64) {
        self.array = Some(KeyArray::new(size, first_word, sign_bit, self.table.words()));
        self.sample();
    }

    /// The number of each row's key, or `ABSENT`.
    pub fn look_up(&self, rows: &KeyedRows, observer: &Observer) -> Result<Vec<u32>> {
        let listener = observer.rows_of(&rows.block);
        if let Some(array) = &self.array {
            let words = rows.keys[0].raw_bits();
            let found = array.look_up(&words, rows.admitted().as_ref());
            listener.iter().for_each(|tell| portrait::tell_array_look_ups(array, rows, &words, &found, tell));
            return Ok(found);
        }
        let keys = self.keys_of(rows)?;
        if matches!(self.partitioning, Partitioning::Lanes { .. }) && !keys.routes.is_empty() {
            let lanes = || self.partitioning.row_sets(&keys.routes, &rows.block);
            observer.event(|| Event::Lanes(LaneEvent::Scattered { side: Side::Left, lanes: lanes() }));
        }
        let found = self.table.look_up(&keys);
        listener.iter().for_each(|tell| self.tell_look_ups(rows, &keys, &found, tell));
        Ok(found)
    }

    fn keys_of(&self, rows: &KeyedRows) -> Result<Keys> {
        let (hashes, values) = self.shape.encode(&rows.keys)?;
        Ok(Keys { routes: self.partitioning.route(&rows.keys, &hashes)?, admitted: rows.admitted(), hashes, values })
    }

    /// Every row in the table, cell by cell.
    pub fn all_rows(&self) -> Vec<u32> {
        let mut rows = Vec::new();
        let mut add = |key: u32| self.lists().rows(key).iter().for_each(|&row| rows.push(row));
        match &self.array {
            Some(array) => array.numbers().iter().copied().for_each(add),
            None => self.table.parts.iter().flat_map(Cells::occupied).for_each(|(_, key)| add(key)),
        }
        rows
    }
}
