//! Decides whether a drafted rewrite is offered.

use joinscope_engine::{Resolution, ResolvedItem};
use joinscope_sql::ast::ExprKind;
use joinscope_trace::JoinStats;
use joinscope_trace::advice::{AdviceRule, Finding, Usage};
use joinscope_trace::estimate::Estimate;

use super::bench::{Bench, exceeds_a_limit, usage};
use super::block::{Block, selects, value_type};
use super::draft::Drafted;
use super::proof::{Proposal, prove};
use super::rules::{Candidate, Effect};
use super::text::{Text, identifier, parsed, point, spliced, whole};

/// A gain must stand out from the estimate's errors, which are larger for time than for memory.
const MEMORY_GAIN: f64 = 1.4;
const TIME_GAIN: f64 = 1.5;
/// What a gain in one may cost in the other.
const TOLERATED_LOSS: f64 = 1.25;
/// Added to both figures of a ratio, so that a trifle does not count as a gain.
const TRIFLE_BYTES: f64 = (1 << 20) as f64;
const TRIFLE_MS: f64 = 2.0;
/// The share of the joins' rows or bytes that a rewrite may leave, and still be said to have cut them.
const CUT: f64 = 0.75;
const DEEP_CUT: f64 = 0.25;
const BUSY_ROWS: u64 = 20_000;

pub(super) async fn judged(block: &Block<'_>, candidate: Candidate, bench: &Bench<'_>) -> Option<Finding> {
    let Candidate { mut finding, before, drafted, grounds, effect, .. } = candidate;
    for sql in grounds.premises.iter().chain(grounds.assumptions.iter().map(|check| &check.sql)) {
        bench.ask(sql).await?.is_empty().then_some(())?;
    }
    let sql = with_same_columns(block, &before, drafted, bench).await?;
    let (old, new) = (&bench.trial.estimate, bench.estimate(&before, &sql).await?);
    let is_no_worse = new.failure.is_none() || (exceeds_a_limit(old) && exceeds_a_limit(&new));
    (is_no_worse && has_effect(effect, old, &new) && is_worth_it(finding.rule, [old, &new].map(usage))).then_some(())?;
    let (blocks, resolution) = (std::slice::from_ref(block), block.resolution);
    prove(&mut finding, Proposal { before: &before, sql: &sql, estimate: &new, blocks, resolution }, bench).await?;
    Some(Finding { checks: grounds.assumptions, ..finding })
}

/// Lower comes first.
pub(super) fn rank(finding: &Finding) -> (u8, i64, AdviceRule) {
    let usages = finding.rewrite.as_ref().map(|rewrite| rewrite.at_size);
    let group = match (finding.rule, usages) {
        (rule, _) if rule.doubts_answer() => return (0, 0, rule),
        (AdviceRule::HotKey | AdviceRule::WillNotFit, _) => 2,
        (_, Some([_, after])) if after.fails => 4,
        // It changes more than the query.
        (AdviceRule::UseDictionary, _) => 3,
        _ => 1,
    };
    let [memory, time] = usages.map_or([1.0; 2], gains);
    (group, (-100.0 * (memory * time).ln()) as i64, finding.rule)
}

fn gains([old, new]: [Usage; 2]) -> [f64; 2] {
    let memory = (old.peak_bytes as f64 + TRIFLE_BYTES) / (new.peak_bytes as f64 + TRIFLE_BYTES);
    [memory, (old.elapsed_ms + TRIFLE_MS) / (new.elapsed_ms + TRIFLE_MS)]
}

fn is_worth_it(rule: AdviceRule, usages: [Usage; 2]) -> bool {
    let [memory, time] = gains(usages);
    let is_tolerated = |gain: f64| gain * TOLERATED_LOSS >= 1.0;
    match rule {
        // Less work is less work at any size.
        AdviceRule::DeadJoin => is_tolerated(memory) && is_tolerated(time),
        // Its memory only moves to the server, so it must not cost time.
        AdviceRule::UseDictionary if time < 1.0 => false,
        _ => (memory >= MEMORY_GAIN && is_tolerated(time)) || (time >= TIME_GAIN && is_tolerated(memory)),
    }
}

fn has_effect(effect: Effect, old: &Estimate, new: &Estimate) -> bool {
    let share_left = |figure: fn(&JoinStats) -> u64| {
        let [old, new] = [old, new].map(|estimate| estimate.joins.iter().map(|join| figure(join) as f64).sum::<f64>());
        new / old
    };
    let bytes = share_left(|join| join.join_bytes.saturating_mul(join.buckets.into()));
    let (holds_less, holds_fewer) = (bytes < CUT, share_left(|join| join.right_rows) < CUT);
    let joins_fewer = holds_fewer || share_left(|join| join.left_rows) < CUT;
    match effect {
        Effect::OneJoinFewer => new.joins.len() < old.joins.len(),
        Effect::OneBusyJoinFewer => {
            new.joins.len() < old.joins.len()
                && old.joins.iter().any(|join| join.left_rows + join.right_rows >= BUSY_ROWS)
        }
        Effect::FewerRowsJoined => joins_fewer,
        Effect::FewerBytesHeld => holds_less,
        Effect::SmallerSideHeld => holds_less && (holds_fewer || bytes < DEEP_CUT),
        Effect::NarrowerRowsHeld => holds_less && !joins_fewer,
    }
}

/// ClickHouse names a column by its text, and by which tables have its name, so a rewrite can need aliases to keep the
/// names. `None` if it cannot keep them, or their types.
async fn with_same_columns(block: &Block<'_>, before: &str, drafted: Drafted, bench: &Bench<'_>) -> Option<String> {
    let (Drafted { mut sql, select }, wanted) = (drafted, columns(block.resolution, block.select.items[0].span.start));
    // An alias can change the name of another column.
    for _ in 0..3 {
        let (resolution, (_, query)) = (bench.resolve(before, &sql).await.ok()?, parsed(&sql)?);
        let (found, all) = (columns(&resolution, select), selects(&query, &Text::new(&sql), &Vec::new()));
        let items = &all.iter().find(|(each, _)| each.items[0].span.start == select)?.0.items;
        (found.len() == wanted.len()).then_some(())?;
        let mut aliases = Vec::new();
        for (old, new) in wanted.iter().zip(found) {
            (value_type(&old.data_type) == value_type(&new.data_type)).then_some(())?;
            if old.name != new.name {
                let item = items.iter().find(|item| item.span == new.span)?;
                (item.alias.is_none() && !matches!(item.kind, ExprKind::Wildcard(_))).then_some(())?;
                aliases.push((point(item.span.end), format!(" AS {}", identifier(&old.name))));
            }
        }
        if aliases.is_empty() {
            return Some(sql);
        }
        sql = spliced(&sql, whole(&sql), &aliases);
    }
    None
}

/// Those of the SELECT whose first item starts there, from the first time that it was bound.
fn columns(resolution: &Resolution, select: usize) -> &[ResolvedItem] {
    resolution.results.iter().find(|items| items[0].span.start == select).map_or(&[], Vec::as_slice)
}
