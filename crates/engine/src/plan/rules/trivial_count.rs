//! A MergeTree table knows how many rows it has.

use joinscope_trace::plan::Rule;

use super::{Planner, is_on};
use crate::plan::Plan;

impl Planner<'_> {
    pub(super) fn count_without_reading(&mut self, plan: &mut Plan) {
        let Plan::Aggregate { input, aggregation } = plan else { return };
        let mut input = &mut **input;
        while let Plan::Project { input: below, .. } = input {
            input = below;
        }
        if let Plan::Scan(scan) = input
            && is_on(Rule::TrivialCount, self.settings)
            && aggregation.reads().next().is_none()
            && scan.columns.is_empty()
            && scan.prewhere.is_empty()
        {
            scan.is_only_counted = true;
            self.notes.fired(
                Rule::TrivialCount,
                scan.span,
                format!("The count of `{}` is on record, so no column is read.", scan.name),
            );
        }
    }
}
