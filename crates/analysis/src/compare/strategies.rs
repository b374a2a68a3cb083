//! The ways of running a query that a contest stands for, and a phrase on what each did.

use joinscope_engine::Outcome;
use joinscope_trace::compare::Contest;
use joinscope_trace::plan::{Rule, Verdict};
use joinscope_trace::protocol::Watch;
use joinscope_trace::{Algorithm, Version, units};
use strum::VariantArray;

use crate::swap_sides;

pub(super) struct Strategy {
    pub name: String,
    pub watch: Watch,
}

pub(super) fn strategies(base: &Watch, contest: &Contest) -> Vec<Strategy> {
    let named = |name: String, watch: Watch| Strategy { name, watch };
    match contest {
        Contest::Alone => vec![named("this query".to_owned(), base.clone())],
        Contest::Algorithms => {
            let with = |algorithm| Watch { algorithm: Some(algorithm), prefers_groups: false, ..base.clone() };
            let mut all: Vec<_> =
                Algorithm::CHOICES.map(|algorithm| named(algorithm.to_string(), with(algorithm))).into();
            if let Ok(query) = swap_sides(&base.query) {
                all.insert(1, named("hash, sides swapped".to_owned(), Watch { query, ..with(Algorithm::Hash) }));
            }
            all
        }
        Contest::Queries(queries) => queries
            .iter()
            .map(|query| {
                named(query.name.replace('_', " "), Watch { query: query.sql.clone(), join: None, ..base.clone() })
            })
            .collect(),
        Contest::Versions => Version::VARIANTS
            .iter()
            .map(|&version| named(format!("ClickHouse {version}"), Watch { version, ..base.clone() }))
            .collect(),
    }
}

/// What sets this run apart from the others in its contest.
pub(super) fn note(contest: &Contest, asked: Option<Algorithm>, outcome: &Outcome) -> String {
    let plan = outcome.plan.as_ref();
    let is_swapped = plan
        .into_iter()
        .flat_map(|plan| &plan.rules)
        .any(|each| each.rule == Rule::SwapSides && each.verdict() == Verdict::Fired);
    let mut phrases: Vec<_> = is_swapped.then(|| "the planner swaps the sides".to_owned()).into_iter().collect();
    match (contest, outcome.stats.joins.iter().max_by_key(|join| join.join_bytes)) {
        (Contest::Algorithms, Some(join)) if Some(join.algorithm) != asked => {
            phrases.push(format!("runs as {}", join.algorithm))
        }
        (Contest::Algorithms, Some(join)) if join.buckets > 1 => {
            phrases.push(format!("in {}", units::count_of(join.buckets.into(), "bucket")))
        }
        (Contest::Algorithms, Some(join)) => {
            phrases.extend(phrases.is_empty().then(|| way_of(join.algorithm).to_owned()))
        }
        _ if outcome.error.is_some() && outcome.stats.joins.is_empty() => {}
        _ => phrases
            .extend(plan.and_then(|plan| Some(format!("most goes to {}", plan.nodes[plan.costliest()?].title())))),
    }
    phrases.join(", ")
}

fn way_of(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Hash | Algorithm::Auto | Algorithm::Set => "the right side in one table",
        Algorithm::ParallelHash => "the table divided among threads",
        Algorithm::GraceHash => "in one bucket",
        Algorithm::FullSortingMerge => "sorts both sides first",
        Algorithm::PartialMerge => "rereads the right side for each block",
        Algorithm::Direct => "looks each key up",
        Algorithm::NestedLoop => "tests every pair",
    }
}
