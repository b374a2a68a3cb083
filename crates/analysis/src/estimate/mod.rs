//! Estimates for a size that is not run: picks the small sizes, runs each query at them, and hands the samples to the
//! engine.

mod ladder;
pub(crate) mod sizes;
mod stand_ins;
mod study;
mod trial;

use std::rc::Rc;

use joinscope_engine::{Error, ErrorCode, Host, Result};
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::estimate::{Estimate, EstimateQuery, EstimateRequest, Failure};
use joinscope_trace::protocol::Values;
use joinscope_trace::units;

use self::sizes::{MIN_CYCLE, Operand, Role, whole_number};
use self::stand_ins::StandIns;
pub(crate) use self::stand_ins::check_size;
use self::study::Study;
pub(crate) use self::trial::Trial;
use crate::scenario::production_sizes;

/// The most rows in a table that an estimate is given for.
const MAX_TABLE_ROWS: f64 = 1e13;
/// Large enough that what does not grow is lost beside what does.
const TRIAL_SIZE: f64 = 1e8;

type Sizes = Vec<(Operand, Role)>;

/// Keeps the small tables of the last set-up, so that another size or another query costs only its own runs.
#[derive(Default)]
pub struct Estimator {
    stand_ins: StandIns,
}

impl Estimator {
    /// One for each of the request's queries. To cancel, drop the future.
    pub async fn estimate(&self, request: &EstimateRequest, host: Rc<dyn Host>) -> Vec<Estimate> {
        let mut estimates = Vec::new();
        for query in &request.queries {
            estimates.push(self.one(request, query, &host).await.unwrap_or_else(|error| Estimate {
                failure: Some(Failure { error: error.code.to_string(), message: error.message.clone() }),
                ..Estimate::default()
            }));
        }
        estimates
    }

    /// Also gives the script's sizes, and the numbers that the query's filters compare with.
    fn study<'a>(
        &'a self,
        request: &EstimateRequest,
        query: &'a EstimateQuery,
        host: &'a Rc<dyn Host>,
    ) -> Result<(Study<'a>, Sizes, Vec<u64>)> {
        let statements = Script::parse(&query.sql).statements;
        let is_wanted =
            |statement: &std::result::Result<Statement, _>| statement.as_ref().map_or(true, Statement::has_result);
        let place = statements.iter().rposition(|item| is_wanted(&item.statement));
        let item = &statements[place.ok_or_else(|| Error::unsupported("an estimate of anything but a SELECT"))?];
        if !matches!(item.statement.as_ref().map_err(Clone::clone)?, Statement::Query(_)) {
            return Err(Error::unsupported("an estimate of anything but a SELECT"));
        }
        let before = if place == Some(0) { "" } else { &query.sql[..item.span.start] };
        let (setup, select) = (format!("{}\n;{before}", request.setup), item.span.of(&query.sql));

        let mut params = declared_params(&setup);
        params.extend(request.params.clone());
        let mut found = sizes::with_production(&format!("{setup}\n;{select}"), &setup);
        let value_of = |operand: &Operand| match operand {
            Operand::Param(name) => whole_number(params.get(name)?),
            Operand::Literal(value) => Some(*value),
        };
        found.retain(|(operand, role)| {
            value_of(operand).is_some_and(|value| *role != Role::Cycle || value >= MIN_CYCLE)
        });
        let sizes: Vec<_> =
            found.iter().filter_map(|(operand, role)| Some((operand.name(), *role, value_of(operand)?))).collect();
        let bounds: Vec<_> = sizes::bounds(select)
            .filter(|bound| matches!(bound, Operand::Literal(_)) || found.iter().all(|(size, _)| size != bound))
            .filter_map(|bound| value_of(&bound))
            .collect();
        let study = Study {
            stand_ins: &self.stand_ins,
            host,
            version: request.version,
            setup: sizes::with_roomy_parameters(&setup, &found, request.rows.is_some()),
            select: sizes::with_roomy_parameters(select, &found, request.rows.is_some()),
            settings: &query.settings,
            params,
            sizes,
        };
        Ok((study, found, bounds))
    }

    async fn one(&self, request: &EstimateRequest, query: &EstimateQuery, host: &Rc<dyn Host>) -> Result<Estimate> {
        let (mut study, found, bounds) = self.study(request, query, host)?;
        if let Some(rows) = request.rows {
            study.resize(rows as f64).await?;
        }
        let (mut estimate, sampled) = study.estimate().await?;
        if estimate.largest_table_rows as f64 > MAX_TABLE_ROWS {
            let most = units::count(MAX_TABLE_ROWS as u64);
            return Err(Error::unsupported(format_args!("an estimate for a table of more than {most} rows")));
        }

        let least = study
            .sizes
            .iter()
            .filter(|(name, _, full)| sampled[name] < *full)
            .map(|(name, ..)| sampled[name] / 5)
            .min();
        let most = estimate.largest_table_rows;
        if let Some(bound) =
            bounds.into_iter().find(|bound| least.is_some_and(|least| (least.max(MIN_CYCLE / 2)..most).contains(bound)))
        {
            estimate.caveats.push(format!(
                "A filter compares with {}. If that is a row number or an id, the small tables never reach it, and the filter is misjudged.",
                units::count(bound)
            ));
        }
        for (size, (name, _, value)) in found.iter().zip(&study.sizes) {
            match size {
                (Operand::Param(_), _) => drop(study.params.insert(name.clone(), value.to_string())),
                (Operand::Literal(_), _) if sampled[name] == *value => {}
                (Operand::Literal(_), _) => {
                    let caveat = "Sizes are written as numbers, so every equal number where a table is filled was scaled with them.";
                    estimate.caveats.retain(|known| known != caveat);
                    estimate.caveats.push(caveat.to_owned());
                }
            }
        }
        Ok(Estimate { params: study.params, ..estimate })
    }
}

