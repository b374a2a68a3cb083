//! The Compare view: bars, a race and sweeps, over one choice of strategies.

mod bars;
mod card;
mod export;
mod options;
mod race;
mod state;
mod sweep;
mod sweep_chart;

pub use card::EstimateCard;
use joinscope_trace::compare::Comparison;
use joinscope_trace::figure::Look;
use joinscope_trace::protocol::Watch;
use joinscope_trace::units;
use leptos::prelude::*;
pub use options::{ScaleSliders, Size};
pub use state::Comparing;
use strum::VariantArray;

use crate::controls::Choice;
use crate::prose::with_code;

#[component]
pub fn CompareView(
    comparing: Comparing,
    /// Leaves out the options.
    is_bare: bool,
    /// Shows the steps of one strategy.
    #[prop(into)]
    on_open: Callback<Watch>,
) -> impl IntoView {
    comparing.keep_up_to_date();
    let look = comparing.look;
    let body = move || {
        let comparison = comparing.comparison.get()?;
        if let Some(problem) = &comparison.problem {
            return Some(view! { <p class="problem" role="alert"><b>{problem.error.clone()}</b>" "{problem.message.clone()}</p> }.into_any());
        }
        let differs = comparison.entries.iter().any(|entry| comparison.has_other_rows(entry));
        let figure = match look.get() {
            Look::Bars => bars::bars(&comparison, on_open).into_any(),
            Look::Race => view! { <race::Race comparing comparison=comparison.clone() /> }.into_any(),
            Look::Sweep => view! { <sweep::Sweep comparing comparison=comparison.clone() /> }.into_any(),
        };
        Some(view! {
            <h2 class="compare-headline" class:differs=differs role=differs.then_some("alert")>{with_code(&comparison.headline())}</h2>
            <p class="compare-verdict">{with_code(&comparison.verdict())}</p>
            <p class="note">{method(&comparison)}</p>
            {figure}
        }.into_any())
    };
    view! {
        <div class="compare" aria-busy=move || comparing.activity.read().is_some().to_string()>
            <Show when=move || !is_bare>
                <div class="compare-options">
                    <options::Contestants comparing />
                    <Choice label="Look" options=Look::VARIANTS chosen=Signal::derive(move || Some(look.get())) on_choose=move |chosen| look.set(chosen) />
                </div>
                <options::Queries comparing />
            </Show>
            <p class="activity" role="status">{move || comparing.activity.get().map(|activity| activity + "…")}</p>
            {move || comparing.fault.get().map(|fault| view! { <p class="problem" role="alert">{fault}</p> })}
            <div class="compare-body">{body}</div>
            <Show when=move || !is_bare>
                <div class="compare-options">
                    <Size comparing />
                    <export::Export comparing />
                </div>
            </Show>
        </div>
    }
}

fn method(comparison: &Comparison) -> String {
    let Some(watch) = comparison.entries.first().map(|entry| &entry.watch) else { return String::new() };
    if let Some(rows) = comparison.estimated_rows {
        let threads = units::count_of(watch.threads.unwrap_or(2), "thread");
        return format!(
            "Estimated for real ClickHouse with {threads} and {} in the largest table. A whisker is the likely range. The results were compared at the size that ran here.",
            units::count_of(rows, "row")
        );
    }
    let scale = if comparison.is_scaled_down { " with scaled-down sizes" } else { "" };
    format!(
        "Bytes and rows are counted{scale}. Time is measured here on one thread, and is not ClickHouse's: the median of {} rounds in turn, with a whisker over their middle half.",
        comparison.rounds
    )
}
