//! A statement's text, and small changes to it.

use joinscope_sql::ast::{Query, Statement};
use joinscope_sql::{Script, ScriptStatement, Span, token_spans};

use crate::literal::{literal, quoted};

/// As a bare name, each would be read as something else.
const RESERVED: &str = "all and array as between case distinct else end false final format from global group having in \
                        inf interval join limit nan not null on or order select settings then top true union using when \
                        where with";

pub(super) type Edit = (Span, String);

pub(super) struct Text<'a> {
    pub sql: &'a str,
    tokens: Vec<Span>,
}

impl<'a> Text<'a> {
    pub fn new(sql: &'a str) -> Self {
        Self { sql, tokens: token_spans(sql) }
    }

    pub fn token_before(&self, span: Span) -> Span {
        self.tokens.iter().copied().rfind(|token| token.end <= span.start).unwrap_or_default()
    }

    pub fn token_after(&self, span: Span) -> Span {
        self.tokens.iter().copied().find(|token| token.start >= span.end).unwrap_or(span)
    }

    /// The last place before `span` where the keyword stands.
    pub fn keyword_before(&self, keyword: &str, span: Span) -> Span {
        let is_it = |token: &Span| token.end <= span.start && token.of(self.sql).eq_ignore_ascii_case(keyword);
        self.tokens.iter().copied().rfind(is_it).unwrap_or_default()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.of(self.sql).trim_matches(['`', '"']).eq_ignore_ascii_case(word))
    }

    /// The white space and comments between `span` and the token before it.
    pub fn gap_before(&self, span: Span) -> &'a str {
        &self.sql[self.token_before(span).end..span.start]
    }

    /// A space, or a new line if `span` starts one, with the same indent.
    pub fn break_like(&self, span: Span) -> String {
        self.gap_before(span)
            .rsplit_once('\n')
            .map_or(" ".to_owned(), |(_, indent)| format!("\n{}", &indent[..indent.len() - indent.trim_start().len()]))
    }

    /// Takes the white space before it too, unless a comment is there.
    pub fn removal(&self, span: Span) -> Edit {
        let gap = self.gap_before(span);
        let start = if gap.trim().is_empty() { span.start - gap.len() } else { span.start };
        (Span { start, end: span.end }, String::new())
    }
}

pub(super) fn contains(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub(super) fn point(at: usize) -> Span {
    Span { start: at, end: at }
}

pub(super) fn whole(sql: &str) -> Span {
    Span { start: 0, end: sql.len() }
}

/// The text at `span` with the edits that lie in it. An edit overrules those within it, and earlier ones of its span.
pub(super) fn spliced(sql: &str, span: Span, edits: &[Edit]) -> String {
    let (mut text, mut copied) = (String::new(), span.start);
    let mut pending: Vec<_> = edits.iter().rev().filter(|(edited, _)| contains(span, *edited)).collect();
    let order = |(edited, _): &Edit| (edited.start, edited.end > edited.start, usize::MAX - edited.end);
    while let Some(next) = (0..pending.len()).min_by_key(|&place| order(pending[place])) {
        let (edited, replacement) = pending.remove(next);
        if edited.start >= copied {
            text.extend([&sql[copied..edited.start], replacement]);
            copied = edited.end;
        }
    }
    text + &sql[copied..span.end]
}

pub(super) fn identifier(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(name));
    if is_plain { name.to_owned() } else { quoted(name, '`') }
}

/// One value as it is, and several in brackets.
pub(super) fn tuple(values: &[String]) -> String {
    if let [only] = values { only.clone() } else { format!("({})", values.join(", ")) }
}

/// The last statement of `sql`, and its query if it is a SELECT.
pub(super) fn parsed(sql: &str) -> Option<(ScriptStatement, Query)> {
    let statement = Script::parse(sql).statements.pop()?;
    let Ok(Statement::Query(query)) = statement.statement.clone() else { return None };
    Some((statement, query))
}

/// Changes the statement's SETTINGS, or gives it some.
pub(super) fn with_settings(sql: &str, settings: &[(&str, String)]) -> String {
    let Some((statement, query)) = parsed(sql) else { return sql.to_owned() };
    let last = &query.selects[query.selects.len() - 1];
    let written: Vec<_> = last.settings.iter().chain(&statement.extras.settings).collect();
    let (mut edits, mut added) = (Vec::new(), Vec::new());
    for (name, value) in settings {
        let (text, before) = (format!("{name} = {}", literal(value)), edits.len());
        edits.extend(written.iter().filter(|each| each.name.name == *name).map(|each| (each.span, text.clone())));
        if edits.len() == before {
            added.push(text);
        }
    }
    edits.extend((!added.is_empty()).then(|| match written.last() {
        Some(setting) => (point(setting.span.end), format!(", {}", added.join(", "))),
        None => (point(query.span.end), format!("\nSETTINGS {}", added.join(", "))),
    }));
    spliced(sql, whole(sql), &edits)
}

/// Without the outermost LIMIT, and maybe HAVING, so that more rows can be compared.
pub(super) fn uncut(sql: &str, keeps_having: bool) -> String {
    let Some((_, query)) = parsed(sql) else { return sql.to_owned() };
    let clauses = query
        .selects
        .iter()
        .flat_map(|select| [select.spans.limit, if keeps_having { Span::default() } else { select.spans.having }]);
    spliced(sql, whole(sql), &clauses.map(|span| (span, String::new())).collect::<Vec<_>>())
}
