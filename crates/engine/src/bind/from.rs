//! The tables of a FROM clause.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Ident, TableName, TableRef, TableSource};

use super::Binder;
use super::expr::Names;
use super::scope::Scope;
use crate::error::{At, Error, ErrorCode, Result};
use crate::functions::check_arity;
use crate::plan::{NamedColumn, Plan, Relation, Scan};
use crate::storage::{DATABASE, LoadedDictionary};
use crate::types::DataType;

/// One table, or several already joined.
pub(super) struct Source {
    pub plan: Plan,
    pub scope: Scope,
    /// What a figure calls it.
    pub name: String,
    pub span: Span,
    /// If it is a dictionary.
    pub dictionary: Option<Rc<LoadedDictionary>>,
}

impl<'a> Binder<'a> {
    /// Leaves the clause's columns in `names`.
    pub(super) fn from(
        &mut self,
        from: &'a ast::From,
        filters: &'a [ast::Expr],
        names: &mut Names<'a>,
    ) -> Result<Plan> {
        let mut source = self.table_ref(&from.first)?;
        for join in &from.joins {
            let right = self.table_ref(&join.table)?;
            source = self.join([source, right], join, filters, names).at(join.operator)?;
        }
        names.set_scope(source.scope);
        Ok(source.plan)
    }

    fn table_ref(&mut self, table: &'a TableRef) -> Result<Source> {
        self.count_table().at(table.span)?;
        let alias = table.alias.as_ref().map(|alias| alias.name.clone());
        let alias_span = table.alias.as_ref().map_or(table.span, |alias| alias.span);
        let (Relation { plan, columns }, own_name, span) = match &table.source {
            TableSource::Table(name) => (self.named_table(name)?, Some(name.name.clone()), name.span),
            TableSource::Function(name, arguments) => {
                (self.table_function(name, arguments).at(table.span)?, None, alias_span)
            }
            TableSource::Subquery(query) => (self.inner_query(query)?, None, alias_span),
        };
        if let Some(span) = table.final_keyword {
            return Err(Error::unsupported("FINAL").at(span));
        }
        let in_database = match &table.source {
            TableSource::Table(name) => Some(format!("{}.{}", name.database.as_deref().unwrap_or(DATABASE), name.name)),
            _ => None,
        };
        let tables: Vec<_> = alias.into_iter().chain(in_database).chain(own_name).collect();
        let name = tables.last().cloned().unwrap_or_else(|| "subquery".to_owned());
        let dictionary = match (&table.source, &plan) {
            (TableSource::Table(name), Plan::Scan(_)) => self.loaded_dictionary(name)?,
            _ => None,
        };
        let scope = Scope::of_table(columns, &tables);
        scope.columns.iter().for_each(|each| self.name_column(each.column.id, each.qualified_name()));
        Ok(Source { plan, scope, name, span, dictionary })
    }

    pub(super) fn named_table(&mut self, name: &TableName) -> Result<Relation> {
        if let Some(position) = self.ctes.iter().rposition(|cte| cte.name.name == name.name && name.database.is_none())
        {
            // A CTE sees only those before it, so its own name means a table.
            let later = self.ctes.split_off(position);
            let relation = self.count_table().and_then(|()| self.inner_query(&later[0].query));
            self.ctes.extend(later);
            return relation.at(name.span);
        }
        let table = match self.loaded_dictionary(name)? {
            Some(dictionary) => dictionary.table.clone(),
            None => self.catalog.get(name)?.clone(),
        };
        let columns: Vec<_> =
            table.columns.iter().map(|column| NamedColumn { id: self.new_column(), ..column.clone() }).collect();
        Ok(Relation {
            plan: Plan::Scan(Scan::new(table, columns.iter().map(|column| column.id), name.name.clone(), name.span)),
            columns,
        })
    }

    fn loaded_dictionary(&self, name: &TableName) -> Result<Option<Rc<LoadedDictionary>>> {
        self.catalog
            .dictionary(name)?
            .map(|dictionary| dictionary.load(self.catalog, &self.settings))
            .transpose()
            .at(name.span)
    }

    fn table_function(&mut self, name: &Ident, arguments: &'a [ast::Expr]) -> Result<Relation> {
        if !matches!(name.name.as_str(), "numbers" | "numbers_mt") {
            return Err(Error::unsupported(format_args!("the table function {}", name.name)).at(name.span));
        }
        check_arity(&name.name, &(1..=2), arguments.len())?;
        let mut count = |argument| self.count(argument, "An argument of numbers", ErrorCode::IllegalTypeOfArgument);
        let (start, count) = match arguments {
            [start, length] => (count(start)?, count(length)?),
            _ => (0, count(&arguments[0])?),
        };
        let id = self.new_column();
        let columns = vec![NamedColumn { name: "number".to_owned(), id, data_type: DataType::UINT64 }];
        Ok(Relation { plan: Plan::Numbers { id, start, count, span: name.span }, columns })
    }
}
