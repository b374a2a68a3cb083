//! The advisor on the cases in `tests/advice`, and on the scenarios at their full size.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_analysis::{Estimator, describe};
use joinscope_engine::PlainHost;
use joinscope_sql::Script;
use joinscope_trace::Version;
use joinscope_trace::advice::{Advice, AdviceRule, Advise, Finding, Usage};
use strum::VariantArray;

const CASES: [&str; 3] = [
    include_str!("../../../tests/advice/speed.sql"),
    include_str!("../../../tests/advice/answers.sql"),
    include_str!("../../../tests/advice/memory.sql"),
];
const PARENT_CHILD: (&str, &str, &str) =
    (include_str!("../../../static/scenarios/parent_child.sql"), "parents", "1000000");
const RETAIL: (&str, &str, &str) = (include_str!("../../../tests/conformance/retail.sql"), "sales", "20000000");
const AGGREGATION: (&str, &str, &str) =
    (include_str!("../../../tests/conformance/aggregation.sql"), "trips", "20000000");

fn advise(estimator: &Estimator, request: &Advise) -> Advice {
    let advice = block_on(estimator.advise(request, Rc::new(PlainHost), &|_| {}));
    assert_eq!(advice.failure, None, "{}", request.query);
    advice
}

/// The rules that the comments before a query list after `word`.
fn listed(comments: &str, word: &str, version: Version) -> Vec<String> {
    let comments = Script::parse(comments).comments;
    let lists =
        comments.iter().filter_map(|each| each.directive(word).or(each.directive(&format!("{word} {version}"))));
    lists.flat_map(|list| list.split(", ")).map(str::to_owned).collect()
}

