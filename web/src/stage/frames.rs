//! The boxes and headings, which are the same at both zooms.

use joinscope_trace::{Algorithm, Counters, Event, Limit, LimitScope, Owner, Phase, Side, units};

use super::Painter;
use super::geometry::Size;
use super::picture::Picture;
use super::side_class;

/// What a stage says in the headings.
pub struct Notes {
    pub right_role: &'static str,
    pub left_role: &'static str,
    pub memory: String,
    pub disk: String,
}

impl Painter<'_> {
    pub(super) fn frames(&self, picture: &mut Picture, notes: Notes) {
        let (floor, counters) = (&self.floor, &self.scene.counters);
        for (index, side, role) in [(0, Side::Right, notes.right_role), (2, Side::Left, notes.left_role)] {
            let (read, total) = self.rows_read(side);
            let role = if floor.is_narrow {
                side_class(side).to_owned()
            } else {
                format!("{} side · {role}", side_class(side))
            };
            let note = match total {
                0 => format!("{role} · no rows were read"),
                // The table is read again for each left block, so its rows have no one total.
                _ if side == Side::Right && self.trace.join.algorithm == Algorithm::Direct => {
                    format!("{role} · {} fetched so far", units::count_of(read, "matching row"))
                }
                // Nobody knows how many more a failed run would have read.
                _ if self.replay.outline.has_failed() => format!("{role} · {} read", units::count_of(read, "row")),
                _ => format!("{role} · {} of {} read", units::count(read), units::count_of(total, "row")),
            };
            picture
                .add("heading", index, floor.input(side).0)
                .class(side_class(side))
                .heading(&self.trace.input(side).name, note);
        }
        self.boxes(picture, notes.memory, notes.disk);

        // The counters hear of output once per block, but the rows zoom shows each row as it is found.
        let output_rows = counters.output_rows.max(self.replay.outputs_until(self.scene.step).len() as u64);
        picture
            .add("heading", 3, floor.stream(floor.output).0)
            .class("match")
            .heading("Output", units::count_of(output_rows, "row"));
    }

    /// Memory and disk, each with what its heading says.
    pub(super) fn boxes(&self, picture: &mut Picture, memory: String, disk: String) {
        let floor = &self.floor;
        picture.add("memory", 0, floor.memory);
        picture.add("heading", 1, floor.memory_heading).class(floor.box_heading_class()).heading("Memory", memory);
        self.gauge(picture);
        picture.add("disk", 0, floor.disk);
        picture.add("heading", 4, floor.inside_disk().0).class(floor.box_heading_class()).heading("Disk", disk);
    }

    /// So far, and by the end of the run.
    pub(super) fn rows_read(&self, side: Side) -> (u64, u64) {
        let read =
            |counters: &Counters| if side == Side::Left { counters.left_rows_read } else { counters.right_rows_read };
        (read(&self.scene.counters), read(&self.replay.outline.totals))
    }

    fn gauge(&self, picture: &mut Picture) {
        let area = self.floor.gauge;
        let is_sorting = matches!(self.scene.counters.phase, Phase::Sort(_));
        let applies = |limit: &&Limit| is_sorting || limit.scope != LimitScope::SortBytes;
        let Some(limit) = self.replay.outline.limit.as_ref().filter(applies) else {
            // A finished sort's runs no longer count against any limit.
            let (holder, held) = match self.trace.grouping {
                Some(_) => ("GROUP BY", self.step.join_bytes),
                None => ("join", self.step.held_by_join().max(self.step.memory[Owner::StoredBlocks])),
            };
            picture.add("reading", 0, area).text(format!("the {holder} holds {}", units::bytes(held)));
            return;
        };
        let used = self.step.bytes_under(limit);
        let is_over = used >= limit.trips_at;
        let state = if is_over { "limit" } else { "within" };
        let (label, bar) = area.cut_left(area.width - (area.width * 0.4).min(120.0));
        // A join's own limits are tested once per block, so it can be over one with nothing happening.
        let is_mid_block =
            matches!(self.step.event, Event::Row(..) | Event::ResizeBegan { .. } | Event::ResizeEnded { .. });
        let remark = if is_over && is_mid_block && !self.floor.is_narrow { ", tested after the block" } else { "" };
        let reading = format!("{} of {}{remark}", units::bytes(used), units::bytes(limit.trips_at));
        picture.add("reading", 0, label).class(state).text(reading);
        let bar = bar.cut_left(8.0).1;
        picture
            .add_bar(0, bar.centred(Size { width: bar.width, height: 8.0 }), used as f64 / limit.trips_at.max(1) as f64)
            .class(state);
    }
}
