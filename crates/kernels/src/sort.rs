//! A stable sort of row numbers by integer keys: a radix sort by the top bits in which they differ, then by the rest.

use std::cmp::Ordering;

/// A comparison sort is faster for fewer rows.
const MIN_RADIX_ROWS: usize = 256;
/// The counts of one digit fit the first-level cache.
const DIGIT_BITS: u32 = 11;

pub type Tiebreak<'a> = Option<&'a dyn Fn(usize, usize) -> Ordering>;

/// `0..rows` by each of `keys` in turn, then by `tiebreak`.
pub fn order(rows: usize, keys: &[&[u64]], tiebreak: Tiebreak) -> Vec<u32> {
    let mut order: Vec<_> = (0..rows as u32).collect();
    sort(&mut order, keys, tiebreak);
    order
}

pub fn is_ascending(rows: &[u32]) -> bool {
    rows.is_sorted()
}

/// Each word with the bits of `flip` flipped.
pub fn flipped(words: &[u64], flip: u64) -> Vec<u64> {
    words.iter().map(|word| word ^ flip).collect()
}

fn sort(rows: &mut [u32], keys: &[&[u64]], tiebreak: Tiebreak) {
    let Some((&words, later)) = keys.split_first() else {
        return tiebreak.into_iter().for_each(|compare| rows.sort_by(|&a, &b| compare(a as usize, b as usize)));
    };
    sort_by_words(rows, words);
    if !later.is_empty() || tiebreak.is_some() {
        let runs = rows.chunk_by_mut(|&a, &b| words[a as usize] == words[b as usize]);
        runs.filter(|run| run.len() > 1).for_each(|run| sort(run, later, tiebreak));
    }
}

fn sort_by_words(rows: &mut [u32], words: &[u64]) {
    let word = |row: &u32| words[*row as usize];
    if rows.is_sorted_by_key(word) {
        return;
    }
    if rows.len() < MIN_RADIX_ROWS {
        return rows.sort_by_key(word);
    }
    let (least, most) =
        rows.iter().map(word).fold((u64::MAX, 0), |(least, most), word| (least.min(word), most.max(word)));
    // With a few more bits than it takes to count the rows, few of them tie.
    let digit_bits = DIGIT_BITS.min(rows.len().ilog2() / 2 + 3);
    let digits = if rows.len() >> (2 * digit_bits) == 0 { 2 } else { 3 };
    let range_bits = (most - least).ilog2() + 1;
    let dropped_bits = range_bits.saturating_sub((digits * digit_bits).min(32));

    let mut items: Vec<_> =
        rows.iter().map(|row| (word(row) - least) >> dropped_bits << 32 | u64::from(*row)).collect();
    let mut spare = vec![0; items.len()];
    for shift in (32..32 + range_bits - dropped_bits).step_by(digit_bits as usize) {
        sort_by_digit(&items, &mut spare, shift, digit_bits);
        std::mem::swap(&mut items, &mut spare);
    }
    rows.iter_mut().zip(&items).for_each(|(row, &item)| *row = item as u32);
    if dropped_bits > 0 {
        let mut start = 0;
        for ties in items.chunk_by(|a, b| a >> 32 == b >> 32).map(<[u64]>::len) {
            if ties > 1 {
                sort_by_words(&mut rows[start..start + ties], words);
            }
            start += ties;
        }
    }
}

fn sort_by_digit(items: &[u64], sorted: &mut [u64], shift: u32, bits: u32) {
    let mask = ((1 << bits) - 1) % (1 << DIGIT_BITS);
    let digit = |item: u64| (item >> shift) as usize & mask;
    let mut next = [0u32; 1 << DIGIT_BITS];
    items.iter().for_each(|&item| next[digit(item)] += 1);
    next[..=mask].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &item in items {
        let place = &mut next[digit(item)];
        sorted[*place as usize] = item;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hashing::mix;

    #[test]
    fn rows_come_in_the_order_of_a_stable_comparison_sort() {
        let shapes: [fn(u64) -> u64; 5] = [
            mix,
            |row| mix(row) % 7,
            |row| mix(row) >> (mix(row + 1) % 64),
            |row| u64::MAX - row / 3,
            |row| mix(row % 900),
        ];
        for (rows, first) in
            [0, 1, 255, 256, 5_000, 70_000].into_iter().flat_map(|rows| shapes.map(|shape| (rows, shape)))
        {
            let [first, second] = [first, shapes[1]].map(|shape| (0..rows as u64).map(shape).collect::<Vec<_>>());
            let mut expected: Vec<_> = (0..rows as u32).collect();
            expected.sort_by_key(|&row| (first[row as usize], second[row as usize], row % 2));
            assert_eq!(order(rows, &[&first, &second], Some(&|a, b| (a % 2).cmp(&(b % 2)))), expected);
        }
    }
}
