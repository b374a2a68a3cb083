//! Cuts a lesson at its `:::` lines.

use joinscope_trace::Version;
use strum::VariantArray;

use super::{Block, Content, Kind, Piece, prose};
use crate::fault::Faults;
use crate::page;

struct Line<'a> {
    number: usize,
    text: &'a str,
    /// The word after `:::`, which is empty at a block's end, and the rest of the line.
    marker: Option<(&'a str, &'a str)>,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let (code, mut offset) = (prose::code_ranges(text), 0);
    text.split_inclusive('\n').zip(1..).map(move |(text, number)| {
        let is_code = code.iter().any(|range| range.contains(&offset));
        offset += text.len();
        let marker = text.strip_prefix(":::").filter(|_| !is_code).map(str::trim);
        Line { number, text, marker: marker.map(|rest| rest.split_once(' ').unwrap_or((rest, ""))) }
    })
}

/// They would pass unchecked on a page that was meant as a lesson.
pub(super) fn refuse_exercises(text: &str, faults: &mut Faults) {
    if let Some(line) = lines(text).find(|line| matches!(line.marker, Some(("predict" | "challenge", _)))) {
        faults.add(line.number, "Only a lesson has this block. Add `clickhouse: VERSION` to the front matter.");
    }
}

pub(super) fn parse(text: &str, version: Version, faults: &mut Faults) -> Vec<Piece> {
    let mut tree = Tree { top: Vec::new(), open: Vec::new(), text: String::new(), first_line: 1 };
    // The blocks that have not ended: where each began, its kind, and whether it is for this version.
    let mut nesting: Vec<(usize, Kind, bool)> = Vec::new();
    for Line { number, text, marker } in lines(text) {
        let is_shown = nesting.iter().all(|&(.., is_shown)| is_shown);
        match marker {
            None if is_shown => {
                tree.text += text;
                continue;
            }
            None => {}
            Some(("", _)) => match nesting.pop() {
                None => faults.add(number, "This ends no block."),
                Some((_, kind, _)) if is_shown && kind != Kind::Only => tree.close(number, faults),
                Some(_) => {}
            },
            Some((word, argument)) => match faults.unless(number, kind(word)) {
                None => {}
                Some(Kind::Only) => {
                    let wanted = faults.unless(number, page::version(argument.trim()));
                    nesting.push((number, Kind::Only, wanted == Some(version)));
                }
                Some(kind) => {
                    nesting.extend(kind.parent().is_none().then_some((number, kind, true)));
                    if is_shown {
                        let argument = argument.trim().to_owned();
                        tree.begin(
                            Block { line: number, kind, argument, body: Vec::new(), sections: Vec::new() },
                            faults,
                        );
                    }
                }
            },
        }
        // Lines keep their numbers.
        tree.text.push('\n');
    }
    for (line, kind, _) in nesting {
        faults.add(line, format!("This `{kind}` block has no `:::` to end it."));
    }
    tree.flush(0, faults);
    tree.top
}

fn kind(word: &str) -> Result<Kind, String> {
    word.parse().map_err(|_| {
        let kinds: Vec<_> = Kind::VARIANTS.iter().map(Kind::to_string).collect();
        format!("There is no `::: {word}`. There are {}.", kinds.join(", "))
    })
}

struct Tree {
    top: Vec<Piece>,
    open: Vec<Block>,
    /// What has been read since a block or a section last began or ended.
    text: String,
    first_line: usize,
}

impl Tree {
    fn body(&mut self) -> &mut Vec<Piece> {
        match self.open.last_mut() {
            None => &mut self.top,
            Some(Block { body, sections, .. }) => sections.last_mut().map_or(body, |section| &mut section.body),
        }
    }

    fn flush(&mut self, next_line: usize, faults: &mut Faults) {
        let pieces = prose::parse(&std::mem::take(&mut self.text), self.first_line, true, faults);
        self.body().extend(pieces);
        self.first_line = next_line;
    }

    fn begin(&mut self, block: Block, faults: &mut Faults) {
        self.flush(block.line, faults);
        match (block.kind.parent(), self.open.last_mut()) {
            (None, _) => self.open.push(block),
            (Some(parent), Some(open)) if open.kind == parent => open.sections.push(block),
            (Some(parent), _) => faults.add(block.line, format!("`{}` belongs in a `{parent}` block.", block.kind)),
        }
    }

    fn close(&mut self, line: usize, faults: &mut Faults) {
        self.flush(line, faults);
        if let Some(block) = self.open.pop() {
            self.body().push(Piece { line: block.line, content: Content::Block(block) });
        }
    }
}
