//! Queries that test what a rewrite relies on. Each gives no rows where that holds.

use joinscope_trace::advice::Check;

use super::block::{Block, Lookup, Operand, is_nullable};
use super::text::{identifier, tuple};

/// A filter that keeps fewer rows than this, or a smaller share, can leave a key unique by luck.
const MIN_ROWS_TO_TRUST: u64 = 100;
const MIN_SHARE_TO_TRUST: f64 = 0.05;

/// What must be so for a rewrite to give the same rows.
#[derive(Default)]
pub(super) struct Grounds {
    /// About the data, so the user is told.
    pub assumptions: Vec<Check>,
    /// About the query, or about whether the rewrite is worth trying.
    pub premises: Vec<String>,
}

impl Grounds {
    pub fn assume(&mut self, block: &Block, what: &str, sql: &str) {
        let text = format!("It assumes that {what}. On the real tables this must give no rows:");
        self.assumptions.push(Check { text, sql: block.in_context(&format!("{sql} LIMIT 10")) });
    }

    pub fn require(&mut self, block: &Block, sql: &str) {
        self.premises.push(block.in_context(sql));
    }

    /// Among the table's rows that pass `conditions`.
    pub fn assume_unique_key(&mut self, block: &Block, lookup: &Lookup, conditions: &[usize]) {
        let (table, resolved) = (lookup.table, block.tables[lookup.table].resolved);
        if resolved.unique_key.as_ref().is_some_and(|key| lookup.is_keyed_by(key)) {
            return;
        }
        let (filters, keys) = (block.standalone_conditions(conditions), block.standalone_operands(&lookup.keys));
        let among = if filters.is_empty() { "" } else { ", among the rows that the query keeps" };
        let what = format!("`{}` is unique in {}{among}", tuple(&keys).replace('`', ""), block.title(table));
        self.assume(block, &what, &repeated_keys(block, lookup, &filters, &[]));
        if !filters.is_empty() {
            let (all, keys, kept) =
                (block.query_on(table, "1", &not_null(block, &lookup.keys)), keys.join(", "), filters.join(" AND "));
            let few = format!("countIf({kept}) < greatest({MIN_ROWS_TO_TRUST}, count() * {MIN_SHARE_TO_TRUST})");
            self.require(block, &format!("{all} HAVING count() > uniqExact({keys}) AND {few}"));
        }
    }

    /// `None` if no one table's rows can be asked.
    pub fn assume_all_match(&mut self, block: &Block, lookup: &Lookup) -> Option<()> {
        let other = lookup.probing_table().filter(|&other| !block.is_filled(other) && lookup.compares_as_a_set())?;
        let probes = block.standalone_operands(&lookup.probes);
        let nulls = probes.iter().zip(&lookup.probes).filter(|(_, probe)| is_nullable(&probe.data_type));
        let missing = format!("{} NOT IN ({})", tuple(&probes), key_set(block, lookup.table, &lookup.keys, &[]));
        let unmatched: Vec<_> = nulls.map(|(probe, _)| format!("{probe} IS NULL")).chain([missing]).collect();
        let what = format!("every row of {} has a match in {}", block.title(other), block.title(lookup.table));
        self.assume(block, &what, &block.query_on(other, &probes.join(", "), &[unmatched.join(" OR ")]));
        Some(())
    }

    /// No unmatched row may pass `condition`, which can also read the `computed` items by their names.
    pub fn require_of_no_filler(&mut self, block: &Block, table: usize, condition: &str, computed: &[String]) {
        let columns = block.tables[table].resolved.columns.iter().map(|(name, _)| identifier(name));
        let items: Vec<_> = columns.chain(computed.iter().cloned()).collect();
        let empty = block.query_on(table, &format!("{}, 1 AS joinscope_key", items.join(", ")), &[]);
        let (name, nulls) = (block.qualifier(table).unwrap_or_default(), u8::from(block.fills_with_nulls));
        let sql = format!(
            "SELECT 1 FROM (SELECT 0 AS joinscope_row) AS joinscope_left LEFT JOIN ({empty} LIMIT 0) AS {name} \
             ON joinscope_row = joinscope_key WHERE {condition} SETTINGS join_use_nulls = {nulls}"
        );
        self.require(block, &sql);
    }
}

/// The table's keys, among the rows that pass `conditions`.
pub(super) fn key_set(block: &Block, table: usize, keys: &[&Operand], conditions: &[usize]) -> String {
    block.query_on(table, &block.standalone_operands(keys).join(", "), &block.standalone_conditions(conditions))
}

/// The keys that several rows have, which also agree in `within`.
pub(super) fn repeated_keys(block: &Block, lookup: &Lookup, filters: &[String], within: &[String]) -> String {
    let keys = [&block.standalone_operands(&lookup.keys), within].concat().join(", ");
    let filters = [filters, &not_null(block, &lookup.keys)].concat();
    format!(
        "{} GROUP BY {keys} HAVING count() > 1",
        block.query_on(lookup.table, &format!("{keys}, count()"), &filters)
    )
}

/// A NULL key matches nothing, however many rows have it.
pub(super) fn not_null(block: &Block, keys: &[&Operand]) -> Vec<String> {
    let nullable: Vec<_> = keys.iter().copied().filter(|key| is_nullable(&key.data_type)).collect();
    block.standalone_operands(&nullable).iter().map(|key| format!("{key} IS NOT NULL")).collect()
}
