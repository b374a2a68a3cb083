//! CREATE DICTIONARY.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::SyntaxError;
use crate::ast::{ColumnDef, CreateDictionary, Creation, Expr, Ident, TableName};
use crate::error::Result;

impl Parser<'_> {
    pub(super) fn create_dictionary(&mut self, or_replace: bool) -> Result<CreateDictionary> {
        let Creation { name: table, if_not_exists, .. } = self.creation(or_replace)?;
        self.expect(&Token::LParen)?;
        let columns = self.list_until(&Token::RParen, Self::attribute)?;
        let (mut key, mut source, mut layout, mut has_lifetime) = (None, None, None, false);
        loop {
            self.refuse(&["RANGE", "SETTINGS"])?;
            if self.keyword("PRIMARY KEY") {
                key = Some(self.names()?);
            } else if self.keyword("SOURCE") {
                source = Some(self.parenthesized(Self::dictionary_source)?);
            } else if self.keyword("LAYOUT") {
                layout = Some(self.parenthesized(Self::layout)?);
            } else if self.keyword("LIFETIME") {
                // Time does not pass within a script, so nothing is ever reloaded.
                self.parenthesized(
                    |parser| if parser.literal()?.is_some() { Ok(Vec::new()) } else { parser.options() },
                )?;
                has_lifetime = true;
            } else if self.clause("COMMENT", Self::string)?.is_none() {
                let (Some(key), Some(source), Some(layout)) = (key, source, layout) else {
                    return Err(self.expected("PRIMARY KEY, SOURCE and LAYOUT"));
                };
                return Ok(CreateDictionary {
                    table,
                    or_replace,
                    if_not_exists,
                    columns,
                    key,
                    source,
                    layout,
                    has_lifetime,
                });
            }
        }
    }

    fn attribute(&mut self) -> Result<(ColumnDef, Option<Expr>)> {
        let column = ColumnDef { name: self.ident()?, data_type: self.type_name()? };
        let default = self.clause("DEFAULT", Self::expr)?;
        self.refuse(&["EXPRESSION", "HIERARCHICAL"])?;
        self.keyword("INJECTIVE");
        Ok((column, default))
    }

    fn dictionary_source(&mut self) -> Result<TableName> {
        let start = self.span();
        let is_local = self.ident()?.name.eq_ignore_ascii_case("CLICKHOUSE");
        let options = self.parenthesized(Self::options)?;
        let span = self.since(start);
        let option = |wanted: &str| options.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone());
        match option("TABLE") {
            Some(name) if is_local && option("WHERE").is_none() => {
                Ok(TableName { database: option("DB").or_else(|| option("DATABASE")), name, span })
            }
            _ => Err(SyntaxError::unsupported("a dictionary source other than CLICKHOUSE(TABLE 'name')", span)),
        }
    }

    fn layout(&mut self) -> Result<Ident> {
        let name = self.ident()?;
        if self.peek() == &Token::LParen && !self.parenthesized(Self::options)?.is_empty() {
            return Err(SyntaxError::unsupported("options of a dictionary layout", self.since(name.span)));
        }
        Ok(name)
    }

    /// Pairs such as `DB 'main' TABLE 'crops'`, with the names in upper case.
    fn options(&mut self) -> Result<Vec<(String, String)>> {
        let mut options = Vec::new();
        while self.peek() != &Token::RParen {
            let name = self.ident()?.name.to_ascii_uppercase();
            options.push((name, self.string_or_text()?));
        }
        Ok(options)
    }
}
