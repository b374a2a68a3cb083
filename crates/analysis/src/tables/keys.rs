//! The query's join keys, and the table in which each is unique.

use joinscope_trace::SortFew;
use joinscope_trace::tables::Section;

use super::form::{Form, Question};
use super::guesses::{is_named_after, is_own_id};
use super::kind::Kind;
use super::schema::{Column, ColumnId, Schema};
use super::usage::{Pair, Usage};

/// A table needs this much evidence to be taken for a key's parent.
const MIN_SCORE: i32 = 4;
const NO_PARENT: &str = "none: it repeats in each";

/// Columns that the query equates, directly or through others. They draw on one list of values.
pub(super) struct Domain {
    pub columns: Vec<ColumnId>,
    /// The one whose type the values have.
    pub leader: ColumnId,
    pub column: Column,
}

/// One or more domains that tables are joined on together.
pub(super) struct Key {
    pub domains: Vec<usize>,
    pub members: Vec<Member>,
    /// The member in which it is unique. Without one, all are children of a parent that is not there.
    pub parent: Option<usize>,
    pub label: String,
    /// As in ASOF.
    pub repeats: bool,
}

pub(super) struct Member {
    pub table: usize,
    /// One for each of the key's domains.
    pub columns: Vec<ColumnId>,
    pub label: String,
    /// Whether the query has a use for its rows that match nothing.
    pub keeps_unmatched: bool,
    /// Whether its engine keeps one row for each key.
    pub is_unique: bool,
}

pub(super) struct Keys {
    pub domains: Vec<Domain>,
    /// The widest first.
    pub keys: Vec<Key>,
}

impl Key {
    pub fn parent(&self) -> Option<&Member> {
        self.parent.map(|place| &self.members[place])
    }

    pub fn children(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().enumerate().filter(|(place, _)| Some(*place) != self.parent).map(|(_, member)| member)
    }

    /// The line of the form that has the figures of `child`.
    pub fn subject<'a>(&'a self, child: &'a Member) -> &'a str {
        if self.children().count() == 1 { &self.label } else { &child.label }
    }

    fn add(&mut self, pairs: &[(usize, Pair)], side: usize, schema: &Schema) {
        let columns: Vec<_> = pairs.iter().map(|(_, pair)| pair.columns()[side]).collect();
        let keeps_unmatched = pairs.iter().any(|(_, pair)| pair.keeps_unmatched[side]);
        if let Some(known) = self.members.iter_mut().find(|member| member.columns == columns) {
            return known.keeps_unmatched |= keeps_unmatched;
        }
        let names: Vec<_> = columns.iter().map(|&id| schema.column(id).name.as_str()).collect();
        let label = match columns[..] {
            [only] => schema.label(only),
            _ => format!("{}.({})", schema.tables[columns[0].0].label, names.join(", ")),
        };
        let table = &schema.tables[columns[0].0];
        let is_unique = (table.merges() || table.layout.is_some()) && covers_sorting_key(&columns, schema);
        self.members.push(Member { table: columns[0].0, columns, label, keeps_unmatched, is_unique });
    }

    fn score(&self, member: &Member, schema: &Schema) -> i32 {
        let table = &schema.tables[member.table];
        let is_in_key = |place: usize| member.columns.contains(&(member.table, place));
        let own_ids = || (0..table.columns.len()).filter(|&place| is_own_id(&table.columns[place], table));
        let mut others = self.members.iter().filter(|other| other.table != member.table).flat_map(|it| &it.columns);
        let evidence = [
            (table.layout.is_some(), 20),
            (member.is_unique, 6),
            (covers_sorting_key(&member.columns, schema), 4),
            (own_ids().any(is_in_key), 8),
            (own_ids().count() > 0 && !own_ids().any(is_in_key), -3),
            (others.any(|&id| is_named_after(&schema.column(id).name, table)), 6),
            (table.storage.partition_key.is_none(), 1),
        ];
        evidence.into_iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum()
    }

