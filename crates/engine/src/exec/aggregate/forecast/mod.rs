//! GROUP BY and DISTINCT at a size that is not run, weighed by the rules of the lanes that run them.

mod census;
mod lane_size;

use joinscope_trace::groups::KeyMethod;

pub(crate) use self::census::GroupCensus;
use self::lane_size::{LaneSize, MIN_LUMP_ROWS};
use super::method::Method;
use super::set_aside::{bytes_of_rows, bytes_with_spare};
use super::{MAX_LANES, MAX_PARTS, spill_limit};
use crate::aggregates::Keeping;
use crate::estimate::{Flow, Holding, KeyCensus, Keys, Model, Scaled, Work, first_share};
use crate::plan::{Aggregation, Plan};
use crate::settings::Settings;
use crate::spill::file_buffer_bytes;
use crate::types::DataType;

const LARGE_STATE_BYTES: f64 = 32e6;

struct State {
    keeping: Keeping,
    pairs: Keys,
    /// How the sample's values were spread over its groups.
    spread: Keys,
    share_of_groups: f64,
    node_bytes: f64,
}

struct Forecast {
    method: Method,
    keys: Keys,
    states: Vec<State>,
    lanes: f64,
}

fn method_of(plan: &Aggregation, settings: &Settings) -> Method {
    if plan.is_distinct { Method::of_keys(&plan.keys) } else { Method::of_groups(plan, settings) }
}

pub(crate) fn forecast_groups(model: &mut Model, plan: &Aggregation, input: &Plan, step: &Scaled, own: Flow) -> Flow {
    let flow = if plan.is_distinct { model.walk(input) } else { model.in_full(|model| model.walk(input)) };
    let (census, rows, share_left) = (step.largest, flow.rows, flow.share_left());
    let mut keys = step.keys(&|step| &step.keys, rows / share_left).part(share_left);
    if plan.keys.is_empty() {
        keys = KeyCensus::of_numbers(&[0], 1).as_sampled().reshaped(1.0, rows.max(1.0));
    }
    let keepings = plan.aggregates.iter().filter_map(|(_, each)| each.keeping()).zip(&census.groups.states);
    let states = keepings.enumerate().map(|(place, (keeping, state))| State {
        keeping,
        pairs: step.keys(
            &|step| &step.groups.states[place].pairs,
            rows * state.pairs.rows as f64 / census.keys.rows.max(1) as f64,
        ),
        spread: state.kept.as_sampled(),
        share_of_groups: state.kept.keys as f64 / census.keys.keys.max(1) as f64,
        node_bytes: step.width(&|step| (step.groups.states[place].node_bytes, step.groups.states[place].pairs.rows)),
    });
    let lanes = if plan.has_one_stream && !plan.is_distinct { 1.0 } else { flow.threads.min(MAX_LANES as f64) };
    let forecast = Forecast { method: method_of(plan, model.settings), states: states.collect(), keys, lanes };
    let output = Flow { rows: forecast.keys.keys(), filters: flow.filters.clone(), kept: flow.kept, ..own };
    if plan.is_distinct {
        return forecast.distinct(model, plan, flow, output);
    }
    let row_bytes = step.width(&|step| (bytes_of_rows(step.keys.rows, step.groups.value_bytes), step.keys.rows));
    model.in_full(|model| forecast.group_by(model, plan, flow, output, row_bytes))
}

impl Forecast {
    fn look_up(&self, model: &mut Model, plan: &Aggregation, rows: f64, table: LaneSize, threads: f64) {
        if !plan.keys.is_empty() {
            let is_word = self.method.cell_bytes <= 16 && self.method.kind != KeyMethod::Text;
            let is_coded = plan.keys.iter().all(|(_, key)| matches!(key.data_type, DataType::LowCardinality(_)));
            let work = match self.method.kind {
                _ if is_word || is_coded => Work::GroupRow,
                KeyMethod::Serialized => Work::GroupSerializedKey,
                _ => Work::GroupWideKey,
            };
            model.add(work, rows, threads);
            let warm_bytes = table.cell_bytes.min(64.0 * table.groups) + table.arena_bytes;
            let scattered = rows / self.keys.run_rows.max(1.0);
            model.add_far_misses(Work::GroupKeyMiss, scattered, table.groups * self.keys.key_bytes, threads);
            model.add_misses([Work::GroupMiss, Work::GroupFarMiss], scattered, warm_bytes, threads);
        }
    }

    /// Each thread drops the repeats that it sees, and then one thread those between them.
    fn distinct(&self, model: &mut Model, plan: &Aggregation, input: Flow, output: Flow) -> Flow {
        let share = model.share_run.min(1.0);
        let (lane, all) = (self.table(model, share / self.lanes, 1.0, false), self.table(model, share, 1.0, false));
        let further_lanes = if self.lanes > 1.0 { self.lanes } else { 0.0 };
        self.look_up(model, plan, input.rows, lane, self.lanes);
        self.look_up(model, plan, further_lanes * lane.groups, all, 1.0);
        let sets = Holding::LaneSets.of(lane.held().counted() * further_lanes)
            + all.held()
            + Holding::Groups.of(all.old_cell_bytes);
        model.add(Work::FreshByte, sets.counted(), self.lanes);
        Flow { before: input.before, during: input.during + sets, ..output }
    }

