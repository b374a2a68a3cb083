//! OVER and WINDOW.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Bound, Frame, Ident, Literal, Window};
use crate::error::Result;

/// ClickHouse's bound.
const MAX_FRAME_OFFSET: i128 = i32::MAX as i128;

impl Parser<'_> {
    pub(super) fn over(&mut self) -> Result<Window> {
        match self.peek() {
            Token::LParen => self.parenthesized(Self::window),
            _ => Ok(Window { base: Some(self.ident()?), ..Window::default() }),
        }
    }

    pub(super) fn named_window(&mut self) -> Result<(Ident, Window)> {
        let name = self.ident()?;
        self.expect_keyword("AS")?;
        Ok((name, self.parenthesized(Self::window)?))
    }

    fn window(&mut self) -> Result<Window> {
        let has_base = matches!(self.peek(), Token::Word(_))
            && !self.is_one_of(0, &["PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS"]);
        let base = has_base.then(|| self.ident()).transpose()?;
        let partition = self.clause("PARTITION BY", |parser| parser.list(Self::aliased_expr))?.unwrap_or_default();
        let order = self.clause("ORDER BY", |parser| parser.list(Self::order_key))?.unwrap_or_default();
        self.refuse(&["GROUPS"])?;
        let is_range = self.keyword("RANGE");
        let frame = (is_range || self.keyword("ROWS")).then(|| self.frame(is_range)).transpose()?;
        Ok(Window { base, partition, order, frame })
    }

    fn frame(&mut self, is_range: bool) -> Result<Frame> {
        if !self.keyword("BETWEEN") {
            return Ok(Frame { is_range, start: self.bound()?, end: Bound::Offset(0) });
        }
        let start = self.bound()?;
        self.expect_keyword("AND")?;
        Ok(Frame { is_range, start, end: self.bound()? })
    }

    fn bound(&mut self) -> Result<Bound> {
        let words = [
            ("UNBOUNDED PRECEDING", Bound::First),
            ("CURRENT ROW", Bound::Offset(0)),
            ("UNBOUNDED FOLLOWING", Bound::Last),
        ];
        if let Some((_, bound)) = words.into_iter().find(|(phrase, _)| self.keyword(phrase)) {
            return Ok(bound);
        }
        let span = self.span();
        let Some(Literal::Integer(offset @ 0..MAX_FRAME_OFFSET)) = self.literal()? else {
            return Err(SyntaxError::unsupported("a frame offset other than a whole number below 2,147,483,647", span));
        };
        match () {
            () if self.keyword("PRECEDING") => Ok(Bound::Offset(-offset as i64)),
            () if self.keyword("FOLLOWING") => Ok(Bound::Offset(offset as i64)),
            () => Err(self.expected("PRECEDING or FOLLOWING")),
        }
    }
}
