//! Where everything is at one step. Any event may move the rows it names, so no order of events is assumed.

use std::collections::BTreeMap;

use crate::groups::{GroupEvent, GroupScene};
use crate::{
    Algorithm, Counters, Event, LaneEvent, MergeEvent, MergeScene, Origin, PairScene, RowEvent, RowId, Side, Slot,
    SortFew, Step, Trace, inserted,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Not read yet.
    Input,
    /// In the block that the join is working through.
    InHand,
    /// In this lane's share of that block.
    Lane(u32),
    /// In a cell of the table with this number, or in the row list behind it.
    Table(u32, Slot),
    /// In a stored block, with no cell pointing at it.
    Stored,
    /// In this bucket's file for the row's side.
    Disk(u32),
    /// In a sorted run.
    Run { on_disk: bool },
    /// In this block of a partial merge's sorted right side.
    Indexed(u32),
    /// Among the sorted rows that a merge's cursor walks along.
    Tape,
    /// Looked up, or freed with its table.
    Done,
}

/// One row's walk from its home cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub row: RowId,
    pub hash: u32,
    pub home: Slot,
    /// The cells that held other keys.
    pub passed: Vec<u32>,
    pub at: Slot,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub step: usize,
    pub counters: Counters,
    /// The search that this step belongs to, up to and including its outcome.
    pub search: Option<Search>,
    /// The last cell of the array that any search visited.
    pub latest_cell: u32,
    /// Whether the buckets or the algorithm changed after the table was made, so that its rows outlive it.
    pub rebucketing: bool,
    pub merge: MergeScene,
    pub pairs: PairScene,
    pub groups: GroupScene,
    /// By row: its place, and the step that put it there.
    places: Vec<(Place, u32)>,
}

impl Scene {
    pub fn first(trace: &Trace) -> Self {
        let mut scene = Self {
            step: 0,
            counters: Counters::default(),
            search: None,
            latest_cell: 0,
            rebucketing: false,
            merge: MergeScene::default(),
            pairs: PairScene::default(),
            groups: GroupScene::new(if trace.grouping.is_some() { trace.rows.len() } else { 0 }),
            places: vec![(Place::Input, 0); trace.rows.len()],
        };
        scene.apply(trace, &trace.steps[0]);
        scene
    }

    /// Moves on by one step, which the trace must have.
    pub fn advance(&mut self, trace: &Trace) {
        self.step += 1;
        self.apply(trace, &trace.steps[self.step]);
    }

    /// The algorithm that is running, which after a switch is not the one that the join began with.
    pub fn algorithm(&self, trace: &Trace) -> Algorithm {
        let has_left_hash_join = self.counters.merge.switched && self.counters.table.is_none();
        if has_left_hash_join { Algorithm::PartialMerge } else { trace.join.algorithm }
    }

    pub fn place(&self, row: RowId) -> Place {
        self.places[row as usize].0
    }

    /// The rows of every place that has any, in the order they arrived there.
    pub fn rows_by_place(&self) -> BTreeMap<Place, Vec<RowId>> {
        let mut groups: BTreeMap<Place, Vec<RowId>> = BTreeMap::new();
        for (row, &(place, _)) in (0..).zip(&self.places) {
            groups.entry(place).or_default().push(row);
        }
        for rows in groups.values_mut() {
            rows.sort_few_by_key(|&row| self.places[row as usize].1);
        }
        groups
    }

    pub fn rows_at(&self, place: Place) -> impl Iterator<Item = RowId> {
        (0..).zip(&self.places).filter(move |(_, at)| at.0 == place).map(|(row, _)| row)
    }

    /// The rows in a slot of the current table.
    pub fn rows_in(&self, slot: Slot) -> impl Iterator<Item = RowId> {
        self.rows_at(self.place_of(slot))
    }

    fn place_of(&self, slot: Slot) -> Place {
        Place::Table(self.counters.current_table_number(), slot)
    }

