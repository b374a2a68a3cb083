//! What a GROUP BY tells its observer. Nothing here is computed unless it is being recorded.

use std::cell::Cell;

use joinscope_trace::groups::{Fold, GroupEvent, Grouping, LaneFigures, StateHeading, StateView};
use joinscope_trace::{Algorithm, Event, Input, JoinHeading, JoinStats, Limit, Matching, Phase, Side, SortFew};

use super::GroupBy;
use super::lane::Lane;
use super::table::Table;
use super::weight::Weight;
use crate::aggregates::{ABSENT, Aggregate};
use crate::block::Block;
use crate::column::{Column, Quoting};
use crate::context::Context;
use crate::error::Result;
use crate::join::query_limit;
use crate::ledger::Tally;
use crate::observer::{Observer, row_ids};
use crate::plan::Aggregation;

const MAX_RESULT_CHARS: usize = 20;

pub(super) struct Story {
    observer: Observer,
    /// The places of the aggregates whose states are drawn.
    shown: Vec<usize>,
    /// A lane as it is once a resize has freed the old cells. The next event carries it.
    after_resize: Cell<Option<(u32, LaneFigures)>>,
}

impl Story {
    pub fn begin(plan: &Aggregation, context: &Context, spill_limit: Option<&Limit>) -> Self {
        let mut shown: Vec<_> = (0..plan.aggregates.len()).collect();
        shown.sort_few_by_key(|&place| !grows(&plan.aggregates[place].1));
        shown.truncate(Grouping::SHOWN_STATES);
        shown.sort_few();
        let describe = || {
            let query_limit = query_limit(&context.settings);
            // A threshold that comes only from the server's memory is far above any run in a browser.
            let spill_limit = spill_limit.filter(|limit| query_limit.is_some() || !limit.setting.contains("ratio"));
            let columns = with_arguments(plan, &shown).map(|place| format!("input of {}", call(plan, place))).collect();
            let heading = JoinHeading {
                algorithm: Algorithm::Hash,
                kind: "GROUP BY".to_owned(),
                left: Input { columns, ..plan.input.clone() },
                right: Input::default(),
                limits: spill_limit.cloned().into_iter().chain(query_limit).collect(),
                matching: Matching::default(),
            };
            (heading, Vec::new())
        };
        let observer = plan
            .ordinal
            .map_or_else(Observer::detached, |ordinal| Observer::begin(context, ordinal, Algorithm::Hash, describe));
        Self { observer, shown, after_resize: Cell::default() }
    }

    pub fn describe(&self, job: &GroupBy) {
        let Some(recorder) = self.observer.recorder() else { return };
        let heading = |&place: &usize| {
            let aggregate = &job.plan.aggregates[place].1;
            let fixed_bytes = aggregate.state_bytes(job.context.profile).min(job.method.state_bytes);
            StateHeading { call: call(job.plan, place), fixed_bytes, grows: grows(aggregate) }
        };
        recorder.begin_grouping(Grouping {
            method: job.method.kind,
            cell_bytes: job.method.cell_bytes,
            states: self.shown.iter().map(heading).collect(),
            state_bytes: job.method.state_bytes,
            threads: job.context.settings.max_threads.0,
            lanes: job.lanes as u32,
            parts: job.parts as u32,
            nearby_join: None,
        });
    }

    pub fn tally(&self) -> &Tally {
        &self.observer.join_bytes
    }

    pub fn count(&self, update: impl FnOnce(&mut JoinStats)) {
        self.observer.count(update);
    }

    pub fn follows_rows(&self) -> bool {
        self.observer.at_rows_zoom().is_some()
    }

    pub fn phase(&self, phase: Phase) {
        self.observer.event(|| Event::PhaseBegan(phase));
    }

    /// Counts a block's rows. At the rows zoom it returns the ids by which to follow them.
    pub fn introduce(&self, job: &GroupBy, block: &Block) -> Option<Column> {
        let keys: Vec<_> = block.columns[..job.plan.keys.len()].iter().map(|(_, key)| key).collect();
        let values = with_arguments(job.plan, &self.shown).map(|place| &block.columns[job.inputs[place][0]].1);
        let values: Vec<_> = values.collect();
        // With no key, a row goes by its first value.
        let label = if keys.is_empty() { &values[..values.len().min(1)] } else { &keys };
        self.observer.introduce(Side::Left, block.rows, label, &values)
    }

