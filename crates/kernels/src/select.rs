//! New arrays from the rows of old ones. Numbers are moved by their width, whatever their type.

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, Buffer, OffsetBuffer};

/// Runs `$body` with `$T` as an integer of `$width` bytes.
macro_rules! with_width {
    ($width:expr, $T:ident => $body:expr) => {
        with_width!(@each $width, $T, $body; 1 u8, 2 u16, 4 u32, 8 u64, 16 i128)
    };
    (@each $width:expr, $T:ident, $body:expr; $($bytes:literal $native:ty),*) => {
        match $width {
            $($bytes => {
                type $T = $native;
                $body
            })*
            other => unreachable!("no number has {other} bytes"),
        }
    };
}

pub fn take(values: &[u8], width: usize, rows: &[u32]) -> Buffer {
    with_width!(width, T => {
        let values = values.as_chunks().0;
        Buffer::from_vec(rows.iter().map(|&row| T::from_le_bytes(values[row as usize])).collect())
    })
}

pub fn concat(pieces: &[&[u8]], width: usize) -> Buffer {
    with_width!(width, T => {
        let mut all = Vec::with_capacity(pieces.iter().map(|piece| piece.len() / width).sum());
        pieces.iter().for_each(|piece| all.extend(piece.as_chunks().0.iter().map(|&value| T::from_le_bytes(value))));
        Buffer::from_vec(all)
    })
}

/// Writes each value into its row of `packed`, from byte `start` on.
pub fn pack_into(packed: &mut [u8], row_bytes: usize, start: usize, values: &[u8], width: usize) {
    with_width!(width, T => {
        const WIDTH: usize = size_of::<T>();
        let rows = packed.chunks_exact_mut(row_bytes).zip(values.as_chunks::<WIDTH>().0);
        rows.for_each(|(row, value)| row[start..start + WIDTH].copy_from_slice(value));
    })
}

pub fn words_of(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

pub fn take_bits(bits: &BooleanBuffer, rows: &[u32]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(rows.len(), |index| bits.value(rows[index] as usize))
}

/// A piece with no bits stands for so many of `missing`.
pub fn concat_bits(pieces: &[(Option<&BooleanBuffer>, usize)], missing: bool) -> BooleanBuffer {
    let mut all = BooleanBufferBuilder::new(pieces.iter().map(|(_, rows)| rows).sum());
    for &(bits, rows) in pieces {
        match bits {
            Some(bits) => all.append_buffer(bits),
            None => all.append_n(rows, missing),
        }
    }
    all.finish()
}

/// The offsets of the lists in `rows`, and the rows of their elements. `None` if 32 bits cannot address so many.
pub fn take_lists(ends: &[i32], rows: &[u32]) -> Option<(OffsetBuffer<i32>, Vec<u32>)> {
    let spans = || rows.iter().map(|&row| ends[row as usize] as u32..ends[row as usize + 1] as u32);
    let total = i32::try_from(spans().map(|span| span.len() as u64).sum::<u64>()).ok()?;
    let mut elements = Vec::with_capacity(total as usize);
    spans().for_each(|span| elements.extend(span));
    Some((OffsetBuffer::from_lengths(spans().map(|span| span.len())), elements))
}

/// The offsets of several columns as one, and what each spans. `None` if 32 bits cannot address it all.
pub fn concat_offsets(columns: &[&OffsetBuffer<i32>]) -> Option<(OffsetBuffer<i32>, Vec<Range<usize>>)> {
    let spans: Vec<_> = columns.iter().map(|ends| ends[0] as usize..ends[ends.len() - 1] as usize).collect();
    i32::try_from(spans.iter().map(|span| span.len() as u64).sum::<u64>()).ok()?;
    let mut all = Vec::with_capacity(1 + columns.iter().map(|ends| ends.len() - 1).sum::<usize>());
    all.push(0);
    for ends in columns {
        let shift = all[all.len() - 1] - ends[0];
        all.extend(ends[1..].iter().map(|end| end + shift));
    }
    Some((OffsetBuffer::new(all.into()), spans))
}

/// A bit for each byte that is not zero.
pub fn nonzero(bytes: &[u8]) -> BooleanBuffer {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    // The product brings the top bit of each byte into the last one.
    let bits = |word: u64| {
        (((((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    };
    let (words, rest) = bytes.as_chunks();
    let all = words.iter().map(|&word| bits(u64::from_le_bytes(word))).chain([bits(crate::strings::word_of(rest))]);
    BooleanBuffer::new(Buffer::from_vec(all.collect()), 0, bytes.len())
}

pub fn set_rows(bits: &BooleanBuffer) -> Vec<u32> {
    let mut rows = Vec::with_capacity(bits.count_set_bits());
    for (mut word, first) in bits.bit_chunks().iter_padded().zip((0..).step_by(64)) {
        rows.extend((0..word.count_ones()).map(|_| {
            let row = first + word.trailing_zeros();
            word &= word - 1;
            row
        }));
    }
    rows
}

/// For each set bit, how many come before it. For any other, `unset`.
pub fn ranks(bits: &BooleanBuffer, unset: u32) -> Vec<u32> {
    let mut ranks = vec![unset; bits.len()];
    set_rows(bits).into_iter().zip(0..).for_each(|(row, rank)| ranks[row as usize] = rank);
    ranks
}

/// The rows in the order of their bins, and otherwise in their own; and where each bin starts, and the last one ends.
pub fn rows_by_bin(bins: &[u32], bin_count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; bin_count + 1];
    bins.iter().for_each(|&bin| starts[bin as usize + 1] += 1);
    (0..bin_count).for_each(|bin| starts[bin + 1] += starts[bin]);
    let (mut next, mut order) = (starts.clone(), vec![0; bins.len()]);
    for (&bin, row) in bins.iter().zip(0..) {
        let place = &mut next[bin as usize];
        order[*place as usize] = row;
        *place += 1;
    }
    (order, starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_but_zero_sets_its_bit() {
        let bytes: Vec<u8> = (0..=255).flat_map(|byte| [byte, 0, byte, byte, 0]).chain([0, 128, 1]).collect();
        let expected: Vec<_> = (0..).zip(&bytes).filter(|(_, byte)| **byte != 0).map(|(row, _)| row).collect();
        assert_eq!(set_rows(&nonzero(&bytes)), expected);
    }
}
