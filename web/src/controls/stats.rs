use joinscope_trace::{Stats, units};
use leptos::prelude::*;

use crate::session::Session;

#[component]
pub fn StatsCard(session: Session) -> impl IntoView {
    let content = move || {
        let run = session.run.get()?;
        let figures = run.watched.stats.iter().flat_map(|stats| figures(stats, run.watched.spilled_bytes)).map(
            |(name, value)| {
                view! { <div><dt>{name}</dt><dd>{value}</dd></div> }
            },
        );
        let notes = session.budget_note.get().into_iter().chain(run.watched.notices.iter().cloned());
        Some(view! {
            <dl class="stats">{figures.collect_view()}</dl>
            {notes.map(|note| view! { <p class="notice">{note}</p> }).collect_view()}
        })
    };
    view! {
        <section class="card">
            <header><h2>"This run"</h2></header>
            {content}
        </section>
    }
}

fn figures(stats: &Stats, spilled_bytes: u64) -> [(String, String); 4] {
    [
        ("peak memory, counted", units::bytes(stats.peak_bytes)),
        ("time, measured here", units::duration(stats.elapsed_ms)),
        ("spilled to disk, counted", units::bytes(spilled_bytes)),
        (&format!("read, counted: {}", units::count_of(stats.rows_read, "row")), units::bytes(stats.bytes_read)),
    ]
    .map(|(name, value)| (name.to_owned(), value))
}
