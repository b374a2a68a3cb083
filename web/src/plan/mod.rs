//! The plan that ran, with each step's figures, and what the planner did to the query on the way there.

mod pointing;
mod rules;
mod tree;

use joinscope_trace::plan::PlanReport;
use joinscope_trace::{Side, units};
use leptos::prelude::*;
pub use pointing::{Pointed, pointing_at};
pub use rules::{PlannerRemarks, Rules};
use tree::Tree;

use crate::session::Session;

#[derive(Clone, Copy)]
pub enum StageOf {
    /// A join, a set or an aggregation.
    Watchable(usize),
    Scans,
}

#[component]
pub fn PlanView(session: Session, #[prop(into)] on_open: Callback<StageOf>) -> impl IntoView {
    move || {
        let run = session.run.get();
        let Some((plan, query)) = run.as_ref().and_then(|run| Some((run.watched.plan.as_ref()?, &run.asked.query)))
        else {
            return run.map(|_| view! { <p class="empty">"There is no plan until a query can be run."</p> }).into_any();
        };
        let has_failed = run.as_ref().is_some_and(|run| run.watched.problem.is_some());
        view! {
            <p class="plan-headline">{headline(plan, has_failed)}</p>
            <p class="plan-reason">{rules::reason_for_cost(plan)}</p>
            <p class="note">"Rows flow upwards, along lines as thick as their number. Every figure is counted."</p>
            <div class="plan" tabindex="0" role="group" aria-label="Plan">
                <ul>{Tree::new(plan, query, on_open).root()}</ul>
            </div>
        }
        .into_any()
    }
}

fn headline(plan: &PlanReport, has_failed: bool) -> String {
    let lead = if has_failed { "Up to the error, the" } else { "The" };
    let Some(node) = plan.costliest().map(|index| &plan.nodes[index]) else {
        return if has_failed { "The query failed before any step ran." } else { "No step read or held anything." }
            .to_owned();
    };
    let step = match node.inputs.iter().map(|&input| &plan.nodes[input]).find(|input| input.side == Some(Side::Right)) {
        Some(right) => format!("the join with {} on its right side", units::count_of(right.figures.rows, "row")),
        None => node.title(),
    };
    let figures = node.figures;
    let costs = [("reads", figures.bytes_read), ("holds", figures.peak_bytes), ("spills", figures.spilled_bytes)];
    let costs = costs
        .iter()
        .filter(|(_, bytes)| *bytes * 20 > figures.cost_bytes())
        .map(|(verb, bytes)| format!("{verb} {}", units::bytes(*bytes)));
    format!("{lead} costliest step is {step}: it {}.", costs.collect::<Vec<_>>().join(" and "))
}
