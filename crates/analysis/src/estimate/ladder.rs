//! The small sizes at which a script is run.
//!
//! The largest size leads, and climbs a ladder of round numbers. Sizes near it keep their proportion to it. One that
//! would shrink to nothing that way stays as it is, or if that is too large it is varied on its own.

use std::collections::BTreeMap;

use joinscope_trace::inserted;

/// Each size's value.
pub(super) type Point = BTreeMap<String, u64>;

/// A size follows the leading one if it is at least this share of it.
const MIN_SHARE_TO_FOLLOW: u64 = 100;
const SIDE_STEP: u64 = 4;

#[derive(Clone)]
pub(super) struct Ladder {
    pub full: Point,
    pub leading: u64,
    /// The sizes that multiply others, and so never follow unless they lead.
    factors: Vec<String>,
    /// The most for a size that does not follow.
    pub cap: u64,
}

/// 10, 20, 40, 100, 200, 400 and so on. A script that divides its size by a round number gets no remainder from them.
pub(super) fn rung(number: u32) -> u64 {
    [1, 2, 4][number as usize % 3] * 10u64.saturating_pow(number / 3 + 1).min(1 << 60)
}

impl Ladder {
    pub fn new(full: Point, factors: Vec<String>, cap: u64) -> Self {
        Self { leading: full.values().copied().max().unwrap_or(0), full, factors, cap }
    }

    fn follows(&self, name: &String, value: u64) -> bool {
        value == self.leading
            || (value >= self.leading / MIN_SHARE_TO_FOLLOW && value > self.cap && !self.factors.contains(name))
    }

    pub fn point(&self, leading: u64) -> Point {
        let value = |(name, &full): (&String, &u64)| match self.follows(name, full) {
            true => (name.clone(), ((full as f64 * leading as f64 / self.leading as f64).round() as u64).max(1)),
            false => (name.clone(), full.min(self.cap)),
        };
        inserted(self.full.iter().map(value))
    }

    /// For each size that is varied on its own: `point` with less of it, the ratio of the two, and that to the full size.
    pub fn beside(&self, point: &Point) -> Vec<(Point, f64, f64)> {
        let capped = self.full.iter().filter(|&(name, &full)| !self.follows(name, full) && point[name] < full);
        let lowered = |(name, &full): (&String, &u64)| {
            let (mut lower, value) = (point.clone(), point[name]);
            lower.insert(name.clone(), value / SIDE_STEP);
            (lower, value as f64 / (value / SIDE_STEP) as f64, full as f64 / value as f64)
        };
        inserted(capped.map(lowered))
    }

    /// Whether a lower cap would make any size smaller.
    pub fn exceeds(&self, cap: u64) -> bool {
        self.full.iter().any(|(name, &full)| !self.follows(name, full) && full > cap)
    }
}
