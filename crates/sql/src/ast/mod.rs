//! The syntax tree. As in ClickHouse, every operator is a function call.

mod expr;
mod query;
mod statement;

pub use expr::{Expr, ExprKind, Literal, TypeArgument, TypeName};
pub use query::{
    ClauseSpans, Cte, From, Join, JoinConstraint, JoinKind, Limit, OrderBy, OrderKey, Query, Select, Strictness,
    TableRef, TableSource, With,
};
pub use statement::{ColumnDef, CreateDictionary, CreateTable, Insert, InsertSource, Setting, Statement, TableName};

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: String,
    pub span: Span,
}
