//! What the playground shows for one query: its rows and time from an unobserved run, then a recording of its join.

use std::rc::Rc;

use joinscope_engine::{Error, Host, Outcome, Recording, Watchable, WatchableKind};
use joinscope_trace::protocol::{ResultTable, Text, TextRange, Watch, Watched};
use joinscope_trace::{JoinStats, Zoom};

use crate::literal::literal;
use crate::nearby_join::nearby_join;
use crate::problem::problem;
use crate::result_table::{FirstRows, rows_written};
use crate::subject::{ROWS_ZOOM_INPUT_ROWS, Subject, TIMING_BUDGET_MS};
use crate::{Workbench, oversize};

/// A hot key or a nested loop can make a million pairs of a few rows.
const ROWS_ZOOM_PAIRS: u64 = 20_000;

impl Workbench {
    /// `announce` hears what is about to take time.
    pub async fn watch(&self, request: &Watch, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Watched {
        let mut subject = match self.subject(request, host.clone(), announce).await {
            Ok(Some(subject)) => subject,
            Err(problem) if problem.text == Text::Setup => {
                let too_large = oversize::refusal(request, &host).await.map(|(_, offer)| offer);
                return Watched { problem: Some(problem), too_large, ..Watched::default() };
            }
            nothing => return Watched { problem: nothing.err(), ..Watched::default() },
        };
        announce("Timing the query".to_owned());
        let mut rows = FirstRows::default();
        let outcome = subject.run(None, &mut rows).await;
        // The view that failed matters more than those before it.
        if let Some(first) = outcome.failed_view.filter(|_| request.join.is_none()) {
            let failed = subject.watchables.get(first..).and_then(Watchable::most_telling);
            subject.watched = failed.map_or(subject.watched, |place| first + place);
        }
        let mut watched = before_the_run(&subject);
        let error = study(&subject, (outcome, rows), &mut watched, announce).await;
        Watched { problem: error.map(|error| problem(error, Text::Query, &request.query)), ..watched }
    }
}

fn before_the_run(subject: &Subject) -> Watched {
    let is_grouping = |watchable: &Watchable| watchable.kind == WatchableKind::Aggregation;
    let watched = subject.watchables.get(subject.watched);
    let only_groups = watched.is_some() && subject.watchables.iter().all(is_grouping);
    let settings = subject.settings.iter().filter(|(name, _)| !(only_groups && name.contains("join_")));
    Watched {
        joins: subject.watchables.iter().map(|watchable| watchable.label.clone()).collect(),
        join: subject.watched,
        is_grouping: watched.is_some_and(is_grouping),
        refusals: watched.map(|watchable| watchable.refusals.clone()).unwrap_or_default(),
        settings: settings.map(|(name, value)| format!("{name} = {}", literal(value))).collect(),
        can_scale_down: subject.can_scale_down,
        scaled_down: subject.scaled_down.clone(),
        ..Watched::default()
    }
}

async fn study(
    subject: &Subject,
    (first_run, mut rows): (Outcome, FirstRows),
    watched: &mut Watched,
    announce: &dyn Fn(String),
) -> Option<Error> {
    let Outcome { error, columns, mut stats, watchables, notices, plan, written, .. } = first_run;
    (watched.notices, watched.plan) = (notices, plan);
    if columns.is_empty() && written.is_empty() && watched.plan.is_none() {
        return error;
    }
    // A long first run stands. A short one is mostly warm-up.
    if stats.elapsed_ms <= 10.0 * TIMING_BUDGET_MS {
        stats.elapsed_ms = subject.time_ms().await.0;
    }
    if let Some(join) = watchables.get(&watched.join) {
        announce(if watched.is_grouping { "Recording the GROUP BY" } else { "Recording the join" }.to_owned());
        // The same rows again, but only a recorded run knows which values are filler.
        rows = FirstRows::default();
        let recorded = subject.run(Some(Recording { join: watched.join, zoom: zoom_for(join) }), &mut rows).await;
        (watched.trace, watched.recording_ms) = (recorded.trace, recorded.stats.elapsed_ms);
        // An INSERT has a plan for each view.
        if !written.is_empty() {
            watched.plan = recorded.plan;
        }
        if let Some(grouping) = watched.trace.as_mut().and_then(|trace| trace.grouping.as_mut()) {
            grouping.nearby_join = watched.plan.as_ref().and_then(|plan| nearby_join(plan, watched.join));
        }
        let sides = recorded.sides.into_iter();
        watched.sides = sides
            .filter_map(|(side, span)| Some((side, TextRange::of(span.start..span.end, &subject.text)?)))
            .collect();
    }
    watched.result = match written.is_empty() {
        true => (error.is_none() && !columns.is_empty()).then_some(ResultTable { columns, ..rows.0 }),
        false => Some(rows_written(written)),
    };
    watched.spilled_bytes = watchables.values().map(|each| each.spilled_bytes).sum();
    watched.stats = Some(stats);
    error
}

fn zoom_for(join: &JoinStats) -> Zoom {
    let is_small = join.left_rows + join.right_rows <= ROWS_ZOOM_INPUT_ROWS
        && join.output_rows + join.comparisons <= ROWS_ZOOM_PAIRS;
    if is_small { Zoom::Rows } else { Zoom::Blocks }
}
