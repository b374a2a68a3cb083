//! The view that is chosen, and the tabs that choose it. The playground and the figures share them.

use joinscope_trace::figure::View;
use joinscope_trace::protocol::Text;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::advice::AdviceView;
use crate::compare::CompareView;
use crate::editor::SqlEditor;
use crate::plan::{PlanView, PlannerRemarks, StageOf};
use crate::result::ResultView;
use crate::scan::ScanStage;
use crate::scope::Scope;
use crate::stage::Stage;
use crate::status::{NothingToWatch, StatusOverlay};
use crate::tables::TablesView;

fn title(view: View) -> String {
    match view {
        View::Setup => "Set-up script".to_owned(),
        View::Tables => "My tables".to_owned(),
        other => format!("{other:?}"),
    }
}

#[component]
pub fn Tabs(scope: Scope, views: &'static [View]) -> impl IntoView {
    let tab = move |&tab: &View| {
        view! { <button aria-pressed=move || (scope.view.get() == tab).to_string() on:click=move |_| scope.view.set(tab)>{title(tab)}</button> }
    };
    view! { <div class="tabs"><div class="choice" role="group" aria-label="View">{views.iter().map(tab).collect_view()}</div></div> }
}

#[component]
pub fn Panel(
    scope: Scope,
    /// Leaves out the comparison's options, which a figure has among its own controls or not at all.
    #[prop(optional)]
    is_bare: bool,
    /// Shrinks the stage to the height that the panel is given.
    #[prop(into, optional)]
    fits: Signal<bool>,
) -> impl IntoView {
    let Scope { session, comparing, view: chosen, .. } = scope;
    let player = session.player;
    let show_step = move |step| {
        player.seek(step);
        chosen.set(View::Steps);
    };
    let show_strategy = move |watch| {
        session.open(watch);
        chosen.set(View::Steps);
    };
    let show_stage = move |stage| match stage {
        StageOf::Watchable(watchable) => {
            session.watch_join(watchable);
            chosen.set(View::Steps);
        }
        StageOf::Scans => chosen.set(View::Reads),
    };
    let shown = Memo::new(move |_| chosen.get());
    let other = move || {
        let content = match shown.get() {
            View::Steps | View::Setup => return None,
            View::Plan => view! { <PlanView session on_open=show_stage /> }.into_any(),
            View::Reads => view! { <ScanStage session /> }.into_any(),
            View::Compare => view! { <CompareView comparing is_bare on_open=show_strategy /> }.into_any(),
            View::Advice => view! { <AdviceView advising=scope.advising is_bare /> }.into_any(),
            View::Result => {
                view! { <ResultView session on_pick=(!is_bare).then(|| Callback::new(show_step)) /> }.into_any()
            }
            View::Tables => view! { <TablesView scope /> }.into_any(),
        };
        Some(view! { <div class="view" tabindex=is_bare.then_some(0)>{content}</div> })
    };
    // These two stay in the page while hidden: the stage for its rows' places, the editor for its history.
    view! {
        <div class="panel">
            <div class="view steps" hidden=move || shown.get() != View::Steps>
                <PlannerRemarks session on_open=move |()| chosen.set(View::Plan) />
                <Show when=move || player.replay.read().is_some() fallback=move || view! { <NothingToWatch session on_result=move |()| chosen.set(View::Result) /> }>
                    <Stage player fits />
                </Show>
            </div>
            {other}
            <Show when=move || !is_bare || shown.get() == View::Setup>
                <div class="view setup" hidden=move || shown.get() != View::Setup>
                    <SqlEditor session text=Text::Setup />
                    <div class="buttons">
                        <button class="primary" on:click=move |_| session.run_setup()>"Build the tables"</button>
                        <span class="note">"Any SELECT in the script moves to the query editor's menu."</span>
                    </div>
                </div>
            </Show>
            <StatusOverlay session />
        </div>
    }
}

/// Gives the player the keys that are its own.
pub fn press(scope: Scope, event: &KeyboardEvent) {
    if scope.view.get() == View::Steps && !belongs_to_a_control(event) && scope.session.player.press(&event.key()) {
        event.prevent_default();
    }
}

/// Fields use every key themselves, and buttons use the space bar.
fn belongs_to_a_control(event: &KeyboardEvent) -> bool {
    let controls = match event.key().as_str() {
        " " => "dialog, input, select, [role=textbox], button, summary",
        _ => "dialog, input:not([type=checkbox]), select, [role=textbox]",
    };
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let has_modifier = event.alt_key() || event.ctrl_key() || event.meta_key();
    has_modifier || target.is_some_and(|target| matches!(target.closest(controls), Ok(Some(_))))
}
