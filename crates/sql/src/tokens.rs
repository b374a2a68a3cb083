//! A text's tokens, for those who rewrite it in place.

use crate::Span;
use crate::lexer::lex;

/// Without comments and white space.
pub fn token_spans(text: &str) -> Vec<Span> {
    lex(text).lexemes.iter().map(|lexeme| lexeme.span).collect()
}
