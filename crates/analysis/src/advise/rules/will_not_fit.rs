//! A query that is estimated to exceed its memory limit, and the settings under which it would not.

use joinscope_engine::{Resolution, has_setting};
use joinscope_sql::Span;
use joinscope_trace::advice::{AdviceRule, Finding};
use joinscope_trace::estimate::Estimate;
use joinscope_trace::{Version, units};

use super::finding;
use crate::advise::bench::{Bench, exceeds_a_limit};
use crate::advise::block::Block;
use crate::advise::proof::{Proposal, prove};
use crate::advise::text::{Text, whole, with_settings};

/// The shares of the limit at which a step may spill. A table doubles, and blocks and file buffers come on top.
const DIVISORS: [u64; 4] = [2, 4, 8, 16];
/// How far below the limit the top of an estimate's range must stay.
const HEADROOM: f64 = 1.2;
const MERGE_HEADROOM: f64 = 1.45;
/// ClickHouse keeps buffers for each sorted run that it reads back, beyond what the estimate counts.
const RUN_BYTES: f64 = (16 << 20) as f64;
/// Each algorithm, and whether grouping and sorting may spill too. The smaller change and the surer estimate come first.
const WAYS: [(&str, bool); 7] = [
    ("grace_hash", false),
    ("", true),
    ("grace_hash", true),
    ("full_sorting_merge", false),
    ("partial_merge", false),
    ("full_sorting_merge", true),
    ("partial_merge", true),
];
const SPILL_THRESHOLD: &str = "max_bytes_before_external_join";

type Settings = Vec<(&'static str, String)>;

pub(super) fn number(resolution: &Resolution, setting: &str) -> Option<u64> {
    resolution.settings.get(setting)?.parse().ok().filter(|&value| value > 0)
}

/// The memory limit, if the query is estimated to exceed it or another limit on its joins.
pub(super) fn exceeded_limit(resolution: &Resolution, estimate: &Estimate) -> Option<u64> {
    let limit = number(resolution, "max_memory_usage").or(number(resolution, "joinscope_server_memory"))?;
    (exceeds_a_limit(estimate) || estimate.peak_bytes.value > limit as f64).then_some(limit)
}

/// The first way to spill that is sure enough to fit. `hot_bytes` are those of a key that no bucket can hold.
async fn fitting(
    limit: u64,
    hot_bytes: u64,
    resolution: &Resolution,
    bench: &Bench<'_>,
) -> Option<(String, &'static str, Estimate)> {
    let (join_limit, has_joins) = (number(resolution, "max_bytes_in_join"), !bench.trial.estimate.joins.is_empty());
    for (algorithm, spills_the_rest) in WAYS {
        if (!algorithm.is_empty() && !has_joins) || (algorithm == "grace_hash" && hot_bytes > 0) {
            continue;
        }
        for divisor in DIVISORS {
            let budget = (1 << (limit / divisor).max(1).ilog2()).min(join_limit.unwrap_or(u64::MAX));
            let sql = with_settings(bench.sql, &settings(algorithm, budget, spills_the_rest, resolution, bench));
            let Some(new) = bench.estimate("", &sql).await.filter(|new| new.failure.is_none()) else { continue };
            let (peak, runs) = (new.peak_bytes.high, new.spilled_bytes.value / budget as f64 * RUN_BYTES);
            let needed = match algorithm {
                // It also gathers the rows of one key in memory.
                "full_sorting_merge" => peak * MERGE_HEADROOM + runs + 2.0 * hot_bytes as f64,
                "partial_merge" => runs.max(peak * MERGE_HEADROOM),
                _ => peak * HEADROOM,
            };
            if needed <= limit as f64 {
                return Some((sql, algorithm, new));
            }
        }
    }
    None
}

pub(super) async fn will_not_fit(
    blocks: &[Block<'_>],
    resolution: &Resolution,
    hot_bytes: u64,
    bench: &Bench<'_>,
) -> Option<Finding> {
    let (estimate, own_limit) = (&bench.trial.estimate, number(resolution, "max_memory_usage"));
    let limit = exceeded_limit(resolution, estimate)?;
    let best = fitting(limit, hot_bytes, resolution, bench).await;
    let rows = units::count_of(estimate.largest_table_rows, "row");
    let cause = match &estimate.failure {
        Some(failure) if estimate.peak_bytes.value <= limit as f64 => {
            format!("is estimated to fail with {}", failure.error)
        }
        _ => format!(
            "needs an estimated {}, and {} {}",
            units::bytes(estimate.peak_bytes.value as u64),
            if own_limit.is_some() { "`max_memory_usage` is" } else { "the server has" },
            units::bytes(limit),
        ),
    };
    let remedy = match best.as_ref().map(|(_, algorithm, _)| *algorithm) {
        None => {
            "No setting alone is estimated to make it fit safely, so it needs a rewrite that holds less, or more memory"
                .to_owned()
        }
        Some("") => "It fits if grouping and sorting may spill to disk".to_owned(),
        Some(algorithm) => {
            format!("With `{algorithm}` and these settings it spills to disk and fits, which can take longer")
        }
    };
    let why = format!("With {rows} in the largest table, the query {cause}. {remedy}.");
    let mut finding = finding(AdviceRule::WillNotFit, place(blocks, bench), why);
    if let Some((sql, _, estimate)) = &best
        && prove(&mut finding, Proposal { before: "", sql, estimate, blocks, resolution }, bench).await.is_none()
    {
        finding.notes.push("On the sample these settings gave other rows, so they are not offered.".to_owned());
    }
    Some(finding)
}

fn settings(algorithm: &str, budget: u64, spills_the_rest: bool, resolution: &Resolution, bench: &Bench) -> Settings {
    let mut settings = Vec::from_iter((!algorithm.is_empty()).then(|| ("join_algorithm", algorithm.to_owned())));
    let trigger = match algorithm {
        "grace_hash" if has_setting(bench.version(), SPILL_THRESHOLD) => Some(SPILL_THRESHOLD),
        "grace_hash" | "partial_merge" => Some("max_bytes_in_join"),
        _ => None,
    };
    settings.extend(trigger.map(|name| (name, budget.to_string())));
    // Beside a spill threshold these only fail the query.
    for name in ["max_bytes_in_join", "max_rows_in_join"].into_iter().filter(|_| trigger == Some(SPILL_THRESHOLD)) {
        settings.extend(number(resolution, name).map(|_| (name, "0".to_owned())));
    }
    let has = |word| spills_the_rest && Text::new(bench.sql).has_word(word);
    settings.extend(has("GROUP").then(|| ("max_bytes_before_external_group_by", budget.to_string())));
    if algorithm == "full_sorting_merge" || has("ORDER") {
        settings.extend(external_sort(budget, bench.version()));
    }
    settings
}

/// A sort that has a ratio too spills only once it is past both.
fn external_sort(budget: u64, version: Version) -> Settings {
    let all = [("max_bytes_before_external_sort", budget), ("max_bytes_ratio_before_external_sort", 0)];
    all.into_iter()
        .filter(|(name, _)| has_setting(version, name))
        .map(|(name, value)| (name, value.to_string()))
        .collect()
}

/// The joined table with the most rows.
fn place(blocks: &[Block], bench: &Bench) -> Span {
    let joined = blocks.iter().flat_map(|block| &block.tables[1..]);
    joined.max_by_key(|table| table.resolved.source_rows).map_or(whole(bench.sql), |table| table.span)
}
