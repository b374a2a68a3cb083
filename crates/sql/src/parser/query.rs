//! SELECT and its clauses.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::{Cte, Expr, Limit, OrderBy, OrderKey, Query, Select, Setting, With};
use crate::error::Result;
use crate::{Span, SyntaxError};

impl Parser<'_> {
    pub(super) fn query(&mut self) -> Result<Query> {
        self.nested(|parser| {
            let start = parser.span();
            let mut selects = Vec::new();
            loop {
                match parser.peek() {
                    Token::LParen => selects.extend(parser.parenthesized(Self::query)?.selects),
                    _ => selects.push(parser.select()?),
                }
                if !parser.keyword("UNION ALL") {
                    parser.refuse(&["UNION DISTINCT", "UNION", "EXCEPT", "INTERSECT"])?;
                    return Ok(Query { selects, span: parser.since(start) });
                }
            }
        })
    }

    fn select(&mut self) -> Result<Select> {
        let With { ctes, aliases: with } = self.with_clause()?;
        let mut select = Select { ctes, with, ..Select::default() };
        let spans = &mut select.spans;
        self.expect_keyword("SELECT")?;
        self.refuse(&["DISTINCT ON"])?;
        select.distinct = self.spanned("DISTINCT", &mut spans.distinct, |_| Ok(()))?.is_some();
        select.items = self.select_items()?;
        select.from = self.clause("FROM", Self::from)?;
        select.prewhere = self.spanned("PREWHERE", &mut spans.prewhere, Self::aliased_expr)?;
        select.filter = self.spanned("WHERE", &mut spans.filter, Self::aliased_expr)?;
        self.refuse(&["GROUP BY ALL", "GROUP BY GROUPING SETS"])?;
        select.group_by = self
            .spanned("GROUP BY", &mut spans.group_by, |parser| parser.list(Self::aliased_expr))?
            .unwrap_or_default();
        self.refuse(&["WITH TOTALS", "WITH ROLLUP", "WITH CUBE"])?;
        select.having = self.spanned("HAVING", &mut spans.having, Self::aliased_expr)?;
        self.refuse(&["WINDOW", "QUALIFY"])?;
        select.order_by = self.spanned("ORDER BY", &mut spans.order_by, Self::order_by)?;
        let start = self.span();
        select.limit = self.limit()?;
        spans.limit = self.since(start);
        select.settings = self.clause("SETTINGS", Self::settings)?.unwrap_or_default();
        Ok(select)
    }

    /// Parses `rule` if `phrase` comes next, and notes where the two are.
    fn spanned<T>(&mut self, phrase: &str, span: &mut Span, rule: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let start = self.span();
        Ok(self.clause(phrase, rule)?.inspect(|_| *span = self.since(start)))
    }

    /// Empty unless WITH comes next.
    pub(super) fn with_clause(&mut self) -> Result<With> {
        let mut with = With::default();
        if self.keyword("WITH") {
            self.refuse(&["RECURSIVE"])?;
            self.list(|parser| parser.with_item(&mut with))?;
        }
        Ok(with)
    }

    /// Whether a query starts `ahead` tokens on.
    pub(super) fn at_query(&self, ahead: usize) -> bool {
        self.is_one_of(ahead, &["SELECT", "WITH"])
    }

    fn with_item(&mut self, with: &mut With) -> Result<()> {
        if self.is_one_of(1, &["AS"]) && self.peek_at(2) == &Token::LParen {
            let name = self.ident()?;
            self.advance();
            with.ctes.push(Cte { name, query: self.parenthesized(Self::query)? });
        } else {
            with.aliases.push(self.aliased_expr()?);
        }
        Ok(())
    }

    fn select_items(&mut self) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        loop {
            let item = self.expr()?;
            items.push(Expr { alias: self.alias()?.or(item.alias), ..item });
            if !self.eat(&Token::Comma) || self.at("FROM") {
                return Ok(items);
            }
        }
    }

    fn order_by(&mut self) -> Result<OrderBy> {
        if self.at("ALL") {
            return self.order_key().map(OrderBy::All);
        }
        self.list(Self::order_key).map(OrderBy::Keys)
    }

    fn order_key(&mut self) -> Result<OrderKey> {
        let expr = self.aliased_expr()?;
        let descending = self.keyword("DESC") || self.keyword("DESCENDING");
        let _ = descending || self.keyword("ASC") || self.keyword("ASCENDING");
        let nulls_first = self.keyword("NULLS FIRST");
        let _ = nulls_first || self.keyword("NULLS LAST");
        self.refuse(&["COLLATE", "WITH FILL"])?;
        Ok(OrderKey { expr, descending, nulls_first })
    }

    fn limit(&mut self) -> Result<Limit> {
        let start = self.span();
        let mut limit = Limit { count: self.clause("LIMIT", Self::expr)?, offset: None };
        if limit.count.is_some() && self.eat(&Token::Comma) {
            limit.offset = limit.count.replace(self.expr()?);
        } else {
            limit.offset = self.clause("OFFSET", Self::expr)?;
        }
        if limit.count.is_some() && self.keyword("BY") {
            return Err(SyntaxError::unsupported("LIMIT BY", self.since(start)));
        }
        self.refuse(&["WITH TIES"])?;
        Ok(limit)
    }

    pub(super) fn settings(&mut self) -> Result<Vec<Setting>> {
        self.list(|parser| {
            let name = parser.ident()?;
            parser.expect(&Token::Eq)?;
            let value = parser.string_or_text()?;
            Ok(Setting { span: parser.since(name.span), name, value })
        })
    }

    /// A string's contents, or any other value as it was written.
    pub(super) fn string_or_text(&mut self) -> Result<String> {
        match self.peek() {
            Token::SingleQuotedString(_) => self.string(),
            _ => Ok(self.operand()?.span.of(self.text).to_owned()),
        }
    }
}
