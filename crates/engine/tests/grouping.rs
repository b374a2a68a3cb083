//! GROUP BY gives the same groups however it is run, and costs what ClickHouse's does.

mod support;

use std::cell::RefCell;
use std::collections::BTreeSet;

use joinscope_engine::{ErrorCode, Recording};
use joinscope_trace::groups::GroupEvent;
use joinscope_trace::{Event, Stats, Version, Zoom};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use support::Database;

const KEYS: &[&str] = &[
    "toUInt8(k)",
    "k",
    "toString(k)",
    "concat('a rather long key ', toString(k))",
    "nullIf(k, 1)",
    "nullIf(toString(k), '2')",
    "k / 3",
    "[k, 1]",
    "toDecimal128(k, 2)",
    "toLowCardinality(toString(k % 3))",
    "v % 2",
];

const AGGREGATES: &[&str] = &[
    "count()",
    "count(n)",
    "sum(v)",
    "avg(n)",
    "min(s)",
    "max(n)",
    "argMax(s, id)",
    "argMinIf(id, (s, id), v > 3)",
    "uniq(s)",
    "uniqExact(v, s)",
    "sumDistinct(v)",
    "varPop(v)",
    "median(v)",
    "quantilesExact(0.2, 0.9)(n)",
    "sumOrNullIf(v, v > 8)",
    "arraySort(groupArray(s))",
    "arraySort(groupUniqArray(n))",
    "length(groupArray(2)(v))",
];

/// These depend on the order of rows, which only one thread keeps.
const ORDERED_AGGREGATES: &str = ", groupArray(id), groupArray(2)(s), any(id), anyLast(n), argMin(id, v)";

#[derive(Clone, Debug)]
struct Case {
    version: Version,
    setup: String,
    query: String,
    settings: String,
}

prop_compose! {
    fn cases()(
        (rows, key_count, seed) in (0..150u64, 1..40u64, 0..1000u64),
        keys in subsequence(KEYS, 0..=4),
        aggregates in subsequence(AGGREGATES, 1..=4),
        version in select(&[Version::V24_8, Version::V26_12][..]),
        (threads, block_rows, parts) in (select(&[1, 1, 2, 3, 16][..]), 1..20, select(&[1, 4, 256][..])),
        (two_level_keys, freeze_keys) in (select(&[0, 1, 5, 100_000][..]), select(&[0, 3, 16_384][..])),
        (is_adaptive, limit_bytes) in (any::<bool>(), select(&[0, 1, 3000, 20_000][..])),
    ) -> Case {
        let setup = format!(
            "CREATE TABLE t (id UInt64, k UInt64, v Int32, s String, n Nullable(Int64)) ENGINE = MergeTree ORDER BY id;
             INSERT INTO t SELECT number, intHash64(number + {seed}) % {key_count}, intHash64(number + 7) % 10 AS v,
                 toString(intHash64(number + 9) % 12), nullIf(v % 4, 0) FROM numbers({rows})"
        );
        let clause = if keys.is_empty() { String::new() } else { format!("GROUP BY {}", keys.join(", ")) };
        let ordered = if threads == 1 { ORDERED_AGGREGATES } else { "" };
        let query = format!("SELECT {}{ordered} FROM t {clause}", [keys, aggregates].concat().join(", "));
        let mut settings = format!(
            "max_threads = {threads}, joinscope_block_rows = {block_rows}, joinscope_sub_tables = {parts},
             joinscope_initial_cells = 4, joinscope_arena_chunk_bytes = 64, joinscope_file_buffer_bytes = 16,
             group_by_two_level_threshold = {two_level_keys}, max_bytes_before_external_group_by = {limit_bytes}"
        );
        if version == Version::V26_12 {
            settings += &format!(
                ", enable_adaptive_aggregator = {is_adaptive}, adaptive_aggregator_freeze_threshold = {freeze_keys}"
            );
        }
        Case { version, setup, query, settings }
    }
}

