use joinscope_trace::{Limit, LimitEffect, LimitScope, Phase, Replay, Side, units};
use leptos::ev::PointerEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::owner_class;
use super::plot::{BASE, HEIGHT, PHASES_HEIGHT, Plot, TOP, phase_label};
use crate::measure::use_width;
use crate::player::Player;

/// Memory over the run. Pressing or dragging on it moves the player.
#[component]
pub fn Chart(player: Player) -> impl IntoView {
    let node = NodeRef::<Div>::new();
    let width = use_width(node);
    let plot = Memo::new(move |_| Some(Plot::new(&*player.replay.get()?, width.get()?)));
    let scrub = move |event: PointerEvent| {
        if let (Some(node), Some(plot), 1) = (node.get(), plot.get(), event.buttons()) {
            // Without the capture, a drag would end at the chart's edge.
            let _ = node.set_pointer_capture(event.pointer_id());
            player.scrub(plot.step_at(f64::from(event.client_x()) - node.get_bounding_client_rect().left()));
        }
    };
    let drag = move |event: PointerEvent| {
        if node.get().is_some_and(|node| node.has_pointer_capture(event.pointer_id())) {
            scrub(event);
        }
    };
    let followed = move || {
        let (plot, steps) = (plot.get()?, player.replay.get()?.steps_of(player.followed_row()?));
        Some(steps.into_iter().map(|step| format!("M{:.1} {TOP}V{BASE}", plot.middle(step))).collect::<String>())
    };
    view! {
        <div
            class="chart"
            node_ref=node
            role="slider"
            tabindex="0"
            aria-label="Step, on the chart of memory over the run"
            aria-valuemin="1"
            aria-valuemax=move || player.last_step() + 1
            aria-valuenow=move || player.step() + 1
            on:pointerdown=scrub
            on:pointermove=drag
        >
            <svg height=HEIGHT aria-hidden="true">
                <g>{move || Some(backdrop(&*player.replay.get()?, plot.get()?))}</g>
                <path class="followed-steps" d=followed />
                <g class="playhead" transform=move || plot.get().map(|plot| format!("translate({:.1})", plot.middle(player.step())))>
                    <path d=format!("M0 {TOP}V{BASE}") />
                    <circle cy=BASE r="5" />
                </g>
            </svg>
        </div>
    }
}

/// All that stays the same from step to step.
fn backdrop(replay: &Replay, plot: Plot) -> impl IntoView + use<> {
    let outline = &replay.outline;
    let layers =
        plot.layers(replay).into_iter().map(|(owner, path)| view! { <path class=owner_class(owner) d=path /> });
    let phases = outline.phases.iter().map(|span| {
        let (x, width) = (plot.x(span.steps.start), plot.x(span.steps.len()));
        let side = if matches!(
            span.phase,
            Phase::Probe | Phase::ProbeBucket(_) | Phase::Sort(Side::Left) | Phase::Merge | Phase::MergeGroups
        ) {
            "phase left"
        } else {
            "phase right"
        };
        view! {
            <g class=side transform=format!("translate({x:.1} {})", HEIGHT - PHASES_HEIGHT)>
                <rect width={width - 1f64.min(width / 4.0)} height=PHASES_HEIGHT rx="3" />
                <text x={width / 2.0} y="13">{phase_label(span.phase, replay, width)}</text>
            </g>
        }
    });
    let marks = plot.marks(&outline.landmarks).into_iter().rev().map(|(landmark, label_x)| {
        let name = <&str>::from(landmark.kind);
        view! {
            <g class=format!("mark {name}")>
                <path d=format!("M{:.1} {}l4-7h-8z", plot.middle(landmark.step), TOP - 3.0) />
                {label_x.map(|x| view! { <text x=x y="10">{name}</text> })}
            </g>
        }
    });
    let limit = outline.limit.as_ref().map(|limit| {
        let y = plot.y(limit.trips_at);
        // A failed run is at its highest at the end, which would hide the label.
        let (text_x, anchor) = if outline.has_failed() { (12.0, "start") } else { (plot.width - 12.0, "end") };
        let text_y = if y - TOP < 14.0 { y + 13.0 } else { y - 4.0 };
        view! {
            <g class="limit-line">
                <path d=format!("M0 {y:.1}H{}", plot.width) />
                <text x=text_x y=text_y text-anchor=anchor>{limit_label(limit)}</text>
            </g>
        }
    });
    (layers.collect_view(), phases.collect_view(), marks.collect_view(), limit)
}

fn limit_label(limit: &Limit) -> String {
    let effect = match limit.effect {
        LimitEffect::Spill => "spills",
        LimitEffect::Fail => "fails",
        LimitEffect::Truncate => "stops reading",
    };
    let counted = match limit.scope {
        LimitScope::QueryBytes => "",
        LimitScope::SortBytes => " in one sort",
        LimitScope::JoinBytes | LimitScope::JoinKeys => ", not counting buffers",
    };
    format!("{effect} at {}{counted}", units::bytes(limit.trips_at))
}
