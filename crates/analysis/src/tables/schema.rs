//! The pasted tables that the query uses, with the types that Joinscope gives their columns.

use std::collections::BTreeMap;

use joinscope_engine::{ErrorCode, Result};
use joinscope_sql::{parse_type, token_spans};

use super::ddl::{Declared, DeclaredColumn, Name, Storage};
use super::kind::Kind;
use super::probe::Probe;
use super::tokens::{Tokens, name_sql, names_in};

/// A Distributed table may stand before a Buffer before a table, but no chain is longer than this.
const MAX_INDIRECTIONS: usize = 8;
const MAX_TABLES: usize = 32;

/// A column, by its table's place and its own.
pub(super) type ColumnId = (usize, usize);

#[derive(Clone)]
pub(super) struct Column {
    pub name: String,
    pub data_type: String,
    pub kind: Kind,
    pub is_nullable: bool,
    pub computed: Option<(&'static str, String)>,
    /// Whether the script leaves it out.
    pub is_dropped: bool,
}

#[derive(Clone)]
pub(super) struct Table {
    /// As it was pasted.
    pub name: Name,
    /// Without a database, unless another table has the same name.
    pub label: String,
    pub columns: Vec<Column>,
    pub storage: Storage,
    /// A dictionary's.
    pub layout: Option<String>,
}

pub(super) struct Schema {
    pub declared: Vec<Declared>,
    pub tables: Vec<Table>,
    pub notes: Vec<String>,
    /// The kind of each type that has been met, and whether it is Nullable.
    kinds: BTreeMap<String, (Kind, bool)>,
}

impl Name {
    pub fn sql(&self) -> String {
        self.database.iter().chain([&self.name]).map(|part| name_sql(part)).collect::<Vec<_>>().join(".")
    }
}

impl Table {
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The columns that `sql` reads.
    pub fn columns_in(&self, sql: &str) -> Vec<usize> {
        names_in(sql).iter().filter_map(|(name, _)| self.place_of(name)).collect()
    }

    /// Whether rows with the same sorting key become one.
    pub fn merges(&self) -> bool {
        self.storage.engine.ends_with("ingMergeTree")
    }
}

impl Schema {
    pub fn new(declared: Vec<Declared>) -> Self {
        Self { declared, tables: Vec::new(), notes: Vec::new(), kinds: BTreeMap::new() }
    }

    pub fn column(&self, (table, column): ColumnId) -> &Column {
        &self.tables[table].columns[column]
    }

    /// Such as `orders.status`.
    pub fn label(&self, id: ColumnId) -> String {
        format!("{}.{}", self.tables[id.0].label, self.column(id).name)
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// One that was pasted in another database will do, if none was pasted in this one.
    pub fn find(&self, wanted: &Name) -> Option<&Declared> {
        let mut named = self.declared.iter().rev().filter(|each| each.name.name == wanted.name);
        named.clone().find(|each| each.name.database == wanted.database).or_else(|| named.next())
    }

    /// The place of `declared` among the tables, to which it is added at its first use.
    pub fn table(&mut self, declared: &Declared) -> Result<usize> {
        if let Some(place) = self.tables.iter().position(|table| table.name == declared.name) {
            return Ok(place);
        } else if self.tables.len() == MAX_TABLES {
            return Err(joinscope_engine::Error::unsupported(format_args!("a form for over {MAX_TABLES} tables")));
        }
        let Declared { name, columns, storage, layout, .. } = self.with_its_holder(declared);
        if columns.is_empty() {
            let message =
                format!("The DDL of {0} lists no columns. Paste what SHOW CREATE TABLE {0} prints", name.name);
            return Err(ErrorCode::EmptyDataPassed.because(message));
        }
        let is_taken = self.tables.iter().any(|table| table.name.name == name.name);
        let label = if is_taken { name.sql() } else { name.name.clone() };
        let mut table = Table { name, label, columns: Vec::new(), storage, layout };
        for column in columns {
            let column = self.held(column, &table);
            table.columns.push(column);
        }
        self.tables.push(table);
        Ok(self.tables.len() - 1)
    }

    fn with_its_holder(&mut self, declared: &Declared) -> Declared {
        let (mut table, mut last) = (declared.clone(), declared.clone());
        for _ in 0..MAX_INDIRECTIONS {
            let Some(next) = [&last.holder, &last.like].into_iter().flatten().find_map(|name| {
                let database = name.database.clone().or(last.name.database.clone());
                self.find(&Name { database, ..name.clone() }).filter(|found| found.name != last.name).cloned()
            }) else {
                break;
            };
            if table.columns.is_empty() {
                table.columns.clone_from(&next.columns);
            }
            if last.holder.is_some() || last.storage.engine.is_empty() {
                table.storage = next.storage.clone();
            }
            last = next;
        }
        let name = &declared.name.name;
        match (&declared.holder, &last.holder) {
            (_, Some(missing)) => {
                table.storage = Storage::default();
                self.note(format!("{name} has no sorting key here. Paste the DDL of {} for that.", missing.name));
            }
            (Some(holder), _) if declared.storage.engine == "Distributed" => self.note(format!(
                "{name} is one table here, with the keys of {} and the rows of all shards.",
                holder.name
            )),
            _ => {}
        }
        table
    }

    fn held(&mut self, DeclaredColumn { name, data_type, computed }: DeclaredColumn, table: &Table) -> Column {
        let mut plain = without_zones(&data_type);
        if plain != data_type {
            self.note("Times are in UTC here, so the columns' time zones are left out.".to_owned());
        }
        // SHOW CREATE TABLE prints the version of a state's format.
        plain = plain.replace("AggregateFunction(1, ", "AggregateFunction(");
        if let Some((_, expr)) = computed.as_ref().filter(|_| plain.is_empty()) {
            let held = table.columns.iter().filter(|column| column.kind != Kind::Unheld);
            let before: String = held.map(|it| format!("{} {}, ", name_sql(&it.name), it.data_type)).collect();
            plain = Probe::new().last_type(&format!("{before}{} DEFAULT {expr}", name_sql(&name))).unwrap_or_default();
        }
        let (kind, is_nullable) = self.kinds.entry(plain.clone()).or_insert_with(|| {
            let spelled = Probe::new().last_type(&format!("c {plain}")).unwrap_or_default();
            let is_nullable = spelled.trim_start_matches("LowCardinality(").starts_with("Nullable");
            (parse_type(&spelled).map_or(Kind::Unheld, |written| Kind::of(&written)), is_nullable)
        });
        let is_dropped = *kind == Kind::Unheld;
        Column { name, data_type: plain, kind: kind.clone(), is_nullable: *is_nullable, computed, is_dropped }
    }
}

fn without_zones(data_type: &str) -> String {
    let spans = token_spans(data_type);
    let (tokens, mut plain) = (Tokens { text: data_type, spans: &spans }, data_type.to_owned());
    let is_zone = |place| tokens.at(place).starts_with('\'') && !tokens.at(place).ends_with("UTC'");
    for place in (0..spans.len()).rev() {
        let zone = match tokens.at(place) {
            "DateTime" if tokens.at(place + 1) == "(" && is_zone(place + 2) => tokens.part(place + 1, place + 4),
            "DateTime64" if tokens.at(place + 1) == "(" && is_zone(place + 4) => tokens.part(place + 3, place + 5),
            _ => continue,
        };
        if plain.get(zone.span().start..zone.span().end) == Some(zone.sql()) {
            plain.replace_range(zone.span().start..zone.span().end, "");
        }
    }
    plain
}
