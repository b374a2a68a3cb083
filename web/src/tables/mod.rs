//! My tables: paste DDL and a query, correct the guesses, and get a script that stands in for the data.

mod form;
mod measuring;

use std::time::Duration;

use joinscope_trace::figure::View;
use joinscope_trace::protocol::{Problem, Reply, Request, Text};
use joinscope_trace::tables::{Draft, Proposal};
use leptos::prelude::*;

use self::form::Form;
use self::measuring::Measuring;
use crate::scope::Scope;
use crate::share::later;

const EXAMPLE: &str = include_str!("example.sql");
/// Typing goes on for this long before the form follows it.
const CALM: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct Tables {
    draft: RwSignal<Draft>,
    /// The latest, which may be for an earlier draft.
    proposal: RwSignal<Proposal>,
}

#[component]
pub fn TablesView(scope: Scope) -> impl IntoView {
    let (session, draft) = (scope.session, scope.session.tables);
    let tables = Tables { draft, proposal: RwSignal::default() };
    let (answered, fault, wants_build) = (RwSignal::new(None), RwSignal::new(None), RwSignal::new(false));
    let is_blank = move || draft.read().ddl.trim().is_empty() && draft.read().query.trim().is_empty();
    let is_current = move || answered.read().as_ref() == Some(&*draft.read());
    Effect::new(move |before: Option<()>| {
        let (asked, id) = (draft.get(), StoredValue::new(0));
        let ask = move || {
            id.set_value(session.engine().ask(Request::Propose(asked.clone()), move |reply| {
                fault.set(reply.as_ref().err().cloned());
                tables.proposal.set(if let Ok(Reply::Proposed(proposal)) = reply {
                    proposal
                } else {
                    Proposal::default()
                });
                answered.set(Some(asked.clone()));
            }));
        };
        later(if before.is_some() { CALM } else { Duration::ZERO }, ask);
        on_cleanup(move || _ = session.engine().cancel(id.try_get_value().unwrap_or(0)));
    });
    // A press waits for the script of what was typed last.
    Effect::new(move || {
        if wants_build.get() && is_current() {
            wants_build.set(false);
            let script = tables.proposal.read_untracked().script.clone();
            if !script.is_empty() {
                scope.comparing.forget();
                session.open_written(script);
                scope.view.set(View::Advice);
            }
        }
    });
    let fill_in_example = move |_| {
        let (ddl, query) = EXAMPLE.split_once("-- query\n").unwrap_or_default();
        draft.set(Draft { ddl: ddl.to_owned(), query: query.to_owned(), ..Draft::default() });
    };
    let has_form = move || !tables.proposal.read().fields.is_empty();
    let is_flawed = move || is_current() && tables.proposal.read().script.is_empty();
    let notes =
        move || tables.proposal.read().notes.iter().map(|note| view! { <li>{note.clone()}</li> }).collect_view();
    view! {
        <div class="tables" aria-busy=move || (!is_current()).to_string()>
            <div class="pasted">
                <p>"Try your own query without your data. "<span class="note">"What you paste stays in this browser."</span></p>
                {pasted(tables, Text::Setup)}
                {pasted(tables, Text::Query)}
                {move || fault.get().map(|fault| view! { <p class="problem" role="alert">{fault}</p> })}
            </div>
            <div class="empty" hidden=has_form>
                <p>"Paste your tables and a query. Joinscope finds the keys and the filters, asks how large things are, and makes up rows of that shape."</p>
                <button hidden=move || !is_blank() on:click=fill_in_example>"Fill in an example"</button>
            </div>
            <div class="proposal" hidden=move || !has_form()>
                <h2>"3. What the data is like"</h2>
                <p class="note">"Grey figures are guesses from the names. Correct the ones that you know, the row counts first."</p>
                <Form tables />
                <Measuring tables />
                <ul class="notice" hidden=move || tables.proposal.read().notes.is_empty()>{notes}</ul>
                <div class="buttons">
                    <button class="primary" disabled=is_flawed on:click=move |_| wants_build.set(true)>"Make the data and run"</button>
                    <span class="note">
                        {move || if is_flawed() { "Correct the figures in red first." } else { "It runs scaled down. Estimates are for your row counts, up to 10 billion." }}
                    </span>
                </div>
            </div>
        </div>
    }
}

fn text_of(draft: &mut Draft, text: Text) -> &mut String {
    match text {
        Text::Setup => &mut draft.ddl,
        Text::Query => &mut draft.query,
    }
}

fn pasted(Tables { draft, proposal }: Tables, text: Text) -> AnyView {
    let (label, placeholder, rows) = match text {
        Text::Setup => ("1. Your tables", "What SHOW CREATE TABLE prints, for each table that the query reads", 16),
        Text::Query => ("2. Your query", "SELECT … FROM … JOIN …", 9),
    };
    let value = Memo::new(move |_| std::mem::take(text_of(&mut draft.get(), text)));
    let problem = move || {
        let Problem { message, range, .. } = proposal.read().problem.clone().filter(|problem| problem.text == text)?;
        // An empty box says enough.
        let units: Vec<_> = Some(value.read()).filter(|value| !value.trim().is_empty())?.encode_utf16().collect();
        let line = range.map(|range| units.iter().take(range.from as usize).filter(|&&unit| unit == 10).count() + 1);
        Some(view! { <p class="problem" role="alert"><b>{line.map(|line| format!("Line {line}: "))}</b>{message}</p> })
    };
    view! {
        <label>
            <b>{label}</b>
            <textarea
                rows=rows
                placeholder=placeholder
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                prop:value=value
                on:input=move |event| draft.update(|draft| *text_of(draft, text) = event_target_value(&event))
            ></textarea>
        </label>
        {problem}
    }
    .into_any()
}
