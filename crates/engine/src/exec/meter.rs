//! What each step of a plan has done so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_trace::JoinStats;
use joinscope_trace::plan::{Columns, NodeFigures, NodeKind, PlanReport};
use joinscope_trace::scan::ColumnBytes;

use super::scan_log::ScanLog;
use crate::block::{Block, ColumnId};
use crate::plan::{NodeKey, QueryPlan};
use crate::profile::Profile;

#[derive(Debug, Default)]
pub(crate) struct Meter {
    figures: Cell<NodeFigures>,
    held_bytes: Cell<u64>,
    pub(super) scan: OnceCell<RefCell<ScanLog>>,
    taken: RefCell<Vec<ColumnBytes>>,
}

impl Meter {
    pub fn count(&self, update: impl FnOnce(&mut NodeFigures)) {
        let mut figures = self.figures.get();
        update(&mut figures);
        self.figures.set(figures);
    }

    /// A block of a join's right side, whose columns have these `names`.
    pub fn count_taken(&self, block: &Block, names: &[(ColumnId, String)], profile: &Profile) {
        let mut taken = self.taken.borrow_mut();
        let named =
            names.iter().filter_map(|(id, name)| Some((name, &block.columns.iter().find(|(own, _)| own == id)?.1)));
        for (index, (name, column)) in named.enumerate() {
            if index == taken.len() {
                taken.push(ColumnBytes {
                    name: name.clone(),
                    data_type: column.data_type.to_string(),
                    rows: 0,
                    bytes: 0,
                });
            }
            taken[index].rows += block.rows as u64;
            taken[index].bytes += column.data_bytes(profile);
        }
    }

    fn columns(&self) -> Columns {
        match (self.scan.get(), self.taken.borrow().as_slice()) {
            (Some(log), _) => Columns::Scanned(log.borrow().report.clone()),
            (None, []) => Columns::NotKept,
            (None, taken) => Columns::Taken(taken.to_vec()),
        }
    }

    /// One of its reservations has changed size.
    pub fn resize(&self, from_bytes: u64, to_bytes: u64) {
        self.held_bytes.update(|held| held - from_bytes + to_bytes);
        self.count(|figures| figures.peak_bytes = figures.peak_bytes.max(self.held_bytes.get()));
    }
}

pub(crate) struct MeteredPlan {
    outline: PlanReport,
    /// One for each node.
    meters: Vec<(NodeKey, Rc<Meter>)>,
}

impl MeteredPlan {
    pub fn new(query: &QueryPlan) -> Self {
        let (outline, keys) = query.outline();
        let meters =
            outline.nodes.iter().map(|node| Rc::new(Meter { figures: Cell::new(node.figures), ..Meter::default() }));
        Self { meters: keys.into_iter().zip(meters).collect(), outline }
    }

    pub fn meter(&self, node: NodeKey) -> Option<Rc<Meter>> {
        self.meters.iter().find(|(key, _)| *key == node).map(|(_, meter)| meter.clone())
    }

    pub fn is_join(&self, ordinal: usize) -> bool {
        self.outline.nodes.iter().any(|node| node.kind == NodeKind::Join && node.watchable == Some(ordinal))
    }

    /// `tracked` has the figures of the watchables.
    pub fn report(&self, tracked: &BTreeMap<usize, JoinStats>) -> PlanReport {
        let mut report = self.outline.clone();
        for (node, (_, meter)) in report.nodes.iter_mut().zip(&self.meters) {
            let spilled_bytes =
                node.watchable.and_then(|ordinal| tracked.get(&ordinal)).map_or(0, |stats| stats.spilled_bytes);
            node.figures = NodeFigures { spilled_bytes, ..meter.figures.get() };
            node.columns = meter.columns();
        }
        report
    }
}
