//! A comparison in a sentence or two, computed from its figures. Names stand between backticks.

use super::{Comparison, Cost, Entry};
use crate::SortFew;
use crate::units;

/// A ratio below this is not worth a mention.
const NOTABLE_RATIO: f64 = 1.15;

impl Comparison {
    /// Which strategies finish, and whether they agree. A difference in the rows comes before all else.
    pub fn headline(&self) -> String {
        let (all, finished) = (self.entries.len(), self.entries.iter().filter(|entry| entry.failure.is_none()).count());
        let others: Vec<_> = self.entries.iter().filter(|entry| self.has_other_rows(entry)).collect();
        if let ([first, second], 1) = (&self.entries[..], others.len()) {
            return format!("The results differ: {} do not return the same rows", names(&[first, second]));
        }
        if !others.is_empty() {
            let verb = if others.len() == 1 { "returns" } else { "return" };
            return format!("The results differ: {} {verb} other rows than the rest", names(&others));
        }
        let under = self.limit_bytes.map(|bytes| self.under_limit(bytes)).unwrap_or_default();
        let are_checked = self.rivals().all(|(entry, _)| entry.result.is_some());
        let agreement = if are_checked { ", with the same rows" } else { "" };
        match finished {
            0 => format!("No strategy finishes{under}"),
            1 if all == 1 => format!("It finishes{under}"),
            1 => format!("Only {} finishes{under}", names(&self.fastest())),
            2 if all == 2 => format!("Both finish{under}{agreement}"),
            _ if finished == all => format!("All {all} strategies finish{under}{agreement}"),
            _ => format!("{finished} of {all} strategies finish{under}{agreement}"),
        }
    }

    /// The limit tells a strategy when to spill, so to finish is not yet to fit.
    fn under_limit(&self, bytes: u64) -> String {
        let over = self.entries.iter().filter_map(Entry::finished).filter(|cost| cost.peak_bytes.value > bytes as f64);
        match (over.count(), units::bytes(bytes)) {
            (0, limit) => format!(" under a limit of {limit}"),
            (_, limit) if self.entries.len() == 1 => format!(", with a peak above the limit of {limit}"),
            (1, limit) => format!(" (1 peaks above the limit of {limit})"),
            (count, limit) => format!(" ({count} peak above the limit of {limit})"),
        }
    }

    /// Which is the lightest and which the fastest. Empty with fewer than two to rank.
    pub fn verdict(&self) -> String {
        if self.rivals().count() < 2 {
            return String::new();
        }
        let (lightest, heaviest, memory_ratio) = self.extremes(|cost| cost.peak_bytes.value);
        let memory = match memory_ratio {
            ..NOTABLE_RATIO => "They need about the same memory.".to_owned(),
            _ => format!(
                "`{}` needs {} times the memory of `{}`{}.",
                heaviest.name,
                times(memory_ratio),
                lightest.name,
                if lightest.looks_keys_up { ", not counting any dictionary" } else { "" }
            ),
        };
        let ((_, slowest, time_ratio), fastest) = (self.extremes(|cost| cost.elapsed_ms.value), self.fastest());
        let time = match fastest.len() {
            tied if tied == self.rivals().count() => "In time it is a tie.".to_owned(),
            1 => format!(
                "{} is the fastest, and `{}` takes {} times as long.",
                names(&fastest),
                slowest.name,
                times(time_ratio)
            ),
            _ => format!(
                "{} tie for fastest, and `{}` takes {} times as long.",
                names(&fastest),
                slowest.name,
                times(time_ratio)
            ),
        };
        format!("{memory} {time}")
    }

    /// The least, the greatest, and their ratio.
    fn extremes(&self, of: fn(&Cost) -> f64) -> (&Entry, &Entry, f64) {
        let mut rivals: Vec<_> = self.rivals().map(|(entry, cost)| (entry, of(cost).max(f64::EPSILON))).collect();
        rivals.sort_few_by(|a, b| a.1.total_cmp(&b.1));
        let ((least, low), (greatest, high)) = (rivals[0], rivals[rivals.len() - 1]);
        (least, greatest, high / low)
    }
}

fn times(ratio: f64) -> String {
    if ratio < 10.0 { format!("{ratio:.1}") } else { units::count(ratio.round() as u64) }
}

fn names(entries: &[&Entry]) -> String {
    match entries {
        [] => String::new(),
        [only] => format!("`{}`", only.name),
        [first, second] => format!("`{}` and `{}`", first.name, second.name),
        [first, second, third] => format!("`{}`, `{}` and `{}`", first.name, second.name, third.name),
        [first, rest @ ..] => format!("`{}` and {} others", first.name, rest.len()),
    }
}
