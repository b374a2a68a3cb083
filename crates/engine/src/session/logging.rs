//! What a statement leaves in `system.query_log`.

use std::collections::BTreeSet;

use joinscope_sql::ast::{Insert, InsertSource, Statement};
use joinscope_sql::{ScriptStatement, Span};

use crate::storage::LoggedQuery;

/// What is known of a statement before it runs.
pub(super) fn entry_for(text: &str, statement: &ScriptStatement, database: &str) -> LoggedQuery {
    // ClickHouse leaves out the rows of an INSERT.
    let end = match &statement.statement {
        Ok(Statement::Insert(Insert { source: InsertSource::Values(rows), .. })) => rows.first().map(|row| row.1.start),
        _ => None,
    };
    LoggedQuery {
        query: Span { end: end.unwrap_or(statement.span.end), ..statement.span }.of(text).to_owned(),
        kind: statement.statement.as_ref().map_or("", kind),
        current_database: database.to_owned(),
        ..LoggedQuery::default()
    }
}

impl LoggedQuery {
    /// Takes the database and the name of each table that the statement used.
    pub(super) fn set_tables(&mut self, used: &BTreeSet<(String, String)>) {
        self.databases = used.iter().map(|(database, _)| database.clone()).collect();
        self.databases.dedup();
        self.tables = used.iter().map(|(database, name)| format!("{database}.{name}")).collect();
    }
}

fn kind(statement: &Statement) -> &'static str {
    use Statement::*;
    match statement {
        Query(_) => "Select",
        Explain { .. } => "Explain",
        DescribeQuery(_) | DescribeTable(_) => "Describe",
        Show(_) => "Show",
        Exists(_) => "Exists",
        CreateDatabase { .. }
        | CreateTable(_)
        | CreateView { .. }
        | CreateMaterializedView { .. }
        | CreateDictionary(_) => "Create",
        DropDatabase { .. } | Drop { .. } | Truncate { .. } => "Drop",
        Rename(_) | Exchange(_) => "Rename",
        Alter(..) => "Alter",
        Optimize(_) => "Optimize",
        Insert(_) => "Insert",
        Set(_) => "Set",
        Use(_) => "Use",
        ReloadDictionary(_) | Housekeeping => "System",
    }
}
