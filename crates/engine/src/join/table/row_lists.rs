//! The rows of keys that have more than one.
//!
//! ClickHouse chains them in nodes in an arena. The ledger counts those nodes, and rows come out in their order, but
//! here each list is laid out flat once the build is over, which is faster to read.

use super::cells::{Cells, Entry};
use crate::profile::ListNodes;

#[derive(Default)]
pub(super) struct RowLists {
    /// While building: each row that was not the first of its key, after that first row.
    later_rows: Vec<(u32, u32)>,
    /// Once sealed: all lists, end to end. The `head` of an entry with several rows is then an index into this.
    flat: Vec<u32>,
    longest: u32,
}

impl RowLists {
    pub fn append(&mut self, entry: &mut Entry, row: u32) {
        self.later_rows.push((entry.head, row));
        entry.rows += 1;
        self.longest = self.longest.max(entry.rows);
    }

    pub fn longest(&self) -> u32 {
        self.longest
    }

    /// `rows` is one more than the highest row number. `arrange` gets each list in the order of arrival.
    pub fn seal(&mut self, parts: &mut [Cells], rows: usize, arrange: impl Fn(&mut [u32])) {
        if self.later_rows.is_empty() {
            return;
        }
        let in_part = |(part, cells): (usize, &Cells)| {
            cells.occupied().filter(|&index| cells.entry(index).rows > 1).map(|index| (part, index)).collect::<Vec<_>>()
        };
        let lists: Vec<_> = parts.iter().enumerate().flat_map(in_part).collect();
        self.flat = vec![0; self.later_rows.len() + lists.len()];
        // Where the next row of each list goes, by the list's first row.
        let mut cursors = vec![0; rows];
        let mut start = 0;
        for &(part, index) in &lists {
            let entry = parts[part].entry_mut(index);
            (self.flat[start as usize], cursors[entry.head as usize]) = (entry.head, start + 1);
            (entry.head, start) = (start, start + entry.rows);
        }
        for (first, row) in std::mem::take(&mut self.later_rows) {
            self.flat[cursors[first as usize] as usize] = row;
            cursors[first as usize] += 1;
        }
        for Entry { head, rows } in lists.into_iter().map(|(part, index)| parts[part].entry(index)) {
            arrange(&mut self.flat[head as usize..][..rows as usize]);
        }
    }

    /// Only once sealed.
    #[inline]
    pub fn rows<'a>(&'a self, entry: &'a Entry) -> &'a [u32] {
        match entry.rows {
            0 => &[],
            1 => std::slice::from_ref(&entry.head),
            rows => &self.flat[entry.head as usize..][..rows as usize],
        }
    }
}

impl ListNodes {
    /// The bytes of the nodes of a key with so many rows.
    #[inline]
    pub(in crate::join) fn bytes_for(self, rows: u64) -> u64 {
        match (self, rows) {
            (_, ..=1) => 0,
            (Self::AfterFirstRow, _) => 128 * (rows - 1).div_ceil(7),
            (Self::AllRows, ..=7) => 64,
            (Self::AllRows, _) => 64 * rows.div_ceil(6),
        }
    }

    /// The bytes of the node that a key needs for its `nth` row, if it needs a new one.
    pub(super) fn new_node_bytes(self, nth: u32) -> Option<u64> {
        Some(self.bytes_for(nth.into()) - self.bytes_for(u64::from(nth) - 1)).filter(|&bytes| bytes > 0)
    }

    /// From the order of arrival to the order of the chain: the first node, then the others from the newest.
    pub(in crate::join) fn arrange(self, rows: &mut [u32]) {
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
