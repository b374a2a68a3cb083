//! A join that only decides which rows stay, as IN or NOT IN can.

use joinscope_sql::ast::{ExprKind, JoinKind, Literal, Strictness};
use joinscope_trace::advice::AdviceRule;

use super::{Candidate, Effect, finding};
use crate::advise::block::{Block, Form, Lookup, is_nullable};
use crate::advise::checks::{Grounds, key_set};
use crate::advise::draft::Draft;

pub(super) fn drafts(block: &Block, table: usize) -> impl Iterator<Item = Candidate> {
    let lookup = block.lookup(table).filter(|lookup| {
        !lookup.has_residual && lookup.compares_as_a_set() && !block.tables[table].resolved.is_dictionary
    });
    lookup.into_iter().flat_map(|lookup| [matched(block, &lookup), unmatched(block, &lookup)]).flatten()
}

/// Has the block read the other side's keys in place of the table's. `None` if it reads any more of the table.
pub(super) fn read_twins(draft: &mut Draft, lookup: &Lookup) -> Option<()> {
    let block = draft.block;
    for used in block.readers(lookup, &lookup.tests) {
        let twin = block.twin(lookup, &used)?;
        if used.form == Form::Named {
            draft.replace(used.span, draft.probe(&[twin]));
        }
    }
    Some(())
}

fn matched(block: &Block, lookup: &Lookup) -> Option<Candidate> {
    let (mut draft, mut grounds) = (Draft::new(block), Grounds::default());
    match (lookup.kind, lookup.strictness) {
        (JoinKind::Inner, Strictness::All) | (JoinKind::Left, Strictness::Semi) => {}
        (JoinKind::Left, Strictness::All | Strictness::Any) if !lookup.tests.is_empty() => {
            let tests = block.standalone_conditions(&lookup.tests).join(" AND ");
            grounds.require_of_no_filler(block, lookup.table, &tests, &[]);
        }
        _ => return None,
    }
    match lookup.strictness {
        Strictness::All if !block.ignores_repeats() => grounds.assume_unique_key(block, lookup, &lookup.filters()),
        // WHERE tests the one row that the join picked, and IN would test them all.
        Strictness::Semi | Strictness::Any if !lookup.tests.is_empty() => {
            grounds.assume_unique_key(block, lookup, &lookup.own);
        }
        _ => {}
    }
    read_twins(&mut draft, lookup)?;
    as_set(draft, grounds, lookup, "IN", &lookup.filters())
}

fn unmatched(block: &Block, lookup: &Lookup) -> Option<Candidate> {
    let mut grounds = Grounds::default();
    // A NULL key is unmatched, but does not pass NOT IN.
    let is_plain = lookup.kind == JoinKind::Left
        && lookup.others.is_empty()
        && block.readers(lookup, &lookup.tests).is_empty()
        && lookup.probes.iter().all(|probe| !is_nullable(&probe.data_type));
    match (lookup.strictness, &lookup.tests[..]) {
        (Strictness::Anti, []) if is_plain => {}
        (Strictness::All | Strictness::Any, &[test]) if is_plain => {
            let (expr, text) = (block.conditions[test].expr, block.standalone_conditions(&[test]).remove(0));
            let ExprKind::Call(function, arguments) = &expr.kind else { return None };
            let column = block.as_column(arguments.first()?.span)?.column;
            let is_key = lookup.keys.iter().any(|key| key.column == Some(column));
            let is_default = |kind: &ExprKind| matches!(kind, ExprKind::Literal(value) if [Literal::Integer(0), Literal::text("")].contains(value));
            match (function.as_str(), &arguments[1..]) {
                ("isNull", []) if is_key || !is_nullable(block.column(lookup.table, column).1) => {}
                ("equals", [value]) if is_key && is_default(&value.kind) => {
                    let what = format!("no row of {} has {}", block.title(lookup.table), block.quote(expr.span));
                    grounds.assume(block, &what, &key_set(block, lookup.table, &lookup.keys, &[test]));
                }
                _ => return None,
            }
            grounds.require_of_no_filler(block, lookup.table, &format!("NOT ifNull({text}, 0)"), &[]);
        }
        _ => return None,
    }
    as_set(Draft::new(block), grounds, lookup, "NOT IN", &lookup.own)
}

fn as_set(mut draft: Draft, grounds: Grounds, lookup: &Lookup, operator: &str, filters: &[usize]) -> Option<Candidate> {
    let (block, table) = (draft.block, lookup.table);
    let probe = draft.probe(&lookup.probes);
    draft.unjoin(lookup, false)?;
    draft.drop_conditions(&lookup.tests);
    draft.add_filter(format!("{probe} {}{operator} ({})", lookup.global, key_set(block, table, &lookup.keys, filters)));
    let why = format!(
        "The result needs no column of {}, so the join only decides which rows stay. {operator} holds just the keys, \
         and is tested while the other table is read, before its remaining columns are.",
        block.title(table)
    );
    let finding = finding(AdviceRule::JoinAsFilter, block.tables[table].span, why);
    Some(Candidate::new(finding, table, draft, grounds, Effect::OneJoinFewer))
}
