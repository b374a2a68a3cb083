//! What real ClickHouse cannot be asked: that random data repeats, and that sources with no end are refused.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_engine::{Overrides, PlainHost, Session};
use joinscope_sql::Script;
use joinscope_trace::Version;

/// Each statement's rows, or its error's name.
fn answers(version: Version, text: &str) -> Vec<String> {
    let (mut session, mut overrides) = (Session::new(version, Rc::new(PlainHost)), Overrides::default());
    let reports =
        Script::parse(text).statements.into_iter().map(|each| block_on(session.report(text, &each, &mut overrides)));
    reports.map(|report| report.error.unwrap_or(report.output)).collect()
}

#[test]
fn random_rows_follow_from_the_seed_alone() {
    let rows = |version, settings: &str| {
        let script = format!(
            "SET {settings};
            CREATE TABLE t (a UInt64, b Float64, c UUID, d DateTime) ENGINE = Memory;
            INSERT INTO t SELECT rand64(), randNormal(0, 1), generateUUIDv4(), now() FROM numbers(10);
            SELECT *, rand() FROM t; SELECT *, rand() FROM t"
        );
        let mut answers = answers(version, &script);
        assert_eq!((answers[3].lines().count(), &answers[3]), (10, &answers[4]));
        answers.remove(3)
    };
    let first = rows(Version::V26_12, "joinscope_seed = 1");
    assert_eq!(first, rows(Version::V24_8, "joinscope_seed = 1, max_block_size = 3"));
    assert_ne!(first, rows(Version::V26_12, "joinscope_seed = 2"));
    assert!(rows(Version::V26_12, "joinscope_clock = 86400").contains("1970-01-02 00:00:00"));
}

#[test]
fn needing_all_of_a_source_with_no_end_is_refused() {
    let script = "SELECT * FROM generateRandom('a UInt8');
        SELECT count() FROM system.numbers LIMIT 1;
        SELECT * FROM generateRandom('a UInt8') ORDER BY a LIMIT 1;
        SELECT sum(number) OVER () FROM numbers() LIMIT 1;
        SELECT * FROM system.numbers OFFSET 1;
        SELECT 1 IN (SELECT * FROM system.numbers);
        SELECT * FROM numbers(1) AS a JOIN system.numbers AS b USING number LIMIT 1";
    assert_eq!(answers(Version::V26_12, script), ["TOO_MANY_ROWS"; 7]);
}
