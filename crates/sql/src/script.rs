//! A script is cut into statements first, so that a mistake in one leaves the others runnable.

use sqlparser::tokenizer::Token;

use crate::ast::{Extras, Statement};
use crate::lexer::{Lexeme, lex};
use crate::parser::statement;
use crate::{Span, SyntaxError};

#[derive(Clone, Debug)]
pub struct Script {
    pub statements: Vec<ScriptStatement>,
    /// The `--` comments, in order.
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub struct ScriptStatement {
    /// From a `-- name: X` comment since the previous statement.
    pub name: Option<String>,
    /// From the first token to the last, without the semicolon.
    pub span: Span,
    pub statement: Result<Statement, SyntaxError>,
    pub extras: Extras,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub text: String,
    pub span: Span,
}

impl Comment {
    /// What follows `key:` in a comment such as `-- slider: Parents, 1..100`.
    pub fn directive(&self, key: &str) -> Option<&str> {
        let (found, value) = self.text.split_once(':')?;
        found.trim_end().eq_ignore_ascii_case(key).then(|| value.trim())
    }
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let lexed = lex(text);
        let mut pieces = cut(text, &lexed.lexemes);
        let broken = lexed.error.map(|error| {
            let start = pieces.pop().and_then(<[_]>::first).map_or(error.span, |lexeme| lexeme.span);
            (start.to(error.span), Err(error))
        });
        let parsed = pieces.into_iter().filter_map(|piece| {
            let span = piece.first()?.span.to(piece.last()?.span);
            Some((span, statement::parse(text, piece)))
        });

        let mut comments = lexed.comments.iter().peekable();
        let statements = parsed.chain(broken).map(|(span, parsed)| {
            let names = std::iter::from_fn(|| comments.next_if(|comment| comment.span.start < span.end))
                .filter_map(|comment| comment.directive("name")?.split_whitespace().next());
            let (statement, extras) = match parsed {
                Ok((statement, extras)) => (Ok(statement), extras),
                Err(error) => (Err(error), Extras::default()),
            };
            ScriptStatement { name: names.last().map(str::to_owned), span, statement, extras }
        });
        Self { statements: statements.collect(), comments: lexed.comments }
    }

    /// The statement at `span`, whose spans point into all of `text`.
    pub fn statement_at(text: &str, span: Span) -> Result<Statement, SyntaxError> {
        let mut lexemes = lex(span.of(text)).lexemes;
        for lexeme in &mut lexemes {
            lexeme.span = Span { start: span.start + lexeme.span.start, end: span.start + lexeme.span.end };
        }
        statement::parse(text, &lexemes).map(|(statement, _)| statement)
    }
}

/// At each semicolon, which is left out, and after each `\G`. The last piece may be empty.
fn cut<'a>(text: &str, lexemes: &'a [Lexeme]) -> Vec<&'a [Lexeme]> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (index, lexeme) in lexemes.iter().enumerate() {
        let is_vertical = index > start && lexemes[index - 1].token == Token::Backslash && lexeme.span.of(text) == "G";
        if is_vertical || lexeme.token == Token::SemiColon {
            pieces.push(&lexemes[start..index + usize::from(is_vertical)]);
            start = index + 1;
        }
    }
    pieces.push(&lexemes[start..]);
    pieces
}
