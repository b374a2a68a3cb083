use super::{Expr, Ident, OrderKey};

/// What follows OVER.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// The named window that it is, or builds on.
    pub base: Option<Ident>,
    pub partition: Vec<Expr>,
    pub order: Vec<OrderKey>,
    pub frame: Option<Frame>,
}

impl Window {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.partition.iter().chain(self.order.iter().map(|key| &key.expr))
    }
}

/// The rows of its partition that a window function sees from one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// RANGE measures by the ORDER BY value, and ROWS by position.
    pub is_range: bool,
    pub start: Bound,
    pub end: Bound,
}

impl Frame {
    /// Whether it is a RANGE with an offset.
    pub fn measures_values(self) -> bool {
        self.is_range
            && [self.start, self.end].iter().any(|bound| matches!(*bound, Bound::Offset(offset) if offset != 0))
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self { is_range: true, start: Bound::First, end: Bound::Offset(0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    First,
    /// Below zero for PRECEDING, and zero for CURRENT ROW.
    Offset(i64),
    Last,
}
