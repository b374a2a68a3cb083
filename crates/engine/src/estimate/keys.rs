//! How many distinct keys some rows have, and how many rows each key has.

use std::collections::BTreeMap;

use crate::aggregates::Numbering;
use crate::column::Column;
use crate::error::Result;

/// Keys with more rows than this share a class with those of about as many.
const EXACT_CLASSES: u32 = 16;
const CLASSES_PER_DOUBLING: f64 = 6.0;
const MIN_HOT_ROWS: u32 = 30;
/// Far more than fits any server. It keeps the ledger's arithmetic from overflowing.
const MAX_ROWS: f64 = 1e15;

/// Some keys that each have about as many rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class {
    pub keys: f64,
    pub rows: f64,
}

/// In a sample.
#[derive(Default)]
pub(crate) struct KeyCensus {
    pub rows: u64,
    pub keys: u64,
    /// What the keys take outside their cells.
    pub key_bytes: u64,
    /// The rows of the key that has the most.
    heaviest: u32,
    /// The keys that were seen once, and twice.
    singles: f64,
    doubles: f64,
    is_clustered: bool,
    run_rows: f64,
    classes: Vec<Class>,
}

/// At the full size.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub classes: Vec<Class>,
    /// Of one key, outside its cell.
    pub key_bytes: f64,
    /// Whether a key's rows come one after another.
    pub is_clustered: bool,
    /// How many rows of one key come in a row, on average. A table sorted by the key has a run of it in each part.
    pub run_rows: f64,
}

impl KeyCensus {
    /// Also gives each row's key as a number, and the first row of each key. With no columns all rows have one key.
    pub fn of(columns: &[Column], rows: usize) -> Result<(Self, Vec<u32>, Vec<u32>)> {
        let (numbers, firsts) = if columns.is_empty() {
            (vec![0; rows], vec![0; rows.min(1)])
        } else {
            let numbered = Numbering::new(columns.iter().map(|column| column.data_type.clone())).assign(columns)?;
            (numbered.numbers, numbered.new_rows)
        };
        Ok((Self::of_numbers(&numbers, firsts.len()), numbers, firsts))
    }

    /// Each number is below `bound`.
    pub fn of_numbers(numbers: &[u32], bound: usize) -> Self {
        let mut counts = vec![0u32; bound];
        numbers.iter().for_each(|&number| counts[number as usize] += 1);
        counts.retain(|&count| count > 0);
        let mut classes = BTreeMap::<u32, (f64, f64)>::new();
        for &count in &counts {
            let class =
                if count <= EXACT_CLASSES { count } else { (f64::from(count).log2() * CLASSES_PER_DOUBLING) as u32 };
            let (keys, rows) = classes.entry(class).or_default();
            (*keys, *rows) = (*keys + 1.0, *rows + f64::from(count));
        }
        let seen = |times| classes.get(&times).map_or(0.0, |&(keys, _)| keys);
        let runs = numbers.chunk_by(|a, b| a == b).count();
        Self {
            rows: numbers.len() as u64,
            keys: counts.len() as u64,
            key_bytes: 0,
            heaviest: counts.iter().copied().max().unwrap_or(0),
            singles: seen(1),
            doubles: seen(2),
            is_clustered: counts.len() > 1 && 10 * (runs - counts.len()) < (numbers.len() - counts.len()).min(5 * runs),
            run_rows: numbers.len() as f64 / runs.max(1) as f64,
            classes: classes.into_values().map(|(keys, rows)| Class { keys, rows: rows / keys }).collect(),
        }
    }

    /// The keys that no row of the sample happened to have, by Chao's estimator.
    fn unseen(&self) -> f64 {
        self.singles * (self.singles - 1.0).max(0.0) / (2.0 * (self.doubles + 1.0))
    }

    /// The share of rows that have the commonest key, if there are too many for chance.
    pub(super) fn hot_share(&self) -> f64 {
        if self.heaviest < MIN_HOT_ROWS { 0.0 } else { f64::from(self.heaviest) / self.rows as f64 }
    }

    /// All the keys that the rows are drawn from.
    pub(super) fn domain(&self) -> f64 {
        self.keys as f64 + self.unseen()
    }

    pub(super) fn domain_noise(&self) -> f64 {
        self.unseen() / self.domain().max(1.0) / (self.doubles + 1.0).sqrt()
    }

    /// For `rows` from a domain that is `factor` times as large.
    pub(super) fn grown(&self, factor: f64, rows: f64, key_bytes: f64) -> Keys {
        let (rows, sample) = (rows.min(MAX_ROWS), self.as_sampled());
        if self.rows == 0 {
            return Keys { classes: vec![Class { keys: rows, rows: 1.0 }], ..sample };
        }
        // Each copy of the sample's domain gets this many times the sample's rows.
        let depth = rows / self.rows as f64 / factor;
        let keys = match self.unseen() {
            _ if depth <= 1.0 => sample.among(depth).keys(),
            // A key that never repeats says nothing of its domain.
            _ if self.keys == self.rows && self.rows > 1 => self.keys as f64 * depth,
            0.0 => self.keys as f64,
            unseen => self.keys as f64 - unseen * (-(depth - 1.0) * self.singles / unseen).exp_m1(),
        };
        Keys { key_bytes, ..sample.reshaped(keys * factor, rows) }
    }

