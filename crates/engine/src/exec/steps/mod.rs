//! Window functions, LIMIT BY, ARRAY JOIN and the table functions that make up rows.

mod array_join;
mod generate;
mod limit_by;
mod window;

pub(super) use self::array_join::array_join;
pub(super) use self::generate::generate;
pub(super) use self::limit_by::limit_by;
pub(super) use self::window::window;
