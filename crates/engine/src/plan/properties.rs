//! What the planner can tell about a node's rows without running it.

use joinscope_sql::ast::JoinKind;

use super::{Plan, Scan};
use crate::block::ColumnId;
use crate::expr::Expr;
use crate::storage::Table;

impl Plan {
    /// The rows in all the sources under this node, before any filter.
    pub fn source_rows(&self) -> u64 {
        match self {
            Self::Scan(Scan { table, .. }) => table.rows(),
            Self::Numbers { count, .. } => *count,
            Self::OneRow => 1,
            _ => self.inputs().iter().fold(0, |rows, input| rows.saturating_add(input.source_rows())),
        }
    }

    /// ClickHouse's row estimate. It has none for `numbers()`, nor for a MergeTree table under a filter that its
    /// primary index cannot use.
    pub fn estimated_rows(&self) -> Option<u64> {
        match self {
            Self::Scan(Scan { table, .. }) => Some(table.rows()),
            Self::Numbers { .. } | Self::Generate(_) | Self::ArrayJoin { .. } | Self::Union(_) => None,
            Self::OneRow => Some(1),
            Self::Filter { input, condition, .. } => {
                let on_key = |part: &Expr| {
                    part.children().iter().filter_map(Expr::as_column).any(|id| input.sorted_table(&[id]).is_some())
                };
                let is_blind = matches!(&**input, Self::Scan(Scan { table, .. }) if table.is_merge_tree)
                    && !condition.conjuncts().iter().any(on_key);
                input.estimated_rows().filter(|_| !is_blind)
            }
            Self::Project { input, .. }
            | Self::Aggregate { input, .. }
            | Self::Sort { input, .. }
            | Self::Window { input, .. }
            | Self::LimitBy { input, .. } => input.estimated_rows(),
            Self::Limit { input, count, .. } => Some(input.estimated_rows().map_or(*count, |rows| rows.min(*count))),
            Self::Join(join) => {
                let (left, right) = (join.left.plan.estimated_rows()?, join.right.plan.estimated_rows()?);
                Some(match join.kind {
                    JoinKind::Inner => left.min(right),
                    JoinKind::Left => left,
                    JoinKind::Right => right,
                    JoinKind::Full => left.max(right),
                    JoinKind::Cross => left.saturating_mul(right),
                })
            }
        }
    }

    /// The table under this node, if each of its parts comes through in the order of `columns`.
    pub fn sorted_table(&self, columns: &[ColumnId]) -> Option<&Table> {
        match self {
            Self::Scan(Scan { table, columns: scanned, .. }) => {
                let position = |id| scanned.iter().find(|(each, _)| each == id).map(|&(_, position)| position);
                let sorted_by = table.sorting_key.iter().map(Expr::as_column).chain(std::iter::repeat(None));
                let is_prefix = columns
                    .iter()
                    .zip(sorted_by)
                    .all(|(id, key)| position(id).is_some_and(|at| key == Some(table.columns[at].id)));
                is_prefix.then_some(table)
            }
            Self::Filter { input, .. } => input.sorted_table(columns),
            Self::Project { input, columns: computed } => {
                let source = |id| computed.iter().find(|(each, _)| each == id)?.1.as_column();
                input.sorted_table(&columns.iter().map(source).collect::<Option<Vec<_>>>()?)
            }
            _ => None,
        }
    }
}
