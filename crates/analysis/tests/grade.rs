//! What passes a challenge, and the short cuts that do not.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::Workbench;
use joinscope_engine::PlainHost;
use joinscope_trace::Version;
use joinscope_trace::lesson::{Addition, Amount, Challenge, Goal, Measure, Relation};
use joinscope_trace::protocol::Watch;

const SETUP: &str = "SET param_seed = 1;
CREATE TABLE small ENGINE = MergeTree ORDER BY id AS SELECT number * 1000 AS id FROM numbers(10);
CREATE TABLE big ENGINE = MergeTree ORDER BY id AS SELECT number * 1000 AS id, number + {seed:UInt64} AS v FROM numbers(5000);";
const START: &str = "SELECT sum(v) FROM small JOIN big USING id";
const SOLUTION: &str = "SELECT sum(v) FROM big JOIN small USING id";
const DICTIONARY: &str = "CREATE DICTIONARY d (id UInt64, v UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'big')) \
    LAYOUT(HASHED()) LIFETIME(0); SELECT sum(dictGet(d, 'v', id)) FROM small";

fn challenge() -> Challenge {
    let dataset = |seed: &str| Watch {
        setup: SETUP.to_owned(),
        query: SOLUTION.to_owned(),
        version: Version::V24_8,
        params: [("seed".to_owned(), seed.to_owned())].into(),
        real_sizes: true,
        ..Watch::default()
    };
    Challenge {
        datasets: vec![dataset("1"), dataset("2")],
        goals: vec![Goal { measure: Measure::JoinBytes, relation: Relation::Under, bound: Amount::Bytes(64 << 10) }],
        forbidden: Vec::new(),
        allowed: Vec::new(),
    }
}

fn fault(challenge: &Challenge, answer: &str) -> Option<String> {
    block_on(Workbench::default().grade(challenge, answer, Rc::new(PlainHost), &|_| {})).fault()
}

#[test]
fn any_query_with_the_rows_and_within_the_goals_passes() {
    let with_a_setting = format!("SET max_threads = 1; {SOLUTION};");
    for answer in [SOLUTION, "select sum(v) as total from big where id in (select id from small)", &with_a_setting] {
        assert_eq!(fault(&challenge(), answer), None, "{answer}");
    }
}

#[test]
fn short_cuts_fail_and_say_why() {
    let cases = [
        (START.to_owned(), "should be under 64 KiB"),
        ("SELECT 55".to_owned(), "not for a second dataset"),
        ("SELECT 56".to_owned(), "other values"),
        ("SELECT 55, 55".to_owned(), "has 2 columns"),
        ("SELECT 55 FROM small".to_owned(), "has 10 rows"),
        (format!("{START} SETTINGS joinscope_initial_cells = 8"), "Joinscope's own"),
        (format!("SELECT * FROM ({START} SETTINGS `joinscope_block_rows` = 8)"), "Joinscope's own"),
        (format!("SET joinscope_sub_tables = 2; {START}"), "Joinscope's own"),
        (format!("SET param_seed = 1; {SOLUTION}"), "sets the parameters"),
        (format!("CREATE TABLE t ENGINE = Memory AS {START}; SELECT * FROM t"), "tables stay as they are"),
        (format!("TRUNCATE TABLE big; {START}"), "tables stay as they are"),
        (DICTIONARY.to_owned(), "tables stay as they are"),
        (format!("{START}; {SOLUTION}"), "only one SELECT"),
        (format!("EXPLAIN {SOLUTION}"), "must end with a SELECT"),
        ("-- nothing".to_owned(), "no query"),
        ("SELECT (".to_owned(), "SYNTAX_ERROR"),
    ];
    for (answer, reason) in cases {
        let fault = fault(&challenge(), &answer);
        assert!(fault.as_ref().is_some_and(|fault| fault.contains(reason)), "{answer}: {fault:?}");
    }
}

#[test]
fn a_challenge_can_allow_additions_and_forbid_words() {
    let allowed = vec![Addition::Dictionary, Addition::Index];
    let challenge = Challenge { allowed, forbidden: vec!["SETTINGS".to_owned()], ..challenge() };
    let indexed = format!("ALTER TABLE big ADD INDEX i v TYPE minmax; ALTER TABLE big MATERIALIZE INDEX i; {SOLUTION}");
    assert_eq!([DICTIONARY, &indexed].map(|answer| fault(&challenge, answer)), [None, None]);
    for answer in [
        format!("ALTER TABLE big ADD PROJECTION p (SELECT * ORDER BY v); {SOLUTION}"),
        format!("{SOLUTION} settings max_threads = 1"),
        format!("SET max_threads = 1; {SOLUTION}"),
    ] {
        assert!(fault(&challenge, &answer).is_some_and(|fault| fault.starts_with("Not allowed")), "{answer}");
    }
}
