//! Finds the figures, queries, numbers and claims in a stretch of Markdown.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html};

use super::element::check_markup;
use super::{Content, Element, Piece};
use crate::fault::Faults;

const OPEN: &str = "<join-scope";
const CLOSE: &str = "</join-scope";
/// They stand in for an expression, byte for byte, so that Markdown leaves its `*` and `<` alone.
const MASK_START: char = '\u{1}';
const MASK: char = '\u{2}';

fn parser(text: &str, is_lesson: bool) -> Parser<'_> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(text, if is_lesson { options | Options::ENABLE_SMART_PUNCTUATION } else { options })
}

pub(crate) fn inline_html(markdown: &str) -> String {
    let is_inline = |event: &Event| !matches!(event, Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph));
    let mut written = String::new();
    html::push_html(&mut written, parser(markdown, true).filter(is_inline));
    written
}

fn ranges(text: &str, is_wanted: fn(&Event) -> bool) -> Vec<Range<usize>> {
    parser(text, false).into_offset_iter().filter(|(event, _)| is_wanted(event)).map(|(_, range)| range).collect()
}

pub(super) fn code_ranges(text: &str) -> Vec<Range<usize>> {
    ranges(text, |event| matches!(event, Event::Start(Tag::CodeBlock(_))))
}

pub(super) fn parse(text: &str, first_line: usize, is_lesson: bool, faults: &mut Faults) -> Vec<Piece> {
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| first_line + line_ends.partition_point(|&end| end < offset);
    let (masked, expressions) =
        if is_lesson { mask(text, &line_at, faults) } else { (text.to_owned(), BTreeMap::new()) };
    let mut reader = Reader::default();
    let mut events = TextMergeWithOffset::new(parser(&masked, is_lesson).into_offset_iter());
    while let Some((event, range)) = events.next() {
        let line = line_at(range.start);
        let mut inner = |end: TagEnd| -> String {
            let within = events.by_ref().take_while(|(event, _)| *event != Event::End(end));
            within
                .filter_map(|(event, _)| {
                    if let Event::Text(text) | Event::Html(text) = event { Some(text.into_string()) } else { None }
                })
                .collect()
        };
        match event {
            Event::Start(Tag::HtmlBlock) => reader.html(&inner(TagEnd::HtmlBlock), line, faults),
            Event::InlineHtml(html) => reader.html(&html, line, faults),
            event if reader.figure.is_some() => reader.in_figure(event),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.split(' ').next() == Some("sql") => {
                let name = info.split_whitespace().nth(1).filter(|_| is_lesson).map(str::to_owned);
                reader.push(line, Content::Sql { name, sql: inner(TagEnd::CodeBlock).trim_end().to_owned() });
            }
            Event::Text(text) => {
                let mut expressions = expressions.range(range);
                for (place, words) in text.split(MASK_START).enumerate() {
                    let mut line = line;
                    if let Some((&at, expression)) = (place > 0).then(|| expressions.next()).flatten() {
                        line = line_at(at);
                        reader.push(line, Content::Computed(expression.clone()));
                    }
                    reader.push(line, Content::Markdown(Event::Text(words.replace(MASK, "").into())));
                }
            }
            event => reader.push(line, Content::Markdown(event.into_static())),
        }
    }
    if let Some((line, _)) = reader.figure {
        faults.add(line, "This figure has no </join-scope>.");
    }
    with_captions(reader.pieces)
}

/// The text with each `{{expression}}` masked, and the expressions by their offsets.
fn mask(text: &str, line_at: &dyn Fn(usize) -> usize, faults: &mut Faults) -> (String, BTreeMap<usize, String>) {
    let literal = ranges(text, |event| {
        matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::Code(_) | Event::InlineHtml(_))
    });
    let (mut masked, mut expressions, mut done) = (text.to_owned(), BTreeMap::new(), 0);
    for (start, _) in text.match_indices("{{") {
        if start < done || literal.iter().any(|range| range.contains(&start)) {
            continue;
        }
        let Some((expression, _)) = text[start + 2..].split_once("}}") else {
            faults.add(line_at(start), "This {{ has no }}.");
            break;
        };
        done = start + expression.len() + 4;
        masked.replace_range(start..done, &format!("{MASK_START}{}", MASK.to_string().repeat(done - start - 1)));
        expressions.insert(start, expression.replace('\n', " "));
    }
    (masked, expressions)
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    /// The line and the content of a figure that has not ended.
    figure: Option<(usize, Vec<Event<'static>>)>,
}

