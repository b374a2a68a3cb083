//! The kinds of work and of memory, and what one unit of each comes to. `./dev calibrate` writes `costs.tsv`.

use std::collections::BTreeMap;
use std::ops::Add;
use std::sync::LazyLock;

use joinscope_trace::{Version, inserted};
use strum::{EnumCount, VariantNames};

#[derive(Clone, Copy, EnumCount, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Work {
    Query,
    ScanByte,
    /// A string or an array, which is read one at a time.
    ScanString,
    Call,
    StringCall,
    /// Of memory that a query takes and touches for the first time.
    FreshByte,
    /// Moved from one block to another.
    CopyByte,
    BuildRow,
    SetBuildRow,
    /// A row that a table of the parallel layout takes, under a lock.
    SharedBuildRow,
    /// An access to a table that is too large for a core's own cache.
    BuildMiss,
    /// The same, for the cache that the cores share.
    BuildFarMiss,
    ProbeRow,
    SetProbeRow,
    ProbeMiss,
    ProbeFarMiss,
    /// Hashing and comparing a key that is no single word.
    WideKey,
    /// Following a key to its bytes outside the table.
    KeyMiss,
    /// One value of a right row, fetched for the output.
    Gather,
    GatherString,
    GatherMiss,
    /// Following the list of a key's rows.
    ListMiss,
    AsofStep,
    DictionaryRow,
    DictionaryMiss,
    FilterRow,
    ScatterByte,
    SpillByte,
    RereadByte,
    SortRow,
    SortStringRow,
    /// One level of the heap that merges sorted runs.
    MergeStep,
    MergeStringStep,
    MergeByte,
    MergeJoinRow,
    /// A right row that `partial_merge` passes for one left block.
    VisitRow,
    VisitStringRow,
    Pair,
    FinalRow,
    WindowRow,
    GroupRow,
    GroupWideKey,
    GroupSerializedKey,
    GroupKeyMiss,
    GroupMiss,
    GroupFarMiss,
    NewGroup,
    MergedGroup,
    MergedSerializedGroup,
    SetAsideRow,
    StateUpdate,
    /// A value for a state that keeps its values, in a set or in a list.
    StateInsert,
    StateAppend,
    StateMiss,
}

/// The first few are counted by the ledger's rules. The others are the blocks and buffers of ClickHouse's threads.
#[derive(Clone, Copy, EnumCount, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Holding {
    Table,
    Stored,
    /// Apart, as their buffers can have spare room.
    StoredStrings,
    Sorted,
    SortedStrings,
    Groups,
    States,
    SetAside,
    Files,
    /// `partial_merge`'s sorted runs, and the blocks that it makes of them while it still holds those.
    Recut,
    /// The arenas of the lanes, where merging their lists adds to them.
    MergedLists,
    /// The sets in which threads drop repeats before a DISTINCT.
    LaneSets,
    /// The copy of its keys that a set keeps for indexes, and the further ones of an index that uses it.
    Members,
    IndexedMembers,
    /// One for each column that a thread reads.
    ReadBuffers,
    ReadBlocks,
    /// Those of a read in key order, which has every part open at once.
    OrderedParts,
    JoinBlocks,
    MergeBlocks,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Held(pub [f64; Holding::COUNT]);

impl Holding {
    pub fn of(self, bytes: f64) -> Held {
        let mut held = Held::default();
        held.0[self as usize] = bytes;
        held
    }
}

impl Held {
    pub fn times(self, factor: f64) -> Self {
        Self(self.0.map(|bytes| bytes * factor))
    }

    /// Before any factor.
    pub fn counted(&self) -> f64 {
        self.0.iter().sum()
    }
}

impl Add for Held {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind] + other.0[kind]))
    }
}

pub(crate) struct Costs {
    version: Version,
    nanoseconds: Vec<f64>,
    factors: Vec<f64>,
    /// What the real figure is at least and at most, as a multiple of the estimate, for nine queries in ten.
    pub peak_range: [f64; 2],
    pub time_range: [f64; 2],
}

/// A line for each name, and a column for each version.
static COSTS: LazyLock<Vec<Costs>> = LazyLock::new(|| {
    let lines: Vec<Vec<&str>> = include_str!("costs.tsv").lines().map(|line| line.split('\t').collect()).collect();
    let of_column = |column: usize| {
        let value = |name: &&str| {
            let line = lines.iter().find(|line| line[0] == *name);
            line.and_then(|line| line[column].parse().ok()).expect("costs.tsv has a number for every name")
        };
        Costs {
            version: lines[0][column].parse().expect("costs.tsv is headed by versions"),
            nanoseconds: Work::VARIANTS.iter().map(value).collect(),
            factors: Holding::VARIANTS.iter().map(value).collect(),
            peak_range: [value(&"peak_low"), value(&"peak_high")],
            time_range: [value(&"time_low"), value(&"time_high")],
        }
    };
    (1..lines[0].len()).map(of_column).collect()
});

impl Costs {
    pub fn of(version: Version) -> &'static Self {
        COSTS.iter().find(|costs| costs.version == version).expect("costs.tsv has every version")
    }

    pub fn bytes(&self, held: &Held) -> f64 {
        weighed(&held.0, &self.factors)
    }

    pub fn ms(&self, work: &[f64]) -> f64 {
        weighed(work, &self.nanoseconds) / 1e6
    }
}

fn weighed(counts: &[f64], weights: &[f64]) -> f64 {
    counts.iter().zip(weights).map(|(count, weight)| count * weight).sum()
}

/// Leaves out the kinds that have none.
pub(super) fn named<Kind: VariantNames>(counts: &[f64]) -> BTreeMap<String, f64> {
    let pairs = Kind::VARIANTS.iter().zip(counts).filter(|(_, count)| **count > 0.0);
    inserted(pairs.map(|(name, count)| ((*name).to_owned(), count.ceil())))
}
