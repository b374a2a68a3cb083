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

use joinscope_trace::{Addressing, RowEvent, Slot};

/// The rows of one key: which they are is [`RowLists`](super::row_lists::RowLists)' business.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::join) struct Entry {
    pub head: u32,
    /// 0 in an empty cell.
    pub rows: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// The key itself; or for a longer key, its place in [`LongKeys`] above its hash.
    word: u64,
    entry: Entry,
}

pub(super) struct Cells {
    /// The array, then the cell for key 0.
    cells: Vec<Cell>,
    keys: usize,
    addressing: Addressing,
    long_keys: LongKeys,
    /// Below this many cells the table grows fourfold; from here on, twofold.
    fast_growth_cells: usize,
}

/// The keys that do not fit in a word, each after its length.
#[derive(Default)]
pub(super) struct LongKeys(Vec<u8>);

impl LongKeys {
    #[inline]
    fn get(&self, word: u64) -> &[u8] {
        let (length, rest) = self.0[(word >> 32) as usize..].split_first_chunk().expect("a key follows its length");
        &rest[..u32::from_le_bytes(*length) as usize]
    }
}

pub(super) trait Key: Copy {
    fn is_zero(self) -> bool;
    fn is_in(self, word: u64, hash: u32, long_keys: &LongKeys) -> bool;
    fn into_word(self, hash: u32, long_keys: &mut LongKeys) -> u64;
    /// What it takes outside its cell, if it is a string.
    fn length(self) -> usize;
}

impl Key for u64 {
    fn is_zero(self) -> bool {
        self == 0
    }

    fn is_in(self, word: u64, _: u32, _: &LongKeys) -> bool {
        self == word
    }

    fn into_word(self, _: u32, _: &mut LongKeys) -> u64 {
        self
    }

    fn length(self) -> usize {
        0
    }
}

impl Key for &[u8] {
    fn is_zero(self) -> bool {
        self.is_empty()
    }

    fn is_in(self, word: u64, hash: u32, long_keys: &LongKeys) -> bool {
        word as u32 == hash && are_equal(self, long_keys.get(word))
    }

    fn into_word(self, hash: u32, long_keys: &mut LongKeys) -> u64 {
        let LongKeys(bytes) = long_keys;
        let place =
            u64::from(u32::try_from(bytes.len()).expect("the ledger refuses a table long before its keys fill 4 GiB"));
        bytes.extend_from_slice(&(self.len() as u32).to_le_bytes());
        bytes.extend_from_slice(self);
        place << 32 | u64::from(hash)
    }

    fn length(self) -> usize {
        self.len()
    }
}

/// The size that comes after `cells`.
pub(super) fn grown(cells: u64, fast_growth_cells: usize) -> u64 {
    cells * if cells < fast_growth_cells as u64 { 4 } else { 2 }
}

impl Cells {
    /// `size` is a power of two.
    pub fn new(size: usize, addressing: Addressing, fast_growth_cells: usize) -> Self {
        Self {
            cells: vec![Cell::default(); size + 1],
            keys: 0,
            addressing,
            long_keys: LongKeys::default(),
            fast_growth_cells,
        }
    }

    pub fn size(&self) -> usize {
        self.cells.len() - 1
    }

    pub fn keys(&self) -> usize {
        self.keys
    }

    /// The most keys that a table of `size` cells holds before it grows.
    pub fn max_keys(&self, size: usize) -> usize {
        if self.addressing == Addressing::Direct { size } else { size / 2 }
    }

    /// The size to grow to, if the table is too full.
    pub fn next_size(&self) -> Option<usize> {
        let size = self.size();
        (self.keys > self.max_keys(size)).then(|| grown(size as u64, self.fast_growth_cells) as usize)
    }

