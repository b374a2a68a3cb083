//! The CREATE statements of the stand-ins: as much of each pasted table as the engine accepts, and what is left out.

use super::ddl::{Name, Storage};
use super::kind::Kind;
use super::probe::Probe;
use super::schema::{Schema, Table};
use super::tokens::name_sql;
use super::usage::Usage;

/// Filling more columns that the query never reads would only make the tables slow to build.
const MAX_UNREAD_COLUMNS: usize = 16;
const MAX_LISTED: usize = 8;

/// Trims each table to what can be made here.
pub(super) fn fit(schema: &mut Schema, usage: &Usage) {
    for place in 0..schema.tables.len() {
        let (table, mut notes) = (&mut schema.tables[place], Vec::new());
        drop_columns(table, &|column| usage.read.contains(&(place, column)), &mut notes);
        let wanted = std::mem::take(&mut table.storage);
        fit_expressions(table, &|column| usage.shapes((place, column)), &mut notes);
        fit_storage(table, wanted, &mut notes);
        // That engine drops a row whose sums are all 0.
        for column in table.columns.iter_mut().filter(|_| table.storage.engine == "SummingMergeTree") {
            if let Kind::Integer { min, .. } = &mut column.kind {
                *min = 1;
            }
        }
        notes.into_iter().for_each(|note| schema.note(note));
    }
}

fn listed(names: &[String]) -> String {
    match names.len().saturating_sub(MAX_LISTED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MAX_LISTED].join(", ")),
    }
}

fn drop_columns(table: &mut Table, is_read: &dyn Fn(usize) -> bool, notes: &mut Vec<String>) {
    let unheld = table.columns.iter().filter(|column| column.kind == Kind::Unheld);
    let unheld: Vec<_> = unheld.map(|column| format!("{} ({})", column.name, column.data_type)).collect();
    if !unheld.is_empty() {
        notes.push(format!("Left out of {}, as Joinscope has no such type: {}.", table.label, listed(&unheld)));
    }
    let Storage { arguments, partition_key, sorting_key, derived, .. } = &table.storage;
    let expressions = table.columns.iter().filter_map(|column| Some(&column.computed.as_ref()?.1));
    let parts = arguments.iter().chain(partition_key).chain(sorting_key).chain(derived).chain(expressions);
    let needed: Vec<_> = parts.flat_map(|sql| table.columns_in(sql)).collect();
    let unread = table.columns.iter_mut().enumerate();
    let unread = unread.filter(|(place, column)| !column.is_dropped && !is_read(*place) && !needed.contains(place));
    let mut surplus = Vec::new();
    for (_, column) in unread.skip(MAX_UNREAD_COLUMNS) {
        column.is_dropped = true;
        surplus.push(column.name.clone());
    }
    if !surplus.is_empty() {
        notes.push(format!("Left out of {}, as the query does not read them: {}.", table.label, listed(&surplus)));
    }
}

/// Keeps the change if the engine can still make the table.
fn attempt(table: &mut Table, change: &dyn Fn(&mut Table)) -> bool {
    let mut changed = table.clone();
    change(&mut changed);
    let script = format!("SET allow_suspicious_low_cardinality_types = 1; {}", create_table(&changed, "t"));
    let is_accepted = Probe::new().accepts(&script);
    if is_accepted {
        *table = changed;
    }
    is_accepted
}

/// A column whose values the form decides is filled like any other.
fn fit_expressions(table: &mut Table, is_shaped: &dyn Fn(usize) -> bool, notes: &mut Vec<String>) {
    if table.layout.is_some() {
        return;
    }
    let expressions: Vec<_> = table.columns.iter_mut().map(|column| column.computed.take()).collect();
    let mut stored = Vec::new();
    for (place, computed) in expressions.into_iter().enumerate() {
        let Some((keyword, expr)) = computed.filter(|_| !table.columns[place].is_dropped) else { continue };
        let is_kept = !is_shaped(place)
            && !table.columns_in(&expr).is_empty()
            && attempt(table, &|table| table.columns[place].computed = Some((keyword, expr.clone())));
        if !is_kept && keyword != "DEFAULT" {
            stored.push(table.columns[place].name.clone());
        }
    }
    if !stored.is_empty() {
        notes.push(format!("Filled as ordinary columns of {}, and not computed: {}.", table.label, listed(&stored)));
    }
}

fn fit_storage(table: &mut Table, wanted: Storage, notes: &mut Vec<String>) {
    let mut left_out = Vec::new();
    for (place, part) in wanted.sorting_key.iter().enumerate() {
        if !attempt(table, &|table| table.storage.sorting_key.push(part.clone())) {
            left_out.push(format!("the sorting key from {} on", wanted.sorting_key[place]));
            break;
        }
    }
    if wanted.primary_key != wanted.sorting_key {
        attempt(table, &|table| table.storage.primary_key.clone_from(&wanted.primary_key));
    }
    if !attempt(table, &|table| table.storage.partition_key.clone_from(&wanted.partition_key)) {
        left_out.push("the partition key".to_owned());
    }
    attempt(table, &|table| table.storage.granularity.clone_from(&wanted.granularity));
    let engine = wanted.engine.trim_start_matches("Versioned");
    let arguments = &wanted.arguments[..wanted.arguments.len().min(if engine == wanted.engine { 2 } else { 1 })];
    // With a shorter key, rows that differ would be merged.
    let is_whole = engine == "MergeTree" || table.storage.sorting_key == wanted.sorting_key;
    let set_engine =
        |table: &mut Table| (table.storage.engine, table.storage.arguments) = (engine.into(), arguments.into());
    let is_same = is_whole && attempt(table, &set_engine) && engine == wanted.engine;
    if !is_same && !wanted.engine.is_empty() {
        notes.push(format!("{} is a {} here, not a {}.", table.label, engine_of(table), wanted.engine));
    }
    for entry in &wanted.derived {
        if !attempt(table, &|table| table.storage.derived.push(entry.clone())) {
            left_out.push(entry.split(' ').take(2).collect::<Vec<_>>().join(" "));
        }
    }
    if !left_out.is_empty() {
        notes.push(format!("Left out of {}, as Joinscope cannot make it: {}.", table.label, listed(&left_out)));
    }
}

