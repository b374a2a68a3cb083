//! The sentence and the picture of one step.
//!
//! A stage is a plain function from a scene to a [`Picture`]. The canvas draws any picture, and slides each shape from
//! where the last picture had it, so a stage needs no view code and no animation code.
//!
//! All stages share one floor. From the top: the right input, memory, the left input and the output, disk. A GROUP BY
//! has its one input at the top.

mod canvas;
mod elements;
mod floor;
mod follow;
mod frames;
mod geometry;
mod groups;
mod hash;
mod merge;
mod nested_loop;
mod painter;
mod picture;
mod streams;

use canvas::Canvas;
use floor::Floor;
pub use geometry::Rect;
use joinscope_trace::narration::{Fragment, Tone, narrate};
use joinscope_trace::{Algorithm, Replay, Scene, Side};
use leptos::prelude::*;
use painter::Painter;
use picture::Picture;

use crate::player::Player;

const SMALLEST_ZOOM_PERCENT: u32 = 72;

fn floor(replay: &Replay, width: f64) -> Floor {
    let heights = match replay.trace.join.algorithm {
        _ if replay.trace.grouping.is_some() => groups::heights,
        Algorithm::FullSortingMerge | Algorithm::PartialMerge => merge::heights,
        Algorithm::Auto if replay.outline.totals.merge.switched => merge::heights_with_hash_join,
        Algorithm::NestedLoop => nested_loop::heights,
        _ => hash::heights,
    };
    Floor::new(replay, width, heights)
}

/// The largest zoom at which the stage is no taller than `height`. If there is none, the smallest at which it can be read.
fn fitting_zoom(replay: &Replay, (width, height): (f64, f64)) -> f64 {
    let mut zooms = (SMALLEST_ZOOM_PERCENT..=100).rev().step_by(2).map(|percent| f64::from(percent) / 100.0);
    zooms
        .find(|zoom| floor(replay, width / zoom).disk.bottom() * zoom <= height)
        .unwrap_or(f64::from(SMALLEST_ZOOM_PERCENT) / 100.0)
}

fn draw(replay: &Replay, scene: &Scene, width: f64) -> Picture {
    let painter = Painter::new(replay, scene, floor(replay, width));
    let rows = vec![None; replay.trace.rows.len()];
    let mut picture = Picture { height: painter.floor.disk.bottom(), rows, ..Picture::default() };
    if let Some(grouping) = &replay.trace.grouping {
        groups::draw(&painter, grouping, &mut picture);
        return picture;
    }
    painter.streams(&mut picture);
    match scene.algorithm(&replay.trace) {
        Algorithm::FullSortingMerge | Algorithm::PartialMerge => merge::draw(&painter, &mut picture),
        Algorithm::NestedLoop => nested_loop::draw(&painter, &mut picture),
        _ => hash::draw(&painter, &mut picture),
    }
    picture
}

#[component]
pub fn Stage(player: Player, #[prop(into, optional)] fits: Signal<bool>) -> impl IntoView {
    let sentence = move || {
        let frame = player.frame.get()?;
        let fragments = narrate(&frame.replay, &frame.scene).0.into_iter();
        Some(
            fragments
                .map(|Fragment { tone, text }| view! { <span class=tone_class(tone)>{text}</span> })
                .collect_view(),
        )
    };
    view! {
        <p class="sentence" aria-live="polite" aria-atomic="true">{sentence}</p>
        <Canvas player fits />
    }
}

pub fn side_class(side: Side) -> &'static str {
    match side {
        Side::Left => "left",
        Side::Right => "right",
    }
}

fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Side(side) => side_class(side),
        Tone::Match => "match",
        Tone::Limit => "limit",
        Tone::Code => "code",
    }
}
