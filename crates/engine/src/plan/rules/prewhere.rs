//! Makes a filter on a table part of its scan, which then reads the other columns only where rows are left.

use joinscope_trace::SortFew;
use joinscope_trace::plan::Rule;

use super::push_down::{Condition, add_filter};
use super::{Planner, is_on};
use crate::error::Result;
use crate::expr::{Expr, ExprKind};
use crate::plan::{Plan, Scan, span_of};

impl Planner<'_> {
    pub(super) fn move_to_prewhere(&mut self, plan: &mut Plan) -> Result<()> {
        let Plan::Filter { input, condition, dropped, span } = plan else { return Ok(()) };
        let Plan::Scan(scan) = &mut **input else { return Ok(()) };
        if !is_on(Rule::Prewhere, self.settings) || !scan.takes_prewhere(self.settings.profile) {
            return Ok(());
        }
        let (mut moving, mut staying) = (Vec::new(), Vec::new());
        for condition in Condition::parts(condition, *span) {
            let (quoted, columns, span) = (self.quote(&condition.expr), condition.expr.columns(), condition.span);
            let obstacle = match () {
                () if !scan.prewhere.is_empty() => Some("another clause is the PREWHERE already"),
                () if columns.is_empty() || condition.expr.is_volatile() => Some("it is about no column"),
                () if columns.len() == scan.columns.len() => {
                    Some("it needs every column that is read, so nothing could be skipped")
                }
                () => None,
            };
            if let Some(why) = obstacle {
                self.notes.declined(Rule::Prewhere, span, format!("{quoted} is tested after the read: {why}."));
                staying.push(condition);
            } else {
                moving.push(condition.expr);
            }
        }
        if moving.is_empty() {
            return Ok(());
        }
        moving.sort_few_by_key(|condition| rank(condition, scan));
        let tests: Vec<_> = moving.iter().map(|condition| self.quote(condition)).collect();
        let text = format!(
            "The scan tests {} first, and reads the rest of `{}` only in granules where rows are left.",
            tests.join(" and then "),
            scan.name
        );
        self.notes.fired(Rule::Prewhere, span_of(&moving[0]).unwrap_or(*span), text);
        scan.prewhere = moving;
        let dropped_above = std::mem::take(dropped);
        let still_read = staying.iter().flat_map(|condition| condition.expr.columns()).collect();
        scan.dropped = &dropped_above - &still_read;
        *plan = std::mem::take(input);
        add_filter(plan, staying)?;
        if let Plan::Filter { dropped, .. } = plan {
            *dropped = dropped_above;
        }
        Ok(())
    }
}

/// Equalities go first, and then what reads the fewest bytes. A condition that could fail keeps its place after those
/// that may be there to guard it.
fn rank(condition: &Expr, scan: &Scan) -> (u8, u64) {
    let bytes = || scan.stored_bytes(|id| condition.columns().contains(&id));
    match &*condition.kind {
        _ if !cannot_fail(condition) => (2, 0),
        ExprKind::Call(call) if &*call.name == "equals" => (0, bytes()),
        _ => (1, bytes()),
    }
}

fn cannot_fail(condition: &Expr) -> bool {
    const TESTS: &[&str] = &[
        "equals",
        "notEquals",
        "less",
        "lessOrEquals",
        "greater",
        "greaterOrEquals",
        "isNull",
        "isNotNull",
        "and",
        "or",
        "not",
    ];
    let is_test = TESTS.iter().any(|name| condition.as_call(name).is_some()) || condition.as_membership().is_some();
    condition.children().is_empty() || (is_test && condition.children().iter().all(cannot_fail))
}
