//! A table's engine, keys and settings.

use std::rc::Rc;

use joinscope_sql::ast::{self, CreateTable, ExprKind, Setting, Storage, Ttl};

use super::engine;
use crate::bind::Binder;
use crate::error::{At, ErrorCode, Result};
use crate::expr::Expr;
use crate::storage::Table;
use crate::types::DataType;

const MODELLED_SETTINGS: &[&str] = &["index_granularity", "allow_nullable_key", "allow_dimensions_outside_sorting_key"];

impl<'a> Binder<'a> {
    /// What `create` does not say stays as it is, for a table made AS another.
    pub(super) fn set_storage(&mut self, table: &mut Table, create: &'a CreateTable) -> Result<()> {
        let storage = &create.storage;
        let mut schema = (*table.schema).clone();
        let had_key = table.is_merge_tree;
        match &storage.engine {
            Some(engine) => schema.engine = engine::checked(engine)?,
            None if create.is_temporary => schema.engine = "Memory".to_owned(),
            None if schema.engine.is_empty() => schema.engine = "MergeTree".to_owned(),
            None => {}
        }
        table.is_merge_tree = engine::is_merge_tree(&schema.engine);
        let sorting_key = storage.order_by.as_ref().or(storage.primary_key.as_ref());
        if !table.is_merge_tree {
            if let Some(key) = sorting_key.or(storage.partition_by.as_ref()) {
                return Err(ErrorCode::BadArguments
                    .because(format!("A {} table has no keys", schema.engine))
                    .at(key.span));
            }
            (table.sorting_key, table.primary_key_columns, table.partition_key, table.derived) = Default::default();
            (schema.sorting_key, schema.primary_key, schema.partition_key) = Default::default();
        } else if let Some(key) = sorting_key {
            let primary_key = storage.primary_key.as_ref().unwrap_or(key);
            let [primary, sorting] =
                [primary_key, key].map(|key| parts(key).iter().map(ToString::to_string).collect::<Vec<_>>());
            if !sorting.starts_with(&primary) {
                let message = "The PRIMARY KEY must be the start of the ORDER BY";
                return Err(ErrorCode::BadArguments.because(message).at(primary_key.span));
            }
            table.primary_key_columns = primary.len();
            table.sorting_key = self.table_key(key, table, storage)?;
            (schema.sorting_key, schema.primary_key) = (self.key_text(key), self.key_text(primary_key));
        } else if !had_key && !self.settings.create_table_empty_primary_key_by_default {
            let message = "A MergeTree table needs an ORDER BY. For no order, write ORDER BY tuple()";
            return Err(ErrorCode::NumberOfArgumentsDoesntMatch.because(message));
        }
        if let Some(key) = &storage.partition_by {
            (table.partition_key, schema.partition_key) = (self.table_key(key, table, storage)?, self.key_text(key));
        }
        if let Some(Setting { value, span, .. }) = setting(storage, "index_granularity") {
            let wrong = || ErrorCode::BadArguments.because("index_granularity must be a number of rows, 1 or more");
            let rows = value.parse::<u32>().ok().filter(|&rows| rows > 0).ok_or_else(|| wrong().at(*span))?;
            table.granule_rows = rows as usize;
        }
        if let Some(mode) = setting(storage, "deduplicate_merge_projection_mode") {
            table.derived.has_merge_mode = mode.value != "throw";
        }
        let is_for_queries =
            |setting: &&Setting| self.settings.listed().iter().any(|(name, _)| *name == setting.name.name);
        if let Some(Setting { name, .. }) =
            storage.settings.iter().find(is_for_queries).filter(|_| create.query.is_some())
        {
            let message = format!("{} is no setting of a table. Move it to the end of the SELECT", name.name);
            return Err(ErrorCode::UnknownSetting.because(message).at(name.span));
        }
        if let Some(name) = &storage.engine {
            table.merging = engine::merging(table, &schema, &storage.engine_arguments).at(name.span)?;
            if self.settings.profile.checks_dimensions && !is_on(storage, "allow_dimensions_outside_sorting_key") {
                engine::check_dimensions(table, &schema).at(name.span)?;
            }
        }
        table.merging = table.merging.take().filter(|_| table.is_merge_tree);
        schema.expires = storage.ttl == Some(Ttl::Deletes) || (schema.expires && storage.engine.is_none());
        schema.comment.clone_from(&storage.comment);
        table.schema = Rc::new(schema);
        Ok(())
    }

    fn table_key(&mut self, key: &'a ast::Expr, table: &Table, storage: &Storage) -> Result<Vec<Expr>> {
        self.columns = self.columns.max(table.schema.columns.len() as u32);
        let allows_null = is_on(storage, "allow_nullable_key");
        let bind = |part: &'a ast::Expr| match self.over_columns(part, &table.columns, "a table's key")? {
            bound if bound.data_type.is_nullable() && !allows_null => Err(ErrorCode::IllegalColumn
                .because("A Nullable key needs SETTINGS allow_nullable_key = 1")
                .at(part.span)),
            bound if matches!(bound.data_type, DataType::State(_)) => {
                Err(ErrorCode::DataTypeCannotBeUsedInKey.because("An aggregate's state has no order").at(part.span))
            }
            bound if bound.is_volatile() => {
                Err(ErrorCode::BadArguments.because("A table's key cannot be random").at(part.span))
            }
            bound => Ok(bound),
        };
        parts(key).iter().map(bind).collect()
    }

    fn key_text(&self, key: &ast::Expr) -> String {
        let text = |part: &ast::Expr| match &part.kind {
            ExprKind::Name(_) => part.to_string(),
            _ => part.span.of(self.text).to_owned(),
        };
        parts(key).iter().map(text).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn parts(key: &ast::Expr) -> &[ast::Expr] {
    match &key.kind {
        ExprKind::Call(name, parts) if name == "tuple" => parts,
        _ => std::slice::from_ref(key),
    }
}

fn setting<'a>(storage: &'a Storage, name: &str) -> Option<&'a Setting> {
    storage.settings.iter().rfind(|setting| setting.name.name == name)
}

fn is_on(storage: &Storage, name: &str) -> bool {
    setting(storage, name).is_some_and(|setting| !matches!(&*setting.value, "0" | "false"))
}

/// Lists what is accepted and changes nothing. A codec changes bytes on disk, and a query sees only bytes in memory.
pub(super) fn notice(create: &CreateTable) -> Option<String> {
    let codec = create.columns.iter().any(|column| !column.codecs.is_empty()).then_some("CODEC");
    let replicated = create.storage.engine.iter().any(|engine| engine::unreplicated(&engine.name) != engine.name);
    let settings = create.storage.settings.iter().map(|setting| setting.name.name.as_str());
    let others = settings.filter(|name| !MODELLED_SETTINGS.contains(name));
    let listed: Vec<_> = codec
        .into_iter()
        .chain(create.storage.ttl.map(|_| "TTL"))
        .chain(replicated.then_some("replication"))
        .chain(others)
        .collect();
    (!listed.is_empty()).then(|| format!("Accepted but not modelled: {}.", listed.join(", ")))
}
