//! The rows zoom: each group is a card with its key and its states. The row that begins a group stays as its key.

use joinscope_trace::groups::{GroupEvent, Grouping, KeyMethod, Spot, StateView, TableMode};
use joinscope_trace::{Owner, Replay, RowId, Side, units};

use super::{GroupStage, Panels, files};
use crate::stage::floor::Space;
use crate::stage::geometry::{Grid, Rect, Size};
use crate::stage::picture::{Picture, Shape};
use crate::stage::streams::line_of;
use crate::timeline::owner_class;

/// The room for one lane's groups, before their cards shrink.
const TABLE_HEIGHT: f64 = 215.0;
const NARROW_TABLE_HEIGHT: f64 = 172.0;
const CARD_GAP: f64 = 8.0;
const MAX_DRAWN_PARTS: u32 = 8;
const PART_LABEL_WIDTH: f64 = 44.0;
const PART_GAP: f64 = 3.0;
const TRAY_HEADING: f64 = 19.0;

/// From the roomiest: a key's scale, the height of a line, and the widths of a fixed and of the largest growing state.
const CARD_SIZES: [(f64, f64, f64, f64); 8] = [
    (1.0, 25.0, 70.0, 230.0),
    (1.0, 24.0, 62.0, 130.0),
    (0.85, 21.0, 34.0, 76.0),
    (0.8, 19.0, 30.0, 44.0),
    (0.72, 18.0, 8.0, 30.0),
    (0.0, 10.0, 4.0, 16.0),
    (0.0, 6.0, 2.0, 6.0),
    (0.0, 3.0, 0.0, 0.0),
];
/// A state at least this wide has room for words beside its numbers, and at least the second for numbers.
const WORDY_WIDTH: f64 = 60.0;
const LEGIBLE_WIDTH: f64 = 28.0;

#[derive(Clone)]
pub(super) struct Layout {
    key: Size,
    pitch: Size,
    fixed_width: f64,
    growing_width: f64,
    columns: usize,
    /// The lines of each part of a two-level table. Empty if parts are not drawn.
    part_lines: Vec<usize>,
    table_height: f64,
    block_height: f64,
    tray_height: f64,
}

impl Layout {
    pub fn new(replay: &Replay, grouping: &Grouping, space: Space, panels: Panels) -> Self {
        let outline = &replay.outline.groups;
        let has_parts = outline.has_parts && grouping.parts <= MAX_DRAWN_PARTS;
        let width = panels.inner_width - if has_parts { part_label_width(panels) } else { 0.0 };
        let with_size = |(scale, line, fixed_width, growing_width): (f64, f64, f64, f64)| {
            let key = Size {
                width: (space.chip.width * scale).max(line - 2.0),
                height: line - if scale > 0.0 { 3.0 } else { 1.0 },
            };
            let states =
                grouping.states.iter().map(|state| 1.0 + if state.grows { growing_width } else { fixed_width });
            let pitch = Size { width: key.width + states.sum::<f64>() + CARD_GAP.min(line / 3.0), height: line };
            let columns = ((width + CARD_GAP.min(line / 3.0)) / pitch.width) as usize;
            let lines_for = |groups: usize| groups.div_ceil(columns.max(1)).max(1);
            let of_part = |part: u32| lines_for(outline.part_groups.get(part as usize).copied().unwrap_or(0));
            let part_lines: Vec<_> = (0..if has_parts { grouping.parts } else { 0 }).map(of_part).collect();
            let parts_height = part_lines.iter().map(|&lines| lines as f64 * line + PART_GAP).sum::<f64>();
            let table_height = parts_height.max(lines_for(outline.lane_groups) as f64 * line);
            let tray_height = if outline.sets_rows_aside { TRAY_HEADING + 2.0 * space.chip.height } else { 0.0 };
            let block_height = space.chip.height + 7.0;
            Self {
                key,
                pitch,
                fixed_width,
                growing_width,
                columns,
                part_lines,
                table_height,
                block_height,
                tray_height,
            }
        };
        let sizes = CARD_SIZES.map(with_size);
        let others = sizes[0].tray_height + files::height(replay, space) + 85.0 * (panels.lines - 1) as f64;
        let room = if space.is_narrow { NARROW_TABLE_HEIGHT } else { TABLE_HEIGHT - others };
        let fitting = sizes.iter().position(|size| size.columns > 0 && size.table_height <= room.max(110.0));
        sizes[fitting.unwrap_or(sizes.len() - 1)].clone()
    }

    pub fn height(&self) -> f64 {
        self.block_height + self.table_height + self.tray_height
    }

    fn grid(&self, area: Rect) -> Grid {
        let first = Rect { width: self.key.width, height: self.key.height, ..area };
        Grid { first, columns: self.columns.max(1), pitch: self.pitch }
    }
}

fn part_label_width(panels: Panels) -> f64 {
    if panels.inner_width < 260.0 { 16.0 } else { PART_LABEL_WIDTH }
}

