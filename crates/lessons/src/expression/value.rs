//! What an expression comes to, and how it is written in prose.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use joinscope_trace::compare::Digest;
use joinscope_trace::lesson::{Amount, Relation};
use joinscope_trace::units;

use super::Operator;
use crate::markdown::Element;

/// How far apart two numbers can be, as a share of the larger, for `~`.
const ABOUT: f64 = 0.15;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(Number),
    Text(String),
    /// Markdown.
    Words(String),
    Truth(bool),
    Rows(Digest),
    Run(Element),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: f64,
    pub unit: Unit,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// A count, or a value from a result. It is written in full.
    Exact,
    Ratio,
    Share,
    Bytes,
    Milliseconds,
}

/// What comes of two numbers has the later origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Given,
    Counted,
    Estimated,
}

impl Value {
    pub fn of(amount: Amount, origin: Origin) -> Self {
        match amount {
            Amount::Count(count) => Self::Number(Number { value: count as f64, unit: Unit::Exact, origin }),
            Amount::Bytes(bytes) => Self::Number(Number { value: bytes as f64, unit: Unit::Bytes, origin }),
            Amount::Word(word) => Self::Text(word),
        }
    }

    /// A number only if nothing is lost by that.
    pub fn of_cell(text: &str, origin: Origin) -> Self {
        match text.parse::<f64>() {
            Ok(value) if value.is_finite() && value.to_string() == text => {
                Self::Number(Number { value, unit: Unit::Exact, origin })
            }
            _ => Self::Text(text.to_owned()),
        }
    }

    pub fn truth(self) -> Result<bool, String> {
        if let Self::Truth(truth) = self { Ok(truth) } else { Err(format!("Expected true or false, not {self}.")) }
    }

    pub fn number(self) -> Result<Number, String> {
        if let Self::Number(number) = self { Ok(number) } else { Err(format!("Expected a number, not {self}.")) }
    }

    pub fn run(self) -> Result<Element, String> {
        if let Self::Run(run) = self { Ok(run) } else { Err(format!("Expected a run, not {self}.")) }
    }

    pub fn apply(self, operator: Operator, other: Self) -> Result<Self, String> {
        let arithmetic: fn(f64, f64) -> f64 = match operator {
            Operator::And | Operator::Or => unreachable!("their second side is not always worked out"),
            Operator::Compare(relation) => return self.compare(relation, &other).map(Self::Truth),
            Operator::About => {
                let (a, b) = (self.number()?.value, other.number()?.value);
                return Ok(Self::Truth((a - b).abs() <= ABOUT * a.abs().max(b.abs())));
            }
            Operator::Add => |a, b| a + b,
            Operator::Subtract => |a, b| a - b,
            Operator::Multiply => |a, b| a * b,
            Operator::Divide => |a, b| a / b,
        };
        let (a, b) = (self.number()?, other.number()?);
        let value = arithmetic(a.value, b.value);
        if !value.is_finite() {
            return Err(format!("The result of {a} and {b} is no number."));
        }
        let is_plain = |number: Number| !matches!(number.unit, Unit::Bytes | Unit::Milliseconds);
        let unit = match (is_plain(a), is_plain(b)) {
            (false, true) => a.unit,
            (_, false) if operator != Operator::Divide => b.unit,
            _ if value.fract() == 0.0 => Unit::Exact,
            _ => Unit::Ratio,
        };
        Ok(Self::Number(Number { value, unit, origin: a.origin.max(b.origin) }))
    }

    fn compare(&self, relation: Relation, other: &Self) -> Result<bool, String> {
        let is_equality = matches!(relation, Relation::Equal | Relation::Unequal);
        let alike = |is_same: bool| if is_same { Ordering::Equal } else { Ordering::Less };
        Ok(relation.holds(match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.value.total_cmp(&b.value),
            (Self::Text(a) | Self::Words(a), Self::Text(b) | Self::Words(b)) => a.cmp(b),
            (Self::Number(number), Self::Text(text)) | (Self::Text(text), Self::Number(number)) if is_equality => {
                alike(text.parse() == Ok(number.value))
            }
            (Self::Rows(_), Self::Rows(_)) | (Self::Truth(_), Self::Truth(_)) if is_equality => alike(self == other),
            _ => return Err(format!("{self} cannot be compared with {other} in this way.")),
        }))
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => write!(formatter, "'{text}'"),
            Self::Words(words) => write!(formatter, "\"{words}\""),
            Self::Truth(truth) => truth.fmt(formatter),
            Self::Rows(Digest { rows, hash }) => {
                write!(formatter, "{} (#{:04x})", units::count_of(*rows, "row"), hash >> 48)
            }
            Self::Run(_) => formatter.write_str("a run"),
        }
    }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let size = self.value.abs();
        let text = match self.unit {
            Unit::Bytes => units::bytes(size.round() as u64),
            Unit::Milliseconds => units::duration(size),
            Unit::Share => format!("{}%", grouped(two_digits(size * 100.0))),
            Unit::Exact if self.origin != Origin::Estimated => grouped(size),
            Unit::Exact if size < 1000.0 => grouped(size),
            Unit::Exact | Unit::Ratio => grouped(two_digits(size)),
        };
        // An estimate's third digit says nothing.
        let estimated = text.split_once(' ').filter(|_| self.origin == Origin::Estimated);
        let rounded = estimated.and_then(|(digits, unit)| Some(format!("{} {unit}", two_digits(digits.parse().ok()?))));
        let text = rounded.unwrap_or(text);
        write!(formatter, "{}{text}", if self.value < 0.0 { "−" } else { "" })
    }
}

fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

fn grouped(value: f64) -> String {
    let text = value.to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    whole.parse().map_or(text.clone(), |whole| units::count(whole) + fraction)
}
