//! Which of the planner's rules fired, and why the others did not.

use joinscope_trace::plan::{NodeKind, PlanReport, Rule, RuleNote, RuleReport, Verdict};
use joinscope_trace::{Side, SortFew};
use leptos::prelude::*;

use super::pointing::pointing_at;
use crate::prose::with_code;
use crate::session::Session;

#[component]
pub fn Rules(session: Session) -> impl IntoView {
    move || {
        let run = session.run.get()?;
        let (plan, query) = (run.watched.plan.as_ref()?, &run.asked.query);
        let section = |title: &'static str, verdicts: &[Verdict]| {
            let mut rules: Vec<_> = plan.rules.iter().filter(|rule| verdicts.contains(&rule.verdict())).collect();
            rules.sort_few_by_key(|rule| rule.verdict());
            let rules: Vec<_> = rules.into_iter().map(|each| rule(each, query)).collect();
            let none = rules.is_empty().then(|| view! { <p class="note">"None."</p> });
            view! { <div><h2>{title}</h2><dl>{rules}</dl>{none}</div> }
        };
        Some(view! {
            <section class="card rules" aria-label="Planner rules">
                {section("Rules that fired", &[Verdict::Fired])}
                {section("Rules that did not, and why", &[Verdict::Declined, Verdict::Off, Verdict::Idle])}
            </section>
        })
    }
}

fn rule(report: &RuleReport, query: &str) -> impl IntoView + use<> {
    let notes = report.notes.iter().map(|note| {
        let (class, mark) = verdict_look(note.verdict);
        let line =
            view! { <dd class=class><span class="mark" aria-hidden="true">{mark}</span>{with_code(&note.text)}</dd> };
        pointing_at(line, note.span.as_slice(), query)
    });
    view! {
        <div class=verdict_look(report.verdict()).0>
            <dt><b>{report.rule.label()}</b>" "<code>{report.rule.setting()}</code></dt>
            {notes.collect_view()}
        </div>
    }
}

fn verdict_look(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Fired => ("fired", "✓"),
        Verdict::Declined => ("declined", "✕"),
        Verdict::Off | Verdict::Idle => ("idle", "–"),
    }
}

/// Above the stage: why what it shows is not the join as it was written.
#[component]
pub fn PlannerRemarks(session: Session, #[prop(into)] on_open: Callback<()>) -> impl IntoView {
    move || {
        let run = session.run.get()?;
        let remarks: Vec<_> = surprises(run.watched.plan.as_ref()?, run.watched.join)
            .map(|note| view! { {with_code(&note.text)}" " })
            .collect();
        (!remarks.is_empty()).then(|| {
            view! {
                <p class="planner-remarks">
                    <b>"Planner: "</b>{remarks}<button class="link" on:click=move |_| on_open.run(())>"See the plan"</button>
                </p>
            }
        })
    }
}

fn surprises(plan: &PlanReport, watched: usize) -> impl Iterator<Item = &RuleNote> {
    let join = plan.nodes.iter().find(|node| node.watchable == Some(watched)).and_then(|node| node.spans.first());
    plan.rules.iter().flat_map(move |report| {
        let applies = move |note: &&RuleNote| match report.rule {
            Rule::SwapSides | Rule::RuntimeFilter => note.span.as_ref() == join,
            Rule::RemoveUnusedJoin | Rule::OuterToInner | Rule::AnyToSemi | Rule::OrderJoins => true,
            _ => false,
        };
        report.notes.iter().filter(|note| note.verdict == Verdict::Fired).find(applies)
    })
}

/// What the planner left undone that bears most on the costliest step.
pub fn reason_for_cost(plan: &PlanReport) -> Option<impl IntoView + use<>> {
    let node = &plan.nodes[plan.costliest()?];
    let rows_of = |side| {
        node.inputs
            .iter()
            .map(|&input| &plan.nodes[input])
            .find(|input| input.side == Some(side))
            .map(|input| input.figures.rows)
    };
    let rules: &[Rule] = match node.kind {
        NodeKind::Join if rows_of(Side::Right) > rows_of(Side::Left) => &[Rule::SwapSides],
        NodeKind::Scan if node.side == Some(Side::Left) && node.figures.rows == node.figures.rows_read => {
            &[Rule::PushDownFilter, Rule::RuntimeFilter]
        }
        _ => &[],
    };
    let is_undone = |note: &&RuleNote| matches!(note.verdict, Verdict::Declined | Verdict::Off);
    let reports = rules.iter().filter_map(|rule| plan.rules.iter().find(|report| report.rule == *rule));
    let (rule, note) =
        reports.flat_map(|report| report.notes.iter().filter(is_undone).map(|note| (report.rule, note))).next()?;
    Some(view! { <b>{rule.label()}": "</b>{with_code(&note.text)} })
}
