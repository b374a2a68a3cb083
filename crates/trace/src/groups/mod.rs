//! The story of a GROUP BY: what it tells its observer, and what that adds up to.

mod counters;
mod event;
mod heading;
mod outline;
mod scene;

pub use counters::GroupCounters;
pub use event::{Fold, GroupEvent, LaneFigures, Source, StateView, TableMode, Threshold};
pub use heading::{Grouping, KeyMethod, NearbyJoin, StateHeading};
pub use outline::GroupOutline;
pub use scene::{GroupScene, Member, Spot};
