//! Tests a lesson's conclusions on real ClickHouse.

use std::cell::RefCell;
use std::collections::HashMap;

use joinscope_analysis::Observation;
use joinscope_sql::Script;
use joinscope_trace::compare::Digest;
use joinscope_trace::lesson::Usage;
use joinscope_trace::protocol::{Problem, ResultTable, Text, Values, Watch};
use joinscope_trace::{Stats, Version};
use serde::{Deserialize, Serialize};

use crate::check::{claims, on_clickhouse};
use crate::fields::Field;
use crate::lab::{Lab, Run};
use crate::markdown::{self, Content, Element, Kind};
use crate::scope::merged;
use crate::{Checked, Page};

/// Takes a [`Question`] as JSON, and gives an [`Answer`]. `tests/oracle/lessons.py` is the other end.
pub type ClickHouse<'a> = &'a dyn Fn(&str) -> Result<String, String>;

#[derive(Serialize)]
struct Question {
    version: Version,
    setup: Vec<String>,
    params: Values,
    settings: Values,
    /// The last one is weighed.
    statements: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    /// Why the question could not be put.
    trouble: Option<String>,
    error: Option<String>,
    message: String,
    first_rows: Vec<Vec<String>>,
    rows: u64,
    /// Of the rows, in any order.
    hash: u64,
    peak_bytes: u64,
    rows_read: u64,
    bytes_read: u64,
    spilled_bytes: u64,
    elapsed_ms: f64,
}

pub fn confirm(page: &Page, clickhouse: ClickHouse) -> Checked {
    let answers = RefCell::new(HashMap::new());
    Checked::of(page, &|edition, _| {
        let blocks = markdown::all(edition.pieces).into_iter().filter_map(|piece| match &piece.content {
            Content::Block(block) => Some(block),
            _ => None,
        });
        let blocks: Vec<_> = blocks.collect();
        if blocks.iter().all(|block| block.kind != Kind::Conclusion) {
            edition.faults.add(1, "This page has no conclusion to confirm.");
        }
        for block in blocks {
            edition.enter(block);
            for (line, text) in claims(block).filter(|_| block.kind == Kind::Conclusion) {
                edition.claim(line, text, &|scope, field, run| {
                    let attributes = merged(run.attributes, &Element::attributes_of(&block.argument));
                    let run = on_clickhouse(field, Element { attributes, ..run }, scope)?;
                    if let Field::Param(_) = field {
                        return field.of(&run, scope.lab);
                    }
                    let question =
                        serde_json::to_string(&question(&run, scope.lab)?).map_err(|error| error.to_string())?;
                    let mut answers = answers.borrow_mut();
                    let answer =
                        answers.entry(question).or_insert_with_key(|question| observation(&clickhouse(question)?));
                    field.observed(answer.as_ref()?)
                });
            }
        }
    })
}

fn question(run: &Run, lab: &Lab) -> Result<Question, String> {
    let (mut watch, mut params) = (run.watch.clone(), run.watch.params.clone());
    if let Some(scale) = run.figure.comparing.scale {
        params.extend(lab.estimate(&watch, scale).as_ref().as_ref()?.params.clone());
        watch = scale.applied_to(&watch);
    }
    // The settings do not follow the size, and the engine need not build tables as large as ClickHouse's.
    let small = lab.observe(&Watch { params: Values::new(), ..watch.clone() });
    let mut settings = small.as_ref().as_ref()?.settings.clone();
    settings.retain(|name, _| !name.starts_with("joinscope_"));
    let cut = |text: &str| Script::parse(text).statements.iter().map(|item| item.span.of(text).to_owned()).collect();
    Ok(Question { version: watch.version, setup: cut(&watch.setup), params, settings, statements: cut(&watch.query) })
}

fn observation(answer: &str) -> Result<Observation, String> {
    let answer: Answer =
        serde_json::from_str(answer).map_err(|error| format!("ClickHouse's answer is unreadable: {error}."))?;
    let Answer { message, rows, hash, peak_bytes, rows_read, bytes_read, spilled_bytes, elapsed_ms, .. } = answer;
    answer.trouble.map_or(Ok(()), Err)?;
    Ok(Observation {
        problem: answer.error.map(|error| Problem { error, message, text: Text::Query, range: None }),
        result: ResultTable { rows: answer.first_rows, total_rows: rows, ..ResultTable::default() },
        digest: Digest { rows, hash },
        usage: Usage {
            stats: Stats { elapsed_ms, peak_bytes, rows_read, bytes_read, joins: Vec::new() },
            spilled_bytes,
            watched: None,
        },
        ..Observation::default()
    })
}
