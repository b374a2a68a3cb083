//! Standard SQL's forms with keywords inside, such as `INTERVAL 1 DAY`. Each becomes an ordinary call.

use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::{Expr, ExprKind, Literal};
use crate::error::Result;
use crate::{Span, SyntaxError};

/// A function's name and its arguments.
type Call = (String, Vec<Expr>);

/// Each unit, and its short forms. It can also be written in the plural, or after `SQL_TSI_`.
const UNITS: &[(&str, &[&str])] = &[
    ("Nanosecond", &["ns"]),
    ("Microsecond", &["mcs"]),
    ("Millisecond", &["ms"]),
    ("Second", &["ss", "s"]),
    ("Minute", &["mi", "n"]),
    ("Hour", &["hh", "h"]),
    ("Day", &["dd", "d"]),
    ("Week", &["wk", "ww"]),
    ("Month", &["mm", "m"]),
    ("Quarter", &["qq", "q"]),
    ("Year", &["yyyy", "yy"]),
];

/// What EXTRACT calls where that is not `to` and the unit.
const EXTRACTED: &[(&str, &str)] = &[
    ("Day", "toDayOfMonth"),
    ("Week", "toISOWeek"),
    ("epoch", "toUnixTimestamp"),
    ("doy", "toDayOfYear"),
    ("dow", "toDayOfWeek"),
    ("isodow", "toDayOfWeek"),
    ("isoyear", "toISOYear"),
];

fn unit_named(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    let long = word.strip_prefix("sql_tsi_").or(word.strip_suffix('s')).unwrap_or(&word);
    let found = UNITS.iter().find(|(unit, short)| unit.eq_ignore_ascii_case(long) || short.contains(&word.as_str()));
    found.map(|(unit, _)| *unit)
}

