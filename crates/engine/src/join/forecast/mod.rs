//! A join at a size that is not run. Every size and every limit here comes from the code that runs joins.

mod census;
mod hash;
mod lookups;
mod merge;
mod sort;
mod table;

use std::rc::Rc;

use joinscope_trace::{Algorithm, JoinStats, Side};

pub(crate) use self::census::{JoinCensus, census_of_keys};
pub(crate) use self::lookups::{forecast_lookups, forecast_set};
pub(crate) use self::sort::{Sorting, sort_spill_bytes};
use super::Join;
use super::limits::JoinLimits;
use crate::context::Context;
use crate::estimate::{Flow, Held, Holding, Keys, Model, Scaled, Work};
use crate::observer::Observer;
use crate::plan::{JoinPlan, key_of};

/// What every part of a join's forecast needs.
struct Forecast<'a> {
    join: Join<'a>,
    step: &'a Scaled<'a>,
    /// Each side as it enters the join: its keys, and the columns that are needed later.
    left: Flow,
    right: Flow,
    keys: Keys,
    output: Flow,
    stats: JoinStats,
}

/// What an algorithm holds, apart from its inputs.
#[derive(Default)]
struct Phases {
    /// The most while it reads the right side.
    build: Held,
    /// While it reads the left side.
    probe: Held,
    /// The most after that.
    later: Held,
}

impl<'a> Join<'a> {
    /// For asking about its rules. It never runs.
    fn idle(plan: &'a JoinPlan, context: &'a Rc<Context>) -> Self {
        Self { plan, context, limits: JoinLimits::new(plan, &plan.settings), observer: Observer::detached() }
    }
}

pub(crate) fn forecast(model: &mut Model, plan: &JoinPlan, step: &Scaled, output: Flow) -> Flow {
    let (context, census) = (model.context.clone(), &step.largest.join);
    let enter = |model: &mut Model, side: Side| {
        let (input, flow) = (plan.input(side), model.walk(&plan.input(side).plan));
        input.computed().for_each(|(_, expr)| model.add_calls(expr, flow.rows, flow.threads));
        match census.side(side) {
            weight if weight.rows == 0 => flow,
            weight => {
                let width = step.width(&|step| step.join.side(side).bytes_and_rows());
                Flow {
                    width,
                    string_share: weight.string_share(),
                    share_saved_in_file: weight.share_saved_in_file(context.profile),
                    ..flow
                }
            }
        }
    };
    let right = match &plan.dictionary {
        Some(_) if plan.algorithm == Algorithm::Direct => Flow::default(),
        _ => model.in_full(|model| enter(model, Side::Right)),
    };
    let keyed_rows = step.count(&|step| step.keys.rows).min(right.rows / right.share_left());
    let keys = step.keys(&|step| &step.keys, keyed_rows).among(right.share_left());
    for (place, filter) in plan.runtime_filters.iter().enumerate() {
        let [tested, found] =
            [0, 1].map(|which| step.count(&|step| step.join.filters.get(place).map_or(0, |each| each[which])));
        model.filters.push((key_of(&**filter), filter.share_passing(keys.keys(), (found / tested.max(1.0)).min(1.0))));
        model.in_full(|model| model.add(Work::FilterRow, right.rows, right.threads));
    }
    let left = enter(model, Side::Left);

    // The rows that its own filters dropped would not have been joined.
    let is_own = |key| plan.runtime_filters.iter().any(|filter| key_of(&**filter) == key);
    let filters = left.filters.iter().chain(&right.filters).copied().filter(|&(key, _)| !is_own(key)).collect();
    let mut output = Flow { filters, threads: left.threads, ..output };
    let most_per_row = if plan.right.keys().is_empty() || plan.has_or() { right.rows } else { keys.heaviest() };
    output.rows = (output.rows * output.share_left()).min(left.rows * most_per_row.max(1.0) + right.rows);
    if census.has_unique_left_keys {
        // Matches can grow as the square of the size in small samples, but only until every right row has one.
        let per_right_row = step.largest.rows as f64 / census.side(Side::Right).rows.max(1) as f64;
        output.rows = output.rows.min(left.rows + right.rows * per_right_row.max(1.0));
    }
    output.block_rows = output.block_rows.min(left.block_rows * output.rows / left.rows.max(1.0)).max(1.0);
    let stats = JoinStats {
        left_rows: left.rows as u64,
        right_rows: right.rows as u64,
        output_rows: output.rows as u64,
        ..JoinStats::new(plan.algorithm)
    };
    let mut forecast = Forecast { join: Join::idle(plan, &context), step, left, right, keys, output, stats };
    let flow = forecast.run(model);
    model.spilled_bytes += forecast.stats.spilled_bytes as f64;
    model.joins.insert(plan.ordinal, forecast.stats);
    flow
}

impl Forecast<'_> {
    fn run(&mut self, model: &mut Model) -> Flow {
        let phases = match self.join.plan.algorithm {
            Algorithm::FullSortingMerge => return self.full_sorting_merge(model),
            Algorithm::PartialMerge => self.partial_merge(model),
            Algorithm::GraceHash => self.grace(model),
            Algorithm::Direct => self.direct(model),
            Algorithm::NestedLoop => self.nested_loop(model),
            Algorithm::Hash | Algorithm::ParallelHash | Algorithm::Auto | Algorithm::Set => self.hash(model),
        };
        let (left, right) = (&self.left, &self.right);
        // The tables of all of a query's joins are built before any left row moves.
        let held = right.kept + phases.probe;
        let blocks = Holding::JoinBlocks.of(self.output.threads * self.output.block_bytes());
        Flow {
            before: model.most(&[
                right.before + left.kept,
                right.during + phases.build + left.kept,
                held + left.before,
            ]),
            during: model.most(&[held + left.during, right.kept + left.kept + phases.later]) + blocks,
            kept: held + left.kept,
            ..self.output.clone()
        }
    }

    /// Puts the output together, from right rows that lie in `right_bytes`.
    fn gather(&self, model: &mut Model, right_bytes: f64, threads: f64) {
        let (plan, rows) = (self.join.plan, self.output.rows);
        let is_key = |id| plan.right.all_keys().any(|key| key.id == id);
        let fetched = plan.right.outputs.iter().filter(|(id, _)| !is_key(*id));
        let (values, strings) = fetched.fold((0.0, 0.0), |(values, strings), (_, data_type)| {
            (values + 1.0, strings + f64::from(data_type.fixed_width().is_none()))
        });
        model.add(Work::Gather, rows * values, threads);
        model.add(Work::GatherString, rows * strings, threads);
        model.add_far_misses(Work::GatherMiss, rows * (values + strings), right_bytes, threads);
        model.add(Work::CopyByte, self.output.bytes(), threads);
        plan.residual.iter().for_each(|residual| model.add_calls(residual, rows, threads));
    }

    fn nested_loop(&mut self, model: &mut Model) -> Phases {
        let (pairs, threads) = (self.left.rows * self.right.rows, self.left.threads);
        model.add(Work::Pair, pairs, threads);
        if let Some(residual) = &self.join.plan.residual {
            model.add_calls(residual, pairs, threads);
            model.caveat("A join with no equality is costed as a nested loop. ClickHouse can have a faster way.");
        }
        model.add(Work::CopyByte, self.output.bytes(), threads);
        (self.stats.comparisons, self.stats.join_bytes) = (pairs as u64, self.right.bytes() as u64);
        let stored = self.right.held_as([Holding::Stored, Holding::StoredStrings], self.right.bytes());
        Phases { build: stored, probe: stored, ..Phases::default() }
    }
}
