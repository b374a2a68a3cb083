//! Answers about a script or a query, for the page and the command.

mod advise;
mod compare;
mod estimate;
mod grade;
mod lesson;
mod literal;
mod nearby_join;
mod oversize;
mod problem;
mod result_table;
mod scenario;
mod subject;
mod swap;
mod tables;
mod watch;
mod workbench;

pub use estimate::Estimator;
pub use lesson::Observation;
pub use scenario::describe;
pub use swap::swap_sides;
pub use tables::propose;
pub use workbench::Workbench;
