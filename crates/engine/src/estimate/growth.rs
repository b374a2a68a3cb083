//! Carries a figure from the samples to the full size.
//!
//! Most counts grow as a whole power of a size: they are fixed, in proportion, or as the pairs of two tables. Two
//! samples tell which. Their noise is not carried along, as it would be multiplied many thousand times.

use std::cell::Cell;

use super::keys::{KeyCensus, Keys};
use super::sample::Step;

/// A size that the samples vary.
#[derive(Clone, Copy, Debug)]
pub struct Lever {
    /// The largest sample over the smaller one.
    pub step: f64,
    /// The full size over the largest sample.
    pub reach: f64,
}

/// A power this close to a whole one is taken for it, however exact the counts.
const WHOLE_POWER_TOLERANCE: f64 = 0.12;
/// In standard deviations.
const NOISE_ALLOWED: f64 = 3.0;
const LEAN_DEVIATIONS: f64 = 1.64;
/// A key is hot at every size if its share of a smaller sample is less than this many times as large.
const HOT_SHARE_TOLERANCE: f64 = 1.3;
/// Fewer rows say nothing of how their width changes.
const MIN_ROWS_FOR_TREND: u64 = 200;
/// A row that is this much wider in the larger sample holds something that grows, such as a group's array.
const GROWING_WIDTH_RATIO: f64 = 1.5;
/// A number in a string gains one digit for each tenfold size. Less than this share of a byte is noise.
const MIN_BYTES_PER_DECADE: f64 = 0.5;
const MAX_BYTES_PER_DECADE: f64 = 3.0;

/// One step, in every sample.
#[derive(Clone)]
pub(crate) struct Scaled<'a> {
    pub largest: &'a Step,
    pub smaller: Vec<(Lever, &'a Step)>,
    /// What every count is multiplied by, for the levers whose samples have another plan.
    pub assumed: f64,
    /// -1 or 1 for counts at the low or the high end of their noise.
    pub lean: f64,
    /// Set once a figure has followed no whole power.
    pub is_irregular: &'a Cell<bool>,
}

impl Lever {
    /// The power of the size that a figure follows, and whether it is a whole one. `noise` is relative.
    fn power(self, smaller: f64, largest: f64, noise: f64) -> (f64, bool) {
        let power = ((largest + 0.5) / (smaller + 0.5)).ln() / self.step.ln();
        let whole = power.round().max(0.0);
        let is_whole = (power - whole).abs() <= WHOLE_POWER_TOLERANCE.max(NOISE_ALLOWED * noise / self.step.ln());
        (if is_whole { whole } else { power }, is_whole)
    }

    /// Between two whole powers, a count is a sum of both, such as a fixed table's rows and a growing one's.
    fn factor(self, power: f64) -> f64 {
        if power < 0.0 {
            return self.reach.powf(power);
        }
        let share = (1.0 - self.step.powf(-power.fract())) / (1.0 - self.step.recip());
        self.reach.powf(power.trunc()) * (1.0 - share + share * self.reach)
    }
}

/// Of a count that came about by chance.
fn noise_of(count: u64) -> f64 {
    (count.max(1) as f64).sqrt().recip()
}

/// A table's rows at the full size.
pub fn grown_count(largest: u64, smaller: &[(Lever, u64)]) -> f64 {
    let factor =
        |&(lever, count): &(Lever, u64)| lever.factor(lever.power(count as f64, largest as f64, noise_of(count)).0);
    largest as f64 * smaller.iter().map(factor).product::<f64>()
}

