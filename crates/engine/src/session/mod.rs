//! Tables and settings that last from one statement to the next.

mod run;
mod sink;

use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_sql::ast::{Insert, InsertSource, Setting, Statement};
use joinscope_sql::{ScriptStatement, Span};
use joinscope_trace::plan::PlanReport;
use joinscope_trace::protocol::{ResultColumn, Values};
use joinscope_trace::{JoinStats, Report, Side, Stats, Trace, Version};

use self::run::Run;
pub use self::sink::{Sink, TabSeparated};
use crate::bind::Binder;
use crate::context::Context;
use crate::error::{At, Error, Result};
use crate::host::Host;
use crate::observer::{Recorder, Recording};
use crate::plan::Watchable;
use crate::profile::Profile;
use crate::settings::Settings;
use crate::storage::Catalog;

const PARAM_PREFIX: &str = "param_";

/// A copy shares the tables' data, and later changes to either are its own.
#[derive(Clone)]
pub struct Session {
    profile: &'static Profile,
    host: Rc<dyn Host>,
    catalog: Catalog,
    settings: Values,
    params: Values,
}

/// What the caller of one script adds to it.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// These win over the script's `SET param_x`.
    pub params: Values,
    /// These hold until the script's own SET changes them.
    pub settings: Values,
}

#[derive(Debug, Default)]
pub struct Inspection {
    /// The rows in all the query's sources.
    pub source_rows: u64,
    pub watchables: Vec<Watchable>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub error: Option<Error>,
    /// Empty unless the statement was a SELECT that could be planned.
    pub columns: Vec<ResultColumn>,
    pub stats: Stats,
    /// The figures of each [`Watchable`] that began, by its place among them.
    pub watchables: BTreeMap<usize, JoinStats>,
    pub notices: Vec<String>,
    pub plan: Option<PlanReport>,
    /// If a recording was asked for and its join started.
    pub trace: Option<Trace>,
    /// Where the query names that join's sides.
    pub sides: Vec<(Side, Span)>,
}

impl Session {
    pub fn new(version: Version, host: Rc<dyn Host>) -> Self {
        Self {
            profile: Profile::of(version),
            host,
            catalog: Catalog::default(),
            settings: Values::new(),
            params: Values::new(),
        }
    }

    pub fn version(&self) -> Version {
        self.profile.version
    }

    /// The same session, run by another host.
    pub fn with_host(self, host: Rc<dyn Host>) -> Self {
        Self { host, ..self }
    }

    pub fn check_settings(&self, overrides: &Overrides) -> Result<()> {
        self.settings_for(&Statement::Set(Vec::new()), overrides).map(|_| ())
    }

    /// Plans a SELECT without running it, which loads the dictionaries that it uses. `None` if it cannot be planned.
    pub fn inspect(&self, text: &str, statement: &ScriptStatement, overrides: &Overrides) -> Option<Inspection> {
        let Ok(parsed @ Statement::Query(query)) = &statement.statement else { return None };
        let (settings, params) = (self.settings_for(parsed, overrides).ok()?, self.params_for(overrides));

        let plan = Binder::new(text, &self.catalog, &settings, &params).plan(query).ok()?;
        Some(Inspection { source_rows: plan.source_rows(), watchables: plan.watchables })
    }

    /// Runs one statement of the script `text`, unobserved, with its rows as TabSeparated.
    pub async fn report(&mut self, text: &str, statement: &ScriptStatement, overrides: &mut Overrides) -> Report {
        let mut rows = TabSeparated::default();
        let Outcome { error, stats, notices, .. } = self.execute(text, statement, overrides, None, &mut rows).await;
        let output = if error.is_none() { rows.into_text() } else { String::new() };
        let (error, message) = error.map(|error| (error.code.to_string(), error.message)).unzip();
        Report { name: statement.name.clone(), output, error, message, stats, notices }
    }

    /// Runs one statement of the script `text`. One that fails, or whose future is dropped, changes nothing.
    pub async fn execute(
        &mut self,
        text: &str,
        statement: &ScriptStatement,
        overrides: &mut Overrides,
        recording: Option<Recording>,
        sink: &mut dyn Sink,
    ) -> Outcome {
        let prepared = statement.statement.as_ref().map_err(|error| error.clone().into());
        let (parsed, settings) = match prepared.and_then(|parsed| Ok((parsed, self.settings_for(parsed, overrides)?))) {
            Ok(prepared) => prepared,
            Err(error) => return Outcome { error: Some(error), ..Outcome::default() },
        };
        let context = Context::new(settings, self.host.clone(), self.catalog.bytes(), recording.map(Recorder::new));
        let params = self.params_for(overrides);
        let run = Run { text, params: &params, context: &context };
        let mut columns = Vec::new();
        let result = match parsed {
            Statement::Query(query) => run.select(&self.catalog, query, &mut columns, sink).await,
            Statement::Explain { query, options, .. } => run.explain(&self.catalog, query, options, &mut columns, sink),
            Statement::Insert(insert) => run.insert(&mut self.catalog, insert).await,
            Statement::CreateTable(create) => run.create_table(&mut self.catalog, create),
            Statement::CreateDictionary(create) => run.create_dictionary(&mut self.catalog, create),
            Statement::Drop { table, if_exists, dictionary } => {
                run::drop_table(&mut self.catalog, table, *if_exists, *dictionary)
            }
            Statement::Set(settings) => {
                self.set(settings, overrides);
                Ok(())
            }
        };
        let (stats, error) = (context.stats(), result.err());
        let recorded = context.recorder.as_ref().and_then(|recorder| recorder.finish(error.as_ref()));
        let (trace, sides) = recorded.unzip();
        Outcome {
            error,
            columns,
            stats,
            watchables: context.tracked(),
            notices: context.notices(),
            plan: context.plan_report(),
            trace,
            sides: sides.unwrap_or_default(),
        }
    }

    fn set(&mut self, settings: &[Setting], overrides: &mut Overrides) {
        for Setting { name, value, .. } in settings {
            match name.name.strip_prefix(PARAM_PREFIX) {
                Some(param) => self.params.insert(param.to_owned(), value.clone()),
                None => self.settings.insert(name.name.clone(), value.clone()),
            };
            overrides.settings.remove(&name.name);
        }
    }

    fn params_for(&self, overrides: &Overrides) -> Values {
        self.params.clone().into_iter().chain(overrides.params.clone()).collect()
    }

    fn settings_for(&self, statement: &Statement, overrides: &Overrides) -> Result<Settings> {
        let mut settings = Settings::new(self.profile);
        for (name, value) in self.settings.iter().chain(&overrides.settings) {
            settings.set(name, value)?;
        }
        let (own, query) = match statement {
            Statement::Query(query) | Statement::Explain { query, .. } => (&[][..], Some(query)),
            Statement::Insert(Insert { settings, source: InsertSource::Query(query), .. }) => {
                (&settings[..], Some(query))
            }
            Statement::Insert(Insert { settings, .. }) | Statement::Set(settings) => (&settings[..], None),
            Statement::CreateTable(_) | Statement::CreateDictionary(_) | Statement::Drop { .. } => (&[][..], None),
        };
        let of_selects = query.iter().flat_map(|query| &query.selects).flat_map(|select| &select.settings);
        for setting in own.iter().chain(of_selects) {
            if !(matches!(statement, Statement::Set(_)) && setting.name.name.starts_with(PARAM_PREFIX)) {
                settings.set(&setting.name.name, &setting.value).at(setting.span)?;
            }
        }
        Ok(settings)
    }
}
