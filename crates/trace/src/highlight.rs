//! Colours for SQL. The static text, CodeMirror and lessons all use them, so nothing changes when one replaces the other.

use crate::protocol::TextRange;

const KEYWORDS: &str = "ALL AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BY CASE CAST CODEC CREATE CROSS DATABASE DESC \
    DICTIONARY DISTINCT DROP ELSE END ENGINE EXCEPT EXISTS EXPLAIN FINAL FOLLOWING FORMAT FROM FULL GLOBAL GROUP \
    HAVING ILIKE IN INNER INSERT INTERVAL INTO IS JOIN LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER OUTER OVER \
    PARTITION PRECEDING PREWHERE QUALIFY RIGHT SELECT SEMI SET SETTINGS TABLE THEN TRUNCATE UNBOUNDED UNION USING \
    VALUES WHEN WHERE WINDOW WITH";

/// A stretch of text that looks the same throughout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub class: String,
}

/// Cuts `text` into spans. Each mark adds its class to a range, on top of the syntax's.
pub fn highlight(text: &str, marks: &[(TextRange, &str)]) -> Vec<Span> {
    let length = text.trim_end().encode_utf16().count() as u32;
    // An error at the very end has no text of its own, so it takes the last character.
    let covers = |range: TextRange, offset: u32| {
        let from = range.from.min(length.saturating_sub(1));
        (from..range.to.max(from + 1)).contains(&offset)
    };
    let mut spans: Vec<Span> = Vec::new();
    let mut offset = 0;
    let mut rest = text;
    while !rest.is_empty() {
        let (token_bytes, token_class) = next_token(rest);
        for char in rest[..token_bytes].chars() {
            let marked = marks.iter().filter(|(range, _)| covers(*range, offset)).map(|(_, class)| *class);
            let class = token_class.into_iter().chain(marked).collect::<Vec<_>>().join(" ");
            match spans.last_mut() {
                Some(span) if span.class == class => span.text.push(char),
                _ => spans.push(Span { text: char.to_string(), class }),
            }
            offset += char.len_utf16() as u32;
        }
        rest = &rest[token_bytes..];
    }
    spans
}

/// The length in bytes of the token that `text` starts with, and its class.
fn next_token(text: &str) -> (usize, Option<&'static str>) {
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| 2 + at + end.len());
    let word = &text[..text.find(|char: char| !char.is_alphanumeric() && char != '_').unwrap_or(text.len())];
    match text.as_bytes() {
        [b'-', b'-', ..] => (through("\n"), Some("sql-comment")),
        [b'/', b'*', ..] => (through("*/"), Some("sql-comment")),
        [b'\'', ..] => (quoted_bytes(text), Some("sql-literal")),
        [b'"' | b'`', ..] => (quoted_bytes(text), None),
        [b'0'..=b'9', ..] => (word.len(), Some("sql-literal")),
        _ if word.is_empty() => (text.chars().next().map_or(0, char::len_utf8), None),
        _ => {
            (word.len(), KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)).then_some("sql-keyword"))
        }
    }
}

fn quoted_bytes(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(text: &str, marks: &[(TextRange, &str)]) -> Vec<String> {
        let spans = highlight(text, marks);
        assert_eq!(spans.iter().map(|span| span.text.as_str()).collect::<String>(), text);
        spans
            .iter()
            .filter(|span| !span.class.is_empty())
            .map(|span| format!("{}: {}", span.class, span.text))
            .collect()
    }

    #[test]
    fn keywords_inside_strings_and_comments_are_not_keywords() {
        assert_eq!(
            coloured(r"select 'a\' from', x1 -- join", &[]),
            ["sql-keyword: select", r"sql-literal: 'a\' from'", "sql-comment: -- join"]
        );
    }

    #[test]
    fn marks_count_in_utf16_and_survive_the_end_of_the_text() {
        assert_eq!(coloured("😀 ab", &[(TextRange { from: 3, to: 4 }, "bad")]), ["bad: a"]);
        assert_eq!(coloured("ab \n", &[(TextRange { from: 4, to: 4 }, "bad")])[0], "bad: b \n");
    }
}
