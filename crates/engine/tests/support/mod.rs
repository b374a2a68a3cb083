//! A session for tests, driven by plain SQL.

use std::rc::Rc;

use futures::executor::block_on;
use joinscope_engine::{Outcome, Overrides, PlainHost, Printer, Recording, Session};
use joinscope_sql::Script;
use joinscope_trace::Version;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub struct Database(pub Session);

impl Database {
    /// Panics if `setup` fails.
    pub fn new(version: Version, setup: &str) -> Self {
        let mut database = Self(Session::new(version, Rc::new(PlainHost)));
        assert_eq!(database.run(setup, None).0.error, None, "{setup}");
        database
    }

    /// The outcome and rows of the first statement that fails, or else of the last.
    pub fn run(&mut self, text: &str, recording: Option<Recording>) -> (Outcome, String) {
        let mut last = (Outcome::default(), String::new());
        for statement in &Script::parse(text).statements {
            let mut rows = Printer::default();
            let outcome = block_on(self.0.execute(text, statement, &mut Overrides::default(), recording, &mut rows));
            last = (outcome, rows.into_text());
            if last.0.error.is_some() {
                break;
            }
        }
        last
    }
}

#[allow(dead_code, reason = "not every test file has a property")]
pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })
}
