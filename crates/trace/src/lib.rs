//! What a run leaves behind, and how to play it back. The page and the engine share this crate and nothing else.

pub mod advice;
mod algorithm;
mod by_side;
pub mod compare;
mod counters;
pub mod estimate;
mod event;
pub mod figure;
pub mod groups;
pub mod highlight;
mod key_ends;
mod lane_counters;
mod lane_event;
pub mod lesson;
mod memory;
mod merge;
mod merge_event;
pub mod narration;
pub mod ordered_json;
mod outline;
mod pairs;
pub mod plan;
pub mod protocol;
pub mod pseudocode;
mod replay;
mod report;
pub mod scan;
mod scene;
mod sort_few;
pub mod tables;
mod trace;
pub mod units;
mod version;

pub use algorithm::Algorithm;
pub use by_side::BySide;
pub use counters::{BucketCounters, Counters, FileCounters, Resident, TableCounters};
pub use event::{
    Addressing, Comparison, Event, Origin, Phase, RowEvent, RowId, RowSet, Share, Side, Skip, Slot, ViewFailure,
};
pub use key_ends::SharedEnds;
pub use lane_counters::{LaneCounters, LaneTotals};
pub use lane_event::{LaneEvent, LaneLayout, LaneSize};
pub use memory::{Limit, LimitEffect, LimitScope, Memory, Owner};
pub use merge::{IndexTile, MergeCounters, MergeOutline, MergeScene, Run, SortCounters, SortedRows, Visit};
pub use merge_event::{KeyRange, MergeEvent};
pub use outline::{Landmark, LandmarkKind, Outline, PhaseSpan};
pub use pairs::PairScene;
pub use replay::{Output, Replay};
pub use report::{JoinStats, Report, Stats};
pub use scene::{Place, Scene, Search};
pub use sort_few::{SortFew, inserted};
pub use trace::{Input, JoinHeading, Matching, Pair, Row, Snapshot, Step, Trace, Zoom};
pub use version::Version;
