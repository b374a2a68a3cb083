//! INSERT.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Expr, Insert, InsertSource, With};
use crate::error::Result;

impl Parser<'_> {
    /// `with` is what stood before INSERT INTO.
    pub(super) fn insert(&mut self, with: With) -> Result<Insert> {
        self.keyword("TABLE");
        self.refuse(&["FUNCTION"])?;
        let table = self.table_name()?;
        let mut columns = Vec::new();
        if !self.at_subquery() && self.eat(&Token::LParen) {
            match self.eat(&Token::Mul) {
                true => self.refuse(&["EXCEPT"]).and_then(|()| self.expect(&Token::RParen))?,
                false => columns = self.list_until(&Token::RParen, Self::ident)?,
            }
        }
        let settings = self.clause("SETTINGS", Self::settings)?.unwrap_or_default();
        self.refuse(&["FROM INFILE"])?;
        let start = self.span();
        let source = if with == With::default() && (self.keyword("VALUES") || self.keyword("FORMAT VALUES")) {
            let mut rows = Vec::new();
            while self.peek() != &Token::EOF {
                let start = self.span();
                self.expect(&Token::LParen)?;
                rows.push((self.list_until(&Token::RParen, Self::value)?, self.since(start)));
                self.eat(&Token::Comma);
            }
            InsertSource::Values(rows)
        } else if let Some(format) = self.clause("FORMAT", Self::ident)? {
            let construct = format!("inserting rows as {}. Write them after VALUES", format.name);
            return Err(SyntaxError::unsupported(&construct, self.since(start)));
        } else {
            let mut query = self.query()?;
            query.prepend(with);
            InsertSource::Query(query)
        };
        Ok(Insert { table, columns, settings, source })
    }

    fn value(&mut self) -> Result<Option<Expr>> {
        if self.keyword("DEFAULT") { Ok(None) } else { self.expr().map(Some) }
    }
}
