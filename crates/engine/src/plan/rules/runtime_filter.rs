//! Once the right side is read its keys are known, and left rows with other keys can be dropped as early as their scan.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::plan::Rule;
use joinscope_trace::{Algorithm, Side, units};

use super::push_down::{Cargo, Condition};
use super::{Planner, is_on};
use crate::error::Result;
use crate::expr::Expr;
use crate::join::{RuntimeFilter, algorithm_for};
use crate::plan::{JoinPlan, Plan};

impl Planner<'_> {
    pub(super) fn add_runtime_filters(&mut self, join: &mut JoinPlan) -> Result<()> {
        if !is_on(Rule::RuntimeFilter, &join.settings) {
            return Ok(());
        }
        let (left, right) = (&join.left.name, &join.right.name);
        if let Some(why) = obstacle(join) {
            self.notes.declined(
                Rule::RuntimeFilter,
                join.span,
                format!("`{left}` is not filtered by `{right}`: {why}."),
            );
            return Ok(());
        }
        let excludes = join.keeps_unmatched(Side::Left);
        let mut conditions = Vec::new();
        for (left_key, right_key) in join.left.keys().iter().zip(join.right.keys()).filter(|(key, _)| !key.null_safe) {
            let filter = RuntimeFilter::new(right_key.id, excludes, &join.settings);
            let among =
                format!("{} {}", if excludes { "not among" } else { "among" }, self.names.text(&right_key.expr));
            conditions.extend(Condition::parts(&filter.test_of(&left_key.expr, &among, join.span)?, join.span));
            join.runtime_filters.push(filter);
            let (key, which) = (self.quote(&left_key.expr), if excludes { "is" } else { "is not" });
            let text = format!("A row whose {key} {which} among the keys of `{right}` is dropped before the join.");
            self.notes.fired(Rule::RuntimeFilter, join.span, text);
        }
        self.push(&mut join.left.plan, conditions, Cargo::RuntimeFilters)?;
        if reaches_an_index(&join.left.plan) {
            join.runtime_filters.iter().for_each(|filter| filter.keep_members());
        }
        Ok(())
    }
}

fn reaches_an_index(plan: &Plan) -> bool {
    let is_indexed = |input: &Plan, part: &Expr| part.is_runtime_filter() && input.has_index_for(&part.columns());
    matches!(plan, Plan::Filter { input, condition, .. } if condition.conjuncts().iter().any(|part| is_indexed(input, part)))
        || plan.inputs().into_iter().any(reaches_an_index)
}

fn obstacle(join: &JoinPlan) -> Option<String> {
    let settings = &join.settings;
    let is_anti = (join.kind, join.strictness) == (JoinKind::Left, Strictness::Anti);
    let reads_right_first =
        ["hash", "parallel_hash", "grace_hash", "default"].iter().any(|name| settings.join_algorithm.0.contains(name));
    let why = match join.left.keys() {
        _ if join.keeps_unmatched(Side::Left) && !is_anti => "its unmatched rows are part of the result",
        _ if join.dictionary.is_some() || algorithm_for(join) == Ok(Algorithm::Direct) => {
            "the right side is looked up, and not read"
        }
        _ if join.is_global => "a GLOBAL join gets no filter",
        _ if !reads_right_first => "only `hash`, `parallel_hash` and `grace_hash` build one",
        _ if join.has_or() => "ON has an OR",
        keys if keys.iter().all(|key| key.null_safe) => "ON has no `=` between the sides",
        _ if let Ok(rows) = join.left.estimate
            && rows <= settings.join_runtime_filter_min_probe_rows =>
        {
            return Some(format!("at an estimated {} it is too small to gain", units::count_of(rows, "row")));
        }
        _ if !is_anti => return None,
        _ if join.residual.is_some() || join.left.has_condition() || join.right.has_condition() => {
            "an ANTI join gets one only if ON is all equalities"
        }
        [key] if RuntimeFilter::is_exact_for(&key.expr.data_type) => return None,
        _ => {
            "ClickHouse has a filter for an ANTI join on such a key, but Joinscope models it only for one number or date"
        }
    };
    Some(why.to_owned())
}
