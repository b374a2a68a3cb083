//! What is read from a table.

use std::rc::Rc;

use joinscope_sql::Span;

use crate::block::ColumnId;
use crate::storage::Table;

pub(crate) struct Scan {
    pub table: Rc<Table>,
    /// Each column with its position in the table.
    pub columns: Vec<(ColumnId, usize)>,
    pub name: String,
    pub span: Span,
}

impl Scan {
    /// Takes an id for each of the table's columns.
    pub fn new(table: Rc<Table>, ids: impl IntoIterator<Item = ColumnId>, name: String, span: Span) -> Self {
        Self { table, columns: ids.into_iter().zip(0..).collect(), name, span }
    }
}
