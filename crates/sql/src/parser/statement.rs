//! Statements other than SELECT.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{ColumnDef, CreateTable, Insert, InsertSource, Statement};
use crate::error::Result;

const OTHER_STATEMENTS: &[&str] = &[
    "ALTER",
    "ATTACH",
    "CREATE DATABASE",
    "CREATE FUNCTION",
    "CREATE MATERIALIZED VIEW",
    "CREATE TEMPORARY TABLE",
    "CREATE VIEW",
    "DELETE",
    "DESC",
    "DESCRIBE",
    "DETACH",
    "DROP DATABASE",
    "DROP VIEW",
    "EXCHANGE",
    "OPTIMIZE",
    "RENAME",
    "SHOW",
    "SYSTEM",
    "TRUNCATE",
    "UPDATE",
    "USE",
];

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<Statement> {
        self.refuse(OTHER_STATEMENTS)?;
        if self.keyword("EXPLAIN") {
            let analyze = !self.keyword("PLAN") && self.keyword("ANALYZE");
            let options = if self.peek_at(1) == &Token::Eq { self.settings()? } else { Vec::new() };
            Ok(Statement::Explain { query: self.query()?, options, analyze })
        } else if self.keyword("SET") {
            self.settings().map(Statement::Set)
        } else if self.keyword("CREATE") {
            let or_replace = self.keyword("OR REPLACE");
            match self.keyword("DICTIONARY") {
                true => self.create_dictionary(or_replace).map(Statement::CreateDictionary),
                false => self.create_table(or_replace).map(Statement::CreateTable),
            }
        } else if self.keyword("INSERT INTO") {
            self.insert().map(Statement::Insert)
        } else if self.keyword("DROP") {
            let dictionary = self.keyword("DICTIONARY");
            if !dictionary {
                self.expect_keyword("TABLE")?;
            }
            let if_exists = self.keyword("IF EXISTS");
            let table = self.table_name()?;
            self.keyword("SYNC");
            Ok(Statement::Drop { table, if_exists, dictionary })
        } else if self.is_one_of(0, &["SELECT", "WITH"]) || self.peek() == &Token::LParen {
            let query = self.query()?;
            self.refuse(&["FORMAT", "INTO OUTFILE"])?;
            Ok(Statement::Query(query))
        } else {
            Err(self.expected("SELECT, CREATE, INSERT INTO, DROP or SET"))
        }
    }

    fn create_table(&mut self, or_replace: bool) -> Result<CreateTable> {
        self.expect_keyword("TABLE")?;
        let if_not_exists = self.keyword("IF NOT EXISTS");
        let table = self.table_name()?;
        self.refuse(&["ON CLUSTER"])?;
        if !self.eat(&Token::LParen) {
            return Err(SyntaxError::unsupported("CREATE TABLE without a list of columns", self.span()));
        }
        let columns = self.list_until(&Token::RParen, Self::column_def)?;
        let engine = self.clause("ENGINE", |parser| {
            parser.eat(&Token::Eq);
            let name = parser.ident()?;
            if parser.eat(&Token::LParen) {
                parser.list_until(&Token::RParen, Self::expr)?;
            }
            Ok(name)
        })?;
        let (mut order_by, mut primary_key, mut settings) = (None, None, Vec::new());
        loop {
            self.refuse(&["PARTITION BY", "SAMPLE BY", "TTL", "AS SELECT"])?;
            if self.keyword("ORDER BY") {
                order_by = Some(self.expr()?);
            } else if self.keyword("PRIMARY KEY") {
                primary_key = Some(self.expr()?);
            } else if self.keyword("SETTINGS") {
                settings = self.settings()?;
            } else if self.clause("COMMENT", Self::string)?.is_none() {
                let sorting_key = order_by.or(primary_key);
                return Ok(CreateTable { table, or_replace, if_not_exists, columns, engine, sorting_key, settings });
            }
        }
    }

    fn column_def(&mut self) -> Result<ColumnDef> {
        if self.is_one_of(0, &["INDEX", "PROJECTION", "CONSTRAINT"])
            && !matches!(self.peek_at(2), Token::Comma | Token::RParen)
        {
            self.refuse(&["INDEX", "PROJECTION", "CONSTRAINT"])?;
        }
        self.refuse_key_among_columns()?;
        let column = ColumnDef { name: self.ident()?, data_type: self.type_name()? };
        self.keyword("NOT NULL");
        loop {
            self.refuse(&["DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "TTL", "NULL"])?;
            self.refuse_key_among_columns()?;
            // A codec changes bytes on disk, and a join sees only bytes in memory.
            let codec = self.clause("CODEC", |parser| parser.parenthesized(|parser| parser.list(Self::expr)))?;
            if codec.is_none() && self.clause("COMMENT", Self::string)?.is_none() {
                return Ok(column);
            }
        }
    }

    fn refuse_key_among_columns(&mut self) -> Result<()> {
        let advice = "PRIMARY KEY among the columns. After them, write ENGINE = MergeTree ORDER BY the key";
        self.refuse(&["PRIMARY KEY"]).map_err(|error| SyntaxError::unsupported(advice, error.span))
    }

    fn insert(&mut self) -> Result<Insert> {
        self.keyword("TABLE");
        let table = self.table_name()?;
        let named = !self.at_subquery() && self.eat(&Token::LParen);
        let columns = if named { self.list_until(&Token::RParen, Self::ident)? } else { Vec::new() };
        let settings = self.clause("SETTINGS", Self::settings)?.unwrap_or_default();
        let source = if self.keyword("VALUES") || self.keyword("FORMAT VALUES") {
            let mut rows = Vec::new();
            while self.peek() != &Token::EOF {
                rows.push(self.parenthesized(|parser| parser.list(Self::expr))?);
                self.eat(&Token::Comma);
            }
            InsertSource::Values(rows)
        } else {
            self.refuse(&["FORMAT", "FROM INFILE"])?;
            InsertSource::Query(self.query()?)
        };
        Ok(Insert { table, columns, settings, source })
    }
}
