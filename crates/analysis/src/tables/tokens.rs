//! A run of tokens, cut at commas and keywords outside brackets. It needs no grammar, so a clause that Joinscope has
//! never heard of can be set aside whole.

use joinscope_sql::ast::ExprKind;
use joinscope_sql::{Span, parse_expression, token_spans};

use crate::literal::quoted;

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub spans: &'a [Span],
}

/// Nothing follows these, so the next word may be a keyword again.
const BARE_KEYWORDS: &[&str] = &["NOT NULL", "NULL", "POPULATE", "EMPTY"];

impl<'a> Tokens<'a> {
    pub fn len(self) -> usize {
        self.spans.len()
    }

    /// Empty past the end.
    pub fn at(self, place: usize) -> &'a str {
        self.spans.get(place).map_or("", |span| span.of(self.text))
    }

    pub fn is(self, place: usize, phrase: &str) -> bool {
        phrase.split(' ').zip(place..).all(|(word, place)| self.at(place).eq_ignore_ascii_case(word))
    }

    pub fn is_one_of(self, place: usize, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.is(place, phrase))
    }

    pub fn part(self, from: usize, to: usize) -> Self {
        let to = to.min(self.len());
        Self { spans: &self.spans[from.min(to)..to], ..self }
    }

    pub fn after(self, count: usize) -> Self {
        self.part(count, usize::MAX)
    }

    pub fn span(self) -> Span {
        self.spans.first().zip(self.spans.last()).map_or_else(Span::default, |(first, last)| first.to(*last))
    }

    pub fn sql(self) -> &'a str {
        self.span().of(self.text)
    }

    /// On one line, and without comments.
    pub fn line(self) -> String {
        let mut line = String::new();
        for (place, span) in self.spans.iter().enumerate() {
            let is_apart = place > 0 && self.spans[place - 1].end < span.start;
            let gap = if is_apart && self.at(place - 1) != "(" && self.at(place) != ")" { " " } else { "" };
            line.extend([gap, span.of(self.text)]);
        }
        line
    }

    /// The places of the tokens outside brackets, and of the brackets that open and close there.
    pub fn outer(self) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..self.len()).filter(move |&place| {
            depth -= i64::from(matches!(self.at(place), ")" | "]"));
            let is_outer = depth <= 0;
            depth += i64::from(matches!(self.at(place), "(" | "["));
            is_outer
        })
    }

    /// What is inside the brackets that it starts with, and what follows them.
    pub fn bracketed(self) -> Option<(Self, Self)> {
        let close = self.outer().nth(1).filter(|_| self.at(0) == "(")?;
        Some((self.part(1, close), self.after(close + 1)))
    }

    pub fn list(self) -> Vec<Self> {
        let (mut items, mut start) = (Vec::new(), 0);
        for end in self.outer().filter(|&place| self.at(place) == ",").chain([self.len()]) {
            items.extend((start < end).then(|| self.part(start, end)));
            start = end + 1;
        }
        items
    }

    /// What follows each keyword. What precedes them all comes first, under an empty one.
    pub fn clauses(self, keywords: &[&'static str]) -> Vec<(&'static str, Self)> {
        let (mut clauses, mut open, mut start) = (Vec::new(), "", 0);
        for place in self.outer() {
            // A column may be called `ttl` or `comment`.
            let may_end = place > start || (place == start && (open.is_empty() || BARE_KEYWORDS.contains(&open)));
            if let Some(&keyword) = keywords.iter().find(|keyword| may_end && self.is(place, keyword)) {
                clauses.push((open, self.part(start, place)));
                (open, start) = (keyword, place + keyword.split(' ').count());
            }
        }
        clauses.push((open, self.after(start)));
        clauses
    }
}

/// A name or a string, without its quotes.
pub(super) fn unquoted(token: &str) -> String {
    match parse_expression(token).map(|expr| expr.kind) {
        Ok(ExprKind::Name(parts)) => parts.join("."),
        Ok(ExprKind::Literal(joinscope_sql::ast::Literal::String(bytes))) => String::from_utf8_lossy(&bytes).into(),
        _ => token.to_owned(),
    }
}

/// A name as SQL, between backticks only if it needs them.
pub(super) fn name_sql(name: &str) -> String {
    const KEYWORDS: &str = "all and array as between case constraint default distinct end false from group in index \
        inf interval is like limit nan not null on or order primary projection select table top true values where with";
    let is_plain = name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_plain { name.to_owned() } else { quoted(name, '`') }
}

/// The names in `sql` that are not those of functions, and where they are.
pub(super) fn names_in(sql: &str) -> Vec<(String, Span)> {
    let spans = token_spans(sql);
    let tokens = Tokens { text: sql, spans: &spans };
    let is_name = |&place: &usize| {
        tokens.at(place).starts_with(|first: char| first.is_alphabetic() || "_`\"".contains(first))
            && tokens.at(place + 1) != "("
    };
    (0..spans.len()).filter(is_name).map(|place| (unquoted(tokens.at(place)), spans[place])).collect()
}

pub(super) fn on_one_line(sql: &str) -> String {
    Tokens { text: sql, spans: &token_spans(sql) }.line().replace(['\n', '\r'], " ")
}
