//! Grades an answer to a lesson's challenge by running it beside the solution.

use std::rc::Rc;

use joinscope_engine::{Error, ErrorCode, Host};
use joinscope_sql::ast::{Alteration, Change, Definition, DerivedKind, Statement};
use joinscope_sql::{Script, Span, parse_settings, token_spans};
use joinscope_trace::lesson::{Addition, Challenge, Grade, Trial};
use joinscope_trace::protocol::{Problem, ResultTable, Text, Watch};

use crate::Workbench;
use crate::problem::problem;

/// Enough to see what is wrong with a result.
const SHOWN_ROWS: usize = 6;

impl Workbench {
    pub async fn grade(
        &self,
        challenge: &Challenge,
        answer: &str,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Grade {
        let failed = |problem| Trial { problem: Some(problem), ..Trial::default() };
        if let Err(error) = admit(challenge, answer) {
            let mut problem = problem(error, Text::Query, answer);
            // A rule of the challenge is no error of ClickHouse's.
            if problem.error == ErrorCode::BadArguments.to_string() {
                problem.error = "Not allowed".to_owned();
            }
            return Grade { trials: vec![failed(problem)] };
        }
        let mut grade = Grade::default();
        for dataset in &challenge.datasets {
            let trial = self.trial(challenge, dataset, answer, host.clone(), announce).await;
            grade.trials.push(trial.unwrap_or_else(failed));
            if !grade.passes() {
                break;
            }
        }
        grade
    }

    async fn trial(
        &self,
        challenge: &Challenge,
        dataset: &Watch,
        answer: &str,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Trial, Problem> {
        let given =
            self.observe(&Watch { query: answer.to_owned(), ..dataset.clone() }, host.clone(), announce).await?;
        given.problem.map_or(Ok(()), Err)?;
        let expected = self.observe(dataset, host, announce).await?;
        // Its place would be in the solution's text.
        expected.problem.map_or(Ok(()), |problem| Err(Problem { range: None, ..problem }))?;
        Ok(Trial {
            problem: None,
            has_same_rows: given.digest == expected.digest,
            result: first_rows(given.result),
            expected: first_rows(expected.result),
            goals: challenge.goals.iter().map(|goal| (goal.clone(), goal.measure.of(&given.usage))).collect(),
        })
    }
}

fn first_rows(mut table: ResultTable) -> ResultTable {
    table.rows.truncate(SHOWN_ROWS);
    table.fillers.clear();
    table
}

fn refusal(message: &str, span: Span) -> Error {
    ErrorCode::BadArguments.because(message).at(span)
}

/// Only the last SELECT is weighed, so nothing before it may do its work or change what is counted.
fn admit(challenge: &Challenge, answer: &str) -> Result<(), Error> {
    let statements = Script::parse(answer).statements;
    for (item, place) in statements.iter().zip(1..) {
        let statement = item.statement.as_ref().map_err(Clone::clone)?;
        match (statement, place == statements.len()) {
            (Statement::Set(settings), _) if settings.iter().any(|it| it.name.name.starts_with("param_")) => {
                return Err(refusal("The challenge sets the parameters.", item.span));
            }
            (Statement::Query(_), true) | (Statement::Set(_), false) => {}
            (Statement::Query(_), false) => return Err(refusal("An answer has only one SELECT.", item.span)),
            (_, false) if is_allowed(statement, &challenge.allowed) => {}
            (_, false) => {
                return Err(refusal("This challenge is about the query, so the tables stay as they are.", item.span));
            }
            (_, true) => return Err(refusal("An answer must end with a SELECT.", item.span)),
        }
    }
    let is_forbidden = |word: &str| {
        // SET would do the same as the clause.
        let word = if word.eq_ignore_ascii_case("SET") { "SETTINGS" } else { word.trim_matches(['`', '"', '\'']) };
        challenge.forbidden.iter().any(|forbidden| forbidden.eq_ignore_ascii_case(word))
    };
    token_spans(answer).into_iter().try_for_each(|span| match span.of(answer) {
        word if is_own_setting(word) => Err(refusal("That setting is Joinscope's own, and no server has it.", span)),
        word if is_forbidden(word) => Err(refusal(&format!("Solve this one without {word}."), span)),
        _ => Ok(()),
    })
}

/// A subquery has settings too, so every word is looked at, as the parser would read it.
fn is_own_setting(word: &str) -> bool {
    let settings = parse_settings(&format!("{word} = 1")).unwrap_or_default();
    settings.iter().any(|setting| setting.name.name.starts_with("joinscope_"))
}

fn is_allowed(statement: &Statement, allowed: &[Addition]) -> bool {
    let addition = |alteration: &Alteration| match alteration {
        Alteration::Add { declaration, .. } => Some(match declaration.definition {
            Definition::Index { .. } => Addition::Index,
            Definition::Projection(_) => Addition::Projection,
        }),
        Alteration::Change { change: Change::Materialize, kind: DerivedKind::Index, .. } => Some(Addition::Index),
        Alteration::Change { change: Change::Materialize, .. } => Some(Addition::Projection),
        _ => None,
    };
    match statement {
        Statement::CreateDictionary(_) => allowed.contains(&Addition::Dictionary),
        Statement::Alter(_, alterations) => {
            alterations.iter().all(|alteration| addition(alteration).is_some_and(|kind| allowed.contains(&kind)))
        }
        _ => false,
    }
}
