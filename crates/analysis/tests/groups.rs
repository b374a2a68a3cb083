//! The story of a GROUP BY, over traces that the engine really recorded.

use std::rc::Rc;

use joinscope_analysis::{Workbench, describe};
use joinscope_engine::PlainHost;
use joinscope_trace::groups::Spot;
use joinscope_trace::narration::narrate;
use joinscope_trace::protocol::Watch;
use joinscope_trace::pseudocode::listing;
use joinscope_trace::{Event, Owner, Replay, Scene, Version, Zoom};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const TRIPS: &str = include_str!("../../../static/scenarios/trips.sql");

fn trips(query: &str, params: &[(&str, u64)]) -> Watch {
    let scenario = describe(TRIPS);
    let named = scenario.queries.iter().find(|named| named.name == query);
    Watch {
        query: named.map_or(query, |named| &named.sql).to_owned(),
        setup: scenario.setup,
        params: params.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        prefers_groups: true,
        ..Watch::default()
    }
}

fn record(watch: &Watch) -> Replay {
    let watched = futures::executor::block_on(Workbench::default().watch(watch, Rc::new(PlainHost), &|_| {}));
    Replay::new(watched.trace.unwrap_or_else(|| panic!("no trace: {:?}", watched.problem)))
}

fn story(watch: &Watch) -> String {
    let replay = record(watch);
    (0..=replay.last_step()).map(|step| format!("{}\n", narrate(&replay, &replay.scene(step)))).collect()
}

#[test]
fn two_lanes_and_their_merge() {
    insta::assert_snapshot!(story(&trips("few_keys", &[("trips", 10), ("stations", 3)])));
}

#[test]
fn states_that_grow() {
    let watch = trips("uniqExact_keeps_each_value", &[("trips", 24), ("stations", 1)]);
    insta::assert_snapshot!(story(&Watch { threads: Some(1), ..watch }));
}

#[test]
fn a_spill_and_the_way_back() {
    insta::assert_snapshot!(story(&trips("spill_to_disk", &[("trips", 24), ("hourly", 6)])));
}

#[test]
fn frozen_tables() {
    insta::assert_snapshot!(story(&trips("frozen_tables_of_26.12", &[("trips", 20)])));
}

#[test]
fn the_blocks_zoom() {
    insta::assert_snapshot!(story(&trips("groupArray_keeps_every_row", &[("trips", 200_000)])));
}

#[test]
fn the_ending_says_what_a_join_before_or_after_is_given() {
    let ending = |query| story(&trips(query, &[])).lines().last().unwrap().to_owned();
    assert!(ending("group_then_join").ends_with("gets 5 rows, where joining first would have given it 48."));
    assert!(ending("join_then_group").ends_with("only after a join had made every one of those rows."));
}

#[test]
fn a_join_is_watched_ahead_of_a_group_by_unless_groups_are_preferred() {
    assert!(record(&Watch { prefers_groups: false, ..trips("group_then_join", &[]) }).trace.grouping.is_none());
    assert!(record(&Watch { prefers_groups: false, ..trips("few_keys", &[]) }).trace.grouping.is_some());
}

#[test]
fn a_trace_stays_small_however_many_blocks_lanes_and_files_there_are() {
    let query = "SELECT id, uniq(train) FROM trips GROUP BY id SETTINGS joinscope_block_rows = 20, max_threads = 200,
        group_by_two_level_threshold = 1, max_bytes_before_external_group_by = 1";
    let replay = record(&Watch { version: Version::V24_8, ..trips(query, &[("trips", 12_000)]) });
    assert_eq!((replay.outline.totals.groups.files, replay.outline.totals.output_rows), (600, 12_000));
    assert!(replay.trace.steps.len() < 400 && replay.outline.totals.groups.lanes.len() == 8);
}

const QUERIES: &[&str] = &[
    "few_keys",
    "more_keys",
    "uniqExact_keeps_each_value",
    "groupArray_keeps_every_row",
    "spill_to_disk",
    "frozen_tables_of_26.12",
    "join_then_group",
    "SELECT count(), uniqExact(train) FROM trips",
    "SELECT toUInt8(late) AS k FROM trips WHERE late > 15 GROUP BY k",
    "SELECT hour, min(train) FROM trips GROUP BY hour SETTINGS max_memory_usage = 900",
];

prop_compose! {
    fn any_run()(
        query in select(QUERIES),
        rows in prop_oneof![9 => 1..120u64, 1 => 3000..200_000u64],
        (stations, hourly) in (1..12u64, 1..30u64),
        is_old in any::<bool>(),
        threads in select(&[1, 2, 4, 12][..]),
        real_sizes in proptest::bool::weighted(0.2),
        budget_bytes in proptest::option::of(200..8000u64),
    ) -> Watch {
        let version = if is_old && !query.contains("26.12") { Version::V24_8 } else { Version::V26_12 };
        let watch = trips(query, &[("trips", rows), ("stations", stations), ("hourly", hourly)]);
        Watch { version, threads: Some(threads), real_sizes, budget_bytes, ..watch }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_scene_agrees_with_the_engine_however_it_is_reached(watch in any_run()) {
        let replay = record(&watch);
        let draws_all_lanes = watch.threads <= Some(8);
        let mut scene = Scene::first(&replay.trace);
        for (index, step) in replay.trace.steps.iter().enumerate() {
            if index > 0 {
                scene.advance(&replay.trace);
            }
            prop_assert_eq!(&scene, &replay.scene(index));
            prop_assert!(narrate(&replay, &scene).to_string().chars().count() <= 200);
            prop_assert!(listing(&replay, &scene).lit.is_some() || index == replay.last_step());
            if !matches!(step.event, Event::Groups { .. }) { continue; }
            let lanes = &scene.counters.groups.lanes;
            if draws_all_lanes {
                let drawn: u64 = lanes.iter().map(|lane| lane.total_bytes()).sum();
                prop_assert_eq!(drawn, Owner::OF_GROUPS.iter().map(|&owner| step.memory[owner]).sum::<u64>());
            }
            if replay.trace.zoom == Zoom::Rows  {
                for (lane, figures) in (0..).zip(lanes) {
                    prop_assert_eq!(scene.groups.at(Spot::Table(lane)).len() as u64, figures.groups);
                    prop_assert_eq!(scene.groups.at(Spot::SetAside(lane)).len() as u64, figures.rows_set_aside);
                }
            }
        }
        if !replay.outline.has_failed() {
            prop_assert_eq!(scene.counters.groups.bytes_on_disk, 0);
            prop_assert!(scene.groups.members.iter().all(|member| matches!(member.spot, Spot::Within(_) | Spot::Output(_))));
        }
    }
}
