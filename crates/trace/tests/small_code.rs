//! What stands in for a library's larger code gives the library's answers.

use std::collections::BTreeMap;
use std::ops::Range;

use joinscope_trace::{SortFew, ordered_json};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    #[serde(rename = "26.12")]
    Unit,
    Text(String),
    Pair(i64, f64),
    Fields {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        row: Option<u64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        rows: Vec<Shape>,
        is_last: Option<bool>,
    },
    Maps(BTreeMap<u32, Shape>, BTreeMap<String, Result<Range<u8>, ()>>),
}

fn shapes() -> impl Strategy<Value = Shape> {
    let text = r#"(["\\,:\]}\x00\n]|null|.){0,8}"#;
    let leaf = prop_oneof![
        Just(Shape::Unit),
        text.prop_map(Shape::Text),
        any::<(i64, f64)>().prop_map(|(whole, float)| Shape::Pair(whole, float)),
    ];
    leaf.prop_recursive(3, 24, 3, move |inner| {
        prop_oneof![
            (any::<(Option<u64>, Option<bool>)>(), vec(inner.clone(), 0..3))
                .prop_map(|((row, is_last), rows)| Shape::Fields { row, rows, is_last }),
            (btree_map(any::<u32>(), inner, 0..3), btree_map(text, any::<Result<Range<u8>, ()>>(), 0..3))
                .prop_map(|(numbered, named)| Shape::Maps(numbered, named)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn ordered_json_reads_all_that_was_written_and_no_part_of_it(shape in shapes()) {
        let json = serde_json::to_string(&shape).unwrap();
        prop_assert_eq!(ordered_json::from_str(&json), Ok(shape));
        for (end, _) in json.char_indices() {
            prop_assert!(ordered_json::from_str::<Shape>(&json[..end]).is_err());
        }
    }

    #[test]
    fn sorting_few_is_stable(items in vec((0..5u8, any::<u8>()), 0..60)) {
        let [mut expected, mut by_key, mut compared] = [(); 3].map(|()| items.clone());
        expected.sort_by_key(|item| item.0);
        by_key.sort_few_by_key(|item| item.0);
        compared.sort_few_by(|a, b| a.0.cmp(&b.0));
        prop_assert_eq!(&by_key, &expected);
        prop_assert_eq!(&compared, &expected);
    }
}

#[test]
fn ordered_json_says_where_fields_are_out_of_order() {
    assert_eq!(ordered_json::from_str::<Range<u8>>(r#"{"end":2,"start":1}"#), Err(1));
}
