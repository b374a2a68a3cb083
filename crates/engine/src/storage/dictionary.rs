//! A dictionary: a table's rows, one for each key, held in memory with an index.

use std::cell::RefCell;
use std::rc::Rc;

use joinscope_sql::ast::TableName;
use strum::Display;

use super::{Catalog, Part, Table};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::join::DictionaryIndex;
use crate::plan::NamedColumn;
use crate::settings::Settings;
use crate::types::DataType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum DictionaryLayout {
    Flat,
    Hashed,
}

#[derive(Clone)]
pub(crate) struct Dictionary {
    pub name: String,
    /// The key's columns, then the attributes.
    pub columns: Vec<NamedColumn>,
    pub key_columns: usize,
    /// One value for each column.
    pub defaults: Vec<Column>,
    pub source: TableName,
    pub layout: DictionaryLayout,
    /// As in ClickHouse it is read at its first use, and does not see later inserts.
    pub loaded: RefCell<Option<Rc<LoadedDictionary>>>,
}

pub(crate) struct LoadedDictionary {
    pub name: String,
    /// It has exactly one part.
    pub table: Rc<Table>,
    pub key_columns: usize,
    pub defaults: Vec<Column>,
    pub index: DictionaryIndex,
}

impl Dictionary {
    /// ClickHouse's name for its layout.
    pub fn type_name(&self) -> &'static str {
        match self.layout {
            DictionaryLayout::Flat => "Flat",
            DictionaryLayout::Hashed if self.key_columns == 1 && self.columns[0].data_type == DataType::UINT64 => {
                "Hashed"
            }
            DictionaryLayout::Hashed => "ComplexKeyHashed",
        }
    }

    pub fn load(&self, catalog: &Catalog, settings: &Settings) -> Result<Rc<LoadedDictionary>> {
        if let Some(loaded) = &*self.loaded.borrow() {
            return Ok(loaded.clone());
        }
        let source = catalog.get(&self.source).map_err(|error| error.with_span(None))?;
        let all = self.columns.iter().map(|column| read_column(source, column)).collect::<Result<Vec<_>>>()?;
        let distinct = DictionaryIndex::distinct_rows(self.layout, &all[..self.key_columns], settings)?.into();
        let columns = all.iter().map(|column| column.take(&distinct)).collect::<Result<Vec<_>>>()?;
        let (keys, attributes) = columns.split_at(self.key_columns);
        let index = DictionaryIndex::new(self.layout, keys, attributes, settings)?;
        let table =
            Table { parts: vec![Part::new(columns, settings.profile)], ..Table::unsorted(self.columns.clone()) };
        let (name, key_columns, defaults) = (self.name.clone(), self.key_columns, self.defaults.clone());
        Ok(self
            .loaded
            .borrow_mut()
            .insert(Rc::new(LoadedDictionary { name, table: Rc::new(table), key_columns, defaults, index }))
            .clone())
    }
}

impl LoadedDictionary {
    pub fn rows(&self) -> &Part {
        &self.table.parts[0]
    }
}

fn read_column(source: &Table, wanted: &NamedColumn) -> Result<Column> {
    let Some(position) = source.columns.iter().position(|column| column.name == wanted.name) else {
        return Err(
            ErrorCode::UnknownIdentifier.because(format!("The dictionary's source has no column {}", wanted.name))
        );
    };
    let no_rows = Column::defaults(&source.columns[position].data_type, 0);
    let pieces: Vec<_> = source.parts.iter().map(|part| &part.columns[position]).chain([&no_rows]).collect();
    Column::concat(&pieces)?.cast_for_insert(&wanted.data_type)
}
