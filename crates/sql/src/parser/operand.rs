//! What stands between operators: literals, names, calls, brackets, CASE and CAST.

use sqlparser::tokenizer::Token;

use super::{Parser, parse_type};
use crate::ast::{Expr, ExprKind, Literal};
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
            let mut items = self.list_until(&Token::RParen, Self::aliased_expr)?;
            return match items.len() {
                1 => Ok(Expr { span: self.since(start), ..items.remove(0) }),
                _ => self.call("tuple", items, start),
            };
        }
        if self.eat(&Token::LBracket) {
            let items = self.list_until(&Token::RBracket, Self::aliased_expr)?;
            return self.call("array", items, start);
        }
        if self.eat(&Token::LBrace) {
            let name = self.ident()?.name;
            self.expect(&Token::Colon)?;
            let data_type = self.type_name()?;
            self.expect(&Token::RBrace)?;
            return self.node(ExprKind::Parameter(name, data_type), start);
        }
        if self.eat(&Token::Mul) {
            return self.node(ExprKind::Wildcard(None), start);
        }
        if self.keyword("CASE") {
            return self.case(start);
        }
        self.refuse(&["EXISTS"])?;
        if matches!(self.peek_at(1), Token::Number(..) | Token::SingleQuotedString(_)) {
            self.refuse(&["INTERVAL"])?;
        }
        match (self.peek(), self.peek_at(1)) {
            (Token::Word(_), Token::LParen) if !self.at("FROM") => self.function(start),
            (Token::Word(_), _) if !self.is_one_of(0, &["FROM", "WHERE", "SELECT"]) => self.name(start),
            _ => Err(self.expected("an expression")),
        }
    }

    pub(super) fn at_subquery(&self) -> bool {
        self.peek() == &Token::LParen && self.at_query(1)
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
                return self.node(ExprKind::Wildcard(parts.pop()), start);
            }
            parts.push(self.ident()?.name);
        }
        self.node(ExprKind::Name(parts), start)
    }

    fn function(&mut self, start: Span) -> Result<Expr> {
        let mut name = self.ident()?.name;
        self.expect(&Token::LParen)?;
        if name.eq_ignore_ascii_case("CAST") {
            return self.cast(start);
        }
        if self.keyword("DISTINCT") {
            name.push_str("Distinct");
        }
        let arguments = self.list_until(&Token::RParen, Self::argument)?;
        if self.peek() == &Token::LParen {
            return Err(SyntaxError::unsupported("aggregate functions with parameters", self.since(start)));
        }
        if self.at("OVER") {
            return Err(SyntaxError::unsupported("window functions", start.to(self.span())));
        }
        self.call(&name, arguments, start)
    }

    fn argument(&mut self) -> Result<Expr> {
        let start = self.span();
        let names = (1..).take_while(|&ahead| matches!(self.peek_at(ahead), Token::Word(_) | Token::Comma));
        let parameters = if self.peek_at(1) == &Token::Arrow {
            vec![self.ident()?]
        } else if self.peek() == &Token::LParen && self.peek_at(names.count() + 2) == &Token::Arrow {
            self.parenthesized(|parser| parser.list(Self::ident))?
        } else {
            return self.aliased_expr();
        };
        self.expect(&Token::Arrow)?;
        let body = Box::new(self.expr()?);
        self.node(ExprKind::Lambda(parameters.into_iter().map(|ident| ident.name).collect(), body), start)
    }

    /// After `CAST(`: either `x AS Type)` or `x, 'Type')`.
    fn cast(&mut self, start: Span) -> Result<Expr> {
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
    let text = format!("{}{}", if negative { "-" } else { "" }, text.replace('_', ""));
    match text.parse::<i128>() {
        Ok(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => Some(Literal::Integer(value)),
        _ => text.parse().ok().map(Literal::Float),
    }
}
