//! A filter as an index sees it: AND, OR and NOT over the parts that it can judge.

use crate::column::Column;
use crate::expr::{Expr, ExprKind};
use crate::types::DataType;

/// Whether it could be true for some row, and whether it could be false. NULL is neither.
pub(super) type Chances = [bool; 2];

pub(super) const EITHER: Chances = [true, true];

pub(super) enum Condition<A> {
    Unknown,
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Atom(A),
}

impl<A> Condition<A> {
    /// `judge` is asked about each part that is no AND or OR. It may leave a NOT to be taken apart.
    pub fn of(filter: &Expr, judge: &dyn Fn(&Expr) -> Option<Self>) -> Self {
        let each = |parts: &[Expr]| parts.iter().map(|part| Self::of(part, judge)).collect();
        match &*filter.kind {
            ExprKind::Constant(value) if value.data_type.is_null() || !value.truths().value(0) => Self::Or(Vec::new()),
            _ if let Some(parts) = filter.as_call("and") => Self::And(each(parts)),
            _ if let Some(parts) = filter.as_call("or") => Self::Or(each(parts)),
            _ if let Some([inner]) = filter.as_call("not") => {
                judge(filter).unwrap_or_else(|| Self::of(inner, judge).negated())
            }
            _ => judge(filter).unwrap_or(Self::Unknown),
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// For conditions that let more rows pass than the filter does. Nothing follows from their negation.
    pub fn relaxed(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::And(parts.into_iter().chain([Self::Unknown]).collect())
    }

    /// Whether it can ever rule rows out.
    pub fn is_useful(&self) -> bool {
        !self.chances(&|_| [false, false])[0]
    }

    pub fn atoms(&self) -> Vec<&A> {
        match self {
            Self::Unknown => Vec::new(),
            Self::Not(inner) => inner.atoms(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::atoms).collect(),
            Self::Atom(atom) => vec![atom],
        }
    }

    pub fn map<'a, B>(&'a self, convert: &dyn Fn(&'a A) -> Option<B>) -> Condition<B> {
        let each = |parts: &'a [Self]| parts.iter().map(|part| part.map(convert)).collect();
        match self {
            Self::Unknown => Condition::Unknown,
            Self::Not(inner) => inner.map(convert).negated(),
            Self::And(parts) => Condition::And(each(parts)),
            Self::Or(parts) => Condition::Or(each(parts)),
            Self::Atom(atom) => convert(atom).map_or(Condition::Unknown, Condition::Atom),
        }
    }

    pub fn chances(&self, of_atom: &impl Fn(&A) -> Chances) -> Chances {
        let each = |parts: &[Self], start, both: fn(Chances, Chances) -> Chances| {
            parts.iter().map(|part| part.chances(of_atom)).fold(start, both)
        };
        match self {
            Self::Unknown => EITHER,
            Self::Not(inner) => {
                let [passes, fails] = inner.chances(of_atom);
                [fails, passes]
            }
            Self::And(parts) => each(parts, [true, false], |all, part| [all[0] && part[0], all[1] || part[1]]),
            Self::Or(parts) => each(parts, [false, true], |any, part| [any[0] || part[0], any[1] && part[1]]),
            Self::Atom(atom) => of_atom(atom),
        }
    }
}

/// `members` in the type `own`, and which of them a value of it can equal. `None` where being equal is not the same as
/// having the same bits.
pub(super) fn converted(own: &DataType, members: &Column) -> Option<(Column, arrow_buffer::BooleanBuffer)> {
    let (own, other) = (own.plain(), members.data_type.plain());
    let are_numbers = own.number().is_some() && other.number().is_some() && *own != DataType::Bool;
    if !(own.is_alike(other) || are_numbers) || own.is_composite() {
        return None;
    }
    if (own.is_float() || other.is_float()) && members.as_floats().iter().any(|value| *value == 0.0 || value.is_nan()) {
        return None;
    }
    let (values, is_exact) = members.cast_exactly(own).ok()?;
    Some((values.retyped(own), members.nulls().map_or(is_exact.clone(), |present| &is_exact & present.inner())))
}

/// Those of `members` that a value of the type `own` can equal, in that type.
pub(super) fn as_values_of(own: &DataType, members: &Column) -> Option<Column> {
    let (values, is_possible) = converted(own, members)?;
    values.filter(&is_possible).ok()
}

/// The same for `=`, under which a FixedString equals its text without the padding.
pub(super) fn as_equal_values_of(own: &DataType, constant: &Column) -> Option<Column> {
    match (own.plain(), &constant.data_type) {
        (DataType::FixedString(_), DataType::String) => constant.cast(own.plain()).ok(),
        _ => as_values_of(own, constant),
    }
}
