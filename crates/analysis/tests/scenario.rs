//! A pasted script is taken apart so that each query still gives what it gives at its place.

use joinscope_analysis::describe;

fn parts(script: &str) -> (String, Vec<String>) {
    let scenario = describe(script);
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    (one_line(&scenario.setup), scenario.queries.iter().map(|query| one_line(&query.sql)).collect())
}

#[test]
fn tables_that_no_earlier_query_reads_stay_in_the_set_up() {
    let (setup, queries) = parts("INSERT INTO a VALUES (1); SELECT * FROM a; INSERT INTO b VALUES (1); DESCRIBE b");
    assert_eq!(setup, "INSERT INTO a VALUES (1); INSERT INTO b VALUES (1);");
    assert_eq!(queries, ["SELECT * FROM a", "DESCRIBE b"]);
}

#[test]
fn what_would_change_an_earlier_query_goes_before_the_later_ones() {
    let (setup, queries) =
        parts("SET a = 1; SELECT * FROM t; SET a = 2; EXPLAIN SELECT 2; TRUNCATE t; SELECT 3; DROP TABLE t;");
    assert_eq!(setup, "SET a = 1;");
    assert_eq!(
        queries,
        ["SELECT * FROM t", "SET a = 2; EXPLAIN SELECT 2", "SET a = 2; TRUNCATE t; SELECT 3; DROP TABLE t;"]
    );
    let (_, queries) = parts("CREATE VIEW v AS SELECT * FROM t; SELECT * FROM v; TRUNCATE t; SELECT 2");
    assert_eq!(queries[1], "TRUNCATE t; SELECT 2");
}

#[test]
fn a_query_of_the_log_follows_the_queries_before_it() {
    let (setup, queries) = parts("SELECT 1; SELECT +; SYSTEM FLUSH LOGS; SELECT query FROM system.query_log");
    assert_eq!(setup, "SYSTEM FLUSH LOGS;");
    assert_eq!(queries, ["SELECT 1", "SELECT +", "SELECT 1; SELECT query FROM system.query_log"]);
}
