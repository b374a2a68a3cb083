//! What a stage draws. `static/styles/stage.css` says how each kind of shape looks.

use std::collections::BTreeMap;
use std::fmt::Write;

use joinscope_trace::{Replay, RowId, Trace};

use super::geometry::{Grid, Rect, Size};
use super::side_class;

const CHIP_HEIGHT: f64 = 22.0;
pub const CHIP_CHARS: usize = 8;
const FONT_SIZE: f64 = 12.5;
const SMALLEST_FONT_SIZE: f64 = 8.5;
/// The width of a monospace character, for each pixel of font size.
const CHAR_RATIO: f64 = 0.61;

/// A shape's kind, which is also its CSS class, and which one of that kind it is. A shape that keeps its id moves.
pub type ShapeId = (&'static str, u64);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub height: f64,
    pub shapes: BTreeMap<ShapeId, Shape>,
    /// By row id. A row with no shape fades where it last was.
    pub rows: Vec<Option<Shape>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub rect: Rect,
    pub classes: Vec<&'static str>,
    pub content: Content,
    /// The rows that it stands for, and lights up with.
    pub rows: [Option<RowId>; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    #[default]
    Empty,
    Text(String),
    /// Monospace, at this font size.
    Key(String, f64),
    Heading(String, String),
    /// An SVG path, in the picture's coordinates.
    Path(String),
    /// A button that goes to a step.
    Link(String, usize),
}

impl Picture {
    pub fn add(&mut self, kind: &'static str, index: u64, rect: Rect) -> &mut Shape {
        self.shapes.entry((kind, index)).insert_entry(Shape { rect, ..Shape::default() }).into_mut()
    }

    /// Many small rectangles as one shape.
    pub fn add_tiles(&mut self, kind: &'static str, index: u64, tiles: impl Iterator<Item = Rect>) -> &mut Shape {
        let path = tiles.fold(String::new(), |mut path, Rect { x, y, width, height }| {
            let _ = write!(path, "M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z");
            path
        });
        self.add(kind, index, Rect::default()).with(Content::Path(path))
    }

    /// The light from something small to the top edge of its enlargement below.
    pub fn add_beam(&mut self, index: u64, from: Rect, to: Rect) {
        let (top, bottom) = (from.bottom(), to.y);
        let path = format!("M{:.1} {top:.1}H{:.1}L{:.1} {bottom:.1}H{:.1}z", from.x, from.right(), to.right(), to.x);
        self.add("beam", index, Rect::default()).with(Content::Path(path));
    }

    /// A bar that is filled to `share`, from 0 to 1.
    pub fn add_bar(&mut self, index: u64, rect: Rect, share: f64) -> &mut Shape {
        self.add("track", index, rect);
        self.add("bar", index, rect.cut_left(rect.width * share.clamp(0.0, 1.0)).0)
    }

    pub fn put_row(&mut self, replay: &Replay, row: RowId, rect: Rect) -> &mut Shape {
        self.rows[row as usize].insert(Shape::chip(replay, row, rect))
    }

    pub fn pack_rows(&mut self, replay: &Replay, rows: &[RowId], area: Rect, chip: Size) {
        let grid = Grid::packed(area, rows.len(), chip);
        for (index, &row) in rows.iter().enumerate() {
            self.put_row(replay, row, grid.at(index));
        }
    }
}

impl Shape {
    /// A row in its side's colour, with its key if that can be read at this size.
    pub fn chip(replay: &Replay, row: RowId, rect: Rect) -> Self {
        let key = key_label(replay, row);
        let side = side_class(replay.trace.rows[row as usize].side);
        let (classes, content) = match fitting_font_size(rect, key.chars().count()) {
            Some(font_size) => (vec![side], Content::Key(key, font_size)),
            None => (vec![side, "dot"], Content::Empty),
        };
        Self { rect, classes, content, rows: [Some(row), None] }
    }

    pub fn is_dot(&self) -> bool {
        self.classes.contains(&"dot")
    }

    pub fn class(&mut self, class: &'static str) -> &mut Self {
        self.classes.push(class);
        self
    }

    pub fn with(&mut self, content: Content) -> &mut Self {
        self.content = content;
        self
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.with(Content::Text(text.into()))
    }

    pub fn heading(&mut self, title: impl Into<String>, note: impl Into<String>) -> &mut Self {
        self.with(Content::Heading(title.into(), note.into()))
    }
}

/// For so many monospace characters inside `rect`. `None` if they would be too small to read.
pub fn fitting_font_size(rect: Rect, chars: usize) -> Option<f64> {
    let font_size = FONT_SIZE.min(rect.height - 5.0).min((rect.width - 5.0) / CHAR_RATIO / chars as f64);
    (font_size >= SMALLEST_FONT_SIZE).then_some(font_size)
}

pub fn key_label(replay: &Replay, row: RowId) -> String {
    replay.outline.key_ends.shorten(&replay.trace.rows[row as usize].key, CHIP_CHARS)
}

/// One size for every chip of a run, wide enough for its longest key.
pub fn chip_size(trace: &Trace) -> Size {
    let chars = trace.rows.iter().map(|row| row.key.chars().count()).max().unwrap_or(0).clamp(2, CHIP_CHARS);
    Size { width: (chars as f64 * FONT_SIZE * CHAR_RATIO + 12.0).round(), height: CHIP_HEIGHT }
}