    fn apply(&mut self, trace: &Trace, step: &Step) {
        match &step.snapshot {
            Some(snapshot) => self.counters = snapshot.counters.clone(),
            None => self.counters.apply(&step.event),
        }
        if !matches!(step.event, Event::Row(..)) {
            self.search = None;
        }
        match &step.event {
            Event::Merge(MergeEvent::Switched) => self.rebucketing = true,
            Event::BlockStored { .. } => {
                self.relocate(|place| if place == Place::InHand { Place::Stored } else { place })
            }
            Event::BlockRead { rows, .. } | Event::BlockLoaded { rows, .. } => self.put(&rows.ids, Place::InHand),
            Event::BlockSplit { origin, kept, spilled, .. } => {
                self.put(&kept.ids, if *origin == Origin::Block { Place::InHand } else { Place::Stored });
                for share in spilled {
                    self.put(&share.rows.ids, Place::Disk(share.bucket));
                }
            }
            Event::BlockProbed { .. } => {
                self.relocate(|place| if place == Place::InHand { Place::Done } else { place })
            }
            Event::BucketsDoubled { .. } | Event::BucketsCreated { switched: true, .. } => self.rebucketing = true,
            Event::TableCreated { .. } => self.rebucketing = false,
            Event::TableDropped => {
                let fate = if self.rebucketing { Place::Stored } else { Place::Done };
                self.relocate(|place| if matches!(place, Place::Table(..) | Place::Stored) { fate } else { place });
            }
            Event::ResizeEnded { moves } => self.move_slots(moves.iter().map(|&(old, new)| (Slot::Cell(old), new))),
            Event::ConvertedToArray { moves, .. } => {
                self.move_slots(moves.iter().copied());
                self.latest_cell = 0;
            }
            Event::Resident { placed, .. } => {
                placed.iter().for_each(|&(row, slot)| self.put(&[row], self.place_of(slot)));
            }
            Event::Lanes(LaneEvent::Scattered { lanes, .. }) => {
                (0..).zip(lanes).for_each(|(lane, rows)| self.put(&rows.ids, Place::Lane(lane)));
            }
            Event::Groups { event, .. } => {
                self.groups.apply(event);
                if let GroupEvent::BlockTaken { rows, .. } = event {
                    self.put(&rows.ids, Place::InHand);
                }
            }
            &Event::Row(row, event) => self.apply_to_row(trace, row, event),
            _ => {}
        }
        self.pairs.apply(&step.event);
        for (rows, place) in self.merge.apply(&step.event, &self.counters) {
            self.put(&rows, place);
        }
    }

    fn apply_to_row(&mut self, trace: &Trace, row: RowId, event: RowEvent) {
        let is_right = trace.rows[row as usize].side == Side::Right;
        let without_cell = if trace.join.matching.keys_only { Place::Done } else { Place::Stored };
        self.search.take_if(|search| search.row != row);
        match event {
            RowEvent::Hashed { hash, home } => self.search = Some(Search { row, hash, home, passed: vec![], at: home }),
            RowEvent::Collided { cell, next } => {
                if let Some(search) = &mut self.search {
                    search.passed.push(cell);
                    search.at = Slot::Cell(next);
                }
            }
            RowEvent::KeyAdded(slot) | RowEvent::Listed(slot) => self.put(&[row], self.place_of(slot)),
            RowEvent::Replaced(slot) => {
                let cell = self.place_of(slot);
                self.relocate(|place| if place == cell { Place::Stored } else { place });
                self.put(&[row], cell);
            }
            RowEvent::Routed { .. } | RowEvent::Compared { .. } | RowEvent::RanOut => {}
            RowEvent::Skipped(_) if self.place(row) == Place::Tape => {}
            RowEvent::Ignored(_) => self.put(&[row], without_cell),
            RowEvent::Skipped(_) if is_right => self.put(&[row], without_cell),
            RowEvent::Found(_) | RowEvent::Missed(_) | RowEvent::Skipped(_) => self.put(&[row], Place::Done),
        }
        if let Some(Search { at: Slot::Cell(cell), .. }) = self.search {
            self.latest_cell = cell;
        }
    }

    fn put(&mut self, rows: &[RowId], place: Place) {
        for &row in rows {
            if self.place(row) != place {
                self.places[row as usize] = (place, self.step as u32);
            }
        }
    }

    /// Moves the current table's rows from one slot to another.
    fn move_slots(&mut self, moves: impl Iterator<Item = (Slot, u32)>) {
        let moves: BTreeMap<_, _> =
            inserted(moves.map(|(old, new)| (self.place_of(old), self.place_of(Slot::Cell(new)))));
        self.relocate(|place| *moves.get(&place).unwrap_or(&place));
    }

    /// Moves whole places at once. Their rows keep their order.
    fn relocate(&mut self, destination: impl Fn(Place) -> Place) {
        for (place, _) in &mut self.places {
            *place = destination(*place);
        }
    }
}
