//! The blocks zoom: each lane's table as a tile or as its parts, and its bytes as a bar on a scale that all lanes share.

use joinscope_trace::groups::{KeyMethod, LaneFigures, TableMode};
use joinscope_trace::{Owner, Side, units};

use super::{GroupStage, Panels};
use crate::stage::geometry::{Grid, Rect};
use crate::stage::picture::Picture;
use crate::timeline::owner_class;

const CHAR_WIDTH: f64 = 6.6;

pub(super) fn height(panels: Panels) -> f64 {
    (210.0 / panels.lines as f64 - 38.0).clamp(20.0, 80.0)
}

impl GroupStage<'_> {
    pub(super) fn bars(&self, picture: &mut Picture, lanes: &[Rect]) {
        let (floor, counters) = (&self.painter.floor, &self.painter.scene.counters);
        // On one scale, so that the groups are seen to be few beside the rows.
        let rows = self.painter.replay.outline.totals.left_rows_read.max(1) as f64;
        let least = if counters.output_rows > 0 { 3.0 / floor.output.width } else { 0.0 };
        picture
            .add_bar(1, floor.input(Side::Left).1.inset(0.0, 3.0), counters.left_rows_read as f64 / rows)
            .class("left");
        let share = (counters.output_rows as f64 / rows).max(least);
        picture.add_bar(2, floor.stream(floor.output).1.inset(0.0, 3.0), share).class("match");

        for (lane, &area) in lanes.iter().enumerate() {
            let (table, bar) = area.cut_left((area.width * 0.24).clamp(92.0, 190.0));
            let bar = bar.cut_left(8.0).1;
            picture.add("track", 10 + lane as u64, bar).class("sunken");
            if let Some(figures) = self.lane(lane) {
                self.outline_of_table(picture, lane as u64, table, figures);
                self.bar(picture, lane as u64, bar, figures);
            }
        }
    }

    fn outline_of_table(&self, picture: &mut Picture, lane: u64, area: Rect, figures: &LaneFigures) {
        if figures.mode == TableMode::TwoLevel {
            let (parts, next) = (self.grouping.parts as usize, self.painter.scene.counters.groups.next_part as usize);
            let grid = Grid::mosaic(area, parts, 1.0);
            let held = if figures.groups > 0 { next..parts } else { 0..0 };
            picture.add_tiles("map", lane, (0..parts).map(|part| grid.at(part)));
            picture.add_tiles("parts", lane, held.map(|part| grid.at(part)));
            return;
        }
        let cells = units::count(figures.cells);
        let text = match (self.grouping.method, figures.cells) {
            (KeyMethod::NoKey, _) => "no table".to_owned(),
            (_, 0) => "freed".to_owned(),
            _ if area.width > 150.0 => format!("one table of {cells} cells"),
            _ => format!("{cells} cells"),
        };
        let shape = picture.add("whole", lane, area).text(text);
        shape.classes.extend((figures.cells == 0).then_some("freed"));
        shape.classes.extend((figures.mode == TableMode::Frozen).then_some("frozen"));
    }

    fn bar(&self, picture: &mut Picture, lane: u64, area: Rect, figures: &LaneFigures) {
        let scale = area.width / self.painter.replay.outline.groups.lane_bytes.max(1) as f64;
        let mut rect = area.cut_left(0.0).0;
        for (index, (owner, bytes)) in (0..).zip(Owner::OF_GROUPS.into_iter().zip(figures.bytes)) {
            rect = Rect { x: rect.right(), width: bytes as f64 * scale, ..rect };
            let fits = |text: &str| text.len() as f64 * CHAR_WIDTH + 6.0 <= rect.width;
            let amount = Some(units::bytes(bytes)).filter(|amount| fits(amount));
            let label = Some(owner.label()).filter(|label| amount.is_some() && fits(label) && rect.height > 34.0);
            let shape =
                picture.add("layer", lane * Owner::OF_GROUPS.len() as u64 + index, rect).class(owner_class(owner));
            shape.heading(amount.unwrap_or_default(), label.unwrap_or_default());
        }
    }
}
