use joinscope_trace::units;
use leptos::prelude::*;

use crate::controls::Menu;
use crate::player::Player;

const SPEEDS: [f64; 7] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 128.0];

// Drawn, because the characters for these turn into emoji on some systems.
const START: &str = "M2 2h2v10H2zM12 2v10L4 7z";
const BACK: &str = "M9.5 1.5 4 7l5.5 5.5 1.4-1.4L6.8 7l4.1-4.1z";
const FORWARD: &str = "M4.5 1.5 10 7l-5.5 5.5-1.4-1.4L7.2 7 3.1 2.9z";
const PLAY: &str = "M3 1.5v11L12.5 7z";
const PAUSE: &str = "M3 2h3v10H3zM8 2h3v10H8z";
const SKIP: &str = "M10 2h2v10h-2zM2 2v10l8-5z";

#[component]
pub fn Transport(player: Player) -> impl IntoView {
    let landmark = Memo::new(move |_| player.replay.get()?.outline.next_landmark(player.step()));
    let landmark_label =
        move || landmark.get().map_or("To the end".to_owned(), |next| format!("Next {}", <&str>::from(next.kind)));
    let position = move || {
        format!("step {} of {}", units::count(player.step() as u64 + 1), units::count(player.last_step() as u64 + 1))
    };
    view! {
        <div class="transport">
            <button aria-label="To the start" title="Home" on:click=move |_| player.seek(0)>{icon(START)}</button>
            <button aria-label="Step back" title="Left arrow" on:click=move |_| player.seek_by(-1)>{icon(BACK)}</button>
            <button class="primary play" title="Space" on:click=move |_| player.toggle()>
                {move || if player.playing.get() { (icon(PAUSE), "Pause") } else { (icon(PLAY), "Play") }}
            </button>
            <button aria-label="Step forward" title="Right arrow" on:click=move |_| player.seek_by(1)>{icon(FORWARD)}</button>
            <button class="skip" on:click=move |_| player.seek(landmark.get().map_or(usize::MAX, |next| next.step))>
                {landmark_label}{icon(SKIP)}
            </button>
            <Menu
                label="Speed"
                options=SPEEDS.map(|speed| format!("{speed}×")).to_vec()
                chosen=Signal::derive(move || SPEEDS.iter().position(|&speed| speed == player.speed.get()))
                otherwise="speed"
                on_choose=move |index: usize| player.speed.set(SPEEDS[index])
            />
            <span class="note">{position}</span>
        </div>
    }
}

fn icon(path: &'static str) -> impl IntoView {
    view! { <svg viewBox="0 0 14 14" aria-hidden="true"><path d=path /></svg> }
}
