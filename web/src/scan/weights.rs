//! What each column weighs, which is where a narrow type, LowCardinality and Nullable show.

use joinscope_trace::plan::PlanNode;
use joinscope_trace::scan::ColumnBytes;
use joinscope_trace::units;
use leptos::prelude::*;

pub fn name_and_width(column: &ColumnBytes, tag: Option<&'static str>) -> impl IntoView + use<> {
    let width = format!("{:.1}", column.bytes as f64 / column.rows.max(1) as f64);
    view! {
        <span class="column">
            <code>{column.name.clone()}</code>
            {tag.map(|tag| view! { <em>{tag}</em> })}
            <small>{format!("{}, {} B a row", column.data_type, width.trim_end_matches(".0"))}</small>
        </span>
    }
}

pub fn taken_by_join(join: &PlanNode, columns: &[ColumnBytes]) -> impl IntoView + use<> {
    let total: u64 = columns.iter().map(|column| column.bytes).sum();
    let rows = columns.iter().map(|column| {
        let percent = 100.0 * column.bytes as f64 / total.max(1) as f64;
        view! {
            {name_and_width(column, None)}
            <div class="strip"><span class="read" prop:style=format!("flex-basis: {percent}%")></span></div>
            <span class="bytes"><b>{units::bytes(column.bytes)}</b><small>{format!("{percent:.0}%")}</small></span>
        }
    });
    let (taken, peak) = (units::count_of(columns[0].rows, "row"), units::bytes(join.figures.peak_bytes));
    view! {
        <section class="scan right" aria-label=format!("Columns in the join {}", join.subject)>
            <h2><b>"The join"</b>{format!(" takes {taken} from its right side, in {}. With its table it holds {peak} at most.", units::bytes(total))}</h2>
            <div class="strips">{rows.collect_view()}</div>
        </section>
    }
}
