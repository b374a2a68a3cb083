//! The formats for people: which rows they show, what a value looks like in them, and Vertical.

use std::collections::VecDeque;

use joinscope_sql::Span;
use unicode_width::UnicodeWidthChar;

use super::table::Grid;
use super::{Field, check_size};
use crate::column::{Column, Quoting};
use crate::error::Result;
use crate::expr::Expr;
use crate::functions;

/// ClickHouse's `output_format_pretty_max_rows`.
const MAX_ROWS: usize = 1000;
/// What a name may always take, and the least that is worth cutting from it.
const NAME_WIDTH: usize = 24;
const MIN_CUT_WIDTH: usize = 4;
/// A larger number is also given in words, as `-- 1.20 million`.
const TIP_THRESHOLD: f64 = 1e6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Full,
    Compact,
    Space,
    Vertical,
}

/// The rows that will be shown: the first for Vertical, and for a table half from each end.
pub(super) struct Excerpt {
    pub style: Style,
    pub header: Vec<Field>,
    pub head: Vec<Row>,
    pub tail: VecDeque<Row>,
    pub total_rows: u64,
    bytes: usize,
}

pub(super) struct Row {
    /// From 1.
    pub number: u64,
    pub values: Vec<String>,
}

impl Excerpt {
    pub fn new(style: Style, header: &[Field]) -> Self {
        Self { style, header: header.into(), head: Vec::new(), tail: VecDeque::new(), total_rows: 0, bytes: 0 }
    }

    pub fn add(&mut self, columns: &[Column]) -> Result<()> {
        let tail_rows = if self.style == Style::Vertical { 0 } else { MAX_ROWS / 2 };
        let rows = columns[0].len();
        let for_head = rows.min(MAX_ROWS - tail_rows - self.head.len());
        for row in (0..for_head).chain(for_head.max(rows.saturating_sub(tail_rows))..rows) {
            let values = columns.iter().map(|column| shown(column, row)).collect();
            let shown = Row { number: self.total_rows + row as u64 + 1, values };
            self.bytes += shown.bytes();
            if row < for_head {
                self.head.push(shown)
            } else {
                self.tail.push_back(shown)
            }
            if self.tail.len() > tail_rows {
                self.bytes -= self.tail.pop_front().map_or(0, |dropped| dropped.bytes());
            }
            check_size(self.bytes)?;
        }
        self.total_rows += rows as u64;
        Ok(())
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().chain(&self.tail)
    }

    pub fn text(&self) -> String {
        let is_cut = self.total_rows >= MAX_ROWS as u64;
        if self.style == Style::Vertical {
            let remark =
                if self.total_rows > MAX_ROWS as u64 { format!("\nShowed first {MAX_ROWS}.\n") } else { String::new() };
            return self.vertical() + &remark;
        }
        let grid = Grid::new(self);
        let mut text = match self.total_rows {
            0 => String::new(),
            _ if grid.is_better_vertical() => self.vertical(),
            _ => grid.text(),
        };
        if is_cut {
            let gap = if self.style == Style::Space { "\n" } else { "" };
            text += &format!("{gap}Showed {MAX_ROWS} out of {} rows.\n", self.total_rows);
        }
        text
    }

    fn vertical(&self) -> String {
        let names: Vec<_> = self.header.iter().map(|field| shown_name(&field.name, 0)).collect();
        let name_width = names.iter().map(|name| width(name, 0)).max().unwrap_or(0);
        let of_row = |row: &Row| {
            let title = format!("Row {}:", row.number);
            let mut text = format!("{title}\n{}\n", "─".repeat(title.len()));
            for ((field, name), value) in self.header.iter().zip(&names).zip(&row.values) {
                let padding = " ".repeat(name_width - width(name, 0));
                text += &format!("{name}: {padding}{value}{}\n", tip(field, value));
            }
            text
        };
        self.rows().map(of_row).collect::<Vec<_>>().join("\n")
    }
}

impl Row {
    fn bytes(&self) -> usize {
        self.values.iter().map(String::len).sum()
    }
}

fn shown(column: &Column, row: usize) -> String {
    if column.is_null(row) {
        return "ᴺᵁᴸᴸ".to_owned();
    }
    column.text(row, Quoting::Raw).chars().map(|each| if each == '\n' { each } else { picture(each) }).collect()
}

/// A name that is much wider than its values loses its middle, unless it is a plain identifier.
pub(super) fn shown_name(name: &str, values_width: usize) -> String {
    let (name, room): (String, _) = (name.chars().map(picture).collect(), values_width.max(NAME_WIDTH));
    let is_plain = name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !name.starts_with(|first: char| first.is_ascii_digit());
    if is_plain || width(&name, 0) <= room + MIN_CUT_WIDTH {
        return name;
    }
    let fitting = |chars: &mut dyn Iterator<Item = char>, room: usize| -> usize {
        let ends = chars.scan((0, 0), |(cells, bytes), each| {
            (*cells, *bytes) = (*cells + each.width().unwrap_or(0), *bytes + each.len_utf8());
            (*cells <= room).then_some(*bytes)
        });
        ends.last().unwrap_or(0)
    };
    let (head, tail) = (fitting(&mut name.chars(), room / 2), fitting(&mut name.chars().rev(), (room - 1) / 2));
    format!("{}⋯{}", &name[..head], &name[name.len() - tail..])
}

/// Control characters other than tabs are shown as their Unicode pictures.
fn picture(each: char) -> char {
    match each {
        '\t' => each,
        '\x7f' => '␡',
        ..' ' => char::from_u32('␀' as u32 + each as u32).unwrap_or(each),
        _ => each,
    }
}

/// The cells of a terminal that `text` takes, when it starts at cell `start`.
pub(super) fn width(text: &str, start: usize) -> usize {
    let advance = |at: usize, each: char| if each == '\t' { at + 8 - at % 8 } else { at + each.width().unwrap_or(0) };
    text.chars().fold(start, advance) - start
}

/// The remark that follows a large number. It is empty for anything else.
pub(super) fn tip(field: &Field, value: &str) -> String {
    let is_number = field.data_type.number().is_some() || field.data_type.decimal().is_some();
    let large =
        value.parse::<f64>().ok().filter(|number| is_number && number.is_finite() && number.abs() > TIP_THRESHOLD);
    let in_words = large.and_then(|number| {
        let number = Expr::constant(Column::of_numbers(crate::DataType::FLOAT64, vec![number]));
        let words = functions::call("formatReadableQuantity", vec![number], Span::default()).ok()?;
        Some(format!(" -- {}", words.as_constant()?.text(0, Quoting::Raw)))
    });
    in_words.unwrap_or_default()
}
