//! What each name in a query came to mean, for those who rewrite its text.

use joinscope_sql::Span;
use joinscope_sql::ast::{self, JoinKind, Strictness, TableRef, TableSource};
use joinscope_trace::protocol::Values;

use super::Binder;
use crate::error::Result;
use crate::plan::{NamedColumn, Plan};
use crate::storage::{MergeRule, Object, Table};

/// A CTE is bound once for each use, so what it holds can be listed more than once.
#[derive(Debug, Default)]
pub struct Resolution {
    pub tables: Vec<ResolvedTable>,
    pub joins: Vec<ResolvedJoin>,
    pub names: Vec<(Span, Meaning)>,
    pub types: Vec<(Span, String)>,
    /// Each call, with ClickHouse's own name for its function, without `-If`.
    pub aggregates: Vec<(Span, String)>,
    /// The columns of each SELECT's result.
    pub results: Vec<Vec<ResolvedItem>>,
    /// Whether it calls a function such as `rand`.
    pub is_random: bool,
    /// The statement's modelled settings, and all that were set.
    pub settings: Values,
}

/// A column of a table in a FROM clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Where that table starts in the text.
    pub table: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Column(Origin),
    /// The column that USING makes of two, which has this one's values.
    Merged(Origin),
    /// One of the columns behind a `*`.
    Listed(Origin),
    /// With the place of its definition.
    Alias(Span),
    /// A column of no one table, such as an element from ARRAY JOIN.
    Computed,
}

#[derive(Debug)]
pub struct ResolvedTable {
    pub span: Span,
    /// Names and types, before any join changes them.
    pub columns: Vec<(String, String)>,
    /// Columns in which no two of its rows can agree, whatever the data.
    pub unique_key: Option<Vec<usize>>,
    /// The rows in its sources, at the size that they stand in for.
    pub source_rows: u64,
    pub is_stored: bool,
    pub is_dictionary: bool,
    /// The key by which FINAL would leave one row, if it is read without.
    pub unmerged_key: Option<Vec<usize>>,
}

#[derive(Debug)]
pub struct ResolvedJoin {
    pub operator: Span,
    pub kind: JoinKind,
    pub strictness: Strictness,
    pub fills_with_nulls: bool,
    pub using: Vec<[Option<Origin>; 2]>,
}

#[derive(Debug)]
pub struct ResolvedItem {
    pub span: Span,
    pub name: String,
    pub data_type: String,
}

impl<'a> Binder<'a> {
    pub fn resolve(mut self, query: &'a ast::Query) -> Result<Resolution> {
        let listed = self.settings.listed().into_iter().map(|(name, value)| (name.to_owned(), value));
        let mut settings = self.settings.changed.clone();
        settings.extend(listed);
        self.resolution = Some(Resolution { settings, ..Resolution::default() });
        self.query(query)?;
        Ok(self.resolution.unwrap_or_default())
    }

    /// Does nothing unless a resolution was asked for.
    pub(super) fn note(&mut self, write: impl FnOnce(&mut Resolution)) {
        self.resolution.as_mut().map(write);
    }

    pub(super) fn note_table(&mut self, written: &TableRef, plan: &Plan, columns: &[NamedColumn]) {
        if self.resolution.is_none() {
            return;
        }
        let stored = self.stored_table(written);
        let is_merged = written.final_keyword.is_some() || self.settings.r#final;
        let merges_whole = !self.settings.do_not_merge_across_partitions_select_final;
        let merge_key = stored.and_then(|table| merge_key(table, columns));
        let dictionary = match (&written.source, plan) {
            (TableSource::Table(name), Plan::Scan(_)) => self.catalog.dictionary(name).ok().flatten(),
            _ => None,
        };
        let unique_key = match dictionary {
            Some(dictionary) => Some((0..dictionary.key_columns).collect()),
            None => merge_key.clone().filter(|_| is_merged && merges_whole).or_else(|| least_key(plan, columns)),
        };
        let table = ResolvedTable {
            span: written.span,
            columns: columns.iter().map(|column| (column.name.clone(), column.data_type.to_string())).collect(),
            unique_key,
            source_rows: full_source_rows(plan),
            is_stored: stored.is_some(),
            is_dictionary: dictionary.is_some(),
            unmerged_key: merge_key.filter(|_| !is_merged),
        };
        self.note(|resolution| resolution.tables.push(table));
    }

    pub(super) fn stored_table(&self, written: &TableRef) -> Option<&'a Table> {
        let TableSource::Table(name) = &written.source else { return None };
        match self.catalog.find(name).filter(|_| self.cte_named(name).is_none())? {
            Object::Table(table) => Some(table),
            _ => None,
        }
    }
}

fn merge_key(table: &Table, columns: &[NamedColumn]) -> Option<Vec<usize>> {
    table.merging.as_ref().filter(|merging| merging.rule != MergeRule::Collapsing)?;
    let place = |key: &crate::expr::Expr| {
        let name = &table.columns[key.as_column()?.0 as usize].name;
        columns.iter().position(|column| column.name == *name)
    };
    table.sorting_key.iter().map(place).collect()
}

fn least_key(plan: &Plan, columns: &[NamedColumn]) -> Option<Vec<usize>> {
    let is_key = |places: &[usize]| plan.is_unique_on(&places.iter().map(|&at| columns[at].id).collect::<Vec<_>>());
    let mut key = Some((0..columns.len()).collect::<Vec<_>>()).filter(|all| is_key(all))?;
    for place in (0..columns.len()).rev() {
        let without: Vec<_> = key.iter().copied().filter(|&each| each != place).collect();
        if is_key(&without) {
            key = without;
        }
    }
    Some(key)
}

fn full_source_rows(plan: &Plan) -> u64 {
    match (plan, plan.inputs()) {
        (Plan::Scan(scan), _) => scan.table.magnified(scan.table.rows()),
        (_, inputs) if inputs.is_empty() => plan.source_rows(),
        (_, inputs) => inputs.into_iter().map(full_source_rows).fold(0, u64::saturating_add),
    }
}
