//! `joinscope advise`, as a shell sees it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const SCRIPT: &str = "SET param_n = 1000;
CREATE TABLE a ENGINE = MergeTree ORDER BY k AS SELECT number AS k FROM numbers({n:UInt64});
CREATE TABLE b ENGINE = MergeTree ORDER BY k AS SELECT number AS k FROM numbers({n:UInt64});
-- name: idle
SELECT sum(a.k) FROM a LEFT JOIN b ON b.k = a.k;
INSERT INTO missing VALUES (1);
SELECT count() FROM a";

/// The status, standard output and standard error.
fn advise(arguments: &[&str]) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joinscope"));
    command.args(["advise", "-"]).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(SCRIPT.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn reports(arguments: &[&str]) -> Vec<Value> {
    let (status, out, _) = advise(&[&["--report"], arguments].concat());
    assert_eq!(status, Some(0));
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn people_see_the_place_the_rewrite_and_its_check_until_the_first_error() {
    let (status, out, errors) = advise(&[]);
    let shown =
        ["-:5:24: dead-join", "    SELECT sum(a.k) FROM a;", "(estimated)", "It assumes that `k` is unique in `b`"];
    assert!(shown.iter().all(|part| out.contains(part)), "{out}");
    assert!(status == Some(1) && errors.starts_with("-:6: UNKNOWN_TABLE"), "{errors}");
}

#[test]
fn a_report_has_advice_on_each_line_and_goes_past_errors() {
    let reports = reports(&[]);
    let count = |report: &Value| report["advice"].as_array().map(Vec::len);
    let seen: Vec<_> = reports.iter().map(|report| json!([report["output"], report["error"], count(report)])).collect();
    let expected = [json!(["499500\n", null, 1]), json!(["", "UNKNOWN_TABLE", 0]), json!(["1000\n", null, 0])];
    assert_eq!(seen, [&vec![json!(["", null, 0]); 3][..], &expected].concat());
    let advice = &reports[3]["advice"][0];
    assert_eq!(
        *advice,
        json!({"rule": "dead-join", "message": advice["message"], "rewrite": "SELECT sum(a.k) FROM a"})
    );
    assert!(advice["message"].as_str().unwrap().contains("HAVING count() > 1"));
}

#[test]
fn a_production_size_is_estimated_and_not_run() {
    for size in [["--param", "n=100000000000"], ["--rows", "100000000000"]] {
        let report = &reports(&size)[3];
        assert_eq!(
            (&report["output"], &report["evidence"]["estimated_rows"]),
            (&json!(""), &json!(100_000_000_000_u64))
        );
        assert!(report["evidence"]["sample_rows"].as_u64() < Some(2_000_000));
        assert_eq!(report["advice"][0]["rule"], "dead-join");
    }
}
