use super::{Expr, Ident, Query, TypeName};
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
    CreateTable(CreateTable),
    CreateDictionary(CreateDictionary),
    Drop {
        table: TableName,
        if_exists: bool,
        dictionary: bool,
    },
    Insert(Insert),
    Set(Vec<Setting>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName {
    pub database: Option<String>,
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub table: TableName,
    pub or_replace: bool,
    pub if_not_exists: bool,
    pub columns: Vec<ColumnDef>,
    pub engine: Option<Ident>,
    /// The ORDER BY or, without one, the PRIMARY KEY.
    pub sorting_key: Option<Expr>,
    pub settings: Vec<Setting>,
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
    Values(Vec<Vec<Expr>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: Ident,
    /// A string's contents, or anything else as it was written.
    pub value: String,
    pub span: Span,
}
