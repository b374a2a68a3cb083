//! `sqlparser`'s tokens, with byte spans and ClickHouse's reading of quoted text.

use std::str::CharIndices;

use sqlparser::dialect::ClickHouseDialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer, Whitespace};

use crate::{Comment, Span, SyntaxError};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// Stands in for `?`, as the tokenizer would take the `?1` of `a?1:2` for a placeholder.
const QUESTION_MARK: &str = "\u{1}";

#[derive(Clone, Debug)]
pub(crate) struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Lexed {
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<Comment>,
    /// An unclosed quote or comment. The lexemes before it are still good.
    pub error: Option<SyntaxError>,
}

pub(crate) fn lex(text: &str) -> Lexed {
    // A lone CR ends a line too, or the first comment would swallow such a file. Offsets stay as they were.
    let text = &text.replace('\r', "\n").replace('?', QUESTION_MARK);
    let mut tokens = Vec::new();
    let outcome =
        Tokenizer::new(&ClickHouseDialect {}, text).with_unescape(false).tokenize_with_location_into_buf(&mut tokens);
    let mut offsets = Offsets { chars: text.char_indices(), at: Location::new(1, 1) };
    let mut lexed = Lexed::default();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        let span = Span { start: offsets.of(token.span.start), end: offsets.of(token.span.end) };
        match token.token {
            Token::Whitespace(Whitespace::SingleLineComment { comment, .. }) => {
                lexed.comments.push(Comment { text: comment.trim().replace(QUESTION_MARK, "?"), span });
            }
            Token::Whitespace(_) | Token::Char(BYTE_ORDER_MARK) => {}
            Token::Char(open @ ('‘' | '“'))
                if let Some(at) = tokens.as_slice().iter().position(
                    |each| matches!(each.token, Token::Char(char) if char == open || char == closing(open)),
                ) && tokens.as_slice()[at].token != token.token
                    && let Some(last) = tokens.nth(at) =>
            {
                let span = Span { end: offsets.of(last.span.end), ..span };
                let inside = text[span.start + open.len_utf8()..span.end - open.len_utf8()].replace(QUESTION_MARK, "?");
                let token = if open == '‘' {
                    Token::SingleQuotedString(inside)
                } else {
                    Token::make_word(&inside, Some('"'))
                };
                lexed.lexemes.push(Lexeme { token, span });
            }
            Token::Char(char) if QUESTION_MARK.starts_with(char) => {
                lexed.lexemes.push(Lexeme { token: Token::Question, span });
            }
            Token::Word(word)
                if word.quote_style.is_none()
                    && let Some(number) = lexed.lexemes.last_mut()
                    && matches!(number.token, Token::Number(..))
                    && number.span.end == span.start =>
            {
                number.span.end = span.end;
                number.token = digits_and_letters(number.span.of(text));
            }
            token => lexed.lexemes.push(Lexeme { token, span }),
        }
    }
    let rest = Span { start: offsets.chars.offset(), end: text.len() };
    lexed.error = outcome.err().map(|error| SyntaxError::invalid(error.message, rest));
    lexed
}

/// ClickHouse takes the curly quotes that a blog's typography makes of straight ones. They have no escapes.
fn closing(open: char) -> char {
    if open == '‘' { '’' } else { '”' }
}

/// The tokenizer cuts `0b11` and the name `7d` in two, and the second part would pass for an alias.
fn digits_and_letters(text: &str) -> Token {
    match text.strip_prefix("0b").and_then(|bits| u64::from_str_radix(bits, 2).ok()) {
        Some(_) => Token::Number(text.to_owned(), false),
        None => Token::make_word(text, None),
    }
}

/// Turns lines and columns into byte offsets, in one pass over the text.
struct Offsets<'a> {
    chars: CharIndices<'a>,
    at: Location,
}

impl Offsets<'_> {
    fn of(&mut self, location: Location) -> usize {
        while self.at < location {
            match self.chars.next() {
                Some((_, '\n')) => self.at = Location::new(self.at.line + 1, 1),
                Some(_) => self.at.column += 1,
                None => break,
            }
        }
        self.chars.offset()
    }
}

/// The bytes that a quoted string or identifier stands for. ClickHouse strings need not be UTF-8.
pub(crate) fn unquote(quoted: &str) -> Vec<u8> {
    if let Some(inside) = quoted.strip_prefix(['‘', '“']).and_then(|rest| rest.strip_suffix(['’', '”'])) {
        return inside.into();
    }
    let quote = quoted.as_bytes()[0];
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', b'x', high, low, ..] if let Some(byte) = hex_byte(high, low) => (byte, 4),
            [b'\\', letter, ..] if let Some(byte) = escaped(letter) => (byte, 2),
            [first, second, ..] if first == quote && second == quote => (quote, 2),
            // An unknown escape keeps its backslash, so that LIKE patterns and regular expressions need no doubling.
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

pub(crate) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

fn escaped(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'0' => 0,
        b'\\' | b'\'' | b'"' | b'`' | b'/' | b'=' => letter,
        _ => return None,
    })
}
