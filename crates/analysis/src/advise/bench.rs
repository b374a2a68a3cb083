//! Where a query and its rewrites are run and estimated.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_engine::{Column, Discard, ErrorCode, Host, Outcome, Quoting, Resolution, Result, Sink, has_setting};
use joinscope_trace::Version;
use joinscope_trace::advice::{Agreement, Rewrite, Usage};
use joinscope_trace::estimate::{Estimate, EstimateRequest};

use super::text::with_settings;
use crate::Estimator;
use crate::estimate::Trial;

/// What a query fails with when it is too large for its limits.
const LIMIT_ERRORS: [ErrorCode; 3] =
    [ErrorCode::MemoryLimitExceeded, ErrorCode::SetSizeLimitExceeded, ErrorCode::LimitExceeded];
const LIMITS: [&str; 7] = [
    "max_memory_usage",
    "max_bytes_in_join",
    "max_rows_in_join",
    "max_bytes_before_external_join",
    "max_bytes_in_set",
    "max_rows_in_set",
    "max_rows_to_read",
];

pub(super) struct Bench<'a> {
    estimator: &'a Estimator,
    request: EstimateRequest,
    host: Rc<dyn Host>,
    /// The statements that come before the query.
    earlier: &'a str,
    pub sql: &'a str,
    pub trial: Trial,
    /// Of the query as it is, on the sample.
    pub outcome: Outcome,
    /// Several rules ask the same questions.
    answers: RefCell<BTreeMap<String, Option<Vec<String>>>>,
}

/// Keeps a result's first row, as text.
#[derive(Default)]
struct FirstRow(Vec<String>);

impl Sink for FirstRow {
    fn write(&mut self, columns: &[Column]) -> Result<()> {
        if self.0.is_empty() && !columns[0].is_empty() {
            self.0 = columns.iter().map(|column| column.text(0, Quoting::Quoted)).collect();
        }
        Ok(())
    }
}

impl<'a> Bench<'a> {
    pub async fn new(
        estimator: &'a Estimator,
        request: EstimateRequest,
        (earlier, sql): (&'a str, &'a str),
        host: Rc<dyn Host>,
    ) -> Result<Self> {
        let (trial, outcome, answers) =
            (estimator.trial(&request, &host).await?, Outcome::default(), RefCell::default());
        let request = EstimateRequest { rows: trial.scaled_to, ..request };
        let mut bench = Self { estimator, request, host, earlier, sql, trial, outcome, answers };
        // The first run warms up what the timed one uses.
        for _ in 0..2 {
            bench.outcome = bench.run("", sql, &mut Discard).await;
        }
        bench.outcome.error.take().map_or(Ok(bench), Err)
    }

    pub fn version(&self) -> Version {
        self.request.version
    }

    pub async fn resolve(&self, before: &str, sql: &str) -> Result<Resolution> {
        self.trial.resolve(before, sql).await
    }

    pub async fn estimate(&self, before: &str, sql: &str) -> Option<Estimate> {
        let mut request = self.request.clone();
        request.queries[0].sql = [self.earlier, before, sql].concat();
        self.estimator.estimate(&request, self.host.clone()).await.pop().filter(|estimate| estimate.threads > 0)
    }

    /// `sql` with nothing that could stop or spill a join.
    pub fn unlimited(&self, sql: &str) -> String {
        let lifted =
            LIMITS.into_iter().filter(|name| has_setting(self.version(), name)).map(|name| (name, "0".to_owned()));
        with_settings(sql, &lifted.chain([("join_algorithm", "direct,hash".to_owned())]).collect::<Vec<_>>())
    }

    /// The limits are meant for the full size, so one that stops the query here is lifted.
    pub async fn run<S: Sink + Default>(&self, before: &str, sql: &str, sink: &mut S) -> Outcome {
        let outcome = self.trial.run(before, sql, sink).await;
        if !outcome.error.as_ref().is_some_and(|error| LIMIT_ERRORS.contains(&error.code)) {
            return outcome;
        }
        *sink = S::default();
        self.trial.run(before, &self.unlimited(sql), sink).await
    }

    /// The first row of a query, which is empty if it has none. `None` if it fails.
    pub async fn ask(&self, sql: &str) -> Option<Vec<String>> {
        if let Some(known) = self.answers.borrow().get(sql) {
            return known.clone();
        }
        let mut row = FirstRow::default();
        let outcome = self.trial.run("", &self.unlimited(sql), &mut row).await;
        let answer = outcome.error.is_none().then_some(row.0);
        self.answers.borrow_mut().insert(sql.to_owned(), answer.clone());
        answer
    }

    /// The numbers in the first row.
    pub async fn counts(&self, sql: &str) -> Option<Vec<u64>> {
        self.ask(sql).await?.iter().map(|value| value.parse().ok()).collect()
    }

    /// Runs it for its figures. `None` if it fails.
    pub async fn rewrite(&self, before: &str, sql: &str, estimate: &Estimate, agreement: Agreement) -> Option<Rewrite> {
        let outcome = self.run(before, sql, &mut Discard).await;
        let here = |Outcome { stats, .. }: &Outcome| Usage {
            peak_bytes: stats.peak_bytes,
            elapsed_ms: stats.elapsed_ms,
            fails: false,
        };
        outcome.error.is_none().then(|| Rewrite {
            sql: [before, sql].concat(),
            agreement,
            here: [&self.outcome, &outcome].map(here),
            at_size: [&self.trial.estimate, estimate].map(usage),
        })
    }

    /// A rewrite that is meant to change the answer.
    pub async fn correction(&self, sql: &str) -> Option<Rewrite> {
        self.rewrite("", sql, &self.estimate("", sql).await?, Agreement::Corrects).await
    }
}

pub(super) fn exceeds_a_limit(estimate: &Estimate) -> bool {
    estimate.failure.as_ref().is_some_and(|failure| LIMIT_ERRORS.iter().any(|code| code.to_string() == failure.error))
}

pub(super) fn usage(estimate: &Estimate) -> Usage {
    let (peak_bytes, elapsed_ms) = (estimate.peak_bytes.value as u64, estimate.elapsed_ms.value);
    Usage { peak_bytes, elapsed_ms, fails: estimate.failure.is_some() }
}