    fn group_by(&self, model: &mut Model, plan: &Aggregation, input: Flow, output: Flow, row_bytes: f64) -> Flow {
        let (rows, lanes, settings) = (input.rows, self.lanes, model.settings);
        let held = |(table, set_aside): (LaneSize, f64)| {
            (table.held() + Holding::SetAside.of(bytes_with_spare((set_aside * row_bytes) as u64) as f64)).times(lanes)
        };
        // The limit is on all of the query's memory.
        let room = spill_limit(settings).map_or(f64::MAX, |limit| limit.value as f64 - input.kept.counted());
        let can_spill = self.method.fixed_cells.is_none();
        let spills_at = first_share(&|share| can_spill && held(self.lane(model, share, row_bytes)).counted() > room);
        let share = spills_at.map_or(1.0, |share| share.max(lanes * input.block_rows / rows).min(1.0));
        let (table, set_aside) = self.lane(model, share, row_bytes);
        let (filled, rounds, all) = (held((table, set_aside)), share.recip(), self.table(model, 1.0, 1.0, true));

        plan.reads().for_each(|expr| model.add_calls(expr, rows, lanes));
        self.look_up(model, plan, rows, table, lanes);
        let is_serialized = self.method.kind == KeyMethod::Serialized;
        model.add(Work::SetAsideRow, set_aside * lanes * rounds, lanes);
        let updates = plan
            .aggregates
            .iter()
            .map(|(_, each)| each.arguments.iter().any(|argument| argument.data_type.fixed_width().is_none()));
        updates.for_each(|is_string| {
            model.add(
                if is_string {
                    Work::StringCall
                } else if plan.keys.is_empty() {
                    Work::Call
                } else {
                    Work::StateUpdate
                },
                rows,
                lanes,
            )
        });
        for state in &self.states {
            // The lanes' sets are merged value by value.
            let merged =
                if state.keeping.is_distinct() { state.pairs.among(1.0 / lanes).keys() * (lanes - 1.0) } else { 0.0 };
            let work = if state.keeping.is_distinct() { Work::StateInsert } else { Work::StateAppend };
            model.add(work, state.pairs.rows() + merged, lanes);
            // Rows that come in runs keep one group's state in the cache.
            let warm_bytes = (table.heap_bytes + table.arena_bytes)
                / if self.keys.run_rows < MIN_LUMP_ROWS { 1.0 } else { table.groups.max(1.0) };
            model.add_far_misses(Work::StateMiss, state.pairs.rows() + merged, warm_bytes, lanes);
        }
        if lanes > 1.0 || spills_at.is_some() {
            let merged = if is_serialized { Work::MergedSerializedGroup } else { Work::MergedGroup };
            model.add(merged, table.groups * lanes * rounds, lanes);
        }
        model.add(Work::NewGroup, (table.groups * lanes * rounds).max(all.groups), lanes);
        model.add(Work::FreshByte, filled.counted() * rounds, lanes);
        model.add(Work::CopyByte, output.bytes(), lanes);

        if plan.keys.is_empty() && table.heap_bytes > LARGE_STATE_BYTES {
            model.caveat("ClickHouse can split one very large set among its threads, and then holds less than shown.");
        }
        let is_heavy =
            can_spill && (1..=filled.counted() as u64).contains(&settings.group_by_two_level_threshold_bytes);
        let is_by_parts = set_aside > 0.0 || table.is_two_level || is_heavy;
        let results = Holding::MergeBlocks
            .of(output.bytes() * if is_by_parts { (lanes / MAX_PARTS as f64).min(1.0) } else { 1.0 });
        let (merging, during) = if spills_at.is_some() {
            let written =
                table.groups * (row_bytes + self.method.state_bytes as f64) + table.heap_bytes + set_aside * row_bytes;
            model.spilled_bytes += written * lanes * rounds;
            model.add(Work::SpillByte, written * lanes * rounds, lanes);
            let reading = Holding::Files.of((lanes * rounds).ceil() * file_buffer_bytes(settings, 0) as f64 / 2.0);
            (reading + all.held().times(lanes / MAX_PARTS as f64), reading)
        } else {
            // States are merged one group at a time, and one that grows is held twice for a moment.
            let [own_state, merged_state] = [table, all].map(|size| size.heap_bytes / size.groups.max(1.0));
            let twice = if lanes > 1.0 && merged_state > own_state { merged_state } else { 0.0 };
            let grown = if is_by_parts { 0.0 } else { (all.heap_bytes - lanes * table.heap_bytes).max(0.0) };
            // The arenas last, and lists grow in them once more.
            let has_lists = lanes > 1.0 && self.states.iter().any(|state| !state.keeping.is_distinct());
            let lists = Holding::MergedLists.of(if has_lists { lanes * table.arena_bytes } else { 0.0 });
            (
                filled + Holding::States.of(twice.max(grown)) + lists,
                Holding::Groups.of(lanes * table.arena_bytes) + lists,
            )
        };
        let filling = input.during + filled + Holding::Groups.of(table.old_cell_bytes);
        let before = model.most(&[input.before, filling, input.kept + merging + results]);
        Flow { before, during: input.kept + during + results, threads: if is_by_parts { lanes } else { 1.0 }, ..output }
    }
}
