use super::{Expr, Ident, Setting, TableName};
use crate::Span;

/// One SELECT, or several joined by UNION ALL.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub selects: Vec<Select>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub ctes: Vec<Cte>,
    /// The `WITH expression AS name` items.
    pub with: Vec<Expr>,
    pub distinct: bool,
    pub items: Vec<Expr>,
    pub from: Option<From>,
    pub prewhere: Option<Expr>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub order_by: Option<OrderBy>,
    pub limit: Limit,
    pub settings: Vec<Setting>,
    pub spans: ClauseSpans,
}

/// Where each clause is, with its keyword. One that is not there has an empty span.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClauseSpans {
    pub distinct: Span,
    pub prewhere: Span,
    pub filter: Span,
    pub group_by: Span,
    pub having: Span,
    pub order_by: Span,
    pub limit: Span,
}

/// A WITH clause that stands before INSERT INTO.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct With {
    pub ctes: Vec<Cte>,
    pub aliases: Vec<Expr>,
}

impl Query {
    /// Makes what `with` defines usable throughout the query.
    pub fn prepend(&mut self, with: With) {
        self.selects[0].ctes.splice(..0, with.ctes);
        self.selects[0].with.splice(..0, with.aliases);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cte {
    pub name: Ident,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub struct From {
    pub first: TableRef,
    pub joins: Vec<Join>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableRef {
    pub source: TableSource,
    pub alias: Option<Ident>,
    /// The word FINAL.
    pub final_keyword: Option<Span>,
    /// With the alias and FINAL.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Table(TableName),
    Function(Ident, Vec<Expr>),
    Subquery(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    /// `None` leaves it to `join_default_strictness`.
    pub strictness: Option<Strictness>,
    /// The keywords up to and including JOIN, or the comma.
    pub operator: Span,
    pub table: TableRef,
    pub constraint: JoinConstraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    All,
    Any,
    Semi,
    Anti,
    Asof,
}

impl JoinKind {
    pub const ALL: [Self; 5] = [Self::Inner, Self::Left, Self::Right, Self::Full, Self::Cross];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Inner => "INNER",
            Self::Left => "LEFT",
            Self::Right => "RIGHT",
            Self::Full => "FULL",
            Self::Cross => "CROSS",
        }
    }

    /// The kind that gives the same rows with the sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            symmetric => symmetric,
        }
    }
}

impl Strictness {
    pub const ALL: [Self; 5] = [Self::All, Self::Any, Self::Semi, Self::Anti, Self::Asof];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::All => "ALL",
            Self::Any => "ANY",
            Self::Semi => "SEMI",
            Self::Anti => "ANTI",
            Self::Asof => "ASOF",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinConstraint {
    On(Expr),
    Using(Vec<Ident>),
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OrderBy {
    /// `ORDER BY ALL`. The key's expression is the word itself.
    All(OrderKey),
    Keys(Vec<OrderKey>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderKey {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limit {
    pub count: Option<Expr>,
    pub offset: Option<Expr>,
}
