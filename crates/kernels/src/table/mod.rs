//! A join's table. It numbers its keys in the order that they come, and keeps the rows of each.

mod arena;
mod array;
mod cells;
mod insert;
mod keys;
mod look_up;
mod numbers;
mod row_lists;
mod timeline;

use self::arena::Arena;
pub use self::arena::arena_bytes;
pub use self::array::KeyArray;
pub use self::cells::Cells;
pub use self::insert::Inserted;
use self::keys::{Held, Key};
pub use self::keys::{KeyValues, Keys};
pub use self::look_up::presence;
pub use self::numbers::{Numbered, Numbers, spread, with_field};
pub use self::row_lists::{ListNodes, RowLists};
pub use self::timeline::Timeline;

/// The number of a key that is not in the table.
pub const ABSENT: u32 = u32::MAX;

/// Which rows of a key the join can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    All,
    /// All, in an array of their own for an ASOF join to search.
    Sorted,
    First,
    Last,
    KeyOnly,
}

#[derive(Clone, Copy)]
pub struct Design {
    pub keep: Keep,
    pub list_nodes: ListNodes,
    /// Whether a key is its own cell's index. Then key 0 is like any other, and the table never grows.
    pub is_direct: bool,
    pub has_keys_in_arena: bool,
    pub parts: usize,
    /// Of each part, at first.
    pub cells: usize,
    /// A power of two. Each has an arena.
    pub lanes: usize,
    pub first_chunk_bytes: u64,
}

impl Design {
    /// Only keys, in one part, with nothing to count.
    fn of_set(cells: usize) -> Self {
        Self {
            keep: Keep::KeyOnly,
            list_nodes: ListNodes::AllRows,
            is_direct: false,
            has_keys_in_arena: false,
            parts: 1,
            cells,
            lanes: 0,
            first_chunk_bytes: 0,
        }
    }
}

pub struct Table {
    pub design: Design,
    pub parts: Vec<Cells>,
    pub lists: RowLists,
    held: Held,
    /// The hash of key 0, if the table has that.
    zero_hash: Option<u32>,
    arenas: Vec<Arena>,
}

impl Table {
    pub fn new(design: Design) -> Self {
        let max_keys = if design.is_direct { design.cells } else { design.cells / 2 };
        Self {
            design,
            parts: (0..design.parts).map(|_| Cells::new(design.cells, max_keys)).collect(),
            lists: RowLists::default(),
            held: Held::default(),
            zero_hash: None,
            arenas: (0..design.lanes).map(|_| Arena::new(design.first_chunk_bytes)).collect(),
        }
    }

    /// One for each key: the key itself, if it fits in a word.
    pub fn words(&self) -> &[u64] {
        &self.held.words
    }

    pub fn grow(&mut self, part: usize, size: usize) {
        self.parts[part].grow(size, &self.held.hashes);
    }

    /// The cell that holds a row's key, or else the empty one where it belongs.
    pub fn cell_for(&self, keys: &Keys, row: usize) -> usize {
        self.seek_row(keys, row).0
    }

    #[inline(never)]
    fn seek_row(&self, keys: &Keys, row: usize) -> (usize, u32) {
        match &keys.values {
            KeyValues::Words(words) => self.seek(keys.part(row), words[row], keys.hashes[row]),
            KeyValues::Bytes(bytes) => self.seek(keys.part(row), bytes.value(row), keys.hashes[row]),
        }
    }

    /// Puts a new key in the empty cell that was found for it, and returns its number.
    #[inline(always)]
    fn add_key(&mut self, part: usize, cell: usize, key: impl Key, hash: u32) -> u32 {
        let number = self.held.words.len() as u32;
        if !self.parts[part].split().has_room_for(number) {
            self.parts.iter_mut().for_each(Cells::widen_numbers);
        }
        self.parts[part].claim(cell, hash, number);
        let word = key.into_word(&mut self.held.bytes);
        self.held.has_gaps |= self.held.words.last().is_some_and(|last| last.wrapping_add(1) != word);
        self.held.words.push(word);
        self.held.hashes.push(hash);
        if key.is_zero() {
            self.zero_hash = Some(hash);
        }
        number
    }

    #[inline(always)]
    fn seek(&self, part: usize, key: impl Key, hash: u32) -> (usize, u32) {
        let (cells, Held { words, bytes, .. }) = (&self.parts[part], &self.held);
        match key.is_zero() && !self.design.is_direct {
            true => cells.seek_zero(),
            false => cells.seek(hash, |number| key.is(words[number as usize], bytes)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hashing;

    /// The hashes are cut short, so that many keys share a tag, and there are keys enough to take bits from the tags.
    #[test]
    fn a_batch_finds_the_keys_that_were_inserted_and_no_others() {
        let keys_of = |words: Vec<u64>| {
            let hashes = hashing::of_words(&words).into_iter().map(|hash| hash & 0x7_ffff).collect();
            Keys { values: KeyValues::Words(words.into()), hashes, routes: Vec::new(), admitted: None }
        };
        let mut table = Table::new(Design::of_set(2));
        let (inserted, mut next) = (keys_of((0..70_000).map(|key| hashing::mix(3 * key)).collect()), 0);
        while let Some(Inserted { row, .. }) = table.insert(&inserted, next..70_000, 0, None) {
            if table.parts[0].is_too_full() {
                table.grow(0, 4 * table.parts[0].size());
            }
            next = row + 1;
        }
        let expected: Vec<_> = (0..210_000).map(|key| if key % 3 == 0 { key / 3 } else { ABSENT }).collect();
        assert!(table.look_up(&keys_of((0..210_000).map(hashing::mix).collect())) == expected);
    }
}
