//! A comparison or an IN, over a range of one key column.
//!
//! Its constants cut the values into slots: below the first, at it, between it and the next, and so on. All values in a
//! slot pass or fail together, so it is enough to know the slot of each mark.

use super::atom::{Accepts, EQUAL, Operand, UNEQUAL, key_id};
use super::condition::{Chances, EITHER};
use super::marks::{Bounds, End};
use super::monotony::{Direction, apply};
use crate::block::Block;
use crate::column::{Column, Comparator, comparator};
use crate::expr::Expr;
use crate::types::DataType;

/// In the order in which they sort.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Value,
    NotANumber,
    Null,
}

pub(super) struct Slots {
    pub key: usize,
    kinds: Vec<Kind>,
    /// The last kind that the key's type has.
    last_kind: Kind,
    is_float: bool,
    /// `None` where the operand is NULL or NaN.
    of_marks: Vec<Option<usize>>,
    /// For the first three slots. A set's go on alternating.
    accepts: Accepts,
    last: usize,
    falls: bool,
    /// Whether no two values of the key share a constant's slot, as they can through a function.
    tells_values_apart: bool,
    /// For the rows whose key is NULL.
    of_null: Chances,
    stretches: Vec<(Column, Comparator)>,
}

/// A binary search for the first number below `count` that fails `holds`.
pub(super) fn count_while(count: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}

impl Slots {
    pub fn of_comparison(operand: &Operand, constant: &Expr, accepts: Accepts, marks: &Block) -> Option<Self> {
        let outcome = |name| Some(apply(name, &[&operand.function, constant])?.evaluate(marks).ok()?.truths());
        let outcomes = [outcome("less")?, outcome("equals")?, outcome("greater")?];
        let of_marks = (0..marks.rows).map(|mark| outcomes.iter().position(|holds| holds.value(mark))).collect();
        let slots = Self::new(operand, of_marks, accepts, 2, marks)?;
        let (own, other) = (&operand.function.data_type, &constant.data_type);
        let is_blurred =
            (own.scale().is_some() && other.is_float()) || matches!(other.plain(), DataType::FixedString(_));
        Some(Self { tells_values_apart: slots.tells_values_apart && !is_blurred, ..slots })
    }

    pub fn of_set(operand: &Operand, members: &Column, marks: &Block) -> Option<Self> {
        let values = operand.function.evaluate(marks).ok()?;
        let order = comparator(members, &values);
        let slot = |mark| {
            let below = count_while(members.len(), |member| order(member, mark).is_lt());
            2 * below + usize::from(below < members.len() && order(below, mark).is_eq())
        };
        let of_marks = (0..marks.rows).map(|mark| (!values.is_null(mark)).then(|| slot(mark))).collect();
        Self::new(operand, of_marks, EQUAL, 2 * members.len(), marks)
    }

    fn new(
        operand: &Operand,
        of_marks: Vec<Option<usize>>,
        accepts: Accepts,
        last: usize,
        marks: &Block,
    ) -> Option<Self> {
        let key = marks.column(key_id(operand.key));
        let is_float = key.data_type.is_float();
        let floats = is_float.then(|| key.as_floats());
        let kind = |mark| match floats.as_ref().is_some_and(|floats| f64::is_nan(floats[mark])) {
            _ if key.is_null(mark) => Kind::Null,
            true => Kind::NotANumber,
            false => Kind::Value,
        };
        let stretch = |stretch: &Expr| stretch.evaluate(marks).ok().map(|it| (it.clone(), comparator(&it, &it)));
        let is_key = operand.function.as_column().is_some();
        Some(Self {
            key: operand.key,
            kinds: (0..marks.rows).map(kind).collect(),
            last_kind: match (key.data_type.is_nullable(), is_float) {
                (true, _) => Kind::Null,
                (false, true) => Kind::NotANumber,
                (false, false) => Kind::Value,
            },
            is_float,
            of_marks,
            accepts,
            last,
            falls: operand.direction == Direction::Falls,
            tells_values_apart: is_key,
            // To ClickHouse a NULL is unequal to every constant, and a function of it could be anything.
            of_null: if is_key { [accepts == UNEQUAL, accepts == EQUAL] } else { EITHER },
            stretches: operand.stretches.iter().map(stretch).collect::<Option<_>>()?,
        })
    }

    pub fn chances(&self, [low, high]: Bounds) -> Chances {
        let first = low.mark().map_or(Kind::Value, |mark| self.kinds[mark]);
        let last = high.mark().map_or(self.last_kind, |mark| self.kinds[mark]);
        let is_unequal = self.accepts == UNEQUAL;
        let of_kind = |kind| match kind {
            _ if !(first..=last).contains(&kind) => [false, false],
            Kind::Value => self.of_values([low, if last == Kind::Value { high } else { End::Unbounded }]),
            Kind::NotANumber => [self.is_float && is_unequal, self.is_float && !is_unequal],
            Kind::Null => self.of_null,
        };
        let all = [Kind::Value, Kind::NotANumber, Kind::Null].map(of_kind);
        [0, 1].map(|outcome| all.iter().any(|chances| chances[outcome]))
    }

    fn of_values(&self, bounds: Bounds) -> Chances {
        let marks = bounds.map(End::mark);
        let is_monotone = self.stretches.iter().all(|(stretch, order)| {
            marks[0].zip(marks[1]).is_some_and(|(low, high)| !stretch.is_null(low) && order(low, high).is_eq())
        });
        let slot = |end: usize| {
            marks[end].map_or(Some(if self.falls == (end == 0) { self.last } else { 0 }), |mark| self.of_marks[mark])
        };
        let (true, Some(one), Some(other)) = (is_monotone, slot(0), slot(1)) else { return EITHER };
        let steps_in = |end: usize, slot: usize| {
            usize::from(self.tells_values_apart && matches!(bounds[end], End::Inside(_)) && slot % 2 == 1)
        };
        let slots = one.min(other) + steps_in(0, one)..=one.max(other) - steps_in(1, other);
        let accepts = |slot: usize| self.accepts[if self.last > 2 { slot % 2 } else { slot }];
        [true, false].map(|outcome| slots.clone().take(3).any(|slot| accepts(slot) == outcome))
    }
}
