//! FINAL.

use std::rc::Rc;

use super::Emitter;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::plan::{FinalMerge, Plan};

/// `input` is a scan, perhaps under filters on the key.
pub(super) async fn run(_input: &Plan, _step: &FinalMerge, _context: &Rc<Context>, _out: Emitter) -> Result<()> {
    Err(Error::unsupported("FINAL"))
}
