//! Aggregates that pick one row of each group: min, max, any, anyLast, argMin and argMax.

use std::cmp::Ordering;

use arrow_array::UInt32Array;
use joinscope_kernels::strings::best_row;
use joinscope_kernels::{groups, sort};

use super::accumulator::{Accumulator, Growth, Targets, flatten};
use super::{ABSENT, Function, Recipe, plain};
use crate::column::{Column, offsets, ranking};
use crate::error::Result;
use crate::types::{DataType, Layout};

pub(super) const FUNCTIONS: &[Function] = &[
    plain(&["min", "MIN"], 1..=1, |call| Ok(pick(&call.types, Rule::Best(Ordering::Less)))),
    plain(&["max", "MAX"], 1..=1, |call| Ok(pick(&call.types, Rule::Best(Ordering::Greater)))),
    plain(&["argMin", "MIN_BY"], 2..=2, |call| Ok(pick(&call.types, Rule::Best(Ordering::Less)))),
    plain(&["argMax", "MAX_BY"], 2..=2, |call| Ok(pick(&call.types, Rule::Best(Ordering::Greater)))),
    plain(&["any", "ANY_VALUE", "FIRST_VALUE"], 1..=1, |call| Ok(pick(&call.types, Rule::First))),
    plain(&["anyLast", "LAST_VALUE"], 1..=1, |call| Ok(pick(&call.types, Rule::Last))),
];

const TEXT_STATE_BYTES: u64 = 64;
/// A longer string gets a buffer in the arena, and a new one whenever it outgrows that.
const INLINE_TEXT_BYTES: usize = 48;

#[derive(Clone, Copy)]
enum Rule {
    First,
    Last,
    /// How a better row's last argument compares with the best so far.
    Best(Ordering),
}

/// What an aggregate of a NULL literal comes to.
pub(super) fn nothing() -> Recipe {
    pick(&[DataType::Nothing], Rule::First)
}

fn pick(types: &[DataType], rule: Rule) -> Recipe {
    // A number comes with a flag, which is padded to its width.
    let state_bytes = |each: &DataType| match each.layout() {
        Layout::Fixed(number) => 2 * number.width() as u64,
        _ => TEXT_STATE_BYTES,
    };
    let none: Vec<_> = types.iter().map(|each| Column::defaults(each, 0)).collect();
    Recipe::new(types[0].clone(), types.iter().map(state_bytes).sum(), move || Pick {
        rule,
        groups: Vec::new(),
        pieces: vec![none.clone()],
        winners: Vec::new(),
        records: Vec::new(),
        buffer_bytes: Vec::new(),
        arena_bytes: 0,
    })
}

/// Keeps each block's winners, and now and then plays them off against each other. That works for any type, at a cost
/// in proportion to the rows and not to the groups.
struct Pick {
    rule: Rule,
    groups: Vec<u32>,
    /// The arguments of the rows in `groups`, in pieces.
    pieces: Vec<Vec<Column>>,
    /// For each group, its best row of the block in hand. All `ABSENT` between blocks.
    winners: Vec<u32>,
    /// For each group, its best score so far. Most rows fall short of it, and are never copied.
    records: Vec<Option<u64>>,
    /// For each group, once any has had a long string.
    buffer_bytes: Vec<usize>,
    arena_bytes: u64,
}

impl Pick {
    /// The rows that beat all earlier ones of their group in this block, where there is a quick way to tell.
    fn record_breakers(&mut self, groups: &[u32], ranked: &Column) -> Option<Vec<u32>> {
        let scores = match self.rule {
            Rule::Best(wanted) if self.records.len() == 1 && ranked.data_type.is_text() && ranked.nulls().is_none() => {
                return Some(best_row(ranked.strings(), wanted).into_iter().map(|row| row as u32).collect());
            }
            Rule::First => vec![0; groups.len()],
            Rule::Last => return None,
            Rule::Best(wanted) => scores(ranked, wanted)?,
        };
        Some(groups::record_breakers(&mut self.records, groups, &scores))
    }

    /// `breakers` narrows the contest to some rows, each of which beats those of its group before it.
    fn keep_winners(&mut self, groups: &[u32], arguments: &[Column], breakers: Option<Vec<u32>>) -> Result<()> {
        let (ranked, first_new) = (&arguments[arguments.len() - 1], self.groups.len());
        let all = 0..groups.len() as u32;
        match (breakers, self.rule) {
            (Some(rows), _) => self.compete(groups, rows.into_iter(), |_, _| true),
            (None, Rule::First) => self.compete(groups, all, |_, _| false),
            (None, Rule::Last) => self.compete(groups, all, |_, _| true),
            (None, Rule::Best(wanted)) => {
                let order = ranking(ranked, wanted);
                self.compete(groups, all, |row, winner| order(row, winner) == wanted);
            }
        }
        let take_winner = |&group: &u32| std::mem::replace(&mut self.winners[group as usize], ABSENT);
        let rows = UInt32Array::from(self.groups[first_new..].iter().map(take_winner).collect::<Vec<_>>());
        let piece = arguments.iter().map(|argument| argument.take(&rows)).collect::<Result<Vec<_>>>()?;
        self.weigh(first_new, &piece[0]);
        self.pieces.push(piece);
        Ok(())
    }

