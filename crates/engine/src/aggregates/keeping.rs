//! Which states keep their values, for those who weigh a state without filling it.

use super::container::{Container, node_bytes};
use super::{Aggregate, Growth};
use crate::column::Column;

/// How a state grows with the values that it is given.
#[derive(Clone, Copy)]
pub(crate) struct Keeping {
    pub(super) container: Container,
    /// Values past this many take no more room.
    pub(super) most_values: u64,
}

impl Aggregate {
    /// `None` for a state of a fixed size.
    pub fn keeping(&self) -> Option<Keeping> {
        self.recipe.keeping
    }
}

impl Keeping {
    /// Whether a value that it has already takes no more room.
    pub fn is_distinct(self) -> bool {
        matches!(self.container, Container::Set { .. } | Container::Sketch)
    }

    pub fn growth(self, values: u64) -> Growth {
        self.container.growth(values.min(self.most_values))
    }

    pub fn kept(self, values: u64) -> u64 {
        values.min(self.most_values)
    }

    /// What these values take in the arena, beside their container.
    pub fn node_bytes(self, values: &Column) -> u64 {
        if matches!(self.container, Container::Array { has_nodes: true, .. }) { node_bytes(values) } else { 0 }
    }
}
