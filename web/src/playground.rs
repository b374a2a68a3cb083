//! The whole playground: controls on one side, the stage and its timeline on the other.

use std::sync::Arc;

use joinscope_trace::figure::View;
use joinscope_trace::protocol::Text;
use leptos::ev::keydown;
use leptos::html::Div;
use leptos::prelude::*;
use strum::VariantArray;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::compare::EstimateCard;
use crate::controls::{AlgorithmCard, DataCard, QueryCard, StatsCard, VersionChoice};
use crate::panel::{Panel, Tabs, press};
use crate::plan::Rules;
use crate::pseudocode::Pseudocode;
use crate::saved::{Saved, SavedList, SavedNotices};
use crate::scope::Scope;
use crate::session::Run;
use crate::share::{Caption, Sharing, keep_in_history};
use crate::status::ScaleNote;
use crate::timeline::Timeline;

/// The playground as a page of its own. Only here are the URL, storage and the window's keys ours.
#[wasm_bindgen]
pub fn mount_playground() {
    leptos::mount::mount_to_body(|| {
        let scope = Scope::new();
        let saved = Saved::load(scope);
        keep_in_history(scope, move || saved.open_latest());
        window_event_listener(keydown, move |event| press(scope, &event));
        view! { <Playground scope is_page=true saved /> }
    });
}

#[component]
pub fn Playground(scope: Scope, is_page: bool, #[prop(optional)] saved: Option<Saved>) -> impl IntoView {
    let Scope { session, comparing, view: tab, fault, .. } = scope;
    let (player, viewer) = (session.player, NodeRef::<Div>::new());
    turn_to_what_matters(scope);
    // Inside another page, the heading and the landmarks are the host's.
    let role = (!is_page).then_some("none");
    view! {
        <header class="masthead" role=role>
            {is_page.then(|| view! { <h1><a href="./">"Joinscope"</a></h1><p>"See what a ClickHouse join does"</p> })}
            <span>"ClickHouse"</span>
            <VersionChoice session />
            <Sharing scope viewer />
        </header>
        {move || fault.get().map(|fault| view! { <p class="problem fault" role="alert">{fault}</p> })}
        {saved.map(|saved| view! { <SavedNotices saved /> })}
        <main role=role data-state=move || session.state_word()>
            <div class="viewer" node_ref=viewer>
                <section class="card screen">
                    <header>
                        <Tabs scope views=View::VARIANTS />
                        <ScaleNote session is_switch=true />
                    </header>
                    <Panel scope />
                </section>
                <Show when=move || tab.get() == View::Plan>
                    <Rules session />
                </Show>
                <Show when=move || player.replay.read().is_some() && tab.get() == View::Steps>
                    <div class="under-stage">
                        <Timeline player />
                        <Pseudocode player />
                    </div>
                </Show>
                <Caption scope />
                {saved.map(|saved| view! { <SavedList saved /> })}
            </div>
            <div class="controls">
                <QueryCard session />
                <AlgorithmCard session />
                <DataCard session on_choose=move |index| scope.open_dataset(index) />
                <StatsCard session />
                <Show when=move || !matches!(tab.get(), View::Compare | View::Advice)>
                    <EstimateCard comparing />
                </Show>
            </div>
        </main>
    }
}

/// Changes the tab when the one that is open has nothing to say about a run.
fn turn_to_what_matters(Scope { session, view: tab, .. }: Scope) {
    Effect::new(move || {
        let is_in_setup = session.problem.read().as_ref().is_some_and(|(problem, _)| problem.text == Text::Setup);
        // The way out of too large a script is offered on every tab.
        let has_offer = session.run.get_untracked().is_some_and(|run| run.watched.too_large.is_some());
        if is_in_setup && !has_offer && tab.get_untracked() != View::Tables {
            tab.set(View::Setup);
        }
    });
    Effect::new(move |before: Option<Option<Arc<Run>>>| {
        let run = session.run.get()?;
        let is_new_query = before
            .flatten()
            .is_some_and(|before| before.asked.setup == run.asked.setup && before.asked.query != run.asked.query);
        // EXPLAIN, DESCRIBE and SHOW have only their text to show.
        if run.watched.result.is_some() && run.watched.plan.is_none() {
            tab.set(View::Result);
        } else if is_new_query
            && tab.get_untracked() == View::Setup
            && run.watched.problem.is_none()
            && !run.asked.query.is_empty()
        {
            tab.set(View::Steps);
        }
        Some(run)
    });
}
