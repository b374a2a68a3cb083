//! Engine errors as an editor wants them.

use joinscope_engine::Error;

use joinscope_trace::protocol::{Problem, Text, TextRange};

pub(crate) fn problem(error: Error, text: Text, source: &str) -> Problem {
    let range = error.span.and_then(|span| TextRange::of(span.start..span.end, source));
    Problem { error: error.code.to_string(), message: error.message.clone(), text, range }
}
