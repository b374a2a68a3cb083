//! What the page says about a run, as opposed to what the run did.

use joinscope_trace::units;
use leptos::prelude::*;

use crate::session::{Session, Status};

/// Progress and a way to cancel, or why the last request came to nothing. It lies over whatever is out of date.
#[component]
pub fn StatusOverlay(session: Session) -> impl IntoView {
    let progress = Memo::new(move |_| match session.status.get() {
        Status::Working(progress) => Some(progress),
        _ => None,
    });
    let amount = move || progress.get().filter(|progress| progress.rows_total > 0);
    let stopped = move || {
        let Status::Stopped(reason) = session.status.get() else { return None };
        Some(view! {
            <div class="overlay">
                <div class="card" role="alert">
                    <p>{reason}</p>
                    <button on:click=move |_| session.retry()>"Run again"</button>
                </div>
            </div>
        })
    };
    let too_large = move || {
        let run = session.run.get().filter(|_| session.is_idle())?;
        let (offer, problem) = run.watched.too_large.as_ref().zip(run.watched.problem.as_ref())?;
        Some(view! {
            <div class="overlay">
                <div class="card" role="alert">
                    <p>{format!("{}.", problem.message)}</p>
                    <button class="primary" on:click=move |_| session.scale_down()>"Scale it down"</button>
                    <p class="note">{format!("That changes {}.", offer.changes.join("; "))}</p>
                </div>
            </div>
        })
    };
    view! {
        <Show when=move || progress.read().is_some()>
            <div class="overlay working">
                <div class="card">
                    <p role="status">{move || progress.get().map(|progress| progress.activity + "…")}</p>
                    <progress
                        aria-label="Progress"
                        value=move || amount().map(|progress| progress.rows_read as f64 / progress.rows_total as f64)
                    ></progress>
                    <p class="note">
                        {move || {
                            amount().map(|progress| {
                                format!("{} of {}", units::count(progress.rows_read), units::count_of(progress.rows_total, "row"))
                            })
                        }}
                    </p>
                    <button on:click=move |_| session.cancel()>"Cancel"</button>
                </div>
            </div>
        </Show>
        {stopped}
        {too_large}
    }
}

/// Says when ClickHouse's sizes are shrunk, and how. As a switch, it offers the real ones.
#[component]
pub fn ScaleNote(session: Session, #[prop(optional)] is_switch: bool) -> impl IntoView {
    let can_scale_down = move || session.run.get().is_some_and(|run| run.watched.can_scale_down);
    let changes = Memo::new(move |_| session.run.get().map(|run| run.watched.scaled_down.clone()).unwrap_or_default());
    view! {
        <Show when=can_scale_down>
            <div class="scale-note">
                <Show when=move || !changes.read().is_empty()>
                    <details>
                        <summary>"Scaled down"<span>": "{move || changes.read().first().cloned()}</span></summary>
                        <ul class="card">
                            {move || changes.get().into_iter().map(|change| view! { <li>{change}</li> }).collect_view()}
                        </ul>
                    </details>
                </Show>
                <label hidden=!is_switch>
                    <input
                        type="checkbox"
                        prop:checked=move || session.watch.read().real_sizes
                        on:change=move |event| session.change(|watch| watch.real_sizes = event_target_checked(&event))
                    />
                    "Real sizes"
                </label>
            </div>
        </Show>
    }
}

/// Where a run may differ from ClickHouse's, or from what the reader set.
#[component]
pub fn Notices(session: Session) -> impl IntoView {
    move || {
        let of_run = session.run.get().map(|run| run.watched.notices.clone()).unwrap_or_default();
        session
            .budget_note
            .get()
            .into_iter()
            .chain(of_run)
            .map(|note| view! { <p class="notice">{note}</p> })
            .collect_view()
    }
}

/// Stands in for the stage when there is no join to show.
#[component]
pub fn NothingToWatch(session: Session, #[prop(into)] on_result: Callback<()>) -> impl IntoView {
    let reason = move || {
        let run = session.run.get()?;
        Some(match &run.watched.problem {
            _ if run.asked.query.trim().is_empty() => {
                "Make some tables in the set-up script, then write a query that joins them.".into()
            }
            _ if run.watched.too_large.is_some() => return None,
            Some(problem) => format!("No join started, because of this error: {}", problem.message),
            None => "This query has no join to watch, and no GROUP BY.".into(),
        })
    };
    let has_rows = move || session.run.get().is_some_and(|run| run.watched.result.is_some());
    view! {
        <p class="empty">
            {reason}" "
            <Show when=has_rows><button class="link" on:click=move |_| on_result.run(())>"See its rows"</button></Show>
        </p>
    }
}
