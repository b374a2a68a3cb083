//! The cards beside the stage, whose parts are a figure's controls too.

mod algorithm;
mod data;
mod pickers;
mod query;
mod slider;
mod stats;
mod stops;

pub use algorithm::{AlgorithmCard, AlgorithmChoice, MemorySlider, Settings, VersionChoice};
pub use data::{DataCard, Parameters};
pub use pickers::{Choice, Menu};
pub use query::{QueryCard, RunButtons};
pub use slider::Slider;
pub use stats::{RunStats, StatsCard};
pub use stops::Quantity;
