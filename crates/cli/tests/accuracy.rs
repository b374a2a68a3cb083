//! `joinscope estimate` against what real ClickHouse took for the queries that its costs were not fitted to.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/calibrate");
const MIB: f64 = (1 << 20) as f64;

/// Each pair is the real figure and the estimate.
struct Case {
    script: String,
    query: String,
    ms: [f64; 2],
    peak_mib: [f64; 2],
}

fn cases(version: &str) -> Vec<Case> {
    let table = std::fs::read_to_string(format!("{FOLDER}/measurements.tsv")).unwrap();
    let (mut runs, mut cases) = (BTreeMap::new(), Vec::new());
    for line in table.lines() {
        let [script, params, of, query, ms, peak_mib] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        if of != version || script.starts_with("fit/") {
            continue;
        }
        let reports: &Vec<Value> = runs.entry((script, params)).or_insert_with(|| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_joinscope"));
            command.args(["estimate", &format!("{FOLDER}/{script}"), "--report", "--clickhouse", version]);
            let output = command.args(params.split_whitespace().flat_map(|pair| ["--param", pair])).output().unwrap();
            String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        });
        let report = reports.iter().find(|report| report["name"] == query).unwrap();
        assert!(report["error"].is_null() && report["output"] == "", "{report}");
        let figure = |name: &str| report["stats"][name].as_f64().unwrap();
        cases.push(Case {
            script: script.to_owned(),
            query: query.to_owned(),
            ms: [ms.parse().unwrap(), figure("elapsed_ms")],
            peak_mib: [peak_mib.parse().unwrap(), figure("peak_bytes") / MIB],
        });
    }
    cases
}

fn check(cases: &[Case]) {
    let large = cases.iter().map(|case| case.peak_mib).filter(|[real, _]| *real > 64.0);
    let mut errors: Vec<_> = large.map(|[real, estimate]| (estimate / real - 1.0).abs()).collect();
    errors.sort_by(f64::total_cmp);
    assert!(errors[errors.len() / 2] <= 0.1, "{errors:?}");
    assert!(10 * errors.iter().filter(|&&error| error <= 0.25).count() >= 9 * errors.len(), "{errors:?}");

    let question = |case: &Case| (case.script.clone(), case.query.rsplit_once("__").map(|(name, _)| name.to_owned()));
    let pairs = cases.iter().flat_map(|slow| cases.iter().map(move |fast| (slow, fast)));
    let clear: Vec<_> =
        pairs.filter(|(slow, fast)| question(slow) == question(fast) && slow.ms[0] >= 1.5 * fast.ms[0]).collect();
    let in_order = clear.iter().filter(|(slow, fast)| slow.ms[1] > fast.ms[1]).count();
    assert!(clear.len() > 50 && 10 * in_order >= 9 * clear.len(), "{in_order} of {}", clear.len());
}

#[test]
fn peaks_and_orders_are_those_of_24_8() {
    let cases = cases("24.8");
    check(&cases);
    let [real, estimate] = cases.iter().find(|case| case.query == "child_on_the_right").unwrap().peak_mib;
    assert!((estimate / real - 1.0).abs() <= 0.1, "{estimate} MiB");
}

#[test]
fn for_people_every_figure_is_called_an_estimate_and_a_failure_is_foretold() {
    let script = format!("{FOLDER}/../conformance/algorithms.sql");
    let arguments = ["--rows", "10000000000", "--clickhouse", "24.8", "--set", "max_memory_usage=10000000000"];
    let output =
        Command::new(env!("CARGO_BIN_EXE_joinscope")).args(["estimate", &script]).args(arguments).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success());
    let failing = "-- hash: ClickHouse 24.8 on 2 threads, with 10,000,000,000 rows in the largest table\nEstimated to fail with MEMORY_LIMIT_EXCEEDED";
    assert!(text.contains(failing), "{text}");
    let is_labelled =
        |line: &str| line.is_empty() || ["-- ", "Estimated ", "Caveat: "].iter().any(|start| line.starts_with(start));
    assert!(text.lines().all(is_labelled), "{text}");
}

#[test]
fn peaks_and_orders_are_those_of_26_12() {
    check(&cases("26.12"));
}