    /// The cell that holds `key`, or else the empty one where it belongs.
    #[inline]
    pub fn seek(&self, key: impl Key, hash: u32, tell: impl Fn(RowEvent)) -> usize {
        if key.is_zero() && self.addressing == Addressing::Hashed {
            tell(RowEvent::Hashed { hash, home: Slot::Zero });
            return self.size();
        }
        let mask = self.size() - 1;
        let mut index = hash as usize & mask;
        tell(RowEvent::Hashed { hash, home: Slot::Cell(index as u32) });
        loop {
            let cell = &self.cells[index];
            if cell.entry.rows == 0 || key.is_in(cell.word, hash, &self.long_keys) {
                return index;
            }
            let next = (index + 1) & mask;
            tell(RowEvent::Collided { cell: index as u32, next: next as u32 });
            index = next;
        }
    }

    /// Reads the home cell of `hash`, to bring it into the cache.
    #[inline]
    pub fn touch_home(&self, hash: u32) -> u64 {
        self.cells[hash as usize & (self.size() - 1)].word
    }

    /// The same for the long key that is in that cell, if there is one.
    #[inline]
    pub fn touch_long_key(&self, hash: u32) -> u64 {
        self.long_keys.0.get((self.touch_home(hash) >> 32) as usize).map_or(0, |&byte| byte.into())
    }

    pub fn slot(&self, index: usize) -> Slot {
        if index == self.size() { Slot::Zero } else { Slot::Cell(index as u32) }
    }

    pub fn entry(&self, index: usize) -> Entry {
        self.cells[index].entry
    }

    /// The key, if it fits in a word.
    pub fn word(&self, index: usize) -> u64 {
        self.cells[index].word
    }

    pub fn entry_mut(&mut self, index: usize) -> &mut Entry {
        &mut self.cells[index].entry
    }

    /// Puts a new key, with its first row, in the empty cell that [`seek`](Self::seek) found.
    pub fn claim(&mut self, index: usize, key: impl Key, hash: u32, row: u32) {
        self.cells[index] =
            Cell { word: key.into_word(hash, &mut self.long_keys), entry: Entry { head: row, rows: 1 } };
        self.keys += 1;
    }

    /// The cells in use, in the order that ClickHouse walks them: key 0 first.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.size()).chain(0..self.size()).filter(|&index| self.cells[index].entry.rows > 0)
    }

    /// Extends the array, and moves each key to where it now belongs. The order of the moves is ClickHouse's, since it
    /// decides which of two colliding keys gets the earlier cell.
    pub fn grow(&mut self, size: usize, hash_word: impl Fn(u64) -> u32) {
        let old_size = self.size();
        let zero = std::mem::take(&mut self.cells[old_size]);
        self.cells.reserve_exact(size - old_size);
        self.cells.resize(size, Cell::default());
        self.cells.push(zero);
        // A key that had wrapped around to the front may land just past the old end, and must move once more.
        for index in 0..size {
            match self.cells[index].entry.rows {
                0 if index >= old_size => break,
                0 => {}
                _ => self.rehome(index, &hash_word),
            }
        }
    }

    fn rehome(&mut self, index: usize, hash_word: impl Fn(u64) -> u32) {
        let cell = std::mem::take(&mut self.cells[index]);
        let hash = if self.long_keys.0.is_empty() { hash_word(cell.word) } else { cell.word as u32 };
        let mask = self.size() - 1;
        let mut target = hash as usize & mask;
        while self.cells[target].entry.rows > 0 {
            target = (target + 1) & mask;
        }
        self.cells[target] = cell;
    }
}

impl Entry {
    /// What a left row that ends up at this entry has learnt.
    pub(super) fn outcome(self, slot: Slot) -> RowEvent {
        if self.rows > 0 { RowEvent::Found(slot) } else { RowEvent::Missed(slot) }
    }
}

/// Wasm has no `memcmp` of its own, and the library's goes byte by byte.
#[inline]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let same_words =
        || a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(&a, &b)| u64::from_le_bytes(a) == u64::from_le_bytes(b));
    match (a.last_chunk(), b.last_chunk()) {
        _ if a.len() != b.len() => false,
        (Some(&a_end), Some(&b_end)) => u64::from_le_bytes(a_end) == u64::from_le_bytes(b_end) && same_words(),
        _ => a == b,
    }
}
