//! Short strings, a word at a time. In wasm the library's `memcmp` goes byte by byte, and its `memcpy` leaves the module.

use std::cmp::Ordering;
use std::hint::black_box;

use arrow_array::BinaryArray;
use arrow_buffer::{NullBuffer, OffsetBuffer};

/// A string up to this long is copied along with what follows it, which the next string then overwrites.
const SHORT: usize = 32;
/// From a column larger than the cache, this many strings are touched together before they are copied.
const WARM_ROWS: usize = 128;
const CACHED_BYTES: usize = 2 << 20;

#[inline]
pub(crate) fn each(strings: &BinaryArray) -> impl Iterator<Item = &[u8]> {
    let (ends, bytes) = (strings.value_offsets(), strings.value_data());
    ends.iter().zip(&ends[1..]).map(|(&start, &end)| &bytes[start as usize..end as usize])
}

/// Up to 8 bytes, little-endian.
#[inline]
pub fn word_of(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if let Some(&whole) = bytes.first_chunk() => u64::from_le_bytes(whole),
        (Some(&front), Some(&back)) => {
            u64::from(u32::from_le_bytes(front)) | u64::from(u32::from_le_bytes(back)) << (8 * (length - 4))
        }
        _ if length == 0 => 0,
        _ => [0, length / 2, length - 1].into_iter().fold(0, |word, at| word | u64::from(bytes[at]) << (8 * at)),
    }
}

#[inline(always)]
pub fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let differences = |a: &[u8; 8], b: &[u8; 8]| u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
    match (a.first_chunk().zip(a.last_chunk()), b.first_chunk().zip(b.last_chunk())) {
        _ if a.len() != b.len() => false,
        (Some((a_first, a_last)), Some((b_first, b_last))) => {
            differences(a_first, b_first) | differences(a_last, b_last) == 0
                && (a.len() <= 16 || a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(a, b)| differences(a, b) == 0))
        }
        _ => word_of(a) == word_of(b),
    }
}

#[inline]
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let common = a.len().min(b.len());
    let (a_common, b_common) = (&a[..common], &b[..common]);
    let pairs = a_common.as_chunks().0.iter().zip(b_common.as_chunks().0);
    let first_difference = pairs.map(|(&a, &b)| (u64::from_le_bytes(a), u64::from_le_bytes(b))).find(|(a, b)| a != b);
    let last = common.saturating_sub(8);
    let (a_word, b_word) = first_difference.unwrap_or_else(|| (word_of(&a_common[last..]), word_of(&b_common[last..])));
    if a_word == b_word {
        return a.len().cmp(&b.len());
    }
    let shift = (a_word ^ b_word).trailing_zeros() & !7;
    ((a_word >> shift) as u8).cmp(&((b_word >> shift) as u8))
}

/// The first row that no other beats. A row beats another if it compares with it as `wanted`.
pub fn best_row(strings: &BinaryArray, wanted: Ordering) -> Option<usize> {
    let better = |best: (usize, &'_ [u8]), next: (usize, &'_ [u8])| compare(next.1, best.1) == wanted;
    each(strings).enumerate().reduce(|best, next| if better(best, next) { next } else { best }).map(|(row, _)| row)
}

/// Bytes whose total is known beforehand.
struct Writer {
    bytes: Vec<u8>,
    end: usize,
}

impl Writer {
    /// `None` if 32 bits cannot address so many.
    fn new(total: u64) -> Option<Self> {
        Some(Self { bytes: vec![0; i32::try_from(total).ok()? as usize + SHORT], end: 0 })
    }

    #[inline(always)]
    fn append(&mut self, source: &[u8], start: i32, end: i32) {
        let (source, target, length) = (&source[start as usize..], &mut self.bytes[self.end..], (end - start) as usize);
        match (source.first_chunk::<SHORT>(), target.first_chunk_mut()) {
            (Some(source), Some(target)) if length <= SHORT => *target = *source,
            _ => target[..length].copy_from_slice(&source[..length]),
        }
        self.end += length;
    }

    /// Makes each string with `write`.
    #[inline(always)]
    fn finish(mut self, rows: usize, write: impl Fn(&mut Self, usize)) -> BinaryArray {
        let mut ends = vec![0; rows + 1];
        for (row, end) in ends[1..].iter_mut().enumerate() {
            write(&mut self, row);
            *end = self.end as i32;
        }
        self.bytes.truncate(self.end);
        BinaryArray::new(OffsetBuffer::new(ends.into()), self.bytes.into(), None)
    }
}

