//! Skip indexes and projections, and the ALTER commands on them.

use super::{Expr, Ident, Query};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DerivedKind {
    Index,
    Projection,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Ident,
    pub definition: Definition,
}

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a table has only a few")]
pub enum Definition {
    /// `expr TYPE kind(arguments) GRANULARITY n`.
    Index {
        expr: Expr,
        kind: Ident,
        arguments: Vec<Expr>,
        granularity: Option<Expr>,
    },
    Projection(Query),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    Add { declaration: Box<Declaration>, if_not_exists: bool },
    Change { change: Change, kind: DerivedKind, name: Ident, if_exists: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Builds it for the parts that lack it.
    Materialize,
    /// Takes it from the parts, and keeps the declaration.
    Clear,
    Drop,
}
