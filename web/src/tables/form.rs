//! The proposal's fields: a line for each table, key, filter and column.

use joinscope_trace::tables::{Field, Section};
use leptos::ev::{Event, FocusEvent};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::Tables;

fn heading(section: Section) -> (&'static str, &'static str) {
    match section {
        Section::Parameters => ("Parameters", "A typical value for each."),
        Section::Rows => ("Rows in production", "Such as 40m or 2.5 billion."),
        Section::Joins => ("Joins", "Skew is the share of rows under the busiest key. Orphans have no parent."),
        Section::Filters => ("Filters", "The share of its table that each one keeps."),
        Section::Columns => ("Columns that the query reads", "Lengths, distinct values and NULLs."),
    }
}

#[component]
pub(super) fn Form(tables: Tables) -> impl IntoView {
    // Without what changes as the reader types, so that the field in which they type stays.
    let outline = Memo::new(move |_| {
        let bare = |field: &Field| Field { value: String::new(), problem: None, ..field.clone() };
        tables.proposal.read().fields.iter().map(bare).collect::<Vec<_>>()
    });
    move || {
        let fields = outline.get();
        fields.chunk_by(|one, other| one.section == other.section).map(|fields| section(tables, fields)).collect_view()
    }
}

fn section(tables: Tables, fields: &[Field]) -> AnyView {
    let own = fields[0].section;
    let (title, help) = heading(own);
    let lines = fields.chunk_by(|one, other| one.subject == other.subject).map(|fields| line(tables, fields));
    let has_problem =
        Memo::new(move |_| tables.proposal.read().fields.iter().any(|it| it.section == own && it.problem.is_some()));
    let was_opened = Memo::new(move |before| before == Some(&true) || own != Section::Columns || has_problem.get());
    view! {
        <details open=was_opened data-section=format!("{own:?}")>
            <summary><b>{title}</b>" "<span class="note">{help}</span></summary>
            {lines.collect_view()}
        </details>
    }
    .into_any()
}

fn line(tables: Tables, fields: &[Field]) -> AnyView {
    let (section, subject) = (fields[0].section, fields[0].subject.clone());
    let problems = move || {
        let all = &tables.proposal.read().fields;
        let own = all.iter().filter(|field| field.section == section && field.subject == subject);
        let problems = own.filter_map(|field| Some(format!("{}: {}", field.label, field.problem.as_ref()?)));
        problems.map(|problem| view! { <p class="problem" role="alert">{problem}</p> }).collect_view()
    };
    view! {
        <div class="line">
            <code>{fields[0].subject.clone()}</code>
            {fields.iter().map(|field| input(tables, field.clone())).collect_view()}
            {problems}
        </div>
    }
    .into_any()
}

fn input(Tables { draft, proposal }: Tables, Field { id, subject, label, choices, .. }: Field) -> AnyView {
    let (id, name) = (StoredValue::new(id), format!("{subject}: {label}"));
    let field = Memo::new(move |_| proposal.read().fields.iter().find(|field| field.id == *id.read_value()).cloned());
    let answer = move || draft.read().answers.get(&*id.read_value()).cloned();
    let proposed = move || field.get().map(|field| field.value).unwrap_or_default();
    let set = move |event: Event| drop(draft.write().answers.insert(id.get_value(), event_target_value(&event)));
    let control = if choices.is_empty() {
        let value = Memo::new(move |_| answer().unwrap_or_else(proposed));
        let select_all = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
        // A field that is left empty goes back to its guess.
        let leave = move |_| {
            if answer().is_some_and(|answer| answer.trim().is_empty()) {
                draft.write().answers.remove(&*id.read_value());
            }
        };
        view! {
            <input
                type="text"
                aria-label=name
                aria-invalid=move || field.get().is_some_and(|field| field.problem.is_some()).to_string()
                class:guess=move || answer().is_none()
                class:short=label.ends_with('%')
                spellcheck="false"
                prop:value=value
                on:focus=select_all
                on:input=set
                on:blur=leave
            />
        }
        .into_any()
    } else {
        let option = move |choice: String| {
            let text = choice.clone();
            view! { <option prop:selected=move || proposed() == choice>{text}</option> }
        };
        view! { <select aria-label=name on:change=set>{choices.into_iter().map(option).collect_view()}</select> }
            .into_any()
    };
    view! { <label><span>{label}</span>{control}</label> }.into_any()
}
