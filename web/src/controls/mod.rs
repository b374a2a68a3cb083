//! The cards beside the stage.

mod algorithm;
mod data;
mod pickers;
mod query;
mod slider;
mod stats;
mod stops;

pub use algorithm::AlgorithmCard;
pub use data::DataCard;
pub use pickers::{Choice, Menu};
pub use query::QueryCard;
pub use slider::Slider;
pub use stats::StatsCard;
pub use stops::Quantity;
