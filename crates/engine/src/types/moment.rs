//! A value of any date or time type, in the one form that calendar functions work on.

use chrono::{Datelike, NaiveDate};

use super::{CALENDAR_DAYS, Temporal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    /// Since 1970.
    pub day: i64,
    pub second_of_day: i64,
    pub nanosecond: i64,
}

const DAY: i64 = super::SECONDS_PER_DAY as i64;
const SECOND: i64 = super::NANOS_PER_SECOND as i64;

impl Moment {
    pub fn at_day(day: i64) -> Self {
        Self { day, second_of_day: 0, nanosecond: 0 }
    }

    pub fn at_second(seconds: i64) -> Self {
        Self { day: seconds.div_euclid(DAY), second_of_day: seconds.rem_euclid(DAY), nanosecond: 0 }
    }

    /// The start of a month, counted from January of the year 0. A year outside 0 to 9999 becomes the nearer of them.
    pub fn at_month(month: i64) -> Self {
        let (year, month) = (month.div_euclid(12).clamp(0, 9999), month.rem_euclid(12) + 1);
        Self::at_day(NaiveDate::from_ymd_opt(year as i32, month as u32, 1).unwrap_or_default().to_epoch_days().into())
    }

    pub fn from_ticks(ticks: i64, temporal: Temporal) -> Self {
        match temporal {
            Temporal::Date | Temporal::Date32 => Self::at_day(ticks),
            Temporal::DateTime { .. } => Self::at_second(ticks),
            Temporal::DateTime64 { scale, .. } => {
                let per_second = 10i64.pow(scale.into());
                let nanosecond = ticks.rem_euclid(per_second) * (SECOND / per_second);
                Self { nanosecond, ..Self::at_second(ticks.div_euclid(per_second)) }
            }
        }
    }

    /// Rounded down, and perhaps more than the type can hold.
    pub fn ticks(self, temporal: Temporal) -> i64 {
        match temporal {
            Temporal::Date | Temporal::Date32 => self.day,
            Temporal::DateTime { .. } => self.seconds(),
            Temporal::DateTime64 { scale, .. } => {
                let per_second = 10i64.pow(scale.into());
                self.seconds().wrapping_mul(per_second).wrapping_add(self.nanosecond / (SECOND / per_second))
            }
        }
    }

    pub fn seconds(self) -> i64 {
        self.day.wrapping_mul(DAY).wrapping_add(self.second_of_day)
    }

    pub fn nanos(self) -> i128 {
        i128::from(self.seconds()) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    /// The same time on the nearest day of the years 0 to 9999.
    pub fn within_calendar(self) -> Self {
        Self { day: self.day.clamp(CALENDAR_DAYS.start as i64, CALENDAR_DAYS.end as i64 - 1), ..self }
    }

    pub fn date(self) -> NaiveDate {
        NaiveDate::from_epoch_days(self.within_calendar().day as i32).unwrap_or_default()
    }

    /// As `at_month` counts.
    pub fn months(self) -> i64 {
        let date = self.date();
        i64::from(date.year()) * 12 + i64::from(date.month0())
    }

    /// The days since the week began. 1970 began on a Thursday.
    pub fn weekday(self, from_monday: bool) -> i64 {
        (self.day.rem_euclid(7) + if from_monday { 3 } else { 4 }) % 7
    }

    pub fn start_of_week(self, from_monday: bool) -> Self {
        Self::at_day(self.day - self.weekday(from_monday))
    }

    pub fn hour(self) -> i64 {
        self.second_of_day / 3600
    }

    pub fn minute(self) -> i64 {
        self.second_of_day / 60 % 60
    }

    pub fn second(self) -> i64 {
        self.second_of_day % 60
    }
}
