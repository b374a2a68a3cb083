//! SELECT and its clauses.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::Span;
use crate::ast::{
    Cte, Expr, ExprKind, From, OrderBy, OrderKey, Query, Select, Setting, TableRef, TableSource, UnionMode, With,
};
use crate::error::Result;

impl Parser<'_> {
    pub(super) fn query(&mut self) -> Result<Query> {
        self.nested(|parser| {
            let start = parser.span();
            let mut query = parser.union_member()?;
            loop {
                parser.refuse(&["EXCEPT", "INTERSECT"])?;
                let operator = parser.span();
                let mode = match () {
                    () if parser.keyword("UNION ALL") => UnionMode::All,
                    () if parser.keyword("UNION DISTINCT") => UnionMode::Distinct,
                    () if parser.keyword("UNION") => UnionMode::Unstated,
                    () => return Ok(Query { span: parser.since(start), ..query }),
                };
                query.unions.push((mode, parser.since(operator)));
                let member = parser.union_member()?;
                // UNION DISTINCT takes in all that stands before it, which must stop at the bracket.
                if member.unions.iter().all(|(mode, _)| *mode == UnionMode::All) && mode == UnionMode::All {
                    query.selects.extend(member.selects);
                    query.unions.extend(member.unions);
                } else {
                    query.selects.push(parser.as_one_select(member)?);
                }
            }
        })
    }

    fn union_member(&mut self) -> Result<Query> {
        let start = self.span();
        match self.peek() {
            Token::LParen => self.parenthesized(Self::query),
            _ => Ok(Query { selects: vec![self.select()?], unions: Vec::new(), span: self.since(start) }),
        }
    }

    /// A union becomes `SELECT * FROM (union)`.
    fn as_one_select(&self, mut query: Query) -> Result<Select> {
        if query.unions.is_empty() {
            return Ok(query.selects.remove(0));
        }
        let span = query.span;
        let source = TableSource::Subquery(Box::new(query));
        let first = TableRef { source, alias: None, columns: Vec::new(), final_keyword: None, span };
        let from = Some(From { first, joins: Vec::new(), array_joins: Vec::new() });
        Ok(Select { items: vec![self.node(ExprKind::Wildcard(Box::default()), span)?], from, ..Select::default() })
    }

    fn select(&mut self) -> Result<Select> {
        let With { ctes, aliases: with } = self.with_clause()?;
        let mut select = Select { ctes, with, from: self.clause("FROM", Self::from)?, ..Select::default() };
        self.expect_keyword("SELECT")?;
        self.modifiers(&mut select)?;
        select.items = self.select_items()?;
        if select.from.is_none() {
            select.from = self.clause("FROM", Self::from)?;
        }
        let spans = &mut select.spans;
        select.prewhere = self.spanned("PREWHERE", &mut spans.prewhere, Self::aliased_expr)?;
        select.filter = self.spanned("WHERE", &mut spans.filter, Self::aliased_expr)?;
        if let Some(keys) = self.spanned("GROUP BY", &mut spans.group_by, Self::group_by)? {
            (select.groups_by_all, select.group_by) = (keys.is_empty(), keys);
        }
        self.refuse(&["WITH TOTALS", "WITH ROLLUP", "WITH CUBE"])?;
        select.having = self.spanned("HAVING", &mut spans.having, Self::aliased_expr)?;
        select.windows = self.clause("WINDOW", |parser| parser.list(Self::named_window))?.unwrap_or_default();
        select.qualify = self.spanned("QUALIFY", &mut spans.qualify, Self::aliased_expr)?;
        select.order_by = self.spanned("ORDER BY", &mut spans.order_by, Self::order_by)?;
        self.limits(&mut select)?;
        select.settings = self.clause("SETTINGS", Self::settings)?.unwrap_or_default();
        Ok(select)
    }

    fn group_by(&mut self) -> Result<Vec<Expr>> {
        self.refuse(&["GROUPING SETS"])?;
        if self.peek_at(1) == &Token::LParen {
            self.refuse(&["ROLLUP", "CUBE"])?;
        }
        self.keys_or_all()
    }

    /// Empty for the word ALL.
    pub(super) fn keys_or_all(&mut self) -> Result<Vec<Expr>> {
        if self.keyword("ALL") { Ok(Vec::new()) } else { self.list(Self::aliased_expr) }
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
            self.with_item(&mut with)?;
            while self.eat(&Token::Comma) && !self.at("SELECT") {
                self.with_item(&mut with)?;
            }
        }
        Ok(with)
    }

    /// Whether a query starts `ahead` tokens on.
    pub(super) fn at_query(&self, ahead: usize) -> bool {
        self.is_one_of(ahead, &["SELECT", "WITH", "FROM"])
    }

    fn with_item(&mut self, with: &mut With) -> Result<()> {
        let has_columns = self.peek_at(1) == &Token::LParen;
        let ahead = if has_columns { self.past_brackets(1) } else { 1 };
        let body = ahead + 1 + usize::from(self.is_one_of(ahead + 1, &["MATERIALIZED"]));
        if self.is_one_of(ahead, &["AS"]) && self.peek_at(body) == &Token::LParen {
            let name = self.ident()?;
            let columns = if has_columns { self.names()? } else { Vec::new() };
            self.advance();
            self.refuse(&["MATERIALIZED"])?;
            with.ctes.push(Cte { name, columns, query: self.parenthesized(Self::query)? });
        } else {
            with.aliases.push(self.argument()?);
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

    pub(super) fn order_key(&mut self) -> Result<OrderKey> {
        let expr = self.aliased_expr()?;
        let descending = self.keyword("DESC") || self.keyword("DESCENDING");
        let _ = descending || self.keyword("ASC") || self.keyword("ASCENDING");
        let nulls_first = self.keyword("NULLS FIRST");
        let _ = nulls_first || self.keyword("NULLS LAST");
        self.refuse(&["COLLATE", "WITH FILL"])?;
        Ok(OrderKey { expr, descending, nulls_first })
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
