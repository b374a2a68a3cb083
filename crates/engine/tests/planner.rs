//! The planner does what ClickHouse's EXPLAIN shows, and none of its rules changes a result.

mod support;

use std::cell::RefCell;
use std::collections::BTreeSet;

use joinscope_engine::has_setting;
use joinscope_sql::Script;
use joinscope_trace::Version;
use joinscope_trace::plan::{NodeKind, PlanReport, Rule, Verdict};
use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;
use support::{Database, runner};

/// The plan in one line: `Join(left, right)`, with a mark for each kind of filter in a step.
fn sketch(plan: &PlanReport, index: usize) -> String {
    let node = &plan.nodes[index];
    let inputs: Vec<_> = node.inputs.iter().map(|&input| sketch(plan, input)).collect();
    let marks = node.details.iter().filter_map(|(label, value)| match label.as_str() {
        "PREWHERE" => Some("+prewhere"),
        "Runtime filter" => Some("+runtime"),
        "On" if value.contains("has(") => Some("+on"),
        _ => None,
    });
    let name = if node.kind == NodeKind::Scan { &node.subject } else { node.kind.label() };
    let inputs = if inputs.is_empty() { String::new() } else { format!("({})", inputs.join(", ")) };
    format!("{name}{}{inputs}", marks.collect::<String>())
}

/// Takes, for each query of `parent_child.sql`, ClickHouse's plan and the MiB that it reads at 100,000 parents.
fn check_parent_child(version: Version, expected: [(&str, f64); 8]) {
    let text = include_str!("../../../static/scenarios/parent_child.sql").replace("= 10000;", "= 100000;");
    let queries: Vec<_> = Script::parse(&text).statements.into_iter().filter(|item| item.name.is_some()).collect();
    assert_eq!(queries.len(), expected.len());
    let mut database = Database::new(version, &text[..queries[0].span.start]);
    for (query, (expected_plan, expected_mib)) in queries.iter().zip(expected) {
        let (outcome, _) = database.run(query.span.of(&text), None);
        let plan = outcome.plan.unwrap();
        assert_eq!(sketch(&plan, plan.nodes.last().unwrap().inputs[0]), expected_plan, "{:?}", query.name);
        let mib = outcome.stats.bytes_read as f64 / f64::from(1 << 20);
        assert!((mib / expected_mib - 1.0).abs() < 0.2, "{:?} reads {mib} MiB", query.name);
    }
}

#[test]
fn parent_child_is_planned_and_read_as_in_24_8() {
    check_parent_child(
        Version::V24_8,
        [
            ("Join(parent+prewhere, child)", 659.3),
            ("Join(child, parent+prewhere)", 659.3),
            ("Filter(Join(child, parent))", 659.9),
            ("Join+on(child, parent)", 659.9),
            ("child+prewhere(Build set(parent+prewhere))", 146.1),
            ("Join+on(child, parent)", 659.9),
            ("Join(child, parent+prewhere)", 659.3),
            ("Join(child+prewhere(Build set(parent+prewhere)), parent+prewhere)", 152.0),
        ],
    );
}

#[test]
fn parent_child_is_planned_and_read_as_in_26_12() {
    check_parent_child(
        Version::V26_12,
        [
            ("Join(parent+prewhere+runtime, child)", 611.2),
            ("Join(child+runtime, parent+prewhere)", 149.7),
            ("Filter(Join(child+runtime, parent))", 611.7),
            ("Join(child+runtime, parent+prewhere)", 149.7),
            ("child+prewhere(Build set(parent+prewhere))", 155.1),
            ("Join(child+runtime, parent+prewhere)", 149.7),
            ("Join(child+runtime, parent+prewhere)", 149.7),
            ("Join(child+prewhere+runtime(Build set(parent+prewhere)), parent+prewhere)", 160.6),
        ],
    );
}

