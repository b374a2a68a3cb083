//! The right side of IN: the join table with keys and no rows.

use std::cell::OnceCell;
use std::rc::Rc;

use arrow_buffer::NullBuffer;
use joinscope_kernels::table::presence;
use joinscope_trace::{Event, Phase, Side, units};

use super::keyed::KeyedRows;
use super::limits::JoinSize;
use super::table::{JoinTable, Keep, KeyShape, Partitioning, TableSpec};
use crate::block::Block;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::{Members, Membership};
use crate::ledger::Ledger;
use crate::observer::{Observer, row_set};
use crate::settings::Settings;
use crate::types::DataType;

pub(crate) struct KeySet {
    types: Vec<DataType>,
    table: JoinTable,
    observer: Observer,
    rows: usize,
    /// The key columns of each block that brought a new key, for an index to read.
    members: Vec<Vec<Column>>,
    /// `max_bytes_in_set` and `max_rows_in_set`.
    limits: [u64; 2],
}

/// IN, or NOT IN.
pub(crate) struct SetTest {
    pub set: Rc<OnceCell<KeySet>>,
    pub negated: bool,
}

impl Membership for SetTest {
    fn test(&self, values: &Column) -> Result<Column> {
        self.set.get().expect("sets are built first").test(values, self.negated)
    }

    fn members(&self) -> Option<Members> {
        let set = self.set.get()?;
        let part = |(index, data_type): (usize, &DataType)| {
            let nullable = data_type.nullable();
            let blocks: Vec<_> = set
                .members
                .iter()
                .map(|keys| keys[index].retyped(&nullable))
                .chain([Column::defaults(&nullable, 0)])
                .collect();
            Column::concat(&blocks.iter().collect::<Vec<_>>()).ok()
        };
        let parts = set.types.iter().enumerate().map(part).collect::<Option<_>>()?;
        Some(if self.negated { Members::AllBut(parts) } else { Members::Only(parts) })
    }
}

impl KeySet {
    pub fn new(member: &DataType, settings: &Settings, ledger: &Rc<Ledger>, observer: Observer) -> Result<Self> {
        let types: Vec<_> = Self::parts_of(member).iter().map(|part| part.plain().clone()).collect();
        observer.event(|| Event::PhaseBegan(Phase::Build));
        let spec = Self::spec(&types, settings, ledger, observer.clone());
        Ok(Self {
            table: JoinTable::new(spec, 0)?,
            types,
            observer,
            rows: 0,
            members: Vec::new(),
            limits: Self::limits(settings),
        })
    }

    /// A list written in the query, which is part of its text and not of its memory.
    pub fn of_constants(member: &DataType, constants: &[Column], settings: &Settings) -> Result<Self> {
        let mut set =
            Self::new(member, settings, &Ledger::new(None, settings.joinscope_capacity), Observer::detached())?;
        constants.iter().try_for_each(|constant| set.insert(constant))?;
        Ok(set)
    }

    /// A tuple is one key of several columns.
    pub fn parts_of(member: &DataType) -> &[DataType] {
        match member {
            DataType::Tuple(fields) => fields,
            single => std::slice::from_ref(single),
        }
    }

    pub fn insert(&mut self, members: &Column) -> Result<()> {
        let (rows, keys_before) = (self.arrive(Side::Right, members)?, self.table.keys());
        self.table.insert(&rows, self.rows)?;
        self.members.extend((self.table.keys() > keys_before).then_some(rows.keys));
        self.rows += members.len();
        let (bytes, keys) = (self.observer.join_bytes.bytes(), self.table.keys() as u64);
        self.observer.count_join_bytes();
        self.observer.event(|| Event::BlockInserted { keys, rows: 0 });
        Self::check_size(JoinSize { bytes, keys }, self.limits)
    }

    pub(super) fn spec<'a>(
        types: &[DataType],
        settings: &'a Settings,
        ledger: &'a Rc<Ledger>,
        observer: Observer,
    ) -> TableSpec<'a> {
        let shape = KeyShape::of(types, settings.profile);
        TableSpec { shape, keep: Keep::KeyOnly, partitioning: Partitioning::Single, settings, ledger, observer }
    }

    pub(super) fn limits(settings: &Settings) -> [u64; 2] {
        [settings.max_bytes_in_set, settings.max_rows_in_set]
    }

    pub(super) fn check_size(JoinSize { bytes, keys }: JoinSize, limits: [u64; 2]) -> Result<()> {
        if [bytes, keys].iter().zip(limits).any(|(&size, limit)| limit > 0 && size > limit) {
            let message = format!(
                "The set holds {} in {}, past max_rows_in_set or max_bytes_in_set",
                units::count_of(keys, "key"),
                units::bytes(bytes)
            );
            return Err(ErrorCode::SetSizeLimitExceeded.because(message));
        }
        Ok(())
    }

    pub fn finish(&mut self) {
        self.table.seal(&|_| {});
        self.observer.event(|| Event::PhaseBegan(Phase::Probe));
    }

    pub fn contains(&self, values: &Column) -> Result<Column> {
        self.test(values, false)
    }

    /// IN, or if `negated` NOT IN.
    pub fn test(&self, values: &Column, negated: bool) -> Result<Column> {
        let rows = self.arrive(Side::Left, values)?;
        let found = self.table.look_up(&rows, &self.observer)?;
        let passes = Column::of_numbers(DataType::UINT8, presence(&found, negated));
        let passing = passes.truths();
        self.observer.output(&rows.block, &Block::default(), passing.set_indices().map(|row| (row as u32, 0)));
        self.observer.count(|stats| stats.output_rows += passing.count_set_bits() as u64);
        self.observer
            .event(|| Event::BlockProbed { rows: found.len() as u64, output_rows: passing.count_set_bits() as u64 });
        Ok(passes)
    }

    /// A value that the set's type cannot hold is in no set, like NULL.
    fn arrive(&self, side: Side, values: &Column) -> Result<KeyedRows> {
        let parts = values.parts();
        if parts.len() != self.types.len() {
            return Err(ErrorCode::TypeMismatch.because(format!(
                "IN compares {} columns with {}",
                self.types.len(),
                parts.len()
            )));
        }
        let keys = parts.iter().zip(&self.types).map(|(part, data_type)| {
            if part.data_type == *data_type {
                return Ok(part.clone());
            }
            // An empty set needs no conversion, and so cannot fail on one.
            if side == Side::Left && self.table.keys() == 0 {
                return Ok(Column::defaults(data_type, part.len()));
            }
            let (converted, exact) = part.cast_exactly(data_type)?;
            Ok(converted.with_nulls(Some(NullBuffer::new(exact))))
        });
        let row_ids = self.observer.introduce(side, values.len(), &parts.iter().collect::<Vec<_>>(), &[]);
        let rows = KeyedRows::of_keys(keys.collect::<Result<_>>()?, row_ids);
        self.observer.event(|| Event::BlockRead { side, rows: row_set(&rows.block) });
        Ok(rows)
    }
}
