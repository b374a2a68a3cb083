//! Skip indexes and projections: in CREATE TABLE, in ALTER TABLE, and by CREATE INDEX and DROP INDEX.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Alteration, Change, Declaration, Definition, DerivedKind, Ident, Statement};
use crate::error::Result;

const CHANGES: [(&str, Change); 3] =
    [("MATERIALIZE", Change::Materialize), ("CLEAR", Change::Clear), ("DROP", Change::Drop)];

impl Parser<'_> {
    pub(super) fn derived_kind(&mut self) -> Option<DerivedKind> {
        let kinds = [("INDEX", DerivedKind::Index), ("PROJECTION", DerivedKind::Projection)];
        kinds.into_iter().find(|(word, _)| self.keyword(word)).map(|(_, kind)| kind)
    }

    pub(super) fn declaration(&mut self, kind: DerivedKind) -> Result<Declaration> {
        let name = self.ident()?;
        match kind {
            DerivedKind::Index => self.index(name),
            DerivedKind::Projection => {
                self.refuse(&["INDEX"])?;
                Ok(Declaration { name, definition: Definition::Projection(self.parenthesized(Self::query)?) })
            }
        }
    }

    fn index(&mut self, name: Ident) -> Result<Declaration> {
        let expr = self.expr()?;
        self.expect_keyword("TYPE")?;
        let kind = self.ident()?;
        let arguments =
            if self.eat(&Token::LParen) { self.list_until(&Token::RParen, Self::expr)? } else { Vec::new() };
        let granularity = self.clause("GRANULARITY", Self::operand)?;
        Ok(Declaration { name, definition: Definition::Index { expr, kind, arguments, granularity } })
    }

    pub(super) fn alter(&mut self) -> Result<Statement> {
        if !self.keyword("TABLE") {
            return Err(self.unsupported_form());
        }
        let table = self.table_name()?;
        self.on_cluster()?;
        let commands = self.list(|parser| match parser.peek() {
            Token::LParen => parser.parenthesized(Self::alteration),
            _ => parser.alteration(),
        })?;
        Ok(Statement::Alter(table, commands))
    }

    fn alteration(&mut self) -> Result<Alteration> {
        let start = self.span();
        let Some(verb) = self.word_at(0) else { return Err(self.expected("a command, such as ADD INDEX")) };
        self.advance();
        let change = CHANGES.into_iter().find(|(word, _)| verb.eq_ignore_ascii_case(word));
        match (change, self.derived_kind()) {
            (Some((_, change)), Some(kind)) => {
                let (if_exists, name) = (self.keyword("IF EXISTS"), self.ident()?);
                self.refuse(&["IN PARTITION"])?;
                Ok(Alteration::Change { change, kind, name, if_exists })
            }
            (None, Some(kind)) if verb.eq_ignore_ascii_case("ADD") => {
                let (if_not_exists, declaration) = (self.keyword("IF NOT EXISTS"), Box::new(self.declaration(kind)?));
                // The order of the declarations changes no result.
                let _ = self.keyword("FIRST") || self.clause("AFTER", Self::ident)?.is_some();
                Ok(Alteration::Add { declaration, if_not_exists })
            }
            _ => {
                let objects = ["COLUMN", "CONSTRAINT", "ORDER", "PART", "PARTITION", "QUERY", "SETTING", "TTL"];
                self.position += usize::from(self.is_one_of(0, &objects));
                let span = self.since(start);
                Err(SyntaxError::unsupported(&format!("ALTER TABLE {}", span.of(self.text).to_ascii_uppercase()), span))
            }
        }
    }

    pub(super) fn create_index(&mut self) -> Result<Statement> {
        let (if_not_exists, name) = (self.keyword("IF NOT EXISTS"), self.ident()?);
        self.expect_keyword("ON")?;
        let (table, declaration) = (self.table_name()?, Box::new(self.index(name)?));
        Ok(Statement::Alter(table, vec![Alteration::Add { declaration, if_not_exists }]))
    }

    pub(super) fn drop_index(&mut self) -> Result<Statement> {
        let (if_exists, name) = (self.keyword("IF EXISTS"), self.ident()?);
        self.expect_keyword("ON")?;
        let command = Alteration::Change { change: Change::Drop, kind: DerivedKind::Index, name, if_exists };
        Ok(Statement::Alter(self.table_name()?, vec![command]))
    }
}
