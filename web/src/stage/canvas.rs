//! The stage's place on the page: its size, and what the pointer and the keys do on it.

use joinscope_trace::RowId;
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::elements::{Elements, number_at};
use super::follow::{self, FollowedRow};
use super::picture::Picture;
use crate::measure::use_size;
use crate::player::Player;

#[component]
pub fn Canvas(player: Player, fits: Signal<bool>) -> impl IntoView {
    let (room, shapes) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let size = use_size(room);
    let zoom = Memo::new(move |_| match (player.replay.get(), size.get()) {
        (Some(replay), Some(size)) if fits.get() => super::fitting_zoom(&replay, size),
        _ => 1.0,
    });
    let width = Memo::new(move |_| size.get().map(|(width, _)| width / zoom.get()));
    let picture = Memo::new(move |_| match (player.frame.get(), width.get()) {
        (Some(frame), Some(width)) => super::draw(&frame.replay, &frame.scene, width),
        _ => Picture::default(),
    });
    let height = Memo::new(move |_| picture.read().height);
    let move_ms = Memo::new(move |_| player.move_ms().round());
    let elements = StoredValue::new_local(Elements::default());
    Effect::new(move || {
        if let (Some(parent), Some(replay)) = (shapes.get(), player.replay.get()) {
            let followed = player.followed_row();
            elements.write_value().show(&parent, &picture.read(), &|rows| follow::class(&replay, followed, rows));
        }
    });

    // A dot in a crowd has no element of its own.
    let row_at = move |event: &MouseEvent| {
        number_at(event, "data-row")
            .or_else(|| {
                let origin = shapes.get()?.get_bounding_client_rect();
                let [x, y] = [f64::from(event.client_x()) - origin.x(), f64::from(event.client_y()) - origin.y()]
                    .map(|at| at / zoom.get());
                picture
                    .read()
                    .rows
                    .iter()
                    .position(|row| row.as_ref().is_some_and(|row| row.is_dot() && row.rect.contains(x, y)))
            })
            .map(|row| row as RowId)
    };
    let hover = move |row| {
        if player.hovered_row.get() != row {
            player.hovered_row.set(row);
        }
    };
    let click = move |event: MouseEvent| {
        number_at(&event, "data-step").into_iter().for_each(|step| player.seek(step));
        let row = row_at(&event);
        player.pinned_row.update(|pinned| *pinned = row.filter(|&row| Some(row) != *pinned));
    };
    view! {
        <div class="room" node_ref=room>
            <div
                class="canvas"
                role="group"
                tabindex=move || player.replay.get().is_some_and(|replay| !replay.trace.rows.is_empty()).then_some(0)
                aria-label=move || {
                    let is_grouping = player.replay.get().is_some_and(|replay| replay.trace.grouping.is_some());
                    format!("The {}. The up and down arrows choose a row to follow.", if is_grouping { "GROUP BY" } else { "join" })
                }
                style:zoom=move || zoom.get().to_string()
                style:height=move || format!("{}px", height.get())
                style=("--move", move || format!("{}ms", move_ms.get()))
                on:keydown=move |event| follow::press(player, &event)
                on:blur=move |_| hover(None)
                on:pointermove=move |event| hover(row_at(&event))
                on:pointerleave=move |_| hover(None)
                on:click=click
            >
                <div node_ref=shapes></div>
                <FollowedRow player />
            </div>
        </div>
    }
}
