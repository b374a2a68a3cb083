//! What stands between operators: literals, names, brackets, CASE and CAST.

use sqlparser::tokenizer::Token;

use super::{Parser, parse_type};
use crate::ast::{Expr, ExprKind, Literal, Wildcard};
use crate::error::Result;
use crate::lexer::{hex_byte, unquote};
use crate::{Span, SyntaxError};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Result<Expr> {
        let start = self.span();
        if let Some(literal) = self.literal()? {
            return self.node(ExprKind::Literal(literal), start);
        }
        if self.at_subquery() {
            let query = self.parenthesized(Self::query)?;
            return self.node(ExprKind::Subquery(Box::new(query)), start);
        }
        if self.eat(&Token::LParen) {
            let mut items = self.list_until(&Token::RParen, Self::argument)?;
            return match items.len() {
                1 if self.lexemes[self.position - 2].token != Token::Comma => {
                    Ok(Expr { span: self.since(start), ..items.remove(0) })
                }
                _ => self.call("tuple", items, start),
            };
        }
        if self.eat(&Token::LBracket) {
            let items = self.list_until(&Token::RBracket, Self::aliased_expr)?;
            return self.call("array", items, start);
        }
        if !matches!(self.peek_at(1), Token::Word(_)) && self.eat(&Token::LBrace) {
            let entries = self.list_until(&Token::RBrace, |parser| {
                let key = parser.expr()?;
                parser.expect(&Token::Colon)?;
                Ok([key, parser.expr()?])
            })?;
            return self.call("map", entries.into_iter().flatten().collect(), start);
        }
        if self.eat(&Token::LBrace) {
            let name = self.ident()?.name;
            self.expect(&Token::Colon)?;
            let data_type = self.type_name()?;
            self.expect(&Token::RBrace)?;
            return self.node(ExprKind::Parameter(name, data_type), start);
        }
        if self.eat(&Token::Mul) {
            return self.wildcard(None, start);
        }
        if self.keyword("CASE") {
            return self.case(start);
        }
        if let Some(typed) = self.typed_literal(start)? {
            return Ok(typed);
        }
        match (self.peek(), self.peek_at(1)) {
            (Token::Word(_), Token::LParen) if !self.at("FROM") => self.function(start),
            (Token::Word(_), _) if !self.is_one_of(0, &["FROM", "WHERE", "SELECT"]) => self.name(start),
            _ => Err(self.expected("an expression")),
        }
    }

    pub(super) fn at_subquery(&self) -> bool {
        let starts_union = || {
            self.peek_at(1) == &Token::LParen && self.at_query(2) && self.is_one_of(self.past_brackets(1), &["UNION"])
        };
        self.peek() == &Token::LParen && (self.at_query(1) || starts_union())
    }

    pub(super) fn literal(&mut self) -> Result<Option<Literal>> {
        let start = self.span();
        let negative = matches!(self.peek_at(1), Token::Number(..)) && self.eat(&Token::Minus);
        let literal = match self.peek() {
            Token::Number(..) => number(self.advance(), negative),
            Token::SingleQuotedString(_) => Some(Literal::String(unquote(self.advance()))),
            Token::HexStringLiteral(digits) if self.advance().starts_with('0') => {
                u64::from_str_radix(&digits.replace('_', ""), 16).ok().map(|value| Literal::Integer(value.into()))
            }
            Token::HexStringLiteral(digits) => {
                let bytes = digits.as_bytes().chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?));
                bytes.collect::<Option<_>>().map(Literal::String)
            }
            _ if self.keyword("NULL") => Some(Literal::Null),
            _ if self.keyword("TRUE") => Some(Literal::Bool(true)),
            _ if self.keyword("FALSE") => Some(Literal::Bool(false)),
            _ if self.keyword("INF") => Some(Literal::Float(f64::INFINITY)),
            _ if self.keyword("NAN") => Some(Literal::Float(f64::NAN)),
            _ => return Ok(None),
        };
        literal.map(Some).ok_or_else(|| SyntaxError::invalid("This is not a valid number", self.since(start)))
    }

    fn name(&mut self, start: Span) -> Result<Expr> {
        let mut parts = vec![self.ident()?.name];
        while matches!(self.peek_at(1), Token::Word(_) | Token::Mul) && self.eat(&Token::Period) {
            if self.eat(&Token::Mul) {
                return self.wildcard(parts.pop(), start);
            }
            parts.push(self.ident()?.name);
        }
        self.node(ExprKind::Name(parts), start)
    }

    /// After `*`.
    fn wildcard(&mut self, table: Option<String>, start: Span) -> Result<Expr> {
        let mut wildcard = Wildcard { table, ..Wildcard::default() };
        let replacement = |parser: &mut Self| {
            let expr = parser.expr()?;
            parser.expect_keyword("AS")?;
            Ok((parser.ident()?, expr))
        };
        loop {
            self.refuse(&["APPLY", "EXCEPT STRICT", "REPLACE STRICT"])?;
            if !self.is_one_of(1, &["SELECT"]) && !self.is_one_of(2, &["SELECT"]) && self.keyword("EXCEPT") {
                wildcard.except.extend(self.one_or_list(Self::ident)?);
            } else if self.keyword("REPLACE") {
                wildcard.replace.extend(self.one_or_list(replacement)?);
            } else {
                return self.node(ExprKind::Wildcard(Box::new(wildcard)), start);
            }
        }
    }

    fn one_or_list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat(&Token::LParen) { self.list_until(&Token::RParen, item) } else { Ok(vec![item(self)?]) }
    }

    /// After `CAST(`: either `x AS Type)` or `x, 'Type')`.
    pub(super) fn cast(&mut self, start: Span) -> Result<Expr> {
        let value = Box::new(self.expr()?);
        let data_type = if self.keyword("AS") {
            self.type_name()?
        } else {
            self.expect(&Token::Comma)?;
            let span = self.span();
            let parsed = parse_type(&self.string()?).map_err(|error| SyntaxError { span, ..error })?;
            parsed.moved_to(span)
        };
        self.expect(&Token::RParen)?;
        self.node(ExprKind::Cast(value, data_type), start)
    }

    fn case(&mut self, start: Span) -> Result<Expr> {
        let mut arguments = Vec::new();
        let function = if self.at("WHEN") {
            "multiIf"
        } else {
            arguments.push(self.expr()?);
            "caseWithExpression"
        };
        self.expect_keyword("WHEN")?;
        loop {
            arguments.push(self.expr()?);
            self.expect_keyword("THEN")?;
            arguments.push(self.expr()?);
            if !self.keyword("WHEN") {
                break;
            }
        }
        let otherwise = self.clause("ELSE", Self::expr)?;
        self.expect_keyword("END")?;
        arguments.push(otherwise.map_or_else(|| self.node(ExprKind::Literal(Literal::Null), start), Ok)?);
        self.call(function, arguments, start)
    }

    pub(super) fn string(&mut self) -> Result<String> {
        match self.peek() {
            Token::SingleQuotedString(_) => Ok(String::from_utf8_lossy(&unquote(self.advance())).into_owned()),
            _ => Err(self.expected("a string")),
        }
    }
}

/// An integer too large for 64 bits becomes a float, as in ClickHouse.
fn number(text: &str, negative: bool) -> Option<Literal> {
    let (digits, radix) = text.strip_prefix("0b").map_or((text, 10), |bits| (bits, 2));
    let text = format!("{}{}", if negative { "-" } else { "" }, digits.replace('_', ""));
    match i128::from_str_radix(&text, radix) {
        Ok(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => Some(Literal::Integer(value)),
        _ => text.parse().ok().map(Literal::Float),
    }
}
