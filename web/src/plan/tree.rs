//! The steps as nested lists. Each takes a share of the width by its leaves, so the edges need no measuring.

use joinscope_trace::plan::{Columns, NodeFigures, PlanNode, PlanReport};
use joinscope_trace::{Side, units};
use leptos::prelude::*;

use super::StageOf;
use super::pointing::pointing_at;
use crate::stage::side_class;

/// An edge with no rows is still there. The widest stands for the most rows that any step reads or makes.
const EDGE_PX: (f64, f64) = (1.5, 30.0);

pub struct Tree<'a> {
    plan: &'a PlanReport,
    query: &'a str,
    on_open: Callback<StageOf>,
    costliest: Option<usize>,
    most_rows: u64,
    /// Under each node.
    leaves: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub fn new(plan: &'a PlanReport, query: &'a str, on_open: Callback<StageOf>) -> Self {
        let mut leaves = Vec::new();
        for node in &plan.nodes {
            leaves.push(node.inputs.iter().map(|&input| leaves[input]).sum::<usize>().max(1));
        }
        let most_rows =
            plan.nodes.iter().map(|node| node.figures.rows.max(node.figures.rows_read)).max().unwrap_or(0).max(1);
        Self { plan, query, on_open, costliest: plan.costliest(), most_rows, leaves }
    }

    pub fn root(&self) -> AnyView {
        self.branch(self.plan.nodes.len() - 1)
    }

    fn edge_px(&self, index: usize) -> f64 {
        (EDGE_PX.1 * self.plan.nodes[index].figures.rows as f64 / self.most_rows as f64).max(EDGE_PX.0)
    }

    fn branch(&self, index: usize) -> AnyView {
        let node = &self.plan.nodes[index];
        let inputs = (!node.inputs.is_empty()).then(|| {
            let branches = node.inputs.iter().map(|&input| self.branch(input)).collect_view();
            view! { {self.edges(index)} <ul>{branches}</ul> }
        });
        let style = format!("--leaves: {}; --edge-px: {:.1}px", self.leaves[index], self.edge_px(index));
        view! { <li prop:style=style data-side=node.side.map(side_class)>{self.card(index, node)} {inputs}</li> }
            .into_any()
    }

    /// In units of one leaf across. They meet a little apart, so that one does not hide another.
    fn edges(&self, index: usize) -> impl IntoView + use<> {
        let (inputs, width) = (&self.plan.nodes[index].inputs, self.leaves[index] as f64);
        let mut taken = 0.0;
        let edges = inputs.iter().enumerate().map(|(place, &input)| {
            let leaves = self.leaves[input] as f64;
            let (from, to) =
                (taken + leaves / 2.0, width / 2.0 + ((place as f64 + 0.5) / inputs.len() as f64 - 0.5) * 0.3);
            taken += leaves;
            let (path, class) =
                (format!("M{from} 1.2C{from} 0.2 {to} 0.8 {to} -0.2"), self.plan.nodes[input].side.map(side_class));
            view! { <path d=path class=class stroke-width=format!("{:.1}", self.edge_px(input)) /> }
        });
        let (edges, view_box) = (edges.collect_view(), format!("0 0 {width} 1"));
        view! { <svg viewBox=view_box preserveAspectRatio="none" class:forks={inputs.len() > 1} aria-hidden="true">{edges}</svg> }
    }

    fn card(&self, index: usize, node: &PlanNode) -> AnyView {
        let (is_costliest, on_open) = (self.costliest == Some(index), self.on_open);
        let side = node.side.map(|side| {
            view! { <span class=format!("tag {}", side_class(side))>{if side == Side::Left { "left side" } else { "right side" }}</span> }
        });
        let stage = match node.columns {
            Columns::Scanned(_) => Some((StageOf::Scans, "Granules")),
            _ => node.watchable.map(|watchable| (StageOf::Watchable(watchable), "Watch")),
        };
        let watch = stage.map(|(stage, label)| view! { <button on:click=move |_| on_open.run(stage)>{label}</button> });
        let details = node.details.iter().cloned().map(|(label, value)| view! { <dt>{label}</dt><dd>{value}</dd> });
        let figures =
            figures(&node.figures).into_iter().map(|(value, label)| view! { <span><b>{value}</b>" "{label}</span> });
        let sql: Vec<_> = node.spans.iter().filter_map(|span| self.query.get(span.clone())).collect();
        let card = view! {
            <div class="plan-node" class:costliest=is_costliest tabindex=stage.is_none().then_some("0")>
                <header>
                    <b>{node.kind.label()}</b>
                    <code>{node.subject.clone()}</code>
                    {side}
                    {is_costliest.then(|| view! { <span class="tag limit">"costliest"</span> })}
                    {watch}
                </header>
                <dl>{details.collect_view()}</dl>
                <p class="figures">{figures.collect_view()}</p>
                <code class="source">{sql.join(" … ")}</code>
            </div>
        };
        pointing_at(card, &node.spans, self.query)
    }
}

fn figures(counted: &NodeFigures) -> Vec<(String, String)> {
    let rows = match counted.rows {
        rows if rows < counted.rows_read => format!("of {}", units::count_of(counted.rows_read, "row")),
        1 => "row".to_owned(),
        _ => "rows".to_owned(),
    };
    let mut figures = vec![(units::count(counted.rows), rows), (units::bytes(counted.bytes), "out".to_owned())];
    if counted.bytes_stored > 0 {
        let has_skipped = counted.bytes_read < counted.bytes_stored / 100 * 99;
        let of_all = if has_skipped { format!(" of {}", units::bytes(counted.bytes_stored)) } else { String::new() };
        figures.push((units::bytes(counted.bytes_read), format!("read{of_all}")));
    }
    figures.push((units::bytes(counted.peak_bytes), "memory".to_owned()));
    figures.extend((counted.spilled_bytes > 0).then(|| (units::bytes(counted.spilled_bytes), "spilled".to_owned())));
    figures
}
