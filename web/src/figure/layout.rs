//! One view, with the controls that the author chose around it.

use joinscope_trace::figure::{Control, Controls, Start, Subject, View};
use joinscope_trace::protocol::Text;
use leptos::prelude::*;

use super::Asked;
use crate::compare::Size;
use crate::controls::{AlgorithmChoice, MemorySlider, Parameters, RunButtons, RunStats, Settings, VersionChoice};
use crate::editor::{ProblemNote, SqlEditor};
use crate::loader::loader;
use crate::panel::{Panel, Tabs, press};
use crate::pseudocode::Pseudocode;
use crate::scope::Scope;
use crate::status::{Notices, ScaleNote};
use crate::timeline::{Chart, Legend, Transport};

const TABS: &[View] = &[View::Steps, View::Plan, View::Reads, View::Compare, View::Result];

#[component]
pub(super) fn Layout(scope: Scope, asked: RwSignal<Option<Asked>>, has_fixed_height: RwSignal<bool>) -> impl IntoView {
    let Scope { session, comparing, view: shown, .. } = scope;
    let player = session.player;
    // A reader who follows a row of a comparison or a step of a plan needs that view's controls too.
    let has_strayed = move || asked.read().as_ref().is_some_and(|asked| asked.figure.view != shown.get());
    let controls = Memo::new(move |_| {
        let mut controls = asked.read().as_ref().map(|asked| asked.figure.controls.clone()).unwrap_or_default();
        let usual = Controls::usual(shown.get()).shown.into_iter();
        controls.shown.extend(usual.filter(|&control| has_strayed() && control != Control::Link));
        controls
    });
    let has = move |control| controls.read().has(control);
    let has_on_stage = move |control| has(control) && shown.get() == View::Steps && player.replay.read().is_some();
    let go_back = move |_| {
        if let Some(Asked { source, figure }) = asked.get_untracked() {
            scope.open(source, figure);
        }
    };
    let is_of_both_versions = move || shown.get() == View::Compare && comparing.subject.get() == Subject::Versions;
    let is_estimate = move || shown.get() == View::Compare && comparing.is_estimated.get();
    view! {
        <div class="figure" tabindex="-1" data-state=move || session.state_word() on:keydown=move |event| press(scope, &event)>
            <Show when=move || has(Control::Views)><Tabs scope views=TABS /></Show>
            <Show when=move || has(Control::Sql)>
                <SqlEditor session text=Text::Query />
                <RunButtons session />
            </Show>
            <Panel scope is_bare=true fits=has_fixed_height />
            <ProblemNote session text=Text::Setup />
            <Show when=move || shown.get() != View::Compare>
                <Show when=move || !has(Control::Sql)><ProblemNote session text=Text::Query /></Show>
                <Notices session />
            </Show>
            <Show when=move || [Control::Transport, Control::Chart, Control::Code].into_iter().any(has_on_stage)>
                <div class="under-stage">
                    <div class="timeline">
                        <Show when=move || has(Control::Transport)><Transport player /></Show>
                        <Show when=move || has(Control::Chart)><Chart player /><Legend player /></Show>
                    </div>
                    <Show when=move || has(Control::Code)><Pseudocode player /></Show>
                </div>
            </Show>
            <Show when=move || has(Control::Algorithm)><AlgorithmChoice session /></Show>
            <div class="sliders">
                <Show when=move || has(Control::Memory)><MemorySlider session /></Show>
                <Parameters session is_shown=move |param: String| controls.read().has_slider(&param) />
            </div>
            <Show when=move || has(Control::Memory)><Settings session /></Show>
            <Show when=move || has(Control::Size) && shown.get() == View::Compare>
                <div class="sliders size"><Size comparing /></div>
            </Show>
            <Show when=move || has(Control::Stats)><RunStats session /></Show>
            <footer role="none">
                <Show when=move || has_strayed() && !has(Control::Views)><button on:click=go_back>"← Back"</button></Show>
                <span hidden=is_of_both_versions>"ClickHouse "{move || (!has(Control::Version)).then(|| session.watch.read().version.to_string())}</span>
                <Show when=move || has(Control::Version)><VersionChoice session /></Show>
                <Show when=move || !is_estimate()><ScaleNote session /></Show>
                <Show when=move || has(Control::Link)><PlaygroundLink scope /></Show>
            </footer>
        </div>
    }
}

#[component]
fn PlaygroundLink(scope: Scope) -> impl IntoView {
    let start = Memo::new(move |_| if scope.session.player.playing.get() { Start::default() } else { scope.here() });
    let href = move || {
        Some(format!("{}playground.html#{}", loader().site()?, scope.source(start.get(), |_| ()).to_link().ok()?))
    };
    loader().site().map(|_| view! { <a href=href target="_blank" rel="noopener">"Open in playground ↗\u{fe0e}"</a> })
}
