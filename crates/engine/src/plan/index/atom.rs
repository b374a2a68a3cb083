//! The smallest conditions that a key can judge.

use super::monotony::Direction;
use crate::block::ColumnId;
use crate::column::Column;
use crate::expr::Expr;

/// Whether a comparison holds for a value below, at and above its constant.
pub(super) type Accepts = [bool; 3];

pub(super) const EQUAL: Accepts = [false, true, false];
pub(super) const UNEQUAL: Accepts = [true, false, true];
pub(super) const BELOW: Accepts = [true, false, false];
pub(super) const UP_TO: Accepts = [true, true, false];
pub(super) const FROM: Accepts = [false, true, true];

pub(super) const COMPARISONS: &[(&str, Accepts)] = &[
    ("equals", EQUAL),
    ("notEquals", UNEQUAL),
    ("less", BELOW),
    ("lessOrEquals", UP_TO),
    ("greater", [false, false, true]),
    ("greaterOrEquals", FROM),
];

/// Stands for a column of the key in the expressions of an [`Atom`].
pub(super) fn key_id(key: usize) -> ColumnId {
    ColumnId(u32::MAX - key as u32)
}

pub(super) enum Atom {
    /// It counts only for a part that has all of the [`Proviso`]'s column in one stretch.
    Compare(Operand, Expr, Accepts, Option<Proviso>),
    /// The members are sorted, and of the operand's type.
    Among(Operand, Column),
    /// Several key columns, in the key's order, each with its field of the sorted members.
    AmongTuples(Vec<(usize, Column)>),
    IsNull(usize),
    /// Any condition on key columns alone, for rows whose key is known exactly.
    Holds(Expr),
    /// About this key column, once a subquery has run.
    Waits(usize),
}

/// A key column, or a [`Monotone`](super::monotony::Monotone) function of one.
pub(super) struct Operand {
    pub key: usize,
    pub function: Expr,
    pub direction: Direction,
    pub stretches: Vec<Expr>,
}

/// A key that is a function of a column keeps that column's order only within these stretches.
pub(super) struct Proviso {
    pub column: ColumnId,
    pub constant: Column,
    pub stretches: Vec<Expr>,
}

impl Atom {
    pub fn keys(&self) -> Vec<usize> {
        match self {
            Self::Compare(operand, ..) | Self::Among(operand, _) => vec![operand.key],
            Self::AmongTuples(fields) => fields.iter().map(|(key, _)| *key).collect(),
            Self::IsNull(key) | Self::Waits(key) => vec![*key],
            Self::Holds(condition) => condition.columns().iter().map(|id| (u32::MAX - id.0) as usize).collect(),
        }
    }
}
