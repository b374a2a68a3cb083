//! Comparisons are honest about rows, failures and noise.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::{Workbench, describe};
use joinscope_engine::PlainHost;
use joinscope_trace::Version;
use joinscope_trace::compare::{Axis, Compare, Comparison, Contest, Scale, Turn, turns};
use joinscope_trace::estimate::Figure;
use joinscope_trace::protocol::{NamedQuery, Watch};

const FAMILIES: &str = include_str!("../../../static/scenarios/families.sql");
const JOIN: &str = "SELECT c.id, p.name FROM child AS c JOIN parent AS p ON p.id = c.parent_id";

fn request(contest: Contest, budget_bytes: Option<u64>) -> Compare {
    let (setup, query) = (describe(FAMILIES).setup, JOIN.to_owned());
    Compare {
        watch: Watch { setup, query, version: Version::V24_8, budget_bytes, ..Watch::default() },
        contest,
        scale: None,
    }
}

fn queries(named: &[(&str, &str)]) -> Compare {
    let queries = named.iter().map(|&(name, sql)| NamedQuery { name: name.to_owned(), sql: sql.to_owned() });
    request(Contest::Queries(queries.collect()), None)
}

fn compare(request: &Compare) -> Comparison {
    block_on(Workbench::default().compare(request, Rc::new(PlainHost), &|_| {}))
}

#[test]
fn failures_and_refusals_keep_their_rows() {
    let comparison = compare(&request(Contest::Algorithms, Some(1500)));
    let error_of = |name: &str| {
        let entry = comparison.entries.iter().find(|entry| entry.name == name).unwrap();
        (entry.failure.as_ref().map(|failure| failure.error.as_str()), entry.is_refused())
    };
    assert_eq!(error_of("hash"), (Some("MEMORY_LIMIT_EXCEEDED"), false));
    assert_eq!(error_of("grace_hash"), (None, false));
    assert_eq!(error_of("direct"), (Some("NOT_IMPLEMENTED"), true));
    assert_eq!(
        comparison.headline(),
        "4 of 8 strategies finish (2 peak above the limit of 1.46 KiB), with the same rows"
    );
}

#[test]
fn other_rows_are_called_out_and_not_ranked() {
    let comparison = compare(&queries(&[
        ("plain", JOIN),
        ("sorted", &format!("{JOIN} ORDER BY p.name DESC")),
        ("outer", &JOIN.replace(" JOIN", " LEFT JOIN")),
    ]));
    assert_eq!(comparison.headline(), "The results differ: `outer` returns other rows than the rest");
    assert_eq!(comparison.rivals().count(), 2);
}

#[test]
fn the_order_of_a_float_sum_is_no_difference() {
    let sum =
        |order| format!("SELECT sum(x) FROM (SELECT 1 / (number + 1) AS x FROM numbers(1000) ORDER BY x {order})");
    let comparison = compare(&queries(&[("up", &sum("ASC")), ("down", &sum("DESC"))]));
    assert_eq!(comparison.headline(), "Both finish, with the same rows");
}

#[test]
fn a_difference_inside_the_noise_is_a_tie() {
    let mut comparison = compare(&queries(&[("a", JOIN), ("b", JOIN)]));
    let mut verdict_for = |times: [[f64; 3]; 2]| {
        for (entry, [low, value, high]) in comparison.entries.iter_mut().zip(times) {
            entry.cost.as_mut().unwrap().elapsed_ms = Figure { value, low, high };
        }
        comparison.verdict()
    };
    assert!(verdict_for([[8.0, 10.0, 13.0], [12.0, 15.0, 16.0]]).ends_with("In time it is a tie."));
    assert!(
        verdict_for([[9.0, 10.0, 11.0], [14.0, 15.0, 16.0]])
            .ends_with("`a` is the fastest, and `b` takes 1.5 times as long.")
    );
}

#[test]
fn a_sweep_finds_where_one_strategy_fails_and_another_spills() {
    let points = Axis::MemoryLimit(32 << 10).points(&request(Contest::Algorithms, None));
    let answers: Vec<_> = points.iter().map(|(_, request)| compare(request)).collect();
    let first_turn = |name: &str| {
        turns(answers.iter().map(|answer| answer.entries.iter().find(|entry| entry.name == name).unwrap()))
            .next()
            .unwrap()
    };
    assert!(matches!(first_turn("hash"), (Turn::Fails, 1..)));
    assert!(matches!(first_turn("grace_hash"), (Turn::Spills, 1..)));
}

#[test]
fn an_estimate_fails_what_does_not_fit_at_scale() {
    let scale = Some(Scale { rows: 1_000_000_000, limit_bytes: Some(1 << 30) });
    let comparison = compare(&Compare { scale, ..request(Contest::Algorithms, Some(1500)) });
    let entry = |name: &str| comparison.entries.iter().find(|entry| entry.name == name).unwrap();
    assert_eq!(entry("hash").failure.as_ref().unwrap().error, "MEMORY_LIMIT_EXCEEDED");
    assert!(entry("grace_hash").finished().unwrap().spilled_bytes > 1 << 30);
}

#[test]
fn an_exported_script_has_the_chosen_size_and_keeps_names_as_text() {
    let request = Compare {
        scale: Some(Scale { rows: 20_000, limit_bytes: None }),
        ..queries(&[
            ("it's\\", &format!("SET joinscope_seed = 3, join_use_nulls = 1; {JOIN} FORMAT CSV")),
            ("broken", "SELECT nothing"),
        ])
    };
    let script = block_on(Workbench::default().export(&request, &compare(&request), Rc::new(PlainHost))).unwrap();
    insta::assert_snapshot!(script);
}
