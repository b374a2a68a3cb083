//! Which left row goes with which right row.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;

use crate::table::ABSENT;

/// Row numbers, pair by pair, in the order of the left rows. A number one past a side's last row means filler.
#[derive(Clone, Default)]
pub struct Pairs {
    pub left: Vec<u32>,
    pub right: Vec<u32>,
}

/// Which matches a join returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    All,
    None,
    /// A left row's first.
    FirstOfLeft,
    /// A right row's first.
    FirstOfRight,
    /// A left row's first, unless an earlier left row took it. Only such a match uses its right row up.
    FirstOfBoth,
}

impl Pairs {
    /// Each of `lefts` that is admitted with each of `rights`.
    pub fn crossing(lefts: Range<usize>, admitted: Option<&BooleanBuffer>, rights: &[u32]) -> Self {
        let lefts: Vec<_> = lefts.filter(|&row| admitted.is_none_or(|admitted| admitted.value(row))).collect();
        let mut left = vec![0; lefts.len() * rights.len()];
        left.chunks_mut(rights.len().max(1)).zip(&lefts).for_each(|(pairs, &row)| pairs.fill(row as u32));
        Self { left, right: rights.repeat(lefts.len()) }
    }

    /// Each left row from `row` on with what it `found`, unless that is [`ABSENT`], until there are `most` pairs.
    pub fn of_found(found: &[u32], row: &mut usize, most: usize) -> Self {
        let first = *row;
        let enough = &found[first..found.len().min(first + most)];
        let mut pairs = Self { left: (first as u32..(first + enough.len()) as u32).collect(), right: enough.to_vec() };
        *row += enough.len();
        if enough.contains(&ABSENT) {
            let (lefts, rights) = (&mut pairs.left[..enough.len()], &mut pairs.right[..enough.len()]);
            let (mut count, mut next) = (0, first);
            while count < enough.len() && next < found.len() {
                let right = found[next];
                (lefts[count], rights[count]) = (next as u32, right);
                (count, next) = (count + usize::from(right != ABSENT), next + 1);
            }
            pairs.truncate(count);
            *row = next;
        }
        pairs
    }

    pub fn len(&self) -> usize {
        self.left.len()
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty()
    }

    /// Pairs one left row with each of `rights`.
    pub fn extend(&mut self, left: usize, rights: &[u32]) {
        self.add(left, rights);
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, left: usize, rights: &[u32]) {
        // A call of `memcpy` would cost more than a few pushes.
        if rights.len() > 8 {
            self.left.resize(self.left.len() + rights.len(), left as u32);
            return self.right.extend_from_slice(rights);
        }
        for &right in rights {
            self.left.push(left as u32);
            self.right.push(right);
        }
    }

    pub(crate) fn truncate(&mut self, pairs: usize) {
        self.left.truncate(pairs);
        self.right.truncate(pairs);
    }

    pub fn take(&self, pairs: &[u32]) -> Self {
        let [left, right] =
            [&self.left, &self.right].map(|rows| pairs.iter().map(|&pair| rows[pair as usize]).collect());
        Self { left, right }
    }

    /// The left rows, if they follow one another with no gap and no repeat.
    pub fn left_range(&self) -> Option<Range<usize>> {
        let (&first, &last) = self.left.first().zip(self.left.last())?;
        let range = first as usize..last as usize + 1;
        (range.len() == self.len() && self.has_distinct_lefts()).then_some(range)
    }

    fn has_distinct_lefts(&self) -> bool {
        self.left.iter().zip(&self.left[1..]).fold(u32::MAX, |least, (row, next)| least.min(next - row)) > 0
    }

    /// Keeps the `wanted` matches, and flags their rows. `used` is empty if the join does not care.
    pub fn select(&mut self, wanted: Wanted, matched: &mut [bool], used: &mut [bool]) {
        if matches!(wanted, Wanted::All | Wanted::None) {
            self.left.iter().for_each(|&row| matched[row as usize] = true);
            if !used.is_empty() {
                self.right.iter().for_each(|&row| used[row as usize] = true);
            }
            return self.truncate(if wanted == Wanted::All { self.len() } else { 0 });
        }
        let (lefts, rights, mut kept) = (&mut self.left[..], &mut self.right[..], 0);
        for pair in 0..lefts.len() {
            let (left, right) = (lefts[pair], rights[pair]);
            let mut is_wanted =
                !std::mem::replace(&mut matched[left as usize], true) | (wanted == Wanted::FirstOfRight);
            if let Some(used) = used.get_mut(right as usize) {
                (is_wanted, *used) = (is_wanted & !*used, *used | is_wanted | (wanted != Wanted::FirstOfBoth));
            }
            (lefts[kept], rights[kept]) = (left, right);
            kept += usize::from(is_wanted);
        }
        self.truncate(kept);
    }

    /// Adds a pair with `filler` for each of the `finished` left rows that is not `matched`.
    pub fn fill(&mut self, finished: Range<usize>, matched: &[bool], filler: u32) {
        let (mut unmatched, mut count) = (vec![0; finished.len()], 0);
        for (&matched, row) in matched[finished.clone()].iter().zip(finished.start as u32..) {
            unmatched[count] = row;
            count += usize::from(!matched);
        }
        unmatched.truncate(count);
        if count == 0 {
            return;
        }
        let mut right = vec![filler; self.len() + count];
        let left = match self.left[..] {
            [] => unmatched,
            // Each row comes once, as with a foreign key, so its number is its place.
            [first, ..]
                if right.len() == finished.len() && first as usize >= finished.start && self.has_distinct_lefts() =>
            {
                self.left
                    .iter()
                    .zip(&self.right)
                    .for_each(|(&row, &other)| right[row as usize - finished.start] = other);
                (finished.start as u32..finished.end as u32).collect()
            }
            _ => self.interleave(&unmatched, &mut right),
        };
        *self = Self { left, right };
    }

    /// Returns all left rows in order, and writes the pairs' right rows at their places in `right`.
    fn interleave(&self, unmatched: &[u32], right: &mut [u32]) -> Vec<u32> {
        let (mut pair, mut other) = (0, 0);
        let next = |right: &mut u32| {
            let [paired, alone] =
                [self.left.get(pair), unmatched.get(other)].map(|row| row.map_or(u32::MAX, |&row| row));
            *right = std::hint::select_unpredictable(paired < alone, *self.right.get(pair).unwrap_or(&0), *right);
            (pair, other) = (pair + usize::from(paired < alone), other + usize::from(paired >= alone));
            paired.min(alone)
        };
        right.iter_mut().map(next).collect()
    }
}
