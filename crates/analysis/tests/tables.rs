//! My tables: what is pasted is understood, and what the form says comes out in the data.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::{Estimator, Workbench, describe, propose};
use joinscope_engine::{Overrides, PlainHost, Session};
use joinscope_sql::Script;
use joinscope_trace::Report;
use joinscope_trace::estimate::{EstimateQuery, EstimateRequest};
use joinscope_trace::protocol::{Text, Watch, Watched};
use joinscope_trace::tables::{Draft, Proposal};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");
const PARENT: &str = "CREATE TABLE shop.users\n(\n    `id` UInt64,\n    `plan` Enum8('free' = 1, 'paid' = 2)\n)\nENGINE = MergeTree\nORDER BY id";
const CHILD: &str = "CREATE TABLE shop.orders (`id` UInt64, `user_id` Nullable(UInt64), `note` String, `shop` UInt32, `ip` IPv6) ENGINE = MergeTree ORDER BY id";
const QUERY: &str =
    "SELECT shop, max(note) FROM orders AS o JOIN users AS u ON u.id = o.user_id WHERE plan = 'paid' GROUP BY shop";

fn proposed(ddl: &str, query: &str, answers: &[(&str, &str)]) -> Proposal {
    let answers = answers.iter().map(|&(id, answer)| (id.to_owned(), answer.to_owned())).collect();
    propose(&Draft { ddl: ddl.to_owned(), query: query.to_owned(), answers })
}

fn shop(answers: &[(&str, &str)]) -> Proposal {
    proposed(&format!("{PARENT}\n{CHILD}"), QUERY, answers)
}

fn case(name: &str, answers: &[(&str, &str)]) -> Proposal {
    let text = std::fs::read_to_string(format!("{TESTS}/tables/{name}")).unwrap();
    let (ddl, query) = text.split_once("-- query\n").unwrap();
    let proposal = proposed(ddl, query, answers);
    assert_eq!((&proposal.problem, proposal.fields.iter().find(|it| it.problem.is_some())), (&None, None), "{name}");
    proposal
}

/// The query's rows, and each figure as the proposal's own SQL measures it in the script's tables.
fn measured(proposal: &Proposal) -> (String, BTreeMap<String, f64>) {
    let text = format!("{}{}", proposal.script, proposal.measuring);
    let (mut session, mut overrides) = (Session::new(Default::default(), Rc::new(PlainHost)), Overrides::default());
    let (mut rows, mut figures) = (String::new(), BTreeMap::new());
    for item in &Script::parse(&text).statements {
        let Report { name, output, message, .. } = block_on(session.report(&text, item, &mut overrides));
        assert_eq!(message, None, "{}", item.span.of(&text));
        match name {
            Some(_) => rows = output,
            None => figures.extend(serde_json::from_str::<BTreeMap<String, f64>>(&output).unwrap_or_default()),
        }
    }
    (rows, figures)
}

#[test]
fn every_case_runs_gives_rows_and_has_the_shares_of_its_form() {
    for file in std::fs::read_dir(format!("{TESTS}/tables")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let guessed = case(&name, &[]);
        let answer = |id: &str| {
            [("skew %", "15"), ("orphans %", "7"), ("null %", "3")].into_iter().find(|it| id.ends_with(it.0))
        };
        let answers: Vec<_> = guessed.fields.iter().filter_map(|it| Some((&*it.id, answer(&it.id)?.1))).collect();
        // A hot key's rows all pass a filter on part of that key, or none do.
        for (proposal, is_skewed) in [(&guessed, false), (&case(&name, &answers), true)] {
            let (rows, figures) = measured(proposal);
            assert!(!rows.is_empty(), "{name} gives no rows");
            for field in proposal
                .fields
                .iter()
                .filter(|field| field.id.ends_with('%') && !(is_skewed && field.id.ends_with("keeps %")))
            {
                let (said, found) = (field.value.parse::<f64>().unwrap(), figures[&field.id]);
                // The smallest tables have 200 rows, and one that merges loses some of a hot key's.
                let margin = if proposal.notes.iter().any(|note| note.contains("merges rows")) { 4.0 } else { 1.5 };
                assert!((said - found).abs() <= margin, "{name}: {} is {found}, not {said}", field.id);
            }
        }
    }
}

