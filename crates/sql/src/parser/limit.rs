//! The ways to ask for fewer rows: DISTINCT, DISTINCT ON, TOP, LIMIT BY, LIMIT, OFFSET and FETCH.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{ExprKind, Limit, LimitBy, Literal, Select};
use crate::error::Result;

impl Parser<'_> {
    /// What stands between SELECT and its columns.
    pub(super) fn modifiers(&mut self, select: &mut Select) -> Result<()> {
        let start = self.span();
        if self.keyword("DISTINCT ON") {
            let keys = self.parenthesized(|parser| parser.list(Self::aliased_expr))?;
            let limit = Limit { count: Some(self.node(ExprKind::Literal(Literal::Integer(1)), start)?), offset: None };
            select.limit_by = Some(LimitBy { limit, keys, span: self.since(start) });
        } else if self.keyword("DISTINCT") {
            (select.distinct, select.spans.distinct) = (true, start);
        } else if self.peek_at(1) != &Token::Comma && !self.is_one_of(1, &["FROM", "AS"]) {
            self.keyword("ALL");
        }
        let start = self.span();
        if matches!(self.peek_at(1), Token::Number(..)) && self.keyword("TOP") {
            select.limit.count = Some(self.operand()?);
            select.spans.limit = self.since(start);
            self.refuse(&["WITH TIES"])?;
        }
        Ok(())
    }

    pub(super) fn limits(&mut self, select: &mut Select) -> Result<()> {
        let mut start = self.span();
        let mut limit = self.limit()?;
        if limit.count.is_some() && self.keyword("BY") {
            let limit_by = LimitBy { limit, keys: self.keys_or_all()?, span: self.since(start) };
            if select.limit_by.replace(limit_by).is_some() {
                return Err(SyntaxError::invalid("A SELECT cannot have DISTINCT ON and LIMIT BY", self.since(start)));
            }
            start = self.span();
            limit = self.limit()?;
        }
        self.refuse(&["WITH TIES"])?;
        if limit != Limit::default() {
            if select.limit.count.is_some() {
                return Err(SyntaxError::invalid("A SELECT cannot have TOP and LIMIT", self.since(start)));
            }
            (select.limit, select.spans.limit) = (limit, self.since(start));
        }
        Ok(())
    }

    fn limit(&mut self) -> Result<Limit> {
        let mut limit = Limit { count: self.clause("LIMIT", Self::expr)?, offset: None };
        if limit.count.is_some() && self.eat(&Token::Comma) {
            limit.offset = limit.count.replace(self.expr()?);
            return Ok(limit);
        }
        limit.offset = self.clause("OFFSET", Self::expr)?;
        let _ = limit.offset.is_some() && self.row_word();
        if limit.count.is_none() && (self.keyword("FETCH FIRST") || self.keyword("FETCH NEXT")) {
            limit.count = Some(self.expr()?);
            self.row_word();
            self.refuse(&["WITH TIES"])?;
            self.expect_keyword("ONLY")?;
        }
        Ok(limit)
    }

    fn row_word(&mut self) -> bool {
        self.keyword("ROW") || self.keyword("ROWS")
    }
}
