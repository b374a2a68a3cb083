//! Writes the INSERT of each table, asking the form for each figure on the way.

use std::collections::BTreeMap;

use joinscope_trace::compare::Scale;
use joinscope_trace::tables::Section;
use joinscope_trace::units;

use super::counts::Counts;
use super::creation::filled_name;
use super::form::{Form, Question};
use super::guesses::is_own_id;
use super::keys::Keys;
use super::kind::Kind;
use super::probe::Probe;
use super::schema::{ColumnId, Schema};
use super::tokens::name_sql;
use super::usage::Usage;
use super::values::ROW;

/// With FINAL, so many of a table's rows are guessed to have an older version still stored.
const UNMERGED_SHARE: f64 = 0.05;

pub(super) struct Writer<'a> {
    pub schema: &'a Schema,
    pub usage: &'a Usage,
    pub probe: Probe,
    pub form: Form<'a>,
    pub counts: Counts,
    /// How each table is read when its figures are measured.
    pub sources: Vec<String>,
    /// The lines of each table's WITH clause.
    pub with: Vec<String>,
    pub values: BTreeMap<ColumnId, String>,
    /// The conditions that keep whatever they happen to keep.
    pub unshaped: Vec<String>,
    pub notes: Vec<String>,
    /// The time at which tables with no filter on time end, if not now.
    pub latest: Option<String>,
    /// Makes each column's random numbers its own.
    pub salt: usize,
}

impl<'a> Writer<'a> {
    /// Gives itself back, for its form and its notes.
    pub fn write(schema: &'a Schema, usage: &'a Usage, probe: Probe, mut form: Form<'a>) -> (String, Self) {
        let source = |(place, table): (usize, &super::schema::Table)| {
            let is_final = usage.finals.contains(&place) && table.merges();
            format!("{}{}", usage.names.in_script(&table.name).sql(), if is_final { " FINAL" } else { "" })
        };
        let sources: Vec<_> = schema.tables.iter().enumerate().map(source).collect();
        let keys = Keys::of(usage, schema, &mut form);
        let counts = Counts::ask(schema, &keys, &sources, &mut form);
        let (with, unshaped) = (vec![String::new(); sources.len()], usage.unshaped.clone());
        let (values, notes, latest, salt) = Default::default();
        let mut writer =
            Self { schema, usage, probe, form, counts, sources, with, values, unshaped, notes, latest, salt };
        if writer.counts.tables.iter().any(|rows| rows.full > Scale::MAX_ROWS) {
            let most = units::count(Scale::MAX_ROWS);
            writer
                .notes
                .push(format!("The page estimates for at most {most} rows, with the other tables in proportion."));
        }
        writer.latest = writer.latest_filtered_time();
        writer.fill_keys(&keys);
        ((0..schema.tables.len()).map(|table| writer.insert(table, &keys)).collect(), writer)
    }

    /// A field's, such as `orders.status: length`.
    pub fn id(&self, column: ColumnId, what: &str) -> String {
        format!("{}: {}", self.schema.label(column), what.to_lowercase())
    }

    /// The column that keeps the rows of a merging engine apart, if no key does so already.
    fn separator(&mut self, place: usize, keys: &Keys) -> Option<usize> {
        let table = Some(&self.schema.tables[place]).filter(|table| table.merges() || table.layout.is_some())?;
        let sorted_by: Vec<_> = table
            .storage
            .sorting_key
            .iter()
            .filter_map(|part| table.place_of(&super::tokens::unquoted(part)))
            .collect();
        let is_in_key = |&(table, column): &ColumnId| table == place && sorted_by.contains(&column);
        let is_free =
            |&column: &usize| keys.domain_of((place, column)).is_none() && table.columns[column].computed.is_none();
        if keys.keys.iter().any(|key| key.parent().is_some_and(|parent| parent.columns.iter().all(is_in_key)))
            || keys.keys.iter().any(|key| {
                let is_few =
                    key.parent().is_some_and(|it| self.counts.tables[place].full <= self.counts.tables[it.table].full);
                is_few && key.children().any(|child| child.table == place && child.is_unique)
            })
            || sorted_by.iter().any(|column| is_free(column) && is_own_id(&table.columns[*column], table))
        {
            return None;
        }
        let rows = self.counts.tables[place].full;
        let fits = |&column: &usize| {
            let own = &table.columns[column];
            !self.usage.shapes((place, column))
                && !own.data_type.contains("LowCard")
                && own.kind.capacity(20) >= rows.min(1 << 31)
        };
        // Times that are spread over seconds seldom meet.
        let has_time = sorted_by.iter().any(|&column| table.columns[column].kind == Kind::Time);
        let found = sorted_by.iter().copied().filter(is_free).rfind(fits).filter(|_| !has_time);
        if found.is_none() && !has_time {
            self.notes.push(format!(
                "{} merges rows that have the same sorting key, so it may keep fewer than it is given.",
                table.label
            ));
        }
        found
    }

