//! The columns that a FROM clause offers, and how a name finds one.

use joinscope_trace::Input;

use super::{Meaning, Origin};
use crate::error::{ErrorCode, Result};
use crate::expr::{Expr, ExprKind};
use crate::plan::NamedColumn;

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub columns: Vec<ScopeColumn>,
    pub joins: usize,
}

#[derive(Clone)]
pub(super) struct ScopeColumn {
    pub column: NamedColumn,
    /// The names that may come before it and a dot: its table's alias, then `database.table`, then `table`.
    pub tables: Vec<String>,
    /// False for the two columns behind a USING name, which only their table's name can reach.
    pub bare: bool,
    /// Whether an outer join may have put a default in it.
    pub may_be_filler: bool,
    pub origin: Option<Origin>,
    /// Whether it is the one that USING made of two.
    pub is_merged: bool,
}

impl Scope {
    pub fn of_table(columns: Vec<NamedColumn>, tables: &[String]) -> Self {
        let columns = columns.into_iter().map(|column| ScopeColumn {
            column,
            tables: tables.to_vec(),
            bare: true,
            may_be_filler: false,
            origin: None,
            is_merged: false,
        });
        Self { columns: columns.collect(), joins: 0 }
    }

    pub fn find(&self, parts: &[String]) -> Result<Option<&ScopeColumn>> {
        let qualified = match parts {
            [table, name] => self.in_table(table).find(|each| each.column.name == *name),
            [database, table, name] => {
                let table = format!("{database}.{table}");
                self.columns.iter().find(|each| each.column.name == *name && each.tables.contains(&table))
            }
            _ => None,
        };
        // A subquery's column can have a dot in its name.
        qualified.map_or_else(|| self.find_bare(&parts.join(".")), |found| Ok(Some(found)))
    }

    /// Whether the name means any column, or several.
    pub fn has(&self, parts: &[String]) -> bool {
        !matches!(self.find(parts), Ok(None))
    }

    /// With one join, a name that both sides have means the left one. With more it is an error, as in ClickHouse.
    fn find_bare(&self, name: &str) -> Result<Option<&ScopeColumn>> {
        let mut found = self.columns.iter().filter(|each| each.bare && each.column.name == name);
        match (found.next(), found.next()) {
            (Some(first), Some(second)) if self.joins > 1 && first.tables != second.tables => {
                let message = format!("{name} could be {} or {}", first.qualified_name(), second.qualified_name());
                Err(ErrorCode::AmbiguousIdentifier.because(message))
            }
            (first, _) => Ok(first),
        }
    }

    /// An alias hides another table's own name.
    pub fn in_table(&self, table: &str) -> impl Iterator<Item = &ScopeColumn> {
        let aliased = self.columns.iter().any(|each| each.table().is_some_and(|own| own == table));
        let name_of: fn(&ScopeColumn) -> Option<&String> =
            if aliased { ScopeColumn::table } else { |each| each.tables.last() };
        self.columns.iter().filter(move |each| name_of(each).is_some_and(|name| name == table))
    }

    /// A column by its name, and anything else as `script` has it.
    pub fn describe(&self, expr: &Expr, script: &str) -> String {
        let column = || self.columns.iter().find(|each| expr.as_column() == Some(each.column.id));
        match &*expr.kind {
            ExprKind::Call(call) => call.span.of(script).split_whitespace().collect::<Vec<_>>().join(" "),
            _ => column().map(|each| each.column.name.clone()).unwrap_or_default(),
        }
    }

    /// The rows that `key` is computed for, as a trace names them.
    pub fn input_for(&self, key: &Expr, text: &str) -> Input {
        let columns = key.columns();
        let table =
            self.columns.iter().filter(|each| columns.contains(&each.column.id)).find_map(|each| each.tables.last());
        Input { name: table.map_or("input", String::as_str).to_owned(), key: text.to_owned(), columns: Vec::new() }
    }

    /// What the column is called in a result: with its table only if its name alone would mean another.
    pub fn result_name(&self, column: &ScopeColumn) -> String {
        let name = &column.column.name;
        let Ok(Some(meant)) = self.find_bare(name) else { return column.qualified_name() };
        let mut behind_using = self.columns.iter().filter(|each| !each.bare && each.column.name == *name);
        // The left column of a USING keeps the name, unless the name stands for the right one.
        let keeps_name = match behind_using.next() {
            Some(left) if !column.bare => {
                left.column.id == column.column.id && behind_using.all(|right| right.column.id != meant.column.id)
            }
            _ => meant.column.id == column.column.id,
        };
        if keeps_name { name.clone() } else { column.qualified_name() }
    }
}

impl ScopeColumn {
    /// Its table's alias, or else its table's own name.
    fn table(&self) -> Option<&String> {
        self.tables.iter().find(|name| !name.contains('.'))
    }

    pub fn meaning(&self) -> Meaning {
        match self.origin {
            Some(origin) if self.is_merged => Meaning::Merged(origin),
            origin => origin.map_or(Meaning::Computed, Meaning::Column),
        }
    }

    pub fn qualified_name(&self) -> String {
        self.table().map_or_else(|| self.column.name.clone(), |table| format!("{table}.{}", self.column.name))
    }
}
