//! What is known of a run only once it has ended: its phases, its turning points and how large things got.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::groups::{GroupEvent, GroupOutline};
use crate::{
    Counters, Event, LaneLayout, Limit, LimitEffect, LimitScope, Memory, MergeEvent, MergeOutline, Origin, Owner,
    Phase, RowEvent, Scene, SharedEnds, Slot, Step, Trace,
};

/// A limit this many times above a run's peak has no bearing on it, and would flatten a chart.
const DISTANT_LIMIT_FACTOR: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// In order, and together they cover every step.
    pub phases: Vec<PhaseSpan>,
    pub landmarks: Vec<Landmark>,
    /// The limit on bytes that the run came closest to, if it came near any.
    pub limit: Option<Limit>,
    /// The counters at the last step.
    pub totals: Counters,
    /// The most that any step held.
    pub peak_bytes: u64,
    /// The cell count of every array that the run made.
    pub table_sizes: BTreeSet<u64>,
    /// The most rows that one key ever had in the table. Rows zoom only.
    pub longest_list: usize,
    pub uses_zero_cell: bool,
    pub key_ends: SharedEnds,
    /// How the keys were divided while there were several tables, and the cells of the largest of them.
    pub lanes: Option<(LaneLayout, u64)>,
    /// The key at index 0, if the table was turned into an array.
    pub first_array_key: Option<String>,
    /// The most bytes that one bucket, or one group of buckets in a snapshot, ever had on disk.
    pub fullest_bucket_bytes: u64,
    pub merge: MergeOutline,
    pub groups: GroupOutline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PhaseSpan {
    pub phase: Phase,
    pub steps: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landmark {
    pub step: usize,
    pub kind: LandmarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum LandmarkKind {
    Resize,
    Spill,
    /// `auto` leaves its hash join for a partial merge.
    Switch,
    /// The table is turned into an array.
    Array,
    /// A GROUP BY's table turns two-level.
    Split,
    Freeze,
    Thaw,
    /// A limit that cuts the input short.
    Limit,
    Failure,
}

impl Step {
    /// The memory to show for this step. For a failure it includes the allocation that was refused.
    pub fn held(&self) -> Memory {
        match self.event {
            Event::Failed { held, .. } => held,
            _ => self.memory,
        }
    }

    /// The bytes that `limit` is tested against.
    pub fn bytes_under(&self, limit: &Limit) -> u64 {
        if limit.scope == LimitScope::QueryBytes { self.held().total() } else { self.held_by_join() }
    }

    /// The join's own bytes. Between two tests of its limits it can hold more than they would count: a second array,
    /// or the blocks of a table that is gone.
    pub fn held_by_join(&self) -> u64 {
        match self.event {
            Event::ResizeBegan { .. } | Event::TableDropped | Event::BlockSplit { origin: Origin::Table, .. } => {
                [Owner::Cells, Owner::RowLists, Owner::StoredBlocks].map(|owner| self.memory[owner]).iter().sum()
            }
            _ => self.join_bytes,
        }
    }
}

impl Outline {
    pub(crate) fn new(trace: &Trace) -> Self {
        let closeness = |limit: &Limit| {
            let peak = trace.steps.iter().map(|step| step.bytes_under(limit)).max().unwrap_or(0);
            peak as f64 / limit.trips_at.max(1) as f64
        };
        let limit = (trace.join.limits.iter())
            .filter(|limit| limit.scope != LimitScope::JoinKeys)
            .map(|limit| (limit, closeness(limit)))
            .filter(|&(_, closeness)| closeness * DISTANT_LIMIT_FACTOR as f64 >= 1.0)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        Self {
            key_ends: SharedEnds::of(trace.rows.iter().map(|row| row.key.as_str())),
            limit: limit.map(|(limit, _)| limit.clone()),
            ..Self::default()
        }
    }

    /// Takes in the next step, and the scene just after it.
    pub(crate) fn note(&mut self, step: &Step, scene: &Scene) {
        let counters = &scene.counters;
        match self.phases.last_mut() {
            Some(span) if span.phase == counters.phase => span.steps.end += 1,
            _ => self.phases.push(PhaseSpan { phase: counters.phase, steps: scene.step..scene.step + 1 }),
        }
        if let Some(kind) = self.landmark_kind(&step.event) {
            self.landmarks.push(Landmark { step: scene.step, kind });
        }
        if let (Event::Merge(MergeEvent::Switched), Some(limit)) = (&step.event, self.landmarks.last_mut()) {
            limit.kind = LandmarkKind::Switch;
        }
        self.merge.note(step, scene);
        self.groups.note(step, scene);
        self.peak_bytes = self.peak_bytes.max(step.held().total());
        self.table_sizes.extend(counters.current_table().map(|table| table.cells));
        if let Some(lanes) = &counters.lanes {
            self.lanes = self.table_sizes.last().map(|&cells| (lanes.layout, cells));
        }
        match &step.event {
            Event::ConvertedToArray { min_key, .. } => self.first_array_key = Some(min_key.clone()),
            Event::Resident { .. } => self.uses_zero_cell = scene.rows_in(Slot::Zero).next().is_some(),
            _ => {}
        }
        if let Event::Row(_, RowEvent::KeyAdded(slot) | RowEvent::Listed(slot)) = step.event {
            self.longest_list = self.longest_list.max(scene.rows_in(slot).count());
        }
        self.uses_zero_cell |= scene.search.as_ref().is_some_and(|search| search.home == Slot::Zero);
        if !matches!(step.event, Event::Row(..)) {
            let on_disk = counters.buckets.iter().map(|bucket| bucket.left.bytes + bucket.right.bytes);
            self.fullest_bucket_bytes = on_disk.fold(self.fullest_bucket_bytes, u64::max);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.landmarks.last().is_some_and(|landmark| landmark.kind == LandmarkKind::Failure)
    }

    pub fn next_landmark(&self, after: usize) -> Option<Landmark> {
        self.landmarks.iter().copied().find(|landmark| landmark.step > after)
    }

    fn landmark_kind(&self, event: &Event) -> Option<LandmarkKind> {
        let has_spilled = || self.landmarks.iter().any(|landmark| landmark.kind == LandmarkKind::Spill);
        match event {
            Event::ResizeBegan { .. } => Some(LandmarkKind::Resize),
            Event::ConvertedToArray { .. } => Some(LandmarkKind::Array),
            Event::LimitReached { limit, .. } => match limit.effect {
                LimitEffect::Spill => Some(LandmarkKind::Spill),
                LimitEffect::Truncate => Some(LandmarkKind::Limit),
                LimitEffect::Fail => None,
            },
            // A join that starts with several buckets spills without meeting a limit.
            Event::BlockSplit { spilled, .. } if !spilled.is_empty() && !has_spilled() => Some(LandmarkKind::Spill),
            Event::Groups { event, .. } => match event {
                GroupEvent::Grew { .. } => Some(LandmarkKind::Resize),
                GroupEvent::TurnedTwoLevel { .. } => Some(LandmarkKind::Split),
                GroupEvent::Froze { .. } => Some(LandmarkKind::Freeze),
                GroupEvent::Thawed { .. } => Some(LandmarkKind::Thaw),
                GroupEvent::OverLimit { may_write: true, .. } => Some(LandmarkKind::Spill),
                _ => None,
            },
            Event::Failed { .. } => Some(LandmarkKind::Failure),
            _ => None,
        }
    }
}
