//! The tables of a FROM clause.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, Ident, TableName, TableRef, TableSource};

use super::expr::Names;
use super::scope::Scope;
use super::{Binder, Origin};
use crate::error::{At, ErrorCode, Result};
use crate::plan::{NamedColumn, Plan, Relation};
use crate::storage::LoadedDictionary;
use crate::wrong_answer::WrongAnswer;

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
        self.check_aliases(from)?;
        let mut source = self.table_ref(&from.first, names)?;
        let mut array_joins = from.array_joins.iter().peekable();
        for done in 0..=from.joins.len() {
            while let Some(array_join) = array_joins.next_if(|each| each.joins_before == done) {
                source = self.array_join(source, array_join, names)?;
            }
            let Some(join) = from.joins.get(done) else { break };
            let right = self.table_ref(&join.table, names)?;
            let is_unmerged = join.table.final_keyword.is_none()
                && !self.settings.r#final
                && self.stored_table(&join.table).is_some_and(|table| table.merging.is_some());
            self.warn_if(is_unmerged && from.first.final_keyword.is_some(), WrongAnswer::FinalSpreads);
            let sides = self.array_joins_in_on([source, right], join, names)?;
            source = self.join(sides, join, filters, names).at(join.operator)?;
        }
        names.set_scope(source.scope);
        Ok(source.plan)
    }

    fn check_aliases(&self, from: &ast::From) -> Result<()> {
        let is_required = self.settings.profile.requires_alias_in_join && self.settings.joined_subquery_requires_alias;
        let is_first_joined = !from.joins.is_empty() && from.array_joins.iter().all(|each| each.joins_before > 0);
        let first = is_first_joined.then_some(&from.first);
        let mut tables = first.into_iter().chain(from.joins.iter().map(|join| &join.table)).filter(|_| is_required);
        tables.find(|table| table.alias.is_none() && !matches!(table.source, TableSource::Table(_))).map_or(
            Ok(()),
            |table| {
                let version = self.settings.profile.version;
                let message = format!(
                    "In ClickHouse {version} a joined subquery or table function needs an alias. Add AS and a name"
                );
                Err(ErrorCode::AliasRequired.because(message).at(table.span))
            },
        )
    }

    fn check_final(&self, table: &TableRef) -> Result<()> {
        let Some(span) = table.final_keyword else { return Ok(()) };
        let error = match &table.source {
            TableSource::Table(name) if self.cte_named(name).is_none() => return Ok(()),
            TableSource::Function(..) => ErrorCode::IllegalFinal.because("A table function has no FINAL"),
            _ => ErrorCode::UnsupportedMethod.because("A subquery has no FINAL. Put it after the table inside"),
        };
        Err(error.at(span))
    }

    fn table_ref(&mut self, table: &'a TableRef, names: &mut Names<'a>) -> Result<Source> {
        self.count_table().at(table.span)?;
        self.check_final(table)?;
        let alias = table.alias.as_ref().map(|alias| alias.name.clone());
        let alias_span = table.alias.as_ref().map_or(table.span, |alias| alias.span);
        let (Relation { plan, mut columns }, own_name, span) = match &table.source {
            TableSource::Table(name) => {
                (self.named_table(name, table.final_keyword)?, Some(name.name.clone()), name.span)
            }
            TableSource::Function(name, arguments) => {
                (self.table_function(name, arguments).at(table.span)?, None, alias_span)
            }
            TableSource::Subquery(query) => (self.inner_query(query)?, None, alias_span),
        };
        if let TableSource::Table(name) = &table.source
            && self.cte_named(name).is_none()
        {
            let hidden = self.catalog.hidden_columns(name);
            names
                .unlisted
                .extend(columns.iter().filter(|column| hidden.contains(&column.name)).map(|column| column.id));
        }
        rename(&mut columns, &table.columns)?;
        let in_database = match &table.source {
            TableSource::Table(name) => Some(format!("{}.{}", self.catalog.place(name).0, name.name)),
            _ => None,
        };
        let tables: Vec<_> = alias.into_iter().chain(in_database).chain(own_name).collect();
        let name = tables.last().cloned().unwrap_or_else(|| "subquery".to_owned());
        let dictionary = match (&table.source, &plan) {
            (TableSource::Table(name), Plan::Scan(_)) => self.loaded_dictionary(name)?,
            _ => None,
        };
        self.note_table(table, &plan, &columns);
        let mut scope = Scope::of_table(columns, &tables);
        for (column, each) in scope.columns.iter_mut().enumerate() {
            each.origin = Some(Origin { table: table.span.start, column });
        }
        scope.columns.iter().for_each(|each| self.name_column(each.column.id, each.qualified_name()));
        Ok(Source { plan, scope, name, span, dictionary })
    }

    pub(super) fn named_table(&mut self, name: &TableName, final_keyword: Option<Span>) -> Result<Relation> {
        if let Some(relation) = self.cte(name).at(name.span)?.or_else(|| self.system_generator(name)) {
            return Ok(relation);
        }
        self.stored(name, final_keyword)
    }

    pub(super) fn cte_named(&self, name: &TableName) -> Option<&'a ast::Cte> {
        let is_meant = |cte: &&ast::Cte| {
            name.database.is_none()
                && cte.name.name == name.name
                && !self.open_ctes.iter().any(|open| std::ptr::eq(*open, *cte))
        };
        self.ctes.iter().copied().rfind(is_meant)
    }

    fn cte(&mut self, name: &TableName) -> Result<Option<Relation>> {
        let Some(cte) = self.cte_named(name) else { return Ok(None) };
        self.count_table()?;
        self.open_ctes.push(cte);
        let mut relation = self.inner_query(&cte.query)?;
        self.open_ctes.pop();
        rename(&mut relation.columns, &cte.columns)?;
        Ok(Some(relation))
    }

    fn loaded_dictionary(&self, name: &TableName) -> Result<Option<Rc<LoadedDictionary>>> {
        self.catalog
            .dictionary(name)?
            .map(|dictionary| dictionary.load(self.catalog, &self.settings))
            .transpose()
            .at(name.span)
    }
}

fn rename(columns: &mut [NamedColumn], names: &[Ident]) -> Result<()> {
    if !names.is_empty() && names.len() != columns.len() {
        let message = format!("There are {} names for {} columns", names.len(), columns.len());
        return Err(ErrorCode::BadArguments.because(message).at(names[0].span.to(names[names.len() - 1].span)));
    }
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(&name.name));
    Ok(())
}
