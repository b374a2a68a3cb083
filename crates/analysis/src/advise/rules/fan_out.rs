//! A join that repeats rows which the query then adds up, counts or returns.
//!
//! A join from parents to their children repeats the parents on purpose. So it is reported only if a parent's value is
//! totalled, if nothing reads the children, or if the table looks as if it was meant to have one row for each key.

use joinscope_sql::Span;
use joinscope_sql::ast::{ExprKind, JoinKind, Literal, Strictness};
use joinscope_trace::advice::{AdviceRule, Check, Finding};
use joinscope_trace::units;

use super::finding;
use crate::advise::bench::Bench;
use crate::advise::block::{Aggregate, Block, Form, Lookup, Operand, Tables};
use crate::advise::checks::{key_set, not_null, repeated_keys};
use crate::advise::text::{point, spliced, tuple, whole};

/// With more rows for each key, a table is no dimension with some duplicates.
const MAX_ROWS_PER_KEY: u64 = 3;

pub(in crate::advise) async fn fan_out(block: &Block<'_>, bench: &Bench<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for table in (0..block.tables.len()).filter(|_| !block.ignores_repeats()) {
        findings.extend(of_table(block, table, bench).await);
    }
    findings
}

async fn of_table(block: &Block<'_>, table: usize, bench: &Bench<'_>) -> Option<Finding> {
    let lookup = block.lookup(table).filter(|lookup| lookup.strictness == Strictness::All && !lookup.has_residual)?;
    // Another condition across tables, such as a range of dates, may leave one row for each key.
    let is_narrowed = |place: usize| {
        let reads = block.conditions[place].reads;
        reads & 1 << table != 0 && !block.is_key(place) && !lookup.filters().contains(&place)
    };
    (!(0..block.conditions.len()).any(is_narrowed) && block.select.prewhere.is_none()).then_some(())?;

    let (resolved, other) = (block.tables[table].resolved, lookup.probing_table()?);
    let is_unmerged = resolved.unmerged_key.as_ref().is_some_and(|key| lookup.is_keyed_by(key));
    let mut filters = block.standalone_conditions(&lookup.filters());
    if lookup.compares_as_a_set() {
        let matched = key_set(block, other, &lookup.probes, &[]);
        filters.push(format!("{} IN ({matched})", tuple(&block.standalone_operands(&lookup.keys))));
    }
    let within = if is_unmerged { Vec::new() } else { group_keys(block, table) };
    let sql = block.in_context(&format!("{} LIMIT 10", repeated_keys(block, &lookup, &filters, &within)));
    (!bench.ask(&sql).await?.is_empty()).then_some(())?;

    let [rows, keys] = census(block, &lookup, table, &lookup.keys, bench).await?;
    let [other_rows, other_keys] = census(block, &lookup, other, &lookup.probes, bench).await?;
    let is_unread = block.readers(&lookup, &lookup.tests).iter().all(|used| used.form == Form::Merged);
    let is_many_to_many = other_rows > other_keys * 3 / 2;
    let is_dimension = is_unmerged || (is_many_to_many && rows < other_rows && rows <= keys * MAX_ROWS_PER_KEY);
    let is_idle = table > 0 && is_unread;
    // The table, and those that are joined through it. Each of their rows goes with one of its own.
    let branch = (table + 1..block.tables.len()).fold(1 << table, |branch, later| {
        let hangs_on = block.tables[later].keys.iter().any(|key| branch & 1 << key.sides[0].table != 0);
        branch | Tables::from(hangs_on || block.tables[later].keys.is_empty()) << later
    });
    let is_inflated = |aggregate: &Aggregate| match block.reads(aggregate.expr.span) {
        _ if !["sum", "avg", "count"].contains(&aggregate.name) => false,
        _ if is_dimension => true,
        0 => is_idle && (lookup.kind == JoinKind::Left || is_many_to_many),
        reads => table > 0 && reads & branch == 0,
    };
    let inflated = block.aggregates().into_iter().find(is_inflated);
    (inflated.is_some() || (is_idle && block.is_result && !block.is_grouped())).then_some(())?;

    let (name, key) = (block.title(table), tuple(&block.standalone_operands(&lookup.keys)).replace('`', ""));
    let effect = match inflated {
        Some(aggregate) => format!("{} takes that row in once for each", block.quote(aggregate.expr.span)),
        None => "the result has that row once for each, though it shows nothing of them".to_owned(),
    };
    let why = format!(
        "`{key}` repeats in {name}: the sample has {} for {}. A row of {} can match several, and {effect}.",
        units::count_of(rows, "row"),
        units::count_of(keys, "key"),
        block.title(other),
    );
    let span = inflated.map_or(block.tables[table].span, |aggregate| aggregate.expr.span);
    let mut finding = finding(AdviceRule::FanOut, span, why);
    finding.checks.push(Check { text: "This lists keys that repeat on the real tables:".to_owned(), sql });
    if is_unmerged {
        let add_final = [(point(block.tables[table].written.span.end), " FINAL".to_owned())];
        finding.rewrite = bench.correction(&spliced(bench.sql, whole(bench.sql), &add_final)).await;
    }
    finding.notes.push(match () {
        () if is_unmerged => {
            format!("{name} keeps older versions of a row until its parts merge. FINAL reads only the latest.")
        }
        () if is_idle => {
            "Removing the join, or using IN, would change the answer, so it is not offered as a speed-up.".to_owned()
        }
        () => format!("If that is not meant, group {name} by `{key}` in a subquery before the join."),
    });
    Some(finding)
}

/// The table's rows and distinct keys.
async fn census(
    block: &Block<'_>,
    lookup: &Lookup<'_>,
    table: usize,
    keys: &[&Operand],
    bench: &Bench<'_>,
) -> Option<[u64; 2]> {
    let mut filters = not_null(block, keys);
    filters.extend(block.standalone_conditions(&lookup.filters()).into_iter().filter(|_| table == lookup.table));
    let items = format!("count(), uniqExact({})", block.standalone_operands(keys).join(", "));
    bench.counts(&block.in_context(&block.query_on(table, &items, &filters))).await?.try_into().ok()
}

/// The block's GROUP BY keys that read only the table. Rows that differ in them are never added together.
fn group_keys(block: &Block, table: usize) -> Vec<String> {
    let select = block.select;
    let written = select.group_by.iter().flat_map(|key| match (&key.kind, key.as_call("tuple")) {
        (&ExprKind::Literal(Literal::Integer(position)), _) => {
            usize::try_from(position - 1).ok().and_then(|place| select.items.get(place)).into_iter().collect()
        }
        (_, Some(parts)) => parts.iter().collect(),
        _ => vec![key],
    });
    let keys = written.chain(select.items.iter().filter(|_| select.groups_by_all));
    let spans: Vec<Span> = keys.filter(|key| block.is_portable(key)).map(|key| key.span).collect();
    spans.into_iter().filter(|&span| block.reads(span) == 1 << table).map(|span| block.standalone(span)).collect()
}
