//! The query's rows, and beside them the join's own, each of which leads to the step that made it.

use joinscope_trace::protocol::ResultTable;
use joinscope_trace::{Output, Replay, Side, Zoom, units};
use leptos::prelude::*;

use crate::session::Session;
use crate::stage::side_class;

const FILLER_REMARK: &str = "A row with no partner gets filler for the other side's columns: 0, '' or 1970-01-01. \
    It is in no table, but counts and averages see it, unless join_use_nulls = 1 makes it NULL.";

#[component]
pub fn ResultView(
    session: Session,
    /// Shows a step. Without it the join's own rows are left out.
    on_pick: Option<Callback<usize>>,
) -> impl IntoView {
    let result = move || match session.run.get().as_ref().and_then(|run| run.watched.result.as_ref()) {
        Some(table) if is_explanation(table) => explanation(table).into_any(),
        Some(table) => query_rows(table).into_any(),
        None if session.run.read().is_none() => ().into_any(),
        None => view! { <p class="empty">"There is no result, because no query finished."</p> }.into_any(),
    };
    let output = move || {
        let replay = session
            .player
            .replay
            .get()
            .filter(|replay| replay.trace.zoom == Zoom::Rows && replay.trace.grouping.is_none())?;
        Some(join_rows(&replay, on_pick?))
    };
    view! { <div class="results">{result}{output}</div> }
}

fn is_explanation(table: &ResultTable) -> bool {
    matches!(&table.columns[..], [only] if only.name == "explain")
}

/// As one text, so that the lines of its tree join up.
fn explanation(table: &ResultTable) -> impl IntoView + use<> {
    let text = table.rows.concat().join("\n");
    titled("EXPLAIN", table.total_rows, None, view! { <pre>{text}</pre> }.into_any())
}

fn query_rows(table: &ResultTable) -> impl IntoView + use<> {
    let heads = table.columns.iter().map(|column| {
        view! { <th scope="col">{column.name.clone()}" "<small>{column.data_type.clone()}</small></th> }
    });
    let rows = table.rows.iter().zip(0..).map(|(values, row)| {
        let cells = values.iter().zip(0..).map(|(value, column)| {
            let is_filler = table.fillers.binary_search(&(row, column)).is_ok();
            view! { <td class:filler=is_filler>{value.clone()}{is_filler.then(|| view! { <small>"filler"</small> })}</td> }
        });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    let remark = (!table.fillers.is_empty()).then_some(FILLER_REMARK);
    titled(
        "Query result",
        table.total_rows,
        remark,
        grid(heads.collect_view().into_any(), rows.collect_view().into_any()),
    )
}

fn join_rows(replay: &Replay, on_pick: Callback<usize>) -> impl IntoView + use<> {
    let trace = &replay.trace;
    let outputs = replay.outputs_until(replay.last_step());
    let heads = [Side::Left, Side::Right].map(|side| {
        view! { <th scope="col" class=side_class(side)>{trace.input(side).key.clone()}</th> }
    });
    let rows = outputs.iter().take(ResultTable::SHOWN_ROWS).map(|&Output { step, pair }| {
        let keys = [pair.left, pair.right].map(|row| {
            view! { <td>{row.map_or("no partner".to_owned(), |row| trace.rows[row as usize].key.clone())}</td> }
        });
        view! { <tr on:click=move |_| on_pick.run(step)>{keys}<td><button class="link">"step "{step + 1}</button></td></tr> }
    });
    let heads = view! { {heads}<th scope="col">"made at"</th> };
    titled("Join output", outputs.len() as u64, None, grid(heads.into_any(), rows.collect_view().into_any()))
}

fn grid(heads: AnyView, rows: AnyView) -> AnyView {
    view! {
        <table>
            <thead><tr>{heads}</tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

fn titled(title: &'static str, total_rows: u64, remark: Option<&'static str>, body: AnyView) -> impl IntoView {
    let shown = ResultTable::SHOWN_ROWS as u64;
    let cut = (total_rows > shown).then(|| format!(", of which the first {} are shown", units::count(shown)));
    view! {
        <div>
            <p><b>{title}</b>" "<span class="note">{units::count_of(total_rows, "row")}{cut}</span></p>
            {remark.map(|remark| view! { <p class="notice">{remark}</p> })}
            <div class="scrolls" tabindex="0" role="region" aria-label=title>{body}</div>
        </div>
    }
}