    pub fn tell(&self, lane: &Lane, event: impl FnOnce() -> GroupEvent) {
        let lanes = || self.after_resize.take().into_iter().chain(self.figures(lane)).collect();
        self.observer.event(|| Event::Groups { event: event(), lanes: lanes() });
    }

    pub fn tell_resize(&self, event: GroupEvent, figures: Option<(u32, LaneFigures)>, weight: &Weight) {
        let mut lanes: Vec<_> = self.after_resize.replace(figures.clone()).into_iter().collect();
        lanes.extend(figures.map(|(lane, mut figures)| {
            figures.bytes[0] = weight.bytes()[0];
            (lane, figures)
        }));
        self.observer.event(|| Event::Groups { event, lanes });
    }

    /// The groups that are being `merged` are drawn in the first lane.
    pub fn tell_all(&self, lanes: &[Lane], merged: Option<&Table>, event: impl FnOnce() -> GroupEvent) {
        self.observer.event(|| {
            let mut lanes: Vec<_> = lanes.iter().filter_map(|lane| self.figures(lane)).collect();
            if let (Some((_, first)), Some(merged)) = (lanes.first_mut(), merged) {
                first.groups += merged.weight.groups;
                first.bytes.iter_mut().zip(merged.weight.bytes()).for_each(|(bytes, more)| *bytes += more);
            }
            Event::Groups { event: event(), lanes }
        });
    }

    /// `None` unless the lane is drawn.
    pub fn figures(&self, lane: &Lane) -> Option<(u32, LaneFigures)> {
        self.observer.recorder().filter(|_| (lane.number as usize) < Grouping::SHOWN_LANES)?;
        let (weight, [cells, arena, grown]) = (&lane.table.weight, lane.table.weight.bytes());
        let grown_by = |&place: &usize| lane.table.states[place].growth().unwrap_or_default().bytes();
        let figures = LaneFigures {
            mode: lane.mode(),
            groups: weight.groups,
            cells: weight.cells,
            rows_set_aside: lane.set_aside.rows,
            bytes: [cells, arena, grown, lane.set_aside.memory.bytes()],
            key_bytes: weight.key_bytes,
            grown_bytes: self.shown.iter().map(grown_by).collect(),
        };
        Some((lane.number, figures))
    }

    /// At the rows zoom, how the rows or groups of `block` now stand in the `groups` that they were added to.
    pub fn folds(&self, job: &GroupBy, table: &mut Table, block: &Block, groups: &[u32]) -> Result<Vec<Fold>> {
        if !self.follows_rows() {
            return Ok(Vec::new());
        }
        let (firsts, count): (Vec<_>, _) = (table.keys.iter().flat_map(row_ids).copied().collect(), table.len());
        let mut folds = Vec::new();
        for (index, (&row, hash)) in row_ids(block).iter().zip(job.hashes_of(block)?).enumerate() {
            let group = groups.get(index).copied().unwrap_or(0);
            let view = |&place: &usize| {
                let (states, aggregate) = (&mut table.states[place], &job.plan.aggregates[place].1);
                Ok(match states.holding(group) {
                    Some(held) => StateView::Growing {
                        values: held.values,
                        bytes: aggregate.state_bytes(job.context.profile) + held.grown_bytes,
                    },
                    None => StateView::Fixed(brief(&states.finish(count)?, group as usize)),
                })
            };
            if group != ABSENT {
                let states = self.shown.iter().map(view).collect::<Result<_>>()?;
                folds.push(Fold { row, group: firsts[group as usize], part: job.part_of(hash) as u32, states });
            }
        }
        Ok(folds)
    }
}

fn grows(aggregate: &Aggregate) -> bool {
    aggregate.start().growth().is_some()
}

fn with_arguments<'a>(plan: &'a Aggregation, places: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    places.iter().copied().filter(|&place| !plan.aggregates[place].1.arguments.is_empty())
}

fn call(plan: &Aggregation, place: usize) -> String {
    let (id, aggregate) = &plan.aggregates[place];
    plan.calls.iter().find(|(its, _)| its == id).map_or(&aggregate.name, |(_, call)| call).clone()
}

/// A float keeps one digit after the point, or three if it is below 1.
fn brief(results: &Column, row: usize) -> String {
    if !results.data_type.is_float() || results.is_null(row) {
        return results.short_text(row, Quoting::Raw, MAX_RESULT_CHARS);
    }
    let value = results.as_floats()[row];
    let unit = if value.abs() < 1.0 { 1000.0 } else { 10.0 };
    Column::narrowed(crate::DataType::FLOAT64, vec![(value * unit).round() / unit]).text(0, Quoting::Raw)
}
