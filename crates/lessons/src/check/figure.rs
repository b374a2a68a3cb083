//! Asks the engine what the element would ask, and judges the answer.

use joinscope_trace::Replay;
use joinscope_trace::figure::{Place, Subject, View};
use joinscope_trace::protocol::Text;

use crate::lab::{Lab, Run, explain};
use crate::markdown::Element;

/// A run that meets one of these is a thing to watch. Only a lesson has to say that it means to.
const LIMITS: [&str; 3] = ["MEMORY_LIMIT_EXCEEDED", "SET_SIZE_LIMIT_EXCEEDED", "LIMIT_EXCEEDED"];

pub(super) fn check_figure(element: &Element, run: &Run, lab: &Lab, is_lesson: bool) -> Result<(), String> {
    let is_expected = |error: &str| match element.attributes.get("data-fails") {
        Some(expected) => expected == error,
        None => !is_lesson && LIMITS.contains(&error),
    };
    if run.watch.query.is_empty() && !run.figure.is_playground {
        return Err("This figure has no query to show.".to_owned());
    }
    if run.figure.view == View::Compare {
        return check_comparison(run, lab, &is_expected);
    }
    let watched = lab.record(&run.watch);
    if let Some(problem) = watched.problem.as_ref().filter(|it| it.text == Text::Setup || !is_expected(&it.error)) {
        return Err(explain(problem));
    }
    match (&watched.trace, run.figure.start.place) {
        (Some(trace), place @ Place::First(_)) => place.in_replay(&Replay::new(trace.clone())).map(drop),
        (None, _) if is_lesson && run.figure.view == View::Steps && watched.problem.is_none() => {
            Err("This query has no join, IN or GROUP BY to step through. Choose another `view`.".to_owned())
        }
        _ => Ok(()),
    }
}

fn check_comparison(run: &Run, lab: &Lab, is_expected: &dyn Fn(&str) -> bool) -> Result<(), String> {
    let comparison = lab.compare(run);
    comparison.problem.as_ref().map_or(Ok(()), |problem| Err(explain(problem)))?;
    let entries = &comparison.entries;
    // An algorithm or a version that refuses the join is part of the picture. A query with a mistake in it is not.
    let must_run = run.figure.comparing.subject == Subject::Queries || entries.iter().all(|entry| entry.is_refused());
    for entry in entries {
        if entries.iter().filter(|other| other.name == entry.name).count() > 1 {
            return Err(format!("Two of the queries that it compares are called `{}`.", entry.name));
        }
        if let Some(failure) =
            entry.failure.as_ref().filter(|it| must_run && entry.is_refused() && !is_expected(&it.error))
        {
            return Err(format!("`{}` fails with {}: {}", entry.name, failure.error, failure.message));
        }
    }
    Ok(())
}
