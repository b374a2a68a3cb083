//! Where each of the sorted rows stands: its partition, its peers, and its frame.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;
use joinscope_sql::ast::{Bound, Frame};

use crate::column::{SortKey, comparator};

pub(super) struct Places {
    starts_partition: BooleanBuffer,
    starts_peers: BooleanBuffer,
    first_key: Option<SortKey>,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    pub row: usize,
    pub partition: Range<usize>,
    /// The rows of the partition that ORDER BY does not tell from this one.
    pub peers: Range<usize>,
    /// The groups of peers before these in the partition.
    pub groups_before: usize,
}

impl Places {
    pub fn new(rows: usize, partition: &[SortKey], order: &[SortKey]) -> Self {
        let changes = |keys: &[SortKey]| {
            let comparators: Vec<_> = keys.iter().map(|key| comparator(&key.column, &key.column)).collect();
            BooleanBuffer::collect_bool(rows, |row| {
                row == 0 || comparators.iter().any(|compare| compare(row - 1, row).is_ne())
            })
        };
        let starts_partition = changes(partition);
        Self { starts_peers: &starts_partition | &changes(order), starts_partition, first_key: order.first().cloned() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Place> {
        let (mut partition_ends, mut peer_ends) =
            (self.starts_partition.set_indices().skip(1), self.starts_peers.set_indices().skip(1));
        let (rows, mut place) = (self.starts_partition.len(), Place::default());
        (0..rows).map(move |row| {
            place.row = row;
            if row == place.peers.end {
                place.peers = row..peer_ends.next().unwrap_or(rows);
                place.groups_before += 1;
            }
            if row == place.partition.end {
                place.partition = row..partition_ends.next().unwrap_or(rows);
                place.groups_before = 0;
            }
            place.clone()
        })
    }

    /// Each row's frame. Neither end ever moves back.
    pub fn frames(&self, frame: Frame) -> impl Iterator<Item = Range<usize>> {
        let key = self.first_key.as_ref().filter(|_| frame.measures_values());
        let values = key.map_or_else(Vec::new, |key| {
            key.column.widened::<i128>().iter().map(|&value| if key.descending { -value } else { value }).collect()
        });
        self.iter().map(move |Place { row, partition, peers, .. }| {
            // `past` is 1 for the end, which lies after the last row within the bound.
            let position = |bound, past: i64| match bound {
                Bound::First => partition.start,
                Bound::Last => partition.end,
                Bound::Offset(offset) if !frame.is_range => {
                    (row as i64 + offset + past).clamp(partition.start as i64, partition.end as i64) as usize
                }
                Bound::Offset(0) => [peers.start, peers.end][past as usize],
                Bound::Offset(offset) => {
                    let limit = values[row].saturating_add((offset + past).into());
                    partition.start + values[partition.clone()].partition_point(|&value| value < limit)
                }
            };
            position(frame.start, 0)..position(frame.end, 1)
        })
    }
}
