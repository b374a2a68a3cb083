//! What a filter says about the columns of a key, which is all that an index can use of it.

use joinscope_sql::Span;

use super::monotony::rising;
use crate::block::{Block, ColumnId};
use crate::column::{Column, SortKey, sorted_order};
use crate::expr::{Expr, ExprKind, Members};
use crate::functions::call;
use crate::types::DataType;

/// Stands for a key column in the expressions of an [`Atom`].
pub(super) const KEY: ColumnId = ColumnId(u32::MAX);

/// Each comparison, and whether it holds for a value below, at and above the constant.
const COMPARISONS: &[(&str, [bool; 3])] = &[
    ("equals", [false, true, false]),
    ("notEquals", [true, false, true]),
    ("less", [true, false, false]),
    ("lessOrEquals", [true, true, false]),
    ("greater", [false, false, true]),
    ("greaterOrEquals", [false, true, true]),
];

pub(super) enum Condition<A> {
    Unknown,
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Atom(A),
}

pub(super) struct Atom {
    pub operand: Operand,
    pub test: Test,
}

/// A key column, or a function of one.
pub(super) struct Operand {
    /// Its place in the key.
    pub key: usize,
    pub function: Expr,
    /// See [`Rising`](super::monotony::Rising).
    pub stretches: Vec<Expr>,
}

pub(super) enum Test {
    Compare(Expr, [bool; 3]),
    /// Sorted, and of the operand's type.
    Among(Column),
}

pub(super) struct Key<'a> {
    pub columns: &'a [Expr],
    /// Whether it has one value in all the rows that it describes, as a partition key has. Any function then will do.
    pub is_single_valued: bool,
}

impl<A> Condition<A> {
    pub fn is_useful(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Not(inner) => inner.is_useful(),
            Self::And(parts) => parts.iter().any(Self::is_useful),
            Self::Or(parts) => parts.iter().all(Self::is_useful),
            Self::Atom(_) => true,
        }
    }

    /// For a condition that lets more rows pass than the filter does. Nothing follows from its negation.
    fn relaxed(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::And(parts.into_iter().chain([Self::Unknown]).collect())
    }
}