#[test]
fn each_kind_of_answer_comes_out_in_the_data() {
    let answers = [
        ("orders: rows", "2 billion"),
        ("users: rows", "400M"),
        ("orders.user_id: children per parent", "12"),
        ("orders.user_id: skew %", "20"),
        ("orders.user_id: orphans %", "2.5%"),
        ("orders.user_id: null %", "10"),
        ("users.plan = 'paid': keeps %", "0.25"),
        ("orders.note: length", "73"),
        ("orders.note: distinct values", "37"),
        ("orders.shop: distinct values", "20,000,000"),
    ];
    let expected = [100_000.0, 20_000.0, 12.0, 20.0, 2.5, 10.0, 0.25, 73.0, 37.0, 1000.0];
    let (_, figures) = measured(&shop(&answers));
    for ((id, _), expected) in answers.into_iter().zip(expected) {
        assert!((figures[id] / expected - 1.0).abs() < 0.03, "{id} is {}", figures[id]);
    }
}

/// ClickHouse's answers to that script are recorded beside it.
#[test]
fn the_script_that_clickhouse_ran_is_the_one_that_is_written() {
    let answers = [
        ("sales: rows", "20000"),
        ("customers: rows", "500"),
        ("dim_products: rows", "300"),
        ("sales.product_id: skew %", "10"),
    ];
    let Proposal { script, measuring, .. } = case("star.sql", &answers);
    let path = format!("{TESTS}/conformance/my_tables.sql");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, format!("{script}\n{measuring}")).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), format!("{script}\n{measuring}"));
}

#[test]
fn an_estimate_gives_each_table_its_own_production_count() {
    let ddl = format!("{PARENT}\n{CHILD}\nCREATE TABLE shops (id UInt32, name String) ENGINE = MergeTree ORDER BY id");
    let query = "SELECT name, plan, count() FROM orders o JOIN users u ON u.id = o.user_id JOIN shops s ON s.id = o.shop GROUP BY ALL";
    let rows = [("orders: rows", "3b"), ("users: rows", "7m"), ("shops: rows", "40"), ("orders.user_id: null %", "0")];
    let scenario = describe(&proposed(&ddl, query, &rows).script);
    assert_eq!(scenario.production_rows, Some(3_000_000_000));
    let settings = [("query_plan_optimize_join_order_limit".to_owned(), "0".to_owned())].into();
    let queries = vec![EstimateQuery { sql: scenario.queries[0].sql.clone(), settings }];
    let request =
        EstimateRequest { setup: scenario.setup, rows: scenario.production_rows, queries, ..Default::default() };
    let estimate = block_on(Estimator::default().estimate(&request, Rc::new(PlainHost))).remove(0);
    assert_eq!((estimate.failure, estimate.largest_table_rows), (None, 3_000_000_000));
    assert_eq!(estimate.joins.iter().map(|join| join.right_rows).collect::<Vec<_>>(), [7_000_000, 40]);
}

#[test]
fn ddl_is_read_however_a_client_printed_it() {
    let escaped = PARENT.replace('\n', "\\n");
    let boxed: String = PARENT.lines().map(|line| format!("   │↳{line:50}↴│\n")).collect();
    let forms = [
        format!("\u{feff}{}", PARENT.replace('\n', "\r\n")),
        escaped.replace('\'', "\\'"),
        format!("{{\"statement\":\"{escaped}\"}}"),
        format!("\"statement\"\n\"{PARENT}\""),
        format!("Row 1:\n──────\nstatement: {PARENT}\n\n1 row in set. Elapsed: 0.002 sec."),
        format!(
            "db-1 :) SHOW CREATE TABLE users\n\nSHOW CREATE TABLE users\n\nQuery id: 4f\n\n   ┌─statement─┐\n{}   └───┘",
            boxed.replacen("   │↳", "1. │ ", 1)
        ),
        format!("   ┏━━━┓\n   ┃ statement ┃\n   ┡━━━┩\n1. │ {PARENT} │\n   └───┘"),
        format!("```sql\n{PARENT};\n```"),
    ];
    for form in forms {
        assert_eq!(proposed(&format!("{form}\n{CHILD}"), QUERY, &[]), shop(&[]), "{form}");
    }
    assert_eq!(proposed(&format!("{PARENT}\n{CHILD}\n{QUERY}"), "", &[]), shop(&[]));
}

