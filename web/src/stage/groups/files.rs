//! The disk of a GROUP BY: a file for each spill.

use joinscope_trace::groups::Spot;
use joinscope_trace::{LimitEffect, Replay, SortFew, Zoom, units};

use super::GroupStage;
use crate::stage::floor::Space;
use crate::stage::geometry::Grid;
use crate::stage::picture::Picture;

const GAP: f64 = 5.0;
const HEADING: f64 = 19.0;

/// Columns and lines. Where there are more files than tiles, each tile stands for several in a row.
fn arrangement(replay: &Replay, space: Space) -> (usize, usize) {
    let (most_columns, most_lines) = match (replay.trace.zoom, space.is_narrow) {
        (Zoom::Rows, false) => (8, 1),
        (Zoom::Rows, true) => (3, 2),
        (Zoom::Blocks, false) => (12, 1),
        (Zoom::Blocks, true) => (4, 1),
    };
    let files = replay.outline.totals.groups.files as usize;
    let tiles = files.div_ceil(files.div_ceil(most_columns * most_lines).max(1));
    (tiles.min(most_columns), tiles.div_ceil(most_columns))
}

pub(super) fn height(replay: &Replay, space: Space) -> f64 {
    let (columns, lines) = arrangement(replay, space);
    let in_line = ((space.width / columns.max(1) as f64 - 14.0) / (space.chip.width * 0.85 + 2.0)).max(1.0) as usize;
    let chip_lines = replay.outline.groups.file_rows.div_ceil(in_line).clamp(1, 2) as f64;
    lines as f64 * (HEADING + chip_lines * (space.chip.height - 1.0) + 6.0 + GAP) - if lines > 0 { GAP } else { 0.0 }
}

impl GroupStage<'_> {
    pub(super) fn disk_note(&self) -> String {
        let (counters, replay) = (&self.painter.scene.counters, self.painter.replay);
        let has_limit = replay.trace.join.limits.iter().any(|limit| limit.effect == LimitEffect::Spill);
        match (counters.groups.files, replay.outline.totals.groups.files) {
            (_, 0) if has_limit => "unused in this run".to_owned(),
            (_, 0) => "unused, as no limit makes it spill".to_owned(),
            (0, _) => "nothing written yet".to_owned(),
            (files, _) => format!(
                "{} · {} written · {} to read back",
                units::count_of(files.into(), "file"),
                units::bytes(counters.spilled_bytes),
                units::bytes(counters.groups.bytes_on_disk)
            ),
        }
    }

    pub(super) fn files(&self, picture: &mut Picture) {
        let (painter, counters) = (self.painter, &self.painter.scene.counters.groups);
        let (columns, lines) = arrangement(painter.replay, self.space);
        let grid = Grid::filling(painter.floor.inside_disk().1, columns, lines, GAP);
        let per_tile = painter.replay.outline.totals.groups.files.div_ceil((columns * lines).max(1) as u32).max(1);
        for (tile, first) in (0..counters.files).step_by(per_tile as usize).enumerate() {
            let (area, files) = (grid.at(tile), first..counters.files.min(first + per_tile));
            let title = match files.len() {
                1 => format!("file {first}"),
                _ => format!("{first}–{}", files.end - 1),
            };
            picture.add("bucket", tile as u64, area).heading(title, "");
            let inside = area.inset(5.0, 0.0).cut_top(HEADING).1;
            let inside = inside.cut_top(inside.height - 4.0).0;
            if painter.trace.zoom == Zoom::Blocks {
                let left = counters.bytes_on_disk as f64 / painter.scene.counters.spilled_bytes.max(1) as f64;
                picture.add_bar(100 + tile as u64, inside.inset(0.0, 4.0), left);
                continue;
            }
            let mut rows: Vec<_> = files.flat_map(|file| painter.scene.groups.at(Spot::File(file))).collect();
            rows.sort_few_by_key(|&row| painter.scene.groups.members[row as usize].part);
            let chips = Grid::packed(inside, rows.len(), self.space.chip);
            for (index, row) in rows.into_iter().enumerate() {
                self.put_member(picture, row, chips.at(index));
            }
        }
    }
}
