//! Draws Pretty, PrettyCompact and PrettySpace.

use super::aligns_right;
use super::pretty::{Excerpt, Row, Style, shown_name, tip, width};

/// Longer values stick out of their column.
const MAX_COLUMN_WIDTH: usize = 250;
/// Longer values are cut, unless one is the whole result.
const MAX_VALUE_CHARS: usize = 10_000;
/// From this many rows on, the names are repeated below.
const FOOTER_MIN_ROWS: u64 = 50;

pub(super) struct Grid<'a> {
    excerpt: &'a Excerpt,
    /// The room for `12. ` before each row.
    margin: usize,
    names: Vec<String>,
    widths: Vec<usize>,
    /// Where each column's text starts, which decides how wide its tabs are.
    starts: Vec<usize>,
}

impl<'a> Grid<'a> {
    pub fn new(excerpt: &'a Excerpt) -> Self {
        let margin = excerpt.total_rows.to_string().len() + 2;
        let (mut names, mut widths, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        let mut start = margin + if excerpt.style == Style::Space { 1 } else { 2 };
        for (index, field) in excerpt.header.iter().enumerate() {
            let lines = excerpt.rows().flat_map(|row| row.values[index].split('\n'));
            let widest = lines.map(|line| width(line, start)).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
            names.push(shown_name(&field.name, widest));
            starts.push(start);
            widths.push(widest.max(width(&names[index], 0)).min(MAX_COLUMN_WIDTH));
            start += widths[index] + 3;
        }
        Self { excerpt, margin, names, widths, starts }
    }

    /// ClickHouse turns a few rows of many columns into Vertical if they are wide, or have line breaks.
    pub fn is_better_vertical(&self) -> bool {
        let has_breaks = || self.excerpt.rows().flat_map(|row| &row.values).any(|value| value.contains('\n'));
        self.excerpt.total_rows <= 10
            && self.widths.len() >= 5
            && (self.widths.iter().sum::<usize>() >= 250 || has_breaks())
    }

    pub fn text(&self) -> String {
        let Excerpt { style, total_rows, .. } = *self.excerpt;
        let mut text = match style {
            Style::Full => self.rule("┏━┳┓") + &self.name_line(["┃ ", " ", " ┃ ", " ┃"]) + &self.rule("┡━╇┩"),
            Style::Compact => self.name_line(["┌─", "─", "─┬─", "─┐"]),
            _ => self.name_line([" ", " ", "   ", ""]) + "\n",
        };
        let between = if style == Style::Full { self.rule("├─┼┤") } else { String::new() };
        let mut previous = 0;
        for row in self.excerpt.rows() {
            if row.number > previous + 1 {
                text += &(between.clone() + &self.gap());
            }
            text += if previous == 0 { "" } else { &between };
            self.write_row(row, &mut text);
            previous = row.number;
        }
        text + &match (style, total_rows >= FOOTER_MIN_ROWS) {
            (Style::Full, true) => self.rule("┢━╈┪") + &self.name_line(["┃ ", " ", " ┃ ", " ┃"]) + &self.rule("┗━┻┛"),
            (Style::Compact, true) => self.name_line(["└─", "─", "─┴─", "─┘"]),
            (Style::Full | Style::Compact, false) => self.rule("└─┴┘"),
            (_, true) => format!("\n{}\n", self.name_line([" ", " ", "   ", ""])),
            (_, false) => String::new(),
        }
    }

    /// `pieces` are its left end, its line, its joint and its right end.
    fn rule(&self, pieces: &str) -> String {
        let pieces: Vec<_> = pieces.chars().map(String::from).collect();
        let lines: Vec<_> = self.widths.iter().map(|width| pieces[1].repeat(width + 2)).collect();
        format!("{}{}{}{}\n", " ".repeat(self.margin), pieces[0], lines.join(&pieces[2]), pieces[3])
    }

    fn name_line(&self, [left, fill, between, right]: [&str; 4]) -> String {
        let names = self.names.iter().enumerate().map(|(index, name)| self.padded(name, index, fill));
        format!("{}{left}{}{right}\n", " ".repeat(self.margin), names.collect::<Vec<_>>().join(between))
    }

    /// Stands for the rows that are left out.
    fn gap(&self) -> String {
        let cells: usize = self.widths.iter().map(|width| width + 3).sum();
        let cells = if self.excerpt.style == Style::Space { cells - 2 } else { cells + 1 };
        format!("{}{}\n", " ".repeat(self.margin), "─ ".chars().cycle().take(cells).collect::<String>())
    }

    fn padded(&self, text: &str, column: usize, fill: &str) -> String {
        let padding = fill.repeat(self.widths[column].saturating_sub(width(text, self.starts[column])));
        if aligns_right(&self.excerpt.header[column].data_type) { padding + text } else { text.to_owned() + &padding }
    }

    /// One line for each line of the row's tallest value.
    fn write_row(&self, row: &Row, text: &mut String) {
        let is_space = self.excerpt.style == Style::Space;
        let is_whole_result = self.excerpt.total_rows == 1 && row.values.len() == 1;
        let values: Vec<Vec<_>> = row.values.iter().map(|value| value.split_inclusive('\n').collect()).collect();
        for line in 0..values.iter().map(Vec::len).fold(1, usize::max) {
            let number = if line == 0 { format!("{}. ", row.number) } else { String::new() };
            *text += &format!("{number:>0$}", self.margin);
            for (column, lines) in values.iter().enumerate() {
                *text += if !is_space {
                    "│"
                } else if column > 0 {
                    " "
                } else {
                    ""
                };
                *text += if line > 0 && line < lines.len() { "↳" } else { " " };
                let piece = lines.get(line).copied().unwrap_or_default();
                let (piece, end) = piece.strip_suffix('\n').map_or((piece, " "), |piece| (piece, "↴"));
                *text += &match piece.char_indices().nth(MAX_VALUE_CHARS).filter(|_| !is_whole_result) {
                    Some((cut, _)) => format!("{}⋯{}", &piece[..cut], end.trim()),
                    None => self.padded(piece, column, " ") + end,
                };
            }
            *text += if is_space { "" } else { "│" };
            text.extend(self.excerpt.header.last().zip(row.values.last()).map(|(field, value)| tip(field, value)));
            text.push('\n');
        }
    }
}
