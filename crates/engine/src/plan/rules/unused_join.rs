//! Drops an outer join whose other side nothing reads, if it is sure to return each row once.

use std::collections::BTreeSet;

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::Side;
use joinscope_trace::plan::Rule;

use super::{Planner, is_on};
use crate::block::ColumnId;
use crate::plan::{JoinPlan, Plan, other};

impl Planner<'_> {
    pub(super) fn remove_unused_join(&mut self, plan: &mut Plan, needed: &BTreeSet<ColumnId>) {
        while let Plan::Join(join) = plan
            && let Some(kept) = self.side_to_keep(join, needed)
        {
            *plan = std::mem::take(&mut join.input_mut(kept).plan);
        }
    }

    fn side_to_keep(&mut self, join: &JoinPlan, needed: &BTreeSet<ColumnId>) -> Option<Side> {
        let kept = if join.kind == JoinKind::Right { Side::Right } else { Side::Left };
        let unread = join.input(other(kept));
        let is_a_filter = !matches!(join.kind, JoinKind::Left | JoinKind::Right)
            || matches!(join.strictness, Strictness::Semi | Strictness::Anti);
        if !is_on(Rule::RemoveUnusedJoin, &join.settings)
            || is_a_filter
            || unread.outputs.iter().any(|(id, _)| needed.contains(id))
        {
            return None;
        }
        let keys: Vec<_> =
            unread.keys().iter().filter(|_| !join.has_or()).filter_map(|key| key.expr.as_column()).collect();
        let obstacle = match join.strictness {
            _ if join.dictionary.is_some() => Some("a join with a dictionary always runs"),
            Strictness::Asof => Some("an ASOF join always runs"),
            Strictness::Any => None,
            _ if unread.plan.is_unique_on(&keys) => None,
            _ => Some("a key could repeat there and multiply rows. A sorting key is no proof that it does not"),
        };
        let name = &unread.name;
        if let Some(obstacle) = obstacle {
            self.notes.declined(
                Rule::RemoveUnusedJoin,
                unread.span,
                format!("No column of `{name}` is used after the join, but {obstacle}."),
            );
            return None;
        }
        let text = format!(
            "No column of `{name}` is used after the join, and it matches each row at most once, so the join is gone."
        );
        self.notes.fired(Rule::RemoveUnusedJoin, unread.span, text);
        Some(kept)
    }
}
