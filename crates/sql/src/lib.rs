//! ClickHouse's SQL dialect: text in, statements with byte spans out.
//!
//! `sqlparser` supplies the tokens. The grammar over them is written here, because its own grammar takes the `ANY` of
//! `a ANY LEFT JOIN b` for a table alias, and a wrong join with no error is the one thing Joinscope must never show.

pub mod ast;
mod error;
mod lexer;
mod parser;
mod script;
mod tokens;

pub use error::{SyntaxError, SyntaxErrorKind};
pub use parser::{MAX_DEPTH, parse_expression, parse_settings, parse_structure, parse_type};
pub use script::{Comment, Script, ScriptStatement};
pub use tokens::token_spans;

/// A range of bytes in the script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}
