//! Each algorithm in about ten lines, and the line that a step is at.

mod full_sorting_merge;
mod grace_hash;
mod group_by;
mod hash;
mod lookup;
mod nested_loop;
mod parallel_hash;
mod partial_merge;
mod set;

use crate::{Algorithm, Event, LaneEvent, Replay, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listing {
    pub title: &'static str,
    /// Indented by two spaces a level.
    pub lines: &'static [&'static str],
    /// `None` once the run has ended.
    pub lit: Option<usize>,
}

/// The code of the algorithm that is running at this scene, which a switch changes.
pub fn listing(replay: &Replay, scene: &Scene) -> Listing {
    // The layout is announced within a join's first few steps.
    let has_lanes = || {
        replay
            .trace
            .steps
            .iter()
            .take(4)
            .any(|step| matches!(step.event, Event::Lanes(LaneEvent::TablesCreated { .. })))
    };
    let step = replay.step(scene.step);
    let (title, lines, lit) = match scene.algorithm(&replay.trace) {
        _ if replay.trace.grouping.is_some() => ("GROUP BY", group_by::LINES, group_by::lit_line(step)),
        Algorithm::FullSortingMerge => {
            ("full_sorting_merge", full_sorting_merge::LINES, full_sorting_merge::lit_line(step, scene))
        }
        Algorithm::PartialMerge => ("partial_merge", partial_merge::LINES, partial_merge::lit_line(step, scene)),
        Algorithm::NestedLoop => ("nested loop", nested_loop::LINES, nested_loop::lit_line(step, scene)),
        Algorithm::Direct => ("direct", lookup::LINES, lookup::lit_line(step, &replay.trace)),
        Algorithm::Set => ("IN", set::LINES, set::lit_line(step, scene)),
        algorithm if algorithm == Algorithm::GraceHash || scene.counters.bucket_count > 0 => {
            ("grace_hash", grace_hash::LINES, grace_hash::lit_line(step, scene))
        }
        _ if has_lanes() => ("parallel_hash", parallel_hash::LINES, parallel_hash::lit_line(step, scene)),
        Algorithm::Hash | Algorithm::ParallelHash | Algorithm::GraceHash | Algorithm::Auto => {
            ("hash", hash::LINES, hash::lit_line(step, scene))
        }
    };
    let has_ended = matches!(step.event, Event::Finished | Event::Failed { .. });
    Listing { title, lines, lit: lit.filter(|_| !has_ended) }
}
