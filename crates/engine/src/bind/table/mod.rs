//! Stored tables: making one, filling one, and reading one by its name.

mod columns;
mod engine;
mod final_merge;
mod materialized;
mod storage;
mod values;

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{self, CreateTable, Partition, TableName};

use super::Binder;
use super::expr::Names;
use super::scope::Scope;
use crate::column::Quoting;
use crate::error::{At, ErrorCode, Result};
use crate::expr::Expr;
use crate::plan::{NamedColumn, Relation, Scan};
use crate::storage::{Object, PartName, SYSTEM_DATABASE, Table, View};

impl<'a> Binder<'a> {
    /// `selected` are the columns of its AS SELECT. Returns the table, and a notice for what is not modelled.
    pub fn create_table(
        mut self,
        create: &'a CreateTable,
        selected: &[NamedColumn],
    ) -> Result<(Table, Option<String>)> {
        let mut table = match &create.like {
            _ if !create.columns.is_empty() => self.declared_table(&create.columns)?,
            Some(other) => self.catalog.get(other)?.emptied(),
            None => columns::table_of(selected, create.query.as_ref())?,
        };
        self.set_storage(&mut table, create)?;
        for declaration in &create.storage.derived {
            self.declare(&mut table, declaration, false)?;
        }
        Ok((table, storage::notice(create)))
    }

    /// Tests whether a part is in `partition`.
    pub fn partition_test(mut self, partition: Option<&'a Partition>) -> Result<impl Fn(&PartName) -> bool + use<>> {
        let (id, value) = match partition {
            None => (None, None),
            Some(Partition::Id(id)) => (Some(id.clone()), None),
            Some(Partition::Value(value)) => match storage::parts(value) {
                [] => (Some("all".to_owned()), None),
                [only] => (None, Some(self.constant(only, "A partition")?.text(0, Quoting::Raw))),
                _ => (None, Some(self.constant(value, "A partition")?.text(0, Quoting::Raw))),
            },
        };
        Ok(move |name: &PartName| {
            id.iter().all(|id| *id == name.partition_id) && value.iter().all(|value| *value == name.partition)
        })
    }

    /// A table, a view, a dictionary or a table of `system`. `final_keyword` is where FINAL follows it.
    pub(super) fn stored(&mut self, name: &TableName, final_keyword: Option<Span>) -> Result<Relation> {
        let catalog = self.catalog;
        let table = match catalog.object(name) {
            _ if let Some((_, block)) = self.inserted.as_ref().filter(|(source, _)| *source == catalog.place(name)) => {
                return self.scan(block.clone(), name, None);
            }
            Ok(Object::View(View { feed: Some(feed), .. })) => return self.target_of(feed, name, final_keyword),
            Ok(Object::View(view)) => return self.view(view, name),
            Ok(Object::Table(table)) => table.clone(),
            Ok(Object::Dictionary(dictionary)) => dictionary.load(catalog, &self.settings).at(name.span)?.table.clone(),
            Err(_) if catalog.place(name).0 == SYSTEM_DATABASE => {
                catalog.system_table(&name.name, &self.settings).at(name.span)?
            }
            Err(error) => return Err(error),
        };
        self.scan(table, name, final_keyword)
    }

    /// The columns of what [`Self::stored`] reads.
    pub fn columns_of(mut self, name: &TableName) -> Result<Vec<NamedColumn>> {
        self.stored(name, None).map(|relation| relation.columns)
    }

    fn scan(&mut self, table: Rc<Table>, name: &TableName, final_keyword: Option<Span>) -> Result<Relation> {
        let ids: Vec<_> = table.schema.columns.iter().map(|_| self.new_column()).collect();
        let renamed = |column: &NamedColumn| NamedColumn { id: ids[column.id.0 as usize], ..column.clone() };
        let columns: Vec<_> = table.schema.columns.iter().map(|each| renamed(&each.column)).collect();
        let stored = table.columns.len();
        let scan = Scan::new(table.clone(), ids[..stored].to_vec(), name.name.clone(), name.span);
        let plan = self.merged_if_asked(scan, final_keyword)?;
        if stored == columns.len() {
            return Ok(Relation { plan, columns });
        }
        let mut computed: Vec<_> =
            table.columns.iter().map(|column| (renamed(column).id, renamed(column).expr())).collect();
        for (id, expr) in self.defaults(&table).at(name.span)?.0.iter().filter(|(id, _)| id.0 as usize >= stored) {
            let scanned = |part: &Expr| Some(renamed(table.columns.get(part.as_column()?.0 as usize)?).expr());
            computed.push((ids[id.0 as usize], expr.replace(&scanned)?));
        }
        Ok(Relation { plan: plan.project(computed), columns })
    }

    fn view(&mut self, view: &'a View, name: &TableName) -> Result<Relation> {
        let query = view.parsed(self.text).at(name.span)?;
        self.count_table().at(name.span)?;
        // Within a materialized view, an ordinary one reads all of the table that is being filled.
        let (catalog, inserted) = (self.catalog, self.inserted.take());
        let relation = catalog.within(view, || self.isolated_query(query));
        self.inserted = inserted;
        relation.map_err(|error| error.with_span(Some(name.span)))
    }

    /// Binds a key or a default, which `place` names.
    pub(super) fn over_columns(&mut self, expr: &'a ast::Expr, columns: &[NamedColumn], place: &str) -> Result<Expr> {
        let names = &mut Names::new(Scope::of_table(columns.to_vec(), &[]), &[], [])?;
        let bound = self.expr(expr, names)?;
        names.check_no_aggregate(&bound, place).at(expr.span)?;
        if !self.gathered.subqueries.is_empty() {
            return Err(ErrorCode::BadArguments.because(format!("A subquery cannot be in {place}")).at(expr.span));
        }
        Ok(bound)
    }
}
