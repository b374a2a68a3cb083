//! One finding: where, why, the rewrite and its evidence.

use std::ops::Range;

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
/// A smaller ratio of two figures is called about the same.
const NOTICEABLE: f64 = 1.15;
/// Later words are not marked.
const MAX_COMPARED_WORDS: usize = 1000;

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
        let [old, new] = rewrite.here;
        let is_worse_here = new.peak_bytes as f64 > old.peak_bytes as f64 * NOTICEABLE || new.elapsed_ms > old.elapsed_ms * NOTICEABLE;
        let remark = (is_proven && is_worse_here).then(|| {
            view! { <p class="note">"On a small sample, fixed costs can outweigh a gain. The advice follows the estimate."</p> }
        });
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
            {remark}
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

/// Marks the words that are new since `before`.
fn sql(text: &str, before: Option<&str>) -> AnyView {
    let changed = before.into_iter().flat_map(|before| new_words(before, text));
    let marks: Vec<_> = changed.filter_map(|bytes| Some((TextRange::of(bytes, text)?, "sql-new"))).collect();
    let spans =
        highlight(text.trim_end(), &marks).into_iter().map(|span| view! { <span class=span.class>{span.text}</span> });
    view! { <div class="sql"><pre>{spans.collect_view()}</pre></div> }.into_any()
}

/// The stretches of `after` outside the longest sequence of words that it shares with `before`.
fn new_words(before: &str, after: &str) -> Vec<Range<usize>> {
    let [old, new] = [before, after].map(|text| text.split_whitespace().take(MAX_COMPARED_WORDS).collect::<Vec<_>>());
    // How many words they share from each pair of places on.
    let mut shared = vec![vec![0_u16; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        shared[i][j] = if old[i] == new[j] { shared[i + 1][j + 1] + 1 } else { shared[i + 1][j].max(shared[i][j + 1]) };
    }
    let (mut stretches, mut i, mut is_open) = (Vec::<Range<usize>>::new(), 0, false);
    for (j, word) in new.iter().enumerate() {
        while i < old.len() && old[i] != *word && shared[i + 1][j] > shared[i][j + 1] {
            i += 1;
        }
        let (start, is_new) = (word.as_ptr().addr() - after.as_ptr().addr(), old.get(i) != Some(word));
        if is_new {
            let continued = stretches.pop_if(|_| is_open);
            stretches.push(continued.map_or(start, |stretch| stretch.start)..start + word.len());
        }
        (i, is_open) = (i + usize::from(!is_new), is_new);
    }
    stretches
}

fn evidence(rewrite: &Rewrite, advice: &Advice) -> AnyView {
    let row = |place: &str, rows: u64, kind: &str, usages: [Usage; 2]| {
        let [old, new] = usages;
        let memory = ([old.memory(), new.memory()], old.peak_bytes as f64 / new.peak_bytes as f64);
        let time = ([old.time(), new.time()], old.elapsed_ms / new.elapsed_ms);
        let cells = [memory, time].map(|([before, after], ratio)| {
            let (class, change) = match ratio {
                _ if !ratio.is_normal() => ("", String::new()),
                10.0.. => ("match", format!("{}× less", units::count(ratio as u64))),
                NOTICEABLE.. => ("match", format!("{ratio:.1}× less")),
                0.87.. => ("", "about the same".to_owned()),
                _ => ("limit", format!("{:.1}× more", ratio.recip())),
            };
            view! { <td><span>{before}</span>" → "<b>{after}</b><small class=class>{change}</small></td> }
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
