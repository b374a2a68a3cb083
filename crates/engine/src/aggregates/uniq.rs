//! `uniq`, with ClickHouse's hashes and thinning, so that its estimates are the same to the digit.
//!
//! A state is a set of 32-bit hashes. Whenever it passes 65,536 it keeps only those with one more trailing zero, which
//! is half of them, and from then on each stands for twice as many values.

use arrow_buffer::{OffsetBuffer, ToByteSlice};
use hashbrown::HashTable;
use joinscope_kernels::table::spread;
use naive_cityhash::cityhash64;

use super::accumulator::{Accumulator, Growth, Holding, Targets};
use super::container::Container;
use super::{Function, Recipe, plain};
use crate::column::{Column, row_keys, span_of};
use crate::error::Result;
use crate::expr::Expr;
use crate::join::hashing::{CRC_START, crc, mix};
use crate::types::{DataType, Layout, Number, with_native};

/// The size of its state is the profile's.
pub(super) const FUNCTIONS: &[Function] = &[plain(&["uniq"], 1..=usize::MAX, |_| {
    Ok(Recipe::new(DataType::UINT64, 0, Uniq::default).never_null().growing_in(Container::Sketch, MAX_HASHES as u64))
})];

const MAX_HASHES: usize = 1 << 16;

/// ClickHouse counts `x` in place of `toString(x)`. It has as many values, but they hash otherwise and weigh less.
pub(super) fn without_injective_calls(argument: &Expr) -> Expr {
    match ["toString", "negate", "hex"].into_iter().find_map(|name| argument.as_call(name)) {
        Some([inner]) if inner.data_type.number().is_some_and(|number| !number.is_float()) => {
            without_injective_calls(inner)
        }
        _ => argument.clone(),
    }
}

#[derive(Clone, Default)]
struct Sketch {
    hashes: HashTable<u32>,
    /// The trailing zeros that a hash needs to be kept.
    zeros: u32,
}

impl Sketch {
    fn insert(&mut self, hash: u32) {
        let place = |&hash: &u32| spread(hash.into());
        if hash.trailing_zeros() >= self.zeros && self.hashes.find(place(&hash), |&held| held == hash).is_none() {
            self.hashes.insert_unique(place(&hash), hash, place);
            while self.hashes.len() > MAX_HASHES {
                self.thin(self.zeros + 1);
            }
        }
    }

    fn thin(&mut self, zeros: u32) {
        if zeros > self.zeros {
            self.zeros = zeros;
            self.hashes.retain(|hash| hash.trailing_zeros() >= zeros);
        }
    }

    fn estimate(&self) -> u64 {
        const SPACE: f64 = (1u64 << 32) as f64;
        let held = self.hashes.len() as u64;
        if self.zeros == 0 {
            return held;
        }
        // The low bits are filled in so that the number looks no rounder than it is. The rest makes up for collisions.
        let scaled = held << self.zeros | u64::from(crc(held, CRC_START)) & ((1 << self.zeros) - 1);
        (SPACE * (SPACE.ln() - (SPACE - scaled as f64).max(1.0).ln())).round() as u64
    }

    /// It never shrinks.
    #[inline]
    fn heap_bytes(&self) -> u64 {
        Container::Sketch.growth(if self.zeros > 0 { MAX_HASHES } else { self.hashes.len() } as u64).heap_bytes
    }
}

#[derive(Default)]
struct Uniq {
    sketches: Vec<Sketch>,
    heap_bytes: u64,
}

impl Uniq {
    #[inline]
    fn change(&mut self, group: u32, change: impl FnOnce(&mut Sketch)) {
        let sketch = &mut self.sketches[group as usize];
        let before = sketch.heap_bytes();
        change(sketch);
        self.heap_bytes += sketch.heap_bytes() - before;
    }
}

impl Accumulator for Uniq {
    fn resize(&mut self, group_count: usize) {
        self.sketches.resize(group_count, Sketch::default());
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        for (&group, hash) in targets.groups().iter().zip(hashes(arguments)?) {
            self.change(group, |sketch| sketch.insert(hash as u32));
        }
        Ok(())
    }

