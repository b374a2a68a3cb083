//! What the planner can tell about a node's rows without running it.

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
            Self::Generate(generator) => generator.rows.unwrap_or(u64::MAX),
            Self::OneRow => 1,
            Self::Limit { input, offset, count, .. } => match input.source_rows() {
                u64::MAX => offset.saturating_add(*count),
                rows => rows,
            },
            _ => self.inputs().iter().fold(0, |rows, input| rows.saturating_add(input.source_rows())),
        }
    }

    /// Whether no two rows can be equal in all of `columns`.
    pub fn is_unique_on(&self, columns: &[ColumnId]) -> bool {
        match self {
            Self::Aggregate { aggregation, .. } => aggregation.keys.iter().all(|(id, _)| columns.contains(id)),
            Self::LimitBy { step, .. } => {
                step.count == 1 && step.keys.iter().all(|key| key.as_column().is_some_and(|id| columns.contains(&id)))
            }
            Self::Project { input, columns: computed } => {
                let sources =
                    computed.iter().filter(|(id, _)| columns.contains(id)).filter_map(|(_, expr)| expr.as_column());
                input.is_unique_on(&sources.collect::<Vec<_>>())
            }
            Self::Filter { input, .. } | Self::Sort { input, .. } | Self::Limit { input, .. } => {
                input.is_unique_on(columns)
            }
            _ => false,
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
