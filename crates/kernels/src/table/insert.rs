//! Putting rows in a table.

use std::ops::Range;

use super::keys::Key;
use super::look_up::BATCH;
use super::{ABSENT, Keep, KeyValues, Keys, Table};

/// What became of one row.
pub struct Inserted {
    pub row: usize,
    pub cell: usize,
    pub is_new_key: bool,
    /// The bytes of the chunk that it made an arena take, or 0.
    pub chunk_bytes: u64,
}

impl Table {
    /// Inserts `rows`, but stops after one that takes a chunk or leaves its part too full, for the caller to count that
    /// memory. It tells of the row that it ended with, unless that one was not admitted.
    ///
    /// A row is listed as `first_row` more than its number. Its arena is that of `lane`, or else that of its part.
    pub fn insert(
        &mut self,
        keys: &Keys,
        rows: Range<usize>,
        first_row: usize,
        lane: Option<usize>,
    ) -> Option<Inserted> {
        match &keys.values {
            KeyValues::Words(words) => self.insert_each(keys, rows, first_row, lane, |row| words[row]),
            KeyValues::Bytes(bytes) => self.insert_each(keys, rows, first_row, lane, |row| bytes.value(row)),
        }
    }

    fn insert_each<K: Key>(
        &mut self,
        keys: &Keys,
        rows: Range<usize>,
        first_row: usize,
        lane: Option<usize>,
        key_of: impl Fn(usize) -> K,
    ) -> Option<Inserted> {
        let (design, end) = (self.design, rows.end);
        for row in rows {
            if row % BATCH == 0 {
                let batch = row..end.min(row + BATCH);
                self.read_homes(
                    &keys.hashes[batch.clone()],
                    keys.routes_of(batch),
                    std::hint::black_box(&mut [0; BATCH]),
                );
            }
            if keys.admitted.as_ref().is_some_and(|admitted| !admitted.value(row)) {
                continue;
            }
            let (key, hash, part, listed) = (key_of(row), keys.hashes[row], keys.part(row), (first_row + row) as u32);
            let (cell, number) = self.seek(part, key, hash);
            let (mut arena_bytes, mut align) = (0, 8);
            match design.keep {
                _ if number == ABSENT => {
                    self.add_key(part, cell, key, hash);
                    self.lists.begin(listed);
                    if design.has_keys_in_arena {
                        (arena_bytes, align) = (key.length() as u64, 1);
                    }
                }
                Keep::All => arena_bytes = design.list_nodes.new_node_bytes(self.lists.append(number, listed)),
                Keep::Sorted => _ = self.lists.append(number, listed),
                Keep::Last => self.lists.replace(number, listed),
                Keep::First | Keep::KeyOnly => {}
            }
            let chunk_bytes = match arena_bytes {
                0 => 0,
                bytes => self.arenas[lane.unwrap_or(part) & (design.lanes - 1)].allocate(bytes, align),
            };
            if chunk_bytes > 0 || self.parts[part].is_too_full() || row + 1 == end {
                return Some(Inserted { row, cell, is_new_key: number == ABSENT, chunk_bytes });
            }
        }
        None
    }
}
