//! Tables: sorted parts, held in memory.

mod catalog;
mod derived;
mod dictionary;
mod listing;
mod merging;
mod query_log;
mod schema;
mod system;
mod writer;

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

pub(crate) use self::catalog::{Catalog, Feed, Object, Place, SYSTEM_DATABASE, TEMPORARY_DATABASE, View};
pub(crate) use self::derived::{BloomShape, Built, Derived, Projection, SkipIndex, SkipKind, Summary, bloom_hashes};
pub(crate) use self::dictionary::{Dictionary, DictionaryLayout, LoadedDictionary};
pub(crate) use self::listing::Listing;
pub(crate) use self::merging::{Measure, MergeRule, Merging, key_column};
pub(crate) use self::query_log::LoggedQuery;
pub(crate) use self::schema::{Declared, Defaults, Given, Schema};
pub(crate) use self::writer::{Squasher, merged};
use crate::column::Column;
use crate::expr::Expr;
use crate::plan::NamedColumn;
use crate::profile::Profile;

pub(crate) const DEFAULT_GRANULE_ROWS: usize = 8192;

/// A smaller part is stored compactly, and can only be read in whole granules.
const MIN_WIDE_PART_BYTES: u64 = 10 << 20;

#[derive(Clone)]
pub(crate) struct Table {
    /// The stored ones. Their ids are their positions, and the keys read them by those.
    pub columns: Vec<NamedColumn>,
    pub sorting_key: Vec<Expr>,
    /// How many of the sorting key's columns the primary index holds.
    pub primary_key_columns: usize,
    pub partition_key: Vec<Expr>,
    pub derived: Derived,
    pub granule_rows: usize,
    pub is_merge_tree: bool,
    /// `None` if rows with equal keys all stay.
    pub merging: Option<Merging>,
    pub schema: Rc<Schema>,
    /// How many rows each of its own stands for, when the planner is to choose as it would for a larger table.
    pub magnification: f64,
    /// By partition, then oldest first.
    pub parts: Vec<Part>,
    /// The number of the last inserted block.
    pub last_block: u64,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub rows: usize,
    pub columns: Vec<Column>,
    pub column_bytes: Vec<u64>,
    pub name: PartName,
    pub derived: Built,
}

/// As in `202401_3_7_1`.
#[derive(Clone, Default)]
pub(crate) struct PartName {
    /// The value of the partition key, as text.
    pub partition: String,
    pub partition_id: String,
    /// The numbers of the first and the last inserted block in it.
    pub blocks: (u64, u64),
    /// How many merges it took. Collapsing an inserted block counts as one.
    pub level: u32,
}

impl Display for PartName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}_{}", self.partition_id, self.blocks.0, self.blocks.1, self.level)
    }
}

impl Table {
    pub fn unsorted(columns: Vec<NamedColumn>) -> Self {
        Self {
            schema: Rc::new(Schema::of(&columns)),
            columns,
            sorting_key: Vec::new(),
            primary_key_columns: 0,
            partition_key: Vec::new(),
            derived: Derived::default(),
            granule_rows: DEFAULT_GRANULE_ROWS,
            is_merge_tree: false,
            magnification: 1.0,
            merging: None,
            parts: Vec::new(),
            last_block: 0,
        }
    }

    pub fn emptied(&self) -> Self {
        Self { parts: Vec::new(), last_block: 0, ..self.clone() }
    }

    pub fn rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows as u64).sum()
    }

    pub fn magnified(&self, rows: u64) -> u64 {
        (rows as f64 * self.magnification).round() as u64
    }

    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.bytes() + part.derived.bytes()).sum()
    }
}

impl Part {
    pub fn new(columns: Vec<Column>, profile: &Profile) -> Self {
        Self {
            rows: columns[0].len(),
            column_bytes: columns.iter().map(|column| column.data_bytes(profile)).collect(),
            columns,
            name: PartName::default(),
            derived: Built::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.column_bytes.iter().sum()
    }

    pub fn is_compact(&self) -> bool {
        self.bytes() < MIN_WIDE_PART_BYTES
    }
}
