//! A SQL editor that is plain highlighted text until someone wants to type in it.

mod code_mirror;

use code_mirror::CodeMirror;
use joinscope_trace::highlight::{Span, highlight};
use joinscope_trace::protocol::Text;
use leptos::html::Div;
use leptos::prelude::*;

use crate::plan::Pointed;
use crate::session::Session;
use crate::stage::side_class;

/// Edits one of the session's two texts, and shows the error that belongs to it.
#[component]
pub fn SqlEditor(session: Session, text: Text) -> impl IntoView {
    let (label, placeholder, run): (_, _, fn(Session)) = match text {
        Text::Query => ("Query", "SELECT … FROM … JOIN …", Session::run_query),
        Text::Setup => ("Set-up script", "CREATE TABLE …; INSERT INTO …; SELECT … JOIN …;", Session::run_setup),
    };
    let draft = session.draft(text);
    let pointed = expect_context();
    let spans = Memo::new(move |_| spans(session, text, pointed));
    let on_edit = move |typed| session.edit(draft, typed);
    view! {
        <TextEditor label placeholder spans on_edit on_run=move |()| run(session) />
        <ProblemNote session text />
    }
}

/// Shows `spans`, which must follow what `on_edit` hears.
#[component]
pub fn TextEditor(
    label: &'static str,
    placeholder: &'static str,
    spans: Memo<Vec<Span>>,
    #[prop(into)] on_edit: Callback<String>,
    #[prop(into)] on_run: Callback<()>,
) -> impl IntoView {
    let host = NodeRef::<Div>::new();
    let editor = RwSignal::new_local(None::<CodeMirror>);
    let is_loading = StoredValue::new(false);
    let failure = RwSignal::new(None);
    let pointer = StoredValue::new(None);

    let load = move |_| {
        let Some(host) = host.get_untracked().filter(|_| !is_loading.get_value()) else { return };
        is_loading.set_value(true);
        leptos::task::spawn_local(async move {
            let loaded =
                CodeMirror::load(&host, label, placeholder, move |typed| on_edit.run(typed), move || on_run.run(()))
                    .await;
            is_loading.set_value(false);
            failure.set(loaded.as_ref().err().cloned());
            editor.set(loaded.ok());
        });
    };
    Effect::new(move |had_editor: Option<bool>| {
        editor.with(|editor| {
            let Some(editor) = editor else { return false };
            editor.show(&spans.read());
            if had_editor != Some(true) {
                editor.focus(pointer.get_value());
            }
            true
        })
    });

    let static_text = move || {
        let is_empty = spans.read().is_empty();
        let spans = spans.get().into_iter().map(|span| view! { <span class=span.class>{span.text}</span> });
        view! {
            <pre
                tabindex="0"
                role="textbox"
                aria-multiline="true"
                aria-label=label
                data-placeholder=is_empty.then_some(placeholder)
                on:pointerdown=move |event| pointer.set_value(Some((event.client_x(), event.client_y())))
                on:focus=load
            >
                {spans.collect_view()}
            </pre>
        }
    };
    view! {
        <div class="sql">
            {move || editor.read().is_none().then(static_text)}
            <div node_ref=host></div>
        </div>
        {move || failure.get().map(|failure| view! { <p class="problem" role="alert">"The editor could not be loaded. "{failure}</p> })}
    }
}

/// The latest error, if it belongs to this text.
#[component]
pub fn ProblemNote(session: Session, text: Text) -> impl IntoView {
    move || {
        let (problem, _) = session.problem.get().filter(|(problem, _)| problem.text == text)?;
        Some(view! { <p class="problem" role="alert"><b>{problem.error}</b>" "{problem.message}</p> })
    }
}

/// The engine's ranges hold only for the text that it saw, so they go when the reader types.
fn spans(session: Session, text: Text, Pointed(pointed): Pointed) -> Vec<Span> {
    let draft = session.draft(text).get();
    let mut marks = Vec::new();
    if let Some(run) = session.run.get().filter(|run| text == Text::Query && run.asked.query == draft) {
        marks.extend(run.watched.sides.iter().map(|&(side, range)| (range, side_class(side))));
        marks.extend(pointed.read().iter().map(|&range| (range, "sql-pointed")));
    }
    if let Some((problem, _)) = session.problem.get().filter(|(problem, seen)| problem.text == text && *seen == draft) {
        marks.extend(problem.range.map(|range| (range, "sql-error")));
    }
    highlight(&draft, &marks)
}
