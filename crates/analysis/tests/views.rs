//! An INSERT that feeds a materialized view is watched like a query.

use std::rc::Rc;

use joinscope_analysis::{Workbench, describe};
use joinscope_engine::PlainHost;
use joinscope_trace::narration::narrate;
use joinscope_trace::protocol::{Watch, Watched};
use joinscope_trace::{Algorithm, Replay, Version};

const ORDERS: &str = include_str!("../../../static/scenarios/materialized_view.sql");

fn watch(name: &str, version: Version) -> Watched {
    let scenario = describe(ORDERS);
    let query = scenario.queries.into_iter().find(|query| query.name == name).unwrap().sql;
    let watch = Watch { setup: scenario.setup, query, version, algorithm: Some(Algorithm::Hash), ..Watch::default() };
    futures::executor::block_on(Workbench::default().watch(&watch, Rc::new(PlainHost), &|_| {}))
}

#[test]
fn the_join_fails_under_a_limit_that_the_dictionary_meets() {
    for version in [Version::V24_8, Version::V26_12] {
        for name in ["insert_that_works", "insert_with_a_dictionary", "join_without_final", "join_with_final"] {
            let watched = watch(name, version);
            assert_eq!((watched.problem, watched.trace.is_some()), (None, true), "{name}");
        }
        let failed = watch("insert_that_fails_in_the_view", version);
        assert_eq!(failed.problem.unwrap().error, "MEMORY_LIMIT_EXCEEDED");
        assert!(matches!(&failed.joins[..], [only] if only.ends_with(" in add_town")), "{:?}", failed.joins);
        let replay = Replay::new(failed.trace.unwrap());
        let last = narrate(&replay, &replay.scene(replay.last_step())).to_string();
        for told in ["view add_town", "for every insert", "orders keeps 4 new rows", "orders_by_town got 0"] {
            assert!(last.contains(told), "{last}");
        }
    }
}

#[test]
fn of_two_views_the_one_that_failed_is_shown() {
    let setup = "CREATE TABLE s (k UInt64) ENGINE = MergeTree ORDER BY k;
        CREATE TABLE t AS s;
        CREATE TABLE small ENGINE = Memory AS SELECT number AS k FROM numbers(2);
        CREATE TABLE large ENGINE = Memory AS SELECT number AS k FROM numbers(50);
        CREATE MATERIALIZED VIEW first TO t AS SELECT k FROM s JOIN small USING k;
        CREATE MATERIALIZED VIEW second TO t AS SELECT k FROM s JOIN large USING k;";
    let query = "INSERT INTO s SETTINGS max_rows_in_join = 10 VALUES (1)";
    let watch = Watch { setup: setup.to_owned(), query: query.to_owned(), version: Version::V24_8, ..Watch::default() };
    let watched = futures::executor::block_on(Workbench::default().watch(&watch, Rc::new(PlainHost), &|_| {}));
    assert_eq!(watched.problem.unwrap().error, "SET_SIZE_LIMIT_EXCEEDED");
    assert!(watched.joins[watched.join].ends_with(" in second"), "{:?}", watched.joins);
}

#[test]
fn named_inserts_go_before_a_query_that_reads_what_they_wrote() {
    let script = "CREATE MATERIALIZED VIEW v TO t AS SELECT k FROM s;
-- name: one
INSERT INTO s VALUES (1);
-- name: two
INSERT INTO s VALUES (2);
SELECT 1;
SELECT * FROM t";
    let queries: Vec<_> = describe(script).queries.into_iter().map(|query| query.sql).collect();
    let [one, two] = ["INSERT INTO s VALUES (1)", "INSERT INTO s VALUES (2)"];
    assert_eq!(queries, [one, two, "SELECT 1", &format!("{one};\n{two};\nSELECT * FROM t")]);
}
