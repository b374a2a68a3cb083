use super::{Expr, Ident, Setting, TableName, Window};
use crate::Span;

/// One SELECT, or several joined by UNION.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub selects: Vec<Select>,
    /// What stands before each SELECT but the first, and where.
    pub unions: Vec<(UnionMode, Span)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnionMode {
    All,
    Distinct,
    /// Left to `union_default_mode`.
    Unstated,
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
    /// `GROUP BY ALL`, which leaves `group_by` empty.
    pub groups_by_all: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(Ident, Window)>,
    pub qualify: Option<Expr>,
    pub order_by: Option<OrderBy>,
    pub limit_by: Option<LimitBy>,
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
    pub qualify: Span,
    pub order_by: Span,
    pub limit: Span,
}

/// A WITH clause that stands before INSERT INTO.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct With {
    pub ctes: Vec<Cte>,
    pub aliases: Vec<Expr>,
}

impl Select {
    /// Each expression in which an alias for the whole SELECT can be defined.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let on = self.from.iter().flat_map(|from| &from.joins).filter_map(|join| match &join.constraint {
            JoinConstraint::On(on) => Some(on),
            _ => None,
        });
        let order = match &self.order_by {
            Some(OrderBy::Keys(keys)) => keys.as_slice(),
            _ => &[],
        };
        let lists =
            [&self.with, &self.items, &self.group_by].into_iter().chain(self.limit_by.iter().map(|by| &by.keys));
        let conditions = [&self.prewhere, &self.filter, &self.having, &self.qualify].into_iter().flatten();
        lists.flatten().chain(conditions).chain(on).chain(order.iter().map(|key| &key.expr))
    }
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
    /// New names for its columns, or none.
    pub columns: Vec<Ident>,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub struct From {
    pub first: TableRef,
    pub joins: Vec<Join>,
    pub array_joins: Vec<ArrayJoin>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArrayJoin {
    pub joins_before: usize,
    pub is_left: bool,
    pub arrays: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableRef {
    pub source: TableSource,
    pub alias: Option<Ident>,
    /// New names for its columns, or none.
    pub columns: Vec<Ident>,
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
    pub is_global: bool,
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

/// `LIMIT n BY`, or `DISTINCT ON`, which means `LIMIT 1 BY`.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitBy {
    pub limit: Limit,
    /// Empty for `BY ALL`.
    pub keys: Vec<Expr>,
    pub span: Span,
}

impl Query {
    /// The first SELECT, then the one that its FROM starts with, and so on through subqueries and CTEs.
    pub fn leftmost_path(&self) -> impl Iterator<Item = &Self> {
        let (mut next, mut ctes) = (Some(self), Vec::<&Cte>::new());
        std::iter::from_fn(move || {
            let query = next.take()?;
            ctes.extend(&query.selects[0].ctes);
            next = match query.first_table().map(|first| &first.source) {
                Some(TableSource::Subquery(inner)) => Some(inner),
                Some(TableSource::Table(TableName { database: None, name, .. })) => {
                    ctes.iter().rposition(|cte| cte.name.name == *name).map(|place| &ctes.remove(place).query)
                }
                _ => None,
            };
            Some(query)
        })
    }

    pub fn first_table(&self) -> Option<&TableRef> {
        self.selects[0].from.as_ref().map(|from| &from.first)
    }

    /// The table at the end of [`Self::leftmost_path`], whose inserts a materialized view sees.
    pub fn leftmost_table(&self) -> Option<&TableName> {
        if let TableSource::Table(name) = &self.leftmost_path().last()?.first_table()?.source {
            Some(name)
        } else {
            None
        }
    }
}
