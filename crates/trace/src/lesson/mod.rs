//! A lesson's challenge and its grade. `joinscope check` and the page ask for the same one.

mod goal;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

pub use self::goal::{Amount, Goal, Measure, Relation, Usage};
use crate::protocol::{Problem, ResultTable, Watch};
use crate::units;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    /// The solution on each dataset. An answer takes the place of its query.
    pub datasets: Vec<Watch>,
    pub goals: Vec<Goal>,
    /// Words that an answer may not use.
    pub forbidden: Vec<String>,
    pub allowed: Vec<Addition>,
}

/// What an answer may add to the tables before its SELECT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Addition {
    Dictionary,
    Index,
    Projection,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// One for each dataset, up to the first on which the answer fails.
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Why the answer was refused, or did not finish.
    pub problem: Option<Problem>,
    pub has_same_rows: bool,
    /// The first rows of the answer and of the solution.
    pub result: ResultTable,
    pub expected: ResultTable,
    pub goals: Vec<(Goal, Amount)>,
}

impl Challenge {
    /// The first dataset is the one that the reader sees.
    pub fn shown_with(&self, answer: &str) -> Option<Watch> {
        Some(Watch { query: answer.to_owned(), ..self.datasets.first()?.clone() })
    }
}

impl Trial {
    pub fn passes(&self) -> bool {
        self.fault().is_none()
    }

    fn fault(&self) -> Option<String> {
        if let Some(Problem { error, message, .. }) = &self.problem {
            return Some(format!("{error}: {message}"));
        }
        let (given, expected) = (&self.result, &self.expected);
        if given.columns.len() != expected.columns.len() {
            let columns = units::count_of(given.columns.len() as u64, "column");
            return Some(format!("The result has {columns}, and should have {}.", expected.columns.len()));
        }
        if given.total_rows != expected.total_rows {
            let rows = units::count_of(given.total_rows, "row");
            return Some(format!("The result has {rows}, and should have {}.", units::count(expected.total_rows)));
        }
        if !self.has_same_rows {
            return Some("The result has the right number of rows, but other values.".to_owned());
        }
        let (goal, reached) = self.goals.iter().find(|(goal, reached)| !goal.is_met_by(reached))?;
        let demand =
            if goal.relation == Relation::Unequal { "not be".to_owned() } else { format!("be {}", goal.demand()) };
        Some(format!("The rows are right. {} is {reached}, and should {demand}.", goal.measure.label()))
    }
}

impl Grade {
    pub fn passes(&self) -> bool {
        self.fault().is_none()
    }

    /// Why it does not pass, in a sentence or two.
    pub fn fault(&self) -> Option<String> {
        match &self.trials[..] {
            [] => Some("The challenge has no dataset.".to_owned()),
            [first, ..] if !first.passes() => first.fault(),
            [_, others @ ..] => others.iter().find(|trial| !trial.passes()).map(|trial| match trial {
                Trial { problem: None, has_same_rows: false, .. } => {
                    "That is right for this data, but not for a second dataset with the same tables. The query must \
                     work out its rows from the tables."
                        .to_owned()
                }
                _ => format!(
                    "That passes on this data, but not on a second dataset. {}",
                    trial.fault().unwrap_or_default()
                ),
            }),
        }
    }
}
