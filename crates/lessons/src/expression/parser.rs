use joinscope_trace::lesson::Relation;
use joinscope_trace::units;

use super::{Expression, Number, Operator, Origin, Unit, Value};
use crate::markdown::Element;

/// It bounds the depth of the tree.
const MAX_BYTES: usize = 1000;

/// From the loosest to the tightest. A symbol comes before any that it starts with.
const LEVELS: [&[(&str, Operator)]; 5] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[
        ("==", Operator::Compare(Relation::Equal)),
        ("!=", Operator::Compare(Relation::Unequal)),
        ("<=", Operator::Compare(Relation::AtMost)),
        (">=", Operator::Compare(Relation::AtLeast)),
        ("<", Operator::Compare(Relation::Under)),
        (">", Operator::Compare(Relation::Over)),
        ("~", Operator::About),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];
const COMPARISONS: usize = 2;

type Parsed = Result<Expression, String>;

pub(crate) fn parse(text: &str) -> Parsed {
    if text.len() > MAX_BYTES {
        return Err(format!("An expression has at most {MAX_BYTES} bytes."));
    }
    let mut parser = Parser { rest: text.trim() };
    let expression = parser.choice()?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

/// The two sides of `name = expression`.
pub(crate) fn parse_definition(text: &str) -> Option<(&str, &str)> {
    let (name, expression) = text.split_once('=')?;
    let name = name.trim();
    (!name.is_empty() && name.chars().all(is_in_name) && !expression.starts_with('=')).then_some((name, expression))
}

/// The parts of `name < expression`.
pub(crate) fn parse_relation(text: &str) -> Option<(String, Relation, &str)> {
    let mut parser = Parser { rest: text.trim() };
    let name = parser.name().ok()?;
    match LEVELS[COMPARISONS].iter().find(|(symbol, _)| parser.eat(symbol))? {
        (_, Operator::Compare(relation)) => Some((name, *relation, parser.rest)),
        _ => None,
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        if self.rest.is_empty() {
            format!("Expected {what} at the end.")
        } else {
            format!("Expected {what} at `{}`.", self.rest)
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_whole = |after: &str| !(token.ends_with(is_in_name) && after.starts_with(is_in_name));
        self.rest.strip_prefix(token).is_some_and(is_whole) && !self.take(token.len()).is_empty()
    }

    fn name(&mut self) -> Result<String, String> {
        match self.rest.find(|character| !is_in_name(character)).unwrap_or(self.rest.len()) {
            0 => Err(self.expected("a name or a value")),
            end => Ok(self.take(end).to_owned()),
        }
    }

    fn closed<T>(&mut self, inside: T) -> Result<T, String> {
        if self.eat(")") { Ok(inside) } else { Err(self.expected("`)`")) }
    }

    fn choice(&mut self) -> Parsed {
        let then = self.binary(0)?;
        if !self.eat("if") {
            return Ok(then);
        }
        let condition = Box::new(self.binary(0)?);
        let otherwise = self.eat("else").then(|| self.choice()).transpose()?.map(Box::new);
        Ok(Expression::Choice { then: Box::new(then), condition, otherwise })
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = LEVELS.get(level) else { return self.postfix() };
        if level == COMPARISONS && self.eat("not") {
            return Ok(Expression::Not(Box::new(self.binary(level)?)));
        }
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Expression::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn postfix(&mut self) -> Parsed {
        let mut expression = self.primary()?;
        loop {
            expression = if self.eat(".") {
                let (name, mut arguments) = (self.name()?, Vec::new());
                if self.eat("(") {
                    while arguments.is_empty() || self.eat(",") {
                        arguments.push(self.choice()?);
                    }
                    self.closed(())?;
                }
                Expression::Field { run: Box::new(expression), name, arguments }
            } else if self.eat("(") {
                let attributes = Element::attributes_of(self.attributes());
                self.closed(Expression::With(Box::new(expression), attributes))?
            } else {
                return Ok(expression);
            };
        }
    }

    /// Up to a bracket that is not in quotes.
    fn attributes(&mut self) -> &'a str {
        let mut is_quoted = false;
        let end = self.rest.find(|character| {
            is_quoted ^= character == '"';
            character == ')' && !is_quoted
        });
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn primary(&mut self) -> Parsed {
        match self.rest.chars().next() {
            Some(quote @ ('\'' | '"')) => {
                let length = self.rest[1..].find(quote).ok_or_else(|| self.expected("a closing quote"))?;
                let text = self.take(length + 2)[1..=length].to_owned();
                Ok(Expression::Literal(if quote == '"' { Value::Words(text) } else { Value::Text(text) }))
            }
            Some('0'..='9' | '-') => self.number(),
            _ if self.eat("(") => self.choice().and_then(|inside| self.closed(inside)),
            _ if self.eat("percent(") => {
                self.choice().and_then(|share| self.closed(Expression::Percent(Box::new(share))))
            }
            _ => self.name().map(Expression::Name),
        }
    }

    fn number(&mut self) -> Parsed {
        let length =
            self.rest[1..].find(|next| !is_in_name(next) && next != '.').map_or(self.rest.len(), |end| end + 1);
        let text = self.rest[..length].replace('_', "");
        let plain = |text: &str| text.parse::<f64>().ok();
        let (value, unit) = (plain(&text).map(|value| (value, Unit::Exact)))
            .or_else(|| Some((plain(text.strip_suffix("ms")?)?, Unit::Milliseconds)))
            .or_else(|| Some((plain(text.strip_suffix('s')?)? * 1000.0, Unit::Milliseconds)))
            .or_else(|| Some((units::read_limit(&text).filter(|_| text.ends_with('B'))?? as f64, Unit::Bytes)))
            .ok_or_else(|| self.expected("a number such as 2.5, 1e9, 20MiB or 5s"))?;
        self.take(length);
        Ok(Expression::Literal(Value::Number(Number { value, unit, origin: Origin::Given })))
    }
}