impl Scaled<'_> {
    pub fn count(&self, of: &dyn Fn(&Step) -> u64) -> f64 {
        let largest = of(self.largest);
        let factors = self.smaller.iter().map(|&(lever, step)| {
            // What comes of a few rows is as uncertain as they are, however many rows it is.
            let noise = noise_of(of(step).min(step.fewest_rows));
            let (power, is_whole) = lever.power(of(step) as f64, largest as f64, noise);
            self.is_irregular.set(self.is_irregular.get() || (!is_whole && power > 0.0));
            lever.factor(power)
        });
        let factor = self.assumed * factors.product::<f64>();
        let is_certain = factor == 1.0 || largest == self.largest.table_rows;
        largest as f64 * factor * if is_certain { 1.0 } else { (self.lean * LEAN_DEVIATIONS * noise_of(largest)).exp() }
    }

    /// The bytes of one row. `of` gives some rows' bytes and their number.
    pub fn width(&self, of: &dyn Fn(&Step) -> (u64, u64)) -> f64 {
        let mean = |(bytes, rows): (u64, u64)| bytes as f64 / rows.max(1) as f64;
        let largest = mean(of(self.largest));
        self.smaller.iter().fold(largest, |width, &(lever, step)| {
            let (smaller, rows) = (mean(of(step)), of(step).1);
            if rows > 0 && largest > GROWING_WIDTH_RATIO * smaller {
                return width * lever.factor(lever.power(smaller, largest, 0.0).0.min(1.0));
            }
            // Widths that vary by chance do so by about their own size.
            let is_trend = rows >= MIN_ROWS_FOR_TREND && largest - smaller > largest * noise_of(rows);
            match (largest - smaller) / lever.step.log10() {
                slope @ MIN_BYTES_PER_DECADE..=MAX_BYTES_PER_DECADE if is_trend => width + slope * lever.reach.log10(),
                _ => width,
            }
        })
    }

    /// The keys among `rows` at the full size. It is their domain that grows by a power: they may be far from filling it.
    pub fn keys(&self, of: &dyn Fn(&Step) -> &KeyCensus, rows: f64) -> Keys {
        let largest = of(self.largest);
        let factors = self.smaller.iter().map(|&(lever, step)| {
            let noise = of(step).domain_noise().max(noise_of(of(step).keys.min(step.fewest_rows)));
            let (power, is_whole) = lever.power(of(step).domain(), largest.domain(), noise);
            self.is_irregular.set(self.is_irregular.get() || (!is_whole && power > 0.0));
            lever.reach.powf(power.max(0.0))
        });
        let factor = self.assumed * factors.product::<f64>();
        let doubt = if self.smaller.is_empty() { 0.0 } else { self.lean * LEAN_DEVIATIONS * largest.domain_noise() };
        let keys = largest.grown(factor * doubt.exp(), rows, self.width(&|step| (of(step).key_bytes, of(step).keys)));
        let hot_share = largest.hot_share();
        let is_steady = |share: f64| share > 0.0 && share < HOT_SHARE_TOLERANCE * hot_share;
        let stays_hot = self.smaller.iter().all(|(_, step)| is_steady(of(step).hot_share()));
        if stays_hot { keys.with_hot_key(hot_share) } else { keys }
    }
}

/// The least share of the input, up to all of it, at which something holds that then stays true.
pub(crate) fn first_share(holds: &dyn Fn(f64) -> bool) -> Option<f64> {
    // By its logarithm, as the share may be a billionth.
    let (mut low, mut high) = (-50.0, 0.0_f64);
    if !holds(1.0) {
        return None;
    }
    for _ in 0..18 {
        let middle = (low + high) / 2.0_f64;
        if holds(middle.exp2()) { high = middle } else { low = middle }
    }
    Some(high.exp2())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_fixed_or_proportional_or_a_square_or_a_sum() {
        let lever = Lever { step: 5.0, reach: 1000.0 };
        let grown = |smaller, largest| grown_count(largest, &[(lever, smaller)]);
        assert_eq!(grown(310, 290), 290.0);
        assert_eq!(grown(190, 1000), 1e6);
        assert_eq!(grown(4000, 100_000), 1e11);
        assert!((grown(10_000 + 4000, 10_000 + 20_000) / 20_010_000.0 - 1.0).abs() < 0.001);
    }
}
