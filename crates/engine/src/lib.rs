//! ClickHouse's joins, and enough of the rest of ClickHouse to feed them.
//!
//! A statement goes `bind` → `plan` → `exec`, and a join within it runs in `join`. The engine knows no browser and no
//! file system: see [`Host`].

mod aggregates;
mod bind;
mod block;
mod column;
mod context;
mod error;
mod estimate;
mod exec;
mod expr;
mod format;
mod functions;
mod host;
mod join;
mod ledger;
mod observer;
mod plan;
mod profile;
mod session;
mod settings;
mod spill;
mod storage;
mod types;
mod wrong_answer;

pub use bind::{Meaning, Origin, Resolution, ResolvedItem, ResolvedJoin, ResolvedTable};
pub use column::{Column, Quoting};
pub use error::{Error, ErrorCode, Fault, Result};
pub use estimate::{Lever, Sample, extrapolate, grown_count};
pub use format::{Discard, Field, Format, Printer, Sink};
pub use host::{Host, PlainHost, ReadProgress, SpillStore};
pub use observer::Recording;
pub use plan::{Watchable, WatchableKind};
pub use session::{Inspection, Outcome, Overrides, Session, TableSizes};
pub use settings::{describe_teaching_setting, has_setting};
pub use types::{DataType, Number};
pub use wrong_answer::is_wrong_answer;
