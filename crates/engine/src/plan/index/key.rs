//! What a filter says about the columns of a key.

use std::collections::BTreeSet;

use super::atom::{Accepts, Atom, BELOW, COMPARISONS, EQUAL, FROM, Operand, Proviso, UNEQUAL, UP_TO, key_id};
use super::condition::{Condition, as_equal_values_of, as_values_of, converted};
use super::monotony::{Direction, apply, monotone, zero};
use super::prefix::Prefix;
use super::preimage::preimage;
use crate::block::Block;
use crate::column::{Column, SortKey, sorted_order};
use crate::expr::{Expr, ExprKind, Members};
use crate::types::DataType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Knows {
    Ranges,
    /// The one value that a part has.
    Partition,
    /// Every value that there is.
    Values,
}

pub(super) struct Key<'a> {
    pub columns: &'a [Expr],
    pub knows: Knows,
    /// See [`Profile::has_wide_index_analysis`](crate::profile::Profile).
    pub is_wide: bool,
}

type Found = Option<Condition<Atom>>;

impl Key<'_> {
    pub fn condition(&self, filter: &Expr) -> Condition<Atom> {
        Condition::of(filter, &|part| self.computed(part).or_else(|| self.atom(part)))
    }

    fn computed(&self, test: &Expr) -> Found {
        let is_wanted = match self.knows {
            Knows::Ranges => false,
            // 0 and -0 share a partition.
            Knows::Partition => {
                let is_comparison = COMPARISONS.iter().any(|(name, _)| test.as_call(name).is_some());
                (is_comparison || test.as_membership().is_some())
                    && !self.columns.iter().any(|key| key.data_type.is_float())
            }
            Knows::Values => true,
        };
        let of_keys = |part: &Expr| Some(self.itself(self.position(part)?).function);
        let test = (is_wanted && !test.is_deferred() && !test.is_volatile()).then(|| test.replace(&of_keys))?.ok()?;
        let first = test.columns().pop_first()?;
        (first > key_id(self.columns.len())).then_some(Condition::Atom(Atom::Holds(test)))
    }

    fn atom(&self, test: &Expr) -> Found {
        let ExprKind::Call(written) = &*test.kind else {
            return self.is_wide.then(|| self.comparison(test, &zero(), UNEQUAL))?;
        };
        let no_text = || Expr::constant(Column::of_string(""));
        match (&*written.name, written.arguments.as_slice()) {
            (_, [value]) if test.as_membership().is_some() => self.membership(test, value),
            (name, [left, right]) if let Some((_, accepts)) = COMPARISONS.iter().find(|(known, _)| *known == name) => {
                self.comparison(left, right, *accepts).or_else(|| self.comparison(right, left, mirrored(*accepts)))
            }
            // NaN fails a comparison and its opposite alike.
            ("not", [inner]) if !inner.children().iter().any(|side| side.data_type.is_float()) => {
                let (sides, accepts) =
                    COMPARISONS.iter().find_map(|(name, accepts)| Some((inner.as_call(name)?, accepts)))?;
                self.comparison(&sides[0], &sides[1], accepts.map(|holds| !holds))
            }
            ("notLike", [text, pattern]) => Some(self.prefix(text, Prefix::of("like", pattern)?)?.negated()),
            (name @ ("like" | "match" | "startsWith"), [text, pattern]) => {
                self.prefix(text, Prefix::of(name, pattern)?)
            }
            _ if !self.is_wide => None,
            ("isNull", [value]) => Some(Condition::Atom(Atom::IsNull(self.position(value)?))),
            ("isNotNull", [value]) => Some(Condition::Atom(Atom::IsNull(self.position(value)?)).negated()),
            (name @ ("empty" | "notEmpty"), [text]) if *text.data_type.plain() == DataType::String => {
                self.comparison(text, &no_text(), if name == "empty" { EQUAL } else { UNEQUAL })
            }
            ("isNotDistinctFrom", [value, constant]) if !value.data_type.is_float() => {
                Some(Condition::relaxed(self.comparison(value, constant, EQUAL)))
            }
            ("has", [list, value]) if matches!(list.data_type, DataType::Array(_)) => {
                let members = Some(list.as_constant()?.elements().1).filter(|members| members.nulls().is_none())?;
                Some(Condition::relaxed(self.among(value, &members)))
            }
            _ => None,
        }
    }

    fn comparison(&self, value: &Expr, constant: &Expr, accepts: Accepts) -> Found {
        if constant.is_deferred() && constant.columns().is_empty() {
            return self.waiting(value);
        }
        let column = constant.as_constant().filter(|column| !column.is_null(0))?;
        if let (Some(parts), DataType::Tuple(_), EQUAL) = (value.as_call("tuple"), &column.data_type, accepts) {
            let field = |(part, field)| self.atom(&apply("equals", &[part, &Expr::constant(field)])?);
            return Some(Condition::relaxed(parts.iter().zip(column.fields()).filter_map(field)));
        }
        if column.data_type.is_composite() {
            return None;
        }
        let direct =
            self.operand(value).map(|operand| Condition::Atom(Atom::Compare(operand, constant.clone(), accepts, None)));
        let keys = self.keys_computed_from(value).filter(|_| accepts != UNEQUAL && (self.is_wide || direct.is_none()));
        let implied: Vec<_> = keys.filter_map(|key| self.implied_comparison(key, value, column, accepts)).collect();
        let direct = direct.or_else(|| self.within_period(value, column, accepts));
        Some(joined(direct, implied)).filter(|found| !found.atoms().is_empty())
    }

    fn within_period(&self, value: &Expr, constant: &Column, [below, at, above]: Accepts) -> Found {
        let (time, [first, after]) = preimage(value, constant, self.is_wide).filter(|_| !(below && above))?;
        let from = (!below).then(|| self.comparison(time, if at { &first } else { &after }, FROM));
        let until = (!above).then(|| self.comparison(time, if at { &after } else { &first }, BELOW));
        Some(Condition::relaxed([from, until].into_iter().flatten().flatten()))
    }

    /// What follows for a key column that is a function of `value`.
    fn implied_comparison(&self, key: usize, value: &Expr, constant: &Column, [below, _, above]: Accepts) -> Found {
        let constant = as_equal_values_of(&value.data_type, constant).filter(|constant| constant.len() == 1)?;
        let mapped = Expr::constant(self.map(key, value, &constant)?);
        let (accepts, stretches) = match below || above {
            false if self.maps_any_function() => (EQUAL, Vec::new()),
            _ => match self.chain(&self.columns[key], &|inner| inner == value)? {
                (_, Direction::Rises, stretches) => ([below, true, above], stretches),
                (_, Direction::Falls, stretches) => ([above, true, below], stretches),
                (_, Direction::Either, _) => return None,
            },
        };
        let proviso = match stretches.is_empty() {
            true => None,
            false => Some(Proviso { column: value.as_column()?, constant, stretches }),
        };
        Some(Condition::Atom(Atom::Compare(self.itself(key), mapped, accepts, proviso)))
    }

    fn prefix(&self, text: &Expr, prefix: Prefix) -> Found {
        let bound = |bytes: &[u8], accepts| self.comparison(text, &Expr::constant(Column::of_string(bytes)), accepts);
        let from = (*text.data_type.plain() == DataType::String).then(|| bound(&prefix.start, FROM))??;
        let below = prefix.end().map(|end| bound(&end, BELOW).unwrap_or(Condition::Unknown));
        let bounds = [from].into_iter().chain(below);
        Some(if prefix.is_all_it_asks { Condition::And(bounds.collect()) } else { Condition::relaxed(bounds) })
    }

    fn membership(&self, test: &Expr, value: &Expr) -> Found {
        let parts = value.as_call("tuple").unwrap_or(std::slice::from_ref(value));
        // Listing a large set takes time.
        let waiting = parts.iter().find_map(|part| self.waiting(part))?;
        let Some(members) = test.as_membership()?.members() else {
            return (!test.is_runtime_filter()).then_some(waiting);
        };
        match (members, parts) {
            (Members::Only(members), [only]) if members.len() == 1 => self.among(only, &members[0]),
            (Members::AllBut(members), [only]) if members.len() == 1 => Some(self.among(only, &members[0])?.negated()),
            (Members::Only(members), _) if members.len() == parts.len() => {
                let each = parts.iter().zip(&members).filter_map(|(part, members)| self.among(part, members));
                Some(Condition::relaxed(each.chain(self.among_tuples(parts, &members))))
            }
            (Members::Between(ends), _) => {
                let bound = |(end, accepts)| self.comparison(value, &Expr::constant(ends.slice(end..end + 1)), accepts);
                Some(Condition::relaxed([(0, FROM), (1, UP_TO)].into_iter().filter_map(bound)))
            }
            _ => None,
        }
    }

    fn waiting(&self, value: &Expr) -> Found {
        let key = self.operand(value).map(|operand| operand.key).or_else(|| self.keys_computed_from(value).next())?;
        Some(Condition::Atom(Atom::Waits(key)))
    }

    fn among(&self, value: &Expr, members: &Column) -> Found {
        let members = as_values_of(&value.data_type, members)?;
        let atom =
            |operand, members: Column| Some(Condition::Atom(Atom::Among(operand, sorted(vec![members])?.remove(0))));
        let keys = self.keys_computed_from(value).filter(|_| self.maps_any_function());
        let implied = keys.filter_map(|key| atom(self.itself(key), self.map(key, value, &members)?)).collect();
        Some(joined(self.operand(value).and_then(|operand| atom(operand, members.clone())), implied))
    }

    fn among_tuples(&self, parts: &[Expr], members: &[Column]) -> Found {
        let field = |(key, column): (usize, &Expr)| {
            parts.iter().zip(members).find_map(|(part, members)| {
                let is_computed = self.maps_any_function() && self.keys_computed_from(part).any(|each| each == key);
                let (values, possible) =
                    (part == column || is_computed).then(|| converted(&part.data_type, members))??;
                Some((key, (if is_computed { self.map(key, part, &values)? } else { values }, possible)))
            })
        };
        let (keys, fields): (Vec<_>, Vec<_>) = self.columns.iter().enumerate().filter_map(field).unzip();
        let possible = fields.iter().map(|(_, possible)| possible.clone()).reduce(|all, each| &all & &each)?;
        let fields = fields.iter().map(|(values, _)| values.filter(&possible).ok()).collect::<Option<_>>()?;
        Some(Condition::Atom(Atom::AmongTuples(keys.into_iter().zip(sorted(fields)?).collect())))
    }

    fn maps_any_function(&self) -> bool {
        self.is_wide || self.knows == Knows::Partition
    }

    fn position(&self, value: &Expr) -> Option<usize> {
        self.columns.iter().position(|key| key == value)
    }

    fn itself(&self, key: usize) -> Operand {
        let function = Expr::column(key_id(key), self.columns[key].data_type.clone());
        Operand { key, function, direction: Direction::Rises, stretches: Vec::new() }
    }

    /// Goes down through monotone functions, to what `is_end` holds for.
    fn chain<'e>(
        &self,
        mut inner: &'e Expr,
        is_end: &dyn Fn(&Expr) -> bool,
    ) -> Option<(&'e Expr, Direction, Vec<Expr>)> {
        let (mut direction, mut stretches) = (Direction::Rises, Vec::new());
        while !is_end(inner) {
            let step = monotone(inner, self.is_wide)?;
            (inner, direction) = (step.argument, direction.after(step.direction));
            stretches.extend(step.stretches);
        }
        Some((inner, direction, stretches))
    }

    fn operand(&self, value: &Expr) -> Option<Operand> {
        let (inner, direction, stretches) = self.chain(value, &|inner| self.position(inner).is_some())?;
        let Operand { key, function: column, .. } = self.itself(self.position(inner)?);
        let of_key = |expr: &Expr| expr.replace(&|part| (part == inner).then(|| column.clone())).ok();
        let stretches = stretches.iter().map(of_key).collect::<Option<_>>()?;
        Some(Operand { key, function: of_key(value)?, direction, stretches })
    }

    /// The key columns that are functions of `value` alone, as `toDate(time)` is of `time`.
    fn keys_computed_from(&self, value: &Expr) -> impl Iterator<Item = usize> {
        let is_computed = move |&key: &usize| self.columns[key] != *value && self.in_terms_of(key, value).is_some();
        (0..self.columns.len()).filter(|_| self.knows != Knows::Values).filter(is_computed)
    }

    fn in_terms_of(&self, key: usize, value: &Expr) -> Option<Expr> {
        let column = || Expr::column(key_id(0), value.data_type.clone());
        let function = self.columns[key].replace(&|part| (part == value && part.as_constant().is_none()).then(column));
        function.ok().filter(|function| function.columns() == BTreeSet::from([key_id(0)]))
    }

    /// What the key column is where `value` is each of `values`.
    fn map(&self, key: usize, value: &Expr, values: &Column) -> Option<Column> {
        let block = Block::new(values.len(), vec![(key_id(0), values.clone())]);
        let mapped = self.in_terms_of(key, value)?.evaluate(&block).ok()?;
        Some(mapped).filter(|it| it.nulls().is_none() && !it.data_type.is_float() && !it.data_type.is_composite())
    }
}

/// `implied` hold wherever `direct` does, so they can only add to what it rules out.
fn joined(direct: Found, implied: Vec<Condition<Atom>>) -> Condition<Atom> {
    match direct {
        Some(direct) if implied.is_empty() => direct,
        direct => Condition::relaxed(direct.into_iter().chain(implied)),
    }
}

fn mirrored([below, at, above]: Accepts) -> Accepts {
    [above, at, below]
}

fn sorted(fields: Vec<Column>) -> Option<Vec<Column>> {
    let order = sorted_order(&fields.iter().cloned().map(SortKey::ascending).collect::<Vec<_>>());
    fields.iter().map(|field| field.take(&order).ok()).collect()
}
