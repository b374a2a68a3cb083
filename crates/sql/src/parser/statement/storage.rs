//! A table's engine, keys and TTL.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Expr, Ident, Storage, Ttl};
use crate::error::Result;

impl Parser<'_> {
    pub(super) fn storage(&mut self, storage: &mut Storage) -> Result<()> {
        loop {
            if self.keyword("ENGINE") {
                let (name, arguments) = self.engine()?;
                (storage.engine, storage.engine_arguments) = (Some(name), arguments);
            } else if self.keyword("TTL") {
                storage.ttl = storage.ttl.max(self.list(Self::ttl_rule)?.into_iter().max());
            } else if self.keyword("PARTITION BY") {
                storage.partition_by = Some(self.key()?);
            } else if self.keyword("ORDER BY") {
                storage.order_by = Some(self.key()?);
            } else if self.keyword("PRIMARY KEY") {
                storage.primary_key = Some(self.key()?);
            } else if self.keyword("SAMPLE BY") {
                // Only a query with SAMPLE uses it, and that is refused.
                self.key()?;
            } else if self.keyword("SETTINGS") {
                storage.settings.extend(self.settings()?);
            } else if self.keyword("COMMENT") {
                storage.comment = self.string()?;
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn engine(&mut self) -> Result<(Ident, Vec<Expr>)> {
        self.eat(&Token::Eq);
        let name = self.ident()?;
        let arguments =
            if self.eat(&Token::LParen) { self.list_until(&Token::RParen, Self::expr)? } else { Vec::new() };
        Ok((name, arguments))
    }

    /// An expression, or a list of them in which ASC may be spelled out.
    pub(super) fn key(&mut self) -> Result<Expr> {
        let (start, position) = (self.span(), self.position);
        let part = |parser: &mut Self| {
            let part = parser.expr()?;
            parser.keyword("ASC");
            parser.refuse(&["DESC"]).map_err(|error| SyntaxError::unsupported("a descending key", error.span))?;
            Ok(part)
        };
        part(self).or_else(|error| {
            self.position = position;
            if !self.eat(&Token::LParen) {
                return Err(error);
            }
            let parts = self.list_until(&Token::RParen, part)?;
            self.call("tuple", parts, start)
        })
    }

    fn ttl_rule(&mut self) -> Result<Ttl> {
        self.expr()?;
        let moves = if self.keyword("TO DISK") || self.keyword("TO VOLUME") {
            self.string().map(|_| true)?
        } else {
            !self.keyword("DELETE") && self.clause("RECOMPRESS", Self::expr)?.is_some()
        };
        self.clause("WHERE", Self::expr)?;
        if self.clause("GROUP BY", |parser| parser.list(Self::expr))?.is_some() {
            self.clause("SET", |parser| parser.list(Self::expr))?;
        }
        Ok(if moves { Ttl::Moves } else { Ttl::Deletes })
    }
}
