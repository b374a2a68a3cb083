//! A request's query, with its tables built and the controls turned into settings.

use std::rc::Rc;

use joinscope_engine::{
    Discard, Host, Inspection, Outcome, Overrides, Recording, Session, Sink, Watchable, WatchableKind,
    describe_teaching_setting, has_setting,
};
use joinscope_sql::ast::Statement;
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::protocol::{Problem, Text, Values, Watch};
use joinscope_trace::{Algorithm, Version, inserted};
use strum::VariantArray;

use crate::problem::problem;
use crate::scenario::teaching_settings;
use crate::workbench::{Workbench, run_all};

/// The most input rows that are drawn one by one, and that teaching settings apply to.
pub(crate) const ROWS_ZOOM_INPUT_ROWS: u64 = 2000;

/// A browser's clock ticks in tenths of a millisecond, so a short query is repeated for about this long.
pub(crate) const TIMING_BUDGET_MS: f64 = 4.0;
const MAX_TIMED_RUNS: u32 = 20;

/// It can run any number of times, and changes nothing by that.
pub(crate) struct Subject {
    pub text: String,
    /// Up to and including the one that is run.
    statements: Vec<ScriptStatement>,
    session: Session,
    overrides: Overrides,
    /// What the controls came to, in the order in which they are shown.
    pub settings: Vec<(String, String)>,
    pub watchables: Vec<Watchable>,
    /// Which of those the request is about.
    pub watched: usize,
    pub can_scale_down: bool,
    /// A phrase for each teaching setting in force.
    pub scaled_down: Vec<String>,
}

