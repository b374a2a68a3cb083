//! A grade, as the reader sees it.

use joinscope_trace::lesson::{Grade, Trial};
use joinscope_trace::protocol::ResultTable;
use joinscope_trace::units;
use leptos::prelude::*;

pub fn verdict(grade: &Grade) -> AnyView {
    let (class, word, reason) = match grade.fault() {
        None => ("verdict passed", "Solved.", praise(grade)),
        Some(fault) => ("verdict failed", "Not yet.", fault),
    };
    // The second dataset's rows stay out of sight.
    let wrong = grade.trials.first().filter(|trial| trial.problem.is_none() && !trial.has_same_rows);
    let tables = wrong.map(|Trial { result, expected, .. }| {
        view! { <div class="side-by-side">{table("Yours", result)}{table("Expected", expected)}</div> }
    });
    view! { <p class=class><b>{word}</b>" "{reason}</p>{tables} }.into_any()
}

fn praise(grade: &Grade) -> String {
    let goals = grade.trials.iter().take(1).flat_map(|trial| &trial.goals);
    let reached: String = goals.map(|(goal, reached)| format!(" {} is {reached}.", goal.measure.label())).collect();
    format!("The rows are right on both datasets.{reached}")
}

fn table(title: &'static str, table: &ResultTable) -> AnyView {
    let heads = table.columns.iter().map(|column| view! { <th scope="col">{column.name.clone()}</th> });
    let cells = |row: &Vec<String>| row.iter().map(|value| view! { <td>{value.clone()}</td> }).collect_view();
    let rows = table.rows.iter().map(|row| view! { <tr>{cells(row)}</tr> });
    let (shown, all) = (table.rows.len() as u64, units::count_of(table.total_rows, "row"));
    let caption =
        if shown < table.total_rows { format!("{title}: {shown} of {all}") } else { format!("{title}: {all}") };
    view! {
        <div tabindex="0" role="group" aria-label=title>
            <table>
                <caption>{caption}</caption>
                <thead><tr>{heads.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