#[test]
fn a_type_that_cannot_be_held_is_said_and_blocks_only_a_query_that_reads_it() {
    assert_eq!(shop(&[]).notes, ["Left out of orders, as Joinscope has no such type: ip (IPv6)."]);
    let problem = proposed(CHILD, "SELECT id, o.ip FROM orders AS o", &[]).problem.unwrap();
    assert!(problem.message.starts_with("The query reads orders.ip, and Joinscope has no type IPv6"));
    assert_eq!((problem.text, problem.range.map(|range| (range.from, range.to))), (Text::Query, Some((11, 15))));
}

#[test]
fn mistakes_are_named() {
    let mistakes = [
        ("hello", QUERY, "There is no CREATE TABLE here"),
        (&PARENT[..50], QUERY, "The columns of users have no closing bracket"),
        (PARENT, QUERY, "orders is not among the pasted tables"),
        (PARENT, "SELECT plam FROM users", "Did you mean plan?"),
        (PARENT, "SELECT 1", "This query reads none of the pasted tables"),
        (PARENT, "DROP TABLE users", "Only a SELECT goes here"),
        (PARENT, "", "Paste the SELECT"),
    ];
    for (ddl, query, expected) in mistakes {
        let message = proposed(ddl, query, &[]).problem.unwrap().message;
        assert!(message.contains(expected), "{message}");
    }
    let wrong: [&[_]; 4] = [
        &[("orders: rows", "many")],
        &[("orders.user_id: skew %", "101")],
        &[("orders.user_id: orphans %", "60"), ("orders.user_id: skew %", "60")],
        &[("orders.user_id: children per parent", "2"), ("orders: rows", "1b")],
    ];
    for answers in wrong {
        let proposal = shop(answers);
        let flagged: Vec<_> = proposal.fields.iter().filter(|it| it.problem.is_some()).map(|it| &*it.id).collect();
        assert_eq!((flagged, &*proposal.script), (vec![answers[0].0], ""));
    }
}

#[test]
fn text_that_is_cut_anywhere_gets_an_answer() {
    let text = std::fs::read_to_string(format!("{TESTS}/tables/funnel.sql")).unwrap();
    let (ddl, query) = text.split_once("-- query\n").unwrap();
    for cut in (0..ddl.len()).step_by(7) {
        let without_a_piece = format!("{}{}", &ddl[..cut], &ddl[(cut + 9).min(ddl.len())..]);
        for proposal in [proposed(&ddl[..cut], query, &[]), proposed(&without_a_piece, query, &[])] {
            assert_ne!(proposal.problem.is_some(), !proposal.script.is_empty());
        }
    }
}

fn watched(setup: &str, params: &[(&str, &str)]) -> Watched {
    let params = params.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let watch =
        Watch { setup: setup.to_owned(), query: "SELECT count() FROM t".to_owned(), params, ..Watch::default() };
    block_on(Workbench::default().watch(&watch, Rc::new(PlainHost), &|_| {}))
}

#[test]
fn a_script_too_large_for_the_tab_is_refused_with_sizes_that_fit() {
    let script = |source: &str| {
        format!(
            "SET param_n = 1000, param_each = 4; CREATE TABLE t ENGINE = Memory AS SELECT repeat('x', 500) AS s FROM {source}"
        )
    };
    let cases = [
        (script("numbers({n:UInt64} * {each:UInt64})"), "1000000000", "n from 1,000,000,000 to 50,000", "200000"),
        (script("numbers(3000000000)"), "1", "3,000,000,000 to 200,000", "200000"),
    ];
    for (setup, n, change, rows) in cases {
        let refused = watched(&setup, &[("n", n)]);
        assert!(refused.problem.unwrap().message.starts_with("This script was not run"));
        let offer = refused.too_large.unwrap();
        assert_eq!(offer.changes, [change]);
        assert_eq!(watched(&offer.setup, &[]).result.unwrap().rows, [[rows]]);
    }
    assert_eq!(watched(&script("numbers(300000)"), &[]).problem, None);
}
