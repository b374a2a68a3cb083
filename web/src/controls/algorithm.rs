use joinscope_trace::protocol::{Refusal, Watch};
use joinscope_trace::{Algorithm, Event, LaneEvent, Step, Trace, Version, units};
use leptos::prelude::*;
use strum::VariantArray;

use super::Choice;
use super::slider::Slider;
use super::stops::Quantity;
use crate::session::Session;

#[component]
pub fn AlgorithmCard(session: Session) -> impl IntoView {
    view! {
        <section class="card">
            <AlgorithmChoice session />
            <MemorySlider session />
            <Settings session />
        </section>
    }
}

#[component]
pub fn AlgorithmChoice(session: Session) -> impl IntoView {
    view! {
        <Show when=move || session.run.get().is_some_and(|run| run.watched.is_grouping) fallback=move || view! { <AlgorithmPicker session /> }>
            <ThreadPicker session />
        </Show>
    }
}

#[component]
pub fn MemorySlider(session: Session) -> impl IntoView {
    view! {
        <Slider
            label="Memory limit"
            quantity=Quantity::Limit
            range=Signal::derive(move || session.scale.get().budget_range_bytes())
            value=Signal::derive(move || session.watch.read().budget_bytes)
            on_change=move |bytes| session.set_budget(bytes)
        />
    }
}

#[component]
pub fn VersionChoice(session: Session) -> impl IntoView {
    view! {
        <Choice
            label="ClickHouse version"
            options=Version::VARIANTS
            chosen=Signal::derive(move || Some(session.watch.read().version))
            on_choose=move |version| session.change(|watch| watch.version = version)
        />
    }
}

/// What the controls came to.
#[component]
pub fn Settings(session: Session) -> impl IntoView {
    let settings = move || {
        let run = session.run.get()?;
        let replay = session.player.replay.get();
        // Without these two, the controls and the stage would seem to disagree.
        let instead = replay
            .as_ref()
            .and_then(|replay| what_runs_instead(&run.asked, &replay.trace))
            .map(|remark| format!("\n-- {remark}"));
        let halved =
            replay.and_then(|replay| replay.outline.limit.clone()).filter(|limit| limit.trips_at != limit.value);
        let halved = halved.map(|limit| format!("\n-- spills at half of its limit: {}", units::bytes(limit.trips_at)));
        let keyword = match (run.watched.settings.is_empty(), run.watched.is_grouping) {
            (false, _) => view! { <span class="sql-keyword">"SETTINGS "</span> }.into_any(),
            (true, true) => "-- each thread fills its own table\n-- past the limit, tables spill to disk".into_any(),
            (true, false) => return None,
        };
        Some(view! { {keyword}{run.watched.settings.join(",\n  ")}{instead}{halved} })
    };
    view! { <pre class="settings">{settings}</pre> }
}

fn what_runs_instead(asked: &Watch, trace: &Trace) -> Option<String> {
    let is_laid_out_in_parallel =
        |step: &Step| matches!(step.event, Event::Lanes(LaneEvent::LayoutChosen { parallel: true, forced: false, .. }));
    if let Some(grouping) = &trace.grouping {
        return match asked.threads {
            _ if u64::from(grouping.lanes) < grouping.threads.min(2) => {
                Some("this input comes in one stream".to_owned())
            }
            Some(threads) if threads != grouping.threads => {
                Some(format!("the query's own SETTINGS win: {}", grouping.threads))
            }
            _ => None,
        };
    }
    Some(match trace.join.algorithm {
        Algorithm::Set => "IN builds a set, whatever is chosen".to_owned(),
        Algorithm::NestedLoop => "with no equality, it is a nested loop".to_owned(),
        _ if trace.steps.iter().take(3).any(is_laid_out_in_parallel) => {
            "the planner chose the parallel layout".to_owned()
        }
        running if asked.algorithm.is_none_or(|chosen| chosen == running) => return None,
        running if asked.query.contains("join_algorithm") => format!("the query's own SETTINGS win: {running}"),
        running => format!("ClickHouse runs this one as {running}"),
    })
}

/// Takes the place of the algorithms, which have no say in a GROUP BY.
#[component]
fn ThreadPicker(session: Session) -> impl IntoView {
    let running = move || Some(session.player.replay.get()?.trace.grouping.as_ref()?.threads);
    view! {
        <header class="threads" role="none">
            <h2>"Threads"</h2>
            <Choice
                label="Threads"
                options=&[1, 2, 4, 8]
                chosen=Signal::derive(move || session.watch.read().threads.or_else(running))
                on_choose=move |threads: u64| session.change(|watch| watch.threads = Some(threads))
            />
        </header>
    }
}

/// A refused algorithm is greyed out but can still be pressed, which is how a finger or a keyboard asks why.
#[component]
fn AlgorithmPicker(session: Session) -> impl IntoView {
    let reason_against = move |algorithm| {
        let run = session.run.get()?;
        let Refusal { error, reason, .. } =
            run.watched.refusals.iter().find(|refusal| refusal.algorithm == algorithm)?;
        Some(error.as_ref().map_or_else(|| format!("{reason}."), |error| format!("{reason} ({error}).")))
    };
    let asked_about = RwSignal::new(None);
    let button = move |algorithm: Algorithm| {
        let choose = move |_| {
            asked_about.set(reason_against(algorithm).map(|_| algorithm));
            if asked_about.get_untracked().is_none() {
                session.set_algorithm(algorithm);
            }
        };
        view! {
            <button
                aria-pressed=move || (session.watch.read().algorithm == Some(algorithm)).to_string()
                aria-disabled=move || reason_against(algorithm).map(|_| "true")
                title=move || reason_against(algorithm)
                on:click=choose
            >
                {algorithm.to_string()}
            </button>
        }
    };
    let explanation =
        move || asked_about.get().and_then(reason_against).map(|reason| view! { <p class="notice">{reason}</p> });
    view! {
        <header class="algorithms" role="none">
            <div class="choice" role="group" aria-label="Algorithm">
                <h2>"Algorithm"</h2>
                {Algorithm::CHOICES.map(button)}
            </div>
            <div role="status">{explanation}</div>
        </header>
    }
}
