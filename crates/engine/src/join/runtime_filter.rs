//! The right side's keys in little space, for left rows to be tested against before they reach the join.
//!
//! It is an exact set while the keys are few, and then a Bloom filter, which lets some other keys pass too. It may
//! always let a row pass, and does when it is not worth asking.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use arrow_buffer::ScalarBuffer;
use joinscope_kernels::filters::{Bloom, ExactSet, count_passing};
use joinscope_kernels::hashing;
use joinscope_sql::Span;
use joinscope_trace::Owner;

use crate::block::{Block, ColumnId};
use crate::column::{Column, extremes, row_keys};
use crate::context::Context;
use crate::error::Result;
use crate::expr::{Body, Call, Expr, Members, Membership};
use crate::ledger::Reservation;
use crate::settings::Settings;
use crate::types::{DataType, Layout, Number};

/// A fuller Bloom filter would let most keys pass, and is dropped.
const MAX_SHARE_OF_BITS_SET: f64 = 0.875;
/// A filter that passes more of a block than this rests for some blocks.
const MAX_SHARE_PASSING: f64 = 0.7;
const BLOCKS_OF_REST: usize = 30;

pub(crate) struct RuntimeFilter {
    /// The right key that fills it.
    key: ColumnId,
    /// For an ANTI join, where the rows that pass are those that are not in the set.
    excludes: bool,
    max_exact_keys: usize,
    keys: RefCell<Keys>,
    /// For an index: the keys while they are few, and then only the least and the greatest.
    members: RefCell<Option<Vec<Column>>>,
    memory: RefCell<Option<Reservation>>,
    is_complete: Cell<bool>,
    rows_of_rest: Cell<usize>,
    /// In a sample it passes every row, as it may at the full size, and only counts those tested and those found.
    verdicts: Cell<Option<[u64; 2]>>,
}

enum Keys {
    Exact(ExactSet),
    Bloom(Bloom),
    Dropped,
}

impl RuntimeFilter {
    pub fn new(key: ColumnId, excludes: bool, settings: &Settings) -> Rc<Self> {
        Rc::new(Self {
            key,
            excludes,
            max_exact_keys: settings.join_runtime_filter_exact_values_limit.try_into().unwrap_or(usize::MAX),
            keys: RefCell::new(Keys::Exact(ExactSet::default())),
            members: RefCell::default(),
            memory: RefCell::default(),
            is_complete: Cell::new(false),
            rows_of_rest: Cell::new(0),
            verdicts: Cell::new(None),
        })
    }

    /// Whether two keys of this type never share a hash, as dropping the rows that are in the set needs.
    pub fn is_exact_for(key: &DataType) -> bool {
        matches!(key.layout(), Layout::Fixed(number) if number.width() <= 8)
    }

    /// The condition that `key` passes this filter.
    pub fn test_of(self: &Rc<Self>, key: &Expr, name: &str, span: Span) -> Result<Expr> {
        let result = DataType::UINT8.nullable_if(key.data_type.is_nullable());
        let body = Body::Member(self.clone());
        let test =
            Expr::call(result, Call { name: name.into(), arguments: vec![key.clone()], body, deferred: true, span })?;
        if !(self.excludes && key.data_type.is_nullable()) {
            return Ok(test);
        }
        crate::functions::call("or", vec![crate::functions::call("isNull", vec![key.clone()], span)?, test], span)
    }

    pub fn keep_members(&self) {
        self.members.replace((!self.excludes).then(Vec::new));
    }

