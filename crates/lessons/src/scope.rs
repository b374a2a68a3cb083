//! What a page's names stand for under one version, and so what its expressions come to.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use joinscope_trace::Version;
use joinscope_trace::figure::{Block, Figure, Subject};
use joinscope_trace::protocol::Values;

use crate::Page;
use crate::expression::{self, Expression, Number, Operator, Unit, Value};
use crate::fault::Faults;
use crate::fields::Field;
use crate::lab::{Lab, Run};
use crate::markdown::{self, Content, Element, Piece};

/// Definitions that go deeper than this refer to each other.
const MAX_DEPTH: usize = 16;

/// Gives a field of a run: from the engine, or from real ClickHouse.
pub(crate) type Reader<'a> = &'a dyn Fn(&Field, Element) -> Result<Value, String>;

pub(crate) struct Scope<'a> {
    pub lab: &'a Lab,
    defaults: Values,
    /// The named blocks of SQL, each with its line.
    queries: Vec<(usize, Block)>,
    definitions: RefCell<BTreeMap<String, Expression>>,
    used_queries: RefCell<BTreeSet<String>>,
}

/// `over` wins, and in `params` and `settings` it does so name by name.
pub(crate) fn merged(mut under: Values, over: &Values) -> Values {
    for (name, value) in over {
        let earlier = under.get(name).filter(|_| ["params", "settings"].contains(&name.as_str()));
        under.insert(name.clone(), earlier.map_or(value.clone(), |earlier| format!("{earlier} {value}")));
    }
    under
}

impl<'a> Scope<'a> {
    pub fn new(page: &Page, version: Option<Version>, pieces: &[Piece], lab: &'a Lab, faults: &mut Faults) -> Self {
        let mut defaults = page.lesson.as_ref().map(|lesson| lesson.defaults.clone()).unwrap_or_default();
        defaults.extend(version.map(|version| ("clickhouse".to_owned(), version.to_string())));
        let mut scope = Self {
            lab,
            defaults,
            queries: Vec::new(),
            definitions: RefCell::default(),
            used_queries: RefCell::default(),
        };
        let mut names = BTreeSet::new();
        for &Piece { line, ref content } in markdown::all(pieces) {
            let name = match content {
                Content::Sql { name: Some(name), sql } => {
                    scope.queries.push((line, Block { name: Some(name.clone()), sql: sql.clone() }));
                    name
                }
                Content::Figure { element, .. } if element.attributes.contains_key("id") => {
                    scope.define(&element.attributes["id"], scope.with_its_query(element, line));
                    element.attributes["id"].as_str()
                }
                Content::Check(text) => {
                    let Some((name, text)) = expression::parse_definition(text) else { continue };
                    let parsed = faults.unless(line, expression::parse(text));
                    scope.definitions.get_mut().extend(parsed.map(|parsed| (name.to_owned(), parsed)));
                    name
                }
                _ => continue,
            };
            if !names.insert(name) {
                faults.add(line, format!("The page already has something called {name}."));
            }
        }
        scope
    }

    pub fn define(&self, name: &str, run: Element) {
        self.definitions.borrow_mut().insert(name.to_owned(), Expression::Literal(Value::Run(run)));
    }

    /// A figure that names no query shows the one above it.
    pub fn with_its_query(&self, element: &Element, line: usize) -> Element {
        let mut element = element.clone();
        let has_its_own =
            ["query", "queries", "src", "scenario", "link"].iter().any(|name| element.attributes.contains_key(*name));
        let above =
            self.queries.iter().rfind(|(at, _)| *at < line).filter(|_| !has_its_own && element.blocks.is_empty());
        element.attributes.extend(above.and_then(|(_, block)| Some(("query".to_owned(), block.name.clone()?))));
        element
    }

    /// As it would be written on any other page: with the lesson's defaults, and the queries that it names.
    pub fn complete(&self, element: &Element) -> Result<Element, String> {
        let mut defaults = self.defaults.clone();
        if ["src", "scenario", "link"].iter().any(|name| element.attributes.contains_key(*name)) {
            defaults.retain(|name, _| !["src", "scenario", "params"].contains(&name.as_str()));
        }
        let (attributes, mut blocks) = (merged(defaults, &element.attributes), element.blocks.clone());
        let Figure { query, comparing, .. } = Figure::parse(&attributes)?;
        let all = || self.queries.iter().filter_map(|(_, block)| block.name.clone()).collect();
        let compared = comparing.queries.or_else(|| (comparing.subject == Subject::Queries).then(all));
        for name in compared.into_iter().flatten().chain(query).map(Some) {
            if blocks.iter().all(|block| block.name != name) {
                blocks.extend(self.queries.iter().map(|(_, block)| block).find(|block| block.name == name).cloned());
                self.used_queries.borrow_mut().extend(name);
            }
        }
        Ok(Element { attributes, blocks })
    }

