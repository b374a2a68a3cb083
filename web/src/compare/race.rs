//! Several stages side by side on one clock. Each ends when its strategy did, and spreads its steps evenly up to then.

use std::sync::Arc;
use std::time::Duration;

use joinscope_trace::compare::{Comparison, Entry};
use joinscope_trace::protocol::{Reply, Request};
use joinscope_trace::{Replay, SortFew, units};
use leptos::prelude::*;

use super::state::Comparing;
use crate::player::Player;
use crate::stage::Stage;

const TICK: Duration = Duration::from_millis(80);
/// The clock goes from 0 to this, at which the slowest has finished.
const TICKS: u32 = 300;

#[component]
pub fn Race(comparing: Comparing, comparison: Arc<Comparison>) -> impl IntoView {
    let mut runners: Vec<_> = comparison
        .entries
        .iter()
        .filter_map(|entry| Some((entry.clone(), entry.finished()?.elapsed_ms.value)))
        .collect();
    if runners.len() < 2 {
        return view! { <p class="empty">"A race needs two strategies that finish."</p> }.into_any();
    }
    runners.sort_few_by(|a, b| a.1.total_cmp(&b.1));
    let entered = RwSignal::new(vec![0, runners.len() - 1]);
    let (tick, is_playing) = (RwSignal::new(0), RwSignal::new(true));
    let runners = StoredValue::new(runners);
    let longest_ms =
        Memo::new(move |_| entered.read().iter().map(|&index| runners.read_value()[index].1).fold(0.0, f64::max));
    // Divided first, so that the last tick is exactly the longest time.
    let clock_ms = Signal::derive(move || longest_ms.get() * (f64::from(tick.get()) / f64::from(TICKS)));
    let advance = move || {
        if is_playing.get_untracked()
            && comparing.session.is_in_sight.get_untracked()
            && comparing.activity.read_untracked().is_none()
        {
            tick.update(|tick| *tick = TICKS.min(*tick + 1));
            is_playing.set(tick.get_untracked() < TICKS);
        }
    };
    if let Ok(interval) = set_interval_with_handle(advance, TICK) {
        on_cleanup(move || interval.clear());
    }

    let tick_box = move |index: usize| {
        let toggle = move |_| {
            entered.update(|entered| {
                if entered.contains(&index) { entered.retain(|&each| each != index) } else { entered.push(index) }
            });
            tick.set(0);
        };
        view! { <label><input type="checkbox" prop:checked=move || entered.read().contains(&index) on:change=toggle />{runners.read_value()[index].0.name.clone()}</label> }
    };
    let toggle = move |_| {
        tick.update(|tick| *tick %= TICKS);
        is_playing.update(|playing| *playing = !*playing);
    };
    let scrub = move |event| {
        is_playing.set(false);
        tick.set(event_target_value(&event).parse().unwrap_or(0));
    };
    let kind = if comparison.estimated_rows.is_some() { "estimated" } else { "measured" };
    view! {
        <div class="ticks">{(0..runners.read_value().len()).map(tick_box).collect_view()}</div>
        <div class="race-clock slider">
            <button on:click=toggle>{move || if is_playing.get() { "Pause" } else { "Play" }}</button>
            <input type="range" aria-label="Race clock" max=TICKS prop:value=tick on:input=scrub />
            <b>{move || units::duration(clock_ms.get())}</b>
        </div>
        <p class="note">{format!("Each ends at its {kind} time. The steps up to then are evenly spaced.")}</p>
        <div class="race">
            <For each=move || entered.get() key=|index| *index let:index>
                {runners.with_value(|runners| lane(comparing, &runners[index].0, runners[index].1, clock_ms))}
            </For>
        </div>
    }
    .into_any()
}

fn lane(comparing: Comparing, entry: &Entry, elapsed_ms: f64, clock_ms: Signal<f64>) -> impl IntoView + use<> {
    let player = Player::with_move_ms(TICK.as_secs_f64() * 1000.0);
    comparing.ask(Request::Watch(entry.watch.clone()), move |reply| {
        if let Reply::Watched(watched) = reply {
            player.load(watched.trace.map(Replay::new), true);
        }
    });
    let share = Memo::new(move |_| (clock_ms.get() / elapsed_ms).min(1.0));
    Effect::new(move || player.seek((share.get() * player.last_step() as f64) as usize));
    view! {
        <section class="race-lane" aria-label=entry.name.clone()>
            <header>
                <b>{entry.name.clone()}</b>
                <progress aria-label="Progress" value=share></progress>
                <span class:match={move || share.get() >= 1.0}>{move || if share.get() >= 1.0 { format!("✓ {}", units::duration(elapsed_ms)) } else { "running".to_owned() }}</span>
            </header>
            <Show when=move || player.replay.read().is_some() fallback=|| view! { <p class="note">"No stage yet."</p> }>
                <Stage player />
            </Show>
        </section>
    }
}
