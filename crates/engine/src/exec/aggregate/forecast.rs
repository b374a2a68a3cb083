//! GROUP BY and DISTINCT at a size that is not run, weighed by the rules of the lanes that run them.

use joinscope_trace::groups::KeyMethod;

use super::method::{Method, plain_bytes};
use super::set_aside::{bytes_of_rows, bytes_with_spare, is_wasteful};
use super::weight::Weight;
use super::{MAX_LANES, MAX_PARTS, spill_limit};
use crate::aggregates::{Growth, Keeping};
use crate::block::Block;
use crate::column::Column;
use crate::error::Result;
use crate::estimate::{Flow, Held, Holding, KeyCensus, Keys, Model, Scaled, Work, first_share};
use crate::ledger::Tally;
use crate::plan::{Aggregation, Plan};
use crate::settings::Settings;
use crate::spill::file_buffer_bytes;
use crate::types::DataType;

const STATISTICS_SETTING: &str = "collect_hash_table_stats_during_aggregation";
/// The default of `max_size_to_preallocate_for_aggregation`.
const MAX_RESERVED_KEYS: f64 = 1e8;
const MIN_LUMP_ROWS: f64 = 4.0;
/// The large parts of a table that has merged for a while.
const LUMPS_PER_KEY: f64 = 3.0;

#[derive(Default)]
pub(crate) struct GroupCensus {
    /// Of the keys and the arguments, with each value written out.
    value_bytes: u64,
    /// One for each aggregate that keeps its values.
    states: Vec<StateCensus>,
}

#[derive(Default)]
struct StateCensus {
    /// Its rows, with the group and the value as their key.
    pairs: KeyCensus,
    /// The values that it keeps, with the group as their key.
    kept: KeyCensus,
    node_bytes: u64,
}

fn method_of(plan: &Aggregation, settings: &Settings) -> Method {
    if plan.is_distinct { Method::of_keys(&plan.keys) } else { Method::of_groups(plan, settings) }
}

impl GroupCensus {
    pub fn is_needed(plan: &Aggregation) -> bool {
        !plan.keys.is_empty() || plan.aggregates.iter().any(|(_, each)| each.keeping().is_some())
    }

    pub fn of(plan: &Aggregation, rows: &Block, settings: &Settings) -> Result<(KeyCensus, Self)> {
        let keys = plan.keys.iter().map(|(_, key)| key.evaluate(rows)).collect::<Result<Vec<_>>>()?;
        let (mut groups, numbers, firsts) = KeyCensus::of(&keys, rows.rows)?;
        let distinct = keys.iter().map(|key| key.take(&firsts.clone().into())).collect::<Result<Vec<_>>>()?;
        groups.key_bytes = method_of(plan, settings).key_bytes(&distinct, settings.profile);
        let mut census = Self::default();
        for expr in plan.reads() {
            census.value_bytes += plain_bytes(&expr.evaluate(rows)?, settings.profile);
        }
        let numbers = Column::narrowed(DataType::UINT64, numbers);
        for (aggregate, keeping) in plan.aggregates.iter().filter_map(|(_, each)| Some((each, each.keeping()?))) {
            let arguments = aggregate.arguments.iter().map(|argument| argument.evaluate(rows));
            let mut columns = [Ok(numbers.clone())].into_iter().chain(arguments).collect::<Result<Vec<_>>>()?;
            if let Some(condition) = &aggregate.condition {
                let counted = condition.evaluate(rows)?.truths();
                columns = columns.iter().map(|column| column.filter(&counted)).collect::<Result<_>>()?;
            }
            let (count, groups_of_rows) = (columns[0].len(), columns[0].values::<u64>());
            let (pairs, _, mut kept) =
                KeyCensus::of(&columns[..if keeping.is_distinct() { columns.len() } else { 1 }], count)?;
            if !keeping.is_distinct() {
                kept = (0..count as u32).collect();
            }
            let kept: Vec<_> = kept.iter().map(|&row| groups_of_rows[row as usize] as u32).collect();
            let node_bytes = columns[1..].iter().map(|values| keeping.node_bytes(values)).sum();
            census.states.push(StateCensus { pairs, kept: KeyCensus::of_numbers(&kept, firsts.len()), node_bytes });
        }
        Ok((groups, census))
    }
}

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

/// What one lane holds.
#[derive(Clone, Copy, Default)]
struct LaneSize {
    groups: f64,
    cell_bytes: f64,
    arena_bytes: f64,
    heap_bytes: f64,
    old_cell_bytes: f64,
    is_two_level: bool,
}

impl LaneSize {
    fn held(self) -> Held {
        Holding::Groups.of(self.cell_bytes + self.arena_bytes) + Holding::States.of(self.heap_bytes)
    }
}

impl Forecast {
    /// A lane's table when it has had `share` of all rows, for only a `part` of their keys.
    fn own_table(&self, model: &Model, share: f64, part: f64) -> LaneSize {
        if self.keys.run_rows < MIN_LUMP_ROWS || self.keys.is_clustered || self.lanes == 1.0 {
            return self.table(model, share, part, self.lanes > 1.0);
        }
        // A key's rows lie in a run in each of a few parts, and those do not divide evenly among the lanes.
        let copies = self.lanes.min(LUMPS_PER_KEY);
        let [less, more] = [-1.0, 1.0].map(|sign| {
            self.table(
                model,
                share * self.lanes / copies * (1.0 + sign / LUMPS_PER_KEY),
                part * copies / self.lanes,
                true,
            )
        });
        let mean = |of: fn(&LaneSize) -> f64| (of(&less) + of(&more)) / 2.0;
        LaneSize { arena_bytes: mean(|size| size.arena_bytes), heap_bytes: mean(|size| size.heap_bytes), ..more }
    }