const TABLES: [&str; 4] = ["a", "b", "c", "d"];
/// SEMI and ANY may pick any match, so their right side is made to have each key once.
const KINDS: &[&str] =
    &["INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "ANTI LEFT", "SEMI LEFT", "ANY LEFT", "CROSS"];
/// `@` and `#` stand for tables.
const FILTERS: &[&str] = &[
    "@.v = 2",
    "@.v < 2",
    "@.id > 9",
    "@.k IN (1, 2, 5)",
    "@.k NOT IN (SELECT v FROM a WHERE id < 3)",
    "@.n IS NULL",
    "@.n > 1",
    "@.v = #.v",
    "@.v > #.k",
    "(@.v = 1 AND #.k < 4) OR (@.v = 2 AND #.k > 2)",
];
const SOURCES: &[&str] = &[
    "@",
    "@",
    "@",
    "(SELECT * FROM @ WHERE id < 14)",
    "(SELECT * FROM @ ORDER BY id LIMIT 9)",
    "(SELECT x.id AS id, y.k AS k, x.v AS v, y.n AS n FROM @ AS x JOIN a AS y ON x.v = y.id)",
];
const ONE_ROW_A_KEY: &str = "(SELECT k, k AS id, max(@.v) AS v, min(@.n) AS n FROM @ GROUP BY k)";

prop_compose! {
    fn queries()(
        joins in prop::collection::vec((select(KINDS), select(SOURCES), 0..4usize, select(&["k", "id", "n"][..]), 0..30usize), 1..4),
        filters in prop::collection::vec((select(FILTERS), 0..4usize, 0..4usize), 0..3),
        read in 1..16usize,
        use_nulls in 0..2u8,
    ) -> String {
        let tables = &TABLES[..=joins.len()];
        let about = |text: &str, first: usize, second: usize| {
            text.replace('@', tables[first % tables.len()]).replace('#', tables[second % tables.len()])
        };
        let mut from = "a".to_owned();
        for (index, &(kind, source, other, key, extra)) in joins.iter().enumerate().map(|(index, join)| (index + 1, join)) {
            let source = if kind.starts_with(['S', 'A']) { ONE_ROW_A_KEY } else { source };
            let extra = FILTERS[..3].get(extra).map(|filter| format!("AND {filter}")).unwrap_or_default();
            let on = if kind == "CROSS" { String::new() } else { format!("ON #.{key} = @.k {extra}") };
            from += &about(&format!(" {kind} JOIN {source} AS @ {on}"), index, other % index);
        }
        let filters = filters.iter().map(|&(filter, first, second)| format!(" AND ({})", about(filter, first, second)));
        let read = (0..4).filter(|table| read >> table & 1 == 1).map(|table| about("@.id, @.n", table, 0));
        format!(
            "SELECT count(), sum(cityHash64(toString(({})))) FROM {from} WHERE 1{} SETTINGS join_use_nulls = {use_nulls}",
            read.collect::<Vec<_>>().join(", "),
            filters.collect::<String>()
        )
    }
}

#[test]
fn no_rule_changes_a_result() {
    let setup = TABLES.iter().zip([20, 6, 40, 13]).map(|(name, rows)| {
        format!(
            "CREATE TABLE {name} (id UInt8, k UInt8, v UInt8, n Nullable(UInt8)) ORDER BY id SETTINGS index_granularity = 4;
             INSERT INTO {name} SELECT number, intHash64(number * {rows}) % 9, number % 4, nullIf(number % 5, 3) FROM numbers({rows});"
        )
    });
    let (setup, fired) = (setup.collect::<String>(), RefCell::new(BTreeSet::new()));
    for &version in Version::VARIANTS {
        let set = |names: &[&str]| -> String {
            names.iter().filter(|name| has_setting(version, name)).map(|name| format!("SET {name} = 0;")).collect()
        };
        let planned = RefCell::new(Database::new(version, &(set(&["join_runtime_filter_min_probe_rows"]) + &setup)));
        let switches: Vec<_> = Rule::VARIANTS.iter().map(|rule| rule.setting()).collect();
        let as_written = RefCell::new(Database::new(version, &(set(&switches) + &setup)));
        let outcome = runner(1500).run(&queries(), |query| {
            let [(outcome, rows), (_, expected)] =
                [&planned, &as_written].map(|each| each.borrow_mut().run(&query, None));
            prop_assert_eq!(outcome.error, None);
            prop_assert_eq!(rows, expected);
            let rules = outcome.plan.unwrap().rules.into_iter();
            fired
                .borrow_mut()
                .extend(rules.filter(|each| each.verdict() == Verdict::Fired).map(|each| each.rule.label()));
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{version}: {error}"));
    }
    let silent: Vec<_> = Rule::VARIANTS.iter().filter(|rule| !fired.borrow().contains(rule.label())).collect();
    assert_eq!(silent, [&Rule::UseProjection, &Rule::TrivialCount], "every query here reads a column of a plain table");
}
