//! What scripts rely on that real ClickHouse cannot be asked about: the query log's figures, and databases left unsaid.

mod support;

use joinscope_engine::ErrorCode;
use joinscope_trace::Version;
use support::Database;

fn rows(database: &mut Database, query: &str) -> String {
    let (outcome, rows) = database.run(query, None);
    assert_eq!(outcome.error, None, "{query}");
    rows
}

#[test]
fn the_query_log_has_each_statement_in_order_with_its_own_figures() {
    let mut database =
        Database::new(Version::V26_12, "CREATE TABLE t (k UInt64) ORDER BY k; INSERT INTO t VALUES (1), (2)");
    let (joined, _) = database.run("SELECT k FROM t JOIN t AS u USING k SETTINGS log_comment = 'joined'", None);
    database.run("SELECT missing", None);
    database.run("SELECT intDiv(1, k - 1) FROM t", None);
    database.run("SELECT 'unseen' SETTINGS log_queries = 0", None);
    let recent = "SYSTEM FLUSH LOGS;
        SELECT type, query_kind, tables, written_rows, result_rows, exception_code FROM system.query_log
        WHERE type != 'QueryStart' AND event_date = today() AND event_time BETWEEN now() - INTERVAL 1 HOUR AND now()
        ORDER BY event_time DESC";
    let expected = "QueryFinish\tSystem\t[]\t0\t0\t0\n\
        ExceptionWhileProcessing\tSelect\t['main.t']\t0\t0\t153\n\
        ExceptionBeforeStart\tSelect\t[]\t0\t0\t47\n\
        QueryFinish\tSelect\t['main.t']\t0\t2\t0\n\
        QueryFinish\tInsert\t['main.t']\t2\t2\t0\n\
        QueryFinish\tCreate\t['main.t']\t0\t0\t0\n";
    assert_eq!(rows(&mut database, recent), expected);

    let figures = "SELECT type, memory_usage, read_rows, read_bytes FROM system.query_log
        WHERE log_comment = 'joined' ORDER BY event_time_microseconds";
    let stats = joined.stats;
    let finish = format!("QueryFinish\t{}\t{}\t{}\n", stats.peak_bytes, stats.rows_read, stats.bytes_read);
    assert_eq!(rows(&mut database, figures), format!("QueryStart\t0\t0\t0\n{finish}"));
}

#[test]
fn the_query_log_forgets_old_statements_and_never_repeats_an_id() {
    let mut database = Database::new(Version::V24_8, &"USE main;".repeat(10_050));
    let counts = "SELECT count(), uniqExact(query_id), right(max(query_id), 4) FROM system.query_log";
    assert_eq!(rows(&mut database, counts), format!("20000\t10000\t{:x}\n", 10_050));
}

#[test]
fn a_database_is_made_by_its_first_table_and_default_shares_names_with_main() {
    let setup = "CREATE TABLE shop.t ENGINE = Memory AS SELECT 1 AS x;
        CREATE TABLE default.u (x UInt8) ENGINE = Memory; INSERT INTO u VALUES (1);
        CREATE TABLE v ENGINE = Memory AS SELECT 1 AS x";
    let mut database = Database::new(Version::V26_12, setup);
    assert_eq!(rows(&mut database, "SELECT count() FROM shop.t JOIN u USING x JOIN default.v USING x"), "1\n");
    assert_eq!(rows(&mut database, "SHOW TABLES"), "u\nv\n");
    assert_eq!(database.run("SELECT * FROM shp.t", None).0.error.unwrap().code, ErrorCode::UnknownDatabase);
}

#[test]
fn a_statement_that_fails_part_way_changes_nothing() {
    let mut database = Database::new(Version::V26_12, "CREATE TABLE a ENGINE = Memory AS SELECT 1 AS x");
    for failing in [
        "DROP TABLE a, missing",
        "RENAME TABLE a TO b, missing TO c",
        "CREATE OR REPLACE TABLE a ENGINE = Memory AS SELECT intDiv(1, number) FROM numbers(1)",
    ] {
        assert!(database.run(failing, None).0.error.is_some(), "{failing}");
        assert_eq!(rows(&mut database, "SELECT x FROM a"), "1\n");
    }
}

#[test]
fn a_view_of_itself_is_an_error_at_its_name() {
    let setup = "CREATE VIEW v AS SELECT 1 AS x; CREATE OR REPLACE VIEW v AS SELECT x FROM v";
    let error = Database::new(Version::V26_12, setup).run("SELECT x FROM v", None).0.error.unwrap();
    assert_eq!(error.span.unwrap().of("SELECT x FROM v"), "v");
}
