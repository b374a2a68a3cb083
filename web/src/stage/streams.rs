//! Rows on their way in and out: the two inputs and the output.

use joinscope_trace::{Algorithm, Output, Place, Side, Zoom, units};

use super::Painter;
use super::geometry::{Grid, Rect, Size};
use super::picture::{Content, Picture, Shape, key_label};
use super::side_class;

const CHIP_GAP: f64 = 3.0;
pub const MORE_WIDTH: f64 = 46.0;

impl Painter<'_> {
    pub(super) fn streams(&self, picture: &mut Picture) {
        if self.trace.zoom == Zoom::Blocks {
            return self.progress(picture);
        }
        self.input(picture, Side::Right);
        self.input(picture, Side::Left);
        self.output(picture);
    }

    /// Bars stand for rows that are too many to draw.
    fn progress(&self, picture: &mut Picture) {
        let output = (self.scene.counters.output_rows, self.replay.outline.totals.output_rows);
        let bars =
            [Side::Right, Side::Left].map(|side| (self.floor.input(side).1, self.rows_read(side), side_class(side)));
        let bars = bars.into_iter().chain([(self.floor.stream(self.floor.output).1, output, "match")]);
        for (index, (strip, (done, total), class)) in (1..).zip(bars) {
            picture.add_bar(index, strip.inset(0.0, 3.0), done as f64 / total.max(1) as f64).class(class);
        }
    }

    /// A window on the side's rows that follows the reading. A row that has been read leaves its outline behind.
    pub(super) fn input(&self, picture: &mut Picture, side: Side) {
        let strip = self.floor.input(side).1;
        let rows = self.all_rows(side);
        let mut line = line_of(strip, self.floor.chip);
        if line.columns < rows.len() {
            line = line_of(strip.cut_left(strip.width - MORE_WIDTH).0, self.floor.chip);
        }
        let read = self.rows_read(side).0 as usize;
        let first = read.saturating_sub(line.columns / 2).min(rows.len().saturating_sub(line.columns));

        for (index, &row) in rows.iter().enumerate().skip(first) {
            let is_shown = index - first < line.columns;
            let rect = line.at((index - first).min(line.columns - 1));
            match (self.scene.place(row), is_shown) {
                (Place::Input, _) => {
                    picture.put_row(self.replay, row, rect).classes.extend((!is_shown).then_some("gone"))
                }
                (_, true) => *picture.add("outline", row.into(), rect) = Shape::chip(self.replay, row, rect),
                (_, false) => {}
            }
        }
        if let more @ 1.. = rows.len().saturating_sub(first + line.columns) {
            let rect = strip.cut_left(line.columns as f64 * line.pitch.width).1;
            picture.add("label", side as u64, rect).text(format!("+{}", units::count(more as u64)));
        }
    }

    /// The newest output rows, each a link to its step.
    fn output(&self, picture: &mut Picture) {
        // IN lets left rows through, and has no right side to pair them with or fill in.
        let is_filter = self.trace.join.algorithm == Algorithm::Set;
        let width = if is_filter { self.floor.chip.width } else { self.floor.chip.width * 2.0 - 6.0 };
        let chip = Size { width, ..self.floor.chip };
        let line = line_of(self.floor.stream(self.floor.output).1, chip);
        let outputs = self.replay.outputs_until(self.scene.step);
        let first = outputs.len().saturating_sub(line.columns);
        for (index, &Output { step, pair }) in outputs.iter().enumerate().skip(first) {
            let rect = line.at(index - first);
            let [left, right] =
                [pair.left, pair.right].map(|row| row.map_or("∅".to_owned(), |row| key_label(self.replay, row)));
            let text = if is_filter { left } else { format!("{left}·{right}") };
            let shape = picture.add("output", index as u64, rect).with(Content::Link(text, step));
            shape.rows = [pair.left, pair.right];
            shape.classes.extend((step == self.scene.step).then_some("new"));
            // The left row flies here as it fades.
            if let Some(row) = pair.left.filter(|&row| self.scene.place(row) == Place::Done) {
                picture.put_row(self.replay, row, rect.centred(self.floor.chip)).class("gone");
            }
        }
    }
}

/// As many chips as fit on one line.
pub(super) fn line_of(strip: Rect, chip: Size) -> Grid {
    let pitch = Size { width: chip.width + CHIP_GAP, ..chip };
    let columns = (((strip.width + CHIP_GAP) / pitch.width) as usize).max(1);
    Grid { first: Rect { width: chip.width, ..strip }, columns, pitch }
}
