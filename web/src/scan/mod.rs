//! The scan stage: what each read took from its table, and what each join took from those reads.

mod strips;
mod weights;

use joinscope_trace::plan::{Columns, PlanNode};
use joinscope_trace::scan::ScanReport;
use joinscope_trace::units;
use leptos::prelude::*;

use crate::plan::pointing_at;
use crate::session::Session;
use crate::stage::side_class;

#[component]
pub fn ScanStage(session: Session) -> impl IntoView {
    move || {
        let run = session.run.get();
        let sections = run.iter().flat_map(|run| {
            let nodes = run.watched.plan.iter().flat_map(|plan| &plan.nodes);
            nodes.filter_map(|node| Some(pointing_at(section(node)?, &node.spans, &run.asked.query)))
        });
        let sections: Vec<_> = sections.collect();
        if sections.is_empty() && run.is_some() {
            view! { <p class="empty">"No table was read."</p> }.into_any()
        } else {
            sections.into_any()
        }
    }
}

fn section(node: &PlanNode) -> Option<AnyView> {
    Some(match &node.columns {
        Columns::NotKept => return None,
        Columns::Scanned(scan) => view! {
            <section class=format!("scan {}", node.side.map_or("", side_class)) aria-label=format!("Read of {}", node.subject)>
                <h2>{headline(node, scan)}</h2>
                <p class="note">{layout(scan)}</p>
                {strips::strips(scan)}
            </section>
        }
        .into_any(),
        Columns::Taken(columns) => weights::taken_by_join(node, columns).into_any(),
    })
}

fn headline(node: &PlanNode, scan: &ScanReport) -> impl IntoView + use<> {
    let (granules, bytes) = (units::count_of(scan.granules as u64, "granule"), units::bytes(node.figures.bytes_read));
    let share = match scan.visited() {
        1 if scan.granules == 1 => "its".to_owned(),
        all if all == scan.granules => "all".to_owned(),
        some => format!("{} of", units::count(some as u64)),
    };
    let read = match node.figures.bytes_stored {
        stored if stored == node.figures.bytes_read => format!("all {bytes}"),
        stored => format!("{bytes} of the {}", units::bytes(stored)),
    };
    view! { <b>{node.subject.clone()}</b>{format!(": the scan opens {share} {granules}, and reads {read} in the columns that it needs.")} }
}

fn layout(scan: &ScanReport) -> String {
    let (rows, parts) = (units::count_of(scan.rows, "row"), units::count_of(scan.part_count as u64, "part"));
    let sorted = scan.sorted_by.as_ref().map(|column| format!(", sorted first by {column}")).unwrap_or_default();
    let cell = match scan.granules_per_tile {
        1 => "A cell is one granule, filled as far as it is read.".to_owned(),
        several => format!("A cell is {several} granules, filled as far as they are read."),
    };
    format!("{rows} in {parts}{sorted}. {cell} Bytes are counted, before compression.")
}
