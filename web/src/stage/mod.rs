//! The sentence and the picture of one step.
//!
//! A stage is a plain function from a scene to a [`Picture`]. The canvas draws any picture, and slides each shape from
//! where the last picture had it, so a stage needs no view code and no animation code.
//!
//! All stages share one floor. From the top: the right input, memory, the left input and the output, disk. A GROUP BY
//! has its one input at the top.

mod canvas;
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
use joinscope_trace::narration::{Fragment, Tone, narrate};
use joinscope_trace::{Algorithm, Replay, Scene, Side};
use leptos::prelude::*;
use painter::Painter;
use picture::Picture;

use crate::player::Player;

fn draw(replay: &Replay, scene: &Scene, width: f64) -> Picture {
    let heights = match replay.trace.join.algorithm {
        _ if replay.trace.grouping.is_some() => groups::heights,
        Algorithm::FullSortingMerge | Algorithm::PartialMerge => merge::heights,
        Algorithm::Auto if replay.outline.totals.merge.switched => merge::heights_with_hash_join,
        Algorithm::NestedLoop => nested_loop::heights,
        _ => hash::heights,
    };
    let painter = Painter::new(replay, scene, Floor::new(replay, width, heights));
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
pub fn Stage(player: Player) -> impl IntoView {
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
        <Canvas player />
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
