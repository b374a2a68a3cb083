//! The rules. Those that speed a query up only draft rewrites, and the bench decides which are worth offering.

mod aggregate_first;
mod big_right_side;
mod dead_join;
mod fan_out;
mod filler_defaults;
mod filter_before_join;
mod hot_key;
mod join_as_filter;
mod lifting;
mod use_dictionary;
mod wide_build_side;
mod will_not_fit;

use joinscope_engine::Resolution;
use joinscope_sql::Span;
use joinscope_trace::advice::{AdviceRule, Finding};

pub(super) use self::fan_out::fan_out;
pub(super) use self::filler_defaults::filler_defaults;
use super::bench::Bench;
use super::block::Block;
use super::checks::Grounds;
use super::draft::{Draft, Drafted};

/// A rewrite that has not been run yet.
pub(super) struct Candidate {
    pub finding: Finding,
    /// The one that it is about.
    pub table: usize,
    /// Statements that must run first.
    pub before: String,
    pub drafted: Drafted,
    pub grounds: Grounds,
    pub effect: Effect,
}

/// What a rewrite must do to the joins for its rule's reason to be the true one. A planner that does as much already
/// leaves it no effect.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    OneJoinFewer,
    /// One that has many rows to look up, or a large table.
    OneBusyJoinFewer,
    FewerRowsJoined,
    FewerBytesHeld,
    /// Fewer rows, or far fewer bytes.
    SmallerSideHeld,
    /// Of as many rows as before.
    NarrowerRowsHeld,
}

impl Candidate {
    fn new(finding: Finding, table: usize, draft: Draft, grounds: Grounds, effect: Effect) -> Self {
        Self { finding, table, before: String::new(), drafted: draft.finish(), grounds, effect }
    }
}

fn finding(rule: AdviceRule, span: Span, why: String) -> Finding {
    Finding { rule, span: span.start..span.end, why, rewrite: None, checks: Vec::new(), notes: Vec::new() }
}

/// What does not fit, and the keys that are the reason.
pub(super) async fn memory(blocks: &[Block<'_>], resolution: &Resolution, bench: &Bench<'_>) -> Vec<Finding> {
    let (mut findings, mut hot_bytes) = (Vec::new(), 0);
    for block in blocks {
        for (finding, bytes) in hot_key::hot_keys(block, bench).await {
            findings.push(finding);
            hot_bytes = bytes.max(hot_bytes);
        }
    }
    if let Some(unfit) = will_not_fit::will_not_fit(blocks, resolution, hot_bytes, bench).await {
        // Its settings need no buckets, so they are the way round a hot key too.
        for finding in &mut findings {
            finding.rewrite.clone_from(&unfit.rewrite);
            finding.notes.extend(unfit.notes.iter().cloned());
        }
        findings.push(unfit);
    }
    findings
}

/// Dead joins come first, since nothing else need be said about their tables.
pub(super) fn candidates(block: &Block, has_object: &dyn Fn(&str) -> bool) -> Vec<Candidate> {
    let tables = || (0..block.tables.len()).filter(|_| block.follows_first_table());
    let mut all: Vec<_> = (0..block.tables.len()).filter_map(|table| dead_join::draft(block, table)).collect();
    all.extend(big_right_side::drafts(block));
    for table in tables() {
        all.extend(join_as_filter::drafts(block, table));
        all.extend(filter_before_join::drafts(block, table, has_object));
        all.extend(wide_build_side::draft(block, table));
        all.extend(aggregate_first::draft(block, table));
        all.extend(use_dictionary::draft(block, table, has_object));
    }
    all
}
