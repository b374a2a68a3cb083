//! FROM: tables and the joins between them.

use sqlparser::tokenizer::Token;

use super::{MAX_DEPTH, Parser, too_deep};
use crate::ast::{
    ArrayJoin, From, Ident, Join, JoinConstraint, JoinKind, Strictness, TableName, TableRef, TableSource,
};
use crate::error::Result;
use crate::{SyntaxError, SyntaxErrorKind};

impl Parser<'_> {
    pub(super) fn from(&mut self) -> Result<From> {
        let mut from = From { first: self.table_ref()?, joins: Vec::new(), array_joins: Vec::new() };
        // Each join is one more level of the plan.
        for _ in 0..=MAX_DEPTH {
            let start = self.span();
            let is_left = self.keyword("LEFT ARRAY JOIN");
            if is_left || self.keyword("ARRAY JOIN") || self.keyword("INNER ARRAY JOIN") {
                let (arrays, joins_before) = (self.list(Self::aliased_expr)?, from.joins.len());
                from.array_joins.push(ArrayJoin { joins_before, is_left, arrays, span: self.since(start) });
            } else if let Some(join) = self.join()? {
                from.joins.push(join);
            } else {
                return Ok(from);
            }
        }
        Err(too_deep(self.span()))
    }

    pub(super) fn table_name(&mut self) -> Result<TableName> {
        let first = self.ident().map_err(|error| match error.kind {
            SyntaxErrorKind::Invalid => self.expected("a table"),
            _ => error,
        })?;
        if !self.eat(&Token::Period) {
            return Ok(TableName { database: None, name: first.name, span: first.span });
        }
        let name = self.ident()?.name;
        Ok(TableName { database: Some(first.name), name, span: self.since(first.span) })
    }

    fn table_ref(&mut self) -> Result<TableRef> {
        let start = self.span();
        let source = if self.is_one_of(1, &["VALUES"]) && self.eat(&Token::LParen) {
            let name = Ident { name: "values".to_owned(), ..self.ident()? };
            TableSource::Function(name, self.list_until(&Token::RParen, Self::expr)?)
        } else if self.peek() == &Token::LParen {
            TableSource::Subquery(Box::new(self.parenthesized(Self::query)?))
        } else if self.peek_at(1) == &Token::LParen {
            let name = self.ident()?;
            self.advance();
            TableSource::Function(name, self.list_until(&Token::RParen, Self::expr)?)
        } else {
            TableSource::Table(self.table_name()?)
        };
        let alias = self.alias()?;
        let columns = if alias.is_some() && self.peek() == &Token::LParen { self.names()? } else { Vec::new() };
        let next = self.span();
        let final_keyword = self.keyword("FINAL").then_some(next);
        let table = TableRef { source, alias, columns, final_keyword, span: self.since(start) };
        self.refuse(&["SAMPLE"])?;
        Ok(table)
    }

    fn join(&mut self) -> Result<Option<Join>> {
        self.refuse(&["PASTE JOIN", "NATURAL"])?;
        let (start, position) = (self.span(), self.position);
        let is_global = self.at("GLOBAL");
        let (kind, strictness) = if self.eat(&Token::Comma) {
            (JoinKind::Cross, None)
        } else {
            // The strictness may come before or after the kind.
            self.keyword("GLOBAL");
            let early = self.strictness();
            let kind = JoinKind::ALL.into_iter().find(|kind| self.keyword(kind.keyword()));
            let may_be_outer = matches!(kind, Some(JoinKind::Left | JoinKind::Right | JoinKind::Full));
            let outer = may_be_outer && self.keyword("OUTER");
            let strictness = early.or_else(|| self.strictness());
            let _ = may_be_outer && !outer && self.keyword("OUTER");
            if self.position == position && !self.at("JOIN") {
                return Ok(None);
            }
            self.expect_keyword("JOIN")?;
            let one_sided = matches!(strictness, Some(Strictness::Semi | Strictness::Anti));
            let kind = kind.unwrap_or(if one_sided { JoinKind::Left } else { JoinKind::Inner });
            if one_sided && !matches!(kind, JoinKind::Left | JoinKind::Right) {
                return Err(SyntaxError::invalid("A SEMI or ANTI join must be LEFT or RIGHT", self.since(start)));
            }
            if kind == JoinKind::Cross && strictness.is_some() {
                return Err(SyntaxError::invalid("A CROSS join cannot be ALL, ANY or ASOF", self.since(start)));
            }
            (kind, strictness)
        };
        let operator = self.since(start);
        let table = self.table_ref()?;
        let constraint = match kind {
            JoinKind::Cross => JoinConstraint::None,
            _ if self.keyword("ON") => JoinConstraint::On(self.expr()?),
            _ if self.keyword("USING") => JoinConstraint::Using(self.names()?),
            _ => return Err(self.expected("ON or USING")),
        };
        Ok(Some(Join { kind, strictness, is_global, operator, table, constraint }))
    }

    fn strictness(&mut self) -> Option<Strictness> {
        Strictness::ALL.into_iter().find(|strictness| self.keyword(strictness.keyword()))
    }

    pub(super) fn names(&mut self) -> Result<Vec<Ident>> {
        match self.peek() {
            Token::LParen => self.parenthesized(|parser| parser.list(Self::ident)),
            _ => self.list(Self::ident),
        }
    }
}
