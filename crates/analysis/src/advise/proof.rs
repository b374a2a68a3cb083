//! Whether a rewrite gives the rows of the query that it came from.

use joinscope_engine::{Column, ErrorCode, Resolution, Result, Sink, is_wrong_answer};
use joinscope_sql::ast::{Query, Select, TableSource};
use joinscope_trace::advice::{Agreement, Finding};
use joinscope_trace::compare::Digest;
use joinscope_trace::estimate::Estimate;

use super::bench::Bench;
use super::block::{Block, selects};
use super::text::{Text, contains, parsed, uncut};
use crate::compare::Digester;

/// Without its LIMIT, a result can have no end in sight.
const MAX_COMPARED_ROWS: u64 = 2_000_000;
/// Their results follow the order in which rows come.
const SAMPLING: [&str; 3] = ["quantile", "quantiles", "topK"];

#[derive(Default)]
struct Rows(Digester);

impl Sink for Rows {
    fn write(&mut self, columns: &[Column]) -> Result<()> {
        match self.0.0.rows {
            MAX_COMPARED_ROWS.. => Err(ErrorCode::TooManyRows.because("The result is too long to compare")),
            _ => self.0.write(columns),
        }
    }
}

/// A statement to run, after some others.
pub(super) struct Proposal<'a> {
    pub before: &'a str,
    pub sql: &'a str,
    pub estimate: &'a Estimate,
    /// Those whose joins it changes.
    pub blocks: &'a [Block<'a>],
    pub resolution: &'a Resolution,
}

/// Gives the finding its rewrite, with notes on what the run cannot show. `None` if the rows differ.
pub(super) async fn prove(finding: &mut Finding, proposal: Proposal<'_>, bench: &Bench<'_>) -> Option<()> {
    let Proposal { before, sql, estimate, blocks, resolution } = proposal;
    let (_, query) = parsed(bench.sql)?;
    let (mut keeps_having, mut old) = (true, digest(bench, "", &uncut(bench.sql, true)).await);
    if old.as_ref().is_some_and(|(rows, _)| rows.rows == 0) {
        (keeps_having, old) = (false, digest(bench, "", &uncut(bench.sql, false)).await);
    }
    let mut doubt = match &old {
        _ if resolution.is_random => Some("The query draws random values, so no two runs agree.".to_owned()),
        None => Some("The result is too long to compare.".to_owned()),
        Some((rows, bugs)) => {
            let (new_rows, new_bugs) = digest(bench, before, &uncut(sql, keeps_having)).await?;
            (new_rows == *rows && new_bugs.iter().all(|bug| bugs.contains(bug))).then_some(())?;
            bugs.first()
                .map(|bug| format!("{bug} A real server may give other rows for the rewrite than for the query."))
        }
    };
    let rows = old.map_or(0, |(rows, _)| rows.rows);
    let mut is_empty = rows == 0 && doubt.is_none();
    for block in blocks {
        is_empty |=
            bench.ask(&block.query_on_joins("count()", block.fills_with_nulls)).await.is_some_and(|row| row == ["0"]);
    }
    if is_empty {
        doubt = Some("The query keeps no row of the sample, and two empty results prove nothing. Let its filters match some rows.".to_owned());
    } else if picks_any_rows(&query, bench.sql, rows) {
        doubt = Some("A LIMIT without ORDER BY takes whichever rows come first, and the rewrite may bring others first. Any are as right.".to_owned());
    }

    let agreement = if doubt.is_some() { Agreement::Unproven } else { Agreement::SameRows(rows) };
    finding.rewrite = Some(bench.rewrite(before, sql, estimate, agreement).await?);
    finding.notes.extend(doubt);
    let has_float_total = resolution.aggregates.iter().any(|(span, name)| {
        let is_float =
            |(own, data_type): &(_, String)| contains(*span, *own) && own != span && data_type.contains("Float");
        (name == "sum" || name == "avg") && resolution.types.iter().any(is_float)
    });
    let notes = [
        (has_float_total, "Floats are added in another order, so the last digits of a total can differ."),
        (
            resolution.aggregates.iter().any(|(_, name)| SAMPLING.contains(&name.as_str())),
            "An approximate aggregate follows the order of its rows, so it can differ within its error.",
        ),
    ];
    finding.notes.extend(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()));
    Some(())
}

/// With the ways in which this ClickHouse is known to get it wrong.
async fn digest(bench: &Bench<'_>, before: &str, sql: &str) -> Option<(Digest, Vec<String>)> {
    let mut rows = Rows::default();
    let mut outcome = bench.run(before, sql, &mut rows).await;
    outcome.notices.retain(|notice| is_wrong_answer(notice));
    outcome.error.is_none().then_some((rows.0.0, outcome.notices))
}

/// Whether a LIMIT chooses among rows whose order a join decides. `rows` is how many there are without the outermost.
fn picks_any_rows(query: &Query, sql: &str, rows: u64) -> bool {
    let all = selects(query, &Text::new(sql), &Vec::new());
    let picks = |(select, context): &(&Select, Vec<(&str, _)>)| {
        let is_outermost = query.selects.iter().any(|own| std::ptr::eq(own, *select));
        let reads_one_table = select.from.as_ref().is_none_or(|from| match &from.first.source {
            TableSource::Table(table) => from.joins.is_empty() && context.iter().all(|(name, _)| *name != table.name),
            source => from.joins.is_empty() && matches!(source, TableSource::Function(..)),
        });
        let cuts = select.limit_by.is_some() || (select.spans.limit.end > 0 && !(is_outermost && rows == 1));
        cuts && select.order_by.is_none() && !reads_one_table
    };
    all.iter().any(picks)
}
