//! Fills the key columns. A key's values are a function of the parent's row number, so a child has only to pick one.

use std::collections::BTreeMap;

use joinscope_trace::tables::Section;

use super::counts::Count;
use super::form::Question;
use super::keys::{Key, Keys, Member};
use super::kind::Kind;
use super::schema::ColumnId;
use super::usage::Condition;
use super::values::{ROW, SLOTS, Unique};
use super::writer::Writer;

/// With no parent, a key is guessed to come this often in the smallest table.
const ROWS_PER_KEY: u64 = 5;

/// How one column of a key follows from the parent's row number.
pub(super) struct Digit {
    /// The place of its value among its domain's, as SQL that has [`ROW`].
    index: String,
    /// The rows after which that comes round, if it does.
    period: Option<String>,
}

impl Writer<'_> {
    pub(super) fn fill_keys(&mut self, keys: &Keys) {
        let parents: Vec<_> = keys.keys.iter().map(|key| self.parents(key, keys)).collect();
        let digits: Vec<_> = keys.keys.iter().map(|key| digits(key, keys, &parents)).collect();
        let mut values = Vec::new();
        for (place, domain) in keys.domains.iter().enumerate() {
            let uses = keys.keys.iter().zip(&digits).zip(&parents).filter_map(|((key, (digits, own)), parents)| {
                let position = key.domains.iter().position(|&each| each == place)?;
                // Where keys repeat anyway, no column need tell them apart if another refers to a table.
                let is_free = key.parent.is_none()
                    && digits.iter().any(|digit| digit.period.is_some())
                    && keys.single(place).is_none();
                Some((*own == position && !is_free, digits[position].period.is_some(), parents.full))
            });
            values.push(match uses.clone().filter(|&(tells_apart, ..)| tells_apart).map(|(.., count)| count).min() {
                Some(count) => self.unique(domain.leader, &domain.columns, &domain.column, count),
                None => {
                    let has_slots = uses.clone().any(|(_, has_period, _)| has_period);
                    Unique {
                        sql: self.repeating(domain.leader, &domain.columns, &domain.column, has_slots),
                        leading: None,
                    }
                }
            });
        }

        let mut indexes: BTreeMap<ColumnId, String> = BTreeMap::new();
        let assign = |indexes: &mut BTreeMap<_, _>, member: &Member, digits: &[Digit], row: &str| {
            for (&id, digit) in member.columns.iter().zip(digits) {
                indexes.entry(id).or_insert_with(|| digit.index.replace(ROW, row));
            }
        };
        for (key, (digits, _)) in keys.keys.iter().zip(&digits) {
            key.parent().into_iter().for_each(|parent| assign(&mut indexes, parent, digits, "number"));
        }
        let mut null_tests = BTreeMap::new();
        for ((key, (digits, _)), parents) in keys.keys.iter().zip(&digits).zip(&parents) {
            for child in key.children() {
                let known =
                    || child.columns.iter().zip(digits).filter_map(|(id, digit)| Some((indexes.get(id)?, digit)));
                let row = match known().find(|(_, digit)| digit.period.is_none()) {
                    // Another key has settled which parent it is.
                    Some((index, _)) => format!("({index})"),
                    None if known().count() == digits.len() => continue,
                    None => {
                        let slot = known().find_map(|(index, digit)| Some((index.clone(), digit.period.clone()?)));
                        let leading = values[key.domains[0]].leading.as_ref().filter(|_| digits.len() == 1);
                        let nullable = child
                            .columns
                            .iter()
                            .find(|id| self.schema.column(**id).is_nullable && !indexes.contains_key(id));
                        let (row, null_test) =
                            self.pick_parent(keys, key, child, parents, slot, leading, nullable.is_some());
                        null_tests.extend(nullable.copied().zip(null_test));
                        row
                    }
                };
                assign(&mut indexes, child, digits, &row);
            }
        }
        for (domain, values) in keys.domains.iter().zip(values) {
            if let Some((conditions, _)) = values.leading.as_ref().filter(|_| domain.column.kind.is_temporal()) {
                let is_asked = |&column: &ColumnId| {
                    let id = self.filter_id(&Condition { column, ..conditions[0].clone() });
                    self.form.fields.iter().any(|field| field.id == id)
                };
                if !domain.columns.iter().any(is_asked) {
                    self.unshaped.push(self.shown(&conditions[0]));
                }
            }
            for id in &domain.columns {
                let Some(index) = indexes.get(id) else { continue };
                let value = values.sql.replace(ROW, index);
                let value = match (&domain.column.kind, &self.schema.column(*id).kind) {
                    (Kind::Date, Kind::Time) => format!("toDateTime({value}) + intHash64(number) % 3600"),
                    (Kind::Text(_), _) => value,
                    (_, Kind::Text(_)) => format!("toString({value})"),
                    _ => value,
                };
                let value = null_tests.get(id).map_or(value.clone(), |test| format!("if({test}, NULL, {value})"));
                self.values.insert(*id, value);
            }
        }
    }

    /// The parent's rows, or if there is no parent, how many different keys there are.
    fn parents(&mut self, key: &Key, keys: &Keys) -> Count {
        if let Some(parent) = key.parent() {
            return self.counts.tables[parent.table].clone();
        }
        let columns = || key.domains.iter().map(|&domain| &keys.domains[domain].column);
        let most = columns().map(|column| column.kind.capacity(u64::from(u8::MAX))).max().unwrap_or(1);
        let rows = |member: &&Member| self.counts.tables[member.table].full;
        let (smallest, largest) = (key.members.iter().min_by_key(rows), key.members.iter().max_by_key(rows));
        let guess = match smallest.as_ref().map_or(1, rows) / ROWS_PER_KEY {
            _ if columns().all(|column| column.data_type.contains("LowCardinality")) => 200,
            _ if columns().all(|column| column.kind == Kind::Date) => 360,
            guess if guess > most => most / 2,
            guess => guess,
        };
        let id = format!("{}: distinct keys", key.label);
        if let Some(largest) = largest {
            let columns = self.key_sql(keys, key, largest);
            self.form.measure(&id, &format!("uniq({})", columns.join(", ")), &self.sources[largest.table]);
        }
        let question = Question { id, section: Section::Joins, subject: &key.label, label: "Distinct keys" };
        let full = self.form.count(question, guess, 1, most);
        let name = &columns().next_back().map(|column| column.name.clone()).unwrap_or_default();
        let sql =
            self.form.size(&format!("{name}_keys"), &format!("Distinct keys of {name}"), self.counts.small(full), full);
        Count { full, sql }
    }
}

