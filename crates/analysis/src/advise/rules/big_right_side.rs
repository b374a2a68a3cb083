//! A join that holds its larger side in memory.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::advice::AdviceRule;

use super::{Candidate, Effect, finding};
use crate::advise::block::{Block, Form, Table, Tables};
use crate::advise::checks::Grounds;
use crate::advise::draft::Draft;
use crate::swap::mirrored_operator;

pub(super) fn drafts(block: &Block) -> Vec<Candidate> {
    if block.select.prewhere.is_some() || block.tables.iter().any(|table| table.resolved.is_dictionary) {
        return Vec::new();
    }
    let candidate = |table: usize| {
        let mut draft = Draft::new(block);
        if table == 1 { swap(&mut draft) } else { move_to_front(&mut draft, table) }?;
        let why = format!(
            "ClickHouse holds the right side of a join in memory, and here that is {}, the larger side. With it first, \
             its rows only stream past the smaller {}.",
            block.title(table),
            if table == 1 { block.title(0) } else { "tables".to_owned() },
        );
        let finding = finding(AdviceRule::BigRightSide, block.tables[table].written.span, why);
        Some(Candidate::new(finding, table, draft, Grounds::default(), Effect::SmallerSideHeld))
    };
    (1..block.tables.len()).filter_map(candidate).collect()
}

/// A bare name that two tables have means the left one, and `*` lists columns from left to right.
fn pin_names(draft: &mut Draft, forms: &[Form]) -> Option<()> {
    let block = draft.block;
    for used in block.uses.iter().filter(|used| forms.contains(&used.form) && block.is_shared(used)) {
        if !used.span.of(block.text.sql).contains('.') {
            block.qualifier(used.table)?;
            draft.replace(used.span, block.qualified(used.table, used.column));
        }
    }
    draft.list_columns(&|used, is_of_all| is_of_all || block.is_shared(used))
}

fn swap(draft: &mut Draft) -> Option<()> {
    let (block, [left, right]) = (draft.block, [0, 1].map(|place| &draft.block.tables[place]));
    let join = right.join?;
    // Which of several matching rows these pick depends on the side.
    let picks_a_row = match right.strictness {
        Strictness::All => false,
        Strictness::Any | Strictness::Asof => true,
        Strictness::Semi | Strictness::Anti => {
            let searched = block.lookup(usize::from(right.kind == JoinKind::Left))?;
            !block.readers(&searched, &[]).is_empty() || join.strictness != Some(right.strictness)
        }
    };
    (!picks_a_row).then_some(())?;
    pin_names(draft, &[Form::Named])?;
    draft.replace(join.operator, mirrored_operator(join, block.text.sql));
    for (place, other) in [(left, right), (right, left)] {
        draft.replace(place.written.span, other.written.span.of(block.text.sql).to_owned());
    }
    Some(())
}

/// The inner joins up to the table's are put in an order that starts from it, and the LEFT joins among them follow.
fn move_to_front(draft: &mut Draft, front: usize) -> Option<()> {
    let (block, tables) = (draft.block, &draft.block.tables[..=front]);
    let (mut pending, outer): (Vec<_>, Vec<_>) = (0..front).partition(|&place| tables[place].is_inner());
    let is_plain_left = |table: &Table| table.is_left(Strictness::All) || table.is_left(Strictness::Any);
    (tables[front].is_inner() && outer.iter().all(|&place| is_plain_left(&tables[place]))).then_some(())?;
    block.follows_first_table().then_some(())?;
    pin_names(draft, &[Form::Named, Form::Merged])?;

    // Each condition of those joins: the tables that it reads, whether it is a key, and its text.
    let mut conditions: Vec<(Tables, bool, String)> = Vec::new();
    for (place, condition) in block.conditions.iter().enumerate() {
        if condition.join.is_some_and(|join| join <= front && tables[join].is_inner()) {
            conditions.push((condition.reads, block.is_key(place), draft.condition(place)));
        }
    }
    for key in tables.iter().filter(|table| table.is_inner()).flat_map(|table| &table.keys) {
        let reads = key.sides.iter().fold(0, |reads, side| reads | 1 << side.table);
        match key.condition {
            Some(place) if block.conditions[place].join.is_some() => {}
            Some(place) => {
                conditions.push((reads, true, draft.condition(place)));
                draft.drop_conditions(&[place]);
            }
            None => conditions.push((reads, true, key.sides.each_ref().map(|side| draft.probe(&[side])).join(" = "))),
        }
    }

    let (mut joined, mut from): (Tables, _) = (1 << front, draft.text(tables[front].written.span));
    let gap = block.text.break_like(tables[front].span);
    let is_global = tables.iter().any(|table| table.join.is_some_and(|join| join.is_global));
    let global = if is_global { "GLOBAL " } else { "" };
    while !pending.is_empty() {
        let is_ready = |reads: Tables, next: usize| reads & !(joined | 1 << next) == 0;
        let has_key = |&next: &usize| conditions.iter().any(|&(reads, is_key, _)| is_key && is_ready(reads, next));
        let next = pending.remove(pending.iter().position(has_key)?);
        let ready: Vec<_> =
            conditions.extract_if(.., |(reads, ..)| is_ready(*reads, next)).map(|(.., text)| text).collect();
        // Its own ALL may be what overrules join_default_strictness.
        let all = if tables.iter().any(|table| table.join.is_some_and(|join| join.strictness == Some(Strictness::All)))
        {
            "ALL "
        } else {
            ""
        };
        from += &format!(
            "{gap}{global}{all}INNER JOIN {} ON {}",
            draft.text(tables[next].written.span),
            ready.join(" AND ")
        );
        joined |= 1 << next;
    }
    conditions.is_empty().then_some(())?;
    outer.iter().for_each(|&place| from.extend([gap.clone(), draft.text(tables[place].span)]));
    draft.replace(tables[0].span.to(tables[front].span), from);
    Some(())
}