impl Parser<'_> {
    /// `DATE '...'`, `TIMESTAMP '...'` or an interval, if one comes next.
    pub(super) fn typed_literal(&mut self, start: Span) -> Result<Option<Expr>> {
        for (keyword, function) in [("DATE", "toDate"), ("TIMESTAMP", "toDateTime")] {
            if matches!(self.peek_at(1), Token::SingleQuotedString(_)) && self.keyword(keyword) {
                let text = self.operand()?;
                return self.call(function, vec![text], start).map(Some);
            }
        }
        (self.at_interval() && self.keyword("INTERVAL")).then(|| self.interval(start)).transpose()
    }

    /// `interval` can also be a column. The keyword is followed by a value, and then a unit.
    fn at_interval(&self) -> bool {
        let has_unit = || {
            let mut ahead = 1;
            if !matches!(self.peek_at(1), Token::Word(_) | Token::LParen | Token::Minus | Token::Plus) {
                return false;
            }
            loop {
                ahead = match self.peek_at(ahead) {
                    Token::LParen => self.past_brackets(ahead),
                    Token::Comma | Token::RParen | Token::EOF => return false,
                    _ if self.is_one_of(ahead, &["AS", "FROM", "AND", "OR", "INTERVAL"]) => return false,
                    _ => ahead + 1,
                };
                let ends_value = matches!(self.peek_at(ahead - 1), Token::Word(_) | Token::Number(..) | Token::RParen);
                if ends_value && self.unit_at(ahead).is_some() {
                    return true;
                }
            }
        };
        self.at("INTERVAL")
            && (matches!(self.peek_at(1), Token::Number(..) | Token::SingleQuotedString(_) | Token::LBrace)
                || has_unit())
    }

    fn unit_at(&self, ahead: usize) -> Option<&'static str> {
        unit_named(self.word_at(ahead)?)
    }

    fn unit(&mut self) -> Result<&'static str> {
        let unit = self.unit_at(0).ok_or_else(|| self.expected("a unit of time, such as DAY"))?;
        self.advance();
        Ok(unit)
    }

    fn interval(&mut self, start: Span) -> Result<Expr> {
        let span = self.span();
        if !matches!(self.peek(), Token::SingleQuotedString(_)) {
            let (count, unit) = (self.expr()?, self.unit()?);
            return self.call(&format!("toInterval{unit}"), vec![count], start);
        }
        let mut text = self.string()?;
        if text.trim().parse::<i64>().is_ok() {
            text = format!("{text} {}", self.unit()?);
        }
        let invalid = || SyntaxError::invalid("An interval is a whole number and a unit, as in '2 days'", span);
        let words: Vec<_> = text.split_whitespace().collect();
        let parts = words.chunks(2).map(|pair| {
            let count = pair[0].parse::<i64>().map_err(|_| invalid())?;
            let unit = pair.get(1).and_then(|word| unit_named(word)).ok_or_else(invalid)?;
            let count = self.node(ExprKind::Literal(Literal::Integer(count.into())), span)?;
            self.call(&format!("toInterval{unit}"), vec![count], start)
        });
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        match parts.len() {
            0 => Err(invalid()),
            1 => Ok(parts.remove(0)),
            _ => self.call("tuple", parts, start),
        }
    }

    /// After the name of a function, if it has a syntax of its own.
    pub(super) fn special_call(&mut self, name: &str, start: Span) -> Result<Option<Expr>> {
        let rule: fn(&mut Self) -> Result<Call> = match name.to_ascii_lowercase().as_str() {
            "cast" => return self.expect(&Token::LParen).and_then(|()| self.cast(start)).map(Some),
            "extract" if self.is_one_of(2, &["FROM"]) => Self::extract,
            "substring" => Self::substring,
            "position" => Self::position,
            "trim" => Self::trim,
            "ltrim" => |parser| Ok(("trimLeft".to_owned(), parser.list(Self::argument)?)),
            "rtrim" => |parser| Ok(("trimRight".to_owned(), parser.list(Self::argument)?)),
            "datediff" | "date_diff" | "timestampdiff" | "timestamp_diff" => Self::date_diff,
            "dateadd" | "date_add" | "timestampadd" | "timestamp_add" => |parser| parser.date_shift("plus"),
            "datesub" | "date_sub" | "timestampsub" | "timestamp_sub" => |parser| parser.date_shift("minus"),
            _ => return Ok(None),
        };
        let (function, arguments) = self.parenthesized(rule)?;
        self.call(&function, arguments, start).map(Some)
    }

    fn extract(&mut self) -> Result<Call> {
        let (span, word) = (self.span(), self.unit_at(0).or(self.word_at(0)).unwrap_or_default());
        let function = match EXTRACTED.iter().find(|(part, _)| part.eq_ignore_ascii_case(word)) {
            Some((_, function)) => self.ident().map(|_| (*function).to_owned())?,
            None => format!("to{}", self.unit()?),
        };
        self.expect_keyword("FROM")?;
        let mut arguments = vec![self.aliased_expr()?];
        if word.eq_ignore_ascii_case("dow") {
            // The mode in which Sunday is 0.
            arguments.push(self.node(ExprKind::Literal(Literal::Integer(2)), span)?);
        }
        Ok((function, arguments))
    }

    fn substring(&mut self) -> Result<Call> {
        let mut arguments = vec![self.aliased_expr()?];
        while self.eat(&Token::Comma) || self.keyword(if arguments.len() == 1 { "FROM" } else { "FOR" }) {
            arguments.push(self.aliased_expr()?);
        }
        Ok(("substring".to_owned(), arguments))
    }

    /// `position(needle IN haystack)` names the two in the other order.
    fn position(&mut self) -> Result<Call> {
        let arguments = self.list(Self::aliased_expr)?;
        let swapped = match &arguments[..] {
            [only] => only.as_call("in").map(|operands| operands.iter().rev().cloned().collect()),
            _ => None,
        };
        Ok(("position".to_owned(), swapped.unwrap_or(arguments)))
    }

    fn trim(&mut self) -> Result<Call> {
        let sides = [("BOTH", "trimBoth"), ("LEADING", "trimLeft"), ("TRAILING", "trimRight")];
        let Some((_, function)) = sides.into_iter().find(|(side, _)| self.keyword(side)) else {
            return Ok(("trimBoth".to_owned(), self.list(Self::argument)?));
        };
        let characters = self.aliased_expr()?;
        self.expect_keyword("FROM")?;
        Ok((function.to_owned(), vec![self.aliased_expr()?, characters]))
    }

    /// A unit that is written as a bare word before a comma.
    fn leading_unit(&mut self) -> Option<&'static str> {
        self.unit_at(0).filter(|_| self.peek_at(1) == &Token::Comma).inspect(|_| self.position += 2)
    }

    fn date_diff(&mut self) -> Result<Call> {
        let span = self.span();
        let unit = self.leading_unit().map(|unit| ExprKind::Literal(Literal::text(&unit.to_ascii_lowercase())));
        let unit = unit.map(|unit| self.node(unit, span)).transpose()?;
        Ok(("dateDiff".to_owned(), unit.into_iter().chain(self.list(Self::aliased_expr)?).collect()))
    }

    /// `(unit, count, date)` or `(date, interval)`.
    fn date_shift(&mut self, function: &str) -> Result<Call> {
        let span = self.span();
        let unit = if self.is_one_of(2, &["INTERVAL"]) { None } else { self.leading_unit() };
        let mut arguments = self.list(Self::aliased_expr)?;
        if let Some(unit) = unit {
            let count = arguments.remove(0);
            arguments.push(self.call(&format!("toInterval{unit}"), vec![count], span)?);
        }
        Ok((function.to_owned(), arguments))
    }
}
