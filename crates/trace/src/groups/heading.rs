use serde::{Deserialize, Serialize};

/// What is known of a GROUP BY before it runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grouping {
    pub method: KeyMethod,
    pub cell_bytes: u64,
    /// At most [`Grouping::SHOWN_STATES`] of its aggregates, the growing ones if there is no room for all.
    pub states: Vec<StateHeading>,
    /// The fixed bytes of one group's states, with those that are not shown.
    pub state_bytes: u64,
    /// `max_threads`, and how many of them its input can keep busy.
    pub threads: u64,
    pub lanes: u32,
    /// Of a two-level table.
    pub parts: u32,
    pub nearby_join: Option<NearbyJoin>,
}

impl Grouping {
    pub const SHOWN_STATES: usize = 3;
    /// The lanes after these run like the others, but are not drawn.
    pub const SHOWN_LANES: usize = 8;
}

/// How a key finds its group, which ClickHouse picks from the key's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeyMethod {
    /// With no GROUP BY clause there is one group and no table.
    NoKey,
    /// One or two bytes index an array.
    Array,
    /// One number, or several packed together, in the cell.
    Packed,
    Text,
    /// The key's columns are written out one after another in the arena.
    Serialized,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateHeading {
    /// The call as written.
    pub call: String,
    pub fixed_bytes: u64,
    pub grows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NearbyJoin {
    /// The rows to group come out of a join.
    Before,
    /// This many of the groups go on into a join.
    After { rows: u64 },
}
