//! FINAL: the merge that a table's parts have not had yet, done while reading.

use joinscope_sql::Span;

use crate::expr::Expr;
use crate::storage::Merging;

pub(crate) struct FinalMerge {
    /// The sorting key. A filter on these alone can go below the merge.
    pub keys: Vec<Expr>,
    pub merging: Merging,
    /// Whether rows of different partitions are merged.
    pub spans_partitions: bool,
    /// The word FINAL.
    pub span: Span,
}

impl FinalMerge {
    /// What the merge needs, whichever columns the query does.
    pub fn reads(&self) -> impl Iterator<Item = &Expr> {
        self.keys.iter().chain(&self.merging.deciders)
    }
}
