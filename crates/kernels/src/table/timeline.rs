//! ASOF on integer times: a binary search in each key's list, which a batch of rows makes in step.

use std::hint::select_unpredictable;

use super::{ABSENT, RowLists};

const BATCH: usize = 256;

/// The time of each row in a table's lists, which are sorted by it.
pub struct Timeline(Vec<u64>);

impl Timeline {
    pub fn new(lists: &RowLists, times: &[u64]) -> Self {
        // The last one is read for an empty list.
        Self(lists.all().iter().map(|&row| times[row as usize]).chain([0]).collect())
    }

    /// For each left row, the nearest row of the key that it `found`, or [`ABSENT`].
    pub fn nearest(
        &self,
        lists: &RowLists,
        found: &[u32],
        times: &[u64],
        looks_back: bool,
        or_equal: bool,
    ) -> Vec<u32> {
        // An equal row is put on the side that is allowed to have it.
        let is_before = |at: u32, time: u64| {
            let own = self.0[at as usize];
            (own < time) | ((own == time) & (looks_back == or_equal))
        };
        let (rows, mut nearest) = (lists.all(), Vec::with_capacity(found.len()));
        for (keys, times) in found.chunks(BATCH).zip(times.chunks(BATCH)) {
            let lists: Vec<_> = keys.iter().map(|&key| lists.place(key)).collect();
            let mut ranges: Vec<_> = lists.iter().map(|&[start, end]| (start, end - start)).collect();
            let longest = ranges.iter().fold(0, |longest, &(_, length)| longest.max(length));
            for _ in 0..longest.next_power_of_two().ilog2() {
                for ((start, length), &time) in ranges.iter_mut().zip(times) {
                    let middle = *start + *length / 2;
                    (*start, *length) =
                        (select_unpredictable(is_before(middle, time), middle, *start), length.div_ceil(2));
                }
            }
            nearest.extend(lists.iter().zip(ranges).zip(times).map(|((&[start, end], (at, _)), &time)| {
                let at = (at + u32::from(is_before(at, time))).wrapping_sub(looks_back.into());
                if (start..end).contains(&at) { rows[at as usize] } else { ABSENT }
            }));
        }
        nearest
    }
}
