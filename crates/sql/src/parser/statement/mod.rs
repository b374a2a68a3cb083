//! Statements other than SELECT, and what may follow any statement.

mod commands;
mod create;
mod derived;
mod insert;
mod storage;

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Extras, Ident, ObjectKind, Statement, With};
use crate::error::Result;
use crate::lexer::Lexeme;

const OTHER_STATEMENTS: &[&str] =
    &["ATTACH", "BACKUP", "CHECK", "DELETE", "DETACH", "GRANT", "KILL", "RESTORE", "REVOKE", "UPDATE"];

const OTHER_EXPLAINS: &[&str] = &[
    "EXPLAIN AST",
    "EXPLAIN SYNTAX",
    "EXPLAIN QUERY TREE",
    "EXPLAIN PIPELINE",
    "EXPLAIN ESTIMATE",
    "EXPLAIN TABLE OVERRIDE",
    "EXPLAIN INSERT",
];

/// The most tokens in the host name before a pasted `:)`.
const MAX_PROMPT_TOKENS: usize = 24;

pub(crate) fn parse(text: &str, lexemes: &[Lexeme]) -> Result<(Statement, Extras)> {
    Parser::new(text, lexemes).whole(|parser| {
        parser.refuse_prompt()?;
        let statement = parser.statement()?;
        let extras = parser.extras(&statement)?;
        Ok((statement, extras))
    })
}

impl Parser<'_> {
    fn statement(&mut self) -> Result<Statement> {
        self.refuse(OTHER_STATEMENTS)?;
        self.refuse(OTHER_EXPLAINS)?;
        if self.at("WITH") {
            let start = self.position;
            let with = self.with_clause()?;
            if self.keyword("INSERT INTO") {
                return self.insert(with).map(Statement::Insert);
            }
            self.position = start;
        }
        if self.at_query(0) || self.peek() == &Token::LParen {
            return self.query().map(Statement::Query);
        }
        let (start, word) = (self.position, self.word_at(0).unwrap_or_default().to_ascii_uppercase());
        self.position += 1;
        match word.as_str() {
            "EXPLAIN" => self.explain(),
            "SET" => self.settings().map(Statement::Set),
            "USE" => self.ident().map(Statement::Use),
            "CREATE" => self.create(),
            "REPLACE" => self.create_table(true),
            "INSERT" => self.expect_keyword("INTO").and_then(|()| self.insert(With::default())).map(Statement::Insert),
            "ALTER" => self.alter(),
            "DROP" if self.keyword("INDEX") => self.drop_index(),
            "DROP" => self.drop(),
            "TRUNCATE" => self.truncate(),
            "RENAME" => self.rename(),
            "EXCHANGE" => self.exchange(),
            "OPTIMIZE" => self.optimize(),
            "SYSTEM" => self.system(),
            "DESC" | "DESCRIBE" => self.describe(),
            "SHOW" => self.show(),
            "EXISTS" => {
                self.object_kind();
                self.table_name().map(Statement::Exists)
            }
            _ => {
                self.position = start;
                Err(self.expected("a statement, such as SELECT, CREATE TABLE, INSERT INTO or SET"))
            }
        }
    }

    fn explain(&mut self) -> Result<Statement> {
        let analyze = !self.keyword("PLAN") && self.keyword("ANALYZE");
        let options = if self.peek_at(1) == &Token::Eq { self.settings()? } else { Vec::new() };
        Ok(Statement::Explain { query: self.query()?, options, analyze })
    }

    fn extras(&mut self, statement: &Statement) -> Result<Extras> {
        let names_cluster = |pair: &[Lexeme]| {
            pair.iter().zip(["ON", "CLUSTER"]).all(|(each, word)| each.span.of(self.text).eq_ignore_ascii_case(word))
        };
        let on_cluster = !statement.has_result() && self.lexemes.windows(2).any(names_cluster);
        let mut extras = Extras { on_cluster, ..Extras::default() };
        self.refuse(&["INTO OUTFILE"])?;
        extras.settings = self.clause("SETTINGS", Self::settings)?.unwrap_or_default();
        extras.format = self.clause("FORMAT", Self::ident)?;
        extras.settings.extend(self.clause("SETTINGS", Self::settings)?.unwrap_or_default());
        let start = self.span();
        if self.eat(&Token::Backslash) {
            self.expect_keyword("G")?;
            extras.format = Some(Ident { name: "Vertical".to_owned(), span: self.since(start) });
        }
        Ok(extras)
    }

    fn refuse_prompt(&self) -> Result<()> {
        let is_prompt =
            |&ahead: &usize| (self.peek_at(ahead), self.peek_at(ahead + 1)) == (&Token::Colon, &Token::RParen);
        match (0..MAX_PROMPT_TOKENS).find(is_prompt) {
            Some(ahead) => Err(SyntaxError::invalid(
                "This is the prompt of clickhouse-client, which was copied with the statement. Delete it",
                self.span().to(self.lexemes[ahead + 1].span),
            )),
            None => Ok(()),
        }
    }

    fn object_kind(&mut self) -> Option<ObjectKind> {
        let kinds = [
            ("TABLE", ObjectKind::Table),
            ("TEMPORARY TABLE", ObjectKind::Table),
            ("VIEW", ObjectKind::View),
            ("DICTIONARY", ObjectKind::Dictionary),
        ];
        kinds.into_iter().find(|(phrase, _)| self.keyword(phrase)).map(|(_, kind)| kind)
    }

    /// There is one server, so the cluster's name does not matter.
    pub(super) fn on_cluster(&mut self) -> Result<()> {
        self.clause("ON CLUSTER", Self::string_or_text).map(|_| ())
    }

    /// Refuses the statement by its words up to the next, as in `SHOW PROCESSLIST`.
    fn unsupported_form(&self) -> SyntaxError {
        match self.word_at(0) {
            Some(_) => {
                let span = self.lexemes[0].span.to(self.span());
                SyntaxError::unsupported(&span.of(self.text).to_ascii_uppercase(), span)
            }
            None => self.expected("a keyword"),
        }
    }
}
