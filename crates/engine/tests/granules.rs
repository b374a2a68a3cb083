//! The granules that filters read, against what real ClickHouse's `EXPLAIN indexes = 1` listed for them.

mod support;

use joinscope_sql::Script;
use joinscope_trace::Version;
use joinscope_trace::plan::{NodeKind, Rule};
use support::Database;

const SCRIPT: &str = include_str!("../../../tests/granules/filters.sql");
const ANSWERS: &str = include_str!("../../../tests/granules/filters.expected.jsonl");
/// It makes ClickHouse's own text the recorded answer.
const EXPLAINED: &str = "SELECT * FROM (EXPLAIN indexes = 1 ";
const GRANULE_ROWS: f64 = 50.0;

/// What the last index of each read leaves.
fn listed(explained: &str) -> f64 {
    let left = |read: &str| read.rsplit_once("Granules: ")?.1.split_once('/')?.0.parse::<f64>().ok();
    explained.split("──Read").filter_map(left).sum()
}

#[test]
fn granules_read_are_within_a_tenth_of_those_that_clickhouse_lists() {
    let (mut database, mut filters) = (Database::new(Version::V26_12, ""), 0);
    for (statement, answer) in Script::parse(SCRIPT).statements.iter().zip(ANSWERS.lines()) {
        let sql = statement.span.of(SCRIPT);
        let Some(query) = sql.strip_prefix(EXPLAINED).and_then(|rest| rest.strip_suffix(')')) else {
            assert_eq!(database.run(sql, None).0.error, None, "{sql}");
            continue;
        };
        let explained = database.run(&format!("EXPLAIN indexes = 1 {query}"), None).1;
        let real = listed(serde_json::from_str::<serde_json::Value>(answer).unwrap()["output"].as_str().unwrap());
        let plan = database.run(query, None).0.plan.unwrap();
        let scans = plan.nodes.iter().filter(|node| node.kind == NodeKind::Scan);
        let read = scans.map(|scan| scan.figures.rows_read).sum::<u64>() as f64 / GRANULE_ROWS;
        for ours in [listed(&explained), read] {
            assert!(real > 0.0 && (ours / real - 1.0).abs() <= 0.1, "{ours} granules and not {real} for {query}");
        }
        filters += 1;
    }
    assert!(filters >= 20);
}

#[test]
fn the_plan_says_why_an_index_or_a_projection_does_not_help() {
    let setup: Vec<_> = SCRIPT.lines().filter(|line| !line.starts_with(EXPLAINED)).collect();
    let mut database = Database::new(Version::V26_12, &setup.join("\n"));
    let cases = [
        ("visits WHERE site = 7", "The primary key `site, day` leaves 13 of 200 granules"),
        ("visits WHERE site % 2 = 0", "`site % 2 = 0` does not follow the order of `site, day`"),
        ("visits WHERE site = 7 OR one = 2", "it cannot judge every branch"),
        ("visits WHERE visitor > 5", "it can only look up values of `visitor`"),
        ("visits WHERE status = 200", "matching values are scattered over all of them"),
        ("events WHERE kind = 'k1'", "the rows are sorted by `toStartOfHour(at)` first"),
        ("pages WHERE id = 7", "`pages` is read from its projection `by_id`"),
        ("pages WHERE url = '/7'", "The projection `by_id` of `pages` is not used: it would read"),
    ];
    for (source, expected) in cases {
        let plan = database.run(&format!("SELECT sum(one) FROM {source}"), None).0.plan.unwrap();
        let rules = plan.rules.into_iter().filter(|each| matches!(each.rule, Rule::UseIndexes | Rule::UseProjection));
        let notes: Vec<_> = rules.flat_map(|each| each.notes).map(|note| note.text).collect();
        assert!(notes.iter().any(|note| note.contains(expected)), "{source}: {notes:#?}");
    }
}
