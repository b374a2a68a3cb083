//! Finding a block's keys in a table. A whole batch of rows takes each step of the search together.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use arrow_buffer::BooleanBuffer;

use super::keys::Key;
use super::{ABSENT, KeyValues, Keys, Table};
use crate::stay_scalar;

/// Few enough that what they read is still in the first-level cache at the next step.
pub(super) const BATCH: usize = 512;

impl Table {
    /// The number of each row's key, or [`ABSENT`].
    pub fn look_up(&self, keys: &Keys) -> Vec<u32> {
        let mut found = vec![ABSENT; keys.hashes.len()];
        if self.held.words.is_empty() {
            return found;
        }
        for (found, first) in found.chunks_mut(BATCH).zip((0..).step_by(BATCH)) {
            let rows = first..first + found.len();
            self.find_by_tags(keys, rows.clone(), found);
            match &keys.values {
                KeyValues::Words(words) => self.confirm(keys, first, found, words[rows.clone()].iter().copied()),
                KeyValues::Bytes(bytes) => self.confirm(keys, first, found, rows.clone().map(|row| bytes.value(row))),
            }
            // Key 0 is in no cell of the array.
            let hashes = &keys.hashes[rows];
            if let Some(zero) = self.zero_hash.filter(|zero| hashes.contains(zero)) {
                let zeros = found.iter_mut().zip(hashes).zip(first..).filter(|((_, hash), _)| **hash == zero);
                zeros.for_each(|((found, _), row)| *found = self.seek_row(keys, row).1);
            }
        }
        forget_others(&mut found, keys.admitted.as_ref());
        found
    }

    /// Each row's home cell. Reading them is also what brings them into the cache for an insert.
    #[inline(never)]
    pub(super) fn read_homes(&self, hashes: &[u32], routes: &[u8], cells: &mut [u32]) {
        let (parts, mut homes) = (&self.parts[..], [&0; BATCH]);
        for ((home, &hash), &part) in homes.iter_mut().zip(hashes).zip(routes) {
            let part = &parts[usize::from(part)];
            *home = &part.cells[part.home(hash)];
        }
        for (cell, home) in cells.iter_mut().zip(&homes) {
            stay_scalar();
            *cell = **home;
        }
    }

    /// For each row, the first key from its home on that has its tag, unless an empty cell comes first.
    #[inline(never)]
    fn find_by_tags(&self, keys: &Keys, rows: Range<usize>, found: &mut [u32]) {
        let (parts, split) = (&self.parts[..], self.parts[0].split());
        let (hashes, routes, found) =
            (&keys.hashes[rows.clone()], keys.routes_of(rows.clone()), &mut found[..rows.len()]);
        let routes = &routes[..hashes.len()];
        self.read_homes(hashes, routes, found);
        let (mut searching, mut count) = ([0; BATCH], 0);
        for (row, (&cell, &hash)) in found.iter().zip(hashes).enumerate() {
            searching[count % BATCH] = row;
            count += usize::from(split.is_in_the_way(cell, hash));
        }
        let mut distance = 0;
        while count > 0 {
            distance += 1;
            for index in 0..std::mem::take(&mut count) {
                let row = searching[index % BATCH];
                let (part, hash) = (&parts[usize::from(routes[row])], hashes[row]);
                let cell = part.cells[part.home(hash.wrapping_add(distance))];
                (found[row], searching[count % BATCH]) = (cell, row);
                count += usize::from(split.is_in_the_way(cell, hash));
            }
        }
        found.iter_mut().for_each(|cell| *cell = split.number(*cell));
    }

    /// Compares the keys themselves. The rare row that has met another key with its tag searches on alone.
    #[inline(never)]
    fn confirm<K: Key>(&self, keys: &Keys, first: usize, found: &mut [u32], own: impl Iterator<Item = K>) {
        let (words, bytes, mut held) = (&self.held.words[..], &self.held.bytes[..], [0; BATCH]);
        if self.held.has_gaps {
            for (word, &number) in held.iter_mut().zip(&*found) {
                stay_scalar();
                *word = words[select_unpredictable(number == ABSENT, 0, number) as usize];
            }
        } else {
            // Ids that came in order, as from a table sorted by them, need not be read.
            let least = words[0];
            held.iter_mut().zip(&*found).for_each(|(word, &number)| *word = least.wrapping_add(number.into()));
        }
        if K::IS_LONG && bytes.len() > 1 << 18 {
            let touch = |at: u64| bytes.get(at as u32 as usize).map_or(0, |&byte| byte);
            black_box(
                held[..found.len()].iter().fold(0, |all, word| all ^ touch(word >> 32) ^ touch((word >> 32) + word)),
            );
        }
        for (((number, key), &word), row) in found.iter_mut().zip(own).zip(&held).zip(first..) {
            if key.refutes(*number, word, bytes) {
                *number = self.seek_row(keys, row).1;
            }
        }
    }
}

/// Rows that are not `admitted` find nothing.
pub(super) fn forget_others(found: &mut [u32], admitted: Option<&BooleanBuffer>) {
    admitted.into_iter().for_each(|admitted| (!admitted).set_indices().for_each(|row| found[row] = ABSENT));
}

/// 1 for each key that was found; or if `negated`, for each that was not.
pub fn presence(found: &[u32], negated: bool) -> Vec<u8> {
    found.iter().map(|&key| u8::from((key != ABSENT) != negated)).collect()
}
