//! The right side's keys in little space, for left rows to be tested against before they reach the join.
//!
//! It is an exact set while the keys are few, and then a Bloom filter, which lets some other keys pass too. It may
//! always let a row pass, and does when it is not worth asking.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashSet;
use joinscope_sql::Span;
use joinscope_trace::Owner;

use super::hashing::{mix, string_hash};
use crate::block::{Block, ColumnId};
use crate::column::{Column, extremes, row_keys};
use crate::context::Context;
use crate::error::Result;
use crate::expr::{Body, Call, Expr, Members, Membership};
use crate::ledger::Reservation;
use crate::settings::Settings;
use crate::types::{DataType, Layout};

const BLOOM_BYTES: usize = 512 << 10;
/// A fuller Bloom filter would let most keys pass, and is dropped.
const MAX_SHARE_OF_BITS_SET: f64 = 0.875;
/// A filter that passes more of a block than this rests for some blocks.
const MAX_SHARE_PASSING: f64 = 0.7;
const BLOCKS_OF_REST: usize = 30;

/// A key sets one bit in each word of one of these.
type BloomBlock = [u32; 8];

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
    Exact(HashSet<u64>),
    Bloom(Vec<BloomBlock>),
    Dropped,
}

impl RuntimeFilter {
    pub fn new(key: ColumnId, excludes: bool, settings: &Settings) -> Rc<Self> {
        Rc::new(Self {
            key,
            excludes,
            max_exact_keys: settings.join_runtime_filter_exact_values_limit.try_into().unwrap_or(usize::MAX),
            keys: RefCell::new(Keys::Exact(HashSet::new())),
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
        let mut hashes = hashes(&present)?.into_iter();
        // A sample keeps the exact set.
        let max_exact_keys = if context.tap.is_some() { usize::MAX } else { self.max_exact_keys };
        if let Keys::Exact(set) = keys
            && hashes.any(|hash| set.insert(hash) && set.len() > max_exact_keys)
        {
            let mut bloom = vec![BloomBlock::default(); BLOOM_BYTES / size_of::<BloomBlock>()];
            set.drain().for_each(|hash| set_bits(&mut bloom, hash));
            *keys = if self.excludes { Keys::Dropped } else { Keys::Bloom(bloom) };
        }
        if let Keys::Bloom(bloom) = keys {
            hashes.for_each(|hash| set_bits(bloom, hash));
            let bits_set: u32 = bloom.as_flattened().iter().map(|word| word.count_ones()).sum();
            if f64::from(bits_set) > MAX_SHARE_OF_BITS_SET * (8 * BLOOM_BYTES) as f64 {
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
            Keys::Exact(set) => 8 * (2 * set.len()).next_power_of_two(),
            Keys::Bloom(_) => BLOOM_BYTES,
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
        let bits_per_key = (size_of::<BloomBlock>() / size_of::<u32>()) as f64;
        let share = match -(-keys * bits_per_key / (8 * BLOOM_BYTES) as f64).exp_m1() {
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
            Keys::Exact(set) if self.is_complete.get() && rest == 0 => {
                hashes(values)?.iter().map(|hash| u8::from(set.contains(hash) != self.excludes)).collect()
            }
            Keys::Bloom(bloom) if self.is_complete.get() && rest == 0 => {
                hashes(values)?.iter().map(|&hash| u8::from(has_bits(bloom, hash))).collect()
            }
            _ => return Ok(Column::of_numbers(DataType::UINT8, vec![1u8; rows])),
        };
        let passing = passes.iter().map(|&passes| u64::from(passes)).sum::<u64>();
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
            Keys::Exact(set) if set.len() <= self.max_exact_keys => Members::Only(vec![all]),
            _ => Members::Between(extremes(&all, std::iter::once(0..all.len())).ok()?),
        })
    }
}

fn hashes(keys: &Column) -> Result<Vec<u64>> {
    let keys = keys.retyped(keys.data_type.plain()).with_one_zero();
    if RuntimeFilter::is_exact_for(&keys.data_type) {
        return Ok(keys.raw_bits().iter().map(|&word| mix(word)).collect());
    }
    let bytes = if keys.data_type.layout() == Layout::Bytes { keys } else { row_keys(&[&keys])? };
    Ok((0..bytes.len()).map(|row| mix(string_hash(bytes.strings().value(row)).into())).collect())
}

/// The hash's high bits pick the block, and its low bits, five at a time, the bit in each word.
fn bits_of(hash: u64) -> (usize, BloomBlock) {
    let block = (hash >> 40) as usize % (BLOOM_BYTES / size_of::<BloomBlock>());
    (block, std::array::from_fn(|word| 1 << (hash >> (5 * word) & 31)))
}

fn set_bits(bloom: &mut [BloomBlock], hash: u64) {
    let (block, bits) = bits_of(hash);
    bloom[block].iter_mut().zip(bits).for_each(|(word, bit)| *word |= bit);
}

fn has_bits(bloom: &[BloomBlock], hash: u64) -> bool {
    let (block, bits) = bits_of(hash);
    bloom[block].iter().zip(bits).fold(0, |missing, (word, bit)| missing | (bit & !word)) == 0
}
