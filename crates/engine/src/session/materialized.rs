//! CREATE MATERIALIZED VIEW.

use std::rc::Rc;

use joinscope_sql::ast::{CreateTable, TableName};

use super::changes::may_create;
use super::insertion::{by_name, selected, unmatched};
use super::run::Run;
use crate::bind::Binder;
use crate::column::Column;
use crate::error::{At, ErrorCode, Result};
use crate::storage::{Feed, Object, View};

impl Run<'_> {
    pub(super) async fn create_materialized_view(
        &mut self,
        create: &CreateTable,
        to: Option<&TableName>,
    ) -> Result<()> {
        let name = &create.creation.name;
        let Some(query) = create.query.as_ref() else { return Ok(()) };
        if !may_create(self.catalog, &create.creation, ErrorCode::TableAlreadyExists)? {
            return Ok(());
        }
        let mut settings = self.context.settings.clone();
        for setting in query.selects.iter().flat_map(|select| &select.settings) {
            settings.set(&setting.name.name, &setting.value).at(setting.span)?;
        }
        let binder = || Binder::new(self.text, self.catalog, &settings, self.params);
        let (source, plan) = (binder().source_of(query)?, binder().plan(query)?);

        let mut catalog = self.catalog.clone();
        if catalog.find(name).is_some() {
            catalog.discard(name)?;
        }
        let target = match to {
            Some(to) => catalog.in_full(&catalog.holder(to)),
            None => {
                let (table, notice) = binder().create_table(create, &plan.main.columns).at(name.span)?;
                notice.into_iter().for_each(|notice| self.context.notice(notice));
                let mut own = TableName { name: format!(".inner.{}", name.name), ..catalog.in_full(name) };
                // A view that was renamed keeps its table's name.
                while catalog.find(&own).is_some() {
                    own.name.push('_');
                }
                catalog.put(&own, Object::Table(Rc::new(table)));
                own
            }
        };
        let table = catalog.get(&target)?.clone();
        let targets = by_name(&plan.main.columns, &table).at(target.span)?;
        for (column, own) in
            plan.main.columns.iter().zip(&targets).filter(|_| !settings.allow_materialized_view_with_bad_select)
        {
            let own = own.as_ref().ok_or_else(|| unmatched(column, &table)).at(target.span)?;
            Column::defaults(&column.data_type, 0).cast(&own.data_type).at(target.span)?;
        }

        let columns = match &create.columns[..] {
            [] => plan.main.columns.iter().map(|column| column.name.clone()).collect(),
            declared => declared.iter().map(|column| column.name.name.clone()).collect(),
        };
        let feed = Feed { source, target: target.clone(), owns_target: to.is_none(), columns };
        catalog.put(name, Object::View(View::new(query.span.of(self.text), catalog.current_database(), Some(feed))));
        if create.is_empty {
            *self.catalog = catalog;
            return Ok(());
        }
        let rows = selected(&plan, targets, self.context).await.at(name.span)?;
        self.load(catalog, &target, Some(&plan), rows, false).await
    }
}
