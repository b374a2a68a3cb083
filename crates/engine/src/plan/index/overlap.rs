//! Under FINAL a newer version of a row can be in a granule that a skip index rules out, and must still be seen.

use super::question::primary_marks;
use super::{Granules, Indexes, Verdicts};
use crate::column::{Column, SortKey, comparator, sorted_order};
use crate::error::Result;

impl Indexes<'_> {
    /// Takes back what the skip indexes said of each granule whose keys overlap those of one that is read.
    pub(super) fn with_overlaps(&self) -> Result<&[Verdicts]> {
        if let Some(known) = self.with_overlaps.get() {
            return Ok(known);
        }
        let mut parts = self.table.parts.iter().map(|part| self.verdicts(part)).collect::<Result<Vec<_>>>()?;
        let ranks = self.ranks_of_marks(parts.iter().map(|verdicts| verdicts.len() + 1).sum())?;
        let mut rest = &ranks[..];
        let mut granules = Vec::new();
        for verdicts in &mut parts {
            let (own, later) = rest.split_at(verdicts.len() + 1);
            granules.extend(verdicts.iter_mut().zip(own.windows(2)));
            rest = later;
        }
        // For each rank, one past the furthest that is reached by a wanted granule which starts at or before it.
        let mut reach = vec![0; ranks.len()];
        for (_, ends) in granules.iter().filter(|(verdict, _)| verdict.is_none()) {
            reach[ends[0]] = reach[ends[0]].max(ends[1] + 1);
        }
        (1..reach.len()).for_each(|rank| reach[rank] = reach[rank].max(reach[rank - 1]));
        for (verdict, ends) in granules {
            verdict.take_if(|by| self.questions[*by].index.is_skip() && reach[ends[1]] > ends[0]);
        }
        Ok(self.with_overlaps.get_or_init(|| parts))
    }

    /// The marks of all parts, each as its place in the key's order. Equal ones share theirs.
    fn ranks_of_marks(&self, count: usize) -> Result<Vec<usize>> {
        let (table, key, mut ranks) = (self.table, self.table.primary_key(), vec![0; count]);
        if key.is_empty() || count == 0 {
            return Ok(ranks);
        }
        let of_part = |part| primary_marks(key, part, Granules::of(table, part)).map(Column::of_tuples);
        let parts = table.parts.iter().map(of_part).collect::<Result<Vec<_>>>()?;
        let marks = Column::concat(&parts.iter().collect::<Vec<_>>())?;
        let (compare, order) = (comparator(&marks, &marks), sorted_order(&[SortKey::ascending(marks)]));
        for (rank, equal) in order.values().chunk_by(|&a, &b| compare(a as usize, b as usize).is_eq()).enumerate() {
            equal.iter().for_each(|&mark| ranks[mark as usize] = rank);
        }
        Ok(ranks)
    }
}
