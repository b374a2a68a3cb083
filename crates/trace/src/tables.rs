//! My tables: pasted DDL and a query go in, and a form and the script that it describes come out.

use serde::{Deserialize, Serialize};

use crate::protocol::{Problem, Values};

/// All that the reader has given. The rest follows from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub ddl: String,
    pub query: String,
    /// What was typed into the form, by [`Field::id`].
    pub answers: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// Why there is no form. Its `Setup` text is the DDL.
    pub problem: Option<Problem>,
    pub fields: Vec<Field>,
    /// A sentence for each way in which the script's tables differ from the pasted ones.
    pub notes: Vec<String>,
    /// Empty while a field has a problem.
    pub script: String,
    /// Measures the figures on the real tables, in columns that are named as the fields' ids.
    pub measuring: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Section {
    Parameters,
    Rows,
    Joins,
    Filters,
    Columns,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub id: String,
    pub section: Section,
    /// The table, key, condition or column that it is about. Fields with the same one share a line.
    pub subject: String,
    pub label: String,
    /// The answer, or else the guess.
    pub value: String,
    /// Empty unless it must be one of these.
    pub choices: Vec<String>,
    pub problem: Option<String>,
}

/// A set-up script that was not run, because its tables would not fit in the tab.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TooLarge {
    /// The script with smaller sizes.
    pub setup: String,
    /// The parameters among those sizes.
    pub params: Values,
    /// What is changed, as in `parents from 100,000,000 to 500,000`.
    pub changes: Vec<String>,
}
