//! The stage of a GROUP BY. In memory: what one group costs, then a panel for each lane. Rows come from above, groups
//! leave below, and under that lies the disk.

mod bars;
mod cards;
mod cost;
mod files;

use joinscope_trace::groups::{GroupEvent, Grouping, KeyMethod, LaneFigures, NearbyJoin, Source, TableMode};
use joinscope_trace::{Event, Phase, Replay, Side, Zoom, units};

use super::Painter;
use super::floor::{Heights, Space};
use super::geometry::{Grid, Rect};
use super::picture::Picture;

const GAP: f64 = 8.0;
const PANEL_PADDING: f64 = 7.0;
const HEADING_LINE: f64 = 18.0;
/// A narrower panel has its figures under its name.
const ONE_LINE_HEADING_WIDTH: f64 = 285.0;

struct GroupStage<'a> {
    painter: &'a Painter<'a>,
    grouping: &'a Grouping,
    space: Space,
}

/// How the lanes' panels share the memory box.
#[derive(Clone, Copy)]
struct Panels {
    count: usize,
    columns: usize,
    lines: usize,
    inner_width: f64,
    heading_height: f64,
}

impl Panels {
    fn new(replay: &Replay, space: Space) -> Self {
        let count = replay.outline.totals.groups.lanes.len().max(1);
        // Bars are best compared one under another.
        let most_columns = match (replay.trace.zoom, space.is_narrow) {
            (Zoom::Rows, false) => 4,
            (Zoom::Rows, true) => 1 + usize::from(count > 2),
            (Zoom::Blocks, false) => 1 + usize::from(count > 4),
            (Zoom::Blocks, true) => 1,
        };
        let lines = count.div_ceil(most_columns);
        let columns = count.div_ceil(lines);
        let inner_width = (space.width + GAP) / columns as f64 - GAP - 2.0 * PANEL_PADDING;
        let heading_lines = if inner_width < ONE_LINE_HEADING_WIDTH { 2.0 } else { 1.0 };
        Self { count, columns, lines, inner_width, heading_height: heading_lines * HEADING_LINE + 3.0 }
    }
}

pub fn heights(replay: &Replay, space: Space) -> Heights {
    let grouping = replay.trace.grouping.as_ref().expect("the stage is chosen by it");
    let panels = Panels::new(replay, space);
    let content = match replay.trace.zoom {
        Zoom::Rows => cards::Layout::new(replay, grouping, space, panels).height(),
        Zoom::Blocks => bars::height(panels),
    };
    let panel = panels.heading_height + content + 2.0 * PANEL_PADDING - 2.0;
    Heights {
        memory: cost::height(grouping, space) + panels.lines as f64 * (GAP + panel),
        disk: files::height(replay, space),
    }
}

pub fn draw(painter: &Painter, grouping: &Grouping, picture: &mut Picture) {
    let floor = &painter.floor;
    let space = Space { width: floor.workspace.width, chip: floor.chip, is_narrow: floor.is_narrow };
    let stage = GroupStage { painter, grouping, space };
    stage.frames(picture);
    let (cost_area, rest) = floor.workspace.cut_top(cost::height(grouping, space));
    stage.cost(picture, cost_area);

    let panels = Panels::new(painter.replay, space);
    let grid = Grid::filling(rest.cut_top(GAP).1, panels.columns, panels.lines, GAP);
    let inside = (0..panels.count).map(|lane| stage.panel(picture, lane, grid.at(lane), panels)).collect::<Vec<_>>();
    stage.files(picture);
    match painter.trace.zoom {
        Zoom::Rows => stage.cards(picture, &inside, panels),
        Zoom::Blocks => stage.bars(picture, &inside),
    }
}

