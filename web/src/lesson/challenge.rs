//! A challenge's editor. The worker grades what is in it.

use joinscope_trace::figure::{Figure, OWN_QUERY, Source, View};
use joinscope_trace::highlight::highlight;
use joinscope_trace::lesson::{Challenge, Grade};
use joinscope_trace::protocol::{NamedQuery, Reply, Request, Text};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::HtmlElement;

use super::verdict::verdict;
use super::{Exercise, one};
use crate::editor::TextEditor;
use crate::loader::{loader, outcome};
use crate::worker::Engine;

#[derive(Clone)]
enum Grading {
    Idle,
    /// The request's id.
    Running(u32),
    /// With the answer that it is of.
    Done(Grade, String),
    Broken(String),
}

pub fn mount(section: &HtmlElement, json: &str, exercise: Exercise) {
    let Some(bench) = one(section, ".bench") else { return };
    let start = bench.text_content().unwrap_or_default().trim_end().to_owned();
    match serde_json::from_str(json) {
        Ok(challenge) => {
            bench.set_text_content(None);
            leptos::mount::mount_to(bench, move || workbench(challenge, start, exercise)).forget();
        }
        Err(_) => {
            bench.set_text_content(Some("Another release of Joinscope built this page. Run `joinscope lessons` again."))
        }
    }
}

fn workbench(challenge: Challenge, start: String, exercise: Exercise) -> AnyView {
    let draft = RwSignal::new(untrack(|| exercise.attempt()).answer.unwrap_or_else(|| start.clone()));
    let (challenge, start) = (StoredValue::new(challenge), StoredValue::new(start));
    let (engine, grading) = (Engine::new(), RwSignal::new(Grading::Idle));

    let edit = move |typed: String| {
        if *draft.read_untracked() != typed {
            exercise
                .update(&|attempt| attempt.answer = Some(typed.clone()).filter(|typed| *typed != *start.read_value()));
            draft.set(typed);
        }
    };
    let stop = move || {
        if let Grading::Running(id) = grading.get_untracked() {
            engine.cancel(id);
        }
        grading.set(Grading::Idle);
    };
    let check = move || {
        stop();
        let answer = draft.get_untracked();
        let id = engine.ask(Request::Grade(challenge.get_value(), answer.clone()), move |reply| match reply {
            Ok(Reply::Graded(grade)) => {
                if grade.passes() {
                    exercise.update(&|attempt| (attempt.is_done, attempt.passed) = (true, Some(answer.clone())));
                }
                grading.set(Grading::Done(grade, answer.clone()));
            }
            Ok(_) => {}
            Err(reason) => grading.set(Grading::Broken(reason)),
        });
        grading.set(Grading::Running(id));
    };
    let start_over = move |_| {
        stop();
        edit(start.get_value());
    };
    let passed = move || exercise.attempt().passed.filter(|passed| *passed != *draft.read());
    let restore = move |_| {
        stop();
        untrack(passed).into_iter().for_each(edit);
    };
    // Keys that are typed while the editor loads would be lost. A failure is told when it is needed.
    leptos::task::spawn_local(async { _ = outcome::<JsValue>(loader().load_editor()).await });
    let spans = Memo::new(move |_| {
        let (draft, grading) = (draft.read(), grading.read());
        let problem = match &*grading {
            Grading::Done(grade, answer) if *answer == *draft => {
                grade.trials.last().and_then(|trial| trial.problem.as_ref())
            }
            _ => None,
        };
        let range = problem.filter(|problem| problem.text == Text::Query).and_then(|problem| problem.range);
        highlight(&draft, range.map(|range| (range, "sql-error")).as_slice())
    });
    let is_running = move || matches!(*grading.read(), Grading::Running(_));
    let report = move || match &*grading.read() {
        Grading::Idle => ().into_any(),
        Grading::Running(_) => view! { <p class="verdict running">"Running your query…"</p> }.into_any(),
        Grading::Done(grade, _) => verdict(grade),
        Grading::Broken(reason) => view! { <p class="verdict failed">{reason.clone()}</p> }.into_any(),
    };
    view! {
        <TextEditor label="Your answer" placeholder="SELECT …" spans on_edit=edit on_run=move |()| check() />
        <div class="actions">
            <button class="primary" title="Ctrl+Enter" on:click=move |_| if is_running() { stop() } else { check() }>
                {move || if is_running() { "Stop" } else { "Check my answer" }}
            </button>
            <button on:click=start_over>"Start over"</button>
            <button hidden=move || passed().is_none() on:click=restore>"Back to my solution"</button>
            <a href=move || playground_link(&challenge.read_value(), &draft.read()) target="_blank" rel="noopener">
                "Study it in the playground ↗\u{fe0e}"
            </a>
        </div>
        <div role="status">{report}</div>
    }
    .into_any()
}

fn playground_link(challenge: &Challenge, answer: &str) -> Option<String> {
    let watch = challenge.shown_with(answer)?;
    let (script, queries) =
        (watch.setup.clone(), vec![NamedQuery { name: OWN_QUERY.to_owned(), sql: watch.query.clone() }]);
    let figure =
        Figure { watch, query: Some(OWN_QUERY.to_owned()), view: View::Plan, is_playground: true, ..Figure::default() };
    let link = Source { attributes: figure.attributes(), script, queries, ..Source::default() }.to_link().ok()?;
    Some(format!("../playground.html#{link}"))
}