impl GroupStage<'_> {
    pub(super) fn cards(&self, picture: &mut Picture, lanes: &[Rect], panels: Panels) {
        let (replay, scene) = (self.painter.replay, &self.painter.scene.groups);
        let layout = Layout::new(replay, self.grouping, self.space, panels);
        self.painter.input(picture, Side::Left);
        for (lane, &area) in (0..).zip(lanes) {
            let (block, rest) = area.cut_top(layout.block_height);
            let (table, tray) = rest.cut_top(layout.table_height);
            let block = block.cut_top(self.space.chip.height).0;
            let waiting = scene.at(Spot::Waiting(lane));
            picture.add("inlet", lane.into(), block.inset(-2.0, -2.0)).text(if waiting.is_empty() {
                "no block in hand"
            } else {
                ""
            });
            picture.pack_rows(replay, &waiting, block, self.space.chip);
            self.table(picture, lane, table, &layout, panels);
            if layout.tray_height > 0.0 {
                let (rows, (heading, tray)) = (scene.at(Spot::SetAside(lane)), tray.cut_top(TRAY_HEADING));
                let caption = format!("{} set aside", units::count_of(rows.len() as u64, "row"));
                picture.add("caption", lane.into(), heading).text(caption);
                picture.pack_rows(replay, &rows, tray, self.space.chip);
            }
        }
        self.output(picture);
        // A row that joins a group flies to its key as it fades.
        for (row, member) in (0..).zip(&scene.members) {
            if let Spot::Within(group) = member.spot
                && let Some(key) = picture.rows[group as usize].as_ref().map(|key| key.rect)
            {
                self.put_member(picture, row, key).class("gone");
            }
        }
    }

    fn table(&self, picture: &mut Picture, lane: u32, area: Rect, layout: &Layout, panels: Panels) {
        let scene = &self.painter.scene.groups;
        let groups = scene.at(Spot::Table(lane));
        let is_split = self.lane(lane as usize).is_some_and(|lane| lane.mode == TableMode::TwoLevel);
        if !is_split || layout.part_lines.is_empty() {
            let grid = layout.grid(area);
            return groups
                .iter()
                .enumerate()
                .for_each(|(index, &group)| self.card(picture, group, grid.at(index), layout));
        }
        let merging = if let Some(&GroupEvent::Merged { part, .. }) = self.event() { part } else { None };
        let mut band = area.cut_top(0.0).0;
        for (part, &lines) in (0..).zip(&layout.part_lines) {
            band = band.below(if part > 0 { PART_GAP } else { 0.0 }, lines as f64 * layout.pitch.height);
            let label =
                if part_label_width(panels) < PART_LABEL_WIDTH { part.to_string() } else { format!("part {part}") };
            let shape = picture.add("band", u64::from(lane * MAX_DRAWN_PARTS + part), band.inset(-2.0, 0.0));
            shape
                .text(if band.height > 12.0 { label } else { String::new() })
                .classes
                .extend((merging == Some(part)).then_some("busy"));
            let grid = layout.grid(
                band.cut_left(part_label_width(panels)).1.inset(0.0, (layout.pitch.height - layout.key.height) / 2.0),
            );
            let own = groups.iter().filter(|&&group| scene.members[group as usize].part == part);
            own.enumerate().for_each(|(index, &group)| self.card(picture, group, grid.at(index), layout));
        }
    }

    fn card(&self, picture: &mut Picture, group: RowId, key: Rect, layout: &Layout) {
        let is_touched = self.event().is_some_and(|event| event.folds().iter().any(|fold| fold.group == group));
        self.put_member(picture, group, key).classes.extend(is_touched.then_some("touched"));
        let largest = self.painter.replay.outline.groups.state_bytes.max(1) as f64;
        let mut rect = key;
        let states = self.painter.scene.groups.members[group as usize].states.iter().zip(&self.grouping.states);
        for (index, (state, heading)) in (0..).zip(states) {
            let (owner, room, share, wordy, terse) = match state {
                StateView::Fixed(value) => {
                    let name = heading.call.split('(').next().unwrap_or_default();
                    (Owner::GroupStates, layout.fixed_width, 1.0, format!("{name} {value}"), value.clone())
                }
                &StateView::Growing { values, bytes } => {
                    let wordy = format!("{} · {}", units::count_of(values, "value"), units::bytes(bytes));
                    (Owner::GrownStates, layout.growing_width, bytes as f64 / largest, wordy, values.to_string())
                }
            };
            rect = Rect { x: rect.right() + 1.0, width: room, ..rect };
            let text = match room {
                WORDY_WIDTH.. if 6.0 * wordy.chars().count() as f64 <= room => wordy,
                LEGIBLE_WIDTH.. if key.height > 12.0 => terse,
                _ => String::new(),
            };
            let id = u64::from(group) * Grouping::SHOWN_STATES as u64 + index;
            picture.add("filling", id, rect.cut_left(room * share).0).class(owner_class(owner));
            let shape = picture.add("state", id, rect).text(text);
            shape.rows = [Some(group), None];
            shape.classes.extend(is_touched.then_some("touched"));
        }
    }

    /// The newest finished groups.
    fn output(&self, picture: &mut Picture) {
        let line = line_of(self.painter.floor.stream(self.painter.floor.output).1, self.space.chip);
        let first = (self.painter.scene.counters.output_rows as usize).saturating_sub(line.columns);
        for (row, member) in (0..).zip(&self.painter.scene.groups.members) {
            if let Spot::Output(index) = member.spot {
                let shape = self.put_member(picture, row, line.at((index as usize).saturating_sub(first)));
                shape.class("matched").classes.extend(((index as usize) < first).then_some("gone"));
            }
        }
    }

    /// A row is blue and round. Once it stands for a group it is amber and square, like all that a table holds.
    pub(super) fn put_member<'a>(&self, picture: &'a mut Picture, row: RowId, rect: Rect) -> &'a mut Shape {
        let shape = picture.put_row(self.painter.replay, row, rect);
        if self.painter.scene.groups.members[row as usize].is_group {
            shape.classes[0] = "right";
            if self.grouping.method == KeyMethod::NoKey && rect.height > 12.0 {
                shape.text("all");
            }
        }
        shape
    }
}
