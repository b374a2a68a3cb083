//! Whether rows whose keys lie between two known ones can pass a condition.
//!
//! The constants of an atom cut the values into slots: below the first, at it, between it and the next, and so on. All
//! values in a slot pass or fail together, so it is enough to know the slot of each mark.

use joinscope_sql::Span;

use super::condition::{Atom, Condition, KEY, Test};
use crate::block::Block;
use crate::column::{Column, Comparator, comparator};
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::call;

/// A condition, ready for some rows of a key.
pub(super) struct Marks {
    condition: Condition<Slots>,
    /// For each key column, between two marks.
    orders: Vec<Comparator>,
}

struct Slots {
    key: usize,
    /// `None` for NULL and NaN, which sort last and pass no comparison.
    of_marks: Vec<Option<usize>>,
    /// For the first three slots. A set's go on alternating.
    accepts: [bool; 3],
    last: usize,
    /// A function can give the same value for a mark and for what comes after it.
    is_key_itself: bool,
    has_missing_values: bool,
    stretches: Vec<(Column, Comparator)>,
}

#[derive(Clone, Copy)]
enum End {
    Unbounded,
    /// At this mark.
    At(usize),
    /// Just inside of it.
    Inside(usize),
}

type Bounds = [End; 2];

const ANYTHING: Bounds = [End::Unbounded; 2];

/// Whether some row could pass, and whether some row could fail.
type Chances = [bool; 2];

impl Marks {
    /// `marks` has a column for each of the key's.
    pub fn new(condition: &Condition<Atom>, marks: &[Column]) -> Self {
        Self {
            condition: with_slots(condition, marks),
            orders: marks.iter().map(|column| comparator(column, column)).collect(),
        }
    }

    /// For rows in which each key column is between its values at two marks.
    pub fn may_pass_within(&self, least: usize, greatest: usize) -> bool {
        self.may_pass(&vec![[End::At(least), End::At(greatest)]; self.orders.len()])
    }

    /// For the rows that sort from one mark to another. A later key column is bounded only where the earlier are fixed.
    pub fn may_pass_from(&self, first: usize, last: usize) -> bool {
        let mut bounds = vec![ANYTHING; self.orders.len()];
        let shared = self.orders.iter().take_while(|order| order(first, last).is_eq()).count();
        bounds[..shared].fill([End::At(first); 2]);
        if shared == bounds.len() {
            return self.may_pass(&bounds);
        }
        bounds[shared] = [End::Inside(first), End::Inside(last)];
        self.may_pass(&bounds)
            || [(0, first), (1, last)].into_iter().any(|(end, mark)| {
                let mut bounds = bounds.clone();
                for key in shared + 1..bounds.len() {
                    bounds[key - 1] = [End::At(mark); 2];
                    bounds[key][end] = End::Inside(mark);
                    if self.may_pass(&bounds) {
                        return true;
                    }
                }
                self.may_pass_within(mark, mark)
            })
    }

    fn may_pass(&self, bounds: &[Bounds]) -> bool {
        chances(&self.condition, bounds)[0]
    }
}

fn with_slots(condition: &Condition<Atom>, marks: &[Column]) -> Condition<Slots> {
    let each = |parts: &[_]| parts.iter().map(|part| with_slots(part, marks)).collect();
    match condition {
        Condition::Unknown => Condition::Unknown,
        Condition::Not(inner) => Condition::Not(Box::new(with_slots(inner, marks))),
        Condition::And(parts) => Condition::And(each(parts)),
        Condition::Or(parts) => Condition::Or(each(parts)),
        // A function that fails on a mark may be in a branch that no such row takes.
        Condition::Atom(atom) => Slots::new(atom, &marks[atom.operand.key]).map_or(Condition::Unknown, Condition::Atom),
    }
}

fn chances(condition: &Condition<Slots>, bounds: &[Bounds]) -> Chances {
    let each = |parts: &[_], start, both: fn(Chances, Chances) -> Chances| {
        parts.iter().map(|part| chances(part, bounds)).fold(start, both)
    };
    match condition {
        Condition::Unknown => [true, true],
        Condition::Not(inner) => {
            let [passes, fails] = chances(inner, bounds);
            [fails, passes]
        }
        Condition::And(parts) => each(parts, [true, false], |all, part| [all[0] && part[0], all[1] || part[1]]),
        Condition::Or(parts) => each(parts, [false, true], |any, part| [any[0] || part[0], any[1] && part[1]]),
        Condition::Atom(slots) => slots.chances(bounds[slots.key]),
    }
}

impl Slots {
    fn new(Atom { operand, test }: &Atom, marks: &Column) -> Result<Self> {
        let block = Block::new(marks.len(), vec![(KEY, marks.clone())]);
        let compare = |name, other: &Expr| {
            call(name, vec![operand.function.clone(), other.clone()], Span::default())?.evaluate(&block)
        };
        let (of_marks, accepts, last) = match test {
            Test::Compare(constant, accepts) => {
                let outcomes =
                    [compare("less", constant)?, compare("equals", constant)?, compare("greater", constant)?]
                        .map(|each| each.truths());
                ((0..block.rows).map(|mark| outcomes.iter().position(|holds| holds.value(mark))).collect(), *accepts, 2)
            }
            Test::Among(members) => {
                let values = operand.function.evaluate(&block)?;
                let (order, places): (_, Vec<_>) = (comparator(members, &values), (0..members.len()).collect());
                let slot = |mark| {
                    let below = places.partition_point(|&member| order(member, mark).is_lt());
                    2 * below + usize::from(below < members.len() && order(below, mark).is_eq())
                };
                (
                    (0..block.rows).map(|mark| (!values.is_null(mark)).then(|| slot(mark))).collect(),
                    [false, true, false],
                    2 * members.len(),
                )
            }
        };
        let stretches = operand
            .stretches
            .iter()
            .map(|stretch| stretch.evaluate(&block).map(|column| (column.clone(), comparator(&column, &column))));
        let data_type = &operand.function.data_type;
        Ok(Self {
            key: operand.key,
            of_marks,
            accepts,
            last,
            is_key_itself: operand.function.as_column().is_some(),
            has_missing_values: data_type.is_nullable() || data_type.is_float(),
            stretches: stretches.collect::<Result<_>>()?,
        })
    }

    fn chances(&self, bounds: Bounds) -> Chances {
        let marks = bounds.map(|end| match end {
            End::Unbounded => None,
            End::At(mark) | End::Inside(mark) => Some(mark),
        });
        let is_rising = self.stretches.iter().all(|(stretch, order)| {
            marks[0].zip(marks[1]).is_some_and(|(low, high)| !stretch.is_null(low) && order(low, high).is_eq())
        });
        let [low, high] = marks.map(|mark| self.of_marks[mark?]);
        // A missing value makes the atom NULL or false, and its negation NULL or true.
        if !is_rising || (marks[0].is_some() && low.is_none()) {
            return [true, true];
        }
        let steps_in =
            |end, slot: usize| usize::from(self.is_key_itself && matches!(end, End::Inside(_)) && slot % 2 == 1);
        let first = low.map_or(0, |slot| slot + steps_in(bounds[0], slot));
        let last = high.map_or(self.last, |slot| slot - steps_in(bounds[1], slot));
        let accepts = |slot: usize| self.accepts[if self.last > 2 { slot % 2 } else { slot }];
        let chances = [true, false].map(|outcome| (first..=last).take(3).any(|slot| accepts(slot) == outcome));
        if self.has_missing_values && high.is_none() {
            [chances[0] || self.accepts == [true, false, true], true]
        } else {
            chances
        }
    }
}
