//! One statement on its way through the engine.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_sql::ast::{Query, Setting, Statement};
use joinscope_trace::protocol::Values;

use super::Observed;
use crate::bind::Binder;
use crate::column::Column;
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::exec::{run_query, run_subqueries};
use crate::format::{Field, Format, Sink};
use crate::observer::Recording;
use crate::plan::{self, NamedColumn, QueryPlan};
use crate::storage::{Catalog, Listing, LoggedQuery};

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
    pub recording: Option<Recording>,
    /// The materialized views that ran something watchable, and the one that failed, by their first watchables.
    pub views: BTreeMap<usize, Observed>,
    pub failed_view: Option<usize>,
    pub written: Vec<(String, u64)>,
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
            Statement::CreateMaterializedView { table, to } => self.create_materialized_view(table, to.as_ref()).await,
            Statement::CreateDictionary(create) => self.create_dictionary(create),
            Statement::DropDatabase { name, if_exists } => self.drop_database(name, *if_exists),
            Statement::Drop { kind, names, if_exists } => self.drop_objects(*kind, names, *if_exists),
            Statement::Truncate { table, if_exists } => self.truncate(table, *if_exists),
            Statement::Rename(pairs) => self.rename(pairs),
            Statement::Exchange(pair) => self.exchange(pair),
            Statement::Alter(name, commands) => self.alter(name, commands).await,
            Statement::Optimize(optimize) => self.optimize(optimize).await,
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
}
