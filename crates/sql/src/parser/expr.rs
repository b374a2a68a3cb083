//! Operators, by precedence climbing. Each becomes a call to the function that ClickHouse uses for it.

use sqlparser::tokenizer::Token;

use super::{MAX_DEPTH, Parser, too_deep};
use crate::ast::{Expr, ExprKind, Ident};
use crate::error::Result;
use crate::{Span, SyntaxError};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Any,
    Ternary,
    Or,
    And,
    Not,
    IsNull,
    Between,
    Comparison,
    Concat,
    Sum,
    Product,
    Sign,
}

/// Words that end an expression or a table, and so cannot be an alias without AS.
const CLAUSE_WORDS: &[&str] = &[
    "ALL",
    "AND",
    "ANTI",
    "ANY",
    "ARRAY",
    "ASOF",
    "BETWEEN",
    "CROSS",
    "EXCEPT",
    "FETCH",
    "FINAL",
    "FORMAT",
    "FROM",
    "FULL",
    "GLOBAL",
    "GROUP",
    "HAVING",
    "ILIKE",
    "IN",
    "INNER",
    "INTERSECT",
    "INTO",
    "JOIN",
    "LEFT",
    "LIKE",
    "LIMIT",
    "NOT",
    "NATURAL",
    "OFFSET",
    "ON",
    "ONLY",
    "OR",
    "ORDER",
    "PASTE",
    "PREWHERE",
    "QUALIFY",
    "RIGHT",
    "SAMPLE",
    "SELECT",
    "SEMI",
    "SETTINGS",
    "UNION",
    "USING",
    "WHERE",
    "WINDOW",
    "WITH",
];

const WORD_OPERATORS: &[(&str, &str, Precedence)] = &[
    ("OR", "or", Precedence::Or),
    ("AND", "and", Precedence::And),
    ("IS NOT DISTINCT FROM", "isNotDistinctFrom", Precedence::IsNull),
    ("IS DISTINCT FROM", "isDistinctFrom", Precedence::IsNull),
    ("REGEXP", "match", Precedence::Comparison),
    ("IN", "in", Precedence::Comparison),
    ("NOT IN", "notIn", Precedence::Comparison),
    ("GLOBAL IN", "globalIn", Precedence::Comparison),
    ("GLOBAL NOT IN", "globalNotIn", Precedence::Comparison),
    ("LIKE", "like", Precedence::Comparison),
    ("NOT LIKE", "notLike", Precedence::Comparison),
    ("ILIKE", "ilike", Precedence::Comparison),
    ("NOT ILIKE", "notILike", Precedence::Comparison),
    ("MOD", "modulo", Precedence::Product),
    ("DIV", "intDiv", Precedence::Product),
];

