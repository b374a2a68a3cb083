//! The steps of the blocks zoom: a bounded sample of any number of events, evenly spread over the run.

use joinscope_trace::groups::GroupEvent;
use joinscope_trace::{Counters, Event, LaneEvent, Memory, MergeEvent, Phase, RowSet, Share, Snapshot, Step};

/// With these two, a trace stays under 2 MB.
const MAX_ROUTINE_STEPS: usize = 240;
const MAX_MILESTONES: usize = 80;
/// The parts of a GROUP BY's merge are all alike, and would crowd out its blocks. After the first few, one in this many is kept.
const PARTS_PER_STEP: u32 = 16;

#[derive(Default)]
pub(super) struct Thinned {
    state: Snapshot,
    latest_bytes: Option<(Memory, u64)>,
    steps: Vec<(Weight, Step)>,
    milestones: usize,
    parts_seen: u32,
    routine_seen: u64,
    routine_kept: usize,
    /// One routine event in two to the power of this is kept.
    halvings: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// Kept only while there is room for everything.
    Arrival,
    /// With its number among the routine events.
    Routine(u64),
    Essential,
    Dropped,
}

impl Thinned {
    pub fn sample_table(&mut self, occupancy: String, longest_list: u64) {
        (self.state.occupancy, self.state.longest_list) = (occupancy, longest_list);
    }

    pub fn latest_bytes(&self) -> Option<(Memory, u64)> {
        self.latest_bytes
    }

    pub fn push(&mut self, mut step: Step) {
        self.state.counters.apply(&step.event);
        self.latest_bytes = Some((step.memory, step.join_bytes));
        if step.event == Event::TableDropped {
            self.sample_table(String::new(), 0);
        }
        let weight = self.weigh(&step.event);
        if !survives(weight, self.halvings) {
            return;
        }
        if let Event::BlockSplit { spilled, .. } = &mut step.event {
            merge_shares(spilled, &self.state.counters);
        }
        if let (Event::Lanes(event), Some(lanes)) = (&mut step.event, &self.state.counters.lanes) {
            merge_lanes(event, lanes.layout.lanes_per_tile() as usize);
        }
        let counters = self.state.counters.with_buckets_grouped(Snapshot::BUCKET_TILES);
        step.snapshot = Some(Box::new(Snapshot { counters, occupancy: self.state.occupancy.clone(), ..self.state }));
        self.steps.push((weight, step));
        self.routine_kept += usize::from(weight != Weight::Essential);
        if self.routine_kept > MAX_ROUTINE_STEPS {
            self.halvings += 1;
            self.steps.retain(|(weight, _)| survives(*weight, self.halvings));
            self.routine_kept = self.steps.iter().filter(|(weight, _)| *weight != Weight::Essential).count();
        }
    }

    pub fn into_steps(self) -> impl Iterator<Item = Step> {
        self.steps.into_iter().map(|(_, step)| step)
    }

    fn weigh(&mut self, event: &Event) -> Weight {
        let essential = match event {
            Event::BlockRead { .. }
            | Event::BlockLoaded { .. }
            | Event::Groups { event: GroupEvent::BlockTaken { .. }, .. }
            | Event::Lanes(LaneEvent::Scattered { .. })
            | Event::Merge(MergeEvent::BlockMerged { .. }) => return Weight::Arrival,
            Event::BlockSplit { .. }
            | Event::BlockInserted { .. }
            | Event::BlockProbed { .. }
            | Event::BlockStored { .. }
            | Event::PairsTested { .. }
            | Event::Groups { event: GroupEvent::BlockAdded { .. }, .. }
            | Event::Lanes(LaneEvent::Filled { .. })
            | Event::Merge(
                MergeEvent::BlockSorted { .. }
                | MergeEvent::Advanced { .. }
                | MergeEvent::BlockIndexed { .. }
                | MergeEvent::BlocksPicked { .. }
                | MergeEvent::BlockOpened { .. },
            ) => false,
            Event::Groups { event: GroupEvent::Emitted { .. }, .. } => {
                self.parts_seen += 1;
                let is_kept = self.parts_seen <= 4 || self.parts_seen.is_multiple_of(PARTS_PER_STEP);
                return if is_kept { Weight::Essential } else { Weight::Dropped };
            }
            // Each of these happens once, or once for each doubling.
            Event::PhaseBegan(Phase::Build | Phase::Probe | Phase::Sort(_) | Phase::Merge)
            | Event::PhaseBegan(Phase::Aggregate | Phase::MergeGroups)
            | Event::Merge(MergeEvent::Switched | MergeEvent::RunsReady { .. })
            | Event::ConvertedToArray { .. }
            | Event::BucketsCreated { .. }
            | Event::BucketsDoubled { .. }
            | Event::Finished
            | Event::Failed { .. } => true,
            _ => {
                self.milestones += 1;
                self.milestones <= MAX_MILESTONES
            }
        };
        self.routine_seen += u64::from(!essential);
        if essential { Weight::Essential } else { Weight::Routine(self.routine_seen) }
    }
}

fn survives(weight: Weight, halvings: u32) -> bool {
    match weight {
        Weight::Arrival => halvings == 0,
        // The first halving drops the arrivals, which are about half.
        Weight::Routine(number) => number.trailing_zeros() + 1 >= halvings,
        Weight::Essential => true,
        Weight::Dropped => false,
    }
}

/// One share for each tile of the snapshot, named by the first bucket in it that got rows.
fn merge_shares(shares: &mut Vec<Share>, counters: &Counters) {
    let buckets_per_tile = counters.bucket_count.div_ceil(Snapshot::BUCKET_TILES as u32);
    shares.dedup_by(|next, merged| {
        let same_tile = next.bucket / buckets_per_tile == merged.bucket / buckets_per_tile;
        if same_tile {
            merged.rows.count += next.rows.count;
            merged.bytes += next.bytes;
        }
        same_tile
    });
}

/// One entry for each tile of the snapshot.
fn merge_lanes(event: &mut LaneEvent, per_tile: usize) {
    match event {
        LaneEvent::Scattered { lanes, .. } => {
            let add_up = |shares: &[RowSet]| RowSet { count: shares.iter().map(|rows| rows.count).sum(), ids: vec![] };
            *lanes = lanes.chunks(per_tile).map(add_up).collect();
        }
        LaneEvent::Filled { lanes } => {
            *lanes = lanes.chunks(per_tile).map(|sizes| sizes.iter().copied().sum()).collect();
        }
        LaneEvent::LayoutChosen { .. } | LaneEvent::TablesCreated { .. } => {}
    }
}
