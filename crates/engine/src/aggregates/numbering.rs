//! Gives each distinct key a number, from 0 in the order they are first seen. This is the table that really holds a
//! GROUP BY's keys; the one that ClickHouse would hold is only weighed.
//!
//! The columns of a key are packed into one or two words where they fit, with each string as its number in a table of
//! its own. Other keys become byte strings.

use std::hash::BuildHasher;

use arrow_buffer::ScalarBuffer;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::column::{Column, row_keys, span_of};
use crate::error::Result;
use crate::types::{DataType, Layout, Number};

/// The number of a key that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;

/// Words below this are found in an array, once a block has this many rows to repay filling it.
const SMALL_WORDS: u64 = 1 << 16;
const MIN_ROWS_FOR_ARRAY: usize = 4096;

pub(crate) struct Numbered {
    pub numbers: Vec<u32>,
    /// The rows at which new keys came, in the order of their numbers.
    pub new_rows: Vec<u32>,
}

pub(crate) struct Numbering {
    /// Where each field of a packed key goes: its word and its lowest bit. Empty if the key is not packed.
    places: Vec<(usize, usize)>,
    /// One for each column.
    strings: Vec<Strings>,
    narrow: Table<u64>,
    wide: Table<[u64; 2]>,
    small: Vec<u32>,
}

impl Numbering {
    pub fn new(types: impl IntoIterator<Item = DataType>) -> Self {
        let types: Vec<_> = types.into_iter().collect();
        let mut used = [0, 0];
        let places = types.iter().flat_map(field_bits).map(|bits| {
            let word = used.iter().position(|used| used + bits <= 64)?;
            used[word] += bits;
            Some((word, used[word] - bits))
        });
        let is_one_string = matches!(&types[..], [only] if only.is_text() && !only.is_nullable());
        Self {
            places: places.collect::<Option<_>>().filter(|_| !is_one_string).unwrap_or_default(),
            strings: types.iter().map(|_| Strings::default()).collect(),
            narrow: Table::default(),
            wide: Table::default(),
            small: Vec::new(),
        }
    }

    pub fn assign(&mut self, columns: &[Column]) -> Result<Numbered> {
        self.number(columns, true)
    }

    /// Adds no key.
    pub fn find(&mut self, columns: &[Column]) -> Result<Vec<u32>> {
        Ok(self.number(columns, false)?.numbers)
    }

    fn number(&mut self, columns: &[Column], may_add: bool) -> Result<Numbered> {
        if self.places.is_empty() {
            return self.strings[0].number(columns, may_add);
        }
        let mut fields = Vec::new();
        for (column, strings) in columns.iter().zip(&mut self.strings) {
            fields.extend(fields_of(column, strings, may_add)?);
        }
        let word = |index: usize| {
            let own = fields.iter().zip(&self.places).filter(|(_, place)| place.0 == index);
            own.fold(None, |packed: Option<ScalarBuffer<u64>>, (field, &(_, shift))| match packed {
                None => Some(field.clone()),
                Some(packed) => Some(packed.iter().zip(field).map(|(packed, field)| packed | field << shift).collect()),
            })
        };
        let (low, mut new_rows) = (word(0).expect("the first field is in the first word"), Vec::new());
        let numbers = match word(1) {
            None => self.number_words(&low, may_add, &mut new_rows),
            Some(high) => {
                let keys = low.iter().zip(&high).enumerate();
                keys.map(|(row, (&low, &high))| self.wide.number([low, high], may_add, row, &mut new_rows)).collect()
            }
        };
        Ok(Numbered { numbers, new_rows })
    }

    fn number_words(&mut self, words: &[u64], may_add: bool, new_rows: &mut Vec<u32>) -> Vec<u32> {
        let all_bits = words.iter().fold(0, |bits, word| bits | word);
        if words.len() < MIN_ROWS_FOR_ARRAY || all_bits >= SMALL_WORDS {
            return (words.iter().enumerate())
                .map(|(row, &word)| self.narrow.number(word, may_add, row, new_rows))
                .collect();
        }
        self.small.resize(self.small.len().max(all_bits as usize + 1), ABSENT);
        let (small, narrow) = (self.small.as_mut_slice(), &mut self.narrow);
        let number = |(row, &word): (usize, &u64)| {
            let known = &mut small[word as usize];
            if *known == ABSENT {
                *known = narrow.number(word, may_add, row, new_rows);
            }
            *known
        };
        words.iter().enumerate().map(number).collect()
    }
}