    fn choose_parent(&mut self, schema: &Schema, form: &mut Form<'_>) {
        let mut choices: Vec<_> = self.members.iter().map(|member| member.label.clone()).collect();
        self.label = choices.join(" = ");
        let scores = self.members.iter().map(|member| self.score(member, schema)).zip(0..);
        // Tables of events are often sorted alike, which says nothing about either.
        let is_clear = |score| score > MIN_SCORE + 1 || scores.clone().filter(|&(it, _)| it >= MIN_SCORE).count() == 1;
        let best = scores.clone().max().filter(|&(score, _)| score >= MIN_SCORE && is_clear(score) && !self.repeats);
        let guess = best.map_or(choices.len(), |(_, place)| place);
        choices.push(NO_PARENT.to_owned());
        let id = format!("{}: unique in", self.label);
        let question = Question { id, section: Section::Joins, subject: &self.label, label: "Unique in" };
        self.parent = Some(form.choice(question, choices, guess)).filter(|&place| place < self.members.len());
    }
}

impl Keys {
    pub fn of(usage: &Usage, schema: &Schema, form: &mut Form<'_>) -> Self {
        let joins = usage.joins();
        let mut found = Self { domains: domains(&joins.concat(), schema), keys: Vec::new() };
        for join in joins {
            let in_domain = |pair: Pair| Some((found.domain_of(pair.columns()[0])?, pair));
            let mut pairs: Vec<(usize, Pair)> = Vec::new();
            for (domain, pair) in join.into_iter().filter_map(in_domain).collect::<Vec<_>>() {
                match pairs.binary_search_by_key(&domain, |(known, _)| *known) {
                    Err(place) => pairs.insert(place, (domain, pair)),
                    // As in `u.id = t.sender OR u.id = t.receiver`.
                    Ok(_) => found.add(&[(domain, pair)], schema),
                }
            }
            found.add(&pairs, schema);
        }
        found.keys.iter_mut().for_each(|key| key.choose_parent(schema, form));
        found.keys.sort_few_by_key(|key| std::cmp::Reverse(key.domains.len()));
        found
    }

    fn add(&mut self, pairs: &[(usize, Pair)], schema: &Schema) {
        let domains: Vec<_> = pairs.iter().map(|(domain, _)| *domain).collect();
        let place = self.keys.iter().position(|key| key.domains == domains).unwrap_or_else(|| {
            self.keys.push(Key { domains, members: Vec::new(), parent: None, label: String::new(), repeats: false });
            self.keys.len() - 1
        });
        let key = &mut self.keys[place];
        key.repeats |= pairs.iter().any(|(_, pair)| pair.repeats);
        (0..2).for_each(|side| key.add(pairs, side, schema));
    }

    pub fn domain_of(&self, column: ColumnId) -> Option<usize> {
        self.domains.iter().position(|domain| domain.columns.contains(&column))
    }

    /// The key that is this domain alone.
    pub fn single(&self, domain: usize) -> Option<usize> {
        self.keys.iter().position(|key| key.domains == [domain])
    }
}

fn covers_sorting_key(columns: &[ColumnId], schema: &Schema) -> bool {
    let (place, table) = (columns[0].0, &schema.tables[columns[0].0]);
    let sorted_by: Vec<_> = table.storage.sorting_key.iter().flat_map(|part| table.columns_in(part)).collect();
    !sorted_by.is_empty() && sorted_by.iter().all(|&column| columns.contains(&(place, column)))
}

fn domains(pairs: &[Pair], schema: &Schema) -> Vec<Domain> {
    let mut sets: Vec<Vec<ColumnId>> = Vec::new();
    for pair in pairs {
        let mut set: Vec<_> =
            sets.extract_if(.., |set| pair.columns().iter().any(|id| set.contains(id))).flatten().collect();
        for id in pair.columns() {
            if !set.contains(&id) {
                set.push(id);
            }
        }
        sets.push(set);
    }
    sets.sort_few_by_key(|set| set.iter().min().copied());
    let domain = |columns: Vec<ColumnId>| {
        // Every value of the narrowest type can be written in the others, if only as a string.
        let width = |&id: &ColumnId| (schema.column(id).kind == Kind::Text(None), schema.column(id).kind.capacity(0));
        let leader = columns.iter().copied().min_by_key(width).unwrap_or_default();
        let mut column = Column { is_nullable: false, ..schema.column(leader).clone() };
        if column.kind == Kind::Time && pairs.iter().any(|it| it.is_wrapped && it.columns().contains(&leader)) {
            (column.kind, column.data_type) = (Kind::Date, "Date".to_owned());
        }
        Domain { columns, leader, column }
    };
    sets.into_iter().map(domain).collect()
}