    pub fn as_sampled(&self) -> Keys {
        Keys {
            classes: self.classes.clone(),
            key_bytes: 0.0,
            is_clustered: self.is_clustered,
            run_rows: self.run_rows.max(1.0),
        }
    }
}

impl Keys {
    pub fn keys(&self) -> f64 {
        self.classes.iter().map(|class| class.keys).sum()
    }

    pub fn rows(&self) -> f64 {
        self.classes.iter().map(|class| class.keys * class.rows).sum()
    }

    /// The rows of the key that has the most.
    pub fn heaviest(&self) -> f64 {
        self.classes.iter().map(|class| class.rows).fold(0.0, f64::max)
    }

    /// The sum over all keys of what depends on a key's number of rows.
    pub fn sum(&self, of: &dyn Fn(u64) -> u64) -> f64 {
        let between =
            |rows: f64| of(rows as u64) as f64 * (1.0 - rows.fract()) + of(rows as u64 + 1) as f64 * rows.fract();
        self.classes.iter().map(|class| class.keys * between(class.rows)).sum()
    }

    /// The chance that a key with so many rows is in a share of all rows.
    fn chance(&self, rows: f64, share: f64) -> f64 {
        if self.is_clustered || share >= 1.0 { share.min(1.0) } else { -(rows * (-share).ln_1p()).exp_m1() }
    }

    /// Those in a share of the rows, such as the first ones or those of one thread.
    pub fn among(&self, share: f64) -> Self {
        self.with(&|Class { keys, rows }| {
            let chance = self.chance(rows, share).max(f64::MIN_POSITIVE);
            Class { keys: keys * chance, rows: rows * share / chance }
        })
    }

    /// The share of all rows whose keys are among a share of them.
    pub fn covered_by(&self, share: f64) -> f64 {
        self.with(&|Class { keys, rows }| Class { keys: keys * self.chance(rows, share), rows }).rows() / self.rows()
    }

    /// A share of the keys, with all their rows.
    pub fn part(&self, share: f64) -> Self {
        self.with(&|class| Class { keys: class.keys * share, ..class })
    }

    /// As skewed as these, but so many. The part of their spread that is chance narrows as each key gets more rows.
    pub fn reshaped(&self, keys: f64, rows: f64) -> Self {
        let (own_keys, keys) = (self.keys(), keys.min(rows));
        if own_keys <= 0.0 || keys <= 0.0 {
            return self.part(0.0);
        }
        let (mean, new_mean) = (self.rows() / own_keys, rows / keys);
        let variance =
            self.classes.iter().map(|class| class.keys * (class.rows - mean).powi(2)).sum::<f64>() / own_keys;
        let (ratio, by_chance) = (new_mean / mean, (mean / variance.max(mean)));
        let stretch = (ratio * ratio * (1.0 - by_chance) + ratio * by_chance).sqrt();
        let stretch = if ratio < 1.0 { (new_mean - 1.0) / (mean - 1.0) } else { stretch };
        self.with(&|class| Class {
            keys: class.keys * keys / own_keys,
            rows: (new_mean + (class.rows - mean) * stretch).max(1.0),
        })
    }

    /// With one key that has a share of all rows, unless one is that heavy already.
    pub(super) fn with_hot_key(self, share: f64) -> Self {
        let (rows, hot_rows) = (self.rows(), share * self.rows());
        if hot_rows < 2.0 * self.heaviest() {
            return self;
        }
        // The sample's hot key became many warm ones as the keys were multiplied.
        let usual = self.classes.len().saturating_sub(1).max(1).min(self.classes.len());
        let others = Self { classes: self.classes[..usual].to_vec(), ..self };
        let mut keys = others.reshaped((self.keys() - 1.0).max(1.0), rows - hot_rows);
        keys.classes.push(Class { keys: 1.0, rows: hot_rows });
        keys
    }

    fn with(&self, change: &dyn Fn(Class) -> Class) -> Self {
        Self { classes: self.classes.iter().copied().map(change).collect(), ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::join::hashing::mix;

    #[test]
    fn keys_level_off_at_a_domain_that_the_sample_is_far_from_filling() {
        let numbers: Vec<_> = (0..100_000).map(|row| (mix(row) % 2_000_000) as u32).collect();
        let census = KeyCensus::of_numbers(&numbers, 2_000_000);
        for (rows, expected) in [(2e6, 2e6 * (1.0 - (-1.0f64).exp())), (1e10, 2e6)] {
            let keys = census.grown(1.0, rows, 0.0);
            assert!((keys.keys() / expected - 1.0).abs() < 0.05, "{} of {rows}", keys.keys());
            assert!((keys.rows() / rows - 1.0).abs() < 0.001);
        }
    }
}
