//! One finding: where, why, the rewrite and its evidence.

use joinscope_trace::advice::{Advice, Agreement, Check, Finding, Rewrite, Usage};
use joinscope_trace::highlight::highlight;
use joinscope_trace::protocol::TextRange;
use joinscope_trace::units;
use leptos::prelude::*;

use super::{Advising, notes};
use crate::plan::pointing_at;
use crate::prose::with_code;

/// How much of the SQL that a finding points at is quoted.
const MAX_QUOTED_CHARS: usize = 100;

pub fn card(advising: Advising, finding: &Finding, advice: &Advice, query: &str, on_apply: Callback<()>) -> AnyView {
    let Finding { rule, span, why, rewrite, checks, notes: remarks } = finding.clone();
    let quoted = query.get(span.clone()).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let quoted = match quoted.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &quoted[..end]),
        None => quoted,
    };
    let offer = rewrite.map(|rewrite| {
        let (shown, evidence) = (sql(&rewrite.sql, Some(query)), evidence(&rewrite, advice));
        let (agreement, is_proven) = (rewrite.agreement.sentence(), matches!(rewrite.agreement, Agreement::SameRows(_)));
        let apply = move |_| {
            on_apply.run(());
            advising.apply(rule, rewrite.clone());
        };
        view! {
            {shown}
            <div class="evidence">
                {evidence}
                <div><p class:proven=is_proven>{agreement}</p><button class:primary=is_proven on:click=apply>"Apply"</button></div>
            </div>
        }
        .into_any()
    });
    let check = |Check { text, sql: check }| {
        let (claim, lead) = text.split_once(". ").unwrap_or(("", &text));
        let summary = if claim.is_empty() { lead.trim_end_matches(':').to_owned() } else { format!("{claim}.") };
        let lead = (!claim.is_empty()).then(|| view! { <p class="note">{lead.to_owned()}</p> });
        view! { <details><summary>{with_code(&summary)}</summary>{lead}{sql(&check, None)}</details> }
    };
    let article = view! {
        <article class="finding" class:doubts=rule.doubts_answer() data-rule=rule.to_string()>
            <header><h3>{rule.title()}</h3><span class="note">{rule.to_string()}</span></header>
            <p><code class="sql-pointed">{quoted}</code></p>
            <p>{with_code(&why)}</p>
            {offer}
            {notes(&remarks)}
            {checks.into_iter().map(check).collect_view()}
        </article>
    };
    pointing_at(article, &[span], query)
}

/// Marks the words that `before` does not have there.
fn sql(text: &str, before: Option<&str>) -> AnyView {
    let changed = before.into_iter().flat_map(|before| new_words(before, text));
    let marks: Vec<_> = changed.filter_map(|bytes| Some((TextRange::of(bytes, text)?, "sql-new"))).collect();
    let spans =
        highlight(text.trim_end(), &marks).into_iter().map(|span| view! { <span class=span.class>{span.text}</span> });
    view! { <div class="sql"><pre>{spans.collect_view()}</pre></div> }.into_any()
}

/// The stretches of `after` whose words have no three in a row, or no two at an end, in common with `before`.
fn new_words(before: &str, after: &str) -> Vec<std::ops::Range<usize>> {
    let padded = |text| [""].into_iter().chain(str::split_whitespace(text)).chain([""]).collect::<Vec<&str>>();
    let (old, new) = (padded(before), padded(after));
    let mut is_kept = vec![false; new.len()];
    for (place, words) in new.windows(3).enumerate() {
        if old.windows(3).any(|known| known == words) {
            is_kept[place..place + 3].fill(true);
        }
    }
    let mut stretches: Vec<std::ops::Range<usize>> = Vec::new();
    for place in (1..new.len() - 1).filter(|&place| !is_kept[place]) {
        let start = new[place].as_ptr().addr() - after.as_ptr().addr();
        let continued = stretches.pop_if(|_| place > 1 && !is_kept[place - 1]);
        stretches.push(continued.map_or(start, |stretch| stretch.start)..start + new[place].len());
    }
    stretches
}

fn evidence(rewrite: &Rewrite, advice: &Advice) -> AnyView {
    let row = |place: &str, rows: u64, kind: &str, usages: [Usage; 2]| {
        let figures: [(fn(&Usage) -> String, fn(&Usage) -> f64); 2] =
            [(Usage::memory, |usage| usage.peak_bytes as f64), (Usage::time, |usage| usage.elapsed_ms)];
        let cells = figures.map(|(text, value)| {
            let ([before, after], ratio) = (usages.each_ref().map(text), value(&usages[0]) / value(&usages[1]));
            let (class, change) = match ratio {
                _ if !ratio.is_normal() => ("", String::new()),
                10.0.. => ("match", format!("{}× less", units::count(ratio as u64))),
                1.15.. => ("match", format!("{ratio:.1}× less")),
                0.87.. => ("", "about the same".to_owned()),
                _ => ("limit", format!("{:.1}× more", ratio.recip())),
            };
            view! { <td>{before}" → "<b>{after}</b><small class=class>{change}</small></td> }
        });
        let detail = format!("{}, {kind}", units::count_of(rows, "row"));
        view! { <tr><th scope="row">{place.to_owned()}<small>{detail}</small></th>{cells}</tr> }
    };
    view! {
        <table>
            <thead><tr><td></td><th scope="col">"Peak memory"</th><th scope="col">"Time"</th></tr></thead>
            <tbody>
                {row("On ClickHouse", advice.estimated_rows, "estimated", rewrite.at_size)}
                {row("Here", advice.sample_rows, "counted and measured", rewrite.here)}
            </tbody>
        </table>
    }
    .into_any()
}
