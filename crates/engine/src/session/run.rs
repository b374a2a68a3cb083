//! One statement on its way through the engine.

use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_sql::ast::{Ident, Insert, InsertSource, Query, Setting, Statement, TableName};
use joinscope_trace::protocol::Values;

use crate::bind::Binder;
use crate::column::Column;
use crate::context::Context;
use crate::error::{At, ErrorCode, Result};
use crate::exec::{run_query, run_subqueries};
use crate::format::{Field, Format, Sink};
use crate::plan::{self, NamedColumn, QueryPlan};
use crate::storage::{Catalog, Given, Listing, LoggedQuery, Object, PartWriter, Table};

pub(super) struct Run<'a> {
    pub text: &'a str,
    pub params: &'a Values,
    pub context: &'a Rc<Context>,
    pub catalog: &'a mut Catalog,
    pub sink: &'a mut dyn Sink,
    pub format: Option<Format>,
    /// Empty until the result begins.
    pub header: Vec<Field>,
    /// Its figures are filled in along the way.
    pub logged: LoggedQuery,
}

impl Run<'_> {
    pub async fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Query(query) => self.select(query).await,
            Statement::Explain { query, options, analyze } => self.explain(query, options, *analyze).await,
            Statement::DescribeQuery(query) => self.describe_query(query),
            Statement::DescribeTable(name) => self.describe_table(name),
            Statement::Show(show) => self.show(show),
            Statement::Exists(name) => self.exists(name),
            Statement::CreateDatabase { name, if_not_exists } => self.create_database(name, *if_not_exists),
            Statement::CreateTable(create) => self.create_table(create).await,
            Statement::CreateView { creation, query } => self.create_view(creation, query),
            Statement::CreateDictionary(create) => self.create_dictionary(create),
            Statement::DropDatabase { name, if_exists } => self.drop_database(name, *if_exists),
            Statement::Drop { kind, names, if_exists } => self.drop_objects(*kind, names, *if_exists),
            Statement::Truncate { table, if_exists } => self.truncate(table, *if_exists),
            Statement::Rename(pairs) => self.rename(pairs),
            Statement::Exchange(pair) => self.exchange(pair),
            Statement::Alter(name, commands) => self.alter(name, commands).await,
            Statement::Optimize(name) => self.optimize(name).await,
            Statement::Insert(insert) => self.insert(insert).await,
            Statement::Use(name) => self.catalog.use_database(name),
            Statement::ReloadDictionary(name) => self.reload_dictionaries(name.as_ref()),
            Statement::Set(_) | Statement::Housekeeping => Ok(()),
        }
    }

    pub fn binder(&self) -> Binder<'_> {
        Binder::new(self.text, self.catalog, &self.context.settings, self.params)
    }

    pub fn plan(&mut self, query: &Query) -> Result<QueryPlan> {
        let plan = self.binder().plan(query)?;
        self.logged.has_started = true;
        Ok(plan)
    }

    fn begin_result(&mut self, columns: &[NamedColumn]) -> Result<()> {
        let field = |column: &NamedColumn| Field { name: column.name.clone(), data_type: column.data_type.clone() };
        self.header = columns.iter().map(field).collect();
        self.sink.begin(&self.header, self.format)
    }

    fn write_result(&mut self, columns: &[Column]) -> Result<()> {
        self.logged.result_rows += columns[0].len() as u64;
        self.logged.result_bytes += columns.iter().map(|column| column.data_bytes(self.context.profile)).sum::<u64>();
        self.sink.write(columns)
    }

    pub fn answer(&mut self, listing: &Listing) -> Result<()> {
        self.begin_result(&listing.header)?;
        self.write_result(&listing.columns)
    }

    async fn select(&mut self, query: &Query) -> Result<()> {
        let plan = self.plan(query)?;
        self.begin_result(&plan.main.columns)?;
        let mut rows = run_query(&plan, self.context).await?;
        while let Some(columns) = rows.try_next().await? {
            self.write_result(&columns)?;
        }
        Ok(())
    }

    async fn explain(&mut self, query: &Query, options: &[Setting], analyze: bool) -> Result<()> {
        let profile = self.context.profile;
        if analyze && !profile.has_explain_analyze {
            return Err(
                ErrorCode::SyntaxError.because(format!("ClickHouse {} has no EXPLAIN ANALYZE", profile.version))
            );
        }
        let plan = self.plan(query)?;
        if plan::lists_indexes(options) && !analyze {
            run_subqueries(&plan, self.context).await?;
        }
        let mut lines = plan::explain(&plan, options)?;
        if analyze {
            let mut rows = run_query(&plan, self.context).await?;
            while rows.try_next().await?.is_some() {}
            drop(rows);
            lines = plan::explain_run(&plan, options, self.context)?;
        }
        let mut listing = Listing::default();
        listing.strings("explain", &mut lines.iter().map(String::as_str))?;
        self.answer(&listing)
    }

    async fn insert(&mut self, insert: &Insert) -> Result<()> {
        let name = &insert.table;
        if self.catalog.dictionary(name)?.is_some() {
            let message = "A dictionary is filled from its source. Insert into that";
            return Err(ErrorCode::NotImplemented.because(message).at(name.span));
        }
        let table = (**self.catalog.get(name)?).clone();
        let targets = targets(&table, name, &insert.columns)?;
        let filled = match &insert.source {
            InsertSource::Query(query) => {
                let plan = self.binder().inserting_into(&targets).plan(query)?;
                self.logged.has_started = true;
                self.fill(table, &targets, &plan).await.at(name.span)?
            }
            InsertSource::Values(rows) => {
                self.logged.has_started = true;
                let mut writer = self.writer(table)?;
                writer.write(&self.binder().values(rows, &targets)?).await?;
                writer.finish(&mut self.logged).await?
            }
        };
        self.catalog.count_write();
        self.catalog.put(name, Object::Table(Rc::new(filled)));
        Ok(())
    }

    fn writer(&self, table: Table) -> Result<PartWriter> {
        let defaults = self.binder().defaults(&table)?;
        Ok(PartWriter::new(table, defaults, self.catalog.bytes(), self.context.clone()))
    }

    /// The table with the query's rows added, whose columns go to `targets` in order.
    pub async fn fill(&mut self, table: Table, targets: &[NamedColumn], plan: &QueryPlan) -> Result<Table> {
        let (selected, needed) = (plan.main.columns.len(), targets.len());
        if selected != needed {
            let message = format!("The SELECT gives {selected} columns, and the INSERT needs {needed}");
            return Err(ErrorCode::NumberOfColumnsDoesntMatch.because(message));
        }
        let mut writer = self.writer(table)?;
        let mut rows = run_query(plan, self.context).await?;
        while let Some(columns) = rows.try_next().await? {
            let given = targets.iter().zip(&columns).map(|(target, values)| Given::new(target, values));
            writer.write(&given.collect::<Result<Vec<_>>>()?).await?;
        }
        writer.finish(&mut self.logged).await
    }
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
