//! The syntax tree. As in ClickHouse, every operator is a function call.

mod column_name;
mod derived;
mod expr;
mod query;
mod statement;
mod window;

pub use derived::{Alteration, Change, Declaration, Definition, DerivedKind};
pub use expr::{Applied, Expr, ExprKind, Literal, TypeArgument, TypeName, Wildcard};
pub use query::{
    ArrayJoin, ClauseSpans, Cte, From, Join, JoinConstraint, JoinKind, Limit, LimitBy, OrderBy, OrderKey, Query,
    Select, Strictness, TableRef, TableSource, UnionMode, With,
};
pub use statement::*;
pub use window::{Bound, Frame, Window};

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: String,
    pub span: Span,
}