    fn states(&mut self) -> Result<Column> {
        let sets = || self.sketches.iter().map(|sketch| &sketch.hashes);
        let hashes = Column::narrowed(DataType::Number(Number::UInt32), sets().flatten().copied().collect());
        Ok(Column::of_tuples(vec![
            Column::of_arrays(OffsetBuffer::from_lengths(sets().map(HashTable::len)), hashes),
            Column::narrowed(DataType::UINT8, self.sketches.iter().map(|sketch| sketch.zeros).collect()),
        ]))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        let fields = states.fields();
        let ((ends, hashes), zeros) = (fields[0].elements(), fields[1].values::<u8>());
        for (row, &group) in groups.iter().enumerate() {
            self.change(group, |sketch| {
                sketch.thin(zeros[row].into());
                hashes.values()[span_of(&ends, row)].iter().for_each(|&hash| sketch.insert(hash));
            });
        }
        Ok(())
    }

    fn results(&mut self) -> Result<Column> {
        Ok(Column::narrowed(DataType::UINT64, self.sketches.iter().map(Sketch::estimate).collect()))
    }

    fn growth(&self) -> Option<Growth> {
        Some(Growth::on_heap(self.heap_bytes))
    }

    fn holding(&self, group: u32) -> Option<Holding> {
        let sketch = &self.sketches[group as usize];
        Some(Holding { values: sketch.hashes.len() as u64, grown_bytes: sketch.heap_bytes() })
    }
}

/// One number or string is mixed. Anything else is the CityHash of its parts' bytes, chained.
fn hashes(arguments: &[Column]) -> Result<Vec<u64>> {
    let only = &arguments[0];
    let is_simple = arguments.len() == 1 && only.data_type.scale().is_none();
    Ok(match only.data_type.layout() {
        Layout::Fixed(number) if is_simple && number.is_float() => only.raw_bits().iter().copied().map(mix).collect(),
        Layout::Fixed(Number::Int128) if is_simple => {
            only.values::<i128>().iter().map(|&value| mix(mix(value as u64 ^ (value >> 64) as u64))).collect()
        }
        Layout::Fixed(_) if is_simple => only.widened::<u64>().iter().copied().map(mix).collect(),
        Layout::Bytes if is_simple => city_hashes(only)?.into_iter().map(mix).collect(),
        _ => {
            let parts = if arguments.len() == 1 { only.parts() } else { arguments.to_vec() };
            let mut chained = city_hashes(&parts[0])?;
            for part in &parts[1..] {
                chained.iter_mut().zip(city_hashes(part)?).for_each(|(chained, own)| *chained = pair(own, *chained));
            }
            chained
        }
    })
}

/// CityHash's way from 128 bits to 64.
fn pair(low: u64, high: u64) -> u64 {
    const FACTOR: u64 = 0x9ddf_ea08_eb38_2d69;
    let fold = |word: u64| word ^ word >> 47;
    fold((high ^ fold((low ^ high).wrapping_mul(FACTOR))).wrapping_mul(FACTOR)).wrapping_mul(FACTOR)
}

/// Of each value's bytes as they lie in ClickHouse. Where they do not lie together, it uses a hash that is not here.
fn city_hashes(column: &Column) -> Result<Vec<u64>> {
    fn packed(column: &Column) -> Option<(&[u8], usize)> {
        let Layout::Fixed(number) = column.data_type.layout() else { return None };
        let bytes = with_native!(number, T => column.values::<T>().to_byte_slice());
        (!column.data_type.is_nullable()).then_some((bytes, number.width()))
    }
    let of_strings = |column: &Column| (0..column.len()).map(|row| cityhash64(column.strings().value(row))).collect();
    Ok(match column.data_type.layout() {
        _ if let Some((bytes, width)) = packed(column) => bytes.chunks(width).map(cityhash64).collect(),
        Layout::Bytes if !column.data_type.is_nullable() => of_strings(column),
        Layout::List(_)
            if let (ends, elements) = column.elements()
                && let Some((bytes, width)) = packed(&elements) =>
        {
            ends.windows(2).map(|ends| cityhash64(&bytes[ends[0] as usize * width..ends[1] as usize * width])).collect()
        }
        _ => of_strings(&row_keys(&[column])?),
    })
}
