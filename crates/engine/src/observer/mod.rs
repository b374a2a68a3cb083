//! How an algorithm tells what it does. It runs the same code whether or not anyone is listening.

mod recorder;
mod thinning;

use std::cell::RefCell;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_trace::{Algorithm, Event, JoinHeading, JoinStats, Pair, RowEvent, RowId, RowSet, Side, Zoom};

pub(crate) use self::recorder::Recorder;
pub use self::recorder::Recording;
use crate::block::Block;
use crate::column::Column;
use crate::context::Context;
use crate::ledger::Tally;

/// Always keeps its join's totals. Events reach a recorder only if this is the join being recorded; otherwise the
/// closures that would make them are never called.
#[derive(Clone)]
pub(crate) struct Observer {
    recorder: Option<Rc<Recorder>>,
    stats: Rc<RefCell<JoinStats>>,
    /// Cells, row lists and stored blocks: the number that ClickHouse's join limits test.
    pub join_bytes: Tally,
}

impl Observer {
    /// `describe` gives the heading, and where the query names each side.
    pub fn begin(
        context: &Context,
        ordinal: usize,
        algorithm: Algorithm,
        describe: impl FnOnce() -> (JoinHeading, Vec<(Side, Span)>),
    ) -> Self {
        let join_bytes = Tally::default();
        let recorder = context.recorder.clone().filter(|recorder| recorder.watches(ordinal));
        if let Some(recorder) = &recorder {
            let (heading, sides) = describe();
            recorder.begin(heading, sides, context.ledger.clone(), join_bytes.clone());
        }
        Self { recorder, stats: context.track(ordinal, algorithm), join_bytes }
    }

    /// For a table that is part of no query's story.
    pub fn detached() -> Self {
        Self {
            recorder: None,
            stats: Rc::new(RefCell::new(JoinStats::new(Algorithm::Set))),
            join_bytes: Tally::default(),
        }
    }

    /// The same totals, and no events.
    pub fn muted(&self) -> Self {
        Self { recorder: None, ..self.clone() }
    }

    pub fn count(&self, update: impl FnOnce(&mut JoinStats)) {
        update(&mut self.stats.borrow_mut());
    }

    /// Called wherever the join's limits are tested.
    pub fn count_join_bytes(&self) {
        self.count(|stats| stats.join_bytes = stats.join_bytes.max(self.join_bytes.bytes()));
    }

    pub fn event(&self, event: impl FnOnce() -> Event) {
        if let Some(recorder) = &self.recorder {
            recorder.record(event());
        }
    }

    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_deref()
    }

    /// The recorder, if it follows single rows.
    pub fn at_rows_zoom(&self) -> Option<&Recorder> {
        self.recorder.as_deref().filter(|recorder| recorder.zoom() == Zoom::Rows)
    }

    /// The recorder, if it takes snapshots.
    pub fn at_blocks_zoom(&self) -> Option<&Recorder> {
        self.recorder.as_deref().filter(|recorder| recorder.zoom() == Zoom::Blocks)
    }

    /// Counts rows that are new to the join. At the rows zoom it returns the ids by which to follow them.
    pub fn introduce(&self, side: Side, rows: usize, keys: &[&Column], values: &[&Column]) -> Option<Column> {
        self.count(|stats| *stats.rows_mut(side) += rows as u64);
        self.at_rows_zoom().map(|recorder| recorder.introduce(side, rows, keys, values))
    }

    /// A listener for the rows of `block`, at the rows zoom.
    pub fn rows_of<'a>(&'a self, block: &'a Block) -> Option<impl Fn(usize, RowEvent) + 'a> {
        let (recorder, ids) = (self.at_rows_zoom()?, row_ids(block));
        Some(move |row: usize, event| recorder.record(Event::Row(ids[row], event)))
    }

    /// Output rows, each as its row in `left` and in `right`. A row past the end of its block is the filler.
    pub fn output(&self, left: &Block, right: &Block, pairs: impl Iterator<Item = (u32, u32)>) {
        if let Some(recorder) = self.at_rows_zoom() {
            let id = |block, row: u32| row_ids(block).get(row as usize).copied();
            pairs.for_each(|(l, r)| recorder.credit(Pair { left: id(left, l), right: id(right, r) }));
        }
    }
}

pub(crate) fn row_set(block: &Block) -> RowSet {
    RowSet { count: block.rows as u64, ids: row_ids(block).to_vec() }
}

/// Empty unless the block's join is recorded at the rows zoom.
pub(crate) fn row_ids(block: &Block) -> &[RowId] {
    block.row_ids.as_ref().map_or(&[], |ids| ids.values())
}
