//! Turns one join's events into a trace.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
use joinscope_sql::Span;
use joinscope_trace::groups::Grouping;
use joinscope_trace::{Comparison, Event, JoinHeading, Pair, Row, RowEvent, RowId, Side, Step, Trace, Zoom};

use super::thinning::Thinned;
use crate::column::{Column, Quoting};
use crate::error::Error;
use crate::ledger::{Ledger, Tally};
use crate::types::{DataType, Number};

/// Longer values are cut, so that a trace stays small whatever the rows hold.
const MAX_VALUE_CHARS: usize = 60;

/// Which join of a statement to record, and how closely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recording {
    /// Its place among the query's [`Watchable`](crate::Watchable)s.
    pub join: usize,
    pub zoom: Zoom,
}

pub(crate) struct Recorder {
    recording: Recording,
    subject: OnceCell<Subject>,
    grouping: OnceCell<Grouping>,
    rows: RefCell<FollowedRows>,
    blocks: RefCell<Thinned>,
}

struct Subject {
    heading: JoinHeading,
    sides: Vec<(Side, Span)>,
    ledger: Rc<Ledger>,
    join_bytes: Tally,
}

#[derive(Default)]
struct FollowedRows {
    rows: Vec<Row>,
    steps: Vec<Step>,
    /// For each row, the last step that was about it.
    last_steps: Vec<Option<usize>>,
    /// The step at which a nested loop tested each pair.
    tests: HashMap<(RowId, RowId), usize>,
}

impl Recorder {
    pub fn new(recording: Recording) -> Rc<Self> {
        let (subject, grouping, rows, blocks) = Default::default();
        Rc::new(Self { recording, subject, grouping, rows, blocks })
    }

    pub fn zoom(&self) -> Zoom {
        self.recording.zoom
    }

    pub fn watches(&self, join: usize) -> bool {
        self.recording.join == join
    }

    pub fn begin(&self, heading: JoinHeading, sides: Vec<(Side, Span)>, ledger: Rc<Ledger>, join_bytes: Tally) {
        self.subject.get_or_init(|| Subject { heading, sides, ledger, join_bytes });
    }

    pub fn begin_grouping(&self, grouping: Grouping) {
        self.grouping.get_or_init(|| grouping);
    }

    pub fn record(&self, event: Event) {
        let subject = self.subject.get().expect("a join begins before its first event");
        let step = Step {
            event,
            memory: subject.ledger.memory(),
            join_bytes: subject.join_bytes.bytes(),
            output: Vec::new(),
            snapshot: None,
        };
        self.push(step);
    }

    fn push(&self, step: Step) {
        if self.zoom() == Zoom::Blocks {
            return self.blocks.borrow_mut().push(step);
        }
        let followed = &mut *self.rows.borrow_mut();
        if let Event::Row(id, _) = step.event {
            followed.last_steps[id as usize] = Some(followed.steps.len());
        }
        if let Event::Row(left, RowEvent::Compared { right, outcome: Comparison::Tested }) = step.event {
            followed.tests.insert((left, right), followed.steps.len());
        }
        followed.steps.push(step);
    }

    /// Adds a block's rows to the trace, and returns the ids by which to follow them.
    pub fn introduce(&self, side: Side, rows: usize, keys: &[&Column], values: &[&Column]) -> Column {
        let followed = &mut *self.rows.borrow_mut();
        let first = followed.rows.len() as u32;
        followed.rows.extend((0..rows).map(|row| {
            let texts = |columns: &[&Column]| {
                columns.iter().map(|column| column.short_text(row, Quoting::Raw, MAX_VALUE_CHARS)).collect::<Vec<_>>()
            };
            Row { side, key: texts(keys).join(", "), values: texts(values) }
        }));
        followed.last_steps.resize(followed.rows.len(), None);
        Column::of_numbers(DataType::Number(Number::UInt32), (first..first + rows as u32).collect::<Vec<_>>())
    }

    /// A join looks up a whole block before it builds any output. An output row is shown at the step that found it.
    pub fn credit(&self, pair: Pair) {
        let followed = &mut *self.rows.borrow_mut();
        let tested_at = pair.left.zip(pair.right).and_then(|pair| followed.tests.get(&pair).copied());
        let found_at =
            tested_at.or_else(|| followed.last_steps[pair.left? as usize]).unwrap_or(followed.steps.len() - 1);
        followed.steps[found_at].output.push(pair);
    }

    /// The table's state, for the snapshots from now on.
    pub fn sample_table(&self, occupancy: String, longest_list: u64) {
        self.blocks.borrow_mut().sample_table(occupancy, longest_list);
    }

    /// `None` if the join never began.
    pub fn finish(&self, error: Option<&Error>) -> Option<(Trace, Vec<(Side, Span)>)> {
        let subject = self.subject.get()?;
        // The join has freed its memory by now, so the last step keeps the figures of the one before.
        let (memory, join_bytes) = match self.zoom() {
            Zoom::Rows => self.rows.borrow().steps.last().map(|step| (step.memory, step.join_bytes)),
            Zoom::Blocks => self.blocks.borrow().latest_bytes(),
        }?;
        let event = error.map_or(Event::Finished, |error| Event::Failed {
            error: error.code.to_string(),
            message: error.message.clone(),
            in_view: None,
            held: subject.ledger.refused().unwrap_or(memory),
        });
        self.push(Step { event, memory, join_bytes, output: Vec::new(), snapshot: None });
        let FollowedRows { rows, mut steps, .. } = self.rows.take();
        steps.extend(self.blocks.take().into_steps());
        let (join, grouping) = (subject.heading.clone(), self.grouping.get().cloned());
        Some((Trace { zoom: self.zoom(), join, grouping, rows, steps }, subject.sides.clone()))
    }
}
