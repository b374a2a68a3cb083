use joinscope_trace::{Stats, units};
use leptos::prelude::*;

use crate::session::Session;
use crate::status::Notices;

#[component]
pub fn StatsCard(session: Session) -> impl IntoView {
    view! {
        <section class="card">
            <header><h2>"This run"</h2></header>
            <RunStats session />
            <Notices session />
        </section>
    }
}

#[component]
pub fn RunStats(session: Session) -> impl IntoView {
    move || {
        let run = session.run.get()?;
        let figures = run.watched.stats.iter().flat_map(|stats| figures(stats, run.watched.spilled_bytes));
        let figures = figures.map(|(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> });
        Some(view! { <dl class="stats">{figures.collect_view()}</dl> })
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
