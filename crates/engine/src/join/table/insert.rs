//! Putting rows in a join table, and counting the memory that they take.

use joinscope_kernels::table::Inserted;
use joinscope_trace::{Event, LaneEvent, Owner, RowEvent, Side};

use super::spec::grown;
use super::{JoinTable, Keep, Partitioning};
use crate::error::Result;
use crate::join::keyed::KeyedRows;

impl JoinTable {
    /// Adds the rows of one block, numbered from `first_row`.
    pub fn insert(&mut self, rows: &KeyedRows, first_row: usize) -> Result<()> {
        let (keys, observer) = (self.keys_of(rows)?, self.observer.clone());
        if !keys.routes.is_empty() {
            let lanes = || self.partitioning.row_sets(&keys.routes, &rows.block);
            observer.event(|| Event::Lanes(LaneEvent::Scattered { side: Side::Right, lanes: lanes() }));
        }
        // The arenas of a two-level table belong to threads, which take the blocks in turn.
        let lane = matches!(self.partitioning, Partitioning::TwoLevel { .. }).then_some(self.blocks_inserted);
        let (listener, mut next) = (observer.rows_of(&rows.block), 0);
        while next < keys.hashes.len() {
            // The rows zoom gives the same code one row at a time.
            let end = if listener.is_some() { next + 1 } else { keys.hashes.len() };
            let Some(Inserted { row, cell, is_new_key, chunk_bytes }) =
                self.table.insert(&keys, next..end, first_row, lane)
            else {
                listener.iter().for_each(|tell| _ = rows.admits(next, tell));
                next = end;
                continue;
            };
            let slot = listener.as_ref().map(|tell| self.tell_path(&keys, row, cell, tell));
            self.arena_memory.add(chunk_bytes)?;
            if let Some((tell, slot)) = listener.as_ref().zip(slot) {
                let outcome = match self.table.design.keep {
                    _ if is_new_key => RowEvent::KeyAdded,
                    Keep::All | Keep::Sorted => RowEvent::Listed,
                    Keep::Last => RowEvent::Replaced,
                    Keep::First | Keep::KeyOnly => RowEvent::Ignored,
                };
                tell(row, outcome(slot));
            }
            if self.table.parts[keys.part(row)].is_too_full() {
                self.grow(keys.part(row))?;
            }
            next = row + 1;
        }
        self.blocks_inserted += 1;
        self.after_block();
        Ok(())
    }

    /// Both arrays are alive while the keys move, which is why a join's peak is often a resize.
    fn grow(&mut self, part: usize) -> Result<()> {
        let old_size = self.table.parts[part].size() as u64;
        let size = grown(old_size, self.partitioning.fast_growth_cells());
        let new_array = self.ledger.reserve(Owner::Cells, size * self.cell_bytes)?;
        let before = self.begin_resize(part, size);
        self.table.grow(part, size as usize);
        drop(new_array);
        self.cell_memory.add((size - old_size) * self.cell_bytes)?;
        self.end_resize(part, before);
        Ok(())
    }
}
