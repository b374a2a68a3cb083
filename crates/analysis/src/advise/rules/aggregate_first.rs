//! Many rows that are joined only to be folded into few.
//!
//! The table is grouped by all that the rest of the block needs from it, and the block then merges those partial results.
//! A join drops or repeats a group just as it would each of its rows, so this needs no unique key.

use joinscope_sql::ast::{ExprKind, Strictness};
use joinscope_trace::advice::AdviceRule;

use super::filter_before_join::sift;
use super::lifting::{Lifted, name_for};
use super::{Candidate, Effect, finding};
use crate::advise::block::{Aggregate, Block};
use crate::advise::checks::Grounds;
use crate::advise::draft::{Draft, Subquery};
use crate::advise::text::identifier;

const MIN_ROWS_PER_GROUP: u64 = 3;

pub(super) fn draft(block: &Block, table: usize) -> Option<Candidate> {
    let (mut draft, mut grounds) = (Draft::new(block), Grounds::default());
    let (own, aggregates, sieve) = (&block.tables[table], block.aggregates(), block.sieve(table));
    let is_plain = (own.is_inner() || own.is_left(Strictness::All)) && sieve.copied.is_empty();
    (is_plain && !aggregates.is_empty()).then_some(())?;
    let filters = sift(&mut draft, &mut grounds, table, &sieve)?;

    let mut lifted = Lifted::default();
    for aggregate in aggregates {
        match block.reads(aggregate.expr.span) & !(1 << table) {
            0 => draft.replace(aggregate.expr.span, merged(block, table, aggregate, &mut lifted)?),
            _ => aggregate.ignores_repeats().then_some(())?,
        }
    }
    let partials = lifted.0.len();
    lifted.lift(&mut draft, table, &|_| own.is_inner())?;

    let columns = draft.columns_read(table).into_iter().map(|column| identifier(block.column(table, column).0));
    let keys: Vec<_> = columns.chain(lifted.0[partials..].iter().map(|(_, sql)| sql.clone())).collect();
    (!keys.is_empty()).then_some(())?;
    let rows = block.query_on(table, "1", &filters);
    grounds.require(block, &format!("{rows} HAVING uniqExact({}) * {MIN_ROWS_PER_GROUP} > count()", keys.join(", ")));
    let names = lifted.0[partials..].iter().map(|(name, _)| name.clone()).collect();
    draft.read_from(table, &draft.subquery(table, Subquery { items: lifted.items(), filters, keys: Some(names) })?)?;

    let why = format!(
        "Every row of {} goes through the join, only to be folded into a group. Grouped by the join's key first, \
         far fewer rows are joined, and their partial results are merged afterwards.",
        block.title(table)
    );
    let span = Some(block.select.spans.group_by).filter(|span| span.end > 0).unwrap_or(own.written.span);
    Some(Candidate::new(finding(AdviceRule::AggregateFirst, span, why), table, draft, grounds, Effect::FewerRowsJoined))
}

/// Adds the aggregate's partial result to the subquery, and returns what merges it.
fn merged<'a>(
    block: &Block<'a>,
    table: usize,
    Aggregate { expr, name }: Aggregate<'a>,
    lifted: &mut Lifted,
) -> Option<String> {
    let ExprKind::Call(written, arguments) = &expr.kind else { return None };
    let is_unnamed = |argument: &joinscope_sql::ast::Expr| argument.alias.is_none();
    arguments.iter().all(|argument| block.is_portable(argument) && is_unnamed(argument)).then_some(())?;
    let is_conditional = written.ends_with("If");
    let is_of_column = matches!(&arguments[..], [only] if block.as_column(only.span).is_some()) && !is_conditional;
    let mut partial = |sql| lifted.column(block, table, &name_for(block, expr, name), sql);
    let whole = block.standalone(expr.span);
    Some(match name {
        // An unmatched row has filler for the partial result, which is right only for these.
        "sum" | "min" | "max" if is_of_column => format!("{name}({})", partial(whole)?),
        "count" if block.is_filled(table) && is_of_column && block.fills_with_nulls => {
            format!("sum(ifNull({}, 0))", partial(whole)?)
        }
        _ if block.is_filled(table) => return None,
        "sum" | "count" => format!("sum({})", partial(whole)?),
        "min" | "max" if !is_conditional => format!("{name}({})", partial(whole)?),
        // ClickHouse simplifies the argument of `uniq` but not of its state, which changes the estimate.
        "uniq" if !is_of_column => return None,
        "min" | "max" | "avg" | "uniq" | "uniqExact" => {
            let function = format!("{name}{}", if is_conditional { "If" } else { "" });
            let arguments: Vec<_> = arguments.iter().map(|argument| block.standalone(argument.span)).collect();
            format!("{function}Merge({})", partial(format!("{function}State({})", arguments.join(", ")))?)
        }
        _ => return None,
    })
}
