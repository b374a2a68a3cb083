//! Whether a rewrite gives the rows of the query that it came from.

use joinscope_engine::{Column, ErrorCode, Resolution, Result, Sink, is_wrong_answer};
use joinscope_sql::ast::{Query, Select, Strictness, TableSource};
use joinscope_trace::advice::{Agreement, Finding};
use joinscope_trace::compare::Digest;
use joinscope_trace::estimate::Estimate;

use super::bench::Bench;
use super::block::{Block, selects};
use super::text::{Text, contains, parsed, spliced, uncut, whole, with_settings};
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
    let Proposal { before, sql, estimate, resolution, .. } = proposal;
    let (mut keeps_having, mut old) = (true, digest(bench, "", &uncut(bench.sql, true)).await);
    if old.as_ref().is_some_and(|(rows, _)| rows.rows == 0) {
        (keeps_having, old) = (false, digest(bench, "", &uncut(bench.sql, false)).await);
    }
    let doubt = match &old {
        _ if resolution.is_random => Some("The query draws random values, so no two runs agree.".to_owned()),
        None => Some("The result is too long to compare.".to_owned()),
        Some((rows, bugs)) => {
            let (new_rows, new_bugs) = digest(bench, before, &uncut(sql, keeps_having)).await?;
            (new_rows == *rows && new_bugs.iter().all(|bug| bugs.contains(bug))).then_some(())?;
            match bugs.first() {
                Some(bug) => Some(format!("{bug} A real server may give other rows for the rewrite.")),
                None => doubt(&proposal, *rows, keeps_having, bench).await.map(str::to_owned),
            }
        }
    };

    let rows = old.map_or(0, |(rows, _)| rows.rows);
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

/// Why it shows nothing that both gave these `rows`, if so.
async fn doubt(proposal: &Proposal<'_>, rows: Digest, keeps_having: bool, bench: &Bench<'_>) -> Option<&'static str> {
    let mut is_empty = rows.rows == 0;
    for block in proposal.blocks {
        is_empty |= bench.counts(&block.query_on_joins("count()", block.fills_with_nulls)).await == Some(vec![0]);
    }
    if is_empty {
        return Some(
            "The query keeps no row of the sample, and two empty results prove nothing. Let its filters match some rows.",
        );
    }
    if picks_any_rows(&parsed(bench.sql)?.1, bench.sql, rows.rows) {
        return Some(
            "A LIMIT without ORDER BY takes whichever rows come first, and the rewrite may bring others first. Any are as right.",
        );
    }
    if let Some(reversed) = in_reverse(bench.sql, proposal.resolution)
        && digest(bench, "", &uncut(&reversed, keeps_having)).await.is_none_or(|(other, _)| other != rows)
    {
        return Some(
            "The result follows the order in which rows come, as with `groupArray`, `any` or an ANY join. The rewrite may change that order.",
        );
    }
    let is_cut = uncut(bench.sql, true) != bench.sql;
    (is_cut && digest(bench, "", bench.sql).await != digest(bench, proposal.before, proposal.sql).await)
        .then_some("Rows that tie in ORDER BY lie on both sides of the LIMIT, and the rewrite keeps others of them. Any are as right.")
}

/// The query as if its rows came last first, if it has anything that can tell.
fn in_reverse(sql: &str, resolution: &Resolution) -> Option<String> {
    let mut edits = Vec::new();
    for (span, name) in resolution.aggregates.iter().filter(|(span, _)| span.end <= sql.len()) {
        let call = span.of(sql);
        let (function, arguments) = call.split_at(call.find('(').unwrap_or(0));
        let suffix = if function.ends_with("If") { "If" } else { "" };
        edits.push(match name.as_str() {
            "groupArray" | "groupUniqArray" => (*span, format!("arrayReverse({call})")),
            "any" => (*span, format!("anyLast{suffix}{arguments}")),
            "anyLast" => (*span, format!("any{suffix}{arguments}")),
            _ => continue,
        });
    }
    let reversed = spliced(sql, whole(sql), &edits);
    match resolution.joins.iter().any(|join| join.strictness == Strictness::Any) {
        true => Some(with_settings(&reversed, &[("join_any_take_last_row", "1".to_owned())])),
        false => (!edits.is_empty()).then_some(reversed),
    }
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
