//! Each kind of step at the full size. Joins and GROUP BY have their forecasts beside their rules.

use super::costs::{Holding, Work};
use super::flow::Flow;
use super::model::Model;
use crate::exec;
use crate::join::{self, Sorting};
use crate::plan::{Plan, key_of};

/// A step that had fewer rows in the largest sample may have been lucky.
const FEW_ROWS: u64 = 20;
/// LIMIT BY counts in a table of 128-bit digests, which is between a quarter and a half full.
const LIMIT_BY_BYTES_PER_KEY: f64 = 3.0 * 24.0;

impl Model<'_> {
    pub fn walk(&mut self, plan: &Plan) -> Flow {
        let step = self.step(key_of(plan));
        let rows = step.count(&|step| step.rows);
        let own = Flow {
            rows,
            width: step.width(&|step| step.weight.bytes_and_rows()),
            string_share: step.largest.weight.string_share(),
            share_saved_in_file: step.largest.weight.share_saved_in_file(self.settings.profile),
            block_rows: self.settings.block_rows() as f64,
            threads: 1.0,
            ..Flow::default()
        };
        let selects = matches!(plan, Plan::Scan(_) | Plan::Filter { .. } | Plan::Join(_));
        if selects
            && self.extrapolates()
            && step.largest.rows < FEW_ROWS
            && (step.largest.rows == 0 || rows > step.largest.rows as f64)
        {
            self.caveat("A step has few rows or none at the sizes that were run, so what follows it may be far off.");
        }
        let flow = match plan {
            Plan::Scan(scan) => self.scan(scan, &step, own),
            Plan::Join(join) => join::forecast(self, join, &step, own),
            Plan::Aggregate { input, aggregation } => exec::forecast_groups(self, aggregation, input, &step, own),
            Plan::Limit { input, offset, count, .. } => self.limit(input, *offset as f64, *count as f64, own),
            Plan::Sort { input, limit, .. } => self.sort(plan, input, *limit, own),
            Plan::Union(inputs) => self.union(inputs, own),
            _ => match plan.inputs()[..] {
                [input] => self.transform(plan, input, own),
                _ => self.source(own),
            },
        };
        // A sample with no rows has no widths.
        let fixed_width = || plan.schema().iter().map(|(_, each)| each.fixed_width().unwrap_or(16) as f64).sum();
        Flow { width: if step.largest.rows == 0 { fixed_width() } else { flow.width }, ..flow }
    }

    fn source(&mut self, own: Flow) -> Flow {
        self.rows_read += own.rows * self.share_run;
        self.bytes_read += own.bytes() * self.share_run;
        self.add(Work::CopyByte, own.bytes(), 1.0);
        Flow { during: Holding::ReadBlocks.of(own.block_bytes()), ..own }
    }

    /// A step with one input, whose blocks pass through it.
    fn transform(&mut self, plan: &Plan, input: &Plan, own: Flow) -> Flow {
        let mut flow = match plan {
            Plan::Window { step, .. } if !step.only_numbers_rows() => self.sort(plan, input, None, own.clone()),
            _ => self.walk(input),
        };
        let (rows, threads) = (flow.rows, flow.threads);
        plan.exprs().into_iter().for_each(|expr| self.add_calls(expr, rows, threads));
        match plan {
            Plan::Filter { condition, .. } => {
                let filters = self.filters_in(condition);
                self.add(Work::FilterRow, rows * filters.len() as f64, threads);
                flow.filters.extend(filters);
            }
            Plan::Final { .. } => {
                self.add(Work::FinalRow, rows, threads);
                flow.during = flow.during + flow.held_in_order();
            }
            Plan::Window { step, .. } => self.add(Work::WindowRow, rows * step.functions.len() as f64, threads),
            Plan::LimitBy { step, .. } => {
                let bytes = own.rows / step.count.max(1) as f64 * LIMIT_BY_BYTES_PER_KEY;
                self.add(Work::GroupWideKey, rows, 1.0);
                self.add_misses([Work::GroupMiss, Work::GroupFarMiss], rows, bytes, 1.0);
                flow.during = flow.during + Holding::Groups.of(bytes);
                self.caveat("The memory of LIMIT BY is a rough figure.");
            }
            _ => {}
        }
        let rows_out = match plan {
            Plan::Project { .. } | Plan::Window { .. } => rows,
            Plan::ArrayJoin { .. } => own.rows * flow.share_left(),
            _ => rows.min(own.rows * flow.share_left()),
        };
        if rows_out != rows {
            self.add(Work::CopyByte, rows_out * own.width, threads);
        }
        let block_rows = flow.block_rows * rows_out / rows.max(1.0);
        Flow {
            rows: rows_out,
            width: own.width,
            string_share: own.string_share,
            share_saved_in_file: own.share_saved_in_file,
            block_rows,
            ..flow
        }
    }

    fn limit(&mut self, input: &Plan, offset: f64, count: f64, own: Flow) -> Flow {
        let (share_run, offered) = (self.share_run, self.step(key_of(input)).count(&|step| step.rows));
        let read = self.step(key_of(input)).largest.rows as f64;
        // Each thread has a block under way when the limit is reached.
        let overshoot = own.block_rows * self.threads() * (read / input.source_rows().max(1) as f64).min(1.0);
        self.share_run *= ((offset + count + overshoot) / offered.max(1.0)).min(1.0);
        let flow = self.walk(input);
        self.share_run = share_run;
        Flow { rows: (flow.rows - offset).clamp(0.0, count), ..flow }
    }

    /// `plan` is the step that needs the order.
    fn sort(&mut self, plan: &Plan, input: &Plan, limit: Option<u64>, own: Flow) -> Flow {
        let flow = self.in_full(|model| model.walk(input));
        let keys = plan.exprs();
        let first_key: Option<Vec<_>> = keys.iter().take(1).map(|key| key.as_column()).collect();
        if first_key.is_some_and(|key| input.sorted_table(&key).is_some()) {
            self.caveat("ClickHouse may read this table in key order, and then needs no sort.");
        }
        let has_strings = keys.iter().any(|key| key.data_type.fixed_width().is_none());
        if let Some(limit) = limit.map(|limit| limit as f64).filter(|&limit| limit < flow.block_rows.min(flow.rows)) {
            // Most rows are only compared with the last one that is wanted.
            self.in_full(|model| {
                model.add(if has_strings { Work::StringCall } else { Work::Call }, flow.rows, flow.threads)
            });
            let before = self.most(&[flow.before, flow.during]);
            return Flow { rows: limit, before, during: flow.kept, threads: 1.0, block_rows: own.block_rows, ..flow };
        }
        let sorting = Sorting { has_strings, spill_bytes: join::sort_spill_bytes(self.settings) };
        let sorted = sorting.forecast(self, flow);
        Flow { rows: sorted.rows.min(limit.map_or(f64::MAX, |limit| limit as f64)), ..sorted }
    }

    /// The inputs run side by side.
    fn union(&mut self, inputs: &[Plan], own: Flow) -> Flow {
        inputs.iter().fold(Flow { rows: 0.0, threads: 0.0, ..own }, |all, input| {
            let flow = self.walk(input);
            Flow {
                rows: all.rows + flow.rows,
                threads: (all.threads + flow.threads).min(self.threads()),
                before: all.before + self.most(&[flow.before, flow.during]),
                during: all.during + flow.during,
                kept: all.kept + flow.kept,
                ..all
            }
        })
    }
}
