//! The tables of the `system` database. They have only the columns that Joinscope can count: no size on disk.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::listing::IntegerColumn;
use super::{Catalog, Declared, Listing, LoadedDictionary, Object, Part, Schema, TEMPORARY_DATABASE, Table};
use crate::error::{Error, Result};
use crate::settings::Settings;

type Lister = fn(&Catalog, &Settings) -> Result<Listing>;
type SchemaText = fn(&Schema) -> &str;
type TableCount = fn(&Table) -> Option<u64>;

const SYSTEM_TABLES: [(&str, Lister); 7] = [
    ("columns", columns),
    ("databases", databases),
    ("dictionaries", dictionaries),
    ("parts", parts),
    ("query_log", |catalog, settings| catalog.log.listing(settings.joinscope_clock)),
    ("settings", settings),
    ("tables", tables),
];

const DICTIONARY_STATUS: &str = "Enum8('NOT_LOADED' = 0, 'LOADED' = 1, 'FAILED' = 2, 'LOADING' = 3, \
    'FAILED_AND_RELOADING' = 4, 'LOADED_AND_RELOADING' = 5, 'NOT_EXIST' = 6)";

impl Catalog {
    pub fn system_table(&self, name: &str, settings: &Settings) -> Result<Rc<Table>> {
        let Some((_, list)) = SYSTEM_TABLES.iter().find(|(known, _)| *known == name) else {
            let known = SYSTEM_TABLES.map(|(known, _)| known).join(", ");
            return Err(Error::unsupported(format_args!("system.{name}. Its system tables are {known}")));
        };
        Ok(list(self, settings)?.into_table(settings.profile))
    }

    fn stored_tables(&self) -> impl Iterator<Item = (&str, &str, &Table)> {
        self.objects().filter_map(|(database, name, object)| Some((database, name, table_of(object)?)))
    }
}

fn table_of(object: &Object) -> Option<&Table> {
    if let Object::Table(table) = object { Some(table) } else { None }
}

fn databases(catalog: &Catalog, _: &Settings) -> Result<Listing> {
    let mut table = Listing::default();
    table.strings("name", &mut catalog.databases()).map(|()| table)
}

fn tables(catalog: &Catalog, _: &Settings) -> Result<Listing> {
    let (rows, mut table) = (catalog.objects().collect::<Vec<_>>(), Listing::default());
    table.strings("database", &mut rows.iter().map(|row| row.0))?;
    table.strings("name", &mut rows.iter().map(|row| row.1))?;
    table.strings("table", &mut rows.iter().map(|row| row.1))?;
    let mut engines = rows.iter().map(|row| match row.2 {
        Object::Table(table) => table.schema.engine.as_str(),
        Object::View(view) if view.feed.is_some() => "MaterializedView",
        Object::View(_) => "View",
        Object::Dictionary(_) => "Dictionary",
    });
    table.strings("engine", &mut engines)?;
    table.integers("is_temporary", "UInt8", &mut rows.iter().map(|row| (row.0 == TEMPORARY_DATABASE).into()))?;
    let stored = || rows.iter().map(|row| table_of(row.2));
    let texts: [(_, SchemaText); _] = [
        ("partition_key", |schema| &schema.partition_key),
        ("sorting_key", |schema| &schema.sorting_key),
        ("primary_key", |schema| &schema.primary_key),
        ("comment", |schema| &schema.comment),
    ];
    for (name, text) in texts {
        table.strings(name, &mut stored().map(|table| table.map_or("", |table| text(&table.schema))))?;
    }
    let counts: [(_, TableCount); _] = [
        ("total_rows", |table| Some(table.rows())),
        ("parts", |table| table.is_merge_tree.then_some(table.parts.len() as u64)),
        ("active_parts", |table| table.is_merge_tree.then_some(table.parts.len() as u64)),
    ];
    for (name, count) in counts {
        table.optional_counts(name, &stored().map(|table| table.and_then(count)).collect::<Vec<_>>());
    }
    Ok(table)
}

fn columns(catalog: &Catalog, _: &Settings) -> Result<Listing> {
    let rows = catalog.stored_tables().flat_map(|(database, name, table)| {
        table.schema.columns.iter().zip(1..).map(move |(declared, position)| (database, name, declared, position))
    });
    let (rows, mut table) = (rows.collect::<Vec<_>>(), Listing::default());
    table.strings("database", &mut rows.iter().map(|row| row.0))?;
    table.strings("table", &mut rows.iter().map(|row| row.1))?;
    table.declarations(&rows.iter().map(|row| row.2).collect::<Vec<_>>(), "default_kind")?;
    table.integers("position", "UInt64", &mut rows.iter().map(|row| row.3))?;
    Ok(table)
}

