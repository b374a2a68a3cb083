//! A block as one of its tables sees it: what ties it to the others, and which conditions are about it alone.

use joinscope_sql::ast::{JoinKind, Strictness};

use super::{Block, Form, Operand, Use, plain_type};
use crate::advise::text::contains;

/// A table, as the side that rows of the others are looked up in. Conditions are places in [`Block::conditions`].
pub(in crate::advise) struct Lookup<'b> {
    pub table: usize,
    /// The table whose join it is: this one, or the second if this is the first.
    pub join: usize,
    /// As if the table were on the right.
    pub kind: JoinKind,
    pub strictness: Strictness,
    /// The other tables' halves of the keys, and its own.
    pub probes: Vec<&'b Operand>,
    pub keys: Vec<&'b Operand>,
    /// In ON, about it alone.
    pub own: Vec<usize>,
    /// In WHERE, about it alone.
    pub tests: Vec<usize>,
    /// In ON, not about it.
    pub others: Vec<usize>,
    /// Whether ON says more about it than the keys and `own` do.
    pub has_residual: bool,
    /// `GLOBAL ` if the join is, since an IN in its place must then be too. Else empty.
    pub global: &'static str,
}

/// The conditions that can filter a table before it is joined.
#[derive(Default)]
pub(in crate::advise) struct Sieve {
    pub moved: Vec<usize>,
    /// These stay in WHERE too, and must drop the filler of an unmatched row.
    pub copied: Vec<usize>,
    /// Whether the join picks one row of a key, and WHERE tests the one that it picked.
    pub needs_unique_key: bool,
}

impl Sieve {
    pub fn all(&self) -> Vec<usize> {
        [&self.moved[..], &self.copied].concat()
    }
}

impl Lookup<'_> {
    pub fn is(&self, kind: JoinKind, strictness: Strictness) -> bool {
        (self.kind, self.strictness) == (kind, strictness)
    }

    pub fn filters(&self) -> Vec<usize> {
        [&self.own[..], &self.tests].concat()
    }

    /// If all keys come from one.
    pub fn probing_table(&self) -> Option<usize> {
        Some(self.probes[0].table).filter(|&first| self.probes.iter().all(|probe| probe.table == first))
    }

    pub fn is_keyed_by(&self, columns: &[usize]) -> bool {
        columns.iter().all(|&column| self.keys.iter().any(|key| key.column == Some(column)))
    }

    /// Whether IN finds the same keys equal as the join does.
    pub fn compares_as_a_set(&self) -> bool {
        let is_integer = |name: &str| name.trim_start_matches('U').starts_with("Int");
        self.probes.iter().zip(&self.keys).all(|(probe, key)| {
            let [probe, key] = [probe, key].map(|side| plain_type(&side.data_type));
            (probe == key && !key.contains("Float") && !key.starts_with("Tuple"))
                || (is_integer(probe) && is_integer(key))
        })
    }
}

impl Block<'_> {
    /// `None` for a join without keys.
    pub fn lookup(&self, table: usize) -> Option<Lookup<'_>> {
        let (join, own_side) = (table.max(1), usize::from(table > 0));
        let joined = &self.tables[join];
        if joined.keys.is_empty() {
            return None;
        }
        let side = |side: usize| joined.keys.iter().map(|key| &key.sides[side]).collect();
        let mut lookup = Lookup {
            table,
            join,
            kind: if table > 0 { joined.kind } else { joined.kind.mirrored() },
            strictness: joined.strictness,
            probes: side(1 - own_side),
            keys: side(own_side),
            global: if joined.join?.is_global { "GLOBAL " } else { "" },
            own: Vec::new(),
            tests: Vec::new(),
            others: Vec::new(),
            has_residual: joined.strictness == Strictness::Asof,
        };
        for (place, condition) in self.conditions.iter().enumerate().filter(|(place, _)| !self.is_key(*place)) {
            let (is_portable, is_own) = (self.is_portable(condition.expr), condition.reads == 1 << table);
            match condition.join {
                None if is_portable && is_own => lookup.tests.push(place),
                Some(at) if at == join && is_portable && is_own => lookup.own.push(place),
                Some(at) if at == join && is_portable && condition.reads & 1 << table == 0 => lookup.others.push(place),
                at => lookup.has_residual |= at == Some(join),
            }
        }
        Some(lookup)
    }

    /// The uses of the table's columns outside its join and the conditions `besides`.
    pub fn readers(&self, lookup: &Lookup, besides: &[usize]) -> Vec<Use> {
        let joined = &self.tables[lookup.join];
        let conditions = joined.keys.iter().filter_map(|key| key.condition).chain(besides.iter().copied());
        let spans: Vec<_> = conditions.map(|place| self.conditions[place].expr.span).chain([joined.span]).collect();
        let is_outside =
            |each: &Use| each.table == lookup.table && !spans.iter().any(|span| contains(*span, each.span));
        self.uses.iter().copied().filter(is_outside).collect()
    }

    /// The other side's column that has the same value as `used` in every matched row.
    pub fn twin<'l>(&self, lookup: &Lookup<'l>, used: &Use) -> Option<&'l Operand> {
        let place = lookup.keys.iter().position(|key| key.column == Some(used.column))?;
        let (probe, (name, data_type)) = (lookup.probes[place], self.column(used.table, used.column));
        let (twin_name, twin_type) = self.column(probe.table, probe.column?);
        let can_stand_in = match used.form {
            Form::Named => true,
            Form::Merged | Form::Using => name == twin_name,
            Form::Listed => false,
        };
        (can_stand_in && plain_type(data_type) == plain_type(twin_type)).then_some(probe)
    }

    /// For a block that [follows its first table](Self::follows_first_table).
    pub fn sieve(&self, table: usize) -> Sieve {
        let (own, mut sieve) = (&self.tables[table], Sieve::default());
        let mut tests = Vec::new();
        for (place, condition) in self.conditions.iter().enumerate() {
            let filters_before = |later: &super::Table| later.is_inner() || later.is_left(Strictness::Semi);
            match condition.join {
                _ if condition.reads != 1 << table || !self.is_portable(condition.expr) => {}
                None => tests.push(place),
                Some(at) if at == table && own.strictness != Strictness::Asof => sieve.moved.push(place),
                Some(at) if own.is_inner() && filters_before(&self.tables[at]) => sieve.moved.push(place),
                Some(_) => {}
            }
        }
        if own.is_inner() {
            sieve.moved.extend(tests);
        } else if sieve.moved.is_empty() && !tests.is_empty() {
            match own.strictness {
                Strictness::Semi => sieve.moved = tests,
                Strictness::All | Strictness::Any => sieve.copied = tests,
                Strictness::Anti | Strictness::Asof => return sieve,
            }
            sieve.needs_unique_key = own.strictness != Strictness::All;
        }
        sieve
    }
}
