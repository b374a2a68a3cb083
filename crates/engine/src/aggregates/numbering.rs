//! Gives each distinct key a number, from 0 in the order they are first seen. This is the table that really holds a
//! GROUP BY's keys; the one that ClickHouse would hold is only weighed.
//!
//! The columns of a key are packed into one or two words where they fit, with each string as its number in a table of
//! its own. Other keys become byte strings.

use arrow_buffer::ScalarBuffer;
pub(crate) use joinscope_kernels::table::ABSENT;
use joinscope_kernels::table::{Numbered, Numbers, with_field};

use crate::column::{Column, row_keys};
use crate::error::Result;
use crate::types::{DataType, Layout, Number};

pub(crate) struct Numbering {
    /// Where each field of a packed key goes: its word and its lowest bit. Empty if the key is not packed.
    places: Vec<(usize, usize)>,
    /// One for each column.
    strings: Vec<Numbers>,
    packed: Numbers,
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
            strings: types.iter().map(|_| Numbers::default()).collect(),
            packed: Numbers::default(),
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
            return number_as_strings(&mut self.strings[0], columns, may_add);
        }
        if let ([only], [_]) = (columns, &self.places[..])
            && let Layout::Fixed(number) = only.data_type.layout()
            && let Some(numbers) = self.packed.of_known_small(only.value_bytes(), number.width())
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
                Some(packed) => Some(with_field(&packed, field, shift).into()),
            })
        };
        let low = word(0).expect("the first field is in the first word");
        Ok(match word(1) {
            None => self.packed.of_words(&low, may_add),
            Some(high) => self.packed.of_word_pairs(&low, &high, may_add),
        })
    }
}

fn number_as_strings(numbers: &mut Numbers, columns: &[Column], may_add: bool) -> Result<Numbered> {
    let strings = match columns {
        [only] if only.data_type.is_text() && !only.data_type.is_nullable() => only.clone(),
        _ => row_keys(&columns.iter().collect::<Vec<_>>())?,
    };
    Ok(numbers.of_strings(strings.strings(), may_add))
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

fn fields_of(column: &Column, strings: &mut Numbers, may_add: bool) -> Result<Vec<ScalarBuffer<u64>>> {
    let mut fields: Vec<ScalarBuffer<u64>> = match column.data_type.layout() {
        Layout::Fixed(Number::Int128) => {
            [0, 64].map(|shift| column.values::<i128>().iter().map(|value| (value >> shift) as u64).collect()).into()
        }
        Layout::Fixed(_) => vec![column.raw_bits()],
        _ => {
            let numbered = number_as_strings(strings, &[column.retyped(column.data_type.plain())], may_add)?;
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
