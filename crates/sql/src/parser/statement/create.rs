//! CREATE DATABASE, TABLE and VIEW.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{CreateTable, Creation, DefaultKind, Expr, ExprKind, Statement, Storage, TableColumn, Ttl};
use crate::error::Result;

/// Database engines that only hold tables.
const PLAIN_DATABASES: &[&str] = &["Atomic", "Ordinary", "Memory", "Replicated", "Shared"];

impl Parser<'_> {
    pub(super) fn create(&mut self) -> Result<Statement> {
        let or_replace = self.keyword("OR REPLACE");
        self.refuse(&["LIVE VIEW", "WINDOW VIEW"])?;
        if self.keyword("DATABASE") {
            self.create_database()
        } else if self.keyword("DICTIONARY") {
            self.create_dictionary(or_replace).map(Statement::CreateDictionary)
        } else if self.keyword("MATERIALIZED VIEW") {
            self.create_materialized_view(or_replace)
        } else if self.keyword("VIEW") {
            let creation = self.creation(or_replace)?;
            if self.peek() == &Token::LParen {
                return Err(SyntaxError::unsupported("a list of columns in CREATE VIEW", self.span()));
            }
            self.expect_keyword("AS")?;
            Ok(Statement::CreateView { creation, query: self.query()? })
        } else if self.keyword("INDEX") {
            self.create_index()
        } else if self.is_one_of(0, &["FUNCTION", "NAMED", "QUOTA", "ROLE", "ROW", "SETTINGS", "USER"]) {
            Err(self.unsupported_form())
        } else {
            self.create_table(or_replace)
        }
    }

    fn create_database(&mut self) -> Result<Statement> {
        let if_not_exists = self.keyword("IF NOT EXISTS");
        let name = self.ident()?;
        self.on_cluster()?;
        let engine = self.clause("ENGINE", Self::engine)?.map(|(name, _)| name);
        if let Some(engine) = engine.filter(|engine| !PLAIN_DATABASES.contains(&engine.name.as_str())) {
            return Err(SyntaxError::unsupported(&format!("the database engine {}", engine.name), engine.span));
        }
        self.clause("COMMENT", Self::string)?;
        Ok(Statement::CreateDatabase { name, if_not_exists })
    }

    pub(in crate::parser) fn creation(&mut self, or_replace: bool) -> Result<Creation> {
        let if_not_exists = self.keyword("IF NOT EXISTS");
        let name = self.table_name()?;
        self.clause("UUID", Self::string)?;
        self.on_cluster()?;
        Ok(Creation { name, or_replace, if_not_exists })
    }

    fn create_materialized_view(&mut self, or_replace: bool) -> Result<Statement> {
        let creation = self.creation(or_replace)?;
        if self.at("REFRESH") {
            return Err(SyntaxError::unsupported("refreshable materialized views (REFRESH)", self.span()));
        }
        let (to, mut storage) = (self.clause("TO", Self::table_name)?, Storage::default());
        let columns = if self.eat(&Token::LParen) { self.table_columns(&mut storage)? } else { Vec::new() };
        let start = self.span();
        self.storage(&mut storage)?;
        if to.is_some() && storage != Storage::default() {
            let message = "A view that writes TO a table has no engine or keys of its own";
            return Err(SyntaxError::invalid(message, self.since(start)));
        }
        let is_empty = !self.keyword("POPULATE");
        self.refuse(&["DEFINER", "SQL SECURITY"])?;
        self.expect_keyword("AS")?;
        let query = Some(self.query()?);
        self.clause("COMMENT", Self::string)?;
        let table = CreateTable { creation, is_temporary: false, columns, storage, like: None, query, is_empty };
        Ok(Statement::CreateMaterializedView { table: Box::new(table), to })
    }

    pub(super) fn create_table(&mut self, or_replace: bool) -> Result<Statement> {
        let is_temporary = self.keyword("TEMPORARY");
        self.expect_keyword("TABLE")?;
        let creation = self.creation(or_replace)?;
        let mut storage = Storage::default();
        let columns = if self.eat(&Token::LParen) { self.table_columns(&mut storage)? } else { Vec::new() };
        self.storage(&mut storage)?;
        self.refuse(&["CLONE"])?;
        let is_empty = self.keyword("EMPTY");
        let (mut like, mut query) = (None, None);
        if self.keyword("AS") {
            if self.at_query(0) || self.peek() == &Token::LParen {
                query = Some(self.query()?);
                storage.comment = self.clause("COMMENT", Self::string)?.unwrap_or(storage.comment);
            } else {
                let other = self.table_name()?;
                if self.peek() == &Token::LParen {
                    let construct = "a table made AS a table function. Write AS SELECT * FROM it";
                    return Err(SyntaxError::unsupported(construct, other.span));
                }
                like = Some(other);
                self.storage(&mut storage)?;
            }
        } else if columns.is_empty() {
            return Err(self.expected("a list of columns, or AS"));
        }
        let create = CreateTable { creation, is_temporary, columns, storage, like, query, is_empty };
        Ok(Statement::CreateTable(Box::new(create)))
    }

    fn table_columns(&mut self, storage: &mut Storage) -> Result<Vec<TableColumn>> {
        let (start, mut key_columns) = (self.span(), Vec::new());
        let entries = self.list_until(&Token::RParen, |parser| {
            if parser.keyword("PRIMARY KEY") {
                storage.primary_key = Some(parser.key()?);
                return Ok(None);
            }
            // A name and a type alone are a column, even one called `index`.
            if !matches!(parser.peek_at(2), Token::Comma | Token::RParen) {
                parser.refuse(&["CONSTRAINT", "FOREIGN KEY"])?;
                let position = parser.position;
                if let Some(kind) = parser.derived_kind() {
                    match parser.declaration(kind) {
                        Ok(declaration) => storage.derived.push(declaration),
                        Err(error) => {
                            parser.position = position;
                            let column = parser.table_column(&mut key_columns, storage).ok();
                            return column
                                .filter(|_| matches!(parser.peek(), Token::Comma | Token::RParen))
                                .map(Some)
                                .ok_or(error);
                        }
                    }
                    return Ok(None);
                }
            }
            parser.table_column(&mut key_columns, storage).map(Some)
        })?;
        if !key_columns.is_empty() {
            storage.primary_key = Some(self.call("tuple", key_columns, start)?);
        }
        Ok(entries.into_iter().flatten().collect())
    }

    /// Adds the column to `key_columns` if it says PRIMARY KEY.
    fn table_column(&mut self, key_columns: &mut Vec<Expr>, storage: &mut Storage) -> Result<TableColumn> {
        let name = self.ident()?;
        let is_untyped = DefaultKind::ALL.iter().any(|kind| self.at(kind.keyword()));
        let data_type = (!is_untyped).then(|| self.type_name()).transpose()?;
        let (is_nullable, default, codecs, comment) = Default::default();
        let mut column = TableColumn { name, data_type, is_nullable, default, codecs, comment };
        loop {
            self.refuse(&["EPHEMERAL", "STATISTICS", "AUTO_INCREMENT"])?;
            let start = self.span();
            if let Some(kind) = DefaultKind::ALL.into_iter().find(|kind| self.keyword(kind.keyword())) {
                column.default = Some((kind, self.expr()?));
            } else if self.keyword("NOT NULL") {
                column.is_nullable = Some(false);
            } else if self.keyword("NULL") {
                column.is_nullable = Some(true);
            } else if self.clause("TTL", Self::expr)?.is_some() {
                storage.ttl = Some(Ttl::Deletes);
            } else if self.keyword("CODEC") {
                column.codecs = self.parenthesized(|parser| parser.list(Self::expr))?;
            } else if self.keyword("SETTINGS") {
                storage.settings.extend(self.parenthesized(Self::settings)?);
            } else if self.keyword("COMMENT") {
                column.comment = self.string()?;
            } else if self.keyword("PRIMARY KEY") {
                key_columns.push(self.node(ExprKind::Name(vec![column.name.name.clone()]), start)?);
            } else {
                return Ok(column);
            }
        }
    }
}