/// The strings in `rows`, or `None` if they pass 2 GiB. Those that are NULL in `emptied` come out empty.
pub fn take(strings: &BinaryArray, rows: &[u32], emptied: Option<&NullBuffer>) -> Option<BinaryArray> {
    let (ends, bytes) = (strings.value_offsets(), strings.value_data());
    let span = |&row: &u32| *ends[row as usize..].first_chunk::<2>().expect("the row is in the column");
    let mut spans: Vec<_> = rows.iter().map(span).collect();
    if let Some(nulls) = emptied {
        (!nulls.inner()).set_indices().for_each(|row| spans[row] = [0, 0]);
    }
    let writer = Writer::new(spans.iter().map(|&[start, end]| u64::from((end - start) as u32)).sum())?;
    Some(writer.finish(rows.len(), |writer, row| {
        if row % WARM_ROWS == 0 && bytes.len() > CACHED_BYTES {
            let touch = |at: i32| bytes.get(at as usize).map_or(0, |&byte| byte);
            black_box(
                spans[row..]
                    .iter()
                    .take(WARM_ROWS)
                    .fold(0, |all, &[start, _]| all ^ touch(start) ^ touch(start.wrapping_add(SHORT as i32 - 1))),
            );
        }
        writer.append(bytes, spans[row][0], spans[row][1]);
    }))
}

/// The columns one after another, or `None` if they pass 2 GiB.
pub fn concat(columns: &[&BinaryArray]) -> Option<BinaryArray> {
    let (ends, spans) = crate::select::concat_offsets(&columns.iter().map(|each| each.offsets()).collect::<Vec<_>>())?;
    let pieces: Vec<_> = columns.iter().zip(spans).map(|(each, span)| &each.value_data()[span]).collect();
    Some(BinaryArray::new(ends, pieces.concat().into(), None))
}

/// Keys of `width` bytes each as strings. One that is all zeros is the empty string.
pub fn of_packed(mut packed: Vec<u8>, width: usize) -> BinaryArray {
    let is_zero = |key: &[u8]| key.as_chunks().0.iter().fold(0, |all, &word| all | u64::from_le_bytes(word)) == 0;
    let (mut ends, mut end) = (vec![0; packed.len() / width + 1], 0);
    for (own_end, start) in ends[1..].iter_mut().zip((0..).step_by(width)) {
        if !is_zero(&packed[start..start + width]) {
            if end < start {
                packed.copy_within(start..start + width, end);
            }
            end += width;
        }
        *own_end = end as i32;
    }
    BinaryArray::new(OffsetBuffer::new(ends.into()), packed.into(), None)
}

/// Each row's parts joined, or `None` if they pass 2 GiB. A part of one row is a constant.
pub fn join_each(parts: &[&BinaryArray], rows: usize) -> Option<BinaryArray> {
    let is_constant = |part: &BinaryArray| part.value_offsets().len() == 2;
    // With room after it, a constant is copied as fast as any other string.
    let padded: Vec<_> =
        parts.iter().map(|part| is_constant(part).then(|| [part.value(0), &[0; SHORT]].concat())).collect();
    let mut total = 0;
    let sources: Vec<_> = (parts.iter().zip(&padded))
        .map(|(part, padded)| {
            let ends = part.value_offsets();
            let length = ends[ends.len() - 1] - ends[0];
            total += length as u64 * if padded.is_some() { rows as u64 } else { 1 };
            padded.as_ref().map_or((part.value_data(), ends, 0), |padded| (padded, &[], length))
        })
        .collect();
    Some(Writer::new(total)?.finish(rows, |writer, row| {
        for &(bytes, ends, length) in &sources {
            let &[start, end] = ends.get(row..).and_then(<[i32]>::first_chunk).unwrap_or(&[0, length]);
            writer.append(bytes, start, end);
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_of_every_short_length_compare_as_slices_do() {
        let changed = |length, at, byte| (0..length).map(|each| if each == at { byte } else { 7 }).collect::<Vec<u8>>();
        let all: Vec<_> = (0..19)
            .flat_map(|length| (0..=length).flat_map(move |at| [0, 200].map(|byte| changed(length, at, byte))))
            .collect();
        for a in &all {
            for b in &all {
                assert_eq!((compare(a, b), are_equal(a, b)), (a.cmp(b), a == b), "{a:?} {b:?}");
            }
        }
    }
}
