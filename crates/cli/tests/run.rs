//! The command, as a shell sees it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const SCRIPT: &str = "SET param_n = 3;
-- name: pairs
SELECT count() FROM numbers({n:UInt64}) AS l JOIN numbers({n:UInt64}) AS r USING number;
SELECT nmber FROM numbers(1);
SELECT 'after'";

/// The status, standard output and standard error.
fn run(arguments: &[&str]) -> (Option<i32>, String, String) {
    run_script(SCRIPT, arguments)
}

fn run_script(script: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joinscope"));
    let piped =
        command.args(["run", "-"]).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_first_error_ends_a_run_for_people_and_is_underlined() {
    let (status, out, errors) = run(&["--param", "m=1"]);
    assert_eq!(status, Some(1));
    assert!(out.starts_with("-- pairs\n   ┌─count()─┐\n1. │       3 │\n") && !out.contains("after"), "{out}");
    assert!(errors.contains("--param m changes nothing"), "{errors}");
    assert!(errors.ends_with("-:4:8: UNKNOWN_IDENTIFIER: There is no column nmber. Did you mean number?\n  SELECT nmber FROM numbers(1);\n         ^^^^^\n"), "{errors}");
}

#[test]
fn a_report_has_a_line_for_each_statement_and_spills_through_a_real_file() {
    let settings = ["--set", "join_algorithm='grace_hash'", "--set", "grace_hash_join_initial_buckets=4"];
    let (status, out, _) = run(&[&["--report", "--clickhouse", "24.8", "--param", "n=1000"][..], &settings].concat());
    assert_eq!(status, Some(0));
    let reports: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let seen: Vec<_> =
        reports.iter().map(|report| json!([report["name"], report["output"], report["error"]])).collect();
    let expected =
        json!([[null, "", null], ["pairs", "1000\n", null], [null, "", "UNKNOWN_IDENTIFIER"], [null, "after\n", null]]);
    assert_eq!(json!(seen), expected);
    let join = &reports[1]["stats"]["joins"][0];
    // Three buckets of four, on both sides, at 8 bytes a row.
    assert_eq!(
        (&join["algorithm"], &join["buckets"], &join["spilled_bytes"]),
        (&json!("grace_hash"), &json!(4), &json!(12_000))
    );
}

#[test]
fn a_script_from_a_windows_editor_prints_each_result_in_its_format() {
    let script = "\u{feff}create table shop.t (x\u{a0}UInt8 codec(ZSTD)) engine = MergeTree order by x;\r\n\
        insert into shop.t values (1), (2);\r\n\
        select x from shop.t where x = 1\\G\r\n\
        select x from shop.t format CSVWithNames;\r\n\
        select x from shop.t format Null";
    let (status, out, errors) = run_script(script, &[]);
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    let lines = out.lines().filter(|line| !line.is_empty()).map(|line| line.split(" in ").next().unwrap());
    let expected = [
        "-- Accepted but not modelled: CODEC.",
        "Row 1:",
        "──────",
        "x: 1",
        "-- 1 row",
        "\"x\"",
        "1",
        "2",
        "-- 2 rows",
        "-- 2 rows",
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[test]
fn what_cannot_run_is_named_and_underlined() {
    for (script, message, cause) in [
        ("my-host.local :) SELECT 1", "prompt of clickhouse-client", "my-host.local :)"),
        ("SELECT 1 FORMAT Vertcal", "Did you mean Vertical?", "Vertcal"),
        ("EXPLAIN PIPELINE SELECT 1", "does not support EXPLAIN PIPELINE", "EXPLAIN PIPELINE"),
        ("SHOW CREATE TABLE t", "does not support SHOW CREATE", "SHOW CREATE"),
        ("CREATE TABLE t (k UInt8) ENGINE = Join(ANY, LEFT, k)", "the table engine Join", "Join"),
        ("CREATE TABLE t (k UInt8, CONSTRAINT c CHECK k) ORDER BY k", "does not support CONSTRAINT", "CONSTRAINT"),
        ("CREATE TABLE a.t (k UInt8) ORDER BY k; SELECT * FROM t", "Did you mean a.t?", "t"),
        ("SELECT bytes_on_disk FROM system.parts", "only the columns that Joinscope can count", "bytes_on_disk"),
        (
            "CREATE TABLE t (k UInt8) ORDER BY k; CREATE VIEW v AS SELECT k FROM t; DROP TABLE t; DESC v",
            "no table t",
            "v",
        ),
    ] {
        let (status, _, errors) = run_script(script, &[]);
        let [first, excerpt, underline] = errors.lines().collect::<Vec<_>>()[..] else { panic!("{script}: {errors}") };
        assert!(status == Some(1) && first.contains(message), "{errors}");
        assert_eq!(&excerpt[underline.find('^').unwrap()..underline.len()], cause);
    }
}
