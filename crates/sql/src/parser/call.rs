//! Calls: arguments, lambdas, and what may follow an aggregate function.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::{Applied, Expr, ExprKind};
use crate::error::Result;
use crate::{Span, SyntaxError};

impl Parser<'_> {
    pub(super) fn function(&mut self, start: Span) -> Result<Expr> {
        if self.keyword("EXISTS") {
            let subquery = if self.at_subquery() { self.operand()? } else { return Err(self.expected("a subquery")) };
            return self.call("exists", vec![subquery], start);
        }
        self.refuse(&["COLUMNS"])?;
        let mut name = self.ident()?.name;
        if let Some(special) = self.special_call(&name, start)? {
            return Ok(special);
        }
        let (mut parameters, mut arguments) = (Vec::new(), self.arguments(&mut name)?);
        if self.peek() == &Token::LParen && !self.at_subquery() {
            parameters = std::mem::replace(&mut arguments, self.arguments(&mut name)?);
        }
        if name.eq_ignore_ascii_case("count") && matches!(&arguments[..], [Expr { kind: ExprKind::Wildcard(_), .. }]) {
            arguments.clear();
        }
        if self.peek_at(1) == &Token::LParen && self.keyword("FILTER") {
            name.push_str("If");
            arguments.push(self.parenthesized(|parser| parser.expect_keyword("WHERE").and_then(|()| parser.expr()))?);
        }
        if self.at("RESPECT NULLS") {
            return Err(SyntaxError::unsupported("RESPECT NULLS", self.span()));
        }
        self.keyword("IGNORE NULLS");
        match self.clause("OVER", Self::over)? {
            None if parameters.is_empty() => self.call(&name, arguments, start),
            over => self.node(ExprKind::Applied(Box::new(Applied { name, parameters, arguments, over })), start),
        }
    }

    /// DISTINCT among them becomes a suffix of the function's name.
    fn arguments(&mut self, name: &mut String) -> Result<Vec<Expr>> {
        if self.at_subquery() {
            return Ok(vec![self.operand()?]);
        }
        self.expect(&Token::LParen)?;
        if !matches!(self.peek_at(1), Token::Comma | Token::RParen) && !self.keyword("ALL") && self.keyword("DISTINCT")
        {
            name.push_str("Distinct");
        }
        self.list_until(&Token::RParen, Self::argument)
    }

    /// An expression or a lambda, and its alias.
    pub(super) fn argument(&mut self) -> Result<Expr> {
        let start = self.span();
        let names = (1..).take_while(|&ahead| matches!(self.peek_at(ahead), Token::Word(_) | Token::Comma));
        let parameters = if self.peek_at(1) == &Token::Arrow {
            vec![self.ident()?]
        } else if self.peek() == &Token::LParen && self.peek_at(names.count() + 2) == &Token::Arrow {
            self.names()?
        } else {
            return self.aliased_expr();
        };
        self.expect(&Token::Arrow)?;
        let body = Box::new(self.expr()?);
        let lambda =
            self.node(ExprKind::Lambda(parameters.into_iter().map(|ident| ident.name).collect(), body), start)?;
        Ok(Expr { alias: self.clause("AS", Self::ident)?, ..lambda })
    }
}
