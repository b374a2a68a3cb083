//! An outer join need not make unmatched rows that a filter above it is sure to drop.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::plan::Rule;
use joinscope_trace::{Algorithm, Side};

use super::push_down::Condition;
use super::{Planner, is_on};
use crate::column::Column;
use crate::error::Result;
use crate::expr::{Body, Expr, ExprKind};
use crate::join::algorithm_for;
use crate::plan::{JoinPlan, SIDES, other};

impl Planner<'_> {
    pub(super) fn tighten_outer_join(&mut self, join: &mut JoinPlan, conditions: &[Condition]) -> Result<()> {
        let rule = match join.strictness {
            Strictness::All => Rule::OuterToInner,
            Strictness::Any if join.kind != JoinKind::Full => Rule::AnyToSemi,
            _ => return Ok(()),
        };
        if !is_on(rule, &join.settings) {
            return Ok(());
        }
        let mut rejected = Vec::new();
        for filled in SIDES.into_iter().filter(|&filled| join.keeps_unmatched(other(filled))) {
            rejected
                .extend(self.rejecting_filler(join, filled, conditions, rule)?.map(|condition| (filled, condition)));
        }
        let (kind, condition) = match (join.kind, rejected.as_slice()) {
            (_, []) => return Ok(()),
            (JoinKind::Full, [(Side::Left, condition)]) => (JoinKind::Left, condition),
            (JoinKind::Full, [(Side::Right, condition)]) => (JoinKind::Right, condition),
            (_, [(_, condition), ..]) => (JoinKind::Inner, condition),
        };
        let (quoted, written) = (self.quote(&condition.expr), join.kind_text());
        if let Some(why) = obstacle(join, kind) {
            self.notes.declined(rule, condition.span, format!("{quoted} drops unmatched rows, but {why}."));
            return Ok(());
        }
        match rule {
            Rule::AnyToSemi => join.strictness = Strictness::Semi,
            _ => join.kind = kind,
        }
        let text = format!(
            "{quoted} drops the rows with filler values anyway, so the {written} join runs as {}.",
            join.kind_text()
        );
        self.notes.fired(rule, condition.span, text);
        Ok(())
    }

    /// A condition that no row passes once the side `filled` has its defaults or NULLs.
    fn rejecting_filler<'c>(
        &mut self,
        join: &JoinPlan,
        filled: Side,
        conditions: &'c [Condition],
        rule: Rule,
    ) -> Result<Option<&'c Condition>> {
        let input = join.input(filled);
        let filler: Vec<_> =
            input.outputs.iter().map(|(id, data_type)| (*id, Expr::constant(Column::defaults(data_type, 1)))).collect();
        let about_side =
            || conditions.iter().filter(|each| each.expr.columns().into_iter().any(|id| input.returns(id)));
        for condition in about_side() {
            if is_never_true(&condition.in_terms_of(&filler)?.expr) {
                return Ok(Some(condition));
            }
        }
        for condition in about_side() {
            let (quoted, name) = (self.quote(&condition.expr), &input.name);
            let text = match condition.expr.is_deferred() {
                true => format!("{quoted} depends on a subquery, so it is not known whether unmatched rows pass."),
                false => format!("An unmatched row, with the filler values for `{name}`, can pass {quoted}."),
            };
            self.notes.declined(rule, condition.span, text);
        }
        Ok(None)
    }
}

fn obstacle(join: &JoinPlan, kind: JoinKind) -> Option<String> {
    let version = join.settings.profile.version;
    match algorithm_for(join) {
        Ok(Algorithm::FullSortingMerge) if join.strictness == Strictness::Any => {
            Some("`full_sorting_merge` has no SEMI join".to_owned())
        }
        _ if join.settings.profile.rewrites_joins_first => {
            join.dictionary.as_ref().map(|_| "a join with a dictionary keeps its kind".to_owned())
        }
        _ if join.settings.join_use_nulls => {
            Some(format!("ClickHouse {version} converts no join under `join_use_nulls`"))
        }
        _ if kind != JoinKind::Inner => Some(format!("ClickHouse {version} turns a FULL join only into an INNER one")),
        Ok(Algorithm::Hash | Algorithm::FullSortingMerge) => None,
        _ => Some(format!("ClickHouse {version} converts only `hash` and `full_sorting_merge` joins")),
    }
}

fn is_never_true(condition: &Expr) -> bool {
    match (condition.as_constant(), condition.as_call("and"), condition.as_call("or")) {
        (Some(value), ..) => !value.truths().value(0),
        (_, Some(parts), _) => parts.iter().any(is_never_true),
        (.., Some(parts)) => parts.iter().all(is_never_true),
        _ => is_null(condition),
    }
}

fn is_null(expr: &Expr) -> bool {
    match &*expr.kind {
        ExprKind::Constant(value) => value.is_null(0),
        ExprKind::Call(call) => matches!(call.body, Body::Strict(_)) && call.arguments.iter().any(is_null),
        _ => false,
    }
}