    pub(super) fn add(&self, block: &Block, context: &Context) -> Result<()> {
        let keys = &mut *self.keys.borrow_mut();
        if matches!(keys, Keys::Dropped) {
            self.members.take();
            return Ok(());
        }
        let column = block.column(self.key);
        let present = column.nulls().map_or(Ok(column.clone()), |nulls| column.filter(nulls.inner()))?;
        let words = words_of(&present)?;
        // A sample keeps the exact set.
        let max_exact_keys = if context.tap.is_some() { usize::MAX } else { self.max_exact_keys };
        if let Keys::Exact(set) = keys
            && set.overflows_with(&words, max_exact_keys)
        {
            *keys = if self.excludes { Keys::Dropped } else { Keys::Bloom(set.to_bloom()) };
        }
        if let Keys::Bloom(bloom) = keys {
            bloom.add(&words);
            if f64::from(bloom.bits_set()) > MAX_SHARE_OF_BITS_SET * (8 * Bloom::BYTES) as f64 {
                *keys = Keys::Dropped;
            }
        }
        if let Some(members) = &mut *self.members.borrow_mut() {
            members.push(present);
            if !matches!(keys, Keys::Exact(_)) {
                let all = Column::concat(&members.iter().collect::<Vec<_>>())?;
                *members = vec![extremes(&all, std::iter::once(0..all.len()))?];
            }
        }
        let bytes = match keys {
            Keys::Exact(set) => 8 * (2 * set.keys()).next_power_of_two(),
            Keys::Bloom(_) => Bloom::BYTES,
            Keys::Dropped => 0,
        };
        self.memory.borrow_mut().get_or_insert_with(|| context.ledger.open(Owner::Buffers)).set(bytes as u64)
    }

    pub(super) fn finish(&self, context: &Context) {
        self.is_complete.set(true);
        self.verdicts.set(context.tap.as_ref().map(|_| [0; 2]));
    }

    pub(super) fn verdicts(&self) -> [u64; 2] {
        self.verdicts.get().unwrap_or_default()
    }

    /// The share of rows that would pass a filter of so many keys, if an exact set passed `exact_share`.
    pub(super) fn share_passing(&self, keys: f64, exact_share: f64) -> f64 {
        let bits_per_key = Bloom::BITS_PER_KEY as f64;
        let share = match -(-keys * bits_per_key / (8 * Bloom::BYTES) as f64).exp_m1() {
            _ if keys <= self.max_exact_keys as f64 => exact_share,
            bits_set if self.excludes || bits_set > MAX_SHARE_OF_BITS_SET => 1.0,
            bits_set => exact_share + (1.0 - exact_share) * bits_set.powf(bits_per_key),
        };
        if share > MAX_SHARE_PASSING { 1.0 } else { share.max(f64::EPSILON) }
    }
}

impl Membership for RuntimeFilter {
    fn test(&self, values: &Column) -> Result<Column> {
        let (rows, rest) = (values.len(), self.rows_of_rest.get());
        self.rows_of_rest.set(rest.saturating_sub(rows));
        let passes: Vec<u8> = match &*self.keys.borrow() {
            Keys::Exact(set) if self.is_complete.get() && rest == 0 => set.test(&words_of(values)?, self.excludes),
            Keys::Bloom(bloom) if self.is_complete.get() && rest == 0 => bloom.test(&words_of(values)?),
            _ => return Ok(Column::of_numbers(DataType::UINT8, vec![1u8; rows])),
        };
        let passing = count_passing(&passes);
        if let Some([tested, found]) = self.verdicts.get() {
            self.verdicts.set(Some([tested + rows as u64, found + passing]));
            return Ok(Column::of_numbers(DataType::UINT8, vec![1u8; rows]));
        }
        if passing as f64 > MAX_SHARE_PASSING * rows as f64 {
            self.rows_of_rest.set(BLOCKS_OF_REST * rows);
        }
        Ok(Column::of_numbers(DataType::UINT8, passes))
    }

    fn is_runtime_filter(&self) -> bool {
        true
    }

    fn members(&self) -> Option<Members> {
        let members = self.members.borrow();
        let members = members.as_ref().filter(|members| self.is_complete.get() && !members.is_empty())?;
        let all = Column::concat(&members.iter().collect::<Vec<_>>()).ok()?;
        Some(match &*self.keys.borrow() {
            Keys::Exact(set) if set.keys() <= self.max_exact_keys => Members::Only(vec![all]),
            _ => Members::Between(extremes(&all, std::iter::once(0..all.len())).ok()?),
        })
    }
}

/// Each key itself, or the hash of one that is too long for a word.
fn words_of(keys: &Column) -> Result<ScalarBuffer<u64>> {
    let keys = keys.retyped(keys.data_type.plain()).with_one_zero();
    if RuntimeFilter::is_exact_for(&keys.data_type) {
        return Ok(keys.raw_bits());
    }
    let bytes = if keys.data_type.layout() == Layout::Bytes { keys } else { row_keys(&[&keys])? };
    Ok(Column::of_numbers(DataType::Number(Number::UInt32), hashing::of_strings(bytes.strings())).raw_bits())
}
