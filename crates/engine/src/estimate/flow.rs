//! What passes from one step to the next at the full size.

use super::costs::{Held, Holding};
use super::scan::open_parts;
use crate::plan::NodeKey;

/// The rows that a step hands on, and the memory that it and its inputs hold.
#[derive(Clone, Default)]
pub(crate) struct Flow {
    pub rows: f64,
    pub width: f64,
    /// The share of its bytes that is in strings and arrays.
    pub string_share: f64,
    pub share_saved_in_file: f64,
    pub block_rows: f64,
    pub threads: f64,
    /// The most before its first row.
    pub before: Held,
    /// While its rows flow.
    pub during: Held,
    /// The part of that which outlasts its last row.
    pub kept: Held,
    /// The runtime filters that have dropped rows on the way here, each with the share that it left.
    pub filters: Vec<(NodeKey, f64)>,
}

impl Flow {
    pub fn bytes(&self) -> f64 {
        self.rows * self.width
    }

    pub fn file_bytes(&self) -> f64 {
        self.bytes() * (1.0 - self.share_saved_in_file)
    }

    pub fn block_bytes(&self) -> f64 {
        self.block_rows.min(self.rows) * self.width
    }

    /// So many of its bytes, as the two kinds that fixed and variable widths are held as.
    pub fn held_as(&self, [fixed, strings]: [Holding; 2], bytes: f64) -> Held {
        fixed.of(bytes * (1.0 - self.string_share)) + strings.of(bytes * self.string_share)
    }

    /// What reading it in key order holds. Every part is open at once, and an INSERT's parts are merged to only a few.
    pub fn held_in_order(&self) -> Held {
        let one_part =
            (self.during.0[Holding::ReadBuffers as usize] + self.during.0[Holding::ReadBlocks as usize]) / self.threads;
        Holding::OrderedParts.of(open_parts(self.rows) * one_part)
    }

    /// A sample's runtime filters pass every row, so this much of a sample's rows is left at the full size.
    pub fn share_left(&self) -> f64 {
        self.filters.iter().map(|(_, share)| share).product()
    }
}
