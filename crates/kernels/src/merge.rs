//! Two cursors over sorted rows. The one at the smaller key moves on, and equal keys are paired.
//!
//! ```text
//! left    1  3  3  7        3 > 2: the right cursor moves on.
//!            ^              3 = 3: the left row meets every right 3, and the left cursor moves on.
//! right   2  3  3  9        The right one stays, since the next left row may be a 3 too.
//!         ^
//! ```

use std::cmp::Ordering;
use std::ops::Range;

use arrow_buffer::BooleanBuffer;

use crate::pairs::Pairs;

/// How a left row's key compares with a right row's.
pub enum Keys<'a> {
    Words(&'a [u64], &'a [u64]),
    Any(&'a dyn Fn(usize, usize) -> Ordering),
}

/// What a left row has met.
pub enum Met {
    /// Nothing, as it cannot match.
    Nothing,
    /// This right row, and so many with the left row's key.
    Row { right: usize, order: Ordering, equal_rows: usize },
}

/// Picks a left row's one match among the right rows with its key.
pub type Picker<'a> = &'a dyn Fn(usize, &[u32]) -> Option<u32>;

/// Each array has the left side's, then the right side's.
pub struct Cursors<'a> {
    pub keys: Keys<'a>,
    pub at: [usize; 2],
    pub rows: [usize; 2],
    /// The rows that can match, unless all can.
    pub admitted: [Option<&'a BooleanBuffer>; 2],
    pub picker: Option<Picker<'a>>,
    pub listener: Option<&'a dyn Fn(usize, Met)>,
    pub run: Run,
}

/// The last run of equal right keys, and those of its rows that can match.
#[derive(Default)]
pub struct Run(Range<usize>, Vec<u32>);

impl Cursors<'_> {
    pub fn is_done(&self) -> bool {
        self.at[0] == self.rows[0] || self.at[1] == self.rows[1]
    }

    /// Moves on until there are about `most` pairs or a cursor runs off its rows. It also counts the comparisons.
    pub fn advance(&mut self, most: usize) -> (Pairs, u64) {
        match (&self.keys, self.listener) {
            (&Keys::Words(left, right), None) => self.advance_by(most, |l, r| left[l].cmp(&right[r]), |_, _| {}),
            (&Keys::Words(left, right), _) => self.advance_by_any(most, &|l, r| left[l].cmp(&right[r])),
            (&Keys::Any(compare), _) => self.advance_by_any(most, compare),
        }
    }

    fn advance_by_any(&mut self, most: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> (Pairs, u64) {
        let listener = self.listener;
        self.advance_by(most, compare, |row, met| listener.map_or((), |tell| tell(row, met)))
    }

    fn advance_by(
        &mut self,
        most: usize,
        compare: impl Fn(usize, usize) -> Ordering,
        tell: impl Fn(usize, Met),
    ) -> (Pairs, u64) {
        let ([mut l, mut r], [left_rows, right_rows]) = (self.at, self.rows);
        let admits = |side: usize, row| self.admitted[side].is_none_or(|admitted| admitted.value(row));
        let Run(mut run, mut eligible) = std::mem::take(&mut self.run);
        let (mut pairs, mut left_steps) = (Pairs::default(), 0);
        'left: while l < left_rows && r < right_rows && pairs.len() < most {
            if !admits(0, l) {
                tell(l, Met::Nothing);
                l += 1;
                continue;
            }
            let mut order = compare(l, r);
            while order.is_gt() {
                tell(l, Met::Row { right: r, order: Ordering::Greater, equal_rows: 0 });
                r += 1;
                if r == right_rows {
                    break 'left;
                }
                order = compare(l, r);
            }
            if order.is_lt() {
                tell(l, Met::Row { right: r, order: Ordering::Less, equal_rows: 0 });
            } else {
                if !run.contains(&r) {
                    run = r..(r + 1..right_rows).find(|&next| compare(l, next).is_ne()).unwrap_or(right_rows);
                    eligible.clear();
                    eligible.extend(run.clone().filter(|&row| admits(1, row)).map(|row| row as u32));
                }
                tell(l, Met::Row { right: r, order: Ordering::Equal, equal_rows: run.len() });
                match self.picker {
                    Some(pick) => pairs.extend(l, pick(l, &eligible).as_slice()),
                    None => pairs.add(l, &eligible),
                }
            }
            (l, left_steps) = (l + 1, left_steps + 1);
        }
        let right_steps = r - self.at[1];
        (self.at, self.run) = ([l, r], Run(run, eligible));
        (pairs, left_steps + right_steps as u64)
    }
}
