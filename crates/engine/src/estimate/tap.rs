//! Keeps what each step of a sample run hands on.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::block::Block;
use crate::plan::NodeKey;

/// Past this many rows of a step, its blocks are only counted.
const MAX_KEPT_ROWS: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct Tap(RefCell<BTreeMap<NodeKey, Tapped>>);

#[derive(Clone, Default)]
pub(crate) struct Tapped {
    pub rows: u64,
    /// The first ones.
    pub blocks: Vec<Block>,
}

impl Tap {
    pub fn see(&self, node: NodeKey, block: &Block) {
        let mut all = self.0.borrow_mut();
        let tapped = all.entry(node).or_default();
        tapped.blocks.extend((tapped.rows < MAX_KEPT_ROWS).then(|| block.clone()));
        tapped.rows += block.rows as u64;
    }

    pub(super) fn of(&self, node: NodeKey) -> Tapped {
        self.0.borrow().get(&node).cloned().unwrap_or_default()
    }

    pub(super) fn forget(&self, node: NodeKey) {
        self.0.borrow_mut().remove(&node);
    }
}
