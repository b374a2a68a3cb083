//! Columns that a join holds although only a filter, or something small that is computed from them, is needed.

use joinscope_sql::ast::Expr;
use joinscope_trace::advice::AdviceRule;

use super::filter_before_join::sift;
use super::lifting::Lifted;
use super::{Candidate, Effect, finding};
use crate::advise::block::{Block, Sieve, plain_type};
use crate::advise::checks::Grounds;
use crate::advise::draft::{Draft, Subquery};

pub(super) fn draft(block: &Block, table: usize) -> Option<Candidate> {
    let (mut draft, mut grounds, mut lifted) = (Draft::new(block), Grounds::default(), Lifted::default());
    let read = draft.columns_read(table);
    // A filter that stays above a SEMI or ANY join is the business of filter-before-join.
    let sieve = Some(block.sieve(table)).filter(|sieve| !sieve.needs_unique_key)?;
    let filters = sift(&mut draft, &mut grounds, table, &Sieve { copied: Vec::new(), ..sieve })?;

    // Computing from a column saves nothing if the column itself is needed too.
    let lift = |draft: &mut Draft, lifted: &mut Lifted, needed: &[usize]| {
        let frees = |column: usize| is_wide(block.column(table, column).1) && !needed.contains(&column);
        lifted.lift(draft, table, &|expr: &Expr| block.uses_in(expr.span).iter().any(|used| frees(used.column)))
    };
    let mut trial = draft.clone();
    lift(&mut trial, &mut Lifted::default(), &[])?;
    lift(&mut draft, &mut lifted, &trial.columns_read(table))?;
    if block.is_filled(table) {
        // An unmatched row gets the filler of the result, where it got the result for the filler.
        for (name, sql) in &lifted.0 {
            let [old, new] = [sql, name].map(|value| format!("ifNull(toString({value}), 'NULL')"));
            grounds.require_of_no_filler(block, table, &format!("{old} != {new}"), &lifted.items());
        }
    }

    let kept = draft.columns_read(table);
    let freed: Vec<_> = read.into_iter().filter(|column| !kept.contains(column)).collect();
    let first = block.uses.iter().find(|used| used.table == table && freed.contains(&used.column))?;
    let names: Vec<_> = freed.iter().map(|&column| format!("`{}`", block.column(table, column).0)).collect();
    draft.read_from(table, &draft.subquery(table, Subquery { items: lifted.items(), filters, keys: None })?)?;
    let (need, remedy, effect) = match lifted.0.is_empty() {
        true => ("a filter needs", "filters first", Effect::NarrowerRowsHeld),
        false => ("something smaller is computed from", "computes it first", Effect::FewerBytesHeld),
    };
    let why = format!(
        "The join holds {} of {} in memory, though only {need} {them}. A subquery that {remedy} leaves {them} behind.",
        names.join(", "),
        block.title(table),
        them = if names.len() == 1 { "that column" } else { "those columns" },
    );
    Some(Candidate::new(finding(AdviceRule::WideBuildSide, first.span, why), table, draft, grounds, effect))
}

fn is_wide(data_type: &str) -> bool {
    !data_type.starts_with("LowCardinality")
        && ["String", "FixedString", "Array", "Map", "Tuple"].iter().any(|wide| plain_type(data_type).starts_with(wide))
}
