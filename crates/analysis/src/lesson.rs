//! One unobserved run of a query, with all that a lesson may ask about it.

use std::rc::Rc;

use joinscope_engine::{Column, Host, Outcome, Result, Sink};
use joinscope_trace::compare::Digest;
use joinscope_trace::lesson::Usage;
use joinscope_trace::plan::PlanReport;
use joinscope_trace::protocol::{Problem, ResultTable, Text, Values, Watch};

use crate::Workbench;
use crate::compare::digest::Digester;
use crate::problem::problem;
use crate::result_table::{FirstRows, rows_written};

#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub problem: Option<Problem>,
    pub result: ResultTable,
    pub digest: Digest,
    pub usage: Usage,
    pub plan: Option<PlanReport>,
    /// What the request's controls came to.
    pub settings: Values,
}

#[derive(Default)]
struct Rows(FirstRows, Digester);

impl Sink for Rows {
    fn write(&mut self, columns: &[Column]) -> Result<()> {
        self.0.write(columns)?;
        self.1.write(columns)
    }
}

impl Workbench {
    /// The error is for a request that has nothing to run, or fails before its query.
    pub async fn observe(
        &self,
        request: &Watch,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> std::result::Result<Observation, Problem> {
        let subject = self.subject(request, host, announce).await?.ok_or_else(|| {
            problem(joinscope_engine::ErrorCode::BadArguments.because("There is no query to run."), Text::Query, "")
        })?;
        announce("Running the query".to_owned());
        let mut rows = Rows::default();
        let Outcome { error, columns, stats, watchables, plan, written, .. } = subject.run(None, &mut rows).await;
        let is_chosen = request.join.is_some() || request.prefers_groups;
        Ok(Observation {
            problem: error.map(|error| problem(error, Text::Query, &request.query)),
            result: if written.is_empty() { ResultTable { columns, ..rows.0.0 } } else { rows_written(written) },
            digest: rows.1.0,
            usage: Usage {
                stats,
                spilled_bytes: watchables.values().map(|each| each.spilled_bytes).sum(),
                watched: watchables.get(&subject.watched).filter(|_| is_chosen).cloned(),
            },
            plan,
            settings: subject.chosen(),
        })
    }
}
