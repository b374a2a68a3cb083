//! What a GROUP BY or a DISTINCT must compute.

use joinscope_sql::Span;
use joinscope_trace::Input;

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
    /// Whether its input comes in one stream, which ClickHouse gives to one thread. That keeps the order of its rows.
    pub has_one_stream: bool,
    /// What a trace calls its input and its key.
    pub input: Input,
    /// Each aggregate as it is written.
    pub calls: Vec<(ColumnId, String)>,
}

impl Aggregation {
    /// All that it computes from its input.
    pub fn reads(&self) -> impl Iterator<Item = &Expr> {
        let arguments = self.aggregates.iter().flat_map(|(_, each)| each.inputs());
        self.keys.iter().map(|(_, key)| key).chain(arguments)
    }
}
