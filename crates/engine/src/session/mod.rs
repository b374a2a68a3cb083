//! Tables and settings that last from one statement to the next.

mod changes;
mod descriptions;
mod insert;
mod insertion;
mod logging;
mod materialized;
mod observed;
mod resolving;
mod run;
mod sampling;
mod triggers;

use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_sql::ast::{Insert, InsertSource, Setting, Statement};
use joinscope_sql::{ScriptStatement, Span};
use joinscope_trace::plan::PlanReport;
use joinscope_trace::protocol::{ResultColumn, Values};
use joinscope_trace::{JoinStats, Report, Side, Stats, Trace, Version};

use self::observed::Observed;
use self::run::Run;
pub use self::sampling::TableSizes;
use self::triggers::{Scope, Survey};
use crate::bind::Binder;
use crate::context::Context;
use crate::error::{At, Error, ErrorCode, Result};
use crate::format::{Field, Format, Printer, Sink};
use crate::host::Host;
use crate::observer::{Recorder, Recording};
use crate::plan::Watchable;
use crate::profile::Profile;
use crate::settings::Settings;
use crate::storage::{Catalog, LoggedQuery, SYSTEM_DATABASE};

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
    /// Empty unless the statement has a result, and could be planned.
    pub columns: Vec<ResultColumn>,
    pub result_rows: u64,
    pub stats: Stats,
    /// The figures of each [`Watchable`] that began, by its place among them.
    pub watchables: BTreeMap<usize, JoinStats>,
    pub notices: Vec<String>,
    pub plan: Option<PlanReport>,
    /// If a recording was asked for and its join started.
    pub trace: Option<Trace>,
    /// Where the query names that join's sides.
    pub sides: Vec<(Side, Span)>,
    /// The rows that went to each table, those of materialized views too.
    pub written: Vec<(String, u64)>,
    /// If a materialized view failed, the place of its first watchable.
    pub failed_view: Option<usize>,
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
        self.session_settings(overrides).map(|_| ())
    }

    /// Plans a SELECT, or an INSERT and its materialized views, without running it, which loads the dictionaries that it uses. `None` if it cannot be planned.
    pub fn inspect(&mut self, text: &str, statement: &ScriptStatement, overrides: &Overrides) -> Option<Inspection> {
        let (parsed, settings, _) = self.prepare(statement, overrides).ok()?;
        let (text, params) = (self.catalog.with_views(text), self.params_for(overrides));
        let plan = parsed.query().map(|query| Binder::new(&text, &self.catalog, &settings, &params).plan(query));
        let plan = plan.transpose().ok()?;
        if let Statement::Insert(Insert { table, source, .. }) = parsed {
            let (mut survey, scope) =
                (Survey::after(plan.as_ref()), Scope { text: &text, params: &params, catalog: &self.catalog });
            survey.triggers(&self.catalog.holder(table), &settings, scope).ok()?;
            let own_rows =
                if let InsertSource::Values(rows) = source { rows.len() as u64 } else { plan?.source_rows() };
            return Some(Inspection {
                source_rows: survey.source_rows.saturating_add(own_rows),
                watchables: survey.watchables,
            });
        }
        let plan = plan?;
        let source_rows = plan.source_rows();
        let is_run = matches!(parsed, Statement::Query(_) | Statement::Explain { analyze: true, .. });
        Some(Inspection { source_rows, watchables: if is_run { plan.watchables } else { Vec::new() } })
    }

    /// Runs one statement of the script `text`, unobserved, with its rows in its FORMAT or else as TabSeparated.
    pub async fn report(&mut self, text: &str, statement: &ScriptStatement, overrides: &mut Overrides) -> Report {
        let mut rows = Printer::default();
        let Outcome { error, stats, notices, .. } = self.execute(text, statement, overrides, None, &mut rows).await;
        let output = if error.is_none() { rows.into_text() } else { String::new() };
        let (error, message) = error.map(|error| (error.code.to_string(), error.message.clone())).unzip();
        Report { name: statement.name.clone(), output, error, message, stats, notices }
    }

    /// Runs one statement of `script`. One that fails, or whose future is dropped, changes no table and no setting,
    /// except that an INSERT keeps what it stored before one of its materialized views failed.
    pub async fn execute(
        &mut self,
        script: &str,
        statement: &ScriptStatement,
        overrides: &mut Overrides,
        recording: Option<Recording>,
        sink: &mut dyn Sink,
    ) -> Outcome {
        let logged = logging::entry_for(script, statement, self.catalog.current_database());
        let (parsed, settings, format) = match self.prepare(statement, overrides) {
            Ok(prepared) => prepared,
            Err(error) => {
                self.catalog.log.push(LoggedQuery { error: Some(error.clone()), ..logged });
                return Outcome { error: Some(error), ..Outcome::default() };
            }
        };
        let context = Context::new(settings, self.host.clone(), self.catalog.bytes(), recording.map(Recorder::new));
        if statement.extras.on_cluster {
            context.notice("ON CLUSTER changes nothing here, as there is one server.".to_owned());
        }
        let (text, params) = (&self.catalog.with_views(script), &self.params_for(overrides));
        let catalog = &mut self.catalog;
        catalog.take_used();
        let (header, views, failed_view, written) = Default::default();
        let mut run = Run {
            text,
            params,
            context: &context,
            catalog,
            sink,
            format,
            header,
            logged,
            recording,
            views,
            failed_view,
            written,
        };
        let result = run.statement(parsed).await;
        let Run { header, mut logged, views, failed_view, written, .. } = run;
        if let Statement::Set(settings) = parsed {
            self.set(settings, overrides);
        }

        logged.set_tables(&self.catalog.take_used());
        let error = result.err().map(|error| for_reader(error, script, &logged));
        let Observed { watchables, plan, recorded } =
            Observed::of(&context, error.as_ref()).with_views(views, failed_view);
        let (trace, sides) = recorded.unzip();
        let column = |field: Field| ResultColumn { name: field.name, data_type: field.data_type.to_string() };
        let outcome = Outcome {
            error,
            columns: header.into_iter().map(column).collect(),
            result_rows: logged.result_rows,
            stats: context.stats(),
            watchables,
            notices: context.notices(),
            plan,
            written,
            failed_view,
            trace,
            sides: sides.into_iter().flatten().filter(|(_, span)| span.end <= script.len()).collect(),
        };
        if context.settings.log_queries {
            logged.has_started |= outcome.error.is_none();
            let (error, stats) = (outcome.error.clone(), outcome.stats.clone());
            self.catalog.log.push(LoggedQuery {
                error,
                stats,
                comment: context.settings.log_comment.clone(),
                ..logged
            });
        }
        outcome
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

    fn session_settings(&self, overrides: &Overrides) -> Result<Settings> {
        let mut settings = Settings::new(self.profile);
        for (name, value) in self.settings.iter().chain(&overrides.settings) {
            settings.set(name, value)?;
        }
        Ok(settings)
    }

    fn prepare<'a>(
        &self,
        statement: &'a ScriptStatement,
        overrides: &Overrides,
    ) -> Result<(&'a Statement, Settings, Option<Format>)> {
        let parsed = statement.statement.as_ref().map_err(Clone::clone)?;
        let mut settings = self.session_settings(overrides)?;
        let own = match parsed {
            Statement::Insert(insert) => &insert.settings[..],
            Statement::Set(settings) => settings,
            _ => &[],
        };
        let of_selects =
            parsed.query().into_iter().flat_map(|query| &query.selects).flat_map(|select| &select.settings);
        for setting in own.iter().chain(&statement.extras.settings).chain(of_selects) {
            if !(matches!(parsed, Statement::Set(_)) && setting.name.name.starts_with(PARAM_PREFIX)) {
                settings.set(&setting.name.name, &setting.value).at(setting.span)?;
            }
        }
        Ok((parsed, settings, statement.extras.format.as_ref().map(Format::named).transpose()?))
    }
}

/// The reader has only `script`, and not the views after it. A column that they miss may be one of ClickHouse's own.
fn for_reader(mut error: Error, script: &str, logged: &LoggedQuery) -> Error {
    error.span = error.span.filter(|span| span.end <= script.len());
    if error.code == ErrorCode::UnknownIdentifier && logged.databases.iter().any(|name| name == SYSTEM_DATABASE) {
        let stop = if error.message.ends_with('?') { "" } else { "." };
        error.message +=
            &format!("{stop} A system table has only the columns that Joinscope can count: see its DESCRIBE");
    }
    error
}
