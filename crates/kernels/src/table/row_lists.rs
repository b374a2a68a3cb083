//! The rows of each key, by the key's number.
//!
//! ClickHouse chains them in nodes in an arena. The ledger counts those nodes, and rows come out in their order, but
//! here the lists are laid out flat once the build is over, which is faster to read.

use super::ABSENT;
use crate::pairs::Pairs;

/// A list up to this long is copied along with what follows it, which the next list then overwrites.
const SHORT: usize = 4;

/// How the rows of one key are chained in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListNodes {
    /// The first row stays in the cell, and the others go seven to a 128-byte node.
    AfterFirstRow,
    /// All rows go six to a 64-byte node. The first node holds seven until a second one needs its link.
    AllRows,
}

#[derive(Default)]
pub struct RowLists {
    firsts: Vec<u32>,
    /// Whether any key's first row differs from its number. If none does, `firsts` need not be read.
    is_renumbered: bool,
    /// How many more rows each key has. It ends at the last key that has any.
    more: Vec<u32>,
    most_more: u32,
    /// While building: each of those rows, after its key.
    later_rows: Vec<(u32, u32)>,
    /// Once sealed, if any key has several rows: all lists end to end, and where each starts.
    flat: Vec<u32>,
    starts: Vec<u32>,
}

impl RowLists {
    #[inline]
    pub(super) fn begin(&mut self, row: u32) {
        self.is_renumbered |= row as usize != self.firsts.len();
        self.firsts.push(row);
    }

    #[inline]
    pub(super) fn replace(&mut self, key: u32, row: u32) {
        (self.firsts[key as usize], self.is_renumbered) = (row, true);
    }

    /// Returns how many rows the key now has.
    #[inline]
    pub(super) fn append(&mut self, key: u32, row: u32) -> u32 {
        if key as usize >= self.more.len() {
            self.more.resize(self.firsts.len(), 0);
        }
        self.later_rows.push((key, row));
        let more = &mut self.more[key as usize];
        *more += 1;
        self.most_more = self.most_more.max(*more);
        *more + 1
    }

    pub fn first(&self, key: u32) -> u32 {
        self.firsts[key as usize]
    }

    /// 0 for [`ABSENT`].
    pub fn count(&self, key: u32) -> u32 {
        u32::from(key != ABSENT) + self.more.get(key as usize).unwrap_or(&0)
    }

    pub fn longest(&self) -> u32 {
        u32::from(!self.firsts.is_empty()) + self.most_more
    }

    /// `arrange` gets each list of several rows in the order of arrival.
    pub fn seal(&mut self, arrange: &dyn Fn(&mut [u32])) {
        if self.later_rows.is_empty() {
            return;
        }
        self.flat = vec![0; self.firsts.len() + self.later_rows.len() + SHORT];
        // A key's end is the place of its next row, until it has them all. An empty list after the last stands for any
        // absent key.
        let (mut starts, mut start) = (vec![0; self.firsts.len() + 2], 0);
        for ((&first, end), key) in self.firsts.iter().zip(&mut starts[1..]).zip(0..) {
            (self.flat[start as usize], *end) = (first, start + 1);
            start += self.count(key);
        }
        starts[self.firsts.len() + 1] = start;
        for (key, row) in std::mem::take(&mut self.later_rows) {
            let end = &mut starts[key as usize + 1];
            self.flat[*end as usize] = row;
            *end += 1;
        }
        let lists = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        lists.filter(|list| list.len() > 1).for_each(|list| arrange(&mut self.flat[list]));
        self.starts = starts;
    }

    /// Once sealed: every list, end to end.
    pub(super) fn all(&self) -> &[u32] {
        if self.starts.is_empty() { &self.firsts } else { &self.flat[..self.flat.len() - SHORT] }
    }

    /// Where a key's list is in [`all`](Self::all).
    #[inline]
    pub(super) fn place(&self, key: u32) -> [u32; 2] {
        match key {
            _ if !self.starts.is_empty() => self.span(key),
            ABSENT => [0, 0],
            _ => [key, key + 1],
        }
    }

    #[inline]
    fn span(&self, key: u32) -> [u32; 2] {
        *self.starts[self.firsts.len().min(key as usize)..].first_chunk().expect("the last list has an end too")
    }

    /// Only once sealed.
    pub fn rows(&self, key: u32) -> &[u32] {
        if self.starts.is_empty() {
            return self.firsts.get(key as usize).map_or(&[], std::slice::from_ref);
        }
        let [start, end] = self.span(key);
        &self.flat[start as usize..end as usize]
    }

