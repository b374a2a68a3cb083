//! FINAL, OPTIMIZE FINAL and a GROUP BY written by hand give the same rows, however the inserts and blocks are cut.

mod support;

use joinscope_engine::ErrorCode;
use joinscope_trace::Version;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use support::{Database, runner};

struct Engine {
    columns: &'static str,
    name: &'static str,
    /// What a row of `raw` becomes, what is read back, and the same from all rows of a key.
    inserted: &'static str,
    read: &'static str,
    by_hand: &'static str,
    /// The rows that stay after a merge and that FINAL leaves out.
    is_live: &'static str,
}

const ENGINES: &[Engine] = &[
    Engine {
        columns: "x UInt64",
        name: "ReplacingMergeTree",
        inserted: "id",
        read: "x",
        by_hand: "max(id)",
        is_live: "1",
    },
    Engine {
        columns: "x UInt64, v Int8, gone UInt8",
        name: "ReplacingMergeTree(v, gone)",
        inserted: "id, v, id % 3 = 0",
        read: "x",
        by_hand: "argMax(id, (v, id)) AS x",
        is_live: "x % 3 != 0",
    },
    Engine {
        columns: "x UInt64, total Int8, rows UInt16",
        name: "SummingMergeTree((total, rows))",
        inserted: "id, v * 50, 1",
        read: "x, total, rows",
        by_hand: "min(id), toInt8(sum(v * 50)), count()",
        is_live: "1",
    },
    Engine {
        columns: "u AggregateFunction(uniqExact, Int8), a AggregateFunction(avg, Int8), x SimpleAggregateFunction(anyLast, UInt64)",
        name: "AggregatingMergeTree",
        inserted: "initializeAggregation('uniqExactState', v), initializeAggregation('avgState', v), id",
        read: "finalizeAggregation(u), finalizeAggregation(a), x",
        by_hand: "uniqExact(v), avg(v), max(id)",
        is_live: "1",
    },
];

