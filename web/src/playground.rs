//! The whole page: controls on one side, the stage and its timeline on the other.

use std::sync::Arc;

use joinscope_trace::Version;
use joinscope_trace::protocol::Text;
use leptos::ev::{KeyboardEvent, beforeunload, keydown};
use leptos::prelude::*;
use strum::{Display, VariantArray};
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::compare::{CompareView, Comparing, EstimateCard};
use crate::controls::{AlgorithmCard, Choice, DataCard, QueryCard, StatsCard};
use crate::editor::SqlEditor;
use crate::plan::{PlanView, PlannerRemarks, Pointed, Rules, StageOf};
use crate::pseudocode::Pseudocode;
use crate::result::ResultView;
use crate::scan::ScanStage;
use crate::session::{DATASETS, Run, Session, Status};
use crate::stage::Stage;
use crate::status::{NothingToWatch, ScaleNote, StatusOverlay};
use crate::timeline::Timeline;

#[derive(Clone, Copy, PartialEq, Eq, Display, VariantArray)]
enum Tab {
    Steps,
    Plan,
    Reads,
    Compare,
    Result,
    #[strum(to_string = "Set-up script")]
    Setup,
}

#[component]
pub fn Playground() -> impl IntoView {
    let session = Session::new();
    let player = session.player;
    provide_context(Pointed::default());
    session.open_dataset(0);

    let comparing = Comparing::new(session);
    let tab = RwSignal::new(Tab::Steps);
    Effect::new(move || match (DATASETS[session.dataset.get()].script, tab.get_untracked()) {
        ("", _) => tab.set(Tab::Setup),
        (_, Tab::Setup) => tab.set(Tab::Steps),
        _ => {}
    });
    Effect::new(move || {
        if session.problem.read().as_ref().is_some_and(|(problem, _)| problem.text == Text::Setup) {
            tab.set(Tab::Setup);
        }
    });
    Effect::new(move |before: Option<Option<Arc<Run>>>| {
        let run = session.run.get()?;
        let is_new_query = before
            .flatten()
            .is_some_and(|before| before.asked.setup == run.asked.setup && before.asked.query != run.asked.query);
        // EXPLAIN, DESCRIBE and SHOW have only their text to show.
        if run.watched.result.is_some() && run.watched.plan.is_none() {
            tab.set(Tab::Result);
        } else if is_new_query
            && tab.get_untracked() == Tab::Setup
            && run.watched.problem.is_none()
            && !run.asked.query.is_empty()
        {
            tab.set(Tab::Steps);
        }
        Some(run)
    });
    let keys = window_event_listener(keydown, move |event| {
        if tab.get() == Tab::Steps && !belongs_to_a_control(&event) && player.press(&event.key()) {
            event.prevent_default();
        }
    });
    let leaving = window_event_listener(beforeunload, move |event| {
        if session.has_edits() {
            event.prevent_default();
        }
    });
    on_cleanup(move || [keys, leaving].into_iter().for_each(WindowListenerHandle::remove));

    let state = move || match *session.status.read() {
        Status::Idle => "ready",
        Status::Working(_) => "working",
        Status::Stopped(_) => "stopped",
    };
    let has_replay = move || player.replay.read().is_some();
    let show_step = move |step| {
        player.seek(step);
        tab.set(Tab::Steps);
    };
    let show_strategy = move |watch| {
        session.open(watch);
        tab.set(Tab::Steps);
    };
    let show_stage = move |stage| match stage {
        StageOf::Watchable(watchable) => {
            session.watch_join(watchable);
            tab.set(Tab::Steps);
        }
        StageOf::Scans => tab.set(Tab::Reads),
    };
    view! {
        <header class="masthead">
            <h1>"Joinscope"</h1>
            <p>"See what a ClickHouse join does"</p>
            <span>"ClickHouse"</span>
            <Choice
                label="ClickHouse version"
                options=Version::VARIANTS
                chosen=Signal::derive(move || Some(session.watch.read().version))
                on_choose=move |version| session.change(|watch| watch.version = version)
            />
        </header>
        <main data-state=state>
            <div class="viewer">
                <section class="card screen">
                    <header>
                        <Choice
                            label="View"
                            options=Tab::VARIANTS
                            chosen=Signal::derive(move || Some(tab.get()))
                            on_choose=move |chosen| tab.set(chosen)
                        />
                        <ScaleNote session />
                    </header>
                    <div class="panel">
                        <div hidden=move || tab.get() != Tab::Steps>
                            <PlannerRemarks session on_open=move |()| tab.set(Tab::Plan) />
                            <Show when=has_replay fallback=move || view! { <NothingToWatch session /> }>
                                <Stage player />
                            </Show>
                        </div>
                        <Show when=move || tab.get() == Tab::Plan>
                            <PlanView session on_open=show_stage />
                        </Show>
                        <Show when=move || tab.get() == Tab::Reads>
                            <ScanStage session />
                        </Show>
                        <Show when=move || tab.get() == Tab::Compare>
                            <CompareView comparing on_open=show_strategy />
                        </Show>
                        <Show when=move || tab.get() == Tab::Result>
                            <ResultView session on_pick=show_step />
                        </Show>
                        <div class="setup" hidden=move || tab.get() != Tab::Setup>
                            <SqlEditor session text=Text::Setup />
                            <div class="buttons">
                                <button class="primary" on:click=move |_| session.run_setup()>"Build the tables"</button>
                                <span class="note">"Any SELECT in the script moves to the query editor's menu."</span>
                            </div>
                        </div>
                        <StatusOverlay session />
                    </div>
                </section>
                <Show when=move || tab.get() == Tab::Plan>
                    <Rules session />
                </Show>
                <Show when=move || has_replay() && tab.get() == Tab::Steps>
                    <div class="under-stage">
                        <Timeline player />
                        <Pseudocode player />
                    </div>
                </Show>
            </div>
            <div class="controls">
                <QueryCard session />
                <AlgorithmCard session />
                <DataCard session />
                <StatsCard session />
                <Show when=move || tab.get() != Tab::Compare>
                    <EstimateCard comparing />
                </Show>
            </div>
        </main>
    }
}

/// Fields use every key themselves, and buttons use the space bar.
fn belongs_to_a_control(event: &KeyboardEvent) -> bool {
    let controls = match event.key().as_str() {
        " " => "input, select, [role=textbox], button, summary",
        _ => "input:not([type=checkbox]), select, [role=textbox]",
    };
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let has_modifier = event.alt_key() || event.ctrl_key() || event.meta_key();
    has_modifier || target.is_some_and(|target| matches!(target.closest(controls), Ok(Some(_))))
}
