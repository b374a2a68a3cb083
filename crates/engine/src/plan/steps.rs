//! The steps of a SELECT that the planner only has to work around.

use joinscope_sql::Span;

use super::{OrderKey, Schema};
use crate::block::ColumnId;
use crate::expr::Expr;

/// Adds a column for each window function over one window.
pub(crate) struct Window {
    pub partition: Vec<Expr>,
    pub order: Vec<OrderKey>,
    /// Of the first call.
    pub span: Span,
}

impl Window {
    pub fn reads(&self) -> impl Iterator<Item = &Expr> {
        self.partition.iter().chain(self.order.iter().map(|key| &key.expr))
    }

    pub fn adds(&self) -> Schema {
        Vec::new()
    }
}

/// Keeps some rows of each value of `keys`.
pub(crate) struct LimitBy {
    pub keys: Vec<Expr>,
    pub offset: u64,
    pub count: u64,
    pub span: Span,
}

/// Repeats each row once for each element of its arrays, and adds the elements as columns.
pub(crate) struct ArrayJoin {
    pub arrays: Vec<(ColumnId, Expr)>,
    pub span: Span,
}

impl ArrayJoin {
    pub fn adds(&self) -> Schema {
        Vec::new()
    }
}

/// `generateRandom`, which has no end.
pub(crate) struct Generator {
    pub columns: Schema,
    pub span: Span,
}