    fn insert(&mut self, place: usize, keys: &Keys) -> String {
        let (table, rows) = (&self.schema.tables[place], self.counts.tables[place].clone());
        let (separator, mut names, mut items) = (self.separator(place, keys), Vec::new(), Vec::new());
        let is_filled = |column: &super::schema::Column| {
            !column.is_dropped && (column.computed.is_none() || table.layout.is_some())
        };
        for (number, column) in table.columns.iter().enumerate().filter(|(_, column)| is_filled(column)) {
            let (id, name) = ((place, number), name_sql(&column.name));
            let is_wide = column.kind.capacity(20) >= rows.full.min(1 << 31) && !column.data_type.contains("LowCard");
            let argument = table.storage.arguments.iter().position(|it| super::tokens::unquoted(it) == column.name);
            let value = match (self.values.remove(&id), table.storage.engine.as_str(), argument) {
                (Some(value), ..) => value,
                (_, "CollapsingMergeTree", Some(0)) => "1".to_owned(),
                (_, "ReplacingMergeTree", Some(1)) if !self.usage.shapes(id) => "0".to_owned(),
                _ if separator == Some(number) || (is_own_id(column, table) && is_wide) => {
                    self.unique(id, &[id], column, rows.full).sql
                }
                _ => self.repeating(id, &[id], column, false),
            };
            let value = value.replace(ROW, "number");
            // An alias would hide what the other columns are made from.
            let hides = name == "number" || self.with[place].contains(&format!(" AS {name},"));
            items.push(if hides { value } else { format!("{value} AS {name}") });
            names.push(name);
        }
        let name = filled_name(table, &self.usage.names.in_script(&table.name)).sql();
        let has_default = table.columns.iter().any(|it| !is_filled(it) && matches!(it.computed, Some(("DEFAULT", _))));
        let columns = if has_default { format!(" ({})", names.join(", ")) } else { String::new() };
        let with = self.with[place].strip_suffix(",\n").map(|with| format!("WITH\n{with}\n")).unwrap_or_default();
        let settings =
            if table.storage.partition_key.is_some() { "\nSETTINGS max_partitions_per_insert_block = 0" } else { "" };
        let mut sql = format!(
            "\nINSERT INTO {name}{columns}\n{with}SELECT\n    {}\nFROM numbers({}){settings};\n",
            items.join(",\n    "),
            rows.sql
        );
        if table.storage.engine == "ReplacingMergeTree" && self.usage.finals.contains(&place) {
            let key = table.storage.sorting_key.join(", ");
            let share = self.unmerged_share(place, &name, &key);
            sql += &format!(
                "-- Rows that were written again, and that no merge has reached yet.\nSYSTEM STOP MERGES {name};\n\
                 INSERT INTO {name} SELECT * FROM {name} WHERE cityHash64({key}) % 10000 / 10000 < {share}{settings};\n"
            );
        }
        sql
    }

    fn unmerged_share(&mut self, place: usize, name: &str, key: &str) -> String {
        let subject = &self.schema.tables[place].label;
        let id = format!("{subject}: unmerged %");
        self.form.measure(&id, &format!("least(round(100 * count() / uniqExact({key}) - 100, 2), 100)"), name);
        let share =
            self.form.share(Question { id, section: Section::Rows, subject, label: "Unmerged %" }, UNMERGED_SHARE);
        self.form.moving_share(
            Section::Joins,
            &format!("{subject}_unmerged"),
            &format!("Unmerged rows of {subject}"),
            share,
        )
    }
}
