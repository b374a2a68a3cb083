//! A row for each strategy, with bars for its memory and its time.

use std::collections::BTreeMap;

use joinscope_trace::compare::{Comparison, Cost, Entry};
use joinscope_trace::estimate::Figure;
use joinscope_trace::protocol::Watch;
use joinscope_trace::units;
use leptos::prelude::*;

/// What a full bar stands for.
struct Scale {
    bytes: f64,
    ms: f64,
    limit_bytes: Option<u64>,
}

pub fn bars(comparison: &Comparison, on_open: Callback<Watch>) -> impl IntoView + use<> {
    let entries = &comparison.entries;
    let bytes = entries.iter().filter_map(|entry| entry.cost).map(|cost| cost.peak_bytes.high).fold(1.0, f64::max);
    let ms = entries.iter().filter_map(Entry::finished).map(|cost| cost.elapsed_ms.high).fold(f64::EPSILON, f64::max);
    // A limit far beyond every bar would only shrink them.
    let limit_bytes = comparison.limit_bytes.filter(|&limit| (limit as f64) < 2.0 * bytes);
    let scale = Scale { bytes: bytes.max(limit_bytes.unwrap_or(0) as f64), ms, limit_bytes };
    let limit =
        limit_bytes.map(|limit| view! { <small class="limit">{format!("┆ limit {}", units::bytes(limit))}</small> });
    let mut caveats = BTreeMap::<&str, Vec<&str>>::new();
    for (entry, caveat) in entries.iter().flat_map(|entry| entry.caveats.iter().map(move |caveat| (entry, caveat))) {
        caveats.entry(caveat).or_default().push(&entry.name);
    }
    let ran = entries.iter().filter(|entry| !entry.is_refused()).count();
    let caveats: Vec<_> = caveats
        .into_iter()
        .map(
            |(caveat, names)| {
                if names.len() < ran { format!("{}: {caveat}", names.join(", ")) } else { caveat.to_owned() }
            },
        )
        .collect();
    view! {
        <table class="bars">
            <thead>
                <tr><th>"Strategy"</th><th>"Peak memory "{limit}</th><th>"Time"</th><th>"Read"</th><th>"Spilled"</th></tr>
            </thead>
            <tbody>{entries.iter().map(|entry| row(comparison, entry, &scale, on_open)).collect_view()}</tbody>
        </table>
        {caveats.into_iter().map(|caveat| view! { <p class="notice">{caveat}</p> }).collect_view()}
    }
}

fn row(comparison: &Comparison, entry: &Entry, scale: &Scale, on_open: Callback<Watch>) -> impl IntoView + use<> {
    let (watch, about) = (entry.watch.clone(), if comparison.estimated_rows.is_some() { "≈ " } else { "" });
    let other_rows = entry.result.filter(|_| comparison.has_other_rows(entry));
    let memory = entry.cost.map(|cost| {
        let line = scale
            .limit_bytes
            .map(|limit| view! { <u prop:style=format!("left: {}", percent(limit as f64, scale.bytes))></u> });
        let peak = bar(cost.peak_bytes, scale.bytes, about, |bytes| units::bytes(bytes as u64));
        view! { <td class="memory"><div class="track">{line}{peak}</div></td> }
    });
    let rest = match (&entry.failure, entry.cost) {
        (None, Some(cost)) => finished(&cost, scale, about, tag_of(comparison, entry)).into_any(),
        (failure, _) => {
            let (error, message) = failure.clone().map(|failure| (failure.error, failure.message)).unzip();
            view! { <td class="failure" colspan=if entry.is_refused() { 4 } else { 3 }><b>"✕ "{error}</b>" "<small>{message}</small></td> }.into_any()
        }
    };
    view! {
        <tr class:failed=entry.failure.is_some() class:refused=entry.is_refused()>
            <th scope="row">
                <button title="Show its steps" on:click=move |_| on_open.run(watch.clone())>{entry.name.clone()}</button>
                {other_rows.map(|result| view! { <em class="limit">{format!("≠ another result, of {}", units::count_of(result.rows, "row"))}</em> })}
                <small>{entry.note.clone()}</small>
            </th>
            {memory}
            {rest}
        </tr>
    }
}

fn tag_of(comparison: &Comparison, entry: &Entry) -> Option<&'static str> {
    let fastest = comparison.fastest();
    (fastest.contains(&entry) && comparison.rivals().count() > 1).then_some(if fastest.len() > 1 {
        "tie"
    } else {
        "fastest"
    })
}

fn finished(cost: &Cost, scale: &Scale, about: &str, tag: Option<&'static str>) -> impl IntoView + use<> {
    view! {
        <td class="time"><div class="track">{bar(cost.elapsed_ms, scale.ms, about, units::duration)}{tag.map(|tag| view! { <em class="match">{tag}</em> })}</div></td>
        <td class="count" data-label="read">{format!("{about}{}", units::bytes(cost.bytes_read))}<small>{units::count_of(cost.rows_read, "row")}</small></td>
        <td class="count" data-label="spilled">{if cost.spilled_bytes > 0 { format!("{about}{}", units::bytes(cost.spilled_bytes)) } else { "none".to_owned() }}</td>
    }
}

fn bar(figure: Figure, full: f64, about: &str, write: fn(f64) -> String) -> impl IntoView + use<> {
    let range = (figure.high > figure.low).then(|| format!("{} to {}", write(figure.low), write(figure.high)));
    let whisker = format!("left: {}; width: {}", percent(figure.low, full), percent(figure.high - figure.low, full));
    view! {
        <i prop:style=format!("width: {}", percent(figure.value, full))></i>
        {range.as_ref().map(|_| view! { <s prop:style=whisker></s> })}
        <span prop:style=format!("margin-left: {}", percent(figure.high - figure.value, full))>{format!("{about}{}", write(figure.value))}<small>{range}</small></span>
    }
}

/// Of the part of a track that its label leaves.
fn percent(value: f64, full: f64) -> String {
    format!("calc({:.4} * var(--full))", value / full)
}
