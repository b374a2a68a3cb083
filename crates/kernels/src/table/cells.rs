//! ClickHouse's open-addressing hash table.
//!
//! A key's home is `hash & (cells - 1)`. If another key is there, it takes the next free cell:
//!
//! ```text
//! cell    0    1    2    3    4    5    6    7       zero
//!       [    |    |  1 |  2 |  9 |    |    |    ]   [    ]
//!                    ^----^----^ 9's home is cell 2; it passed two other keys
//! ```
//!
//! An all-zero key marks an empty cell, so key 0 lives beside the array. The table is never more than half full.
//!
//! Every key is in the cell that ClickHouse would give it. But a cell here is four bytes, so that more of the table fits
//! the cache: the key's number, and above that a tag, which is as much of its hash as there is room for.

use super::ABSENT;

pub(super) const EMPTY: u32 = 0;

/// Which bits of a cell are the number's. They hold one more than it, so no key's cell is [`EMPTY`].
#[derive(Clone, Copy)]
pub(super) struct Split(u32);

impl Split {
    pub const FIRST: Self = Self(0xffff);

    /// The low bits of a hash pick the cell and the high ones the part, so the tag takes from all.
    #[inline]
    fn tag(self, hash: u32) -> u32 {
        hash.wrapping_mul(0x9e37_79b1) & !self.0
    }

    /// [`ABSENT`] for an empty cell.
    #[inline]
    pub fn number(self, cell: u32) -> u32 {
        (cell & self.0).wrapping_sub(1)
    }

    /// Whether the cell surely holds some other key, which a search for `hash` must pass.
    #[inline]
    pub fn is_in_the_way(self, cell: u32, hash: u32) -> bool {
        (cell != EMPTY) & (cell ^ self.tag(hash) > self.0)
    }

    #[inline]
    pub fn has_room_for(self, number: u32) -> bool {
        number < self.0
    }
}

pub struct Cells {
    pub(super) cells: Vec<u32>,
    split: Split,
    /// The number of key 0, or [`ABSENT`].
    zero: u32,
    keys: usize,
    max_keys: usize,
}

impl Cells {
    /// `size` is a power of two.
    pub(super) fn new(size: usize, max_keys: usize) -> Self {
        Self { cells: vec![EMPTY; size], split: Split::FIRST, zero: ABSENT, keys: 0, max_keys }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.cells.len()
    }

    pub fn keys(&self) -> usize {
        self.keys
    }

    /// The most keys that it holds before it grows.
    pub fn max_keys(&self) -> usize {
        self.max_keys
    }

    #[inline]
    pub fn is_too_full(&self) -> bool {
        self.keys > self.max_keys
    }

    #[inline]
    pub fn home(&self, hash: u32) -> usize {
        hash as usize & (self.size() - 1)
    }

    #[inline]
    pub(super) fn split(&self) -> Split {
        self.split
    }

    /// The key in a cell, or [`ABSENT`]. The cell after the last is that of key 0.
    pub fn number(&self, index: usize) -> u32 {
        self.cells.get(index).map_or(self.zero, |&cell| self.split.number(cell))
    }

    /// The cells in use with their keys, in the order that ClickHouse walks them: key 0 first.
    pub fn occupied(&self) -> Vec<(usize, u32)> {
        let zero = (self.zero != ABSENT).then_some(self.size());
        let indexes = zero.into_iter().chain(self.in_use().into_iter().map(|index| index as usize));
        indexes.map(|index| (index, self.number(index))).collect()
    }

    fn in_use(&self) -> Vec<u32> {
        let (mut indexes, mut count) = (vec![0; self.keys + 1], 0);
        for (&cell, index) in self.cells.iter().zip(0..) {
            indexes[count] = index;
            count += usize::from(cell != EMPTY);
        }
        indexes.truncate(count);
        indexes
    }

    /// The cell of the key that `is_it` with its number, or else the empty one where it belongs with [`ABSENT`].
    #[inline]
    pub(super) fn seek(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> (usize, u32) {
        let mut index = self.home(hash);
        loop {
            let (cell, number) = (self.cells[index], self.split.number(self.cells[index]));
            if cell == EMPTY || (!self.split.is_in_the_way(cell, hash) && is_it(number)) {
                return (index, number);
            }
            index = (index + 1) & (self.size() - 1);
        }
    }

    #[inline]
    pub(super) fn seek_zero(&self) -> (usize, u32) {
        (self.size(), self.zero)
    }

    /// Puts a new key in the empty cell that was found for it.
    #[inline]
    pub(super) fn claim(&mut self, index: usize, hash: u32, number: u32) {
        match self.cells.get_mut(index) {
            Some(cell) => *cell = self.split.tag(hash) | (number + 1),
            None => self.zero = number,
        }
        self.keys += 1;
    }

    /// Gives two bits of each tag to the number.
    #[cold]
    pub(super) fn widen_numbers(&mut self) {
        let wider = Split(self.split.0 << 2 | 3);
        let freed = wider.0 ^ self.split.0;
        self.cells.iter_mut().for_each(|cell| *cell &= !freed);
        self.split = wider;
    }

    /// Extends the array, and moves each key to where it now belongs. The order of the moves is ClickHouse's, since it
    /// decides which of two colliding keys gets the earlier cell. `hashes` has each key's.
    pub(super) fn grow(&mut self, size: usize, hashes: &[u32]) {
        let (old_size, moving, split) = (self.size(), self.in_use(), self.split);
        self.cells.reserve_exact(size - old_size);
        self.cells.resize(size, EMPTY);
        self.max_keys = size / 2;
        let cells = &mut self.cells[..];
        let hash_in = |cell: u32| hashes[split.number(cell) as usize];
        let own_hashes: Vec<_> = moving.iter().map(|&index| hash_in(cells[index as usize])).collect();
        moving.into_iter().zip(own_hashes).for_each(|(index, hash)| rehome(cells, index as usize, hash));
        // A key that had wrapped around to the front may land just past the old end, and must move once more.
        for index in old_size..size {
            match cells[index] {
                EMPTY => break,
                cell => rehome(cells, index, hash_in(cell)),
            }
        }
    }
}

#[inline]
fn rehome(cells: &mut [u32], index: usize, hash: u32) {
    let (cell, mask) = (std::mem::replace(&mut cells[index], EMPTY), cells.len() - 1);
    let mut target = hash as usize & mask;
    while cells[target] != EMPTY {
        target = (target + 1) & mask;
    }
    cells[target] = cell;
}