impl Reader {
    fn push(&mut self, line: usize, content: Content) {
        self.pieces.push(Piece { line, content });
    }

    fn in_figure(&mut self, event: Event) {
        self.figure.iter_mut().for_each(|(_, events)| events.push(event.clone().into_static()));
    }

    fn html(&mut self, html: &str, first_line: usize, faults: &mut Faults) {
        let lower = html.to_ascii_lowercase();
        let through = |from: usize, end: &str| lower[from..].find(end).map_or(html.len(), |at| from + at + end.len());
        let mut at = 0;
        while at < html.len() {
            let (line, rest) = (first_line + html[..at].matches('\n').count(), &lower[at..]);
            let is_tag =
                |tag| rest.strip_prefix(tag).is_some_and(|after| after.starts_with(['>', '/', ' ', '\t', '\n']));
            if rest.starts_with("<!--") {
                let end = through(at, "-->");
                self.comment(html[at + 4..end].trim_end_matches("-->"), line);
                at = end;
                continue;
            }
            if is_tag(OPEN)
                && let Some((line, _)) = self.figure.replace((line, Vec::new()))
            {
                faults.add(line, "This figure has no </join-scope>.");
            }
            let next_tag = rest.match_indices('<').map(|(offset, _)| at + offset).find(|&offset| offset > at);
            let end = if is_tag(CLOSE) { through(at, ">") } else { next_tag.unwrap_or(html.len()) };
            let event = Event::Html(html[at..end].to_owned().into());
            match self.figure {
                Some(_) => self.in_figure(event),
                None => self.push(line, Content::Markdown(event)),
            }
            if let Some((line, events)) = self.figure.take_if(|_| is_tag(CLOSE)) {
                let has_emphasis =
                    events.iter().any(|event| matches!(event, Event::Start(Tag::Emphasis | Tag::Strong)));
                let mut written = String::new();
                html::push_html(&mut written, events.into_iter());
                faults.unless(line, check_markup(&written));
                self.push(
                    line,
                    Content::Figure { element: Element::parse(&written), caption: Vec::new(), has_emphasis },
                );
            }
            at = end;
        }
    }

    fn comment(&mut self, comment: &str, first_line: usize) {
        let Some(claims) = comment.trim_start().strip_prefix("check") else { return };
        let first_line = first_line + comment[..comment.len() - claims.len()].matches('\n').count();
        let claims = claims.strip_prefix(':').unwrap_or(claims);
        if claims.starts_with(char::is_whitespace) {
            for (claim, line) in claims.lines().zip(first_line..).filter(|(claim, _)| !claim.trim().is_empty()) {
                self.push(line, Content::Check(claim.trim().to_owned()));
            }
        }
    }
}

/// Takes each figure out of the paragraph that Markdown put round it, and gives it the paragraph in italics after it.
fn with_captions(pieces: Vec<Piece>) -> Vec<Piece> {
    let is = |piece: Option<&Piece>, wanted: Event| matches!(piece, Some(Piece { content: Content::Markdown(event), .. }) if *event == wanted);
    let is_space = |piece: &Piece| matches!(&piece.content, Content::Markdown(Event::Html(text) | Event::Text(text)) if text.is_empty() || &**text == "\n");
    let mut rest: std::collections::VecDeque<_> = pieces.into_iter().filter(|piece| !is_space(piece)).collect();
    let mut done: Vec<Piece> = Vec::new();
    while let Some(mut piece) = rest.pop_front() {
        if let Content::Figure { caption, .. } = &mut piece.content {
            if is(done.last(), Event::Start(Tag::Paragraph)) {
                done.pop();
                if is(rest.front(), Event::End(TagEnd::Paragraph)) {
                    rest.pop_front();
                } else {
                    rest.push_front(Piece {
                        line: piece.line,
                        content: Content::Markdown(Event::Start(Tag::Paragraph)),
                    });
                }
            }
            let end = rest.iter().position(|piece| is(Some(piece), Event::End(TagEnd::Emphasis)));
            if let Some(end) = end.filter(|&end| is(rest.get(end + 1), Event::End(TagEnd::Paragraph)))
                && is(rest.front(), Event::Start(Tag::Paragraph))
                && is(rest.get(1), Event::Start(Tag::Emphasis))
            {
                *caption = rest.drain(..end + 2).skip(2).take(end - 2).collect();
            }
        }
        done.push(piece);
    }
    done
}
