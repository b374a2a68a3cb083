//! Gives each distinct key a number, from 0 in the order they are first seen. This is the table that really holds a
//! GROUP BY's keys; the one that ClickHouse would hold is only weighed.
//!
//! The columns of a key are packed into one or two words where they fit, with each string as its number in a table of
//! its own. Other keys become byte strings.

use arrow_buffer::ScalarBuffer;

use super::key_tables::{Strings, Table};
use crate::column::Column;
use crate::error::Result;
use crate::types::{DataType, Layout, Native, Number, with_native};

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
    /// By word. The last is `ABSENT`, and stands for all greater words.
    small: Vec<u32>,
    /// Whether the last block had only small words, and no new one.
    was_all_small: bool,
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
            was_all_small: false,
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
        if let ([only], [_]) = (columns, &self.places[..])
            && let Some(numbers) = self.known_small(only)
        {
            return Ok(Numbered { numbers, new_rows: Vec::new() });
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

    /// The way of most blocks when there are few groups: one small integer column, whose values are all known.
    fn known_small(&self, column: &Column) -> Option<Vec<u32>> {
        let Layout::Fixed(number) = column.data_type.layout() else { return None };
        let last = self.small.len().checked_sub(1).filter(|_| self.was_all_small)?;
        let (small, mut greatest) = (&self.small[..=last], 0);
        let numbers = with_native!(number, T => column.values::<T>().iter().map(|value| {
    let number = small[value.raw_bits().min(last as u64) as usize];
    greatest = number.max(greatest);
    number
}).collect());
        (greatest != ABSENT).then_some(numbers)
    }

    fn number_words(&mut self, words: &[u64], may_add: bool, new_rows: &mut Vec<u32>) -> Vec<u32> {
        let all_bits = words.iter().fold(0, |bits, word| bits | word);
        self.was_all_small = false;
        if words.len() < MIN_ROWS_FOR_ARRAY || all_bits >= SMALL_WORDS {
            return (words.iter().enumerate())
                .map(|(row, &word)| self.narrow.number(word, may_add, row, new_rows))
                .collect();
        }
        self.small.resize(self.small.len().max(all_bits as usize + 2), ABSENT);
        let (small, narrow) = (self.small.as_mut_slice(), &mut self.narrow);
        let number = |(row, &word): (usize, &u64)| {
            let known = &mut small[word as usize];
            if *known == ABSENT {
                *known = narrow.number(word, may_add, row, new_rows);
            }
            *known
        };
        let numbers = words.iter().enumerate().map(number).collect();
        self.was_all_small = may_add && new_rows.is_empty();
        numbers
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
