//! Recursive descent over the tokens of one statement. This file is the cursor; the others are the grammar.

mod call;
mod dictionary;
mod expr;
mod from;
mod limit;
mod operand;
mod query;
mod special;
pub(crate) mod statement;
mod type_name;
mod window;

use sqlparser::tokenizer::Token;

use crate::ast::{Expr, Ident, Setting, TypeName};
use crate::error::Result;
use crate::lexer::{Lexeme, lex, unquote};
use crate::{Span, SyntaxError, SyntaxErrorKind};

/// How deep expressions, subqueries and types may nest. It keeps every walk of the tree within a browser's stack.
pub const MAX_DEPTH: usize = 200;

/// Parses a value such as `[1, 2]`, as parameters are given.
pub fn parse_expression(text: &str) -> Result<Expr> {
    parse_fragment(text, |parser| parser.expr())
}

/// Parses a type such as `Array(String)`.
pub fn parse_type(text: &str) -> Result<TypeName> {
    parse_fragment(text, |parser| parser.type_name())
}

/// Parses columns such as `a UInt8, b String`, as table functions take them.
pub fn parse_structure(text: &str) -> Result<Vec<(Ident, TypeName)>> {
    parse_fragment(text, |parser| parser.list_until(&Token::EOF, |parser| Ok((parser.ident()?, parser.type_name()?))))
}

/// Parses a list such as `a = 1, b = 'x'`.
pub fn parse_settings(text: &str) -> Result<Vec<Setting>> {
    parse_fragment(text, |parser| parser.settings())
}

fn parse_fragment<T>(text: &str, rule: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
    let lexed = lex(text);
    match lexed.error {
        Some(error) => Err(error),
        None => Parser::new(text, &lexed.lexemes).whole(rule),
    }
}

struct Parser<'a> {
    text: &'a str,
    lexemes: &'a [Lexeme],
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, lexemes: &'a [Lexeme]) -> Self {
        Self { text, lexemes, position: 0, depth: 0 }
    }

    fn whole<T>(mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = rule(&mut self)?;
        if self.position < self.lexemes.len() {
            return Err(self.expected("the end of the statement"));
        }
        Ok(parsed)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(self.span()));
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    fn peek_at(&self, ahead: usize) -> &'a Token {
        self.lexemes.get(self.position + ahead).map_or(&Token::EOF, |lexeme| &lexeme.token)
    }

    fn peek(&self) -> &'a Token {
        self.peek_at(0)
    }

    /// The next token's span; at the end, the last one's.
    fn span(&self) -> Span {
        self.lexemes.get(self.position).or(self.lexemes.last()).map_or_else(Span::default, |lexeme| lexeme.span)
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.lexemes[self.position - 1].span)
    }

    /// Takes the next token and returns its text.
    fn advance(&mut self) -> &'a str {
        let text = self.span().of(self.text);
        self.position += 1;
        text
    }

    fn eat(&mut self, token: &Token) -> bool {
        let found = self.peek() == token;
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, token: &Token) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// ClickHouse reserves no words, so a keyword is any unquoted word in the right place.
    fn word_at(&self, ahead: usize) -> Option<&'a str> {
        match self.peek_at(ahead) {
            Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
            _ => None,
        }
    }

    fn is_one_of(&self, ahead: usize, keywords: &[&str]) -> bool {
        self.word_at(ahead).is_some_and(|word| keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword)))
    }

    /// `phrase` is one or more keywords, such as `GROUP BY`.
    fn at(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(ahead, keyword)| self.is_one_of(ahead, &[keyword]))
    }

    fn keyword(&mut self, phrase: &str) -> bool {
        let found = self.at(phrase);
        if found {
            self.position += phrase.split(' ').count();
        }
        found
    }

    fn expect_keyword(&mut self, phrase: &str) -> Result<()> {
        if self.keyword(phrase) { Ok(()) } else { Err(self.expected(phrase)) }
    }

    /// Parses `rule` if `phrase` comes next.
    fn clause<T>(&mut self, phrase: &str, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.keyword(phrase).then(|| rule(self)).transpose()
    }

    /// Fails if one of these ClickHouse constructs comes next.
    fn refuse(&mut self, phrases: &[&str]) -> Result<()> {
        let start = self.span();
        match phrases.iter().find(|phrase| self.keyword(phrase)) {
            Some(phrase) => Err(SyntaxError::unsupported(phrase, self.since(start))),
            None => Ok(()),
        }
    }

    fn ident(&mut self) -> Result<Ident> {
        if self.peek() == &Token::LBrace && self.is_one_of(3, &["Identifier"]) {
            return Err(SyntaxError::unsupported("a parameter of type Identifier", self.span()));
        }
        let Token::Word(word) = self.peek() else { return Err(self.expected("a name")) };
        let span = self.span();
        let text = self.advance();
        let name = match word.quote_style {
            Some(_) => String::from_utf8_lossy(&unquote(text)).into_owned(),
            None => text.to_owned(),
        };
        Ok(Ident { name, span })
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(&Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The items up to `close`, which may be none and may end in a comma.
    fn list_until<T>(&mut self, close: &Token, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(&Token::Comma) && self.peek() != close {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// How far ahead the token after the bracket that closes the one at `open` is.
    fn past_brackets(&self, open: usize) -> usize {
        let mut depth = 0;
        let is_last = |&ahead: &usize| {
            let token = self.peek_at(ahead);
            depth += i64::from(token == &Token::LParen) - i64::from(token == &Token::RParen);
            depth <= 0 || token == &Token::EOF
        };
        (open..).find(is_last).unwrap_or(open) + 1
    }

    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(&Token::LParen)?;
        let parsed = rule(self)?;
        self.expect(&Token::RParen)?;
        Ok(parsed)
    }

    fn expected(&self, wanted: &str) -> SyntaxError {
        let message = match self.peek() {
            Token::EOF => format!("Expected {wanted}, but the statement ends here"),
            Token::Char(quote @ ('‘' | '’' | '“' | '”')) => {
                format!("{quote} is a curly quote with no partner. Write straight quotes")
            }
            Token::Char(other) => format!("Expected {wanted}, found the character {other} (U+{:04X})", *other as u32),
            _ => format!("Expected {wanted}, found `{}`", self.span().of(self.text)),
        };
        SyntaxError::invalid(message, self.span())
    }
}

fn too_deep(span: Span) -> SyntaxError {
    let message = format!("The statement nests more than {MAX_DEPTH} levels deep");
    SyntaxError { kind: SyntaxErrorKind::TooDeep, message, span }
}
