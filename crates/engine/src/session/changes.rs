//! Statements that make, remove, rename and tidy what is in the catalog.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_sql::ast::{
    Alteration, CreateDictionary, CreateTable, Creation, Ident, ObjectKind, Optimize, Query, TableName,
};

use super::insert::{in_order, targets};
use super::insertion::selected;
use super::run::Run;
use crate::bind::index_notice;
use crate::error::{At, Error, ErrorCode, Result};
use crate::storage::{Catalog, Object, SYSTEM_DATABASE, TEMPORARY_DATABASE, View, merged};

impl Run<'_> {
    pub(super) fn create_database(&mut self, Ident { name, span }: &Ident, if_not_exists: bool) -> Result<()> {
        if name == TEMPORARY_DATABASE {
            return Err(ErrorCode::SyntaxError.because("A database needs a name").at(*span));
        }
        match self.catalog.add_database(name) || if_not_exists {
            true => Ok(()),
            false => {
                Err(ErrorCode::DatabaseAlreadyExists.because(format!("There is a database {name} already")).at(*span))
            }
        }
    }

    pub(super) fn drop_database(&mut self, Ident { name, span }: &Ident, if_exists: bool) -> Result<()> {
        check_changeable(name, *span)?;
        match self.catalog.check_database(name, *span) {
            Ok(()) => self.catalog.remove_database(name),
            Err(_) if if_exists => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub(super) async fn create_table(&mut self, create: &CreateTable) -> Result<()> {
        let mut creation = create.creation.clone();
        if create.is_temporary && creation.name.database.replace(TEMPORARY_DATABASE.to_owned()).is_some() {
            let message = "A temporary table is in no database";
            return Err(ErrorCode::BadDatabaseForTemporaryTable.because(message).at(creation.name.span));
        }
        if !may_create(self.catalog, &creation, ErrorCode::TableAlreadyExists)? {
            return Ok(());
        }
        let name = &creation.name;
        let plan = create.query.as_ref().map(|query| self.plan(query)).transpose()?;
        let columns = plan.as_ref().map_or(&[][..], |plan| &plan.main.columns);
        let (table, notice) = self.binder().create_table(create, columns).at(name.span)?;
        let notices = notice.into_iter().chain(create.storage.derived.iter().filter_map(index_notice));
        notices.for_each(|notice| self.context.notice(notice));
        let (targets, table) = (targets(&table, name, &[])?, Object::Table(Rc::new(table)));
        let Some(plan) = plan.filter(|_| !create.is_empty) else {
            self.catalog.put(name, table);
            return Ok(());
        };
        let mut catalog = self.catalog.clone();
        catalog.put(name, table);
        let rows = selected(&plan, in_order(&plan, targets).at(name.span)?, self.context).await.at(name.span)?;
        self.load(catalog, name, Some(&plan), rows, false).await
    }

    pub(super) fn create_view(&mut self, creation: &Creation, query: &Query) -> Result<()> {
        if may_create(self.catalog, creation, ErrorCode::TableAlreadyExists)? {
            self.plan(query)?;
            let view = View::new(query.span.of(self.text), self.catalog.current_database(), None);
            self.catalog.put(&creation.name, Object::View(view));
        }
        Ok(())
    }

    pub(super) fn create_dictionary(&mut self, create: &CreateDictionary) -> Result<()> {
        let CreateDictionary { table: name, or_replace, if_not_exists, .. } = create;
        let creation = Creation { name: name.clone(), or_replace: *or_replace, if_not_exists: *if_not_exists };
        if may_create(self.catalog, &creation, ErrorCode::DictionaryAlreadyExists)? {
            let mut dictionary = self.binder().create_dictionary(create).at(name.span)?;
            // A bare source is in the dictionary's database, whichever is current when it loads.
            dictionary.source.database.get_or_insert(self.catalog.place(name).0);
            self.catalog.put(name, Object::Dictionary(dictionary));
        }
        Ok(())
    }

    pub(super) fn drop_objects(&mut self, kind: ObjectKind, names: &[TableName], if_exists: bool) -> Result<()> {
        self.all_or_nothing(&|catalog| {
            for name in names {
                if if_exists && catalog.find(name).is_none() {
                    continue;
                }
                let (code, message) = match (catalog.discard(name)?, kind) {
                    (Object::Dictionary(_), ObjectKind::Table) => {
                        (ErrorCode::CannotDetachDictionaryAsTable, "This is a dictionary. Use DROP DICTIONARY")
                    }
                    (Object::Table(_) | Object::View(_), ObjectKind::Dictionary) => {
                        (ErrorCode::BadArguments, "This is a table. Use DROP TABLE")
                    }
                    (Object::Table(_) | Object::Dictionary(_), ObjectKind::View) => {
                        (ErrorCode::IncorrectQuery, "This is not a view")
                    }
                    _ => continue,
                };
                return Err(code.because(message).at(name.span));
            }
            Ok(())
        })
    }

    pub(super) fn truncate(&mut self, name: &TableName, if_exists: bool) -> Result<()> {
        if self.catalog.place(name) == (SYSTEM_DATABASE.to_owned(), "query_log".to_owned()) {
            self.catalog.log.clear();
        } else if (!if_exists || self.catalog.find(name).is_some())
            && self.catalog.feed(name).is_none_or(|feed| feed.owns_target)
        {
            let name = &self.catalog.holder(name);
            let emptied = self.catalog.get(name)?.emptied();
            self.catalog.put(name, Object::Table(Rc::new(emptied)));
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, pairs: &[[TableName; 2]]) -> Result<()> {
        self.all_or_nothing(&|catalog| {
            for [old, new] in pairs {
                let object = catalog.remove(old)?;
                let creation = Creation { name: new.clone(), or_replace: false, if_not_exists: false };
                may_create(catalog, &creation, ErrorCode::TableAlreadyExists)?;
                catalog.put(new, object);
            }
            Ok(())
        })
    }

    pub(super) fn exchange(&mut self, [first, second]: &[TableName; 2]) -> Result<()> {
        let (of_first, of_second) = (self.catalog.object(first)?.clone(), self.catalog.object(second)?.clone());
        self.catalog.put(first, of_second);
        self.catalog.put(second, of_first);
        Ok(())
    }

    pub(super) async fn alter(&mut self, name: &TableName, commands: &[Alteration]) -> Result<()> {
        let name = &self.catalog.holder(name);
        let mut table = (**self.catalog.get(name)?).clone();
        for command in commands {
            match command {
                Alteration::Add { declaration, if_not_exists } => {
                    self.binder().declare(&mut table, declaration, *if_not_exists).at(declaration.name.span)?;
                    index_notice(declaration).into_iter().for_each(|notice| self.context.notice(notice));
                }
                Alteration::Change { change, kind, name, if_exists } => {
                    table.change_derived(*change, *kind, name, *if_exists, self.context).await.at(name.span)?;
                }
            }
        }
        self.catalog.put(name, Object::Table(Rc::new(table)));
        Ok(())
    }

    pub(super) async fn optimize(&mut self, Optimize { table, partition, deduplicates }: &Optimize) -> Result<()> {
        let name = &self.catalog.holder(table);
        let table = self.catalog.get(name)?;
        if !table.is_merge_tree {
            let message = format!("A {} table has no parts to merge", table.schema.engine);
            return Err(ErrorCode::NotImplemented.because(message).at(name.span));
        }
        if table.schema.expires {
            return Err(
                Error::unsupported("OPTIMIZE of a table with a TTL, which would remove what has expired").at(name.span)
            );
        }
        let is_chosen = self.binder().partition_test(partition.as_ref())?;
        let merged = merged(table, &is_chosen, *deduplicates, self.catalog.bytes(), self.context).await?;
        self.catalog.put(name, Object::Table(Rc::new(merged)));
        Ok(())
    }

    /// With no name, all that have been loaded.
    pub(super) fn reload_dictionaries(&mut self, name: Option<&TableName>) -> Result<()> {
        let settings = &self.context.settings;
        self.all_or_nothing(&|catalog| {
            let Some(name) = name else {
                return catalog.objects().try_for_each(|(.., object)| match object {
                    Object::Dictionary(each) if each.loaded.take().is_some() => each.load(catalog, settings).map(drop),
                    _ => Ok(()),
                });
            };
            let missing = || ErrorCode::BadArguments.because(format!("There is no dictionary {}", name.name));
            let dictionary = catalog.dictionary(name)?.ok_or_else(missing).at(name.span)?;
            dictionary.loaded.take();
            dictionary.load(catalog, settings).map(drop).at(name.span)
        })
    }

    fn all_or_nothing(&mut self, change: &dyn Fn(&mut Catalog) -> Result<()>) -> Result<()> {
        let mut changed = self.catalog.clone();
        change(&mut changed).map(|()| *self.catalog = changed)
    }
}

fn check_changeable(database: &str, span: Span) -> Result<()> {
    if database == SYSTEM_DATABASE {
        Err(Error::unsupported("changes to the system database").at(span))
    } else {
        Ok(())
    }
}

pub(super) fn may_create(catalog: &Catalog, creation: &Creation, taken: ErrorCode) -> Result<bool> {
    let Creation { name, or_replace, if_not_exists } = creation;
    check_changeable(&catalog.place(name).0, name.span)?;
    match catalog.find(name).is_some() && !or_replace {
        true if !if_not_exists => Err(taken.because(format!("The name {} is taken", name.name)).at(name.span)),
        is_taken => Ok(!is_taken),
    }
}