fn check_cases(script: &str, version: Version) {
    let (estimator, statements) = (Estimator::default(), Script::parse(script).statements);
    let is_query = |place: &usize| statements[*place].statement.as_ref().is_ok_and(|each| each.has_result());
    let queries: Vec<_> = (0..statements.len()).filter(is_query).collect();
    let setup = script[..statements[queries[0] - 1].span.end].to_owned();
    let mut request = Advise { version, rows: describe(script).production_rows, setup, ..Advise::default() };
    let mut mistakes = Vec::new();
    for place in queries {
        let span = statements[place].span;
        request.query = span.of(script).to_owned();
        let (comments, advice) = (&script[statements[place - 1].span.end..span.start], advise(&estimator, &request));
        for (word, wanted) in [("finds", Some(true)), ("reports", Some(false)), ("spares", None)] {
            for rule in listed(comments, word, version) {
                assert!(AdviceRule::VARIANTS.iter().any(|known| known.to_string() == rule), "there is no rule {rule}");
                let found = advice.findings.iter().filter(|finding| finding.rule.to_string() == rule);
                let has_rewrite = found.map(|finding| finding.proven().is_some()).max();
                if has_rewrite != wanted {
                    mistakes.push(format!("{version} {word} {rule}, but got {has_rewrite:?}: {}", request.query));
                }
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn each_rule_fires_on_its_cases_and_spares_the_near_misses_in_24_8() {
    CASES.into_iter().for_each(|script| check_cases(script, Version::V24_8));
}

#[test]
fn each_rule_fires_on_its_cases_and_spares_the_near_misses_in_26_12() {
    CASES.into_iter().for_each(|script| check_cases(script, Version::V26_12));
}

#[test]
fn each_rule_has_a_case_and_a_near_miss() {
    let all = CASES.concat();
    for rule in AdviceRule::VARIANTS.iter().map(AdviceRule::to_string) {
        let has = |word| listed(&all, word, Version::V24_8).contains(&rule);
        assert!((has("finds") || has("reports")) && has("spares"), "{rule}");
    }
}

/// Advises on a scenario's queries at its full size.
struct FullSize {
    estimator: Estimator,
    script: &'static str,
    request: Advise,
}

impl FullSize {
    fn new((script, param, value): (&'static str, &str, &str), version: Version) -> Self {
        let params = [(param.to_owned(), value.to_owned())].into();
        let request = Advise { setup: describe(script).setup, version, params, ..Advise::default() };
        Self { estimator: Estimator::default(), script, request }
    }

    fn findings(&self, query: &str) -> Vec<Finding> {
        let named = describe(self.script).queries.into_iter().find(|each| each.name == query);
        let advice = advise(
            &self.estimator,
            &Advise { query: named.map_or(query.to_owned(), |each| each.sql), ..self.request.clone() },
        );
        assert!(advice.sample_rows * 20 < advice.estimated_rows, "it must not run at the full size");
        advice.findings
    }

    /// Applies the first rewrite until there is none. Gives the rules, and the usage before and after.
    fn follow(&self, name: &str) -> (Vec<AdviceRule>, [Usage; 2]) {
        let (mut query, mut rules, mut usages) = (name.to_owned(), Vec::new(), Vec::new());
        while let Some((rule, rewrite)) =
            self.findings(&query).iter().find_map(|each| Some((each.rule, each.proven()?.clone())))
        {
            assert!(rules.len() < 6, "the advice goes round in circles: {rules:?}");
            rules.push(rule);
            usages.extend(rewrite.at_size);
            query = rewrite.sql;
        }
        (rules, [usages[0], usages[usages.len() - 1]])
    }
}

#[test]
fn following_the_advice_fixes_child_on_the_right() {
    let (_, [before, after]) = FullSize::new(PARENT_CHILD, Version::V24_8).follow("child_on_the_right");
    assert!(before.peak_bytes >= 100 * after.peak_bytes, "{before:?} {after:?}");
    assert!(before.elapsed_ms >= 10.0 * after.elapsed_ms, "{before:?} {after:?}");
}

#[test]
fn the_slow_queries_of_the_scenarios_get_their_fixes() {
    for &version in Version::VARIANTS {
        let (retail, aggregation) = (FullSize::new(RETAIL, version), FullSize::new(AGGREGATION, version));
        let cases = [
            (&retail, "with_dead_join", AdviceRule::DeadJoin),
            (&retail, "join_then_filter", AdviceRule::DeadJoin),
            (&aggregation, "join_then_aggregate", AdviceRule::AggregateFirst),
        ];
        for (scenario, name, rule) in cases {
            let (rules, [before, after]) = scenario.follow(name);
            assert!(rules.contains(&rule), "{version} {name}: {rules:?}");
            assert!(
                before.elapsed_ms > 2.0 * after.elapsed_ms && before.peak_bytes > after.peak_bytes,
                "{version} {name}"
            );
        }
    }
}

#[test]
fn the_best_queries_of_the_scenarios_get_no_advice() {
    let best = [
        (PARENT_CHILD, &["in_subquery", "both_sides_shrunk"][..]),
        (RETAIL, &["filter_then_join", "without_dead_join"]),
        (AGGREGATION, &["aggregate_then_join", "few_keys_avg"]),
    ];
    for &version in Version::VARIANTS {
        for (scenario, names) in best {
            let scenario = FullSize::new(scenario, version);
            names.iter().for_each(|name| assert_eq!(scenario.findings(name), [], "{version} {name}"));
        }
    }
    assert_eq!(FullSize::new(PARENT_CHILD, Version::V26_12).findings("parent_on_the_right"), []);
}

#[test]
fn a_rewrite_keeps_the_text_around_it_and_says_what_it_assumes() {
    let query = "SET max_threads = 2;\n-- A report\nSELECT o.day, /* in cents */ sum(o.cents)\nFROM orders AS o\n\
                 JOIN customers AS c ON c.customer_id = o.customer_id\nGROUP BY o.day; -- done";
    let request = Advise { setup: describe(CASES[0]).setup, query: query.to_owned(), ..Advise::default() };
    let advice = advise(&Estimator::default(), &request);
    let finding = advice.findings.iter().find(|finding| finding.rule == AdviceRule::DeadJoin).expect("nothing reads c");
    let join = "JOIN customers AS c ON c.customer_id = o.customer_id";
    assert_eq!(&query[finding.span.clone()], join);
    assert_eq!(finding.proven().map(|rewrite| &rewrite.sql), Some(&query.replace(&format!("\n{join}"), "")));
    let texts: Vec<_> = finding.checks.iter().map(|check| check.text.split('.').next().unwrap_or_default()).collect();
    assert_eq!(
        texts,
        [
            "It assumes that `customer_id` is unique in `customers`",
            "It assumes that every row of `orders` has a match in `customers`"
        ]
    );
}
