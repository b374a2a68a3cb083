//! The commonest aggregates. `groups` has each row's group, which is its place among the states.

pub fn count(counts: &mut [u64], groups: &[u32]) {
    groups.iter().for_each(|&group| counts[group as usize] += 1);
}

fn add<T: Copy>(totals: &mut [u64], groups: &[u32], values: &[T], widen: impl Fn(T) -> u64) {
    for (&group, &value) in groups.iter().zip(values) {
        totals[group as usize] = totals[group as usize].wrapping_add(widen(value));
    }
}

/// Integer totals wrap.
pub fn add_u64(totals: &mut [u64], groups: &[u32], values: &[u64]) {
    add(totals, groups, values, |value| value);
}

pub fn add_u32(totals: &mut [u64], groups: &[u32], values: &[u32]) {
    add(totals, groups, values, u64::from);
}

pub fn add_i32(totals: &mut [u64], groups: &[u32], values: &[i32]) {
    add(totals, groups, values, |value| value as u64);
}

pub fn add_f64(totals: &mut [f64], groups: &[u32], values: &[f64]) {
    groups.iter().zip(values).for_each(|(&group, value)| totals[group as usize] += value);
}

pub fn sum_u32(values: &[u32]) -> u64 {
    values.iter().map(|&value| u64::from(value)).sum()
}

pub fn sum_u64(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, &value| sum.wrapping_add(value))
}

/// Rows whose scores beat their groups' `records`, which they then become. Each group's best is among them.
pub fn record_breakers(records: &mut [Option<u64>], groups: &[u32], scores: &[u64]) -> Vec<u32> {
    if let [record] = records {
        let best = scores.iter().copied().max().filter(|&best| Some(best) > *record);
        *record = best.or(*record);
        let row = best.and_then(|best| scores.iter().position(|&score| score == best));
        return row.into_iter().map(|row| row as u32).collect();
    }
    let mut rows = Vec::new();
    for ((&group, &score), row) in groups.iter().zip(scores).zip(0..) {
        let record = &mut records[group as usize];
        if record.is_none_or(|record| score > record) {
            *record = Some(score);
            rows.push(row);
        }
    }
    rows
}
