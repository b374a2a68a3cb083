//! Tables on which a query and its variants can be tried, whatever size it is estimated at.

use std::rc::Rc;

use joinscope_engine::{Discard, Error, ErrorCode, Host, Outcome, Overrides, Resolution, Result, Session, Sink};
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::Report;
use joinscope_trace::estimate::{Estimate, EstimateRequest};

use super::ladder::Point;
use super::sizes::with_roomy_parameters;
use super::stand_ins::is_too_large;
use super::{Estimator, Sizes};

/// The script's own tables are used up to these sizes, and smaller ones stand in for them beyond.
const MAX_ROWS: f64 = 4e6;
const MAX_JOINED_ROWS: u64 = 20_000_000;
/// Beside a production size, tables this small say too little, and larger ones stand in.
const MIN_ROWS: u64 = 10_000;

pub(crate) struct Trial {
    session: Session,
    overrides: Overrides,
    sizes: Sizes,
    select: String,
    /// At the size that was asked for.
    pub estimate: Estimate,
    /// The rows that were asked for, unless the script cannot be scaled.
    pub scaled_to: Option<u64>,
    /// Of the largest table here.
    pub rows: u64,
    is_size_asked_for: bool,
}

impl Estimator {
    /// Builds the set-up's tables at a small size.
    pub(crate) async fn build(&self, request: &EstimateRequest, host: &Rc<dyn Host>) -> Result<()> {
        self.study(request, &request.queries[0], host)?.0.full_tables().await.map(drop)
    }

    /// For the request's first query.
    pub(crate) async fn trial(&self, request: &EstimateRequest, host: &Rc<dyn Host>) -> Result<Trial> {
        let query = &request.queries[0];
        let (mut study, sizes, _) = self.study(request, query, host)?;
        let (written, written_rows) = (study.sizes.clone(), study.full_tables().await?);
        let largest = written_rows.values().fold(0.0, |most, &rows| rows.max(most)) as u64;
        let is_small = written_rows.values().sum::<f64>() <= MAX_ROWS
            && study
                .estimate()
                .await?
                .0
                .joins
                .iter()
                .all(|join| join.output_rows.max(join.comparisons) <= MAX_JOINED_ROWS);
        let rows = match request.rows {
            Some(rows) => match study.resize(rows as f64).await {
                // A script of fixed size is advised on as it is.
                Err(error) if error.code == ErrorCode::NotImplemented => None,
                resized => resized.map(|()| Some(rows))?,
            },
            None => None,
        };
        let estimate = self.one(&EstimateRequest { rows, ..request.clone() }, query, host).await?;

        let mut built = None;
        if is_small && rows.is_none_or(|rows| (MIN_ROWS..=rows).contains(&largest)) {
            let point: Point = written.into_iter().map(|(name, _, value)| (name, value)).collect();
            match study.tables_at(&point, true).await {
                Err(error) if is_too_large(&error) => {}
                session => built = Some((session?, point, rows.is_none())),
            }
        }
        let (mut session, point, is_size_asked_for) = match built {
            Some(built) => built,
            None => {
                let point = study.estimate().await?.1;
                let is_full = study.sizes.iter().all(|(name, _, value)| point[name] == *value);
                (study.tables_at(&point, is_full).await?, point, is_full)
            }
        };
        let scaled_to = rows;
        let rows = session.table_sizes().values().map(|(rows, _)| *rows).max().unwrap_or(0);
        if !is_size_asked_for {
            session.magnify(&study.full_tables().await?);
        }
        let (overrides, select) = (study.overrides(&point), study.select);
        Ok(Trial { session, overrides, sizes, select, estimate, scaled_to, rows, is_size_asked_for })
    }
}

impl Trial {
    pub fn has_object(&self, name: &str) -> bool {
        self.session.has_object(name)
    }

    /// The last statement of `sql`, and a session in which those of `before` have run.
    async fn prepared(&self, before: &str, sql: &str) -> Result<(Session, ScriptStatement)> {
        let mut session = self.session.clone();
        for item in &Script::parse(before).statements {
            session
                .execute(before, item, &mut self.overrides.clone(), None, &mut Discard)
                .await
                .error
                .map_or(Ok(()), Err)?;
        }
        Ok((session, Script::parse(sql).statements.pop().ok_or_else(|| Error::unsupported("an empty query"))?))
    }

    pub async fn resolve(&self, before: &str, sql: &str) -> Result<Resolution> {
        let (mut session, statement) = self.prepared(before, sql).await?;
        session.resolve(sql, &statement, &self.overrides)
    }

    pub async fn run(&self, before: &str, sql: &str, sink: &mut dyn Sink) -> Outcome {
        let sql = &with_roomy_parameters(sql, &self.sizes, self.scaled_to.is_some());
        match self.prepared(before, sql).await {
            Ok((mut session, statement)) => {
                // A dictionary is there before a query starts, so loading it is no part of the run's time.
                session.inspect(sql, &statement, &self.overrides);
                session.execute(sql, &statement, &mut self.overrides.clone(), None, sink).await
            }
            Err(error) => Outcome { error: Some(error), ..Outcome::default() },
        }
    }

    /// Of a run if these tables are the size that was asked for, and else of the estimate.
    pub async fn report(&self) -> Report {
        if self.is_size_asked_for
            && let Ok((mut session, statement)) = self.prepared("", &self.select).await
        {
            return session.report(&self.select, &statement, &mut self.overrides.clone()).await;
        }
        let (error, message) = self.estimate.failure.clone().map(|failure| (failure.error, failure.message)).unzip();
        Report { error, message, stats: self.estimate.stats(), ..Report::default() }
    }
}