impl Listing {
    /// What DESCRIBE and `system.columns` share. They differ in their name for the kind of default.
    pub fn declarations(&mut self, rows: &[&Declared], kind_name: &str) -> Result<()> {
        let types: Vec<_> = rows.iter().map(|each| each.type_name()).collect();
        self.strings("name", &mut rows.iter().map(|each| each.column.name.as_str()))?;
        self.strings("type", &mut types.iter().map(String::as_str))?;
        self.strings(kind_name, &mut rows.iter().map(|each| each.kind().map_or("", |kind| kind.keyword())))?;
        let mut defaults = rows.iter().map(|each| each.default.as_ref().map_or("", |(_, sql)| sql));
        self.strings("default_expression", &mut defaults)?;
        self.strings("comment", &mut rows.iter().map(|each| each.comment.as_str()))
    }
}

fn parts(catalog: &Catalog, _: &Settings) -> Result<Listing> {
    let tables = catalog.stored_tables().filter(|(.., table)| table.is_merge_tree);
    let rows =
        tables.flat_map(|(database, name, table)| table.parts.iter().map(move |part| (database, name, table, part)));
    let (rows, mut table) = (rows.collect::<Vec<_>>(), Listing::default());
    let names = || rows.iter().map(|row| &row.3.name);
    let full_names: Vec<_> = names().map(ToString::to_string).collect();
    table.strings("partition", &mut names().map(|name| name.partition.as_str()))?;
    table.strings("name", &mut full_names.iter().map(String::as_str))?;
    table.strings("part_type", &mut rows.iter().map(|row| if row.3.is_compact() { "Compact" } else { "Wide" }))?;
    // One more mark follows the last granule.
    table.integers(
        "marks",
        "UInt64",
        &mut rows.iter().map(|row| row.3.rows.div_ceil(row.2.granule_rows) as u64 + 1),
    )?;
    let integers: [IntegerColumn<Part>; _] = [
        ("active", "UInt8", |_| 1),
        ("rows", "UInt64", |part| part.rows as u64),
        ("data_uncompressed_bytes", "UInt64", |part| part.bytes()),
        ("min_block_number", "Int64", |part| part.name.blocks.0),
        ("max_block_number", "Int64", |part| part.name.blocks.1),
        ("level", "UInt32", |part| part.name.level.into()),
    ];
    for (name, data_type, value) in integers {
        table.integers(name, data_type, &mut rows.iter().map(|row| value(row.3)))?;
    }
    table.strings("partition_id", &mut names().map(|name| name.partition_id.as_str()))?;
    table.strings("database", &mut rows.iter().map(|row| row.0))?;
    table.strings("table", &mut rows.iter().map(|row| row.1))?;
    table.strings("engine", &mut rows.iter().map(|row| row.2.schema.engine.as_str()))?;
    Ok(table)
}

fn dictionaries(catalog: &Catalog, _: &Settings) -> Result<Listing> {
    let rows = catalog.objects().filter_map(|(database, name, object)| match object {
        Object::Dictionary(dictionary) => Some((database, name, dictionary, dictionary.loaded.borrow().clone())),
        _ => None,
    });
    let (rows, mut table) = (rows.collect::<Vec<_>>(), Listing::default());
    table.strings("database", &mut rows.iter().map(|row| row.0))?;
    table.strings("name", &mut rows.iter().map(|row| row.1))?;
    table.strings("type", &mut rows.iter().map(|row| if row.3.is_some() { row.2.type_name() } else { "" }))?;
    let integers: [IntegerColumn<LoadedDictionary>; _] = [
        ("status", DICTIONARY_STATUS, |_| 1),
        ("bytes_allocated", "UInt64", |loaded| loaded.index.resident_bytes),
        ("element_count", "UInt64", |loaded| loaded.table.rows()),
    ];
    for (name, data_type, value) in integers {
        table.integers(name, data_type, &mut rows.iter().map(|row| row.3.as_deref().map_or(0, value)))?;
    }
    Ok(table)
}

/// Those that are modelled, and any others that were set.
fn settings(_: &Catalog, settings: &Settings) -> Result<Listing> {
    let mut values: BTreeMap<_, _> =
        settings.changed.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
    values.extend(settings.listed().into_iter().filter(|(name, _)| Settings::exists(settings.profile, name)));
    let mut table = Listing::default();
    table.strings("name", &mut values.keys().copied())?;
    table.strings("value", &mut values.values().map(String::as_str))?;
    table.integers("changed", "UInt8", &mut values.keys().map(|name| settings.changed.contains_key(*name).into()))?;
    Ok(table)
}
