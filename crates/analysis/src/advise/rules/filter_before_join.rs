//! Rows that enter a join only to be dropped.

use joinscope_sql::ast::{Strictness, TableSource};
use joinscope_trace::advice::AdviceRule;

use super::{Candidate, Effect, finding};
use crate::advise::block::{Block, Lookup, Sieve};
use crate::advise::checks::{Grounds, key_set};
use crate::advise::draft::{Draft, Subquery};
use crate::advise::text::tuple;

pub(super) fn drafts(block: &Block, table: usize, has_object: &dyn Fn(&str) -> bool) -> Vec<Candidate> {
    let mut all = Vec::from_iter(filtered(block, table));
    for lookup in (1..block.tables.len()).filter_map(|joined| block.lookup(joined)) {
        let Some(other) = lookup.probing_table().filter(|&other| block.tables[other].is_inner()) else { continue };
        let drops_unmatched = lookup.strictness == Strictness::Semi || block.tables[lookup.table].is_inner();
        if lookup.table == table {
            all.extend(shrunk(block, &lookup, [other, table], has_object));
        } else if other == table && drops_unmatched {
            all.extend(shrunk(block, &lookup, [lookup.table, table], has_object));
        }
    }
    all
}

/// Takes the table's filters out of the block, and returns them for a subquery.
pub(super) fn sift(draft: &mut Draft, grounds: &mut Grounds, table: usize, sieve: &Sieve) -> Option<Vec<String>> {
    let block = draft.block;
    if sieve.needs_unique_key {
        grounds.assume_unique_key(block, &block.lookup(table)?, &[]);
    }
    if !sieve.copied.is_empty() {
        grounds.require_of_no_filler(block, table, &block.standalone_conditions(&sieve.copied).join(" AND "), &[]);
    }
    draft.drop_conditions(&sieve.moved);
    (!block.tables[table].resolved.is_dictionary).then(|| block.standalone_conditions(&sieve.all()))
}

fn filtered(block: &Block, table: usize) -> Option<Candidate> {
    let (mut draft, mut grounds, sieve) = (Draft::new(block), Grounds::default(), block.sieve(table));
    let span = block.conditions[*sieve.all().first()?].expr.span;
    let filters = sift(&mut draft, &mut grounds, table, &sieve)?;
    draft.read_from(table, &draft.subquery(table, Subquery { filters, ..Subquery::default() })?)?;
    let why = format!(
        "This ClickHouse does not move {} below the join, so rows of {} that fail it are joined first. In a subquery \
         it drops them while the table is read.",
        block.quote(span),
        block.title(table),
    );
    let finding = finding(AdviceRule::FilterBeforeJoin, span, why);
    Some(Candidate::new(finding, table, draft, grounds, Effect::FewerRowsJoined))
}

/// Keeps only those rows of `target` whose key is among those that `source` has after its filters.
fn shrunk(
    block: &Block,
    lookup: &Lookup,
    [source, target]: [usize; 2],
    has_object: &dyn Fn(&str) -> bool,
) -> Option<Candidate> {
    let (mut draft, mut grounds, sieve) = (Draft::new(block), Grounds::default(), block.sieve(source));
    let [source_keys, target_keys] =
        [source, target].map(|table| if table == lookup.table { &lookup.keys } else { &lookup.probes });
    // The source is read twice, and a LIMIT could pick other rows the second time.
    let is_repeatable = block.tables[source].resolved.is_stored || !block.has_inner_limit();
    (is_repeatable && lookup.compares_as_a_set()).then_some(())?;
    let value = tuple(&block.standalone_operands(target_keys));
    let wanted = key_set(block, source, source_keys, &sieve.all());
    let own_filters = block.standalone_conditions(&block.sieve(target).all());
    let kept = block.query_on(target, "1", &own_filters);
    grounds.require(block, &format!("{kept} HAVING countIf({value} IN ({wanted})) * 2 > count()"));

    let is_subquery = matches!(block.tables[source].written.source, TableSource::Subquery(_));
    let (filters, mut set) = (sift(&mut draft, &mut grounds, source, &sieve)?, wanted);
    let mut target_filters = sift(&mut draft, &mut grounds, target, &block.sieve(target))?;
    let (namesakes, is_a_cte) = block.namesakes(source);
    (filters.is_empty() || !is_a_cte).then_some(())?;
    let is_named =
        (is_subquery || !filters.is_empty()) && namesakes == 0 && source_keys.iter().all(|key| key.column.is_some());
    let body = match &block.tables[source].written.source {
        _ if !filters.is_empty() => Some(draft.subquery(source, Subquery { filters, ..Subquery::default() })?),
        TableSource::Subquery(query) if is_named => Some(format!("({})", query.span.of(block.text.sql))),
        _ => None,
    };
    let name = block.fresh_name(&format!("wanted {}", block.title(source)), has_object);
    if is_named {
        set = format!("SELECT {} FROM {name}", block.standalone_operands(source_keys).join(", "));
    }
    target_filters.push(format!("{value} {}IN ({set})", lookup.global));
    draft.read_from(target, &draft.subquery(target, Subquery { filters: target_filters, ..Subquery::default() })?)?;
    match body {
        Some(body) if is_named => {
            draft.read_from(source, &name)?;
            draft.add_cte(&name, &body);
        }
        Some(body) => draft.read_from(source, &body)?,
        None => {}
    }
    let [source, name] = [source, target].map(|table| block.title(table));
    let why = format!(
        "Most rows of {name} match none of the rows that the query takes from {source}, yet all of them enter the join. \
         An IN on the key drops them while the table is read."
    );
    let finding = finding(AdviceRule::FilterBeforeJoin, block.tables[target].written.span, why);
    Some(Candidate::new(finding, target, draft, grounds, Effect::FewerRowsJoined))
}