impl Key<'_> {
    pub fn condition(&self, filter: &Expr) -> Condition<Atom> {
        let ExprKind::Call(written) = &*filter.kind else { return Condition::Unknown };
        let each = || written.arguments.iter().map(|part| self.condition(part)).collect();
        let found = match (&*written.name, written.arguments.as_slice()) {
            ("and", _) => Some(Condition::And(each())),
            ("or", _) => Some(Condition::Or(each())),
            ("not", [inner]) => Some(Condition::Not(Box::new(self.condition(inner)))),
            ("like" | "startsWith", [text, pattern]) => self.prefix(text, pattern, &*written.name == "like"),
            (_, [value]) if filter.as_membership().is_some() => self.membership(filter, value),
            (name, [left, right]) => {
                COMPARISONS.iter().find(|(known, _)| *known == name).and_then(|&(_, [below, at, above])| {
                    self.comparison(left, right, [below, at, above])
                        .or_else(|| self.comparison(right, left, [above, at, below]))
                })
            }
            _ => None,
        };
        found.unwrap_or(Condition::Unknown)
    }

    fn comparison(&self, value: &Expr, constant: &Expr, accepts: [bool; 3]) -> Option<Condition<Atom>> {
        let column = constant.as_constant().filter(|column| !column.is_null(0) && !column.data_type.is_composite())?;
        let direct = self
            .operand(value)
            .map(|operand| Condition::Atom(Atom { operand, test: Test::Compare(constant.clone(), accepts) }));
        let [below, _, above] = accepts;
        let through_keys =
            self.keys_computed_from(value, below || above).filter(|_| !(below && above)).filter_map(|key| {
                let mapped = self.map(key, value, column).filter(|mapped| mapped.len() == 1)?;
                Some(Condition::Atom(Atom {
                    operand: self.itself(key),
                    test: Test::Compare(Expr::constant(mapped), [below, true, above]),
                }))
            });
        direct.or_else(|| Some(Condition::relaxed(through_keys)).filter(Condition::is_useful))
    }

    fn prefix(&self, text: &Expr, pattern: &Expr, is_like: bool) -> Option<Condition<Atom>> {
        let is_string = |expr: &&Expr| *expr.data_type.plain() == DataType::String;
        let pattern =
            Some(pattern).filter(is_string)?.as_constant().filter(|pattern| !pattern.is_null(0))?.strings().value(0);
        let prefix = pattern.split(|byte| is_like && b"%_\\".contains(byte)).next()?;
        let (last, head) = prefix.split_last().filter(|_| is_string(&text))?;
        let bound = |bytes: &[u8], accepts| self.comparison(text, &Expr::constant(Column::of_string(bytes)), accepts);
        let above = last.checked_add(1).and_then(|next| bound(&[head, &[next]].concat(), [true, false, false]));
        Some(Condition::relaxed(bound(prefix, [false, true, true]).into_iter().chain(above)))
    }

    fn membership(&self, test: &Expr, value: &Expr) -> Option<Condition<Atom>> {
        let parts = value.as_call("tuple").unwrap_or(std::slice::from_ref(value));
        // Listing a large set takes time.
        if !parts
            .iter()
            .any(|part| self.operand(part).is_some() || self.keys_computed_from(part, false).next().is_some())
        {
            return None;
        }
        match (test.as_membership()?.members()?, parts) {
            (Members::Only(members), [only]) if members.len() == 1 => self.among(only, &members[0]),
            (Members::AllBut(members), [only]) if members.len() == 1 => {
                Some(Condition::Not(Box::new(self.among(only, &members[0])?)))
            }
            (Members::Only(members), _) if members.len() == parts.len() => Some(Condition::relaxed(
                parts.iter().zip(&members).filter_map(|(part, members)| self.among(part, members)),
            )),
            (Members::Between(ends), _) => {
                let bound = |end: usize| {
                    self.comparison(value, &Expr::constant(ends.slice(end..end + 1)), [end == 1, true, end == 0])
                };
                Some(Condition::relaxed([0, 1].into_iter().filter_map(bound)))
            }
            _ => None,
        }
    }

    fn among(&self, value: &Expr, members: &Column) -> Option<Condition<Atom>> {
        let atom = |operand, members: Column| {
            let sorted = members.take(&sorted_order(&[SortKey::ascending(members.clone())])).ok()?;
            Some(Condition::Atom(Atom { operand, test: Test::Among(sorted) }))
        };
        match self.operand(value) {
            Some(operand) => atom(operand, as_values_of(value, members)?),
            None => Some(Condition::relaxed(
                self.keys_computed_from(value, false)
                    .filter_map(|key| atom(self.itself(key), self.map(key, value, members)?)),
            )),
        }
    }

    fn itself(&self, key: usize) -> Operand {
        Operand { key, function: Expr::column(KEY, self.columns[key].data_type.clone()), stretches: Vec::new() }
    }

    fn operand(&self, value: &Expr) -> Option<Operand> {
        let (mut inner, mut stretches) = (value, Vec::new());
        let key = loop {
            match (self.columns.iter().position(|key| key == inner), rising(inner)) {
                (Some(key), _) => break key,
                _ if self.is_single_valued && !inner.is_deferred() => {
                    inner = inner.children().iter().find(|each| each.as_constant().is_none())?
                }
                (None, rising) => {
                    let rising = rising?;
                    inner = rising.argument;
                    stretches.extend(rising.stretches);
                }
            }
        };
        let column = self.itself(key).function;
        let of_key = |expr: &Expr| expr.replace(&|part| (part == inner).then(|| column.clone())).ok();
        let function =
            of_key(value).filter(|function| function.columns().into_iter().eq([KEY]) && !function.is_volatile())?;
        Some(Operand { key, function, stretches: stretches.iter().map(of_key).collect::<Option<_>>()? })
    }

    /// The key columns that are functions of the column `value` alone, as `toDate(time)` is of `time`.
    fn keys_computed_from(&self, value: &Expr, in_order: bool) -> impl Iterator<Item = usize> {
        let keeps_order = move |key: &Expr| {
            std::iter::successors(Some(key), |each| {
                rising(each).filter(|rising| rising.stretches.is_empty()).map(|rising| rising.argument)
            })
            .any(|inner| inner == value)
        };
        let is_of_value = move |key: &Expr| {
            value.as_column().is_some() && key.columns() == value.columns() && (!in_order || keeps_order(key))
        };
        (0..self.columns.len()).filter(move |&key| is_of_value(&self.columns[key]))
    }

    /// What the key column is where the column `value` is each of `constants`.
    fn map(&self, key: usize, value: &Expr, constants: &Column) -> Option<Column> {
        let values = as_values_of(value, constants)?;
        let mapped = self.columns[key].evaluate(&Block::new(values.len(), vec![(value.as_column()?, values)])).ok()?;
        Some(mapped).filter(|mapped| {
            mapped.nulls().is_none() && !mapped.data_type.is_float() && !mapped.data_type.is_composite()
        })
    }
}

/// Those of `constants` that `value` can equal, in its type. `None` where equality is more than having the same bits.
fn as_values_of(value: &Expr, constants: &Column) -> Option<Column> {
    let (own, other) = (value.data_type.plain(), constants.data_type.plain());
    let are_integers = [own, other].iter().all(|each| each.number().is_some() && !each.is_float());
    let is_finer_time = own.temporal().is_some_and(|time| !time.is_date()) && other.temporal().is_some();
    if !(own == other || are_integers || is_finer_time)
        || own.is_float()
        || own.is_composite()
        || *own == DataType::Bool && own != other
    {
        return None;
    }
    let (converted, is_exact) = constants.cast_exactly(own).ok()?;
    let is_present = call("isNotNull", vec![Expr::column(KEY, constants.data_type.clone())], Span::default()).ok()?;
    let is_present = is_present.evaluate(&Block::new(constants.len(), vec![(KEY, constants.clone())])).ok()?.truths();
    Some(converted.filter(&(&is_exact & &is_present)).ok()?.retyped(own))
}
