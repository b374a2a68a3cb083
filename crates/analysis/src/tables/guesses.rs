//! What names suggest about data. Each is only the form's first guess.

use super::kind::Kind;
use super::schema::{Column, Table};

const KEY_ENDINGS: &[&str] = &["uuid", "id", "key", "code", "sk", "number", "no"];
const TABLE_ENDINGS: &[&str] = &["all", "local", "dist", "distributed", "dict", "dim", "data", "table", "raw", "v2"];
const SHORT_LISTS: &[&str] = &["countr", "region", "nation", "currenc", "categor", "status", "type", "plan", "tenant"];
const FEW_VALUES: &[&str] = &[
    "status", "state", "type", "kind", "plan", "tier", "category", "country", "region", "segment", "channel",
    "currency", "level", "device", "platform", "source", "method", "quantity", "qty", "priority",
];
const OWN_VALUES: &[&str] =
    &["name", "title", "email", "phone", "address", "description", "comment", "message", "body"];
const LONG_VALUES: &[&str] =
    &["url", "referrer", "agent", "address", "description", "comment", "message", "body", "payload", "properties"];

fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

/// Whether `column` is named after `table`, as `customer_id` and `c_custkey` are after `dim_customers`.
pub(super) fn is_named_after(column: &str, table: &Table) -> bool {
    let (column, table) = (column.to_lowercase(), table.name.name.to_lowercase());
    let subject = table.rsplit('_').find(|word| !TABLE_ENDINGS.contains(word)).unwrap_or_default();
    let stem = KEY_ENDINGS.iter().find_map(|ending| column.strip_suffix(ending)).unwrap_or_default();
    let stem = stem.rsplit('_').find(|word| !word.is_empty()).unwrap_or_default();
    stem.len() >= 3 && subject.starts_with(stem.trim_end_matches('y')) && subject.len() <= stem.len() + 4
}

/// Whether each row is likely to have a value of its own.
pub(super) fn is_own_id(column: &Column, table: &Table) -> bool {
    let name = column.name.to_lowercase();
    let is_reference = ["parent", "prev", "ref", "root"].iter().any(|start| name.starts_with(start));
    matches!(name.as_str(), "id" | "uuid") || (is_named_after(&name, table) && !is_reference)
}

/// Whether a table is one of those that hardly grow, such as a list of countries.
pub(super) fn is_short_list(table: &Table) -> bool {
    mentions(table.name.name.rsplit('_').find(|word| !TABLE_ENDINGS.contains(word)).unwrap_or_default(), SHORT_LISTS)
}

pub(super) fn is_flag(column: &Column) -> bool {
    let name = column.name.to_lowercase();
    matches!(column.kind, Kind::Integer { max: ..256, .. })
        && (name.starts_with("is") || name.starts_with("has") || mentions(&name, &["delete", "active", "flag"]))
}

/// Whether nearly all rows pass a filter on it.
pub(super) fn marks_rare_rows(column: &Column) -> bool {
    mentions(&column.name, &["delete", "is_test", "is_bot", "cancel"])
}

pub(super) fn distinct_values(column: &Column, rows: u64) -> u64 {
    let name = column.name.to_lowercase();
    match column.kind {
        _ if is_flag(column) => 2,
        _ if column.data_type.contains("LowCardinality") || mentions(&name, FEW_VALUES) => 20,
        Kind::Integer { max: ..256, .. } | Kind::Text(Some(..4)) | Kind::Array(_) | Kind::Map(_) => 20,
        Kind::Fraction { .. } => 10_000,
        Kind::Text(_) if mentions(&name, OWN_VALUES) && !name.contains("event") => rows,
        _ if name.ends_with("id") && !mentions(&name, SHORT_LISTS) => (rows / 100).max(1000),
        _ => 1000,
    }
    .min(rows)
}

pub(super) fn string_length(column: &Column) -> u64 {
    match &column.name {
        name if mentions(name, LONG_VALUES) => 60,
        name if column.data_type.contains("LowCardinality") || mentions(name, FEW_VALUES) => 8,
        _ => 20,
    }
}

/// How many days a table's times are spread over. Each partition is a part, and too many are slow to make.
pub(super) fn days_of_history(table: &Table) -> u64 {
    match &table.storage.partition_key {
        Some(key) if key.contains("Hour") => 4,
        Some(key) if !["YYYYMM(", "Month", "Quarter", "Year"].iter().any(|unit| key.contains(unit)) => 60,
        _ => 360,
    }
}
