//! GROUP BY and DISTINCT as steps of a plan.

use joinscope_sql::Span;
use joinscope_trace::Input;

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
        scope: &Scope,
        span: Span,
    ) -> Plan {
        let written = |span: Span| span.of(self.text).split_whitespace().collect::<Vec<_>>();
        let key = match written(span).get(2..).unwrap_or_default().join(" ") {
            // ALL and positions say nothing on their own.
            key if keys.is_empty() || key.eq_ignore_ascii_case("all") || !key.contains(char::is_alphabetic) => {
                keys.iter().map(|(_, key)| scope.describe(key, self.text)).collect::<Vec<_>>().join(", ")
            }
            key => key,
        };
        let calls: Vec<_> = aggregates.iter().map(|(id, each)| (*id, written(each.span).join(" "))).collect();
        let label = match calls.first() {
            Some((_, call)) if keys.is_empty() => format!("{call} of all rows"),
            _ => format!("GROUP BY {key}"),
        };
        let watchable = Watchable::without_choice(label, WatchableKind::Aggregation, "A GROUP BY is not a join");
        let table = scope.columns.first().and_then(|first| first.tables.last()).map_or("input", String::as_str);
        let name = if scope.joins > 0 { "joined" } else { table };
        let aggregation = Aggregation {
            ordinal: Some(self.watch(Watchable { budget_setting: "max_bytes_before_external_group_by", ..watchable })),
            keys,
            aggregates,
            is_distinct: false,
            span,
            has_one_stream: self.has_one_stream(&input),
            input: Input { name: name.to_owned(), key, columns: Vec::new() },
            calls,
        };
        Plan::Aggregate { input: Box::new(input), aggregation }
    }

    /// Rows keep the order in which they were first seen.
    pub(super) fn distinct(&mut self, input: Plan, keys: Vec<(ColumnId, Expr)>, _scope: &Scope, span: Span) -> Plan {
        let (aggregates, unnamed, calls) = Default::default();
        let aggregation = Aggregation {
            ordinal: None,
            keys,
            aggregates,
            is_distinct: true,
            span,
            has_one_stream: true,
            input: unnamed,
            calls,
        };
        Plan::Aggregate { input: Box::new(input), aggregation }
    }

    fn has_one_stream(&self, plan: &Plan) -> bool {
        match plan {
            Plan::Numbers { span, .. } => !span.of(self.text).contains("_mt"),
            Plan::OneRow | Plan::Sort { .. } | Plan::Limit { .. } | Plan::LimitBy { .. } | Plan::Window { .. } => true,
            Plan::Aggregate { aggregation, .. } => aggregation.has_one_stream,
            _ => matches!(plan.inputs()[..], [only] if self.has_one_stream(only)),
        }
    }
}