    /// The first row of each key, or `missing`.
    pub fn first_rows(&self, keys: &[u32], missing: u32) -> Vec<u32> {
        keys.iter().map(|&key| *self.firsts.get(key as usize).unwrap_or(&missing)).collect()
    }

    /// Pairs each left row from `row` on with the rows of the key that it `found`, until there are about `most` pairs.
    pub fn pair(&self, found: &[u32], row: &mut usize, most: usize) -> Pairs {
        if self.starts.is_empty() {
            self.pair_with_one(found, row, most)
        } else {
            self.pair_with_lists(found, row, most)
        }
    }

    fn pair_with_one(&self, found: &[u32], row: &mut usize, most: usize) -> Pairs {
        let mut pairs = Pairs::of_found(found, row, most);
        if self.is_renumbered {
            pairs.right.iter_mut().for_each(|key| *key = self.firsts[*key as usize]);
        }
        pairs
    }

    fn pair_with_lists(&self, found: &[u32], row: &mut usize, most: usize) -> Pairs {
        let (mut spans, mut total) = (Vec::with_capacity(most.min(found.len() - *row)), 0);
        for [start, end] in found[*row..].iter().map(|&key| self.span(key)) {
            spans.push([start, end]);
            total += (end - start) as usize;
            if total >= most {
                break;
            }
        }
        let (mut left, mut right, mut at) = (vec![0; total + SHORT], vec![0; total + SHORT], 0);
        for (&[start, end], row) in spans.iter().zip(*row as u32..) {
            let (list, length) = (&self.flat[start as usize..], (end - start) as usize);
            if length <= SHORT {
                left[at..at + SHORT].copy_from_slice(&[row; SHORT]);
                right[at..at + SHORT].copy_from_slice(&list[..SHORT]);
            } else {
                left[at..at + length].fill(row);
                right[at..at + length].copy_from_slice(&list[..length]);
            }
            at += length;
        }
        *row += spans.len();
        let mut pairs = Pairs { left, right };
        pairs.truncate(total);
        pairs
    }
}

impl ListNodes {
    /// The bytes of the nodes of a key with so many rows.
    #[inline]
    pub fn bytes_for(self, rows: u64) -> u64 {
        match (self, rows) {
            (_, ..=1) => 0,
            (Self::AfterFirstRow, _) => 128 * (rows - 1).div_ceil(7),
            (Self::AllRows, ..=7) => 64,
            (Self::AllRows, _) => 64 * rows.div_ceil(6),
        }
    }

    /// The bytes of the new node that a key needs for its `nth` row, or 0.
    #[inline]
    pub(super) fn new_node_bytes(self, nth: u32) -> u64 {
        match self {
            Self::AfterFirstRow => 128 * u64::from(nth % 7 == 2),
            Self::AllRows => 64 * u64::from((nth == 2) | (nth == 8) | ((nth % 6 == 1) & (nth > 7))),
        }
    }

    /// From the order of arrival to the order of the chain: the first node, then the others from the newest.
    pub fn arrange(self, rows: &mut [u32]) {
        let (first_rows, node_rows) = match self {
            Self::AfterFirstRow => (1, 7),
            Self::AllRows => (6, 6),
        };
        if let Some(later) = rows.get_mut(first_rows..) {
            later.chunks_mut(node_rows).for_each(<[u32]>::reverse);
            later.reverse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_nodes_add_up_to_a_list_s_bytes() {
        for (nodes, rows) in [ListNodes::AfterFirstRow, ListNodes::AllRows]
            .into_iter()
            .flat_map(|nodes| (1..50).map(move |rows| (nodes, rows)))
        {
            assert_eq!((2..=rows).map(|nth| nodes.new_node_bytes(nth)).sum::<u64>(), nodes.bytes_for(rows.into()));
        }
    }

    #[test]
    fn twenty_rows_come_out_in_clickhouse_s_order() {
        for (nodes, runs) in [
            (ListNodes::AfterFirstRow, [0..1, 15..20, 8..15, 1..8]),
            (ListNodes::AllRows, [0..6, 18..20, 12..18, 6..12]),
        ] {
            let mut rows: Vec<u32> = (0..20).collect();
            nodes.arrange(&mut rows);
            assert_eq!(rows, runs.into_iter().flatten().collect::<Vec<_>>());
        }
    }
}
