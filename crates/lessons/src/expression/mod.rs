//! The language of numbers and claims: `a.peak / b(clickhouse=24.8).peak > 2`.

mod parser;
mod value;

use joinscope_trace::lesson::Relation;
use joinscope_trace::protocol::Values;

pub(crate) use self::parser::{parse, parse_definition, parse_relation};
pub(crate) use self::value::{Number, Origin, Unit, Value};

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Literal(Value),
    Name(String),
    /// A run with some attributes changed.
    With(Box<Self>, Values),
    Field {
        run: Box<Self>,
        name: String,
        arguments: Vec<Self>,
    },
    Percent(Box<Self>),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
    /// `then if condition else otherwise`.
    Choice {
        then: Box<Self>,
        condition: Box<Self>,
        otherwise: Option<Box<Self>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Compare(Relation),
    About,
    Add,
    Subtract,
    Multiply,
    Divide,
}
