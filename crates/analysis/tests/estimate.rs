//! Estimates against runs of the engine at the full size, and against what ClickHouse would refuse.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::Estimator;
use joinscope_engine::{Overrides, PlainHost, Session};
use joinscope_sql::Script;
use joinscope_trace::estimate::{Estimate, EstimateQuery, EstimateRequest};
use joinscope_trace::{Algorithm, Report, Version};

const VERSIONS: [Version; 2] = [Version::V24_8, Version::V26_12];
const SETUP: &str = "SET param_facts = 1000;
    CREATE TABLE dim (id UInt64, name String) ENGINE = MergeTree ORDER BY id;
    CREATE TABLE fact (id UInt64, dim UInt64, shop UInt32) ENGINE = MergeTree ORDER BY id;
    INSERT INTO dim SELECT number * 1009, concat('name ', toString(number)) FROM numbers(intDiv({facts:UInt64}, 4));
    INSERT INTO fact SELECT number, intHash64(number) % intDiv({facts:UInt64}, 4) * 1009, intHash64(number + 1) % 700000
    FROM numbers({facts:UInt64});";
const JOIN: &str = "SELECT max(name) FROM fact JOIN dim ON fact.dim = dim.id";

fn request(version: Version, setup: &str, params: &[(&str, u64)], queries: &[&str]) -> EstimateRequest {
    EstimateRequest {
        setup: setup.to_owned(),
        version,
        params: params.iter().map(|(name, value)| ((*name).to_owned(), value.to_string())).collect(),
        rows: None,
        queries: queries.iter().map(|sql| EstimateQuery { sql: (*sql).to_owned(), ..Default::default() }).collect(),
    }
}

fn estimate(request: &EstimateRequest) -> Vec<Estimate> {
    block_on(Estimator::default().estimate(request, Rc::new(PlainHost)))
}

fn run(request: &EstimateRequest) -> Vec<Report> {
    let text = request.queries.iter().fold(request.setup.clone(), |text, query| format!("{text}{};", query.sql));
    let mut session = Session::new(request.version, Rc::new(PlainHost));
    let mut overrides = Overrides { params: request.params.clone(), ..Overrides::default() };
    let statements = Script::parse(&text).statements;
    let mut reports: Vec<_> =
        statements.iter().map(|item| block_on(session.report(&text, item, &mut overrides))).collect();
    reports.split_off(reports.len() - request.queries.len())
}

fn error_of(estimate: &Estimate) -> Option<&str> {
    estimate.failure.as_ref().map(|failure| failure.error.as_str())
}

#[track_caller]
fn assert_near(estimated: f64, real: f64, tolerance: f64, what: &str) {
    assert!((estimated - real).abs() <= tolerance * real, "{what}: {estimated} for {real}");
}

#[test]
fn joins_come_out_as_in_a_run_of_the_full_size() {
    for (version, spills) in VERSIONS.into_iter().zip([
        [
            "join_algorithm = 'grace_hash', max_bytes_in_join = 20000000",
            "join_algorithm = 'auto', max_bytes_in_join = 6000000",
        ],
        [
            "join_algorithm = 'grace_hash', max_bytes_before_external_join = 24000000",
            "max_bytes_before_external_join = 30000000",
        ],
    ]) {
        let spilling = spills.map(|settings| format!("{JOIN} WHERE shop < 70000 SETTINGS {settings}"));
        let queries = [
            JOIN,
            "SELECT max(shop) FROM dim JOIN fact ON fact.dim = dim.id SETTINGS join_algorithm = 'parallel_hash'",
            "SELECT count() FROM dim SEMI LEFT JOIN fact ON toUInt32(dim.id) = shop",
            "SELECT max(name) FROM fact JOIN dim ON fact.dim = dim.id SETTINGS join_algorithm = 'full_sorting_merge'",
            &spilling[0],
            &spilling[1],
        ];
        let request = request(version, SETUP, &[("facts", 1_600_000)], &queries);
        for ((estimate, real), query) in estimate(&request).iter().zip(run(&request)).zip(queries) {
            let (what, join, real_join) = (format!("{version}: {query}"), &estimate.joins[0], &real.stats.joins[0]);
            assert_eq!((join.algorithm, join.buckets), (real_join.algorithm, real_join.buckets), "{what}");
            assert_near(join.join_bytes as f64, real_join.join_bytes as f64, 0.2, &what);
            assert_near(join.spilled_bytes as f64, real_join.spilled_bytes as f64, 0.25, &what);
            assert_near(estimate.rows_read.value, real.stats.rows_read as f64, 0.05, &what);
            assert_near(estimate.bytes_read.value, real.stats.bytes_read as f64, 0.05, &what);
        }
    }
}

