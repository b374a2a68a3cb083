//! Where the parts of every stage go. It depends on the whole run and never on the step, so nothing jumps.

use joinscope_trace::{Replay, Side};

use super::geometry::{Rect, Size};
use super::picture::chip_size;

/// Below this width, headings take two lines and nothing sits side by side.
const NARROW_BELOW: f64 = 720.0;
const GAP: f64 = 10.0;
pub const PADDING: f64 = 10.0;
pub const LINE: f64 = 20.0;

/// What a stage has to work with inside the memory and disk boxes.
#[derive(Clone, Copy)]
pub struct Space {
    pub width: f64,
    pub chip: Size,
    pub is_narrow: bool,
}

/// The height that a stage needs inside each of them.
#[derive(Clone, Copy)]
pub struct Heights {
    pub memory: f64,
    pub disk: f64,
}

pub struct Floor {
    pub is_narrow: bool,
    pub chip: Size,
    pub heading_height: f64,
    right: Rect,
    left: Rect,
    pub output: Rect,
    pub memory: Rect,
    pub memory_heading: Rect,
    pub gauge: Rect,
    /// The rest of the memory box.
    pub workspace: Rect,
    pub disk: Rect,
}

impl Floor {
    pub fn new(replay: &Replay, width: f64, heights: fn(&Replay, Space) -> Heights) -> Self {
        let is_narrow = width < NARROW_BELOW;
        let chip = chip_size(&replay.trace);
        let heading_height = if is_narrow { 2.0 * LINE - 4.0 } else { LINE };
        let stream_height = LINE + chip.height + 2.0;
        let right = Rect { width, height: stream_height, ..Rect::default() };

        let inside = right.below(GAP + PADDING - 2.0, heading_height).inset(PADDING, 0.0);
        let (memory_heading, gauge) = match is_narrow {
            true => (inside, inside.cut_top(LINE - 2.0).0.cut_left(70.0).1),
            false => inside.cut_left(inside.width - 300f64.max(inside.width * 0.4)),
        };
        let heights = heights(replay, Space { width: inside.width, chip, is_narrow });
        let workspace = Rect { y: inside.bottom() + 4.0, height: heights.memory, ..inside };
        let memory = right.below(GAP, workspace.bottom() + PADDING - right.bottom() - GAP);

        let streams = memory.below(GAP - 2.0, stream_height);
        let (left, output) = match is_narrow {
            _ if replay.trace.grouping.is_some() => (right, streams),
            true => (streams, streams.below(GAP - 2.0, stream_height)),
            false => (streams.cut_left(width * 0.66).0, streams.cut_left(width * 0.68).1),
        };
        let disk = Rect { x: 0.0, width, ..output.below(GAP, heading_height + heights.disk + 2.0 * PADDING - 4.0) };
        Self { is_narrow, chip, heading_height, right, left, output, memory, memory_heading, gauge, workspace, disk }
    }

    pub fn box_heading_class(&self) -> &'static str {
        if self.is_narrow { "two-lines" } else { "one-line" }
    }

    /// The disk box's heading, and the rest of it.
    pub fn inside_disk(&self) -> (Rect, Rect) {
        self.disk.inset(PADDING, PADDING - 2.0).cut_top(self.heading_height)
    }

    /// A side's heading, and the strip under it.
    pub fn input(&self, side: Side) -> (Rect, Rect) {
        self.stream(if side == Side::Left { self.left } else { self.right })
    }

    pub fn stream(&self, area: Rect) -> (Rect, Rect) {
        area.cut_top(area.height - self.chip.height)
    }
}
