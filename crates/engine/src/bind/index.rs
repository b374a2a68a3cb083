//! The declarations of skip indexes and projections.

use joinscope_sql::ast::Declaration;

use super::Binder;
use crate::error::{Error, Result};
use crate::storage::Table;

impl<'a> Binder<'a> {
    /// Adds to `table.derived`, and leaves the parts as they are.
    pub fn declare(&mut self, _table: &mut Table, declaration: &'a Declaration, _if_not_exists: bool) -> Result<()> {
        Err(Error::unsupported("skip indexes and projections").at(declaration.name.span))
    }
}