    fn weigh(&mut self, first_new: usize, picked: &Column) {
        if !picked.data_type.is_text() {
            return;
        }
        let lengths = self.groups[first_new..].iter().zip(picked.strings().offsets().lengths());
        for (&group, length) in lengths.filter(|&(_, length)| length > INLINE_TEXT_BYTES) {
            self.buffer_bytes.resize(self.winners.len(), 0);
            let buffer = &mut self.buffer_bytes[group as usize];
            if length > *buffer {
                *buffer = length.next_power_of_two();
                self.arena_bytes += *buffer as u64;
            }
        }
    }

    fn compete(&mut self, groups: &[u32], rows: impl Iterator<Item = u32>, beats: impl Fn(usize, usize) -> bool) {
        for row in rows {
            let group = groups[row as usize];
            let winner = &mut self.winners[group as usize];
            if *winner == ABSENT {
                self.groups.push(group);
                *winner = row;
            } else if beats(row as usize, *winner as usize) {
                *winner = row;
            }
        }
    }

    /// Leaves one piece, with at most one row for each group.
    fn play_off(&mut self) -> Result<()> {
        let (groups, pieces) = (std::mem::take(&mut self.groups), std::mem::take(&mut self.pieces));
        let argument = |index: usize| Column::concat(&pieces.iter().map(|piece| &piece[index]).collect::<Vec<_>>());
        self.keep_winners(&groups, &(0..pieces[0].len()).map(argument).collect::<Result<Vec<_>>>()?, None)
    }

    /// For each group, its row in the one piece, or `ABSENT`.
    fn final_rows(&mut self) -> Result<Vec<u32>> {
        self.play_off()?;
        let mut rows = self.winners.clone();
        self.groups.iter().zip(0..).for_each(|(&group, row)| rows[group as usize] = row);
        Ok(rows)
    }
}

/// Words that are greater for better values, where the type fits in one. NaN always loses.
fn scores(column: &Column, wanted: Ordering) -> Option<Vec<u64>> {
    const SIGN: u64 = 1 << 63;
    let Layout::Fixed(number) = column.data_type.layout() else { return None };
    let flip = if wanted == Ordering::Less { u64::MAX } else { 0 };
    let of_float = |value: &f64| match (value + 0.0).to_bits() {
        _ if value.is_nan() => 0,
        bits @ ..SIGN => bits ^ SIGN ^ flip,
        bits => !bits ^ flip,
    };
    let sign = if number.is_signed() { SIGN } else { 0 };
    (number.width() <= 8).then(|| match number.is_float() {
        true => column.widened::<f64>().iter().map(of_float).collect(),
        false => sort::flipped(&column.widened(), sign ^ flip),
    })
}

impl Accumulator for Pick {
    fn resize(&mut self, group_count: usize) {
        self.winners.resize(group_count, ABSENT);
        self.records.resize(group_count, None);
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        let groups = targets.groups();
        let breakers = self.record_breakers(&groups, &arguments[arguments.len() - 1]);
        if breakers.as_ref().map_or(groups.len(), Vec::len) > 0 {
            self.keep_winners(&groups, arguments, breakers)?;
        }
        if self.groups.len() > 2 * self.winners.len() { self.play_off() } else { Ok(()) }
    }

    /// An array of the winning row's arguments, which is empty if there is none.
    fn states(&mut self) -> Result<Column> {
        let (mut rows, mut end) = (self.final_rows()?, 0);
        let offsets = offsets(rows.len(), |group| {
            end += usize::from(rows[group] != ABSENT);
            end
        })?;
        rows.retain(|&row| row != ABSENT);
        Ok(Column::of_arrays(offsets, Column::of_tuples(self.pieces[0].clone()).take(&rows.into())?))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        let (groups, rows) = flatten(groups, states);
        self.add(Targets::Each(&groups), &rows.fields())
    }

    fn results(&mut self) -> Result<Column> {
        let rows = self.final_rows()?;
        let picked = &self.pieces[0][0];
        let rows: Vec<_> = rows.into_iter().map(|row| row.min(picked.len() as u32)).collect();
        Column::concat(&[picked, &Column::defaults(&picked.data_type, 1)])?.take(&rows.into())
    }

    fn growth(&self) -> Option<Growth> {
        (self.arena_bytes > 0).then_some(Growth { arena_bytes: self.arena_bytes, heap_bytes: 0 })
    }
}
