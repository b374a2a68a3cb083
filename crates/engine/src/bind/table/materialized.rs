//! Materialized views: which table feeds one, its plan for an inserted block, and reading it.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{Query, TableName, TableSource};

use crate::bind::Binder;
use crate::error::{At, Error, ErrorCode, Result};
use crate::plan::{QueryPlan, Relation};
use crate::storage::{Feed, Place, Table, View};

impl<'a> Binder<'a> {
    /// The table that would feed a view of `query`. `None` if there is no FROM.
    pub fn source_of(&self, query: &Query) -> Result<Option<TableName>> {
        let refuse =
            |message: &str, span| Err(ErrorCode::QueryIsNotSupportedInMaterializedView.because(message).at(span));
        for query in query.leftmost_path() {
            if let Some((_, span)) = query.unions.first() {
                return Err(Error::unsupported("UNION in a materialized view. Make a view for each SELECT").at(*span));
            }
            let Some(first) = query.first_table() else { break };
            if let Some(span) = first.final_keyword.or(query.selects[0].prewhere.as_ref().map(|test| test.span)) {
                return refuse(
                    "A materialized view reads the inserted block, which has no FINAL and no PREWHERE",
                    span,
                );
            }
            if matches!(first.source, TableSource::Function(..)) {
                return refuse("Nothing is inserted into a table function, so it cannot feed a view", first.span);
            }
        }
        Ok(query.leftmost_table().map(|name| self.catalog.in_full(name)))
    }

    /// Wherever the view names `source`, it reads `block`.
    pub fn plan_view(mut self, view: &'a View, source: Place, block: Rc<Table>) -> Result<QueryPlan> {
        let (catalog, query) = (self.catalog, view.parsed(self.text)?);
        self.inserted = Some((source, block));
        catalog.within(view, || self.plan(query))
    }

    pub(super) fn target_of(&mut self, feed: &Feed, name: &TableName, final_keyword: Option<Span>) -> Result<Relation> {
        let table = self.catalog.get(&self.catalog.holder(name)).at(name.span)?.clone();
        let Relation { plan, columns } = self.scan(table, name, final_keyword)?;
        let shown = feed.columns.iter().filter_map(|name| columns.iter().find(|column| column.name == *name));
        let shown: Vec<_> = shown.cloned().collect();
        Ok(Relation { plan, columns: if shown.is_empty() { columns } else { shown } })
    }
}
