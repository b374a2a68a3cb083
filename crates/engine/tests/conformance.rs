//! Runs each script that has answers recorded from real ClickHouse in `tests/conformance`.
//!
//! `CONFORMANCE=matrix` runs only those with `matrix` in their names.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures::executor::block_on;
use joinscope_engine::{Overrides, PlainHost, Session};
use joinscope_sql::Script;
use joinscope_sql::ast::Statement;
use joinscope_trace::Version;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A script is beside its answers, unless the playground ships it.
fn script_named(name: &str) -> String {
    let paths =
        ["tests/conformance", "static/scenarios"].map(|folder| repository().join(format!("{folder}/{name}.sql")));
    paths.iter().find_map(|path| fs::read_to_string(path).ok()).unwrap_or_else(|| panic!("no script for {name}"))
}

fn differences(name: &str, answers: &str) -> Vec<String> {
    let text = script_named(name);
    let script = Script::parse(&text);
    assert_eq!(script.statements.len(), answers.lines().count(), "statements in {name}");
    let version = if name.ends_with(".24.8") { Version::V24_8 } else { Version::V26_12 };
    let mut session = Session::new(version, Rc::new(PlainHost));
    let mut overrides = Overrides { settings: [("max_threads".into(), "1".into())].into(), ..Overrides::default() };

    let mut differences = Vec::new();
    for (item, answer) in script.statements.iter().zip(answers.lines()) {
        let report = block_on(session.report(&text, item, &mut overrides));
        let answer: serde_json::Value = serde_json::from_str(answer).unwrap();
        let is_ordered = item.extras.format.is_some()
            || !matches!(&item.statement, Ok(Statement::Query(query)) if query.selects[0].order_by.is_none());
        // The text of an EXPLAIN is our own, so none is recorded.
        let [got, expected] =
            [report.output.as_str(), answer["output"].as_str().unwrap_or(&report.output)].map(|output| {
                let mut rows: Vec<_> = output.split_inclusive('\n').collect();
                if !is_ordered {
                    rows.sort_unstable();
                }
                rows
            });
        if (report.error.as_deref(), &got) != (answer["error"].as_str(), &expected) {
            let sql = item.span.of(&text);
            differences.push(format!(
                "{name}: {sql}\n  got {:?} {:?} {got:?}\n  not {} {expected:?}",
                report.error, report.message, answer["error"]
            ));
        }
    }
    differences
}

#[test]
fn every_statement_agrees_with_clickhouse() {
    let paths = fs::read_dir(repository().join("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
    let recorded: Vec<_> = paths
        .filter_map(|path| {
            Some((
                path.file_name()?.to_str()?.strip_suffix(".expected.jsonl")?.to_owned(),
                fs::read_to_string(&path).ok()?,
            ))
        })
        .collect();
    assert!(recorded.iter().any(|(name, _)| name == "parent_child"));
    let wanted = std::env::var("CONFORMANCE").unwrap_or_default();
    let chosen: Vec<_> = recorded.iter().filter(|(name, _)| name.contains(&wanted)).collect();
    assert!(!chosen.is_empty(), "no script has {wanted} in its name");
    let differences: Vec<_> = chosen.iter().flat_map(|(name, answers)| differences(name, answers)).collect();
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
}
