//! The same comparison at several sizes, limits or thread counts, drawn as the answers come in.

use std::sync::Arc;

use joinscope_trace::compare::{Axis, Comparison, Turn, turns};
use joinscope_trace::protocol::{Reply, Request};
use joinscope_trace::units;
use leptos::prelude::*;

use super::state::Comparing;
use super::sweep_chart::{Measure, Series, chart};
use crate::controls::Menu;

#[component]
pub fn Sweep(comparing: Comparing, comparison: Arc<Comparison>) -> impl IntoView {
    let most_bytes =
        comparison.entries.iter().filter_map(|entry| entry.cost).map(|cost| cost.peak_bytes.value as u64).max();
    let sliders = comparing.session.scenario.read_untracked().sliders.clone();
    // In an estimate the row count takes the place of the sliders that are sizes.
    let is_estimated = comparison.estimated_rows.is_some();
    let parameters = sliders.into_iter().filter(|slider| !is_estimated || slider.min == 0).map(Axis::Parameter);
    let axes: Vec<_> = is_estimated
        .then_some(Axis::Rows)
        .into_iter()
        .chain(parameters)
        .chain([Axis::MemoryLimit(2 * most_bytes.unwrap_or(1)), Axis::Threads])
        .collect();
    let (chosen, last) = (comparing.axis, axes.len() - 1);
    let place = Memo::new(move |_| chosen.get().min(last));
    let options: Vec<_> = axes.iter().map(|axis| axis.label().to_owned()).collect();
    let figure = move || figures(comparing, axes[place.get()].clone(), comparison.clone());
    view! {
        <label class="ticks">"Against"<Menu label="Sweep over" options chosen=Signal::derive(move || Some(place.get())) on_choose=move |index| chosen.set(index) /></label>
        {figure}
    }
}

fn figures(comparing: Comparing, axis: Axis, base: Arc<Comparison>) -> impl IntoView {
    let points = untrack(|| comparing.request()).map(|request| axis.points(&request)).unwrap_or_default();
    let labels: Vec<_> = points.iter().map(|(value, _)| axis.write(*value)).collect();
    let answers = RwSignal::new(Vec::<Comparison>::new());
    Effect::new(move || {
        if let Some((_, compare)) = points.get(answers.read().len()) {
            comparing.ask(Request::Compare(compare.clone()), move |reply| {
                if let Reply::Compared(comparison) = reply {
                    answers.write().push(comparison);
                }
            });
        }
    });
    move || {
        let answers = answers.read();
        // Past about 2,000 rows the teaching sizes end, and those figures are not on the same scale.
        let comparable = || answers.iter().take_while(|answer| answer.is_scaled_down == answers[0].is_scaled_down);
        let series: Vec<_> = base
            .entries
            .iter()
            .filter(|entry| !entry.is_refused())
            .map(|entry| Series {
                name: &entry.name,
                points: comparable()
                    .map_while(|answer| answer.entries.iter().find(|each| each.name == entry.name))
                    .collect(),
            })
            .collect();
        let memory = Measure {
            title: "Peak memory",
            of: |cost| cost.peak_bytes.value,
            write: |bytes| units::bytes(bytes as u64),
        };
        let time = Measure { title: "Time", of: |cost| cost.elapsed_ms.value, write: units::duration };
        let problem = answers
            .iter()
            .zip(&labels)
            .find_map(|(answer, label)| Some(format!("At {label}: {}", answer.problem.as_ref()?.message)));
        let cut =
            (comparable().count() < answers.len()).then(|| "The lines end where the scaled-down sizes do.".to_owned());
        view! {
            <div class="sweep">{[memory, time].map(|measure| chart(&measure, &series, &labels, axis.label()))}</div>
            <ul class="sweep-legend">{series.iter().enumerate().map(|(index, series)| legend(index, series, &labels)).collect_view()}</ul>
            {problem.or(cut).map(|note| view! { <p class="notice">{note}</p> })}
        }
    }
}

fn legend(index: usize, series: &Series, labels: &[String]) -> impl IntoView + use<> {
    let turns = turns(series.points.iter().copied()).map(|(turn, at)| match turn {
        Turn::Spills => format!(" ▼ spills from {}", labels[at]),
        Turn::Fails => format!(" ✕ fails from {}", labels[at]),
    });
    view! { <li class=format!("series-{}", index % 8)><i>{index + 1}</i><b>{series.name.to_owned()}</b><span class="note">{turns.collect::<String>()}</span></li> }
}
