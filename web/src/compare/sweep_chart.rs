//! One measure of a sweep as lines, on a logarithmic scale: strategies can lie a thousand times apart.

use joinscope_trace::compare::{Cost, Entry, Turn, turns};
use leptos::prelude::*;

const SIZE: (f64, f64) = (470.0, 290.0);
/// Left, right, top and bottom of the lines.
const FRAME: (f64, f64, f64, f64) = (66.0, 432.0, 30.0, 246.0);
const GRID_LINES: usize = 4;

pub struct Measure {
    pub title: &'static str,
    pub of: fn(&Cost) -> f64,
    pub write: fn(f64) -> String,
}

pub struct Series<'a> {
    pub name: &'a str,
    /// Those that are in so far.
    pub points: Vec<&'a Entry>,
}

pub fn chart(measure: &Measure, series: &[Series], labels: &[String], axis: &str) -> AnyView {
    let value = |entry: &Entry| entry.finished().map(measure.of).filter(|&value| value > 0.0);
    let values = || series.iter().flat_map(|series| &series.points).filter_map(|entry| value(entry));
    let (least, most) = values()
        .fold(None, |ends: Option<(f64, f64)>, each| {
            Some(ends.map_or((each, each), |(least, most)| (least.min(each), most.max(each))))
        })
        .unwrap_or((1.0, 1.0));
    let (least, most) = (least / 1.15, most * 1.15);
    let x = |point: usize| FRAME.0 + (FRAME.1 - FRAME.0) * point as f64 / (labels.len().max(2) - 1) as f64;
    let y = |value: f64| FRAME.3 - (FRAME.3 - FRAME.2) * (value / least).ln() / (most / least).ln();

    let grid = (0..GRID_LINES).filter(|_| values().next().is_some()).map(|line| {
        let level = least * (most / least).powf(line as f64 / (GRID_LINES - 1) as f64);
        view! { <path class="grid" d=format!("M{} {:.1}H{}", FRAME.0, y(level), FRAME.1) /><text x=FRAME.0 - 8.0 y=y(level) + 4.0 text-anchor="end">{(measure.write)(level)}</text> }
    });
    let is_crowded = labels.iter().any(|label| label.len() > 7);
    let ticks = labels.iter().enumerate().filter(|(point, _)| !is_crowded || point % 2 == 0).map(|(point, label)| {
        view! { <text x=x(point) y=FRAME.3 + 18.0 text-anchor="middle">{label.clone()}</text> }
    });
    let lines = series.iter().enumerate().map(|(index, Series { points, .. })| {
        let places: Vec<_> = points.iter().enumerate().map(|(point, entry)| value(entry).map(|value| (x(point), y(value)))).collect();
        let steps = places.split(Option::is_none).flat_map(|run| run.iter().flatten().enumerate());
        let path: String = steps.map(|(step, (x, y))| format!("{}{x:.1} {y:.1}h0", if step == 0 { 'M' } else { 'L' })).collect();
        let marks = turns(points.iter().copied()).map(|(turn, at)| {
            // A failure has no figure, so it is marked at the height of the last one.
            let height = places[..=at].iter().rev().flatten().next().map_or(FRAME.2 + 12.0 * index as f64, |(_, y)| *y);
            view! { <text class="turn" x=x(at) y=height + 5.0 text-anchor="middle">{if turn == Turn::Spills { "▼" } else { "✕" }}</text> }
        });
        // Numbers tell the lines apart where colours do not. Each stands at another place along its line.
        let drawn: Vec<_> = places.iter().flatten().collect();
        let number = drawn.windows(2).cycle().nth(index).map(|pair| {
            let (x, y) = ((pair[0].0 + pair[1].0) / 2.0, (pair[0].1 + pair[1].1) / 2.0);
            view! { <circle cx=x cy=y r="7.5" /><text class="number" x=x y=y + 3.5 text-anchor="middle">{index + 1}</text> }
        });
        view! { <g class=format!("series-{}", index % 8)><path d=path />{number}{marks.collect_view()}</g> }
    });
    view! {
        <svg viewBox=format!("0 0 {} {}", SIZE.0, SIZE.1) role="img" aria-label=format!("{} against {axis}", measure.title)>
            <text class="title" x="0" y="14">{measure.title}<tspan>", on a log scale"</tspan></text>
            {grid.collect_view()}
            {ticks.collect_view()}
            <text x={(FRAME.0 + FRAME.1) / 2.0} y=SIZE.1 - 6.0 text-anchor="middle">{axis.to_owned()}</text>
            {lines.collect_view()}
        </svg>
    }
    .into_any()
}
