//! What a page can show of a plan that has run.

use std::collections::BTreeMap;

use joinscope_sql::Span;
use joinscope_trace::plan::PlanReport;
use joinscope_trace::{JoinStats, Side, Trace, inserted};

use crate::context::Context;
use crate::error::Error;

pub(super) struct Observed {
    pub watchables: BTreeMap<usize, JoinStats>,
    pub plan: Option<PlanReport>,
    pub recorded: Option<(Trace, Vec<(Side, Span)>)>,
}

impl Observed {
    pub fn of(context: &Context, error: Option<&Error>) -> Self {
        let recorded = context.recorder.as_ref().and_then(|recorder| recorder.finish(error));
        Self { watchables: context.tracked(), plan: context.plan_report(), recorded }
    }

    /// A view's watchables come after others of the statement.
    pub fn numbered_from(mut self, first: usize) -> Self {
        let nodes = self.plan.iter_mut().flat_map(|plan| &mut plan.nodes);
        nodes.filter_map(|node| node.watchable.as_mut()).for_each(|ordinal| *ordinal += first);
        Self {
            watchables: inserted(self.watchables.into_iter().map(|(ordinal, stats)| (first + ordinal, stats))),
            ..self
        }
    }

    /// Adds the figures of the statement's views. One plan is shown: that which was recorded, else that of the view which
    /// failed, else the first with something to watch.
    pub fn with_views(mut self, views: BTreeMap<usize, Self>, failed_view: Option<usize>) -> Self {
        for (first, mut view) in views {
            let is_preferred = failed_view == Some(first) || self.watchables.is_empty();
            if view.recorded.is_some() || (self.recorded.is_none() && is_preferred) {
                (self.plan, self.recorded) = (view.plan, view.recorded);
            }
            self.watchables.append(&mut view.watchables);
        }
        self
    }
}
