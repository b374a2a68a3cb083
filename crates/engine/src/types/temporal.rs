//! Dates and times. Each counts ticks since 1970, and every time zone is UTC.

use super::{Number, power_of_ten};
use crate::error::{Error, ErrorCode, Result};

/// `names_zone` only tells `DateTime('UTC')` from `DateTime`, which hold the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Date,
    Date32,
    DateTime { names_zone: bool },
    DateTime64 { scale: u8, names_zone: bool },
}

pub(crate) const SECONDS_PER_DAY: i128 = 86_400;
pub(crate) const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// The days of the years 0000 to 9999.
pub(crate) const CALENDAR_DAYS: std::ops::Range<i128> = -719_528..2_932_897;

impl Temporal {
    /// DateTime, or with a scale DateTime64.
    pub(crate) fn time(scale: Option<i128>, zone: Option<&[u8]>) -> Result<Self> {
        if let Some(zone) = zone.filter(|zone| !matches!(*zone, b"UTC" | b"Etc/UTC")) {
            let zone = String::from_utf8_lossy(zone);
            return Err(Error::unsupported(format_args!("the time zone '{zone}'. All its times are in UTC")));
        }
        let names_zone = zone.is_some();
        match scale {
            None => Ok(Self::DateTime { names_zone }),
            Some(scale @ 0..=9) => Ok(Self::DateTime64 { scale: scale as u8, names_zone }),
            Some(scale) => Err(ErrorCode::ArgumentOutOfBound
                .because(format!("DateTime64 has 0 to 9 digits after the second, not {scale}"))),
        }
    }

    /// The same, for a scale that is known to be valid.
    pub(crate) fn of_scale(scale: Option<u8>, names_zone: bool) -> Self {
        scale.map_or(Self::DateTime { names_zone }, |scale| Self::DateTime64 { scale, names_zone })
    }

    pub(crate) fn number(self) -> Number {
        match self {
            Self::Date => Number::UInt16,
            Self::Date32 => Number::Int32,
            Self::DateTime { .. } => Number::UInt32,
            Self::DateTime64 { .. } => Number::Int64,
        }
    }

    pub(crate) fn is_date(self) -> bool {
        matches!(self, Self::Date | Self::Date32)
    }

    pub(crate) fn names_zone(self) -> bool {
        matches!(self, Self::DateTime { names_zone: true } | Self::DateTime64 { names_zone: true, .. })
    }

    /// The digits after the second, of a DateTime64.
    pub(crate) fn scale(self) -> Option<u8> {
        if let Self::DateTime64 { scale, .. } = self { Some(scale) } else { None }
    }

    pub(crate) fn nanos_per_tick(self) -> i128 {
        match self.is_date() {
            true => SECONDS_PER_DAY * NANOS_PER_SECOND,
            false => NANOS_PER_SECOND / power_of_ten(self.scale().unwrap_or(0)),
        }
    }

    /// The nearest value that the type can show. Only a fine DateTime64 can still be too large for its integer.
    pub(crate) fn saturate(self, ticks: i128) -> i128 {
        let per_day = match self {
            Self::Date => return ticks.clamp(0, u16::MAX.into()),
            Self::DateTime { .. } => return ticks.clamp(0, u32::MAX.into()),
            Self::Date32 => 1,
            Self::DateTime64 { scale, .. } => SECONDS_PER_DAY * power_of_ten(scale),
        };
        ticks.clamp(CALENDAR_DAYS.start * per_day, CALENDAR_DAYS.end * per_day - 1)
    }
}