#[test]
fn what_does_not_grow_stays_small_at_ten_billion_rows() {
    let queries = [
        "SELECT count() FROM fact JOIN (SELECT id FROM dim WHERE id < 5000) AS few ON fact.dim = few.id",
        "SELECT count() FROM fact JOIN (SELECT id FROM dim ORDER BY name LIMIT 500000) AS few ON fact.dim = few.id",
        "SELECT count() FROM fact JOIN (SELECT shop FROM fact GROUP BY shop) AS shops USING shop",
        "SELECT * FROM fact WHERE id = 77",
        "SELECT * FROM fact LIMIT 10",
    ];
    let estimates = estimate(&request(Version::V24_8, SETUP, &[("facts", 10_000_000_000)], &queries));
    for (estimate, right_rows) in estimates.iter().zip([5.0, 500_000.0, 700_000.0]) {
        assert_eq!(estimate.largest_table_rows, 10_000_000_000);
        assert_near(estimate.joins[0].right_rows as f64, right_rows, 0.05, "right rows");
    }
    assert!(estimates[3..].iter().all(|estimate| (1e3..1e6).contains(&estimate.rows_read.value)), "{estimates:?}");
}

#[test]
fn limits_fail_or_spill_at_the_full_size_only() {
    let limited = ["max_memory_usage = 1000000000", "max_bytes_in_join = 1000000000", "max_rows_to_read = 100000000"];
    let queries = limited.map(|settings| format!("{JOIN} SETTINGS {settings}"));
    let queries = queries.each_ref().map(String::as_str);
    let errors = |facts| estimate(&request(Version::V24_8, SETUP, &[("facts", facts)], &queries));
    assert!(errors(4_000_000).iter().all(|estimate| estimate.failure.is_none()));
    let expected = ["MEMORY_LIMIT_EXCEEDED", "SET_SIZE_LIMIT_EXCEEDED", "TOO_MANY_ROWS"].map(Some);
    assert!(errors(400_000_000).iter().map(error_of).eq(expected));

    let grace = format!("{JOIN} SETTINGS max_bytes_before_external_join = 10000000");
    let estimates = estimate(&request(Version::V26_12, SETUP, &[("facts", 10_000_000_000)], &[JOIN, &grace]));
    assert_eq!((estimates[0].joins[0].algorithm, error_of(&estimates[0])), (Algorithm::GraceHash, None));
    assert_eq!(error_of(&estimates[1]), Some("LIMIT_EXCEEDED"));
}

#[test]
fn a_hot_key_stays_one_key() {
    let query =
        "SELECT max(f.id) FROM dim JOIN (SELECT id, if(id % 10 = 0, 0, dim) AS hot FROM fact) AS f ON f.hot = dim.id
        SETTINGS join_algorithm = 'grace_hash', max_bytes_in_join = 1000000000";
    let at = |facts| estimate(&request(Version::V24_8, SETUP, &[("facts", facts)], &[query])).remove(0);
    assert_eq!([error_of(&at(100_000_000)), error_of(&at(1_000_000_000))], [None, Some("LIMIT_EXCEEDED")]);
}

