//! DESCRIBE, SHOW and EXISTS.

use joinscope_sql::Span;
use joinscope_sql::ast::{Query, Show, ShowSubject, TableName};
use joinscope_trace::SortFew;

use super::run::Run;
use crate::block::Block;
use crate::column::Column;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions;
use crate::storage::{Listing, Object, Schema};

impl Run<'_> {
    pub(super) fn describe_query(&mut self, query: &Query) -> Result<()> {
        let plan = self.plan(query)?;
        self.describe(&Schema::of(&plan.main.columns))
    }

    pub(super) fn describe_table(&mut self, name: &TableName) -> Result<()> {
        let schema = match self.catalog.find(name) {
            Some(Object::Table(table)) => (*table.schema).clone(),
            Some(Object::Dictionary(dictionary)) => Schema::of(&dictionary.columns),
            _ => Schema::of(&self.binder().columns_of(name)?),
        };
        self.describe(&schema)
    }

    fn describe(&mut self, schema: &Schema) -> Result<()> {
        let (rows, mut listing) = (schema.columns.iter().collect::<Vec<_>>(), Listing::default());
        listing.declarations(&rows, "default_type")?;
        listing.strings("codec_expression", &mut rows.iter().map(|each| each.codec.as_str()))?;
        listing.strings("ttl_expression", &mut rows.iter().map(|_| ""))?;
        self.answer(&listing)
    }

    pub(super) fn show(&mut self, Show { subject, database, filter }: &Show) -> Result<()> {
        database.iter().try_for_each(|database| self.catalog.check_database(&database.name, database.span))?;
        let database = database.as_ref().map_or(self.catalog.current_database(), |database| &database.name);
        let is_wanted = |object: &Object| *subject == ShowSubject::Tables || matches!(object, Object::Dictionary(_));
        let mut names: Vec<_> = match subject {
            ShowSubject::Databases => self.catalog.databases().collect(),
            _ => self.catalog.objects_in(database).filter(|each| is_wanted(each.2)).map(|each| each.1).collect(),
        };
        names.sort_few();
        let mut listing = Listing::default();
        listing.strings("name", &mut names.iter().copied())?;
        if let Some((function, pattern)) = filter {
            let (name, pattern) = (&listing.header[0], Expr::constant(Column::of_string(pattern)));
            let test = functions::call(function, vec![name.expr(), pattern], Span::default())?;
            let block = Block::new(names.len(), vec![(name.id, listing.columns[0].clone())]);
            listing.columns[0] = listing.columns[0].filter(&test.evaluate(&block)?.truths())?;
        }
        self.answer(&listing)
    }

    pub(super) fn exists(&mut self, name: &TableName) -> Result<()> {
        let mut listing = Listing::default();
        listing.push("result", Column::of_flags([self.catalog.find(name).is_some()].into_iter()));
        self.answer(&listing)
    }
}