fn engine_of(table: &Table) -> &str {
    if table.storage.engine.is_empty() { "MergeTree" } else { &table.storage.engine }
}

fn key_sql(parts: &[String]) -> String {
    match parts {
        [] => "tuple()".to_owned(),
        [only] => only.clone(),
        _ => format!("({})", parts.join(", ")),
    }
}

pub(super) fn create_table(table: &Table, name: &str) -> String {
    let Storage { arguments, partition_key, sorting_key, primary_key, derived, granularity, .. } = &table.storage;
    let entries = columns_sql(table, table.layout.is_none()).into_iter().chain(derived.iter().cloned());
    let engine = engine_of(table);
    let mut sql =
        format!("CREATE TABLE {name} (\n    {}\n)\nENGINE = {engine}", entries.collect::<Vec<_>>().join(",\n    "));
    if !arguments.is_empty() {
        sql += &format!("({})", arguments.join(", "));
    }
    if let Some(key) = partition_key {
        sql += &format!("\nPARTITION BY {key}");
    }
    if !primary_key.is_empty() {
        sql += &format!("\nPRIMARY KEY {}", key_sql(primary_key));
    }
    if engine.ends_with("MergeTree") {
        sql += &format!("\nORDER BY {}", key_sql(sorting_key));
    }
    let mut in_keys = sorting_key.iter().chain(partition_key).flat_map(|part| table.columns_in(part));
    let has_projection = derived.iter().any(|entry| entry.to_ascii_uppercase().starts_with("PROJECTION"));
    let settings = [
        granularity.as_ref().map(|rows| format!("index_granularity = {rows}")),
        in_keys.any(|place| table.columns[place].is_nullable).then(|| "allow_nullable_key = 1".to_owned()),
        (has_projection && table.merges()).then(|| "deduplicate_merge_projection_mode = 'rebuild'".to_owned()),
    ];
    let settings: Vec<_> = settings.into_iter().flatten().collect();
    if !settings.is_empty() {
        sql += &format!("\nSETTINGS {}", settings.join(", "));
    }
    sql + ";\n"
}

fn columns_sql(table: &Table, with_expressions: bool) -> Vec<String> {
    let columns = table.columns.iter().filter(|column| !column.is_dropped).map(|column| {
        let computed = column.computed.as_ref().filter(|_| with_expressions);
        let computed = computed.map(|(keyword, expr)| format!(" {keyword} {expr}")).unwrap_or_default();
        format!("{} {}{computed}", name_sql(&column.name), column.data_type)
    });
    columns.collect()
}

/// The table that is filled for `table`, whose name in the script is `name`.
pub(super) fn filled_name(table: &Table, name: &Name) -> Name {
    let suffix = if table.layout.is_some() { "_source" } else { "" };
    Name { name: format!("{}{suffix}", name.name), ..name.clone() }
}

/// The databases, tables, dictionaries and views, under the names by which the query knows them.
pub(super) fn create_all(schema: &Schema, usage: &Usage) -> String {
    let mut sql = String::new();
    let mut columns = schema.tables.iter().flat_map(|table| &table.columns).filter(|column| !column.is_dropped);
    if columns.any(|it| it.data_type.contains("LowCardinality") && !it.data_type.contains("String")) {
        sql += "SET allow_suspicious_low_cardinality_types = 1;\n";
    }
    for database in usage.names.databases() {
        sql += &format!("CREATE DATABASE IF NOT EXISTS {};\n", name_sql(database));
    }
    sql.extend(usage.names.current_database().map(|database| format!("USE {};\n", name_sql(database))));
    for table in &schema.tables {
        let name = usage.names.in_script(&table.name);
        let source = filled_name(table, &name);
        sql += &format!("\n{}", create_table(table, &source.sql()));
        if let Some(layout) = &table.layout {
            let key = &table.storage.sorting_key;
            let is_simple = matches!(&key.iter().flat_map(|part| table.columns_in(part)).collect::<Vec<_>>()[..],
                [only] if matches!(table.columns[*only].kind, Kind::Integer { .. }) && !layout.starts_with("COMPLEX"));
            let literal = |text: &str| crate::literal::quoted(text, '\'');
            let database = source.database.as_ref().map(|name| format!("DB {} ", literal(name))).unwrap_or_default();
            sql += &format!(
                "CREATE DICTIONARY {} ({})\nPRIMARY KEY {} SOURCE(CLICKHOUSE({database}TABLE {})) LAYOUT({}HASHED()) LIFETIME(0);\n",
                name.sql(),
                columns_sql(table, true).join(", "),
                key.join(", "),
                literal(&source.name),
                if is_simple { "" } else { "COMPLEX_KEY_" },
            );
        }
    }
    for (name, query) in &usage.views {
        sql += &format!("\nCREATE VIEW {} AS\n{query};\n", usage.names.in_script(name).sql());
    }
    sql
}
