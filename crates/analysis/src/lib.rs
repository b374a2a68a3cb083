//! Answers about a script or a query, for the page and the command.

mod estimate;
mod nearby_join;
mod problem;
mod result_table;
mod scenario;
mod swap;
mod watch;

pub use estimate::Estimator;
pub use scenario::describe;
pub use swap::swap_sides;
pub use watch::Workbench;
