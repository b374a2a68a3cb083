//! The rows of each table: in production, and in the script.

use joinscope_trace::SortFew;
use joinscope_trace::tables::Section;

use super::form::{Form, Question};
use super::guesses::is_short_list;
use super::keys::{Key, Keys, Member};
use super::kind::Kind;
use super::schema::Schema;

/// The largest table's rows in the script: quick to make, and enough for a filter that keeps one in a thousand.
const SMALL_ROWS: u64 = 100_000;
/// No table is scaled below this.
const MIN_SMALL_ROWS: u64 = 200;
const FACT_ROWS: u64 = 100_000_000;
const SHORT_LIST_ROWS: u64 = 200;
const CALENDAR_ROWS: u64 = 1_000;

/// A count of rows or of keys.
#[derive(Clone, Default)]
pub(super) struct Count {
    pub full: u64,
    /// The parameter that holds its value in the script.
    pub sql: String,
}

pub(super) struct Counts {
    pub tables: Vec<Count>,
    /// What the script's sizes are of those in production.
    pub ratio: f64,
}

pub(super) fn per_parent_id(child: &Member) -> String {
    format!("{}: children per parent", child.label)
}

pub(super) fn read_per_parent(text: &str) -> Option<f64> {
    let number = text.replace(',', "").parse().ok().or_else(|| Some(super::form::read_count(text)? as f64));
    number.filter(|number: &f64| (1.0..1e13).contains(number))
}

impl Counts {
    /// `sources` says how each table is read in production.
    pub fn ask(schema: &Schema, keys: &Keys, sources: &[String], form: &mut Form<'_>) -> Self {
        let guesses = guesses(schema, keys);
        let mut order: Vec<_> = (0..guesses.len()).collect();
        order.sort_few_by_key(|&table| guesses[table]);
        let (mut full, first_field) = (guesses, form.fields.len());
        // Parents come first, as the children's rows may follow from theirs.
        for table in order {
            let mut own = keys.keys.iter().flat_map(|key| key.children().map(move |child| (key, child)));
            let implied = own.find_map(|(key, child)| {
                let each = read_per_parent(form.answer(&per_parent_id(child)).filter(|_| child.table == table)?)?;
                Some((full[key.parent().filter(|parent| parent.table != table)?.table] as f64 * each) as u64)
            });
            let label = &schema.tables[table].label;
            let id = format!("{label}: rows");
            form.measure(&id, "count()", &sources[table]);
            let question = Question { id, section: Section::Rows, subject: label, label: "Rows" };
            full[table] = form.count(question, implied.unwrap_or(full[table]), 1, most_rows(table, keys));
        }
        form.fields[first_field..].reverse();
        let ratio = (SMALL_ROWS as f64 / full.iter().copied().max().unwrap_or(1) as f64).min(1.0);
        let mut counts = Self { tables: Vec::new(), ratio };
        for (place, (table, full)) in schema.tables.iter().zip(full).enumerate() {
            // A filter on days means the same at any size only if all the days are there.
            let small = if is_calendar(place, keys) { full } else { counts.small(full) };
            let sql = form.size(&format!("{}_rows", table.label), &format!("Rows of {}", table.label), small, full);
            counts.tables.push(Count { full, sql });
        }
        counts
    }

    pub fn small(&self, full: u64) -> u64 {
        ((full as f64 * self.ratio).round() as u64).max(full.min(MIN_SMALL_ROWS))
    }
}

/// The kinds of the single columns that are unique in `table`.
fn own_keys(table: usize, keys: &Keys) -> impl Iterator<Item = &Kind> {
    let is_own = move |key: &&Key| key.domains.len() == 1 && key.parent().is_some_and(|parent| parent.table == table);
    keys.keys.iter().filter(is_own).map(|key| &keys.domains[key.domains[0]].column.kind)
}

fn is_calendar(table: usize, keys: &Keys) -> bool {
    own_keys(table, keys).any(|kind| *kind == Kind::Date)
}

/// A unique key's type may hold only so many values.
fn most_rows(table: usize, keys: &Keys) -> u64 {
    own_keys(table, keys).map(|kind| kind.capacity(u64::from(u8::MAX))).min().unwrap_or(u64::MAX)
}

/// The tables that nothing refers to are large, and each step towards a parent is smaller.
fn guesses(schema: &Schema, keys: &Keys) -> Vec<u64> {
    let mut rows = vec![FACT_ROWS; schema.tables.len()];
    let is_child = |table| keys.keys.iter().any(|key| key.children().any(|child| child.table == table));
    let is_parent = |table| keys.keys.iter().any(|key| key.parent().is_some_and(|parent| parent.table == table));
    for key in keys.keys.iter().filter(|key| key.parent.is_none()) {
        key.members
            .iter()
            .skip(1)
            .filter(|it| it.table != key.members[0].table)
            .for_each(|it| rows[it.table] = FACT_ROWS / 10);
    }
    for _ in 0..rows.len().min(3) {
        for (key, parent) in keys.keys.iter().filter_map(|key| Some((key, key.parent()?.table))) {
            let children =
                key.children().filter(|child| child.table != parent && !child.is_unique).map(|child| rows[child.table]);
            let refers_on = key.domains.iter().any(|&domain| key.domains.len() > 1 && keys.single(domain).is_some());
            let step = if refers_on || is_child(parent) || key.children().any(|child| is_parent(child.table)) {
                10
            } else {
                100
            };
            rows[parent] = rows[parent].min(children.min().map_or(u64::MAX, |rows| (rows / step).max(1000)));
        }
    }
    for (table, rows) in rows.iter_mut().enumerate().filter(|(table, _)| is_parent(*table)) {
        let is_narrow = |key: &Key| {
            key.parent().is_some_and(|parent| {
                matches!(parent.columns[..], [id] if id.0 == table && schema.column(id).data_type.contains("LowCard"))
            })
        };
        let most = most_rows(table, keys);
        *rows = match is_short_list(&schema.tables[table]) || keys.keys.iter().any(is_narrow) {
            _ if is_calendar(table, keys) => CALENDAR_ROWS,
            true => SHORT_LIST_ROWS.min(most),
            false if *rows > most => 10u64.pow(most.ilog10()).max(most.min(100)),
            false => *rows,
        };
    }
    for (key, parent) in keys.keys.iter().filter_map(|key| Some((key, key.parent()?.table))) {
        key.children()
            .filter(|child| child.is_unique)
            .for_each(|it| rows[it.table] = rows[it.table].min(rows[parent] / 2));
    }
    rows
}
