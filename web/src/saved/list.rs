//! What is saved, and what the reader must be told about it.

use joinscope_trace::SortFew;
use joinscope_trace::units;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::store::{Record, Work};
use super::{Saved, slot_of};
use crate::session::DATASETS;

const MAX_EXCERPT_CHARS: usize = 80;

fn title(record: &Record) -> &'static str {
    DATASETS.get(slot_of(&record.work)).map_or("The form of My tables", |dataset| dataset.title)
}

#[component]
pub fn SavedNotices(saved: Saved) -> impl IntoView {
    let is_refused = move || !saved.refused.read().is_empty();
    let displaced = move || {
        let (records, keys) = (saved.records.read(), saved.displaced.read());
        let record = records.iter().rfind(|record| keys.contains(&record.key) && !saved.is_open(&record.key))?.clone();
        let text = format!("Your earlier work on “{}” is kept, under Saved work. ", title(&record));
        Some(
            view! { <p class="notice fault" role="status">{text}<button class="link" on:click=move |_| saved.open(record.clone())>"Go back to it"</button></p> },
        )
    };
    view! {
        <p class="problem fault" role="alert" hidden=move || !is_refused()>
            "Your work is not being saved: this browser's storage is full or switched off. Copy what you need before you leave."
        </p>
        {displaced}
    }
}

#[component]
pub fn SavedList(saved: Saved) -> impl IntoView {
    let entry = move |record: Record| {
        let text = match &record.work {
            Work::Script(_, edits) => [&edits.query, &edits.setup],
            Work::Form(draft) => [&draft.query, &draft.ddl],
        };
        let excerpt: String = text.into_iter().flat_map(|text| text.chars()).take(MAX_EXCERPT_CHARS).collect();
        let time = String::from(
            js_sys::Date::new(&(record.time as f64).into()).to_locale_string("default", &JsValue::UNDEFINED),
        );
        let about = format!("{time}{}", if saved.is_open(&record.key) { ", in use here" } else { "" });
        let (name, other) = (title(&record), record.clone());
        view! {
            <li>
                <p><b>{name}</b>" "<span class="note">{about}</span><code>{excerpt}</code></p>
                <button on:click=move |_| saved.open(other.clone())>"Open"</button>
                <button on:click=move |_| {
                    if window().confirm_with_message(&format!("Delete your work on “{name}”?")) == Ok(true) {
                        saved.delete(&record);
                    }
                }>"Delete"</button>
            </li>
        }
    };
    let entries = move || {
        let mut records = saved.records.get();
        records.sort_few_by_key(|record| std::cmp::Reverse(record.time));
        records.into_iter().map(entry).collect_view()
    };
    let summary = move || {
        let (all, unreadable) = (saved.records.read(), saved.unreadable.get() as u64);
        let others = all.iter().filter(|record| !saved.is_open(&record.key)).count() as u64;
        let parts = [
            Some("Saved work, in this browser only".to_owned()),
            (others > 0).then(|| format!("{} from earlier or from another tab", units::count_of(others, "version"))),
            (unreadable > 0)
                .then(|| format!("{} that this release cannot read", units::count_of(unreadable, "record"))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    };
    view! {
        <details class="card saved" hidden=move || saved.records.read().is_empty() && saved.unreadable.get() == 0>
            <summary>{summary}</summary>
            <ul>{entries}</ul>
        </details>
    }
}
