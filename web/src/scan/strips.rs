//! A strip of granules for each column, under the parts that they lie in.

use joinscope_trace::scan::{ColumnRead, Fate, Role, ScanReport};
use joinscope_trace::units;
use leptos::prelude::*;

use super::weights::name_and_width;

/// With more cells than this, lines between them would hide them.
const MAX_RULED_TILES: usize = 130;
/// How many values of the sorting key are written under the strips.
const MARKS_SHOWN: usize = 8;
const HATCHINGS: usize = 4;

pub fn strips(scan: &ScanReport) -> impl IntoView + use<> {
    let parts = scan
        .parts
        .iter()
        .map(|(name, granules)| view! { <span prop:style=grow(*granules) title=name.clone()>{name.clone()}</span> });
    let rows = scan.columns.iter().map(|column| row(scan, column)).collect_view();
    let tile_percent = 100.0 * scan.granules_per_tile as f64 / scan.granules.max(1) as f64;
    view! {
        <div class="strips" class:ruled={scan.tiles.len() <= MAX_RULED_TILES} prop:style=format!("--tile: {tile_percent}%")>
            <span class="note">"Parts"</span>
            <div class="parts">{parts.collect_view()}</div>
            <span></span>
            {rows}
            {marks(scan)}
        </div>
        <p class="strip-legend">{legend(scan)}</p>
    }
}

fn grow(granules: usize) -> String {
    format!("flex-grow: {granules}")
}

fn row(scan: &ScanReport, column: &ColumnRead) -> impl IntoView + use<> {
    let fates: Vec<_> =
        (0..column.granules_read.len()).map(|tile| (scan.fate(column, tile), scan.granules_in(tile))).collect();
    let runs = fates.chunk_by(|a, b| a == b).map(|run| {
        let (fate, granules) = (run[0].0, run.len() * run[0].1);
        let share = if let Fate::Read(read) = fate { read } else { 0 };
        let title = format!("{}: {}", units::count_of(granules as u64, "granule"), meaning(scan, fate));
        view! { <span class=class(fate) prop:style=format!("{}; --share: {}%", grow(granules), share.max(12)) title=title></span> }
    });
    let (label, bytes) = match column.role {
        Role::NotNeeded => ("not needed".to_owned(), "not needed".to_owned()),
        _ => {
            (format!("{}% read", 100 * column.bytes_read / column.stored.bytes.max(1)), units::bytes(column.bytes_read))
        }
    };
    view! {
        {name_and_width(&column.stored, (column.role == Role::Prewhere).then_some("PREWHERE"))}
        <div class="strip" class:unneeded={column.role == Role::NotNeeded} role="img" aria-label=format!("{}: {label}", column.stored.name)>
            {runs.collect_view()}
        </div>
        <span class="bytes"><b class:note={column.role == Role::NotNeeded}>{bytes}</b><small>{format!("of {}", units::bytes(column.stored.bytes))}</small></span>
    }
}

/// The primary index holds the key of each granule's first row. These are a few of them.
fn marks(scan: &ScanReport) -> Option<impl IntoView + use<>> {
    let column = scan.sorted_by.clone()?;
    let step = scan.tiles.len().div_ceil(MARKS_SHOWN).max(1);
    let marks = scan.tiles.chunks(step).zip((0..).step_by(step)).map(|(tiles, first)| {
        let granules = (first..first + tiles.len()).map(|tile| scan.granules_in(tile)).sum();
        view! { <span prop:style=grow(granules)>{tiles[0].mark.clone()}</span> }
    });
    Some(
        view! { <span class="note">{column}" starts at"</span><div class="marks">{marks.collect_view()}</div><span></span> },
    )
}

fn legend(scan: &ScanReport) -> impl IntoView + use<> {
    let occurs = |wanted| {
        scan.columns.iter().any(|column| (0..column.granules_read.len()).any(|tile| scan.fate(column, tile) == wanted))
    };
    let indexes = (0..scan.indexes.len()).filter(|&index| scan.indexes[index].1 > 0).map(Fate::SkippedByIndex);
    let others = [Fate::SkippedByPrewhere, Fate::NotReached].into_iter().filter(|&fate| occurs(fate));
    let entries = [Fate::Read(1)].into_iter().chain(indexes).chain(others).map(|fate| {
        let count = if let Fate::SkippedByIndex(index) = fate {
            format!(": {}", units::count(scan.indexes[index].1 as u64))
        } else {
            String::new()
        };
        view! { <span><i class=class(fate)></i>{meaning(scan, fate)}{count}</span> }
    });
    entries.collect_view()
}

fn class(fate: Fate) -> String {
    match fate {
        Fate::Read(_) => "read".to_owned(),
        Fate::SkippedByIndex(index) => format!("skipped by-{}", index % HATCHINGS),
        Fate::SkippedByPrewhere => "emptied".to_owned(),
        Fate::NotReached => "unreached".to_owned(),
    }
}

fn meaning(scan: &ScanReport, fate: Fate) -> String {
    match fate {
        Fate::Read(_) => "read".to_owned(),
        Fate::SkippedByIndex(index) => format!("skipped by the {}", scan.indexes[index].0),
        Fate::SkippedByPrewhere => "skipped, as PREWHERE left no row".to_owned(),
        Fate::NotReached => "not reached".to_owned(),
    }
}