impl Workbench {
    /// `None` if the request has no query. `announce` hears what is about to take time.
    pub(crate) async fn subject(
        &self,
        request: &Watch,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Option<Subject>, Problem> {
        let in_setup = |error| problem(error, Text::Setup, &request.setup);
        let in_query = |error| problem(error, Text::Query, &request.query);
        let setup = Script::parse(&request.setup);
        let teaching = teaching_settings(&setup).map_err(in_setup)?;
        let mut session = self.tables(request, &setup, host, announce).await.map_err(in_setup)?;

        let mut settings: Vec<_> = request.settings.clone().into_iter().collect();
        let mut overrides = Overrides { params: request.params.clone(), settings: Values::new() };
        let mut choose = |overrides: &mut Overrides, chosen: Vec<(&str, String)>| {
            for (name, value) in chosen {
                settings.retain(|(earlier, _)| earlier != name);
                settings.push((name.to_owned(), value));
            }
            // A name that no version knows stays, to be refused.
            let is_elsewhere = |name: &str| Version::VARIANTS.iter().any(|&version| has_setting(version, name));
            settings.retain(|(name, _)| has_setting(request.version, name) || !is_elsewhere(name));
            overrides.settings.extend(settings.clone());
        };
        choose(&mut overrides, control_settings(request));
        let mut statements = Script::parse(&request.query).statements;
        let has_a_stage = |item: &ScriptStatement| {
            session.clone().inspect(&request.query, item, &overrides).is_some_and(|found| !found.watchables.is_empty())
        };
        let last = |wanted: &dyn Fn(&Statement, &ScriptStatement) -> bool| {
            statements.iter().rposition(|item| item.statement.as_ref().is_ok_and(|statement| wanted(statement, item)))
        };
        // An INSERT can run the join of a materialized view.
        let place = last(&|statement, item| {
            statement.has_result() || (matches!(statement, Statement::Insert(_)) && has_a_stage(item))
        })
        .or_else(|| last(&|statement, _| matches!(statement, Statement::Insert(_))))
        .unwrap_or(statements.len());
        run_all(&mut session, &request.query, &statements[..place], &mut overrides, true, announce)
            .await
            .map_err(in_query)?;
        if let Some(error) = statements[place..].iter().find_map(|item| item.statement.as_ref().err()) {
            return Err(in_query(error.clone().into()));
        }
        statements.truncate(place + 1);
        let Some(statement) = statements.get(place) else { return Ok(None) };

        // On a copy, so that no dictionary is loaded before the teaching settings are known.
        let Inspection { source_rows, watchables } =
            session.clone().inspect(&request.query, statement, &overrides).unwrap_or_default();
        let watched = watched_place(request, &watchables);
        let budget = request.budget_bytes.into_iter().flat_map(|bytes| budget_settings(watchables.get(watched), bytes));
        choose(&mut overrides, budget.collect());

        let is_small = source_rows <= ROWS_ZOOM_INPUT_ROWS;
        let (can_scale_down, mut scaled_down) = (is_small && !teaching.is_empty(), Vec::new());
        for (name, value) in teaching.into_iter().filter(|_| is_small && !request.real_sizes) {
            let phrase = describe_teaching_setting(request.version, &name, &value);
            if let Some(phrase) = phrase.filter(|_| !request.settings.contains_key(&name)) {
                scaled_down.push(phrase);
                overrides.settings.insert(name, value);
            }
        }
        // A dictionary is there before a query starts, so loading it is no part of any run's time.
        // Teaching settings can change the plan too.
        let watchables = session.inspect(&request.query, statement, &overrides).unwrap_or_default().watchables;
        let watched = watched_place(request, &watchables);
        let text = request.query.clone();
        Ok(Some(Subject {
            text,
            statements,
            session,
            overrides,
            settings,
            watchables,
            watched,
            can_scale_down,
            scaled_down,
        }))
    }
}

fn control_settings(request: &Watch) -> Vec<(&'static str, String)> {
    let algorithm = request.algorithm.map(|algorithm| ("join_algorithm", algorithm.to_string()));
    // In 26.12 the name alone leaves the layout to the planner.
    let layout =
        (request.algorithm == Some(Algorithm::ParallelHash)).then(|| ("hash_join_layout", "parallel".to_owned()));
    [algorithm, layout, request.threads.map(|threads| ("max_threads", threads.to_string()))]
        .into_iter()
        .flatten()
        .collect()
}

fn budget_settings(watchable: Option<&Watchable>, bytes: u64) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let setting = watchable.map_or("max_memory_usage", |watchable| watchable.budget_setting);
    // In 26.12 a sort spills only once it is past its ratio too.
    let ratio =
        (setting == "max_bytes_before_external_sort").then(|| ("max_bytes_ratio_before_external_sort", "0".to_owned()));
    [(setting, bytes.to_string())].into_iter().chain(ratio)
}

fn watched_place(request: &Watch, watchables: &[Watchable]) -> usize {
    let grouping = watchables.iter().position(|each| each.kind == WatchableKind::Aggregation);
    let asked = request.join.filter(|&join| join < watchables.len());
    asked.or(grouping.filter(|_| request.prefers_groups)).or(Watchable::most_telling(watchables)).unwrap_or(0)
}

impl Subject {
    /// The one that is run, and those before it.
    pub fn statements(&self) -> (&ScriptStatement, &[ScriptStatement]) {
        self.statements.split_last().expect("a subject has a statement")
    }

    /// The controls' settings.
    pub fn chosen(&self) -> Values {
        inserted(self.settings.iter().cloned())
    }

    pub async fn run(&self, recording: Option<Recording>, sink: &mut dyn Sink) -> Outcome {
        self.session
            .clone()
            .execute(&self.text, self.statements().0, &mut self.overrides.clone(), recording, sink)
            .await
    }

    /// The mean of as many runs as the clock needs, and their total.
    pub async fn time_ms(&self) -> (f64, f64) {
        let (mut total_ms, mut runs) = (0.0, 0);
        while total_ms < TIMING_BUDGET_MS && runs < MAX_TIMED_RUNS {
            total_ms += self.run(None, &mut Discard).await.stats.elapsed_ms;
            runs += 1;
        }
        (total_ms / f64::from(runs), total_ms)
    }
}
