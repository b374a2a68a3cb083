//! One key with so many rows that the bucket which holds them cannot be made to fit.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::advice::{AdviceRule, Check, Finding};
use joinscope_trace::plan::NodeKind;
use joinscope_trace::{Algorithm, Side, units};

use super::finding;
use super::will_not_fit::{exceeded_limit, number};
use crate::advise::bench::Bench;
use crate::advise::block::Block;
use crate::advise::checks::not_null;
use crate::advise::text::tuple;

/// With fewer rows, a key's share of a sample says little of its share at full size.
const MIN_ROWS: u64 = 100;
/// A key is hot if it has this share of the rows, or so many times the rows of the average key.
const HOT_SHARE: f64 = 0.2;
const HOT_FACTOR: f64 = 10.0;
const BUDGETS: [&str; 4] =
    ["max_bytes_in_join", "max_bytes_before_external_join", "max_memory_usage", "joinscope_server_memory"];

/// Each finding with the bytes of its key. Only a join that has buckets, or needs them, is looked at.
pub(super) async fn hot_keys(block: &Block<'_>, bench: &Bench<'_>) -> Vec<(Finding, u64)> {
    let estimate = &bench.trial.estimate;
    let has_buckets = estimate.joins.iter().any(|join| join.algorithm == Algorithm::GraceHash);
    let mut findings = Vec::new();
    if has_buckets || exceeded_limit(block.resolution, estimate).is_some() {
        for table in 0..block.tables.len() {
            findings.extend(of_table(block, table, has_buckets, bench).await);
        }
    }
    findings
}

async fn of_table(block: &Block<'_>, table: usize, has_buckets: bool, bench: &Bench<'_>) -> Option<(Finding, u64)> {
    // The other joins keep one row of each key.
    let lookup =
        block.lookup(table).filter(|lookup| lookup.strictness == Strictness::All || lookup.kind == JoinKind::Right)?;
    is_held(block, table, bench).then_some(())?;
    let (keys, mut filters) = (block.standalone_operands(&lookup.keys), not_null(block, &lookup.keys));
    let is_pushed = lookup.kind == JoinKind::Inner;
    filters.extend(block.standalone_conditions(&if is_pushed { lookup.filters() } else { lookup.own.clone() }));
    let top = block.query_on(table, &format!("count(), {}", keys.join(", ")), &filters);
    let sql = block.in_context(&format!("{top} GROUP BY {} ORDER BY count() DESC LIMIT 10", keys.join(", ")));
    let hottest = bench.ask(&sql).await?;
    let (most, value) = hottest.split_first()?;
    let all = block.in_context(&block.query_on(table, &format!("count(), uniqExact({})", keys.join(", ")), &filters));
    let ([rows, distinct], most): ([u64; 2], u64) = (bench.counts(&all).await?.try_into().ok()?, most.parse().ok()?);
    let share = most as f64 / rows as f64;
    (most >= MIN_ROWS && (share >= HOT_SHARE || share * distinct as f64 >= HOT_FACTOR)).then_some(())?;

    let whole = bench.estimate("", &bench.unlimited(bench.sql)).await?;
    let sizes = whole.joins.iter().map(|join| join.join_bytes.saturating_mul(join.buckets.into()));
    let hot_bytes = (sizes.max()? as f64 * share) as u64;
    let budget = BUDGETS.iter().filter_map(|name| number(block.resolution, name)).min()?;
    let has_own_budget = BUDGETS[..3].iter().any(|name| number(block.resolution, name).is_some());
    // A table must have room to double. With no budget, buckets are there only to divide the memory.
    (hot_bytes > budget / 2 || (has_buckets && !has_own_budget && share >= HOT_SHARE)).then_some(())?;

    let why = format!(
        "{:.0}% of the rows that the join holds of {} have `{} = {}`, an estimated {}. All rows of a key go to one \
         bucket, so no number of buckets makes that one smaller.",
        share * 100.0,
        block.title(table),
        tuple(&keys).replace('`', ""),
        tuple(value).replace('`', ""),
        units::bytes(hot_bytes),
    );
    let mut finding = finding(AdviceRule::HotKey, lookup.keys[0].span, why);
    finding.checks.push(Check { text: "This lists the keys with the most rows on the real tables:".to_owned(), sql });
    let note = "If the key stands for \"unknown\" and its rows are not wanted, filter them out before the join.";
    finding.notes.push(note.to_owned());
    Some((finding, hot_bytes))
}

/// Whether the table is on the right once the planner is done.
fn is_held(block: &Block, table: usize, bench: &Bench) -> bool {
    let (written, nodes) =
        (block.tables[table].written.span, bench.outcome.plan.as_ref().map_or(&[][..], |plan| &plan.nodes));
    let is_own = |span: &std::ops::Range<usize>| written.start <= span.start && span.end <= written.end;
    let scan = nodes.iter().position(|node| node.kind == NodeKind::Scan && node.spans.iter().any(is_own));
    let reader = |node: &usize| nodes.iter().position(|other| other.inputs.contains(node));
    std::iter::successors(scan, reader).find_map(|node| nodes[node].side).map_or(table > 0, |side| side == Side::Right)
}
