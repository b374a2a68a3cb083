//! Draws a [`Picture`] as one lasting element per shape. CSS transitions do the moving.

use joinscope_trace::RowId;
use leptos::html::Div;
use leptos::prelude::*;

use super::follow::{self, FollowedRow};
use super::geometry::Rect;
use super::picture::{Content, Picture, Shape, ShapeId};
use crate::measure::use_size;
use crate::player::Player;

#[component]
pub fn Canvas(player: Player, fits: Signal<bool>) -> impl IntoView {
    let node = NodeRef::<Div>::new();
    let size = use_size(node);
    let zoom = Memo::new(move |_| match (player.replay.get(), size.get()) {
        (Some(replay), Some(size)) if fits.get() => super::fitting_zoom(&replay, size),
        _ => 1.0,
    });
    let width = Memo::new(move |_| size.get().map(|(width, _)| width / zoom.get()));
    let picture = Memo::new(move |_| match (player.frame.get(), width.get()) {
        (Some(frame), Some(width)) => super::draw(&frame.replay, &frame.scene, width),
        _ => Picture::default(),
    });
    let shape_ids = Memo::new(move |_| picture.read().shapes.keys().copied().collect::<Vec<_>>());
    let row_count = Memo::new(move |_| picture.read().rows.len());
    let move_ms = Memo::new(move |_| player.move_ms().round());
    view! {
        <div class="room" node_ref=node><div
            class="canvas"
            style:zoom=move || zoom.get().to_string()
            role="group"
            tabindex=move || (row_count.get() > 0).then_some(0)
            aria-label=move || {
                let is_grouping = player.replay.get().is_some_and(|replay| replay.trace.grouping.is_some());
                format!("The {}. The up and down arrows choose a row to follow.", if is_grouping { "GROUP BY" } else { "join" })
            }
            style:height=move || format!("{}px", picture.read().height)
            style=("--move", move || format!("{}ms", move_ms.get()))
            on:keydown=move |event| follow::press(player, &event)
            on:blur=move |_| player.hovered_row.set(None)
        >
            <For each=move || shape_ids.get() key=|&id| id let:id>
                {element(player, id, move || picture.read().shapes.get(&id).cloned())}
            </For>
            <For each=move || 0..row_count.get() key=|&row| row let:row>
                {element(player, ("row", row as u64), move || picture.read().rows.get(row).cloned().flatten())}
            </For>
            <FollowedRow player />
        </div></div>
    }
}

fn element(player: Player, id: ShapeId, current: impl Fn() -> Option<Shape> + Send + Sync + 'static) -> impl IntoView {
    let shape = Memo::new(move |last: Option<&Shape>| {
        current().unwrap_or_else(|| {
            let mut faded = last.cloned().unwrap_or_default();
            if !faded.classes.contains(&"gone") {
                faded.class("gone");
            }
            faded
        })
    });
    let content = Memo::new(move |_| shape.read().content.clone());
    let row = move || -> Option<RowId> { shape.read().rows.into_iter().flatten().next() };
    let class = move || {
        let shape = shape.read();
        format!("shape {} {} {}", id.0, shape.classes.join(" "), follow::class(player, shape.rows))
    };
    let style = move || {
        let Rect { x, y, width, height } = shape.read().rect;
        format!("transform:translate({x:.1}px,{y:.1}px);width:{width:.1}px;height:{height:.1}px")
    };
    view! {
        <div
            class=class
            prop:style=style
            data-index=id.1
            on:pointerenter=move |_| player.hovered_row.set(row())
            on:pointerleave=move |_| player.hovered_row.set(None)
            on:click=move |_| player.pinned_row.update(|pinned| *pinned = row().filter(|&row| Some(row) != *pinned))
        >
            {move || content_view(player, content.get())}
        </div>
    }
}

/// A screen reader gets the headings and the links. Loose keys would mean nothing to it without their positions.
fn content_view(player: Player, content: Content) -> AnyView {
    match content {
        Content::Empty => ().into_any(),
        Content::Text(text) => view! { <span aria-hidden="true">{text}</span> }.into_any(),
        Content::Key(key, size) => {
            view! { <span aria-hidden="true" prop:style=format!("font-size:{size:.1}px")>{key}</span> }.into_any()
        }
        Content::Heading(title, note) => view! { <b>{title}</b>" "<span>{note}</span> }.into_any(),
        Content::Path(path) => view! { <svg aria-hidden="true"><path d=path /></svg> }.into_any(),
        Content::Link(text, step) => {
            let title = format!("Go to step {}, which made this row", step + 1);
            view! { <button title=title on:click=move |_| player.seek(step)>{text}</button> }.into_any()
        }
    }
}
