//! Builds the small tables in which a session describes itself, a column at a time.

use std::rc::Rc;

use arrow_buffer::OffsetBuffer;
use joinscope_sql::parse_type;

use super::{Part, Table};
use crate::block::ColumnId;
use crate::column::Column;
use crate::error::Result;
use crate::plan::NamedColumn;
use crate::profile::Profile;
use crate::types::DataType;

/// A column's name, its type, and how a row gives its value.
pub(super) type IntegerColumn<Row> = (&'static str, &'static str, fn(&Row) -> u64);

#[derive(Default)]
pub(crate) struct Listing {
    pub header: Vec<NamedColumn>,
    pub columns: Vec<Column>,
}

impl Listing {
    pub fn push(&mut self, name: &str, column: Column) {
        let id = ColumnId(self.columns.len() as u32);
        self.header.push(NamedColumn { name: name.to_owned(), id, data_type: column.data_type.clone() });
        self.columns.push(column);
    }

    pub fn strings(&mut self, name: &str, values: &mut dyn Iterator<Item = &str>) -> Result<()> {
        strings(values).map(|column| self.push(name, column))
    }

    /// A `LowCardinality(String)`.
    pub fn labels(&mut self, name: &str, values: &mut dyn Iterator<Item = &str>) -> Result<()> {
        labels(values).map(|column| self.push(name, column))
    }

    pub fn label_lists(&mut self, name: &str, lists: &[&[String]]) -> Result<()> {
        let elements = labels(&mut lists.iter().copied().flatten().map(String::as_str))?;
        self.push(name, Column::of_arrays(OffsetBuffer::from_lengths(lists.iter().map(|list| list.len())), elements));
        Ok(())
    }

    /// Of any type that is held as an integer, such as an Enum or a DateTime.
    pub fn integers(&mut self, name: &str, data_type: &str, values: &mut dyn Iterator<Item = u64>) -> Result<()> {
        self.push(name, Column::narrowed(DataType::from_name(&parse_type(data_type)?)?, values.collect()));
        Ok(())
    }

    /// A `Nullable(UInt64)`.
    pub fn optional_counts(&mut self, name: &str, values: &[Option<u64>]) {
        let counts: Vec<_> = values.iter().map(|value| value.unwrap_or(0)).collect();
        let nulls = values.iter().map(Option::is_some).collect();
        self.push(name, Column::of_numbers(DataType::UINT64.nullable(), counts).with_nulls(Some(nulls)));
    }

    pub fn into_table(self, profile: &Profile) -> Rc<Table> {
        let parts = Some(Part::new(self.columns, profile)).into_iter().filter(|part| part.rows > 0).collect();
        Rc::new(Table { parts, ..Table::unsorted(self.header) })
    }
}

fn strings(values: &mut dyn Iterator<Item = &str>) -> Result<Column> {
    let values: Vec<_> = values.collect();
    Column::of_strings(values.len(), |row, out| out.extend_from_slice(values[row].as_bytes()))
}

fn labels(values: &mut dyn Iterator<Item = &str>) -> Result<Column> {
    Ok(strings(values)?.retyped(&DataType::LowCardinality(Rc::new(DataType::String))))
}
