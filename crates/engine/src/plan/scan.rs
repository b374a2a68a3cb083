//! What is read from a table.

use std::collections::BTreeSet;
use std::rc::Rc;

use joinscope_sql::Span;

use super::Schema;
use super::index::Allowed;
use crate::block::ColumnId;
use crate::expr::Expr;
use crate::profile::Profile;
use crate::storage::Table;

#[derive(Clone)]
pub(crate) struct Scan {
    pub table: Rc<Table>,
    /// Each column that is read, with its position in the table.
    pub columns: Vec<(ColumnId, usize)>,
    /// Tested in this order. The columns of each are read only where those before it have left rows.
    pub prewhere: Vec<Expr>,
    /// All that is known to hold for the rows that are wanted, by which an index can leave out granules.
    pub filter: Vec<Expr>,
    pub allowed: Allowed,
    /// The columns that only PREWHERE needs.
    pub dropped: BTreeSet<ColumnId>,
    /// Whether only the number of rows is wanted, which is known without reading.
    pub is_only_counted: bool,
    pub is_dictionary: bool,
    pub is_final: bool,
    /// Whether `table` is made of the parts of a projection.
    pub is_projection: bool,
    pub name: String,
    pub span: Span,
}

impl Scan {
    /// Takes an id for each of the table's columns.
    pub fn new(table: Rc<Table>, ids: impl IntoIterator<Item = ColumnId>, name: String, span: Span) -> Self {
        let (columns, prewhere, dropped) = (ids.into_iter().zip(0..).collect(), Vec::new(), BTreeSet::new());
        Self {
            table,
            columns,
            prewhere,
            filter: Vec::new(),
            allowed: Allowed::default(),
            dropped,
            is_only_counted: false,
            is_dictionary: false,
            is_final: false,
            is_projection: false,
            name,
            span,
        }
    }

    pub fn schema(&self) -> Schema {
        let returned = self.columns.iter().filter(|(id, _)| !self.dropped.contains(id));
        returned.map(|&(id, position)| (id, self.table.columns[position].data_type.clone())).collect()
    }

    pub fn takes_prewhere(&self, profile: &Profile) -> bool {
        self.table.is_merge_tree || (profile.has_prewhere_in_memory && !self.is_dictionary)
    }

    pub(super) fn keep_only(&mut self, needed: &BTreeSet<ColumnId>) {
        self.dropped = self.prewhere.iter().flat_map(Expr::columns).filter(|id| !needed.contains(id)).collect();
        self.columns.retain(|(id, _)| needed.contains(id) || self.dropped.contains(id));
    }

    /// Of the columns that are `wanted`, in all parts.
    pub fn stored_bytes(&self, wanted: impl Fn(ColumnId) -> bool) -> u64 {
        let positions = self.columns.iter().filter(|(id, _)| wanted(*id)).map(|&(_, position)| position);
        positions.flat_map(|position| self.table.parts.iter().map(move |part| part.column_bytes[position])).sum()
    }
}
