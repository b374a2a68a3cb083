//! Asks the engine what it accepts and what an expression gives, so that none of its rules is written twice.

use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use joinscope_engine::{Outcome, Overrides, PlainHost, Printer, Result, Session};
use joinscope_sql::ast::{Query, Statement};
use joinscope_sql::{Script, ScriptStatement};
use joinscope_trace::Version;

#[derive(Clone)]
pub(super) struct Probe(Session);

impl Probe {
    pub fn new() -> Self {
        Self(Session::new(Version::default(), Rc::new(PlainHost)))
    }

    /// Keeps what `script` changes. Gives its last statement's outcome, and its rows as TabSeparated.
    pub fn run(&mut self, script: &str) -> Result<(Outcome, String)> {
        let mut last = Default::default();
        for statement in &Script::parse(script).statements {
            last = self.execute(script, statement)?;
        }
        Ok(last)
    }

    pub fn accepts(&self, script: &str) -> bool {
        self.clone().run(script).is_ok()
    }

    pub fn rows(&self, query: &str) -> Option<String> {
        self.clone().run(query).ok().map(|(_, rows)| rows)
    }

    pub fn number(&self, expression: &str) -> Option<f64> {
        self.rows(&format!("SELECT {expression}"))?.trim().parse().ok()
    }

    /// The engine's spelling of the last column's type, in a table with these columns.
    pub fn last_type(&self, columns: &str) -> Result<String> {
        let script = format!(
            "SET allow_suspicious_low_cardinality_types = 1; CREATE TABLE t ({columns}) ENGINE = Memory; SELECT * FROM t"
        );
        Ok(self.clone().run(&script)?.0.columns.pop().map(|column| column.data_type).unwrap_or_default())
    }

    /// Plans `query`, which is part of `item` in `text`, and does not run it.
    pub fn plan(&mut self, text: &str, item: &ScriptStatement, query: &Query) -> Result<()> {
        let extras = joinscope_sql::ast::Extras { format: None, ..item.extras.clone() };
        let statement = Ok(Statement::DescribeQuery(query.clone()));
        self.execute(text, &ScriptStatement { name: None, span: item.span, statement, extras }).map(drop)
    }

    pub fn execute(&mut self, text: &str, statement: &ScriptStatement) -> Result<(Outcome, String)> {
        let (mut rows, mut overrides) = (Printer::default(), Overrides::default());
        let mut outcome = {
            let mut run = pin!(self.0.execute(text, statement, &mut overrides, None, &mut rows));
            // This host never pauses, so there is nothing to wait for.
            loop {
                if let Poll::Ready(outcome) = run.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                    break outcome;
                }
            }
        };
        outcome.error.take().map_or_else(|| Ok((outcome, rows.into_text())), Err)
    }
}
