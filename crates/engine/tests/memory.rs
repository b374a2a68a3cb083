//! The ledger against figures measured on real ClickHouse.

mod support;

use joinscope_engine::{ErrorCode, Recording};
use joinscope_trace::{Event, Owner, Version, Zoom};
use support::Database;

/// A UInt64 key and a UInt8 payload, in one block.
fn join_sql(kind: &str, keys: u64, rows_per_key: u64) -> String {
    format!(
        "SELECT max(r.v) FROM (SELECT number AS k FROM numbers(10)) AS l {kind} JOIN
         (SELECT intDiv(number, {rows_per_key}) * 1000 + 1 AS k, toUInt8(number) AS v FROM numbers({})) AS r ON l.k = r.k",
        keys * rows_per_key
    )
}

fn without_spilling(version: Version) -> Database {
    Database::new(
        version,
        if version == Version::V26_12 {
            "SET max_bytes_ratio_before_external_join = 0, hash_join_layout = 'serial'"
        } else {
            ""
        },
    )
}

#[test]
fn join_bytes_equal_clickhouse_s() {
    for (kind, keys, rows_per_key, expected) in [
        ("INNER", 2, 1, [8_321, 4_225]),
        ("INNER", 128, 1, [8_447, 4_351]),
        ("INNER", 129, 1, [33_024, 16_640]),
        ("INNER", 100, 2, [37_191, 16_711]),
        ("INNER", 100, 16, [71_359, 34_495]),
        ("FULL", 102, 1, [9_594, 5_269]),
    ] {
        let sql = join_sql(kind, keys, rows_per_key);
        let bytes = [Version::V24_8, Version::V26_12]
            .map(|version| without_spilling(version).run(&sql, None).0.stats.joins[0].join_bytes);
        assert_eq!(bytes, expected, "{sql}");
    }
}

#[test]
fn a_size_limit_passes_at_the_exact_size_and_fails_a_byte_below() {
    let error = |limit| {
        let sql = format!("{} SETTINGS max_bytes_in_join = {limit}", join_sql("INNER", 129, 1));
        without_spilling(Version::V24_8).run(&sql, None).0.error.map(|error| error.code)
    };
    assert_eq!([error(33_024), error(33_023)], [None, Some(ErrorCode::SetSizeLimitExceeded)]);
}

#[test]
fn bucket_counts_equal_clickhouse_s() {
    let sql = "SELECT max(r.v) FROM (SELECT number AS k FROM numbers(10)) AS l JOIN
               (SELECT number * 1000 AS k, number AS v FROM numbers(100000)) AS r ON l.k = r.k
               SETTINGS max_block_size = 8192, max_threads = 1, join_algorithm = 'grace_hash'";
    let buckets = |version, setting, megabytes: u64| {
        Database::new(version, "").run(&format!("{sql}, {setting} = {megabytes}000000"), None).0.stats.joins[0].buckets
    };
    assert_eq!([1, 2, 3, 9, 12].map(|limit| buckets(Version::V24_8, "max_bytes_in_join", limit)), [16, 8, 4, 4, 1]);
    assert_eq!(
        [4, 5, 6, 10, 12].map(|limit| buckets(Version::V26_12, "max_bytes_before_external_join", limit)),
        [8, 4, 2, 2, 1]
    );
}

#[test]
fn a_resize_that_does_not_fit_fails_with_both_arrays_counted() {
    let sql = format!("{} SETTINGS max_memory_usage = 40000", join_sql("INNER", 129, 1));
    let (outcome, _) = without_spilling(Version::V24_8).run(&sql, Some(Recording { join: 1, zoom: Zoom::Rows }));
    assert_eq!(outcome.error.unwrap().code, ErrorCode::MemoryLimitExceeded);
    let Event::Failed { held, .. } = outcome.trace.unwrap().steps.pop().unwrap().event else { panic!("it failed") };
    assert_eq!(held[Owner::Cells], (256 + 1024) * 32);
}

#[test]
fn the_blocks_zoom_keeps_a_bounded_trace_of_many_blocks_and_buckets() {
    let sql = "SELECT count() FROM numbers(100000) AS l JOIN numbers(100000) AS r ON l.number = r.number
               SETTINGS join_algorithm = 'grace_hash', max_bytes_before_external_join = 60000, joinscope_block_rows = 500";
    let (outcome, rows) = Database::new(Version::V26_12, "").run(sql, Some(Recording { join: 1, zoom: Zoom::Blocks }));
    assert_eq!(rows, "100000\n");
    assert!(outcome.stats.joins[0].buckets >= 256);
    let trace = outcome.trace.unwrap();
    assert_eq!(trace.steps.last().unwrap().snapshot.as_ref().unwrap().counters.output_rows, 100_000);
    assert!(serde_json::to_string(&trace).unwrap().len() < 2_000_000);
}
