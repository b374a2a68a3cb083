//! What the query on the stage would cost on real ClickHouse. It is worked out only while the card is open.

use joinscope_trace::compare::{Compare, Contest, Entry};
use joinscope_trace::estimate::Figure;
use joinscope_trace::protocol::{Reply, Request};
use joinscope_trace::units;
use leptos::prelude::*;

use super::options::ScaleSliders;
use super::state::Comparing;

#[component]
pub fn EstimateCard(comparing: Comparing) -> impl IntoView {
    let (session, is_open, entry) = (comparing.session, RwSignal::new(false), RwSignal::new(None));
    Effect::new(move || {
        if let Some(run) = session.run.get().filter(|_| is_open.get() && session.is_idle()) {
            let request =
                Compare { watch: run.asked.clone(), contest: Contest::Alone, scale: Some(comparing.scale.get()) };
            comparing.ask(Request::Compare(request), move |reply| {
                if let Reply::Compared(mut comparison) = reply {
                    entry.set(comparison.entries.pop());
                }
            });
        }
    });
    view! {
        <details class="card estimate" aria-busy=move || comparing.activity.read().is_some().to_string() on:toggle=move |_| is_open.update(|open| *open = !*open)>
            <summary><h2>{move || format!("On ClickHouse {}, at scale", session.watch.read().version)}</h2></summary>
            <Show when=move || is_open.get()>
                <ScaleSliders comparing />
                {move || entry.get().map_or_else(|| view! { <p class="note">"Estimating…"</p> }.into_any(), figures)}
            </Show>
        </details>
    }
}

fn figures(entry: Entry) -> AnyView {
    let figure = |name: &str, figure: Figure, write: fn(f64) -> String| {
        let range = format!("{name}, estimated: {} to {}", write(figure.low), write(figure.high));
        view! { <div><dt>{range}</dt><dd>{format!("≈ {}", write(figure.value))}</dd></div> }
    };
    let memory = entry.cost.map(|cost| figure("peak memory", cost.peak_bytes, |bytes| units::bytes(bytes as u64)));
    let time = entry.finished().map(|cost| figure("time", cost.elapsed_ms, units::duration));
    let spill = entry
        .finished()
        .filter(|cost| cost.spilled_bytes > 0)
        .map(|cost| format!("It spills about {}: {}.", units::bytes(cost.spilled_bytes), entry.note));
    view! {
        <dl class="stats">{memory}{time}</dl>
        {entry.failure.map(|failure| view! { <p class="problem"><b>{failure.error}</b>" "{failure.message}</p> })}
        {spill.into_iter().chain(entry.caveats).map(|note| view! { <p class="notice">{note}</p> }).collect_view()}
    }
    .into_any()
}
