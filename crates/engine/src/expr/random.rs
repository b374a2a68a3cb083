//! Random columns. They draw from the generator in ClickHouse's order, so a seed gives the values that it gives there.

use arrow_buffer::{Buffer, NullBuffer};
use joinscope_kernels::values::sip_hash;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use crate::column::{Column, offsets};
use crate::error::{Error, ErrorCode, Result};
use crate::types::{DataType, Layout, Temporal, power_of_ten, with_native};

/// The stream of the C++ library's `pcg64` when it is given only a seed.
const DEFAULT_STREAM: u128 = 0x5851_f42d_4c95_7f2d_1405_7b7e_f767_814f >> 1;

/// Date32's days: 1900 to 2299.
const DATE32_DAYS: u64 = 146_097;
const DAYS_FROM_1900_TO_1970: i128 = 25_567;

/// The most bytes or elements that one column of a block is filled with.
pub(crate) const MAX_BLOCK_ITEMS: u64 = 1 << 28;

#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    pub string: u64,
    pub array: u64,
}

pub(crate) fn generator(seed: u64) -> Pcg64 {
    Pcg64::new(seed.into(), DEFAULT_STREAM)
}

pub(crate) fn hash(words: &[u64]) -> u64 {
    sip_hash(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

/// The seed of the first of `generateRandom`'s threads.
pub(crate) fn table_seed(given: u64) -> u64 {
    generator(hash(&[given])).next_u64()
}

impl Lengths {
    fn inside_array(self) -> Self {
        Self { array: self.array / 2, ..self }
    }

    /// ClickHouse's guess, from which it sizes a block. It takes an array for one element.
    pub fn value_bytes(self, data_type: &DataType) -> u64 {
        match data_type {
            DataType::Nullable(inner) => 1 + self.value_bytes(inner),
            DataType::LowCardinality(inner) if inner.fixed_width().is_some() => self.value_bytes(inner),
            DataType::LowCardinality(inner) | DataType::Array(inner) | DataType::Map(inner) => {
                8 + self.value_bytes(inner)
            }
            DataType::Tuple(fields) => fields.iter().map(|field| self.value_bytes(field)).sum(),
            other => other.fixed_width().map_or(8 + self.string, |width| width as u64),
        }
    }

    /// About the most bytes that a value takes in fact.
    pub fn most_bytes(self, data_type: &DataType) -> u64 {
        match data_type.layout() {
            Layout::List(element) => {
                self.array.saturating_mul(self.inside_array().most_bytes(element)).saturating_add(8)
            }
            Layout::Struct(fields) => fields.iter().map(|field| self.most_bytes(field)).fold(0, u64::saturating_add),
            Layout::Fixed(_) | Layout::Bytes => self.value_bytes(data_type),
        }
    }
}

pub(crate) fn column(data_type: &DataType, rows: usize, lengths: Lengths, rng: &mut Pcg64) -> Result<Column> {
    let mut each = |value: &dyn Fn(&mut Pcg64) -> i128| {
        Column::narrowed(data_type.clone(), (0..rows).map(|_| value(rng)).collect())
    };
    Ok(match data_type {
        DataType::LowCardinality(inner) => column(inner, rows, lengths, rng)?.retyped(data_type),
        DataType::Nullable(inner) => {
            let values = column(inner, rows, lengths, rng)?.retyped(data_type);
            values.with_nulls(Some((0..rows).map(|_| !rng.next_u64().is_multiple_of(16)).collect::<NullBuffer>()))
        }
        DataType::Array(element) => {
            let mut total = 0;
            let offsets = offsets(rows, |_| {
                total += (rng.next_u64() % (lengths.array + 1)) as usize;
                total
            })?;
            Column::of_arrays(offsets, column(element, total, lengths.inside_array(), rng)?)
        }
        DataType::Map(entry) => {
            column(&DataType::Array(entry.clone()), rows, lengths.inside_array(), rng)?.retyped(data_type)
        }
        DataType::Tuple(fields) => {
            let fields = fields.iter().map(|field| column(field, rows, lengths, rng));
            Column::of_tuples(fields.collect::<Result<_>>()?).retyped(data_type)
        }
        DataType::String => Column::of_strings(rows, |_, text| {
            let length = rng.next_u64() % (lengths.string + 1);
            printable(length as usize, rng, text);
        })?,
        DataType::FixedString(width) => {
            let bytes = words(rows * width, rng);
            Column::of_strings(rows, |row, text| text.extend(&bytes[row * width..][..*width]))?.retyped(data_type)
        }
        DataType::Bool => each(&|rng| (rng.next_u64() % 2).into()),
        DataType::Enum(members) => {
            let values: Vec<_> = members.members().map(|(_, value)| value).collect();
            each(&|rng| values[(rng.next_u64() % values.len() as u64) as usize])
        }
        DataType::Decimal(decimal) => {
            let (range, width) = (power_of_ten(decimal.precision), decimal.number().width());
            each(&|rng| match width {
                4 => i128::from(rng.next_u64() as i32) % range,
                8 => i128::from(rng.next_u64() as i64) % range,
                _ => (i128::from(rng.next_u64()) | i128::from(rng.next_u64()) << 64) % range,
            })
        }
        DataType::Temporal(Temporal::Date32) => {
            each(&|rng| i128::from(rng.next_u64() % DATE32_DAYS) - DAYS_FROM_1900_TO_1970)
        }
        _ if let Some(scale) = data_type.scale() => {
            let range = (power_of_ten(scale) as u64) << 32;
            each(&|rng| (rng.next_u64() % range).into())
        }
        _ if let Layout::Fixed(number) = data_type.layout() => {
            let bytes = words(rows * number.width(), rng);
            with_native!(number, T => Column::of_numbers::<T>(data_type.clone(), bytes))
        }
        _ => return Err(Error::unsupported(format_args!("random values of {data_type}"))),
    })
}

/// `length` bytes, aligned for any number.
fn words(length: usize, rng: &mut Pcg64) -> Buffer {
    let words: Buffer = (0..length.div_ceil(8)).map(|_| rng.next_u64()).collect();
    Buffer::from(&words[..length])
}

/// Appends characters from the space to the tilde, four for each draw.
pub(crate) fn printable(length: usize, rng: &mut Pcg64, text: &mut Vec<u8>) {
    let (start, end) = (text.len(), text.len() + length);
    text.resize(start + length.next_multiple_of(4), 0);
    for four in text[start..].as_chunks_mut().0 {
        let draw = rng.next_u64();
        let character = |shift: u32| b' ' + (((draw >> shift & 0xffff) * 95) >> 16) as u8;
        *four = [character(0), character(16), character(32), character(48)];
    }
    text.truncate(end);
}

pub(crate) fn too_long() -> Error {
    ErrorCode::TooLargeStringSize.because(format!("Random values are limited to {} MiB a block", MAX_BLOCK_ITEMS >> 20))
}