impl Study<'_> {
    /// Scales the sizes that count rows until the largest table has about `rows`.
    async fn resize(&mut self, rows: f64) -> Result<()> {
        let (production, declared) = (production_sizes(&self.setup), declared_params(&self.setup));
        if let Some(largest) = production.iter().map(|(_, full)| *full).max() {
            // A table that the script did not scale down, such as a list of countries, does not grow with the others.
            let is_whole = |name: &String, full| declared.get(name).and_then(|it| whole_number(it)) == Some(full);
            let all_grow = production.iter().all(|(name, full)| is_whole(name, *full));
            for (name, _, value) in &mut self.sizes {
                *value = match production.iter().find(|(known, _)| known == name) {
                    Some(&(_, full)) if is_whole(name, full) && !all_grow => full.min(rows as u64),
                    Some(&(_, full)) => ((full as f64 * rows / largest as f64).round() as u64).max(1),
                    None => *value,
                };
            }
            return Ok(());
        }
        let written = self.sizes.clone();
        let leading = written.iter().filter(|(_, role, _)| *role == Role::Rows).map(|(.., value)| *value).max();
        let leading = leading.filter(|&leading| leading > 0).ok_or_else(|| {
            ErrorCode::NotImplemented.because(
                "This script has a fixed size. To scale it, fill a table from numbers(N), where N is a parameter or 1,000 or more",
            )
        })? as f64;
        let scaled = |factor: f64| {
            let scale = |(name, role, value): (String, Role, u64)| {
                (name, role, if role == Role::Rows { ((value as f64 * factor).round() as u64).max(1) } else { value })
            };
            written.iter().cloned().map(scale).collect()
        };
        self.sizes = scaled(TRIAL_SIZE / leading);
        let largest = self.full_tables().await?.into_values().fold(0.0, f64::max);
        self.sizes = scaled(TRIAL_SIZE / leading * rows / if largest > 0.0 { largest } else { TRIAL_SIZE });
        Ok(())
    }
}

pub(crate) fn declared_params(script: &str) -> Values {
    let sets = Script::parse(script).statements.into_iter().filter_map(|item| match item.statement {
        Ok(Statement::Set(settings)) => Some(settings),
        _ => None,
    });
    sets.flatten()
        .filter_map(|setting| Some((setting.name.name.strip_prefix("param_")?.to_owned(), setting.value)))
        .collect()
}