fn check(count: u32, test: impl Fn(Case) -> Result<(), TestCaseError>) {
    let config = Config { cases: count, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    TestRunner::new(config).run(&cases(), test).unwrap_or_else(|error| panic!("{error}"));
}

fn sorted(rows: &str) -> Vec<&str> {
    let mut rows: Vec<_> = rows.lines().collect();
    rows.sort_unstable();
    rows
}

#[test]
fn results_depend_on_neither_lanes_nor_spills() {
    check(500, |case| {
        let mut database = Database::new(case.version, &case.setup);
        let (plain, expected) = database.run(&format!("{} SETTINGS max_threads = 1", case.query), None);
        let (outcome, rows) = database.run(&format!("{} SETTINGS {}", case.query, case.settings), None);
        prop_assert_eq!((plain.error, outcome.error), (None, None));
        prop_assert_eq!(sorted(&rows), sorted(&expected));
        Ok(())
    });
}

#[test]
fn watching_a_group_by_changes_neither_its_rows_nor_its_figures() {
    let seen = RefCell::new(BTreeSet::new());
    check(200, |case| {
        let mut database = Database::new(case.version, &case.setup);
        let [silent, rows_zoom, blocks_zoom] = [None, Some(Zoom::Rows), Some(Zoom::Blocks)].map(|zoom| {
            let query = format!("{} SETTINGS {}", case.query, case.settings);
            let (outcome, rows) = database.run(&query, zoom.map(|zoom| Recording { join: 0, zoom }));
            let steps = outcome.trace.iter().flat_map(|trace| &trace.steps);
            seen.borrow_mut().extend(steps.filter_map(|step| match step.event {
                Event::Groups { event: GroupEvent::TurnedTwoLevel { .. }, .. } => Some("two-level"),
                Event::Groups { event: GroupEvent::Froze { .. }, .. } => Some("frozen"),
                Event::Groups { event: GroupEvent::Written { are_groups: true, .. }, .. } => Some("groups on disk"),
                Event::Groups { event: GroupEvent::Written { .. }, .. } => Some("rows on disk"),
                _ => None,
            }));
            (rows, outcome.error, outcome.watchables, Stats { elapsed_ms: 0.0, ..outcome.stats })
        });
        prop_assert_eq!(&silent, &rows_zoom);
        prop_assert_eq!(&silent, &blocks_zoom);
        Ok(())
    });
    assert_eq!(seen.borrow().len(), 4, "the cases reached only {seen:?}");
}

const EVENTS: &str = "CREATE TABLE t (id UInt64, few UInt32) ENGINE = MergeTree ORDER BY id;
    INSERT INTO t SELECT intHash64(number), intHash64(number) % 2000 FROM numbers(600000)";

#[test]
fn peaks_are_near_those_of_clickhouse() {
    // In MiB, as its memory tracker logged them.
    let measured = [
        (Version::V24_8, 1, "id, count() FROM t GROUP BY id", 89),
        (Version::V24_8, 2, "id, avg(few) FROM t GROUP BY id", 55),
        (Version::V24_8, 1, "few, uniqExact(id) FROM t GROUP BY few", 16),
        (Version::V24_8, 2, "few, uniqExact(id, few) FROM t GROUP BY few", 60),
        (Version::V26_12, 2, "id, avg(few) FROM t GROUP BY id", 26),
        (Version::V26_12, 1, "few, length(groupArray(id)) FROM t GROUP BY few", 16),
    ];
    for (version, threads, query, mebibytes) in measured {
        let (outcome, _) =
            Database::new(version, EVENTS).run(&format!("SELECT {query} SETTINGS max_threads = {threads}"), None);
        let ratio = outcome.stats.peak_bytes as f64 / f64::from(mebibytes << 20);
        assert!((0.7..1.3).contains(&ratio), "{query}: {ratio} of ClickHouse's");
    }
}

#[test]
fn spilling_lets_a_query_through_a_limit_that_fails_it() {
    let mut database = Database::new(Version::V24_8, EVENTS);
    let query =
        "SELECT count() FROM (SELECT id FROM t GROUP BY id HAVING count() = 1) SETTINGS max_memory_usage = 32000000";
    assert_eq!(database.run(query, None).0.error.map(|error| error.code), Some(ErrorCode::MemoryLimitExceeded));
    let (outcome, rows) = database.run(&format!("{query}, max_bytes_before_external_group_by = 8000000"), None);
    assert_eq!((outcome.error, rows.as_str()), (None, "600000\n"));
}

#[test]
fn a_frozen_table_thaws_when_the_same_keys_keep_coming() {
    let query = "SELECT number % 20000 AS k, sum(number) FROM numbers(1500000) GROUP BY toUInt64(k), k";
    let mut database = Database::new(Version::V26_12, "SELECT 1");
    let [thawing, frozen] = [0, 1].map(|disabled| {
        let query = format!(
            "{query} SETTINGS adaptive_aggregator_freeze_threshold = 100, adaptive_aggregator_disable_thaw = {disabled}"
        );
        database.run(&query, None)
    });
    assert_eq!(sorted(&thawing.1), sorted(&frozen.1));
    assert!(thawing.0.stats.peak_bytes * 2 < frozen.0.stats.peak_bytes);
}

#[test]
fn small_keys_that_come_late_or_turn_large_get_groups_of_their_own() {
    let key = "toInt32(multiIf(number < 50000, number % 7, number < 90000, number % 9, number % 2 * 70000 - 1))";
    let query =
        format!("SELECT {key} AS k, count(), max(number) FROM numbers(100000) GROUP BY k SETTINGS max_block_size =");
    let mut database = Database::new(Version::V24_8, "SELECT 1");
    let [large_blocks, small_blocks] = [5000, 100].map(|rows| database.run(&format!("{query} {rows}"), None).1);
    assert_eq!((large_blocks.lines().count(), &large_blocks), (11, &small_blocks));
}
