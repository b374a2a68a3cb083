//! The units that intervals count, and that dates are rounded to.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// From the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr, VariantArray)]
pub enum Unit {
    Nanosecond,
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Unit {
    /// By its name in any letter case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|&unit| name.eq_ignore_ascii_case(unit.into()))
    }

    /// Whether its length in seconds depends on the date.
    pub(crate) fn counts_months(self) -> bool {
        self >= Self::Month
    }

    /// In months if it counts them, else in nanoseconds.
    pub(crate) fn length(self) -> i64 {
        match self {
            Self::Nanosecond | Self::Month => 1,
            Self::Microsecond => 1_000,
            Self::Millisecond => 1_000_000,
            Self::Second => 1_000_000_000,
            Self::Minute => 60_000_000_000,
            Self::Hour => 3_600_000_000_000,
            Self::Day => 86_400_000_000_000,
            Self::Week => 604_800_000_000_000,
            Self::Quarter => 3,
            Self::Year => 12,
        }
    }

    /// The digits after the second that a time needs to count it.
    pub(crate) fn scale(self) -> u8 {
        9u8.saturating_sub(3 * self as u8)
    }
}