#[test]
fn the_planner_chooses_for_the_full_size_of_each_table() {
    let setup = "CREATE TABLE a ORDER BY k AS SELECT number * 7 AS k FROM numbers({a:UInt64});
        CREATE TABLE b ORDER BY k AS SELECT number * 7 AS k FROM numbers({b:UInt64});";
    for (a, b) in [(3_000_000, 9_000_000_000), (9_000_000_000, 3_000_000)] {
        let request = request(Version::V26_12, setup, &[("a", a), ("b", b)], &["SELECT count() FROM a JOIN b USING k"]);
        let join = &estimate(&request)[0].joins[0];
        assert_eq!(join.right_rows, 3_000_000);
        assert_near(join.output_rows as f64, 3e6, 0.05, "output rows");
    }
}

#[test]
fn sizes_may_be_literals_or_be_given_as_rows() {
    let by_parameter = &estimate(&request(Version::V24_8, SETUP, &[("facts", 80_000_000)], &[JOIN]))[0];
    let by_literal = &estimate(&request(Version::V24_8, &SETUP.replace("{facts:UInt64}", "80000000"), &[], &[JOIN]))[0];
    let by_rows =
        &estimate(&EstimateRequest { rows: Some(80_000_000), ..request(Version::V24_8, SETUP, &[], &[JOIN]) })[0];
    assert_eq!((by_literal.peak_bytes, by_rows.peak_bytes), (by_parameter.peak_bytes, by_parameter.peak_bytes));
    assert_eq!(by_rows.params["facts"], "80000000");
}

#[test]
fn a_literal_size_can_grow_past_its_own_type() {
    let setup = "CREATE TABLE t ENGINE = MergeTree ORDER BY k AS SELECT number AS k FROM numbers(60000);";
    let request = request(Version::V26_12, setup, &[], &["SELECT sum(k) FROM t"]);
    let estimates = estimate(&EstimateRequest { rows: Some(100_000_000), ..request });
    assert_near(estimates[0].rows_read.value, 1e8, 0.01, "rows read");
}

#[test]
fn a_unique_left_key_matches_each_right_row_at_most_once() {
    let setup = "CREATE TABLE c ENGINE = MergeTree ORDER BY id AS SELECT number AS id FROM numbers(10000);
        CREATE TABLE o ENGINE = MergeTree ORDER BY () AS SELECT intHash32(number) % 8000 AS id FROM numbers(100000);";
    let request = request(Version::V24_8, setup, &[], &["SELECT count() FROM c LEFT JOIN o USING (id)"]);
    let estimates = estimate(&EstimateRequest { rows: Some(500_000_000), ..request });
    assert_near(estimates[0].joins[0].output_rows as f64, 5.5e8, 0.2, "joined rows");
}

#[test]
fn a_size_that_cannot_be_found_is_refused() {
    let estimates = estimate(&request(
        Version::V26_12,
        "",
        &[],
        &["SELECT count() FROM numbers(toUInt64(exp10(9))) WHERE number % 2"],
    ));
    assert!(
        estimates[0].failure.as_ref().is_some_and(|failure| failure.message.contains("cannot be scaled")),
        "{estimates:?}"
    );
}

#[test]
fn a_filter_keeps_its_fixed_rows_though_the_plan_turns_between_samples() {
    let setup = "SET param_users = 10000, param_events = 100000;
        CREATE TABLE users (id UInt32, name String) ENGINE = MergeTree ORDER BY id;
        CREATE TABLE events (second UInt32, user UInt32) ENGINE = MergeTree ORDER BY second;
        INSERT INTO users SELECT number, toString(number) FROM numbers({users:UInt64});
        INSERT INTO events SELECT intDiv(number, 10), intHash64(number) % {users:UInt64} FROM numbers({events:UInt64});";
    let query = "SELECT max(name) FROM users JOIN events ON user = id WHERE second < 3000";
    for version in VERSIONS {
        let sizes = [("users", 100_000_000), ("events", 1_000_000_000)];
        assert_eq!(estimate(&request(version, setup, &sizes, &[query]))[0].joins[0].right_rows, 30_000, "{version}");
    }
}
