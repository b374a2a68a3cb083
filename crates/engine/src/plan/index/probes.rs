//! What a filter asks of a Bloom filter: values of which a granule must hold one.

use super::condition::{Condition, as_equal_values_of, as_values_of};
use super::monotony::apply;
use crate::column::{Column, comparator};
use crate::expr::{Expr, ExprKind, Members};
use crate::storage::bloom_hashes;
use crate::types::DataType;

pub(super) struct Probe {
    /// Its place in the index.
    pub column: usize,
    /// `None` until a subquery has run.
    pub hashes: Option<Vec<u64>>,
}

type Found = Option<Condition<Probe>>;

/// `columns` are those of the index.
pub(super) fn probes(columns: &[Expr], filter: &Expr) -> Condition<Probe> {
    Condition::of(filter, &|test| Columns(columns).probe(test))
}

struct Columns<'a>(&'a [Expr]);

impl Columns<'_> {
    fn probe(&self, test: &Expr) -> Found {
        let ExprKind::Call(written) = &*test.kind else { return None };
        let equality = |left, right| self.equality(left, right).or_else(|| self.equality(right, left));
        match (&*written.name, written.arguments.as_slice()) {
            (_, [value]) if test.as_membership().is_some() => self.membership(test, value),
            ("equals", [left, right]) => equality(left, right),
            ("notEquals", [left, right]) => Some(equality(left, right)?.negated()),
            ("has" | "mapContains" | "mapContainsKey", [map, key]) if map.data_type.key_and_value().is_some() => {
                self.any_of(&apply("mapKeys", &[map])?, key.as_constant()?)
            }
            ("has", [list, value]) => match list.as_constant() {
                Some(list) => self.any_of(value, &list.elements().1),
                None => self.any_of(list, value.as_constant()?),
            },
            ("hasAny", [list, wanted]) => self.any_of(list, &wanted.as_constant()?.elements().1),
            ("hasAll", [list, wanted]) => {
                let wanted = wanted.as_constant()?.elements().1;
                let each = (0..wanted.len()).filter_map(|row| self.any_of(list, &wanted.slice(row..row + 1)));
                Some(Condition::relaxed(each))
            }
            _ => None,
        }
    }

    fn equality(&self, value: &Expr, constant: &Expr) -> Found {
        if constant.is_deferred() && constant.columns().is_empty() {
            return self.probing(value, None);
        }
        let constant = constant.as_constant().filter(|constant| !constant.is_null(0))?;
        if let Some([map, key]) = value.as_call("arrayElement").filter(|it| it[0].data_type.key_and_value().is_some()) {
            // A missing key gives the default.
            let wanted = as_equal_values_of(&value.data_type, constant).filter(|wanted| wanted.len() == 1)?;
            let is_default = comparator(&wanted, &Column::defaults(&wanted.data_type, 1))(0, 0).is_eq();
            let asked = [("mapKeys", key.as_constant()), ("mapValues", Some(&wanted))];
            let each = asked.into_iter().filter_map(|(list, wanted)| self.any_of(&apply(list, &[map])?, wanted?));
            return (!is_default).then(|| Condition::relaxed(each));
        }
        self.probing(value, Some(as_equal_values_of(&value.data_type, constant)?))
    }

    fn membership(&self, test: &Expr, value: &Expr) -> Found {
        let parts = value.as_call("tuple").unwrap_or(std::slice::from_ref(value));
        let waiting = parts.iter().find_map(|part| self.probing(part, None)).filter(|_| !test.is_runtime_filter())?;
        let each = |members: Vec<Column>| {
            let probe =
                |(part, members): (&Expr, &Column)| self.probing(part, Some(as_values_of(&part.data_type, members)?));
            (members.len() == parts.len()).then(|| Condition::relaxed(parts.iter().zip(&members).filter_map(probe)))
        };
        match test.as_membership()?.members() {
            None => Some(waiting),
            Some(Members::Only(members)) => each(members),
            Some(Members::AllBut(members)) => Some(each(members)?.negated()),
            Some(Members::Between(_)) => None,
        }
    }

    /// For an array, among its elements. A NULL can be found there, and a Bloom filter does not hold it.
    fn any_of(&self, indexed: &Expr, wanted: &Column) -> Found {
        let own = if let DataType::Array(element) = &indexed.data_type { element } else { &indexed.data_type };
        let values = wanted.nulls().is_none().then(|| as_values_of(own, wanted))??;
        self.probing(indexed, Some(values))
    }

    fn probing(&self, indexed: &Expr, values: Option<Column>) -> Found {
        let column = self.0.iter().position(|column| column == indexed)?;
        Some(Condition::relaxed([Condition::Atom(Probe { column, hashes: values.as_ref().map(bloom_hashes) })]))
    }
}
