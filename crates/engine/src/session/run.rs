//! One statement on its way through the engine.

use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_sql::ast::{CreateDictionary, CreateTable, Insert, InsertSource, Query, Setting, TableName};
use joinscope_trace::protocol::{ResultColumn, Values};

use super::Sink;
use crate::bind::Binder;
use crate::context::Context;
use crate::error::{At, ErrorCode, Result};
use crate::exec::run_query;
use crate::plan::NamedColumn;
use crate::storage::{Catalog, PartWriter};

pub(super) struct Run<'a> {
    pub text: &'a str,
    pub params: &'a Values,
    pub context: &'a Rc<Context>,
}

impl Run<'_> {
    fn binder<'b>(&'b self, catalog: &'b Catalog) -> Binder<'b> {
        Binder::new(self.text, catalog, &self.context.settings, self.params)
    }

    pub async fn select(
        &self,
        catalog: &Catalog,
        query: &Query,
        header: &mut Vec<ResultColumn>,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let plan = self.binder(catalog).plan(query)?;
        let describe =
            |column: &NamedColumn| ResultColumn { name: column.name.clone(), data_type: column.data_type.to_string() };
        *header = plan.main.columns.iter().map(describe).collect();
        let mut rows = run_query(&plan, self.context).await?;
        while let Some(columns) = rows.try_next().await? {
            sink.write(&columns)?;
        }
        Ok(())
    }

    pub fn explain(
        &self,
        catalog: &Catalog,
        query: &Query,
        options: &[Setting],
        header: &mut Vec<ResultColumn>,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let lines = crate::plan::explain(&self.binder(catalog).plan(query)?, options)?;
        *header = vec![ResultColumn { name: "explain".to_owned(), data_type: "String".to_owned() }];
        sink.write(&[crate::Column::of_strings(lines.len(), |row, out| out.extend(lines[row].bytes()))?])
    }

    pub async fn insert(&self, catalog: &mut Catalog, insert: &Insert) -> Result<()> {
        if catalog.dictionary(&insert.table)?.is_some() {
            return Err(ErrorCode::NotImplemented
                .because("A dictionary is filled from its source. Insert into that")
                .at(insert.table.span));
        }
        let table = catalog.get(&insert.table)?;
        let named = insert.columns.iter().map(|name| {
            let missing =
                || ErrorCode::NoSuchColumnInTable.because(format!("{} has no column {}", insert.table.name, name.name));
            table.columns.iter().find(|column| column.name == name.name).cloned().ok_or_else(missing).at(name.span)
        });
        let targets = if insert.columns.is_empty() { table.columns.clone() } else { named.collect::<Result<_>>()? };
        let mut writer = PartWriter::new((**table).clone(), catalog.bytes(), self.context);
        match &insert.source {
            InsertSource::Values(rows) => writer.write(&targets, &self.binder(catalog).values(rows, &targets)?).await?,
            InsertSource::Query(query) => {
                let plan = self.binder(catalog).plan(query)?;
                if plan.main.columns.len() != targets.len() {
                    let message = format!(
                        "The SELECT gives {} columns, and the INSERT needs {}",
                        plan.main.columns.len(),
                        targets.len()
                    );
                    return Err(ErrorCode::NumberOfColumnsDoesntMatch.because(message).at(insert.table.span));
                }
                let mut rows = run_query(&plan, self.context).await?;
                while let Some(columns) = rows.try_next().await? {
                    writer.write(&targets, &columns).await.at(insert.table.span)?;
                }
            }
        }
        catalog.put(&insert.table, writer.finish().await?);
        Ok(())
    }

    pub fn create_table(&self, catalog: &mut Catalog, create: &CreateTable) -> Result<()> {
        if may_create(catalog, &create.table, (create.or_replace, create.if_not_exists), ErrorCode::TableAlreadyExists)?
        {
            catalog.put(&create.table, self.binder(catalog).create_table(create).at(create.table.span)?);
        }
        Ok(())
    }

    pub fn create_dictionary(&self, catalog: &mut Catalog, create: &CreateDictionary) -> Result<()> {
        if may_create(
            catalog,
            &create.table,
            (create.or_replace, create.if_not_exists),
            ErrorCode::DictionaryAlreadyExists,
        )? {
            catalog
                .put_dictionary(&create.table, self.binder(catalog).create_dictionary(create).at(create.table.span)?);
        }
        Ok(())
    }
}

fn may_create(
    catalog: &Catalog,
    name: &TableName,
    (or_replace, if_not_exists): (bool, bool),
    taken: ErrorCode,
) -> Result<bool> {
    match catalog.contains(name)? && !or_replace {
        true if !if_not_exists => Err(taken.because(format!("The name {} is taken", name.name)).at(name.span)),
        is_taken => Ok(!is_taken),
    }
}

pub(super) fn drop_table(catalog: &mut Catalog, name: &TableName, if_exists: bool, as_dictionary: bool) -> Result<()> {
    match (catalog.dictionary(name)?.is_some(), as_dictionary) {
        _ if if_exists && !catalog.contains(name)? => {}
        (true, false) => {
            return Err(ErrorCode::CannotDetachDictionaryAsTable
                .because("This is a dictionary. Use DROP DICTIONARY")
                .at(name.span));
        }
        (false, true) if catalog.contains(name)? => {
            return Err(ErrorCode::BadArguments.because("This is a table. Use DROP TABLE").at(name.span));
        }
        (true, true) => {}
        (false, _) => catalog.get(name).map(|_| ())?,
    }
    catalog.remove(name);
    Ok(())
}
