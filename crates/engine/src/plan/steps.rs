//! The steps of a SELECT that the planner only has to work around.

use std::collections::BTreeSet;

use joinscope_sql::Span;
use joinscope_sql::ast::Frame;

use super::{OrderKey, Schema};
use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::column::Column;
use crate::expr::Expr;
use crate::expr::random::Lengths;
use crate::types::DataType;

/// Adds a column for each window function over one window.
pub(crate) struct Window {
    pub partition: Vec<Expr>,
    pub order: Vec<OrderKey>,
    pub functions: Vec<(ColumnId, WindowFunction)>,
    /// Of the first call.
    pub span: Span,
}

pub(crate) struct WindowFunction {
    pub kind: WindowKind,
    pub frame: Frame,
    pub data_type: DataType,
}

pub(crate) enum WindowKind {
    Ranking(Ranking),
    /// `operands` are a value, how many steps away its row is, and a default for when that is outside the frame.
    OtherRow {
        operands: [Expr; 3],
        step: i8,
        from_frame_start: bool,
    },
    Aggregate(Aggregate),
}

/// A function of a row's place in its partition alone.
#[derive(Clone, Copy)]
pub(crate) enum Ranking {
    RowNumber,
    Rank,
    Dense,
    Percent,
    Cumulative,
    Tile(u64),
}

impl Window {
    pub fn reads(&self) -> impl Iterator<Item = &Expr> {
        let operands = self.functions.iter().flat_map(|(_, function)| match &function.kind {
            WindowKind::Ranking(_) => Vec::new(),
            WindowKind::OtherRow { operands, .. } => operands.iter().collect(),
            WindowKind::Aggregate(aggregate) => aggregate.arguments.iter().chain(&aggregate.condition).collect(),
        });
        self.partition.iter().chain(self.order.iter().map(|key| &key.expr)).chain(operands)
    }

    pub fn reads_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let operands = self.functions.iter_mut().flat_map(|(_, function)| match &mut function.kind {
            WindowKind::Ranking(_) => Vec::new(),
            WindowKind::OtherRow { operands, .. } => operands.iter_mut().collect(),
            WindowKind::Aggregate(aggregate) => {
                aggregate.arguments.iter_mut().chain(&mut aggregate.condition).collect()
            }
        });
        self.partition.iter_mut().chain(self.order.iter_mut().map(|key| &mut key.expr)).chain(operands)
    }

    pub fn adds(&self) -> Schema {
        self.functions.iter().map(|(id, function)| (*id, function.data_type.clone())).collect()
    }

    pub fn sorts_like(&self, other: &Self) -> bool {
        fn parts(key: &OrderKey) -> (&Expr, bool, bool) {
            (&key.expr, key.descending, key.nulls_first)
        }
        self.partition == other.partition && self.order.iter().map(parts).eq(other.order.iter().map(parts))
    }

    /// Whether it is `row_number() OVER ()`, which holds no rows back.
    pub fn only_numbers_rows(&self) -> bool {
        let is_row_number =
            |function: &WindowFunction| matches!(function.kind, WindowKind::Ranking(Ranking::RowNumber));
        self.partition.is_empty() && self.order.is_empty() && self.functions.iter().all(|(_, each)| is_row_number(each))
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
    /// Whether a row with empty arrays stays, with default elements.
    pub is_left: bool,
    /// The columns that only `arrays` need.
    pub dropped: BTreeSet<ColumnId>,
    pub span: Span,
}

impl ArrayJoin {
    pub fn new(arrays: Vec<(ColumnId, Expr)>, is_left: bool, span: Span) -> Self {
        Self { arrays, is_left, dropped: BTreeSet::new(), span }
    }

    pub fn adds(&self) -> Schema {
        let elements = self.arrays.iter().filter_map(|(id, array)| match &array.data_type {
            DataType::Array(element) => Some((*id, (**element).clone())),
            _ => None,
        });
        elements.collect()
    }
}

/// A table function that makes up its rows.
pub(crate) struct Generator {
    pub name: &'static str,
    pub columns: Schema,
    /// `None` if it has no end.
    pub rows: Option<u64>,
    pub source: Generated,
    pub span: Span,
}

pub(crate) enum Generated {
    Random { seed: u64, lengths: Lengths },
    Values(Vec<(ColumnId, Column)>),
}
