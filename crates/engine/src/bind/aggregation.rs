//! GROUP BY and DISTINCT as steps of a plan.

use joinscope_sql::Span;

use super::Binder;
use super::scope::Scope;
use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::expr::Expr;
use crate::plan::{Aggregation, Plan, Watchable, WatchableKind};

impl Binder<'_> {
    /// `scope` names the columns that the keys read.
    pub(super) fn group(
        &mut self,
        input: Plan,
        keys: Vec<(ColumnId, Expr)>,
        aggregates: Vec<(ColumnId, Aggregate)>,
        _scope: &Scope,
        span: Span,
    ) -> Plan {
        let label = if keys.is_empty() { "totals".to_owned() } else { format!("GROUP BY {}", span.of(self.text)) };
        let watchable = Watchable::without_choice(label, WatchableKind::Aggregation, "A GROUP BY is not a join");
        let ordinal = Some(self.watch(Watchable { budget_setting: "max_bytes_before_external_group_by", ..watchable }));
        let aggregation = Aggregation { ordinal, keys, aggregates, is_distinct: false, span };
        Plan::Aggregate { input: Box::new(input), aggregation }
    }

    /// Rows keep the order in which they were first seen.
    pub(super) fn distinct(&mut self, input: Plan, keys: Vec<(ColumnId, Expr)>, _scope: &Scope, span: Span) -> Plan {
        let aggregation = Aggregation { ordinal: None, keys, aggregates: Vec::new(), is_distinct: true, span };
        Plan::Aggregate { input: Box::new(input), aggregation }
    }
}
