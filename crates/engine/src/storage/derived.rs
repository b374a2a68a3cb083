//! Skip indexes and projections: what a table declares, and what each of its parts has built.

use std::rc::Rc;

use joinscope_sql::ast::{Change, DerivedKind, Ident};

use super::{Part, Table};
use crate::context::Context;
use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Derived {}

#[derive(Clone, Default)]
pub(crate) struct Built {}

impl Table {
    /// Builds all that the table declares, for a part that has just been written or merged.
    pub async fn build_derived(&self, part: &mut Part, _context: &Rc<Context>) -> Result<()> {
        let Derived {} = self.derived;
        part.derived = Built {};
        Ok(())
    }

    pub async fn change_derived(
        &mut self,
        _change: Change,
        _kind: DerivedKind,
        name: &Ident,
        _if_exists: bool,
        _context: &Rc<Context>,
    ) -> Result<()> {
        Err(Error::unsupported("skip indexes and projections").at(name.span))
    }
}
