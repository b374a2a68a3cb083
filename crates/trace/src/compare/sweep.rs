//! One comparison at each of several values of something.

use super::{Compare, Entry, Scale};
use crate::protocol::Slider;
use crate::units;

const THREADS: [u64; 5] = [1, 2, 4, 8, 16];
/// A sweep goes this many doublings to each side of the present value.
const DOUBLINGS: u32 = 3;
/// A slider that starts at 0 is a share or the like, and is swept in this many even steps.
const EVEN_STEPS: u64 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Axis {
    Parameter(Slider),
    /// Of the largest table, in an estimate.
    Rows,
    /// Downwards from this many bytes.
    MemoryLimit(u64),
    Threads,
}

/// Where a strategy starts or stops doing something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Spills,
    Fails,
}

impl Axis {
    pub fn label(&self) -> &str {
        match self {
            Self::Parameter(slider) => &slider.label,
            Self::Rows => "Rows",
            Self::MemoryLimit(_) => "Memory limit",
            Self::Threads => "Threads",
        }
    }

    pub fn write(&self, value: u64) -> String {
        if matches!(self, Self::MemoryLimit(_)) { units::bytes(value) } else { units::count(value) }
    }

    /// From the easiest to the hardest, each with the comparison to make there.
    pub fn points(&self, base: &Compare) -> Vec<(u64, Compare)> {
        let at = |value: u64| {
            let mut compare = base.clone();
            match self {
                Self::Parameter(slider) => {
                    compare.watch.params.insert(slider.param.clone(), value.to_string());
                }
                Self::Rows => compare.scale.iter_mut().for_each(|scale| scale.rows = value),
                Self::MemoryLimit(_) => {
                    *compare.scale.as_mut().map_or(&mut compare.watch.budget_bytes, |scale| &mut scale.limit_bytes) =
                        Some(value)
                }
                Self::Threads => compare.watch.threads = Some(value),
            }
            (value, compare)
        };
        let mut values = self.values(base);
        values.dedup();
        values.into_iter().map(at).collect()
    }

    fn values(&self, base: &Compare) -> Vec<u64> {
        match self {
            Self::Threads => THREADS.into(),
            Self::Rows => (5..=Scale::MAX_ROWS.ilog10()).map(|power| 10u64.pow(power)).collect(),
            Self::MemoryLimit(bytes) => {
                (0..=2 * DOUBLINGS).map(|halvings| (bytes.next_power_of_two() >> halvings).max(1)).collect()
            }
            Self::Parameter(Slider { min: 0, max, .. }) => {
                (0..=EVEN_STEPS).map(|step| max / EVEN_STEPS * step).collect()
            }
            Self::Parameter(slider) => {
                let now: u64 =
                    base.watch.params.get(&slider.param).and_then(|set| set.parse().ok()).unwrap_or(slider.value);
                (0..=2 * DOUBLINGS)
                    .map(|step| {
                        (now.saturating_mul(1 << step) >> DOUBLINGS).clamp(slider.min.min(now), slider.max.max(now))
                    })
                    .collect()
            }
        }
    }
}

/// The first point of a sweep at which one strategy spills, and the first at which it fails.
pub fn turns<'a>(points: impl Iterator<Item = &'a Entry> + Clone) -> impl Iterator<Item = (Turn, usize)> {
    let spills = points.clone().position(|entry| entry.finished().is_some_and(|cost| cost.spilled_bytes > 0));
    let fails = points.into_iter().position(|entry| entry.failure.is_some());
    [(Turn::Spills, spills), (Turn::Fails, fails)].into_iter().filter_map(|(turn, at)| Some((turn, at?)))
}
