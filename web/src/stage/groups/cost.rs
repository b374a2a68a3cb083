//! The sum that explains a GROUP BY's memory: the parts of one group, times the groups, and the room to spare.

use joinscope_trace::groups::{Grouping, KeyMethod, LaneFigures};
use joinscope_trace::{Owner, units};

use super::GroupStage;
use crate::stage::floor::Space;
use crate::stage::geometry::{Grid, Rect};
use crate::stage::picture::Picture;
use crate::timeline::owner_class;

const TERM_HEIGHT: f64 = 38.0;
/// Holds the sign before a term.
const TERM_GAP: f64 = 18.0;
const LINE_GAP: f64 = 4.0;
const MAX_TERM_WIDTH: f64 = 200.0;

fn has_long_keys(grouping: &Grouping) -> bool {
    matches!(grouping.method, KeyMethod::Text | KeyMethod::Serialized)
}

fn hidden_bytes(grouping: &Grouping) -> u64 {
    let hidden = grouping.state_bytes.saturating_sub(grouping.states.iter().map(|state| state.fixed_bytes).sum());
    // Less than a word is only padding.
    if hidden < 8 { 0 } else { hidden }
}

/// Columns and lines.
fn arrangement(grouping: &Grouping, space: Space) -> (usize, usize) {
    let extras = [grouping.method != KeyMethod::NoKey, hidden_bytes(grouping) > 0];
    let terms = grouping.states.len() + extras.into_iter().filter(|&is_there| is_there).count() + 3;
    if space.is_narrow { (2, terms.div_ceil(2)) } else { (terms, 1) }
}

pub(super) fn height(grouping: &Grouping, space: Space) -> f64 {
    arrangement(grouping, space).1 as f64 * (TERM_HEIGHT + LINE_GAP) - LINE_GAP
}

impl GroupStage<'_> {
    pub(super) fn cost(&self, picture: &mut Picture, area: Rect) {
        let (grouping, live) = (self.grouping, &self.painter.scene.counters.groups.lanes);
        let held: u64 = live.iter().map(|lane| lane.groups).sum();
        // The merge takes the tables apart, so the averages are then those of the fullest one.
        let fullest = std::slice::from_ref(&self.painter.replay.outline.groups.fullest_lane);
        let lanes = if self.is_merging() { fullest } else { live };
        let groups = lanes.iter().map(|lane| lane.groups).sum::<u64>().max(1);
        let average = |bytes: &dyn Fn(&LaneFigures) -> u64| lanes.iter().map(bytes).sum::<u64>() / groups;

        let mut terms = Vec::new();
        if grouping.method != KeyMethod::NoKey {
            let label = if has_long_keys(grouping) { "its cell and key" } else { "its cell, with the key" };
            terms.push((Owner::GroupCells, grouping.cell_bytes + average(&|lane| lane.key_bytes), label.to_owned()));
        }
        for (index, state) in grouping.states.iter().enumerate() {
            let grown = average(&|lane| lane.grown_bytes.get(index).copied().unwrap_or(0));
            let owner = if state.grows { Owner::GrownStates } else { Owner::GroupStates };
            let label =
                if state.fixed_bytes == 0 { format!("{}, in the cell", state.call) } else { state.call.clone() };
            terms.push((owner, state.fixed_bytes + grown, label));
        }
        if let bytes @ 1.. = hidden_bytes(grouping) {
            terms.push((Owner::GroupStates, bytes, "other states".to_owned()));
        }

        let (columns, lines) = arrangement(grouping, self.space);
        let area = area.cut_left(area.width.min(columns as f64 * MAX_TERM_WIDTH)).0;
        let grid = Grid::filling(area, columns, lines, LINE_GAP);
        let mut put = |index: usize, classes: [&'static str; 2], amount: String, label: String| {
            let is_indented = index > 0 || self.space.is_narrow;
            let rect = grid.at(index).cut_left(if is_indented { TERM_GAP - LINE_GAP } else { 0.0 }).1;
            picture.add("term", index as u64, rect).heading(amount, label).classes.extend(classes);
        };
        let (count, total) = (terms.len(), terms.iter().map(|term| term.1).sum::<u64>());
        for (index, (owner, bytes, label)) in terms.into_iter().enumerate() {
            let growing = if owner == Owner::GrownStates { ", grows" } else { "" };
            put(index, [owner_class(owner), if index > 0 { "plus" } else { "" }], units::bytes(bytes) + growing, label);
        }
        let is_average = grouping.states.iter().any(|state| state.grows);
        put(
            count,
            ["equals", ""],
            units::bytes(total),
            if is_average { "the average group" } else { "each group" }.to_owned(),
        );
        let place = match live.len() {
            ..=1 => "in memory now".to_owned(),
            lanes => format!("now, in {lanes} lanes"),
        };
        put(count + 1, ["times", ""], units::count_of(held, "group"), place);
        let rest = live.iter().map(LaneFigures::total_bytes).sum::<u64>().saturating_sub(held * total);
        let label = if live.iter().any(|lane| lane.rows_set_aside > 0) { "spare, or set aside" } else { "spare room" };
        put(count + 2, [owner_class(Owner::Buffers), "plus"], units::bytes(rest), label.to_owned());
    }
}
