//! Puts the side with fewer estimated rows on the right, where the table is built.

use joinscope_sql::ast::Strictness;
use joinscope_trace::plan::Rule;
use joinscope_trace::{Algorithm, units};

use super::{Planner, is_on};
use crate::join::algorithm_for;
use crate::plan::{JoinInput, JoinPlan, Unknown};
use crate::settings::Switch;

impl Planner<'_> {
    pub(super) fn swap_sides(&mut self, join: &mut JoinPlan) {
        let is_estimated = is_on(Rule::OrderJoins, &join.settings) && join.asof.is_none() && !join.is_global;
        for input in [&mut join.left, &mut join.right] {
            input.estimate = if is_estimated { input.plan.estimated_rows() } else { Err(Unknown::NotAsked) };
        }
        if !is_on(Rule::SwapSides, &join.settings) {
            return;
        }
        let (left, right) = (&join.left.name, &join.right.name);
        let unknown = |input: &JoinInput, why: Unknown| {
            Err(format!("there is no row estimate for `{}`, since {}", input.name, why.reason()))
        };
        let verdict = match (join.left.estimate, join.right.estimate) {
            _ if let Some(why) = obstacle(join) => Err(why.to_owned()),
            _ if join.settings.query_plan_join_swap_table == Switch::On => Ok("the setting forces a swap".to_owned()),
            (Err(why), _) => unknown(&join.left, why),
            (_, Err(why)) => unknown(&join.right, why),
            (Ok(left_rows), Ok(right_rows)) => {
                let [left_count, right_count] = [left_rows, right_rows].map(|rows| units::count_of(rows, "row"));
                let sizes = format!("`{left}` is estimated at {left_count} and `{right}` at {right_count}");
                if left_rows < right_rows { Ok(sizes) } else { Err(sizes) }
            }
        };
        match verdict {
            Ok(why) => {
                self.notes.fired(
                    Rule::SwapSides,
                    join.span,
                    format!("`{left}` goes to the right side, where the table is built: {why}."),
                );
                join.mirror();
                join.is_swapped = true;
            }
            Err(why) => {
                self.notes.declined(Rule::SwapSides, join.span, format!("`{right}` stays on the right side: {why}."))
            }
        }
    }
}

fn obstacle(join: &JoinPlan) -> Option<&'static str> {
    let may_merge = ["partial_merge", "prefer_partial_merge", "auto"]
        .iter()
        .any(|name| join.settings.join_algorithm.0.contains(name));
    match join.strictness {
        Strictness::Asof => Some("an ASOF join is never swapped"),
        _ if join.is_global => Some("a GLOBAL join is never swapped"),
        _ if join.dictionary.is_some() || algorithm_for(join) == Ok(Algorithm::Direct) => {
            Some("it is looked up by key")
        }
        Strictness::Any if join.settings.join_any_take_last_row => Some("`join_any_take_last_row` is about that side"),
        Strictness::Any | Strictness::Semi | Strictness::Anti if may_merge => {
            Some("`partial_merge` could not run the mirrored join")
        }
        _ => None,
    }
}
