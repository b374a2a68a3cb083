//! What the planner asks about a condition.

use std::ops::Range;

use joinscope_sql::Span;

use crate::expr::{Body, Call, Expr, ExprKind, Membership};

impl Expr {
    /// The set, if this is an IN or the test of a runtime filter.
    pub fn as_membership(&self) -> Option<&dyn Membership> {
        match &*self.kind {
            ExprKind::Call(Call { body: Body::Member(set), .. }) => Some(&**set),
            _ => None,
        }
    }

    pub fn is_runtime_filter(&self) -> bool {
        self.has_part(&|part| part.as_membership().is_some_and(Membership::is_runtime_filter))
    }

    /// Whether it has an IN with a subquery.
    pub(super) fn waits_for_set(&self) -> bool {
        self.has_part(&|part| matches!(&*part.kind, ExprKind::Call(Call { body: Body::Member(_), deferred: true, .. })))
    }

    fn has_part(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.has_part(test))
    }
}

/// Where a call was written. A column, a constant and what the planner made up have no place.
pub(super) fn span_of(expr: &Expr) -> Option<Span> {
    match &*expr.kind {
        ExprKind::Call(call) => range_of(call.span).map(|_| call.span),
        _ => None,
    }
}

pub(super) fn range_of(span: Span) -> Option<Range<usize>> {
    Some(span.start..span.end).filter(|range| !range.is_empty())
}