    /// The table for a share of all rows, or for only a `part` of their keys.
    fn table(&self, model: &Model, share: f64, part: f64, may_split: bool) -> LaneSize {
        let (groups, settings) = (self.keys.among(share).keys() * part, model.settings);
        let mut weight = Weight::new(self.method, &model.context, &Tally::default());
        let is_large = (1..=groups as u64).contains(&settings.group_by_two_level_threshold);
        let parts = if may_split && is_large && self.method.fixed_cells.is_none() { MAX_PARTS } else { 1 };
        if parts > 1 {
            weight.split(parts as usize, std::iter::empty());
        }
        let keys_per_part = (groups / parts as f64).round() as u64;
        // A server that has run the query before reserves as many cells as it needed then. A first run can need more.
        let remembers = settings.changed.get(STATISTICS_SETTING).is_none_or(|value| value != "0");
        let is_reserved = parts > 1 && remembers && !model.is_pessimistic() && groups * self.lanes <= MAX_RESERVED_KEYS;
        for part in 0..parts as usize {
            weight.reserve(part, if is_reserved { keys_per_part } else { 0 });
            weight.add_keys(part, keys_per_part);
        }
        weight.allocate(groups as u64, (groups * self.keys.key_bytes) as u64);
        for State { keeping, pairs, spread, share_of_groups, node_bytes } in &self.states {
            let pairs = pairs.among(share);
            let values = spread.reshaped(
                groups * share_of_groups,
                part * if keeping.is_distinct() { pairs.keys() } else { pairs.rows() },
            );
            let arena_bytes = values.sum(&|count| keeping.growth(count).arena_bytes)
                + values.sum(&|count| keeping.kept(count)) * node_bytes;
            let heap_bytes = values.sum(&|count| keeping.growth(count).heap_bytes) as u64;
            weight.growth = weight.growth + Growth { arena_bytes: arena_bytes as u64, heap_bytes };
        }
        weight.settle().expect("a forecast's ledger has no limit");
        let ([cells, arena, grown], heap_bytes) =
            (weight.bytes().map(|bytes| bytes as f64), weight.growth.heap_bytes as f64);
        let old_cell_bytes = if parts == 1 { cells / 4.0 } else { 0.0 };
        LaneSize {
            groups,
            cell_bytes: cells,
            arena_bytes: arena + grown - heap_bytes,
            heap_bytes,
            old_cell_bytes,
            is_two_level: parts > 1,
        }
    }

    /// After a share of all rows: a lane's table, and the rows that it has set aside while frozen.
    fn lane(&self, model: &Model, share: f64, row_bytes: f64) -> (LaneSize, f64) {
        let (settings, own) = (model.settings, share / self.lanes);
        let (whole, threshold) = (self.keys.among(own), settings.adaptive_aggregator_freeze_threshold as f64);
        let adapts = settings.enable_adaptive_aggregator && self.method.fixed_cells.is_none();
        let Some(frozen_at) = first_share(&|part| whole.among(part).keys() >= threshold).filter(|_| adapts) else {
            return (self.own_table(model, own, 1.0), 0.0);
        };
        let missing = 1.0 - whole.covered_by(frozen_at);
        let seen = |part: f64| whole.rows() * (part - frozen_at).max(0.0);
        let thaws = |part: f64| {
            let (rows, keys) = (seen(part) * missing, whole.among(part).keys() - threshold);
            is_wasteful([seen(part), rows, rows * row_bytes, keys].map(|figure| figure as u64), self.method)
        };
        match first_share(&thaws).filter(|_| !settings.adaptive_aggregator_disable_thaw) {
            Some(part) => (self.own_table(model, own * (1.0 - part * missing), 1.0), seen(part) * missing),
            None => (self.table(model, own, threshold / whole.keys(), false), seen(1.0) * missing),
        }
    }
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
            model.add(Work::StateInsert, state.pairs.rows() + merged, lanes);
            // Rows that come in runs keep one group's state in the cache.
            let warm_bytes = (table.heap_bytes + table.arena_bytes)
                / if self.keys.run_rows < MIN_LUMP_ROWS { 1.0 } else { table.groups.max(1.0) };
            model.add_far_misses(Work::StateMiss, state.pairs.rows() + merged, warm_bytes, lanes);
        }
        model.add(Work::NewGroup, (table.groups * lanes * rounds).max(all.groups), lanes);
        model.add(Work::FreshByte, filled.counted() * rounds, lanes);
        model.add(Work::CopyByte, output.bytes(), lanes);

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
            // States are merged one group at a time, so only the largest is ever held twice. The arenas last.
            let twice = Holding::States.of(all.heap_bytes / all.groups.max(1.0));
            let grown = Holding::States.of(if is_by_parts {
                0.0
            } else {
                (all.heap_bytes - lanes * table.heap_bytes).max(0.0)
            });
            (filled + twice.times(f64::from(lanes > 1.0)) + grown, Holding::Groups.of(lanes * table.arena_bytes))
        };
        let filling = input.during + filled + Holding::Groups.of(table.old_cell_bytes);
        let before = model.most(&[input.before, filling, input.kept + merging + results]);
        Flow { before, during: input.kept + during + results, threads: if is_by_parts { lanes } else { 1.0 }, ..output }
    }
}