    pub fn resolve(&self, element: &Element) -> Result<Run, String> {
        self.lab.resolve(&self.complete(element)?)
    }

    /// Whether a figure lists this query by its name, so that the reader needs to know it.
    pub fn is_compared(&self, name: &str, pieces: &[Piece]) -> bool {
        markdown::all(pieces).into_iter().any(|piece| {
            let Content::Figure { element, .. } = &piece.content else { return false };
            Figure::parse(&element.attributes).is_ok_and(|Figure { comparing, .. }| {
                comparing.subject == Subject::Queries
                    && comparing.queries.is_none_or(|all| all.iter().any(|it| it == name))
            })
        })
    }

    /// The named blocks that nothing has run so far, with their lines.
    pub fn unused_queries(&self) -> Vec<(usize, String)> {
        let names = self.queries.iter().filter_map(|(line, block)| Some((*line, block.name.clone()?)));
        names.filter(|(_, name)| !self.used_queries.borrow().contains(name)).collect()
    }

    pub fn evaluate(&self, text: &str) -> Result<Evaluated, String> {
        self.evaluate_with(text, &|field, run| field.of(&self.resolve(&run)?, self.lab))
    }

    pub fn evaluate_with(&self, text: &str, reader: Reader) -> Result<Evaluated, String> {
        let evaluation = Evaluation { scope: self, reader, comparisons: RefCell::default() };
        let value = expression::parse(text).and_then(|parsed| evaluation.value(&parsed, 0));
        let value = value.map_err(|message| format!("`{}`: {message}", text.trim()))?;
        Ok(Evaluated { value, comparisons: evaluation.comparisons.into_inner() })
    }
}

pub(crate) struct Evaluated {
    pub value: Value,
    comparisons: Vec<String>,
}

impl Evaluated {
    /// The two sides of each comparison that was made.
    pub fn evidence(&self) -> String {
        if self.comparisons.is_empty() { String::new() } else { format!(" ({})", self.comparisons.join("; ")) }
    }
}

struct Evaluation<'a> {
    scope: &'a Scope<'a>,
    reader: Reader<'a>,
    comparisons: RefCell<Vec<String>>,
}

impl Evaluation<'_> {
    fn value(&self, expression: &Expression, depth: usize) -> Result<Value, String> {
        let value = |expression| self.value(expression, depth);
        match expression {
            Expression::Literal(literal) => Ok(literal.clone()),
            Expression::Name(name) if depth > MAX_DEPTH => Err(format!("{name} is defined in terms of itself.")),
            Expression::Name(name) => match self.scope.definitions.borrow().get(name) {
                Some(definition) => self.value(definition, depth + 1),
                None => Ok(Value::Run(Element {
                    attributes: [("query".to_owned(), name.clone())].into(),
                    blocks: Vec::new(),
                })),
            },
            Expression::With(run, changes) => {
                markdown::check_names(changes)?;
                let run = value(run)?.run()?;
                Ok(Value::Run(Element { attributes: merged(run.attributes, changes), ..run }))
            }
            Expression::Field { run, name, arguments } => {
                let arguments: Vec<_> = arguments.iter().map(value).collect::<Result<_, _>>()?;
                (self.reader)(&Field::parse(name, &arguments)?, value(run)?.run()?)
            }
            Expression::Percent(share) => Ok(Value::Number(Number { unit: Unit::Share, ..value(share)?.number()? })),
            Expression::Not(inside) => Ok(Value::Truth(!value(inside)?.truth()?)),
            // The second side may make sense only if the first holds, as in `a.error == '' and a.peak < 1MiB`.
            Expression::Binary(operator @ (Operator::And | Operator::Or), sides) => {
                let first = value(&sides[0])?.truth()?;
                Ok(Value::Truth(if first == (*operator == Operator::Or) {
                    first
                } else {
                    value(&sides[1])?.truth()?
                }))
            }
            Expression::Binary(operator, sides) => {
                let (left, right) = (value(&sides[0])?, value(&sides[1])?);
                if matches!(operator, Operator::Compare(_) | Operator::About) {
                    self.comparisons.borrow_mut().push(format!("{left} against {right}"));
                }
                left.apply(*operator, right)
            }
            Expression::Choice { then, condition, otherwise } => match (value(condition)?.truth()?, otherwise) {
                (true, _) => value(then),
                (false, Some(otherwise)) => value(otherwise),
                (false, None) => Err(format!("This is false ({}).", self.comparisons.borrow().join("; "))),
            },
        }
    }
}
