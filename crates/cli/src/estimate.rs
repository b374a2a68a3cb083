//! `joinscope estimate`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::Estimator;
use joinscope_engine::PlainHost;
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::estimate::{Estimate, EstimateQuery, EstimateRequest, Failure, Figure};
use joinscope_trace::{JoinStats, Report, units};

use crate::arguments::ScriptArguments;

pub fn run(arguments: &ScriptArguments, rows: Option<u64>, text: &str) -> io::Result<ExitCode> {
    let (estimator, mut out) = (Estimator::default(), io::stdout().lock());
    let mut request = EstimateRequest {
        version: arguments.clickhouse,
        params: arguments.params.iter().cloned().collect(),
        rows,
        ..EstimateRequest::default()
    };
    let mut has_query = false;
    for item in &Script::parse(text).statements {
        let sql = item.span.of(text);
        let estimate = match &item.statement {
            // One that cannot be read is reported like a query, and left out of what the others run after.
            Ok(Statement::Query(_)) | Err(_) => {
                request.queries =
                    vec![EstimateQuery { sql: sql.to_owned(), settings: arguments.settings.iter().cloned().collect() }];
                block_on(estimator.estimate(&request, Rc::new(PlainHost))).pop()
            }
            Ok(statement) if statement.has_result() => None,
            Ok(_) => {
                request.setup.extend([sql, "\n;\n"]);
                None
            }
        };
        has_query |= estimate.is_some();
        if arguments.report {
            writeln!(out, "{}", report(item.name.clone(), estimate.as_ref())?)?;
        } else if let Some(estimate) = &estimate {
            let line = text[..item.span.start].matches('\n').count() + 1;
            if let (Some(Failure { error, message }), 0) = (&estimate.failure, estimate.threads) {
                eprintln!("{}:{line}: no estimate for this query: {error}: {message}", arguments.script.display());
                return Ok(ExitCode::FAILURE);
            }
            let name = item.name.clone().unwrap_or_else(|| format!("the query on line {line}"));
            write_estimate(&mut out, &name, estimate, arguments)?;
        }
    }
    if !has_query {
        eprintln!("joinscope: the script has no SELECT to estimate");
    }
    Ok(ExitCode::SUCCESS)
}

fn report(name: Option<String>, estimate: Option<&Estimate>) -> serde_json::Result<String> {
    let Some(estimate) = estimate else { return serde_json::to_string(&Report { name, ..Report::default() }) };
    let (error, message) = estimate.failure.clone().map(|failure| (failure.error, failure.message)).unzip();
    let report = serde_json::to_string(&Report { name, error, message, stats: estimate.stats(), ..Report::default() })?;
    let mut more = serde_json::to_value(estimate)?;
    // The report has these already.
    more.as_object_mut().into_iter().for_each(|more| more.retain(|field, _| field != "failure" && field != "joins"));
    Ok(format!("{},\"estimate\":{more}}}", &report[..report.len() - 1]))
}

fn write_estimate(
    out: &mut impl Write,
    name: &str,
    estimate: &Estimate,
    arguments: &ScriptArguments,
) -> io::Result<()> {
    let size = match estimate.largest_table_rows {
        0 => String::new(),
        rows => format!(", with {} in the largest table", units::count_of(rows, "row")),
    };
    writeln!(
        out,
        "-- {name}: ClickHouse {} on {}{size}",
        arguments.clickhouse,
        units::count_of(estimate.threads, "thread")
    )?;
    if let Some(Failure { error, message }) = &estimate.failure {
        writeln!(out, "Estimated to fail with {error}: {message}.")?;
    }
    let bytes: fn(f64) -> String = |bytes| units::bytes(bytes as u64);
    let figures = [
        ("peak memory", estimate.peak_bytes, bytes),
        ("time", estimate.elapsed_ms, units::duration),
        ("rows read", estimate.rows_read, |rows| units::count(rows as u64)),
        ("bytes read", estimate.bytes_read, bytes),
        ("bytes spilled", estimate.spilled_bytes, bytes),
    ];
    for (label, Figure { value, low, high }, text) in figures {
        let range =
            if text(low) == text(high) { String::new() } else { format!("  ({} to {})", text(low), text(high)) };
        writeln!(out, "Estimated {label:<14}{}{range}", text(value))?;
    }
    estimate.joins.iter().try_for_each(|join| writeln!(out, "Estimated {:<14}{}", "join", join_line(join)))?;
    estimate.caveats.iter().try_for_each(|caveat| writeln!(out, "Caveat: {caveat}"))?;
    writeln!(out)
}

fn join_line(join: &JoinStats) -> String {
    let (rows, bytes) = (units::count_of(join.right_rows, "right row"), units::bytes(join.join_bytes));
    let buckets = if join.buckets > 1 { format!(" at a time, in {} buckets", join.buckets) } else { String::new() };
    format!("{}: {rows}, {bytes} in memory{buckets}", join.algorithm)
}
