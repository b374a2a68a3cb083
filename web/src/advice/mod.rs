//! The Advice view: what is wrong with the query on the stage, and rewrites that have been run.

mod finding;
mod state;

use std::sync::Arc;

use joinscope_trace::advice::{Advice, Advise};
use joinscope_trace::units;
use leptos::html::Div;
use leptos::prelude::*;
pub use state::Advising;

use crate::compare::ScaleSliders;
use crate::prose::with_code;

#[component]
pub fn AdviceView(
    advising: Advising,
    /// Leaves out the size.
    is_bare: bool,
) -> impl IntoView {
    advising.keep_up_to_date();
    let (asking, top) = (advising.asking, NodeRef::<Div>::new());
    let is_stale = Memo::new(move |_| advising.current().is_none());
    // The button that was pressed is about to go, and the focus with it.
    let keep_focus = Callback::new(move |()| _ = top.get_untracked().map(|top| top.focus()));
    let applied = Memo::new(move |_| advising.last_applied());
    let banner = move || {
        let applied = applied.get()?;
        let [before, after] = applied.rewrite.at_size.map(|usage| format!("{} and {}", usage.memory(), usage.time()));
        let undo = move |_| {
            keep_focus.run(());
            advising.undo();
        };
        Some(view! {
            <div class="applied">
                <p><b>"Applied: "{applied.rule.to_string()}"."</b>{format!(" Estimated at size: from {before} to {after}.")}</p>
                <button on:click=undo>"Undo"</button>
            </div>
        })
    };
    // Elements that were reused for another answer would go on pointing at the old one's SQL.
    let body = view! {
        <For each=move || advising.answer.get() key=|answer| Arc::as_ptr(answer).addr() let:answer>
            {findings(advising, &answer.0, &answer.1, keep_focus)}
        </For>
    };
    let is_empty = move || asking.session.run.get().is_some_and(|run| run.asked.query.trim().is_empty());
    view! {
        <div class="advice" aria-busy=move || (is_stale.get() && !is_empty()).to_string()>
            {(!is_bare).then(|| view! { <div class="advice-size"><ScaleSliders comparing=asking /></div> })}
            <div node_ref=top tabindex="-1" role="status">{banner}</div>
            <p class="activity" role="status">{move || asking.activity.get().map(|activity| activity + "…")}</p>
            {move || asking.fault.get().map(|fault| view! { <p class="problem" role="alert">{fault}</p> })}
            {move || is_empty().then(|| view! { <p class="empty">"Write a query, and its advice appears here."</p> })}
            <div class="advice-body" inert=move || is_stale.get()>{body}</div>
        </div>
    }
}

fn findings(advising: Advising, request: &Advise, advice: &Advice, on_apply: Callback<()>) -> AnyView {
    if let Some(failure) = advice.failure.clone() {
        return view! { <p class="problem" role="alert"><b>{failure.error}</b>" "{failure.message}</p> }.into_any();
    }
    let count = match advice.findings.len() {
        0 => "Nothing to advise".to_owned(),
        count => units::count_of(count as u64, "finding"),
    };
    let algorithm = request.settings.get("join_algorithm").map(|name| format!(" with `{name}`")).unwrap_or_default();
    let method = format!(
        "For ClickHouse {}{algorithm}, and {} in the largest table. The query as it is takes an estimated {} and {}. {}",
        request.version,
        units::count_of(advice.estimated_rows, "row"),
        advice.estimate.time(),
        advice.estimate.memory(),
        match advice.findings.len() {
            0 => "No rewrite that was tried is a clear gain at that size, and no join seems to distort the answer.",
            _ => "Each rewrite starts from the query as it is: apply one, and the advice follows.",
        }
    );
    let cards = advice.findings.iter().map(|each| finding::card(advising, each, advice, &request.query, on_apply));
    view! {
        <h2>{count}</h2>
        <p class="note">{with_code(&method)}</p>
        {cards.collect_view()}
        {notes(&advice.notes)}
    }
    .into_any()
}

fn notes(sentences: &[String]) -> AnyView {
    sentences.iter().map(|note| view! { <p class="notice">{with_code(note)}</p> }).collect_view().into_any()
}
