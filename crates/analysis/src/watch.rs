//! What the playground shows for one query: its rows and time from an unobserved run, then a recording of its join.

use std::cell::RefCell;
use std::rc::Rc;

use joinscope_engine::{
    Discard, Error, Host, Inspection, Outcome, Overrides, Recording, Session, Sink, Watchable, WatchableKind,
    describe_teaching_setting, has_setting,
};
use joinscope_sql::ast::Statement;
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::protocol::{Problem, Text, Values, Watch, Watched};
use joinscope_trace::{Algorithm, JoinStats, Version, Zoom};

use crate::nearby_join::nearby_join;
use crate::problem::{problem, text_range};
use crate::result_table::FirstRows;
use crate::scenario::teaching_settings;

/// The most input rows that are drawn one by one, and that teaching settings apply to.
const ROWS_ZOOM_INPUT_ROWS: u64 = 2000;
/// A hot key or a nested loop can make a million pairs of those.
const ROWS_ZOOM_PAIRS: u64 = 20_000;

/// A browser's clock ticks in tenths of a millisecond, so a short query is repeated for about this long.
const TIMING_BUDGET_MS: f64 = 4.0;
const MAX_TIMED_RUNS: u32 = 20;

/// Keeps the tables of the last set-up, so that changing only the query or its settings is instant.
#[derive(Default)]
pub struct Workbench {
    built: RefCell<Option<(SetupKey, Session)>>,
}

type SetupKey = (String, Values, Version);

