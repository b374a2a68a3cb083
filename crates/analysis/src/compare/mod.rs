//! Runs several strategies fairly: first their rows are checked, and then they are timed in turn.

pub(crate) mod digest;
mod export;
mod scale;
mod strategies;

use std::rc::Rc;

use joinscope_engine::{Host, Outcome};
use joinscope_trace::compare::{Compare, Comparison, Contest, Cost, Entry};
use joinscope_trace::estimate::{Failure, Figure};
use joinscope_trace::protocol::{Problem, Text, Watch};
use joinscope_trace::{Algorithm, SortFew};

pub(crate) use self::digest::Digester;
use self::strategies::{Strategy, note, strategies};
use crate::Workbench;
use crate::subject::Subject;

/// Timing stops after the most rounds, or after the least once this much time has gone by.
const ROUNDS: (usize, usize) = (3, 9);
const PATIENCE_MS: f64 = 1000.0;

impl Workbench {
    /// `announce` hears what is about to take time.
    pub async fn compare(&self, request: &Compare, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Comparison {
        or_its_problem(self.measure(request, true, host, announce).await)
    }

    /// Each time is that of a first run.
    pub async fn compare_untimed(&self, request: &Compare, host: Rc<dyn Host>) -> Comparison {
        or_its_problem(self.measure(request, false, host, &|_| {}).await)
    }

    async fn measure(
        &self,
        request: &Compare,
        is_timed: bool,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Comparison, Problem> {
        let Watch { params, budget_bytes, .. } = &request.watch;
        let (mut comparison, mut timed) =
            (Comparison { params: params.clone(), limit_bytes: *budget_bytes, ..Comparison::default() }, Vec::new());
        for strategy in strategies(&request.watch, &request.contest) {
            // The limit here says nothing about one at scale.
            let checked =
                Watch { budget_bytes: budget_bytes.filter(|_| request.scale.is_none()), ..strategy.watch.clone() };
            let subject = self.subject(&checked, host.clone(), announce).await;
            announce(format!("Checking {}", strategy.name));
            let entry = match subject {
                Err(problem) if problem.text == Text::Setup => return Err(problem),
                Err(Problem { error, message, .. }) => refused(strategy, Failure { error, message }),
                Ok(None) => continue,
                Ok(Some(subject)) => {
                    comparison.is_scaled_down |= !subject.scaled_down.is_empty();
                    let entry = first_run(strategy, &subject, &request.contest).await;
                    timed.extend(entry.finished().map(|_| (comparison.entries.len(), subject, Vec::new())));
                    entry
                }
            };
            comparison.entries.push(entry);
        }

        if let Some(scale) = request.scale {
            return self.estimate_at(scale, &mut comparison, host, announce).await.map(|()| comparison);
        }

        if !is_timed {
            return Ok(comparison);
        }
        let mut spent_ms = 0.0;
        while comparison.rounds < ROUNDS.0 || (comparison.rounds < ROUNDS.1 && spent_ms < PATIENCE_MS) {
            comparison.rounds += 1;
            announce(format!("Timing, round {}", comparison.rounds));
            for (_, subject, samples) in &mut timed {
                let (mean_ms, total_ms) = subject.time_ms().await;
                samples.push(mean_ms);
                spent_ms += total_ms;
            }
            // Nobody always runs after the same other one.
            timed.reverse();
        }
        for (index, _, samples) in timed {
            comparison.entries[index].cost.as_mut().expect("it has finished").elapsed_ms = quartiles(samples);
        }
        Ok(comparison)
    }
}

fn or_its_problem(measured: Result<Comparison, Problem>) -> Comparison {
    let compared = measured.and_then(unless_all_refused_alike);
    compared.unwrap_or_else(|problem| Comparison { problem: Some(problem), ..Comparison::default() })
}

/// A fault that stops every strategy is the script's, and is said once.
fn unless_all_refused_alike(comparison: Comparison) -> Result<Comparison, Problem> {
    match &comparison.entries[..] {
        [Entry { failure: Some(failure), .. }, _, ..]
            if comparison.entries.iter().all(|entry| entry.is_refused() && entry.failure.as_ref() == Some(failure)) =>
        {
            let Failure { error, message } = failure.clone();
            Err(Problem { error, message, text: Text::Query, range: None })
        }
        _ => Ok(comparison),
    }
}

fn refused(Strategy { name, watch }: Strategy, failure: Failure) -> Entry {
    Entry {
        name,
        note: String::new(),
        watch,
        failure: Some(failure),
        result: None,
        cost: None,
        looks_keys_up: false,
        caveats: Vec::new(),
    }
}

/// It also warms up whatever the timed runs will use.
async fn first_run(strategy: Strategy, subject: &Subject, contest: &Contest) -> Entry {
    let mut rows = Digester::default();
    let outcome = subject.run(None, &mut rows).await;
    let note = note(contest, strategy.watch.algorithm, &outcome);
    let Outcome { error, stats, watchables, notices, .. } = outcome;
    let cost = Cost {
        peak_bytes: exact(stats.peak_bytes as f64),
        elapsed_ms: exact(stats.elapsed_ms),
        rows_read: stats.rows_read,
        bytes_read: stats.bytes_read,
        spilled_bytes: watchables.values().map(|each| each.spilled_bytes).sum(),
    };
    match error.map(|error| Failure { error: error.code.to_string(), message: error.message.clone() }) {
        Some(failure) if watchables.is_empty() && stats.rows_read == 0 && failure.error != "MEMORY_LIMIT_EXCEEDED" => {
            refused(strategy, failure)
        }
        failure => {
            let (Strategy { name, watch }, result) = (strategy, failure.is_none().then_some(rows.0));
            let looks_keys_up = watchables.values().any(|each| each.algorithm == Algorithm::Direct);
            Entry { name, note, watch, failure, result, cost: Some(cost), looks_keys_up, caveats: notices }
        }
    }
}

fn quartiles(mut samples: Vec<f64>) -> Figure {
    samples.sort_few_by(f64::total_cmp);
    let (last, quarter) = (samples.len() - 1, (samples.len() - 1) / 4);
    Figure {
        value: (samples[last / 2] + samples[last.div_ceil(2)]) / 2.0,
        low: samples[quarter],
        high: samples[last - quarter],
    }
}

fn exact(value: f64) -> Figure {
    Figure { value, low: value, high: value }
}
