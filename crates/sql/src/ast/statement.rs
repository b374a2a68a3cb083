use super::{Alteration, Declaration, Expr, Ident, Query, TypeName};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Query(Query),
    /// `analyze` runs the query too.
    Explain {
        query: Query,
        options: Vec<Setting>,
        analyze: bool,
    },
    DescribeQuery(Query),
    DescribeTable(TableName),
    Show(Show),
    Exists(TableName),
    CreateDatabase {
        name: Ident,
        if_not_exists: bool,
    },
    CreateTable(Box<CreateTable>),
    CreateView {
        creation: Creation,
        query: Query,
    },
    /// `table` has the view's name and query, and describes its own table unless it writes `to` another.
    CreateMaterializedView {
        table: Box<CreateTable>,
        to: Option<TableName>,
    },
    CreateDictionary(CreateDictionary),
    DropDatabase {
        name: Ident,
        if_exists: bool,
    },
    Drop {
        kind: ObjectKind,
        names: Vec<TableName>,
        if_exists: bool,
    },
    Truncate {
        table: TableName,
        if_exists: bool,
    },
    /// Each from its old name to its new one.
    Rename(Vec<[TableName; 2]>),
    Exchange([TableName; 2]),
    Alter(TableName, Vec<Alteration>),
    Optimize(Optimize),
    Insert(Insert),
    Set(Vec<Setting>),
    Use(Ident),
    /// One dictionary, or all.
    ReloadDictionary(Option<TableName>),
    /// A SYSTEM command about caches, logs or background work, which finds nothing to do.
    Housekeeping,
}

impl Statement {
    /// Whether it gives rows and changes nothing.
    pub fn has_result(&self) -> bool {
        matches!(
            self,
            Self::Query(_)
                | Self::Explain { .. }
                | Self::DescribeQuery(_)
                | Self::DescribeTable(_)
                | Self::Show(_)
                | Self::Exists(_)
        )
    }

    /// The SELECT that it runs or plans.
    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Query(query)
            | Self::Explain { query, .. }
            | Self::DescribeQuery(query)
            | Self::Insert(Insert { source: InsertSource::Query(query), .. }) => Some(query),
            Self::CreateTable(create) => create.query.as_ref(),
            _ => None,
        }
    }

    /// The tables, views and dictionaries that it makes or changes.
    pub fn targets(&self) -> Vec<&TableName> {
        match self {
            Self::CreateMaterializedView { table, to } => to.iter().chain([&table.creation.name]).collect(),
            Self::CreateTable(create) => vec![&create.creation.name],
            Self::CreateView { creation, .. } => vec![&creation.name],
            Self::Drop { names, .. } => names.iter().collect(),
            Self::Rename(pairs) => pairs.iter().flatten().collect(),
            Self::Exchange(pair) => pair.iter().collect(),
            Self::CreateDictionary(CreateDictionary { table, .. })
            | Self::Truncate { table, .. }
            | Self::Alter(table, _)
            | Self::Optimize(Optimize { table, .. })
            | Self::Insert(Insert { table, .. })
            | Self::ReloadDictionary(Some(table)) => vec![table],
            _ => Vec::new(),
        }
    }
}

/// What any statement may have besides its own clauses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    pub format: Option<Ident>,
    /// Those at the very end, as after FORMAT.
    pub settings: Vec<Setting>,
    pub on_cluster: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName {
    pub database: Option<String>,
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Table,
    View,
    Dictionary,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Show {
    pub subject: ShowSubject,
    pub database: Option<Ident>,
    /// A function such as `notLike`, and its pattern.
    pub filter: Option<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShowSubject {
    Databases,
    Tables,
    Dictionaries,
}

/// The name in a CREATE, and what happens if it is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Creation {
    pub name: TableName,
    pub or_replace: bool,
    pub if_not_exists: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub creation: Creation,
    pub is_temporary: bool,
    /// Empty if they are those of `like` or `query`.
    pub columns: Vec<TableColumn>,
    pub storage: Storage,
    /// `AS other_table`.
    pub like: Option<TableName>,
    pub query: Option<Query>,
    /// `EMPTY AS SELECT` takes the columns and no rows.
    pub is_empty: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Storage {
    pub engine: Option<Ident>,
    pub engine_arguments: Vec<Expr>,
    pub ttl: Option<Ttl>,
    pub partition_by: Option<Expr>,
    pub order_by: Option<Expr>,
    pub primary_key: Option<Expr>,
    /// Skip indexes and projections.
    pub derived: Vec<Declaration>,
    pub settings: Vec<Setting>,
    pub comment: String,
}

/// The most that any TTL of a table or of its columns does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ttl {
    Moves,
    Deletes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Optimize {
    pub table: TableName,
    pub partition: Option<Partition>,
    pub deduplicates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Partition {
    Id(String),
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableColumn {
    pub name: Ident,
    /// `None` leaves it to the default's expression.
    pub data_type: Option<TypeName>,
    /// NULL or NOT NULL.
    pub is_nullable: Option<bool>,
    pub default: Option<(DefaultKind, Expr)>,
    pub codecs: Vec<Expr>,
    pub comment: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultKind {
    /// Computed where an INSERT gives no value.
    Default,
    /// Always computed by an INSERT.
    Materialized,
    /// Computed when it is read.
    Alias,
}

impl DefaultKind {
    pub const ALL: [Self; 3] = [Self::Default, Self::Materialized, Self::Alias];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Default => "DEFAULT",
            Self::Materialized => "MATERIALIZED",
            Self::Alias => "ALIAS",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateDictionary {
    pub table: TableName,
    pub or_replace: bool,
    pub if_not_exists: bool,
    /// Each with its DEFAULT, if it has one.
    pub columns: Vec<(ColumnDef, Option<Expr>)>,
    pub key: Vec<Ident>,
    pub source: TableName,
    pub layout: Ident,
    pub has_lifetime: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: Ident,
    pub data_type: TypeName,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: TableName,
    /// Empty for all of them.
    pub columns: Vec<Ident>,
    pub settings: Vec<Setting>,
    pub source: InsertSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    Query(Query),
    /// `None` is the word DEFAULT.
    Values(Vec<(Vec<Option<Expr>>, Span)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: Ident,
    /// A string's contents, or anything else as it was written.
    pub value: String,
    pub span: Span,
}
