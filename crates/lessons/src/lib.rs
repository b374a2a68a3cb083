//! Markdown pages with figures: checks them against the engine, and builds lessons into static pages.
//!
//! `markdown` cuts a [`Page`] into pieces. An `edition` is the page under one version, with its expressions worked out
//! by `scope` from the runs that `lab` makes. [`check`] then runs its figures and challenges, and a [`Course`] writes it out.

mod check;
mod edition;
mod expression;
mod fault;
mod fields;
mod lab;
mod markdown;
mod page;
mod real;
mod scope;
mod site;

pub use check::{Checked, check, show};
pub use fault::Fault;
pub use page::Page;
pub use real::{ClickHouse, confirm};
pub use site::{Built, Course, File};
