//! Finds what makes a query slow or wrong, and rewrites that fix it.
//!
//! Each SELECT that joins is taken apart into a [`block`], with the binder's meaning for every name. The [`rules`] draft
//! edits to the user's text. The [`bench`] runs each draft on a sample and estimates it at size, and the [`judge`]
//! keeps only those that give the same rows for clearly less.

mod bench;
mod block;
mod checks;
mod draft;
mod judge;
mod proof;
mod rules;
mod text;

use std::rc::Rc;

use joinscope_engine::{Error, Host, Result};
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::Report;
use joinscope_trace::advice::{Advice, AdviceRule, Advise, Finding};
use joinscope_trace::estimate::{EstimateQuery, EstimateRequest, Failure};

use self::bench::Bench;
use self::block::Block;
use self::text::{Text, parsed};
use crate::{Estimator, Workbench};

/// Each is estimated, and may be run.
const MAX_CANDIDATES: usize = 80;
/// With smaller tables, a join costs less than starting a query does.
const MIN_ROWS: u64 = 5000;

impl Workbench {
    pub async fn advise(&self, request: &Advise, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Advice {
        self.estimator.advise(request, host, announce).await
    }
}

impl Estimator {
    /// `announce` hears what is about to take time. To cancel, drop the future.
    pub async fn advise(&self, request: &Advise, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Advice {
        let advice = self.advice(request, host, announce).await;
        advice.unwrap_or_else(|error| Advice { failure: Some(failure(error)), ..Advice::default() })
    }

    /// Why the request's tables cannot be built, if so.
    pub async fn check_setup(&self, request: &Advise, host: Rc<dyn Host>) -> Option<Failure> {
        let request = estimate_request(&Advise { query: "SELECT 1".to_owned(), ..request.clone() });
        self.build(&request, &host).await.err().map(failure)
    }

    /// What `run` reports for the query if its size is small enough to run, and else what `estimate` does.
    pub async fn report(&self, request: &Advise, host: Rc<dyn Host>) -> Result<Report> {
        Ok(self.trial(&estimate_request(request), &host).await?.report().await)
    }

    async fn advice(&self, request: &Advise, host: Rc<dyn Host>, announce: &dyn Fn(String)) -> Result<Advice> {
        announce("Building a sample".to_owned());
        let statements = Script::parse(&request.query).statements;
        let last = statements.iter().rfind(|item| item.statement.as_ref().map_or(true, Statement::has_result));
        let item = last.ok_or_else(|| Error::unsupported("advice on anything but a SELECT"))?;
        item.statement.as_ref().map_err(Clone::clone)?;
        let (before, sql, after) =
            (&request.query[..item.span.start], item.span.of(&request.query), &request.query[item.span.end..]);
        let (_, query) = parsed(sql).ok_or_else(|| Error::unsupported("advice on anything but a SELECT"))?;

        let bench = Bench::new(self, estimate_request(request), (before, sql), host).await?;
        let (text, resolution) = (Text::new(sql), bench.resolve("", sql).await?);
        let mut advice = Advice {
            sample_rows: bench.trial.rows,
            estimated_rows: bench.trial.estimate.largest_table_rows,
            estimate: bench::usage(&bench.trial.estimate),
            ..Advice::default()
        };
        if request.rows.is_some() && bench.trial.scaled_to.is_none() {
            let note = "This script has a fixed size, so the advice is for that. To scale it, fill its tables from `numbers({rows:UInt64})`.";
            advice.notes.push(note.to_owned());
        }
        let mut blocks = Vec::new();
        for block in block::blocks(&query, &text, &resolution) {
            match block {
                Ok(block) => blocks.push(block),
                Err(reason) => advice.notes.push(format!("A SELECT with a join was passed over, because {reason}.")),
            }
        }

        announce("Checking the answer".to_owned());
        for block in &blocks {
            advice.findings.extend(rules::fan_out(block, &bench).await);
            advice.findings.extend(rules::filler_defaults(block, &bench).await);
        }
        announce("Checking the memory limit".to_owned());
        advice.findings.extend(rules::memory(&blocks, &resolution, &bench).await);
        if resolution.is_random && !blocks.is_empty() {
            advice
                .notes
                .push("The query draws random values, so no rewrite can be shown to give the same rows.".to_owned());
        } else {
            speed_up(&blocks, &bench, &mut advice, announce).await;
        }

        if advice.findings.iter().any(|finding| finding.rewrite.is_some()) {
            advice.notes.extend(bench.trial.estimate.caveats.iter().cloned());
        }
        advice.findings.sort_by_key(judge::rank);
        for Finding { span, rewrite, .. } in &mut advice.findings {
            *span = before.len() + span.start..before.len() + span.end;
            rewrite.iter_mut().for_each(|rewrite| rewrite.sql = [before, &rewrite.sql, after].concat());
        }
        Ok(advice)
    }
}

/// Adds the best rewrite of each rule for each table.
async fn speed_up(blocks: &[Block<'_>], bench: &Bench<'_>, advice: &mut Advice, announce: &dyn Fn(String)) {
    let mut tried = 0;
    for block in blocks {
        let mut found: Vec<(usize, Finding)> = Vec::new();
        for candidate in rules::candidates(block, &|name| bench.trial.has_object(name)) {
            let (table, rule) = (candidate.table, candidate.finding.rule);
            let is_dead = found.iter().any(|(own, finding)| *own == table && finding.rule == AdviceRule::DeadJoin);
            if is_dead || (rule != AdviceRule::DeadJoin && block.most_rows() < MIN_ROWS) {
                continue;
            }
            tried += 1;
            if tried > MAX_CANDIDATES {
                advice.notes.push(format!("Only the first {MAX_CANDIDATES} rewrites were tried."));
                return advice.findings.extend(found.into_iter().map(|(_, finding)| finding));
            }
            announce(format!("Trying {rule} on {}", block.title(table).replace('`', "")));
            let Some(finding) = judge::judged(block, candidate, bench).await else { continue };
            let sql = |finding: &Finding| finding.rewrite.as_ref().map(|rewrite| rewrite.sql.clone());
            // These rearrange the whole FROM, so their rewrites are alternatives.
            let is_for_all =
                matches!(rule, AdviceRule::BigRightSide | AdviceRule::FilterBeforeJoin | AdviceRule::AggregateFirst);
            let is_rival = |own: usize, known: &Finding| {
                (known.rule == rule && (own == table || is_for_all)) || sql(known) == sql(&finding)
            };
            match found.iter_mut().find(|(own, known)| is_rival(*own, known)) {
                Some((_, known)) if judge::rank(&finding) < judge::rank(known) => *known = finding,
                Some(_) => {}
                None => found.push((table, finding)),
            }
        }
        advice.findings.extend(found.into_iter().map(|(_, finding)| finding));
    }
}

fn failure(error: Error) -> Failure {
    Failure { error: error.code.to_string(), message: error.message.clone() }
}

fn estimate_request(request: &Advise) -> EstimateRequest {
    let Advise { setup, query, version, params, settings, rows } = request.clone();
    EstimateRequest { setup, version, params, rows, queries: vec![EstimateQuery { sql: query, settings }] }
}
