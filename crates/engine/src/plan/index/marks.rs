//! Whether rows whose keys lie between two known ones, the marks, can pass a condition.

use std::cmp::Ordering;

use super::atom::{Atom, Proviso, key_id};
use super::condition::{Chances, Condition, EITHER};
use super::slots::{Slots, count_while};
use crate::block::Block;
use crate::column::{Column, Comparator, comparator};
use crate::error::Result;

/// A condition, ready for some rows of a key.
pub(super) struct Marks {
    condition: Condition<Judge>,
    /// For each key column, between two marks.
    orders: Vec<Comparator>,
    /// For each key column, where it lies if nothing more is known.
    widest: Vec<Bounds>,
    /// What is being asked about.
    bounds: Vec<Bounds>,
}

/// Takes the bounds of each key column.
type Judge = Box<dyn Fn(&[Bounds]) -> Chances>;

#[derive(Clone, Copy)]
pub(super) enum End {
    Unbounded,
    /// At this mark.
    At(usize),
    /// Just inside of it.
    Inside(usize),
}

pub(super) type Bounds = [End; 2];

const ANYTHING: Bounds = [End::Unbounded; 2];

impl End {
    pub fn mark(self) -> Option<usize> {
        match self {
            Self::Unbounded => None,
            Self::At(mark) | Self::Inside(mark) => Some(mark),
        }
    }
}

impl Marks {
    /// `marks` has a column for each of the key's. `extremes` are those of their part.
    pub fn new(condition: &Condition<Atom>, marks: &[Column], extremes: &Block) -> Self {
        let block = Block::new(marks[0].len(), (0..).map(key_id).zip(marks.iter().cloned()).collect());
        Self {
            // A function that fails on a mark says nothing: it may be in a branch that no such row takes.
            condition: condition.map(&|atom| judge(atom, &block, extremes)),
            orders: marks.iter().map(|column| comparator(column, column)).collect(),
            widest: vec![ANYTHING; marks.len()],
            bounds: vec![ANYTHING; marks.len()],
        }
    }

    /// The same for a sorted key, of which the columns with `ends` never leave those two values.
    pub fn within(
        condition: &Condition<Atom>,
        marks: &[Column],
        ends: &[Option<&Column>],
        extremes: &Block,
    ) -> Result<Self> {
        let extend =
            |(marks, ends): (&Column, &Option<&Column>)| Column::concat(&[marks, ends.unwrap_or(&marks.slice(0..2))]);
        let extended = marks.iter().zip(ends).map(extend).collect::<Result<Vec<_>>>()?;
        let added = [0, 1].map(|end| End::At(marks[0].len() + end));
        let widest = ends.iter().map(|ends| ends.map_or(ANYTHING, |_| added)).collect();
        Ok(Self { widest, ..Self::new(condition, &extended, extremes) })
    }

    /// For rows in which each key column is between its values at two marks.
    pub fn may_pass_within(&mut self, least: usize, greatest: usize) -> bool {
        self.bounds.fill([End::At(least), End::At(greatest)]);
        self.may_pass()
    }

    /// For the rows that sort from one mark to another. A later key column is bounded only where the earlier are fixed.
    pub fn may_pass_from(&mut self, first: usize, last: usize) -> bool {
        let shared = self.orders.iter().take_while(|order| order(first, last).is_eq()).count();
        if shared == self.bounds.len() {
            return self.may_pass_within(first, first);
        }
        let mut may_pass_with = |mark, key: usize, bounds| {
            self.bounds[..key].fill([End::At(mark); 2]);
            self.bounds[key..].copy_from_slice(&self.widest[key..]);
            self.bounds[key] = bounds;
            self.condition.chances(&|judge| judge(&self.bounds))[0]
        };
        may_pass_with(first, shared, [End::Inside(first), End::Inside(last)])
            || (shared + 1..self.orders.len()).any(|key| {
                may_pass_with(first, key, [End::Inside(first), self.widest[key][1]])
                    || may_pass_with(last, key, [self.widest[key][0], End::Inside(last)])
            })
            || self.may_pass_within(first, first)
            || self.may_pass_within(last, last)
    }

    fn may_pass(&self) -> bool {
        self.condition.chances(&|judge| judge(&self.bounds))[0]
    }
}

fn judge(atom: &Atom, marks: &Block, extremes: &Block) -> Option<Judge> {
    let slots = match atom {
        Atom::Compare(_, _, _, Some(proviso)) if is_met(proviso, extremes) != Some(true) => return None,
        Atom::Compare(operand, constant, accepts, _) => Slots::of_comparison(operand, constant, *accepts, marks)?,
        Atom::Among(operand, members) => Slots::of_set(operand, members, marks)?,
        Atom::AmongTuples(fields) => return Some(among_tuples(fields, marks)),
        &Atom::IsNull(key) => {
            let column = marks.column(key_id(key)).clone();
            return Some(Box::new(move |bounds| {
                let [low, high] = bounds[key].map(|end| Some(column.is_null(end.mark()?)));
                [high != Some(false) && column.data_type.is_nullable(), low != Some(true)]
            }));
        }
        Atom::Holds(condition) => {
            let outcomes = condition.evaluate(marks).ok().filter(|outcomes| !outcomes.data_type.is_null())?;
            let truths = outcomes.truths();
            return Some(Box::new(move |bounds| {
                bounds[0][0]
                    .mark()
                    .map_or(EITHER, |row| [truths.value(row), !truths.value(row) && !outcomes.is_null(row)])
            }));
        }
        Atom::Waits(_) => return None,
    };
    Some(Box::new(move |bounds| slots.chances(bounds[slots.key])))
}

fn is_met(Proviso { column, constant, stretches }: &Proviso, extremes: &Block) -> Option<bool> {
    let (_, ends) = extremes.columns.iter().find(|(id, _)| id == column)?;
    let values = Column::concat(&[ends, &constant.retyped(&ends.data_type)]).ok()?;
    let block = Block::new(values.len(), vec![(*column, values)]);
    stretches.iter().try_fold(true, |all, stretch| {
        let stretch = stretch.evaluate(&block).ok()?;
        let order = comparator(&stretch, &stretch);
        Some(all && (0..block.rows).all(|row| !stretch.is_null(row) && order(0, row).is_eq()))
    })
}

/// Whether a member sorts between the least and the greatest tuple that the bounds allow.
fn among_tuples(fields: &[(usize, Column)], marks: &Block) -> Judge {
    let orders: Vec<_> =
        fields.iter().map(|(key, field)| (*key, comparator(field, marks.column(key_id(*key))))).collect();
    let members = fields[0].1.len();
    Box::new(move |bounds| {
        let is_beyond = |member, end: usize, outwards: Ordering| {
            let order = |(key, order): &(usize, Comparator)| match bounds[*key][end] {
                End::Unbounded => outwards.reverse(),
                End::At(mark) => order(member, mark),
                End::Inside(mark) => order(member, mark).then(outwards),
            };
            orders.iter().map(order).find(|order| order.is_ne()) == Some(outwards)
        };
        let first = count_while(members, |member| is_beyond(member, 0, Ordering::Less));
        [first < members && !is_beyond(first, 1, Ordering::Greater), true]
    })
}
