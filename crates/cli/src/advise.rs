//! `joinscope advise`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::{Estimator, describe};
use joinscope_engine::PlainHost;
use joinscope_sql::ast::Statement;
use joinscope_sql::{Script, ScriptStatement, Span};
use joinscope_trace::advice::{Advice, Advise, Finding, Rewrite, Usage};
use joinscope_trace::estimate::Failure;
use joinscope_trace::{Report, units};
use serde_json::json;

use crate::arguments::ScriptArguments;
use crate::pretty;

pub fn run(arguments: &ScriptArguments, rows: Option<u64>, text: &str) -> io::Result<ExitCode> {
    let (estimator, mut out) = (Estimator::default(), io::stdout().lock());
    let mut request = Advise {
        version: arguments.clickhouse,
        params: arguments.params.iter().cloned().collect(),
        settings: arguments.settings.iter().cloned().collect(),
        rows: rows.or(describe(text).production_rows.filter(|_| arguments.params.is_empty())),
        ..Advise::default()
    };
    let statements = Script::parse(text).statements;
    let is_query = |item: &ScriptStatement| matches!(item.statement, Ok(Statement::Query(_)) | Err(_));
    for run in statements.chunk_by(|a, b| !is_query(a) && !is_query(b)) {
        let failures = match run {
            [query] if is_query(query) => {
                request.query = query.span.of(text).to_owned();
                let advice = block_on(estimator.advise(&request, Rc::new(PlainHost), &|_| {}));
                if arguments.report {
                    let report = block_on(estimator.report(&request, Rc::new(PlainHost))).unwrap_or_default();
                    writeln!(out, "{}", report_line(query, report, &advice)?)?;
                    continue;
                }
                if advice.failure.is_none() {
                    write_advice(&mut out, &advice, query, arguments, text)?;
                }
                vec![advice.failure]
            }
            _ => set_up(&estimator, &mut request, run, text),
        };
        for (item, failure) in run.iter().zip(failures) {
            if arguments.report {
                writeln!(out, "{}", report_line(item, Report::default(), &Advice { failure, ..Advice::default() })?)?;
            } else if let Some(Failure { error, message }) = failure {
                eprintln!("{}:{}: {error}: {message}", arguments.script.display(), line_of(item, text));
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    if !statements.iter().any(is_query) {
        eprintln!("joinscope: the script has no SELECT to advise on");
    }
    Ok(ExitCode::SUCCESS)
}

/// Adds the statements to the request's set-up, but for those that fail.
fn set_up(estimator: &Estimator, request: &mut Advise, run: &[ScriptStatement], text: &str) -> Vec<Option<Failure>> {
    let mut add = |items: &[ScriptStatement]| {
        let mut setup = request.setup.clone();
        for item in items.iter().filter(|item| !item.statement.as_ref().is_ok_and(Statement::has_result)) {
            setup.extend([item.span.of(text), "\n;\n"]);
        }
        let failure =
            block_on(estimator.check_setup(&Advise { setup: setup.clone(), ..request.clone() }, Rc::new(PlainHost)));
        if failure.is_none() {
            request.setup = setup;
        }
        failure
    };
    let failures = match add(run) {
        None => vec![None; run.len()],
        Some(_) => run.chunks(1).map(add).collect(),
    };
    // Sizes in production are in comments, wherever those stand.
    for comment in Script::parse(text).comments.iter().filter(|comment| comment.directive("production").is_some()) {
        if !request.setup.contains(&comment.text) {
            request.setup += &format!("-- {}\n", comment.text);
        }
    }
    failures
}

fn report_line(item: &ScriptStatement, mut report: Report, advice: &Advice) -> serde_json::Result<String> {
    report.name.clone_from(&item.name);
    if let Some(Failure { error, message }) = advice.failure.clone().filter(|_| report.error.is_none()) {
        (report.error, report.message) = (Some(error), Some(message));
    }
    let entry = |finding: &Finding| {
        let rewrite = finding.proven().map(|rewrite| &rewrite.sql);
        let checks = finding.checks.iter().map(|check| format!("{} {}", check.text, check.sql));
        let message: Vec<_> = [finding.why.clone()].into_iter().chain(finding.notes.clone()).chain(checks).collect();
        format!(r#"{{"rule":"{}","message":{},"rewrite":{}}}"#, finding.rule, json!(message.join("\n")), json!(rewrite))
    };
    let (report, entries) = (serde_json::to_string(&report)?, advice.findings.iter().map(entry).collect::<Vec<_>>());
    let evidence = match advice.failure.is_none() && matches!(item.statement, Ok(Statement::Query(_))) {
        true => format!(r#","evidence":{}"#, serde_json::to_string(advice)?),
        false => String::new(),
    };
    Ok(format!(r#"{},"advice":[{}]{evidence}}}"#, &report[..report.len() - 1], entries.join(",")))
}

fn line_of(item: &ScriptStatement, text: &str) -> usize {
    text[..item.span.start].matches('\n').count() + 1
}

fn write_advice(
    out: &mut impl Write,
    advice: &Advice,
    query: &ScriptStatement,
    arguments: &ScriptArguments,
    text: &str,
) -> io::Result<()> {
    let name = query.name.clone().unwrap_or_else(|| format!("the query on line {}", line_of(query, text)));
    let found = match advice.findings.len() {
        0 => "no advice".to_owned(),
        count => units::count_of(count as u64, "finding"),
    };
    let size = units::count_of(advice.estimated_rows, "row");
    writeln!(out, "-- {name}: {found} for ClickHouse {}, with {size} in the largest table", arguments.clickhouse)?;
    writeln!(out, "-- Estimated as it is: memory {}, time {}", advice.estimate.memory(), advice.estimate.time())?;
    advice.notes.iter().try_for_each(|note| writeln!(out, "-- {note}"))?;
    for Finding { rule, span, why, rewrite, checks, notes } in &advice.findings {
        let span = Span { start: query.span.start + span.start, end: query.span.start + span.end };
        let heading = format!("{rule}: {}", rule.title());
        writeln!(out, "\n{}{why}", pretty::pointing(&heading, span, &arguments.script, text))?;
        if let Some(Rewrite { sql, agreement, here, at_size }) = rewrite {
            writeln!(out, "\n{};\n\n{}", indented(sql), agreement.sentence())?;
            let sample = format!("Here, on {}", units::count_of(advice.sample_rows, "row"));
            write_usage(out, &sample, here, ["counted", "measured"])?;
            write_usage(out, &format!("ClickHouse, on {size}"), at_size, ["estimated"; 2])?;
        }
        notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
        checks.iter().try_for_each(|check| writeln!(out, "{}\n{};", check.text, indented(&check.sql)))?;
    }
    writeln!(out)
}

fn write_usage(
    out: &mut impl Write,
    place: &str,
    usages: &[Usage; 2],
    [bytes_are, time_is]: [&str; 2],
) -> io::Result<()> {
    let [memory, time] = [Usage::memory, Usage::time].map(|text| usages.each_ref().map(text).join(" -> "));
    writeln!(out, "{place}: memory {memory} ({bytes_are}), time {time} ({time_is})")
}

fn indented(sql: &str) -> String {
    format!("    {}", sql.replace('\n', "\n    "))
}
