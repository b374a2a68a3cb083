//! The text of EXPLAIN.

use joinscope_sql::ast::Setting;

use super::QueryPlan;
use crate::error::{Error, Result};

/// The lines of `EXPLAIN options query`.
pub(crate) fn explain(_query: &QueryPlan, _options: &[Setting]) -> Result<Vec<String>> {
    Err(Error::unsupported("EXPLAIN"))
}