/// The engine, the inserts, the layout and a filter.
type Case = (usize, Vec<Vec<(u8, i8)>>, (&'static str, u8, bool), &'static str);

#[test]
fn final_equals_optimize_equals_group_by() {
    let inserts = vec(vec((0..12u8, -2..3i8), 1..25), 1..6);
    let layout = (select(&["k, s", "(k, s) PARTITION BY k % 3", "s, k", "-k, s"][..]), 1..9u8, any::<bool>());
    let cases = (0..ENGINES.len(), inserts, layout, select(&["1", "k > 4", "s = '1'"][..]));
    let property = |(engine, inserts, (key, block_rows, collapses), filter): Case| {
        let Engine { columns, name, inserted, read, by_hand, is_live } = ENGINES[engine];
        let key = if key.starts_with('(') { key.to_owned() } else { format!("({key})") };
        let mut setup = format!(
            "SET joinscope_block_rows = {block_rows}, optimize_on_insert = {collapses}, max_threads = 1;
             CREATE TABLE raw (id UInt64, k UInt8, s String DEFAULT toString(id % 2), v Int8) ENGINE = Memory;
             CREATE TABLE t (k UInt8, s String, {columns}) ENGINE = {name} ORDER BY {key} SETTINGS index_granularity = 3;
             CREATE MATERIALIZED VIEW feed TO t AS SELECT * FROM (SELECT k, s, {inserted} FROM raw) AS given({});",
            names(columns)
        );
        for (rows, first) in inserts.iter().zip((0..).step_by(100)) {
            let rows: Vec<_> = rows.iter().zip(first..).map(|((k, v), id)| format!("({id}, {k}, {v})")).collect();
            setup += &format!("INSERT INTO raw (id, k, v) VALUES {};", rows.join(", "));
        }
        let mut database = Database::new(Version::V26_12, &setup);
        let mut rows = |sql: String| {
            let (outcome, rows) = database.run(&format!("{sql} ORDER BY k, s"), None);
            assert_eq!(outcome.error, None, "{sql}");
            rows
        };
        let expected = rows(format!("SELECT k, s, {by_hand} FROM raw WHERE {filter} GROUP BY k, s HAVING {is_live}"));
        let with_final = format!("SELECT k, s, {read} FROM t FINAL WHERE {filter}");
        prop_assert_eq!(&rows(with_final.clone()), &expected);
        let merged = format!("OPTIMIZE TABLE t FINAL; SELECT k, s, {read} FROM t WHERE {filter} AND {is_live}");
        prop_assert_eq!(&rows(merged), &expected);
        prop_assert_eq!(&rows(with_final), &expected);
        Ok(())
    };
    runner(300).run(&cases, property).unwrap();
}

/// Those of the key, then each word that comes before a type.
fn names(columns: &str) -> String {
    let own = columns.split(", ").filter_map(|column| Some(column.split_once(' ')?.0));
    ["k", "s"].into_iter().chain(own).collect::<Vec<_>>().join(", ")
}

#[test]
fn final_holds_about_what_clickhouse_does() {
    let insert = "INSERT INTO t SELECT number, number, concat('name-', toString(number)), 1 FROM numbers(300000);";
    let create = "CREATE TABLE t (k UInt64, x UInt64, s String, v UInt32) ENGINE = ReplacingMergeTree(v) ORDER BY k;";
    let mut database = Database::new(Version::V26_12, &format!("SET max_threads = 1; {create} {}", insert.repeat(8)));
    let mut peak_mb = |sql| database.run(sql, None).0.stats.peak_bytes as f64 / 1e6;
    // ClickHouse 26.12 holds 24.4 MB, and 24.8 holds 21.7 MB.
    assert!((20.0..28.0).contains(&peak_mb("SELECT sum(x) FROM t FINAL")));
    assert!(peak_mb("OPTIMIZE TABLE t FINAL; SELECT sum(x) FROM t FINAL") < 2.0);
}

#[test]
fn a_view_builds_its_right_side_for_every_block_and_is_named_when_it_fails() {
    let setup = "CREATE TABLE s (k UInt64) ORDER BY k;
                 CREATE TABLE r ORDER BY k AS SELECT number AS k, toString(number) AS v FROM numbers(50000);
                 CREATE MATERIALIZED VIEW m ENGINE = Memory AS SELECT k, v FROM s LEFT JOIN r USING k;
                 SET max_block_size = 1000, min_insert_block_size_rows = 1000";
    let mut database = Database::new(Version::V24_8, setup);
    let stats = database.run("INSERT INTO s SELECT number FROM numbers(3000)", None).0.stats;
    assert_eq!(stats.joins.iter().map(|join| join.right_rows).collect::<Vec<_>>(), [50_000; 3]);

    let limit = stats.peak_bytes / 2;
    let error =
        database.run(&format!("INSERT INTO s SETTINGS max_memory_usage = {limit} VALUES (1)"), None).0.error.unwrap();
    assert_eq!(error.code, ErrorCode::MemoryLimitExceeded);
    assert!(error.message.starts_with("In the materialized view m:"), "{}", error.message);
    assert_eq!(database.run("SELECT (SELECT count() FROM s), (SELECT count() FROM m)", None).1, "3001\t3000\n");
}

#[test]
fn the_longest_chain_of_views_runs_and_a_longer_one_is_refused() {
    let link = |n: usize| {
        format!("CREATE TABLE t{0} AS t0; CREATE MATERIALIZED VIEW v{n} TO t{0} AS SELECT k + 1 AS k FROM t{n};", n + 1)
    };
    let chain: String = (0..32).map(link).collect();
    let mut database = Database::new(Version::V26_12, &format!("CREATE TABLE t0 (k UInt64) ORDER BY k; {chain}"));
    assert_eq!(database.run("INSERT INTO t0 VALUES (0); SELECT k FROM t32", None).1, "32\n");
    let error = database.run(&format!("{} INSERT INTO t0 VALUES (0)", link(32)), None).0.error;
    assert_eq!(error.map(|error| error.code), Some(ErrorCode::TooDeepRecursion));
}