impl Workbench {
    /// `announce` hears what is about to take time.
    pub async fn watch(&self, request: &Watch, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Watched {
        let mut watched = Watched::default();
        watched.problem = self.fill(&mut watched, request, host, announce).await.err();
        watched
    }

    async fn fill(
        &self,
        watched: &mut Watched,
        request: &Watch,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<(), Problem> {
        let in_setup = |error| problem(error, Text::Setup, &request.setup);
        let in_query = |error| problem(error, Text::Query, &request.query);
        let setup = Script::parse(&request.setup);
        let teaching = teaching_settings(&setup).map_err(in_setup)?;
        let mut session = self.tables(request, &setup, host, announce).await.map_err(in_setup)?;

        let mut overrides = Overrides { params: request.params.clone(), settings: Values::new() };
        let mut choose = |overrides: &mut Overrides, name: &str, value: String| {
            if has_setting(request.version, name) {
                watched.settings.push(format!("{name} = {value}"));
                overrides.settings.insert(name.to_owned(), value.trim_matches('\'').to_owned());
            }
        };
        if let Some(algorithm) = request.algorithm {
            choose(&mut overrides, "join_algorithm", format!("'{algorithm}'"));
        }
        // In 26.12 the name alone leaves the layout to the planner.
        if request.algorithm == Some(Algorithm::ParallelHash) {
            choose(&mut overrides, "hash_join_layout", "'parallel'".to_owned());
        }
        if let Some(threads) = request.threads {
            choose(&mut overrides, "max_threads", threads.to_string());
        }
        let script = Script::parse(&request.query);
        let last_query =
            script.statements.iter().rposition(|item| item.statement.as_ref().is_ok_and(Statement::has_result));
        let (before, rest) = script.statements.split_at(last_query.unwrap_or(script.statements.len()));
        run_all(&mut session, &request.query, before, &mut overrides, announce).await.map_err(in_query)?;
        if let Some(error) = rest.iter().find_map(|item| item.statement.as_ref().err()) {
            return Err(in_query(error.clone().into()));
        }
        let Some(statement) = rest.first() else { return Ok(()) };

        // On a copy, so that no dictionary is loaded before the teaching settings are known.
        let Inspection { source_rows, watchables } =
            session.clone().inspect(&request.query, statement, &overrides).unwrap_or_default();
        let is_grouping = |watchable: &Watchable| watchable.kind == WatchableKind::Aggregation;
        let join = request
            .join
            .filter(|&join| join < watchables.len())
            .or(watchables.iter().position(is_grouping).filter(|_| request.prefers_groups))
            .or(Watchable::most_telling(&watchables))
            .unwrap_or(0);
        if let Some(bytes) = request.budget_bytes {
            let setting = watchables.get(join).map_or("max_memory_usage", |watchable| watchable.budget_setting);
            choose(&mut overrides, setting, bytes.to_string());
            // In 26.12 a sort spills only once it is past its ratio too.
            if setting == "max_bytes_before_external_sort" {
                choose(&mut overrides, "max_bytes_ratio_before_external_sort", "0".to_owned());
            }
        }
        (watched.join, watched.is_grouping) = (join, watchables.get(join).is_some_and(is_grouping));
        if watchables.iter().all(is_grouping) && watched.is_grouping {
            watched.settings.retain(|setting| !setting.contains("join_"));
        }
        watched.refusals = watchables.get(join).map(|watchable| watchable.refusals.clone()).unwrap_or_default();
        watched.joins = watchables.into_iter().map(|watchable| watchable.label).collect();

        let is_small = source_rows <= ROWS_ZOOM_INPUT_ROWS;
        watched.can_scale_down = is_small && !teaching.is_empty();
        for (name, value) in teaching.into_iter().filter(|_| is_small && !request.real_sizes) {
            if let Some(phrase) = describe_teaching_setting(request.version, &name, &value) {
                watched.scaled_down.push(phrase);
                overrides.settings.insert(name, value);
            }
        }
        Subject { session, text: &request.query, statement, overrides }.study(watched, announce).await.map_err(in_query)
    }

    async fn tables(
        &self,
        request: &Watch,
        setup: &Script,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Session, Error> {
        let key = (request.setup.clone(), request.params.clone(), request.version);
        // The old tables go first: there may not be room for both.
        let built = self.built.take().filter(|(built, _)| *built == key);
        let session = match built {
            Some((_, session)) => session.with_host(host),
            None => {
                let mut session = Session::new(request.version, host);
                let mut overrides = Overrides { params: request.params.clone(), settings: Values::new() };
                run_all(&mut session, &request.setup, &setup.statements, &mut overrides, announce).await?;
                session
            }
        };
        self.built.replace(Some((key, session.clone())));
        Ok(session)
    }
}

async fn run_all(
    session: &mut Session,
    text: &str,
    statements: &[ScriptStatement],
    overrides: &mut Overrides,
    announce: &dyn Fn(String),
) -> Result<(), Error> {
    for item in statements {
        announce(match &item.statement {
            Ok(Statement::Insert(insert)) => format!("Filling {}", insert.table.name),
            Ok(Statement::CreateTable(create)) if create.query.is_some() => {
                format!("Filling {}", create.creation.name.name)
            }
            _ => "Setting up".to_owned(),
        });
        if let Some(error) = session.execute(text, item, overrides, None, &mut Discard).await.error {
            return Err(error.at(item.span));
        }
    }
    Ok(())
}

/// The watched query, ready to run any number of times.
struct Subject<'a> {
    session: Session,
    text: &'a str,
    statement: &'a ScriptStatement,
    overrides: Overrides,
}

impl Subject<'_> {
    async fn study(mut self, watched: &mut Watched, announce: &dyn Fn(String)) -> Result<(), Error> {
        announce("Timing the query".to_owned());
        // A dictionary is there before a query starts, so loading it is not part of the time.
        self.session.inspect(self.text, self.statement, &self.overrides);
        let mut rows = FirstRows::default();
        let Outcome { error, columns, mut stats, watchables, notices, plan, .. } = self.run(None, &mut rows).await;
        (watched.notices, watched.plan) = (notices, plan);
        if !columns.is_empty() {
            stats.elapsed_ms = self.steady_time_ms(stats.elapsed_ms).await;
            if let Some(join) = watchables.get(&watched.join) {
                announce(if watched.is_grouping { "Recording the GROUP BY" } else { "Recording the join" }.to_owned());
                // The same rows again, but only a recorded run knows which values are filler.
                rows = FirstRows::default();
                let recorded = self.run(Some(Recording { join: watched.join, zoom: zoom_for(join) }), &mut rows).await;
                watched.trace = recorded.trace;
                if let Some(grouping) = watched.trace.as_mut().and_then(|trace| trace.grouping.as_mut()) {
                    grouping.nearby_join = watched.plan.as_ref().and_then(|plan| nearby_join(plan, watched.join));
                }
                watched.sides =
                    recorded.sides.into_iter().map(|(side, span)| (side, text_range(span, self.text))).collect();
            }
            rows.0.columns = columns;
            watched.result = error.is_none().then_some(rows.0);
            watched.spilled_bytes = watchables.values().map(|each| each.spilled_bytes).sum();
            watched.stats = Some(stats);
        }
        error.map_or(Ok(()), Err)
    }

    async fn run(&mut self, recording: Option<Recording>, sink: &mut dyn Sink) -> Outcome {
        self.session.clone().execute(self.text, self.statement, &mut self.overrides, recording, sink).await
    }

    /// A long first run stands. A short one is mostly warm-up, and is replaced by the mean of several more.
    async fn steady_time_ms(&mut self, first_ms: f64) -> f64 {
        if first_ms > 10.0 * TIMING_BUDGET_MS {
            return first_ms;
        }
        let (mut total_ms, mut runs) = (0.0, 0);
        while total_ms < TIMING_BUDGET_MS && runs < MAX_TIMED_RUNS {
            total_ms += self.run(None, &mut Discard).await.stats.elapsed_ms;
            runs += 1;
        }
        total_ms / f64::from(runs)
    }
}

fn zoom_for(join: &JoinStats) -> Zoom {
    let is_small = join.left_rows + join.right_rows <= ROWS_ZOOM_INPUT_ROWS
        && join.output_rows + join.comparisons <= ROWS_ZOOM_PAIRS;
    if is_small { Zoom::Rows } else { Zoom::Blocks }
}
