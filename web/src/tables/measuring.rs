//! The SQL that measures the form's figures on the real tables, and a box that takes its output.

use joinscope_trace::units;
use leptos::prelude::*;
use serde_json::{Map, Value};

use super::Tables;

#[component]
pub(super) fn Measuring(tables: Tables) -> impl IntoView {
    let outcome = RwSignal::new(String::new());
    let take = move |event| {
        let (text, proposal) = (event_target_value(&event), tables.proposal.read_untracked());
        let rows = text.lines().filter_map(|line| serde_json::from_str::<Map<String, Value>>(line).ok());
        let figures: Vec<_> = rows
            .flatten()
            .filter(|(id, value)| !value.is_null() && proposal.fields.iter().any(|field| field.id == *id))
            // ClickHouse may put a 64-bit number in quotes.
            .map(|(id, value)| (id, value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
            .collect();
        outcome.set(match figures.len() {
            _ if text.trim().is_empty() => String::new(),
            0 => "No figure of this form is in that. Paste the lines that start with {.".to_owned(),
            count => format!("Filled in {}.", units::count_of(count as u64, "figure")),
        });
        tables.draft.write().answers.extend(figures);
    };
    view! {
        <details class="measuring">
            <summary><b>"Measure instead of guessing"</b>" "<span class="note">"SQL for your server, which gives only counts and shares."</span></summary>
            <label>
                <span class="note">"Run this. It changes nothing, but it reads each table in full and groups by each key."</span>
                <textarea rows=8 readonly aria-label="SQL that measures the figures" prop:value=move || tables.proposal.read().measuring.clone()></textarea>
            </label>
            <label>
                <span class="note">"Then paste its output here."</span>
                <textarea rows=3 spellcheck="false" aria-label="Measured figures" on:input=take></textarea>
            </label>
            <p role="status">{outcome}</p>
        </details>
    }
}
