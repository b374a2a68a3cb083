use joinscope_trace::figure::{Block, Figure, Place, Source, Subject, View};
use joinscope_trace::protocol::{NamedQuery, Scenario, Values};
use joinscope_trace::{Algorithm, LandmarkKind, Version};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn attributes(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn query(name: &str) -> NamedQuery {
    NamedQuery { name: name.to_owned(), sql: format!("SELECT '{name}'") }
}

#[test]
fn attributes_are_read_as_people_type_them_and_survive_being_written() {
    let figure = Figure::parse(&attributes(&[
        ("params", " parents = 24,\u{a0}tag='it''s rare' "),
        ("settings", "join_algorithm=direct,hash max_threads=4"),
        ("algorithm", "Grace_Hash"),
        ("memory", "1.25 KiB"),
        ("clickhouse", "24.8"),
        ("view", "Playground"),
        ("tab", "compare"),
        ("step", "spill"),
        ("autoplay", ""),
        ("queries", "a, 'b c'"),
        ("rows", "1e9"),
        ("limit", "1000001"),
        ("controls", "transport param:parents"),
        ("id", "anything"),
    ]))
    .unwrap();
    assert_eq!(figure.watch.params, attributes(&[("parents", "24"), ("tag", "it's rare")]));
    assert_eq!(figure.watch.settings["join_algorithm"], "direct,hash");
    assert_eq!((figure.watch.algorithm, figure.watch.budget_bytes), (Some(Algorithm::GraceHash), Some(1280)));
    assert_eq!((figure.watch.version, figure.view, figure.is_playground), (Version::V24_8, View::Compare, true));
    assert_eq!((figure.start.place, figure.start.is_playing), (Place::First(LandmarkKind::Spill), true));
    assert_eq!((figure.comparing.subject, figure.comparing.scale.unwrap().rows), (Subject::Queries, 1_000_000_000));
    assert_eq!(Figure::parse(&figure.attributes()), Ok(figure));
}

#[test]
fn a_bad_attribute_is_named_with_what_was_expected() {
    for (name, value, expected) in [
        ("view", "step", "steps, plan"),
        ("algorithm", "grace", "grace_hash"),
        ("params", "parents", "a=1"),
        ("params", "a='open", "a=1"),
        ("memory", "lots", "16MiB"),
        ("step", "-1", "end"),
        ("rows", "1e11", "10,000,000,000"),
        ("controls", "transport sliders", "not sliders"),
    ] {
        let message = Figure::parse(&attributes(&[(name, value)])).unwrap_err();
        assert!(message.starts_with(&format!("{name}=\"{value}\"")) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_figure_names_only_what_its_script_has() {
    let scenario =
        Scenario { setup: "SET param_n = 1;".to_owned(), queries: vec![query("a"), query("b")], ..Scenario::default() };
    let shown = |given: &[(&str, &str)], inline: &str| {
        let blocks = vec![Block { name: None, sql: inline.to_owned() }];
        let source = Source::of_element(attributes(given), None, blocks)?;
        source.watch(&Figure::parse(&source.attributes)?, &scenario).map(|watch| watch.query)
    };
    assert_eq!(shown(&[("params", "n=2")], " \n"), Ok(query("a").sql));
    assert_eq!(shown(&[], "SELECT 1"), Ok(query("b").sql));
    assert!(shown(&[("query", "c")], "").unwrap_err().ends_with("It has a, b."));
    assert!(shown(&[("params", "m=2")], "").unwrap_err().contains("no parameter named m"));
}

#[test]
fn queries_are_compared_in_the_order_in_which_they_are_named() {
    let mut queries = ["a", "b", "c", "d"].map(query);
    Figure::parse(&attributes(&[("queries", "d a c")])).unwrap().comparing.arrange(&mut queries);
    assert_eq!(queries, ["d", "b", "a", "c"].map(query));
}

#[test]
fn a_link_that_cannot_be_opened_says_why() {
    let link = Source { script: "SELECT 1".to_owned(), ..Source::default() }.to_link().unwrap();
    assert!((0..link.len()).all(|end| Source::from_link(&link[..end]).is_err_and(|why| why.contains("damaged"))));
    assert!(Source::from_link(&link.replace("v1.", "v2.")).unwrap_err().contains("later release"));

    use base64::Engine;
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 17 << 20], 1);
    let bomb = format!("v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bomb));
    assert!(Source::from_link(&bomb).unwrap_err().contains("limit of 16 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_survives_attributes_and_a_link(text in "[ a'\",=#<{\n\u{e9}]{0,12}") {
        let mut figure = Figure::parse(&Values::new()).unwrap();
        figure.watch.params.insert("p".to_owned(), text.clone());
        figure.comparing.queries = Some(vec![text.clone(), text.clone()]);
        let source = Source { attributes: figure.attributes(), script: text, ..Source::default() };
        let opened = Source::from_link(&format!("https://example.com/a#{}.", source.to_link().unwrap())).unwrap();
        prop_assert_eq!(Figure::parse(&opened.attributes), Ok(figure));
        prop_assert_eq!(opened, source);
    }

    #[test]
    fn markup_has_no_tag_blank_line_or_template_of_the_scripts(text in "[ a\"<>&{%\n\r]{1,20}") {
        let markup = Source { script: text, ..Source::default() }.to_element();
        prop_assert_eq!(markup.matches('<').count(), 4);
        let has_template = markup.contains("{{") || markup.contains("{%");
        prop_assert!(markup.lines().all(|line| !line.trim().is_empty()) && !has_template);
    }
}