/// The widths of the fields that [`fields_of`] gives.
fn field_bits(data_type: &DataType) -> Vec<usize> {
    let mut bits = match data_type.layout() {
        Layout::Fixed(Number::Int128) => vec![64, 64],
        Layout::Fixed(number) => vec![8 * number.width()],
        _ => vec![32],
    };
    bits.extend(data_type.is_nullable().then_some(1));
    bits
}

fn fields_of(column: &Column, strings: &mut Strings, may_add: bool) -> Result<Vec<ScalarBuffer<u64>>> {
    let mut fields: Vec<ScalarBuffer<u64>> = match column.data_type.layout() {
        Layout::Fixed(Number::Int128) => {
            [0, 64].map(|shift| column.values::<i128>().iter().map(|value| (value >> shift) as u64).collect()).into()
        }
        Layout::Fixed(_) => vec![column.raw_bits()],
        _ => {
            let numbered = strings.number(&[column.retyped(column.data_type.plain())], may_add)?;
            vec![numbered.numbers.into_iter().map(u64::from).collect()]
        }
    };
    if let Some(nulls) = column.nulls() {
        for field in &mut fields {
            *field = field.iter().zip(nulls).map(|(&word, is_valid)| if is_valid { word } else { 0 }).collect();
        }
        fields.push(nulls.iter().map(|is_valid| u64::from(!is_valid)).collect());
    } else if column.data_type.is_nullable() {
        fields.push(vec![0; column.len()].into());
    }
    Ok(fields)
}

/// A hash that needs no 128-bit product, which wasm lacks.
#[inline]
pub(super) fn spread(word: u64) -> u64 {
    let product = (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 32
}

trait Key: Copy + PartialEq {
    fn hash(self) -> u64;
}

impl Key for u64 {
    fn hash(self) -> u64 {
        spread(self)
    }
}

impl Key for [u64; 2] {
    fn hash(self) -> u64 {
        spread(spread(self[0]).wrapping_add(self[1]))
    }
}

#[derive(Default)]
struct Table<K>(HashTable<(K, u32)>);

impl<K: Key> Table<K> {
    #[inline]
    fn number(&mut self, key: K, may_add: bool, row: usize, new_rows: &mut Vec<u32>) -> u32 {
        match self.0.find(key.hash(), |held| held.0 == key) {
            Some(held) => held.1,
            None if may_add => self.add(key, row, new_rows),
            None => ABSENT,
        }
    }

    #[inline(never)]
    fn add(&mut self, key: K, row: usize, new_rows: &mut Vec<u32>) -> u32 {
        new_rows.push(row as u32);
        self.0.insert_unique(key.hash(), (key, self.0.len() as u32), |held| held.0.hash()).get().1
    }
}

/// A string of up to 7 bytes is its own digest, with its length on top. A longer one's is a hash, so it is compared too.
#[derive(Default)]
struct Strings {
    digests: Table<u64>,
    hasher: DefaultHashBuilder,
    long_bytes: Vec<u8>,
    /// For each number, where its string starts in `long_bytes`.
    starts: Vec<usize>,
}

impl Strings {
    fn number(&mut self, columns: &[Column], may_add: bool) -> Result<Numbered> {
        let column = match columns {
            [only] if only.data_type.is_text() && !only.data_type.is_nullable() => only.clone(),
            _ => row_keys(&columns.iter().collect::<Vec<_>>())?,
        };
        let (ends, bytes) = (column.strings().value_offsets(), column.strings().value_data());
        let mut new_rows = Vec::new();
        let number = |row: usize| {
            let span = span_of(ends, row);
            let (text, length) = (&bytes[span.clone()], span.len());
            let digest = match bytes[span.start..].first_chunk() {
                _ if length > 7 => self.hasher.hash_one(text) | 1 << 63,
                Some(&word) => u64::from_le_bytes(word) & ((1 << (8 * length)) - 1) | (length as u64) << 56,
                None => text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)) | (length as u64) << 56,
            };
            let is_it = |&(held, number): &(u64, u32)| held == digest && (length <= 7 || self.long(number) == text);
            match self.digests.0.find(digest.hash(), is_it) {
                Some(held) => held.1,
                None if may_add => {
                    self.starts.push(self.long_bytes.len());
                    self.long_bytes.extend_from_slice(if length > 7 { text } else { &[] });
                    self.digests.add(digest, row, &mut new_rows)
                }
                None => ABSENT,
            }
        };
        Ok(Numbered { numbers: (0..column.len()).map(number).collect(), new_rows })
    }

    fn long(&self, number: u32) -> &[u8] {
        let end = self.starts.get(number as usize + 1).copied().unwrap_or(self.long_bytes.len());
        &self.long_bytes[self.starts[number as usize]..end]
    }
}
