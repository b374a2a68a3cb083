//! Puts estimates for real ClickHouse in the place of what ran here.

use std::rc::Rc;

use joinscope_engine::Host;
use joinscope_trace::compare::{Comparison, Cost, Entry, Scale};
use joinscope_trace::estimate::{Estimate, EstimateQuery, EstimateRequest};
use joinscope_trace::protocol::{Problem, Values, Watch};
use joinscope_trace::{JoinStats, units};

use crate::Workbench;

impl Workbench {
    pub async fn estimate(
        &self,
        watch: &Watch,
        scale: Scale,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<Estimate, Problem> {
        let watch = scale.applied_to(watch);
        let subject = self.subject(&watch, host.clone(), announce).await?;
        let settings = subject.map_or_else(Values::new, |subject| subject.chosen());
        let request = EstimateRequest {
            setup: watch.setup,
            version: watch.version,
            params: watch.params,
            rows: Some(scale.rows),
            queries: vec![EstimateQuery { sql: watch.query, settings }],
        };
        Ok(self.estimator.estimate(&request, host).await.pop().unwrap_or_default())
    }

    pub(super) async fn estimate_at(
        &self,
        scale: Scale,
        comparison: &mut Comparison,
        host: Rc<dyn Host>,
        announce: &dyn Fn(String),
    ) -> Result<(), Problem> {
        for entry in comparison.entries.iter_mut().filter(|entry| !entry.is_refused()) {
            announce(format!("Estimating {}", entry.name));
            let estimate = self.estimate(&entry.watch, scale, host.clone(), announce).await?;
            if estimate.largest_table_rows > 0 {
                (comparison.params, comparison.estimated_rows) =
                    (estimate.params.clone(), Some(estimate.largest_table_rows));
            }
            replace_figures(entry, estimate);
        }
        (comparison.limit_bytes, comparison.is_scaled_down) = (scale.limit_bytes, false);
        comparison.estimated_rows.get_or_insert(scale.rows);
        Ok(())
    }
}

fn replace_figures(entry: &mut Entry, estimate: Estimate) {
    let Estimate { failure, peak_bytes, elapsed_ms, rows_read, bytes_read, spilled_bytes, joins, caveats, .. } =
        estimate;
    let [rows_read, bytes_read, spilled_bytes] =
        [rows_read, bytes_read, spilled_bytes].map(|figure| figure.value as u64);
    // What the small run did may not hold at this size.
    let largest = joins.iter().max_by_key(|join| (join.buckets, join.join_bytes));
    entry.note = largest.map(|join| note(entry, join)).unwrap_or_default();
    entry.cost = Some(Cost { peak_bytes, elapsed_ms, rows_read, bytes_read, spilled_bytes })
        .filter(|_| failure.is_none() || peak_bytes.value > 0.0);
    entry.failure = failure;
    entry.caveats.extend(caveats);
}

fn note(entry: &Entry, join: &JoinStats) -> String {
    let phrases = [
        (Some(join.algorithm) != entry.watch.algorithm).then(|| format!("runs as {}", join.algorithm)),
        (join.right_rows > 0).then(|| format!("about {}", units::count_of(join.right_rows, "right row"))),
        (join.buckets > 1).then(|| format!("in about {}", units::count_of(join.buckets.into(), "bucket"))),
    ];
    phrases.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