/// One for each of the key's columns, and the place of the one that tells its parents apart.
fn digits(key: &Key, keys: &Keys, parents: &[Count]) -> (Vec<Digit>, usize) {
    let whole = || Digit { index: ROW.to_owned(), period: None };
    if key.domains.len() == 1 {
        return (vec![whole()], 0);
    }
    let singles: Vec<_> = key.domains.iter().map(|&domain| keys.single(domain)).collect();
    let is_own = |place: usize| {
        let columns = singles[place].and_then(|single| keys.keys[single].parent()).map(|parent| parent.columns[0]);
        columns.is_some() && columns == key.parent().map(|parent| parent.columns[place])
    };
    let is_shared = |place: usize| keys.keys.iter().filter(|it| it.domains.contains(&key.domains[place])).count() > 1;
    let merit = |&place: &usize| {
        let column = &keys.domains[key.domains[place]].column;
        let is_wide =
            column.kind.capacity(u64::from(u8::MAX)) > u16::MAX.into() && !column.data_type.contains("LowCard");
        let is_small = super::guesses::distinct_values(column, u64::MAX) <= 1000 && column.name != "id";
        (
            is_own(place),
            !is_shared(place),
            singles[place].is_none(),
            is_wide && !column.kind.is_temporal(),
            !is_small,
            place,
        )
    };
    let own = (0..key.domains.len()).max_by_key(merit).unwrap_or(0);
    // The first column that refers to a table of its own takes turns, as a tenant does.
    let turns = (0..singles.len()).filter(|&place| place != own).find_map(|place| Some(&parents[singles[place]?].sql));
    let digit = |place: usize| match (singles[place].map(|single| &parents[single].sql), turns) {
        _ if is_own(place) => whole(),
        (None, Some(turns)) if place == own && key.parent.is_some() => {
            Digit { index: format!("intDiv({ROW}, {turns})"), period: None }
        }
        (Some(count), Some(turns)) if place == own => {
            Digit { index: format!("(intDiv({ROW}, {turns}) + {ROW} % {turns}) % {count}"), period: None }
        }
        (Some(count), _) => Digit { index: format!("{ROW} % {count}"), period: Some(count.clone()) },
        (None, _) if place != own && is_shared(place) => {
            Digit { index: format!("{ROW} % {SLOTS}"), period: Some(SLOTS.to_string()) }
        }
        (None, _) => whole(),
    };
    ((0..key.domains.len()).map(digit).collect(), own)
}
