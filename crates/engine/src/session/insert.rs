//! INSERT.

use futures::{StreamExt, stream};
use joinscope_sql::ast::{Ident, Insert, InsertSource, TableName};

use super::insertion::{Destination, Inserted, Insertion, Stored, selected};
use super::run::Run;
use super::triggers::{Scope, Survey};
use crate::error::{At, ErrorCode, Result};
use crate::plan::{NamedColumn, QueryPlan};
use crate::storage::{Catalog, Table};

impl Run<'_> {
    pub(super) async fn insert(&mut self, insert: &Insert) -> Result<()> {
        let name = &insert.table;
        if self.catalog.dictionary(name)?.is_some() {
            let message = "A dictionary is filled from its source. Insert into that";
            return Err(ErrorCode::NotImplemented.because(message).at(name.span));
        }
        let holder = &self.catalog.holder(name);
        let targets = targets(self.catalog.get(holder)?, name, &insert.columns)?;
        match &insert.source {
            InsertSource::Query(query) => {
                let plan = self.binder().inserting_into(&targets).plan(query)?;
                self.logged.has_started = true;
                let targets = in_order(&plan, targets).at(name.span)?;
                let rows = selected(&plan, targets, self.context).await.at(name.span)?;
                self.load(self.catalog.clone(), holder, Some(&plan), rows, true).await
            }
            InsertSource::Values(rows) => {
                self.logged.has_started = true;
                let rows = stream::iter([self.binder().values(rows, &targets)]).boxed_local();
                self.load(self.catalog.clone(), holder, None, rows, true).await
            }
        }
    }

    /// Adds `rows`, which come from `plan`, to a table of `catalog`. That then becomes the session's. `is_insert` says
    /// that views see the rows.
    pub(super) async fn load(
        &mut self,
        catalog: Catalog,
        table: &TableName,
        plan: Option<&QueryPlan>,
        rows: Inserted<'_>,
        is_insert: bool,
    ) -> Result<()> {
        let Self { text, params, context, recording, .. } = *self;
        let scope = Scope { text, params, catalog: &catalog };
        let triggers = is_insert.then(|| Survey::after(plan).triggers(table, &context.settings, scope));
        let triggers = triggers.transpose().at(table.span)?.unwrap_or_default();
        let into = Destination { table, label: &table.name, triggers: &triggers };
        let (mut stored, observed) = (Stored { catalog, rows: Vec::new(), bytes: 0 }, Default::default());
        into.list_in(&mut stored);
        let mut insertion =
            Insertion { text, params, context, recording, stored, observed, failure: None, view_runs: 0 };
        let result = insertion.fill(into, rows).await.at(table.span);

        let Insertion { stored, observed, failure, .. } = insertion;
        let failed_view = failure.map(|(first_watchable, _)| first_watchable);
        (self.views, self.failed_view) = (observed, failed_view);
        if result.is_ok() || failed_view.is_some() {
            let logged = &mut self.logged;
            (logged.written_rows, logged.written_bytes) =
                (stored.rows.iter().map(|(_, rows)| rows).sum(), stored.bytes);
            (logged.result_rows, logged.result_bytes) = (logged.written_rows, logged.written_bytes);
            (*self.catalog, self.written) = (stored.catalog, stored.rows);
            self.catalog.count_write();
        }
        result
    }
}

pub(super) fn in_order(plan: &QueryPlan, targets: Vec<NamedColumn>) -> Result<Vec<Option<NamedColumn>>> {
    let (selected, needed) = (plan.main.columns.len(), targets.len());
    if selected != needed {
        let message = format!("The SELECT gives {selected} columns, and the INSERT needs {needed}");
        return Err(ErrorCode::NumberOfColumnsDoesntMatch.because(message));
    }
    Ok(targets.into_iter().map(Some).collect())
}

/// The columns that an INSERT names, or with none named all that it may give.
pub(super) fn targets(table: &Table, table_name: &TableName, named: &[Ident]) -> Result<Vec<NamedColumn>> {
    let stored = || table.schema.columns.iter().filter(|each| !each.is_alias());
    if named.is_empty() {
        return Ok(stored().filter(|each| each.is_ordinary()).map(|each| each.column.clone()).collect());
    }
    let mut targets: Vec<NamedColumn> = Vec::new();
    for Ident { name, span } in named {
        let error = match stored().find(|each| each.column.name == *name) {
            None => ErrorCode::NoSuchColumnInTable
                .because(format!("{} has no column {name}", table_name.name))
                .suggesting(name, stored().map(|each| each.column.name.as_str())),
            Some(found) if !found.is_ordinary() => ErrorCode::IllegalColumn
                .because(format!("{name} is MATERIALIZED, so it is computed and cannot be given")),
            Some(_) if targets.iter().any(|target| target.name == *name) => {
                ErrorCode::DuplicateColumn.because(format!("{name} is named twice"))
            }
            Some(found) => {
                targets.push(found.column.clone());
                continue;
            }
        };
        return Err(error.at(*span));
    }
    Ok(targets)
}
