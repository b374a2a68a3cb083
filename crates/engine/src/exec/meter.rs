//! What each step of a plan has done so far.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_trace::JoinStats;
use joinscope_trace::plan::{NodeFigures, NodeKind, PlanReport};

use crate::plan::{NodeKey, QueryPlan};

#[derive(Debug, Default)]
pub(crate) struct Meter {
    figures: Cell<NodeFigures>,
    held_bytes: Cell<u64>,
}

impl Meter {
    pub fn count(&self, update: impl FnOnce(&mut NodeFigures)) {
        let mut figures = self.figures.get();
        update(&mut figures);
        self.figures.set(figures);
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
        }
        report
    }
}
