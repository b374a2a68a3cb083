//! The values that a slider stops at, and how they are written and read.

use std::ops::RangeInclusive;

use joinscope_trace::SortFew;
use joinscope_trace::units;

/// A range wider than this is spaced logarithmically.
const WIDEST_LINEAR_RANGE: u64 = 200;
const ROUND_COUNTS: [u64; 15] = [10, 12, 14, 16, 20, 24, 28, 32, 36, 40, 50, 60, 70, 80, 90];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Count,
    /// Bytes, or `None` for no limit.
    Limit,
}

impl Quantity {
    /// Round values in rising order, with both ends of the range.
    pub fn stops(self, range: RangeInclusive<u64>) -> Vec<Option<u64>> {
        let (min, max) = (*range.start(), *range.end());
        let mut stops: Vec<u64> = match self {
            Self::Count if max.saturating_sub(min) <= WIDEST_LINEAR_RANGE => range.clone().collect(),
            Self::Count => {
                (0..10).chain((0..18).flat_map(|power| ROUND_COUNTS.map(|count| count * 10u64.pow(power)))).collect()
            }
            Self::Limit => (0..60).flat_map(|shift| [4, 5, 6, 7].map(|quarters| quarters << shift)).collect(),
        };
        stops.retain(|stop| range.contains(stop));
        stops.extend([min, max]);
        stops.sort_few();
        stops.dedup();
        stops.into_iter().map(Some).chain((self == Self::Limit).then_some(None)).collect()
    }

    pub fn write(self, value: Option<u64>) -> String {
        value.map_or(units::NO_LIMIT.to_owned(), if self == Self::Count { units::count } else { units::bytes })
    }

    /// Reads what [`Self::write`] writes, and short forms such as `2.5m` or `64 MB`. `None` if it is no such thing.
    pub fn read(self, text: &str) -> Option<Option<u64>> {
        if self == Self::Count { units::read_count(text).map(Some) } else { units::read_limit(text) }
    }
}

/// The index of the stop to show for `value`, which may lie between stops or beyond them.
pub fn nearest(stops: &[Option<u64>], value: Option<u64>) -> usize {
    let distance = |stop: Option<u64>| match (stop, value) {
        (Some(stop), Some(value)) => stop.abs_diff(value),
        (None, None) => 0,
        _ => u64::MAX,
    };
    (0..stops.len()).min_by_key(|&index| distance(stops[index])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_ranges_have_few_stops_and_keep_their_ends() {
        assert_eq!(Quantity::Count.stops(3..=5), [Some(3), Some(4), Some(5)]);
        let stops = Quantity::Count.stops(3..=1_234_567);
        assert!(stops.len() < 100);
        assert_eq!([0, 25, u64::MAX].map(|value| stops[nearest(&stops, Some(value))]), [3, 24, 1_234_567].map(Some));
    }

    #[test]
    fn every_stop_reads_back_as_itself() {
        for quantity in [Quantity::Count, Quantity::Limit] {
            for stop in quantity.stops(256..=4 << 30) {
                assert_eq!(quantity.read(&quantity.write(stop)), Some(stop));
            }
        }
    }

    #[test]
    fn reads_short_forms_and_refuses_the_rest() {
        assert_eq!(Quantity::Count.read("2.5m"), Some(Some(2_500_000)));
        assert_eq!(
            ["64 MB", "64m"].map(|text| Quantity::Limit.read(text)),
            [Some(Some(64_000_000)), Some(Some(64 << 20))]
        );
        assert_eq!(["", "-1", "1.5", "ten", "3 kib"].map(|text| Quantity::Count.read(text)), [None; 5]);
    }
}
