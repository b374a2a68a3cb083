//! The short statements: DROP, TRUNCATE, RENAME, OPTIMIZE, SYSTEM, DESCRIBE and SHOW.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{Optimize, Partition, Show, ShowSubject, Statement};
use crate::error::Result;

const HOUSEKEEPING: &[&str] =
    &["FLUSH LOGS", "FLUSH ASYNC INSERT QUEUE", "STOP MERGES", "START MERGES", "SYNC REPLICA"];

const PATTERN_TESTS: [(&str, &str); 4] =
    [("LIKE", "like"), ("NOT LIKE", "notLike"), ("ILIKE", "ilike"), ("NOT ILIKE", "notILike")];

impl Parser<'_> {
    pub(super) fn drop(&mut self) -> Result<Statement> {
        let statement = if self.keyword("DATABASE") {
            let if_exists = self.keyword("IF EXISTS");
            Statement::DropDatabase { name: self.ident()?, if_exists }
        } else {
            let kind = self.object_kind().ok_or_else(|| self.unsupported_form())?;
            let if_exists = self.keyword("IF EXISTS");
            Statement::Drop { kind, names: self.list(Self::table_name)?, if_exists }
        };
        self.finish_removal(statement)
    }

    pub(super) fn truncate(&mut self) -> Result<Statement> {
        if self.at("DATABASE") || self.at("ALL TABLES") {
            return Err(self.unsupported_form());
        }
        self.object_kind();
        let if_exists = self.keyword("IF EXISTS");
        let table = self.table_name()?;
        self.finish_removal(Statement::Truncate { table, if_exists })
    }

    fn finish_removal(&mut self, statement: Statement) -> Result<Statement> {
        self.on_cluster()?;
        let _ = self.keyword("SYNC") || self.keyword("NO DELAY");
        Ok(statement)
    }

    pub(super) fn rename(&mut self) -> Result<Statement> {
        self.object_kind().ok_or_else(|| self.unsupported_form())?;
        let pairs = self.list(|parser| {
            let old = parser.table_name()?;
            parser.expect_keyword("TO")?;
            Ok([old, parser.table_name()?])
        })?;
        self.on_cluster()?;
        Ok(Statement::Rename(pairs))
    }

    pub(super) fn exchange(&mut self) -> Result<Statement> {
        if !self.keyword("DICTIONARIES") {
            self.expect_keyword("TABLES")?;
        }
        let first = self.table_name()?;
        self.expect_keyword("AND")?;
        let second = self.table_name()?;
        self.on_cluster()?;
        Ok(Statement::Exchange([first, second]))
    }

    pub(super) fn optimize(&mut self) -> Result<Statement> {
        self.expect_keyword("TABLE")?;
        let table = self.table_name()?;
        self.on_cluster()?;
        let partition = match self.clause("PARTITION ID", Self::string)? {
            Some(id) => Some(Partition::Id(id)),
            None => self.clause("PARTITION", Self::expr)?.map(Partition::Value),
        };
        self.keyword("FINAL");
        self.refuse(&["DEDUPLICATE BY", "CLEANUP"])?;
        Ok(Statement::Optimize(Optimize { table, partition, deduplicates: self.keyword("DEDUPLICATE") }))
    }

    pub(super) fn system(&mut self) -> Result<Statement> {
        if self.keyword("RELOAD DICTIONARIES") {
            return self.on_cluster().map(|()| Statement::ReloadDictionary(None));
        }
        if self.keyword("RELOAD DICTIONARY") {
            self.on_cluster()?;
            let name = self.table_name()?;
            return self.on_cluster().map(|()| Statement::ReloadDictionary(Some(name)));
        }
        // A cache's name has up to four words, as in SYSTEM DROP VECTOR SIMILARITY INDEX CACHE.
        let drops_cache = self.is_one_of(0, &["DROP", "CLEAR"]) && (2..6).any(|at| self.is_one_of(at, &["CACHE"]));
        if !drops_cache && !HOUSEKEEPING.iter().any(|phrase| self.at(phrase)) {
            self.position += usize::from(self.word_at(1).is_some());
            return Err(self.unsupported_form());
        }
        while matches!(self.peek(), Token::Word(_) | Token::Period | Token::Comma | Token::SingleQuotedString(_))
            && !self.at_query(0)
        {
            self.advance();
        }
        Ok(Statement::Housekeeping)
    }

    pub(super) fn describe(&mut self) -> Result<Statement> {
        self.keyword("TABLE");
        if self.at_query(0) || self.peek() == &Token::LParen {
            return self.query().map(Statement::DescribeQuery);
        }
        let table = self.table_name()?;
        if self.peek() == &Token::LParen {
            let construct = "DESCRIBE of a table function. Write DESCRIBE (SELECT * FROM it)";
            return Err(SyntaxError::unsupported(construct, table.span));
        }
        Ok(Statement::DescribeTable(table))
    }

    pub(super) fn show(&mut self) -> Result<Statement> {
        let subjects = [
            ("DATABASES", ShowSubject::Databases),
            ("TABLES", ShowSubject::Tables),
            ("DICTIONARIES", ShowSubject::Dictionaries),
        ];
        let found = subjects.into_iter().find(|(word, _)| self.keyword(word));
        let (_, subject) = found.ok_or_else(|| self.unsupported_form())?;
        let database = (self.keyword("FROM") || self.keyword("IN")).then(|| self.ident()).transpose()?;
        let test = PATTERN_TESTS.into_iter().find(|(phrase, _)| self.keyword(phrase));
        let filter = test.map(|(_, function)| Ok((function, self.string()?))).transpose()?;
        self.refuse(&["WHERE", "LIMIT"])?;
        Ok(Statement::Show(Show { subject, database, filter }))
    }
}
