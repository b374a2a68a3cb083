//! What a GROUP BY or a DISTINCT must compute.

use joinscope_sql::Span;

use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::expr::Expr;

pub(crate) struct Aggregation {
    /// Its place among the statement's [`Watchable`](super::Watchable)s, if it is one.
    pub ordinal: Option<usize>,
    pub keys: Vec<(ColumnId, Expr)>,
    pub aggregates: Vec<(ColumnId, Aggregate)>,
    pub is_distinct: bool,
    /// The GROUP BY clause, the word DISTINCT, or failing both the first aggregate.
    pub span: Span,
}

impl Aggregation {
    /// All that it computes from its input.
    pub fn reads(&self) -> impl Iterator<Item = &Expr> {
        let arguments = self.aggregates.iter().flat_map(|(_, each)| each.arguments.iter().chain(&each.condition));
        self.keys.iter().map(|(_, key)| key).chain(arguments)
    }
}
