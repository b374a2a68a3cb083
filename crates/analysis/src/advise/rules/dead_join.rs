//! A join whose table nothing reads, and which neither drops nor repeats a row.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::advice::AdviceRule;

use super::join_as_filter::read_twins;
use super::{Candidate, Effect, finding};
use crate::advise::block::Block;
use crate::advise::checks::Grounds;
use crate::advise::draft::Draft;

pub(super) fn draft(block: &Block, table: usize) -> Option<Candidate> {
    let lookup = block.lookup(table)?;
    let (mut draft, mut grounds) = (Draft::new(block), Grounds::default());
    let is_unconditional = !lookup.has_residual && lookup.own.is_empty();
    let is_outer = match (lookup.kind, lookup.strictness) {
        (JoinKind::Left, Strictness::All | Strictness::Any | Strictness::Asof) => true,
        (JoinKind::Inner, Strictness::All) if is_unconditional && block.follows_first_table() => false,
        _ => return None,
    };
    if is_outer {
        block.readers(&lookup, &[]).is_empty().then_some(())?;
    } else {
        lookup.tests.is_empty().then_some(())?;
        read_twins(&mut draft, &lookup)?;
    }
    if lookup.strictness == Strictness::All && !block.ignores_repeats() {
        grounds.assume_unique_key(block, &lookup, &lookup.own);
    }
    if !is_outer {
        grounds.assume_all_match(block, &lookup)?;
    }
    draft.unjoin(&lookup, is_outer)?;

    let (name, written) = (block.title(table), block.tables[table].written);
    let why = format!(
        "The result needs no column of {name}, and {}. ClickHouse still reads the table{} and joins it, for nothing.",
        if is_outer { "the outer join drops no row" } else { "every row finds a match there" },
        if written.final_keyword.is_some() { ", merges its parts for FINAL" } else { "" },
    );
    let finding = finding(AdviceRule::DeadJoin, block.tables[table].span, why);
    Some(Candidate::new(finding, table, draft, grounds, Effect::OneJoinFewer))
}
