//! What a query asks of its tables: the columns that it reads, joins on and filters by, traced back through aliases,
//! subqueries, CTEs and views.

mod conditions;
mod names;
mod relations;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use joinscope_engine::{Error, Result};
use joinscope_sql::ast::Query;

pub(super) use self::names::Names;
use self::relations::Scope;
use self::terms::{Place, Term};
use super::ddl::Name;
use super::schema::{ColumnId, Schema};

/// Stands for the column in a condition's SQL.
pub(super) const COLUMN: &str = "\u{e000}";

/// A test of one column.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub column: ColumnId,
    pub sql: String,
    /// Its constant parts, as SQL.
    pub constants: Vec<String>,
}

/// Two columns that the query equates.
#[derive(Clone)]
pub(super) struct Pair {
    sides: [Place; 2],
    /// Whether the rows of each side that have no match are of interest.
    pub keeps_unmatched: [bool; 2],
    /// Whether both sides are bound to repeat a key, as in ASOF.
    pub repeats: bool,
    /// Whether a function stands around either column.
    pub is_wrapped: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    pub names: Names,
    /// Each after those that it reads.
    pub views: Vec<(Name, String)>,
    pub read: BTreeSet<ColumnId>,
    pub filters: Vec<Condition>,
    /// The strings that a column is compared with outside a filter, as in `countIf`.
    pub mentions: Vec<(ColumnId, String)>,
    /// The conditions that no single column decides.
    pub unshaped: Vec<String>,
    /// The tables that are read with FINAL.
    pub finals: BTreeSet<usize>,
    /// The types of the query's parameters.
    pub parameters: BTreeMap<String, String>,
    pairs: Vec<Pair>,
}

struct Reader<'a> {
    schema: &'a mut Schema,
    usage: Usage,
    /// The first one.
    error: Option<Error>,
    /// The columns of each view that has been met. One that is still being read has none.
    views: Vec<(Name, Vec<(String, Term)>)>,
    relations: usize,
    depth: usize,
}

impl Pair {
    pub fn columns(&self) -> [ColumnId; 2] {
        self.sides.map(|side| side.column)
    }

    fn relations(&self) -> [(usize, usize); 2] {
        self.sides.map(|side| (side.relation, side.column.0))
    }

    fn flipped(&self) -> Self {
        let ([left, right], [keeps_left, keeps_right]) = (self.sides, self.keeps_unmatched);
        Self { sides: [right, left], keeps_unmatched: [keeps_right, keeps_left], ..*self }
    }
}

impl Usage {
    pub fn of(text: &str, queries: &[&Query], schema: &mut Schema) -> Result<Self> {
        let mut reader =
            Reader { schema, usage: Self::default(), error: None, views: Vec::new(), relations: 0, depth: 0 };
        for query in queries {
            let shown = reader.query(query, &Scope::new(text, None));
            reader.usage.read.extend(shown.iter().flat_map(|(_, term)| &term.places).map(|place| place.column));
        }
        reader.error.map_or(Ok(reader.usage), Err)
    }

    /// Whether the form decides the column's values.
    pub fn shapes(&self, column: ColumnId) -> bool {
        self.filters.iter().any(|filter| filter.column == column)
            || self.pairs.iter().any(|pair| pair.columns().contains(&column))
    }

    /// The pairs between each two tables, all the same way round.
    pub fn joins(&self) -> Vec<Vec<Pair>> {
        let mut joins: Vec<Vec<Pair>> = Vec::new();
        for pair in &self.pairs {
            let both = [pair.clone(), pair.flipped()];
            let known = both
                .into_iter()
                .find_map(|pair| Some((joins.iter().position(|join| join[0].relations() == pair.relations())?, pair)));
            match known {
                Some((place, pair)) => joins[place].push(pair),
                None => joins.push(vec![pair.clone()]),
            }
        }
        // In `p.tenant = u.tenant AND p.id = e.product`, after `u.tenant = e.tenant`, both pairs are between p and e.
        for place in (0..joins.len()).rev() {
            if let [lone] = &joins[place][..]
                && let Some((other, pair)) = self.restated(lone, &joins, place)
            {
                joins[other].push(pair);
                joins.remove(place);
            }
        }
        joins
    }

    /// Another join that `lone` is part of, once one of its columns is replaced by an equal one.
    fn restated(&self, lone: &Pair, joins: &[Vec<Pair>], own: usize) -> Option<(usize, Pair)> {
        for lone in [lone.clone(), lone.flipped()] {
            for equal in self.equals(lone.sides[1], lone.sides[0]) {
                let pair = Pair { sides: [lone.sides[0], equal], ..lone };
                for pair in [pair.flipped(), pair] {
                    let found = joins.iter().position(|join| join[0].relations() == pair.relations());
                    if let Some(other) = found.filter(|&other| other != own) {
                        return Some((other, pair));
                    }
                }
            }
        }
        None
    }

    /// The columns that equal `start` by a chain of pairs which does not lead through `avoided`.
    fn equals(&self, start: Place, avoided: Place) -> Vec<Place> {
        let (mut found, mut next) = (vec![avoided, start], 1);
        while let Some(&place) = found.get(next) {
            for [from, to] in self.pairs.iter().flat_map(|pair| [pair.sides, pair.flipped().sides]) {
                found.extend((from == place && !found.contains(&to)).then_some(to));
            }
            next += 1;
        }
        found.split_off(2)
    }
}