impl GroupStage<'_> {
    fn event(&self) -> Option<&GroupEvent> {
        if let Event::Groups { event, .. } = &self.painter.step.event { Some(event) } else { None }
    }

    fn lane(&self, lane: usize) -> Option<&LaneFigures> {
        self.painter.scene.counters.groups.lanes.get(lane)
    }

    fn is_merging(&self) -> bool {
        self.painter.scene.counters.phase == Phase::MergeGroups
    }

    /// Returns the room under its heading.
    fn panel(&self, picture: &mut Picture, lane: usize, area: Rect, panels: Panels) -> Rect {
        let busy = match self.event() {
            Some(&GroupEvent::Merged { source: Source::Table { lane } | Source::SetAside { lane }, .. }) => Some(lane),
            event => event.and_then(GroupEvent::lane),
        };
        picture.add("lane", lane as u64, area).classes.extend((busy == Some(lane as u32)).then_some("busy"));
        let (heading, inside) = area.inset(PANEL_PADDING, PANEL_PADDING - 1.0).cut_top(panels.heading_height);
        let mode = match self.lane(lane).map(|lane| lane.mode) {
            Some(TableMode::TwoLevel) => " · two-level",
            Some(TableMode::Frozen) => " · frozen",
            _ => "",
        };
        let note = self.lane(lane).map_or("no block yet".to_owned(), |lane| {
            format!("{} · {}", units::count_of(lane.groups, "group"), units::bytes(lane.total_bytes()))
        });
        let gathers = lane == 0 && self.is_merging() && self.painter.trace.zoom == Zoom::Rows;
        let has_company = panels.count > 1 || self.painter.scene.counters.groups.files > 0;
        let title = format!("lane {lane}{}", if gathers && has_company { " · merging" } else { mode });
        let lines = if panels.inner_width < ONE_LINE_HEADING_WIDTH { "two-lines" } else { "one-line" };
        picture.add("heading", 10 + lane as u64, heading).class(lines).heading(title, note);
        inside
    }

    fn frames(&self, picture: &mut Picture) {
        let (painter, floor, grouping) = (self.painter, &self.painter.floor, self.grouping);
        let (counters, totals) = (&painter.scene.counters, &painter.replay.outline.totals);
        let (read, rows) = (counters.left_rows_read, units::count_of(totals.left_rows_read, "row"));
        let input = &painter.trace.join.left;
        let mut note = match painter.replay.outline.has_failed() {
            true => format!("{} read", units::count_of(read, "row")),
            false => format!("{} of {rows} read", units::count(read)),
        };
        if !floor.is_narrow {
            note += if grouping.nearby_join == Some(NearbyJoin::Before) { " · each made by a join" } else { "" };
            note.extend((!input.key.is_empty()).then(|| format!(" · grouped by {}", input.key)));
        }
        picture.add("heading", 2, floor.input(Side::Left).0).class("left").heading(&input.name, note);

        let table = match grouping.method {
            KeyMethod::NoKey => "one group",
            KeyMethod::Array => "an array",
            _ => "a hash table",
        };
        let memory = match (grouping.lanes, grouping.lanes as usize > Grouping::SHOWN_LANES) {
            (1, _) => format!("{table}, filled by one thread"),
            (lanes, false) => format!("{table} for each of {lanes} threads"),
            (lanes, true) => format!("{table} for each of {lanes} threads; {} are drawn", Grouping::SHOWN_LANES),
        };
        painter.boxes(picture, memory, self.disk_note());

        let groups = units::count_of(counters.output_rows, "group");
        let note = match grouping.nearby_join {
            Some(NearbyJoin::After { rows: joined }) if floor.is_narrow => {
                format!("{groups} · {} to a join", units::count(joined))
            }
            Some(NearbyJoin::After { rows: joined }) => {
                format!(
                    "{groups} · next comes a join, which gets {} in place of {rows}",
                    units::count_of(joined, "row")
                )
            }
            _ if counters.output_rows > 0 => format!("{groups} from {rows}"),
            _ => "nothing until all rows are read".to_owned(),
        };
        picture.add("heading", 3, floor.stream(floor.output).0).class("match").heading("Output", note);
    }
}
