//! Window functions, LIMIT BY, ARRAY JOIN and `generateRandom`.

use std::rc::Rc;

use super::{Blocks, Emitter};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::plan::steps::{ArrayJoin, Generator, LimitBy, Window};

pub(super) async fn window(_: Blocks<'_>, _: &Window, _: &Rc<Context>, _: Emitter) -> Result<()> {
    Err(Error::unsupported("window functions"))
}

pub(super) async fn limit_by(_: Blocks<'_>, _: &LimitBy, _: &Rc<Context>, _: Emitter) -> Result<()> {
    Err(Error::unsupported("LIMIT BY"))
}

pub(super) async fn array_join(_: Blocks<'_>, _: &ArrayJoin, _: &Rc<Context>, _: Emitter) -> Result<()> {
    Err(Error::unsupported("ARRAY JOIN"))
}

pub(super) async fn generate(_: &Generator, _: &Rc<Context>, _: Emitter) -> Result<()> {
    Err(Error::unsupported("generateRandom"))
}
