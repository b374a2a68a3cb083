//! A dictionary's table, and `dictGet`'s way into it.

use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_trace::{Algorithm, Event, Input, JoinHeading, Matching, Phase, Side};

use super::keyed::KeyedRows;
use super::limits::query_limit;
use super::table::{JoinTable, Keep, KeyShape, Partitioning, TableSpec};
use crate::block::Block;
use crate::column::Column;
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::ledger::Ledger;
use crate::observer::{Observer, row_ids, row_set};
use crate::settings::Settings;
use crate::storage::{DictionaryLayout, LoadedDictionary};
use crate::types::DataType;

/// A flat dictionary refuses this key and any above it.
const FLAT_KEY_LIMIT: u64 = 500_000;
const FLAT_INITIAL_CELLS: u64 = 1024;

pub(crate) struct DictionaryIndex {
    pub(super) table: Rc<JoinTable>,
    layout: DictionaryLayout,
    /// What ClickHouse keeps in memory for it, between queries too.
    pub resident_bytes: u64,
}

impl DictionaryIndex {
    /// The rows to keep, one for each key, in the order that ClickHouse lists them.
    pub fn distinct_rows(layout: DictionaryLayout, keys: &[Column], settings: &Settings) -> Result<Vec<u32>> {
        Ok(build(layout, keys, settings)?.all_rows())
    }

    pub fn new(layout: DictionaryLayout, keys: &[Column], attributes: &[Column], settings: &Settings) -> Result<Self> {
        let table = build(layout, keys, settings)?;
        // Each attribute has a table or an array of its own. A string is a pointer and a length, with its bytes apart.
        let key_bytes = if layout == DictionaryLayout::Flat { 0 } else { 8 };
        let attribute_bytes = |attribute: &Column| match attribute.data_type.fixed_width() {
            Some(width) if key_bytes == 0 => table.size() as u64 * width as u64,
            Some(width) => table.size() as u64 * (key_bytes + width.next_multiple_of(8) as u64),
            None => {
                table.size() as u64 * (key_bytes + 16) + attribute.data_bytes(settings.profile)
                    - 8 * attribute.len() as u64
            }
        };
        Ok(Self { resident_bytes: attributes.iter().map(attribute_bytes).sum(), table: Rc::new(table), layout })
    }

    /// Fails if the layout cannot hold so many keys, whichever they are.
    pub(super) fn check_key_count(&self, keys: u64) -> Result<()> {
        if self.layout == DictionaryLayout::Flat && keys > FLAT_KEY_LIMIT {
            let message = format!("A flat dictionary takes keys below {FLAT_KEY_LIMIT}, and this one has {keys}");
            return Err(ErrorCode::ArgumentOutOfBound.because(message));
        }
        Ok(())
    }

    /// `rows` are the dictionary's, with their ids if the observer follows them.
    pub(super) fn show(&self, observer: &Observer, rows: &Block) {
        self.table.show_as_resident(observer, &self.layout.to_string(), self.resident_bytes, row_ids(rows));
    }
}

fn build(layout: DictionaryLayout, keys: &[Column], settings: &Settings) -> Result<JoinTable> {
    let types: Vec<_> = keys.iter().map(|key| key.data_type.plain().clone()).collect();
    let shape = if types == [DataType::UINT64] { KeyShape::DictionaryWord } else { KeyShape::Digest };
    // Of the rows of one key, a flat dictionary keeps the last and a hashed one the first.
    let keep = if layout == DictionaryLayout::Flat { Keep::Last } else { Keep::First };
    let ledger = &Ledger::new(None, settings.joinscope_capacity);
    let mut table = JoinTable::new(
        TableSpec { shape, keep, partitioning: Partitioning::Single, settings, ledger, observer: Observer::detached() },
        0,
    )?;
    table.insert(&KeyedRows::of_keys(keys.to_vec(), None), 0)?;
    if layout == DictionaryLayout::Flat {
        let largest = keys[0].values::<u64>().iter().copied().max().unwrap_or(0);
        if largest >= FLAT_KEY_LIMIT {
            let message = format!(
                "A flat dictionary's keys must be below {FLAT_KEY_LIMIT}, and {largest} is not. Use LAYOUT(HASHED())"
            );
            return Err(ErrorCode::ArgumentOutOfBound.because(message));
        }
        let smallest_size =
            if settings.joinscope_block_rows > 0 { settings.joinscope_initial_cells.0 } else { FLAT_INITIAL_CELLS };
        table.flatten((largest + 1).max(smallest_size.min(FLAT_INITIAL_CELLS)).next_power_of_two() as usize);
    }
    Ok(table)
}

/// One call of `dictGet` or its kin in a query.
pub(crate) struct LookupPlan {
    pub ordinal: usize,
    pub dictionary: Rc<LoadedDictionary>,
    pub function: String,
    pub key: Input,
    pub dictionary_span: Span,
}

/// The same call while its query runs.
pub(crate) struct Lookup {
    dictionary: Rc<LoadedDictionary>,
    observer: Observer,
    rows: Block,
}

impl Lookup {
    pub fn unobserved(dictionary: Rc<LoadedDictionary>) -> Self {
        Self { dictionary, observer: Observer::detached(), rows: Block::default() }
    }

    pub fn begin(plan: &LookupPlan, context: &Context) -> Self {
        let LookupPlan { ordinal, dictionary, function, key, dictionary_span } = plan;
        let observer = Observer::begin(context, *ordinal, Algorithm::Direct, || {
            let names: Vec<_> = dictionary.table.columns.iter().map(|column| column.name.clone()).collect();
            let (keys, columns) = names.split_at(dictionary.key_columns);
            let right = Input { name: dictionary.name.clone(), key: keys.join(", "), columns: columns.to_vec() };
            let limits = query_limit(&context.settings).into_iter().collect();
            (
                JoinHeading {
                    algorithm: Algorithm::Direct,
                    kind: function.clone(),
                    left: key.clone(),
                    right,
                    limits,
                    matching: Matching::default(),
                },
                vec![(Side::Right, *dictionary_span)],
            )
        });
        let (part, columns) = (dictionary.rows(), dictionary.rows().columns.iter().collect::<Vec<_>>());
        let (keys, attributes) = columns.split_at(dictionary.key_columns);
        let rows = Block {
            rows: part.rows,
            columns: Vec::new(),
            row_ids: observer.introduce(Side::Right, part.rows, keys, attributes),
        };
        dictionary.index.show(&observer, &rows);
        observer.event(|| Event::PhaseBegan(Phase::Probe));
        Self { dictionary: dictionary.clone(), observer, rows }
    }

    /// Each key's row in the dictionary. For a missing key it is one past the last.
    pub fn find(&self, keys: Vec<Column>) -> Result<Vec<u32>> {
        let (observer, count) = (&self.observer, keys[0].len() as u64);
        let row_ids = observer.introduce(Side::Left, keys[0].len(), &keys.iter().collect::<Vec<_>>(), &[]);
        let keyed = KeyedRows::of_keys(keys, row_ids);
        observer.event(|| Event::BlockRead { side: Side::Left, rows: row_set(&keyed.block) });
        let table = &self.dictionary.index.table;
        let found = table.lists().first_rows(&table.look_up(&keyed, observer)?, self.dictionary.rows().rows as u32);
        observer.output(&keyed.block, &self.rows, (0..).zip(found.iter().copied()));
        observer.count(|stats| stats.output_rows += count);
        observer.event(|| Event::BlockProbed { rows: count, output_rows: count });
        Ok(found)
    }
}
