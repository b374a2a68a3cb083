//! Materialized views: which table feeds one, its plan for an inserted block, and reading it.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{Cte, Query, TableName, TableSource};

use crate::bind::Binder;
use crate::error::{At, Error, ErrorCode, Result};
use crate::plan::{QueryPlan, Relation};
use crate::storage::{Feed, Place, Table, View};

impl<'a> Binder<'a> {
    /// The leftmost table, through subqueries and CTEs. `None` if there is no FROM.
    pub fn source_of(&self, mut query: &Query) -> Result<Option<TableName>> {
        let refuse =
            |message: &str, span| Err(ErrorCode::QueryIsNotSupportedInMaterializedView.because(message).at(span));
        let mut ctes: Vec<&Cte> = Vec::new();
        loop {
            if let Some((_, span)) = query.unions.first() {
                return Err(Error::unsupported("UNION in a materialized view. Make a view for each SELECT").at(*span));
            }
            let select = &query.selects[0];
            let Some(first) = select.from.as_ref().map(|from| &from.first) else { return Ok(None) };
            if let Some(span) = first.final_keyword.or(select.prewhere.as_ref().map(|condition| condition.span)) {
                return refuse(
                    "A materialized view reads the inserted block, which has no FINAL and no PREWHERE",
                    span,
                );
            }
            ctes.extend(&select.ctes);
            query = match &first.source {
                TableSource::Function(..) => {
                    return refuse("Nothing is inserted into a table function, so it cannot feed a view", first.span);
                }
                TableSource::Subquery(inner) => inner,
                TableSource::Table(name) => {
                    match ctes.iter().rposition(|cte| name.database.is_none() && cte.name.name == name.name) {
                        Some(place) => &ctes.remove(place).query,
                        None => return Ok(Some(self.catalog.in_full(name))),
                    }
                }
            };
        }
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