fn symbol_operator(token: &Token) -> Option<(&'static str, Precedence)> {
    Some(match token {
        Token::Eq | Token::DoubleEq => ("equals", Precedence::Comparison),
        Token::Neq => ("notEquals", Precedence::Comparison),
        Token::Lt => ("less", Precedence::Comparison),
        Token::LtEq => ("lessOrEquals", Precedence::Comparison),
        Token::Gt => ("greater", Precedence::Comparison),
        Token::GtEq => ("greaterOrEquals", Precedence::Comparison),
        Token::Spaceship => ("isNotDistinctFrom", Precedence::Comparison),
        Token::StringConcat => ("concat", Precedence::Concat),
        Token::Plus => ("plus", Precedence::Sum),
        Token::Minus => ("minus", Precedence::Sum),
        Token::Mul => ("multiply", Precedence::Product),
        Token::Div => ("divide", Precedence::Product),
        Token::Mod => ("modulo", Precedence::Product),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.expr_above(Precedence::Any)
    }

    /// An expression and its `AS name`, if it has one.
    pub(super) fn aliased_expr(&mut self) -> Result<Expr> {
        let expr = self.expr()?;
        let alias = self.clause("AS", Self::ident)?;
        Ok(Expr { alias: alias.or(expr.alias), ..expr })
    }

    /// An alias with or without AS.
    pub(super) fn alias(&mut self) -> Result<Option<Ident>> {
        let named = self.keyword("AS") || (matches!(self.peek(), Token::Word(_)) && !self.at_clause_word());
        named.then(|| self.ident()).transpose()
    }

    pub(super) fn at_clause_word(&self) -> bool {
        self.is_one_of(0, CLAUSE_WORDS)
    }

    pub(super) fn node(&self, kind: ExprKind, start: Span) -> Result<Expr> {
        let span = self.since(start);
        let height = 1 + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
        if height > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Expr { kind, alias: None, span, height })
    }

    pub(super) fn call(&self, function: &str, arguments: Vec<Expr>, start: Span) -> Result<Expr> {
        self.node(ExprKind::Call(function.to_owned(), arguments), start)
    }

    fn expr_above(&mut self, floor: Precedence) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let mut left = parser.prefixed()?;
            loop {
                left = if let Some((function, precedence)) = parser.binary_operator(floor) {
                    let function = parser.quantified(function)?;
                    let mut operands = vec![left, parser.expr_above(precedence)?];
                    // A long chain is one wide call, not a deep tree.
                    while (matches!(function, "and" | "or") && parser.keyword(function))
                        || (function == "concat" && parser.eat(&Token::StringConcat))
                    {
                        operands.push(parser.expr_above(precedence)?);
                    }
                    parser.call(function, operands, start)?
                } else if floor < Precedence::IsNull && parser.keyword("IS NULL") {
                    parser.call("isNull", vec![left], start)?
                } else if floor < Precedence::IsNull && parser.keyword("IS NOT NULL") {
                    parser.call("isNotNull", vec![left], start)?
                } else if floor < Precedence::IsNull && parser.at("IS") {
                    parser.truth_test(left, start)?
                } else if floor < Precedence::Between && (parser.at("BETWEEN") || parser.at("NOT BETWEEN")) {
                    parser.between(left, start)?
                } else if floor < Precedence::Ternary && parser.eat(&Token::Question) {
                    let then = parser.expr()?;
                    parser.expect(&Token::Colon)?;
                    let otherwise = parser.expr()?;
                    parser.call("if", vec![left, then, otherwise], start)?
                } else {
                    return Ok(left);
                };
            }
        })
    }

    /// Takes the next operator if it binds tighter than `floor`.
    fn binary_operator(&mut self, floor: Precedence) -> Option<(&'static str, Precedence)> {
        if let Some(operator) = symbol_operator(self.peek()) {
            return (operator.1 > floor).then(|| {
                self.advance();
                operator
            });
        }
        let found = WORD_OPERATORS.iter().find(|(phrase, _, precedence)| *precedence > floor && self.keyword(phrase));
        found.map(|&(_, function, precedence)| (function, precedence))
    }

    /// `= ANY (query)` is IN, and `!= ALL (query)` is NOT IN.
    fn quantified(&mut self, function: &'static str) -> Result<&'static str> {
        if !(self.is_one_of(0, &["ANY", "ALL"]) && self.peek_at(1) == &Token::LParen && self.at_query(2)) {
            return Ok(function);
        }
        match function {
            "equals" if self.keyword("ANY") => Ok("in"),
            "notEquals" if self.keyword("ALL") => Ok("notIn"),
            _ => Err(SyntaxError::unsupported("ANY and ALL before a subquery, but for = ANY and != ALL", self.span())),
        }
    }

    /// `IS [NOT] TRUE` or `FALSE`.
    fn truth_test(&mut self, value: Expr, start: Span) -> Result<Expr> {
        self.advance();
        let function = if self.keyword("NOT") { "isDistinctFrom" } else { "isNotDistinctFrom" };
        if !self.is_one_of(0, &["TRUE", "FALSE"]) {
            return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM"));
        }
        let truth = self.operand()?;
        self.call(function, vec![value, truth], start)
    }

    /// Kept as one call, so that its value is not copied: nested copies would double at each level.
    fn between(&mut self, value: Expr, start: Span) -> Result<Expr> {
        let function = if self.keyword("NOT") { "notBetween" } else { "between" };
        self.advance();
        let low = self.expr_above(Precedence::Between)?;
        self.expect_keyword("AND")?;
        let high = self.expr_above(Precedence::Between)?;
        self.call(function, vec![value, low, high], start)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.keyword("NOT") {
            let operand = self.expr_above(Precedence::Not)?;
            return self.call("not", vec![operand], start);
        }
        // A sign before digits belongs to the literal: -128 is an Int8, where negate(128) is an Int16.
        if !matches!(self.peek_at(1), Token::Number(..)) && self.eat(&Token::Minus) {
            let operand = self.expr_above(Precedence::Sign)?;
            return self.call("negate", vec![operand], start);
        }
        self.eat(&Token::Plus);
        let mut operand = self.operand()?;
        loop {
            operand = if self.eat(&Token::LBracket) {
                let index = self.expr()?;
                self.expect(&Token::RBracket)?;
                self.call("arrayElement", vec![operand, index], start)?
            } else if self.eat(&Token::DoubleColon) {
                let data_type = self.type_name()?;
                self.node(ExprKind::Cast(Box::new(operand), data_type), start)?
            } else if self.eat(&Token::Period) {
                let index = self.operand()?;
                self.call("tupleElement", vec![operand, index], start)?
            } else {
                return Ok(operand);
            };
        }
    }
}
