//! Conversions among the types that are held as numbers: integers, floats, decimals, dates, times and enums.

use std::borrow::Cow;

use super::Column;
use super::cast::{Converted, OnFailure};
use crate::error::{ErrorCode, Result};
use crate::types::{
    CALENDAR_DAYS, DataType, Enum, Layout, Number, SECONDS_PER_DAY, Temporal, power_of_ten, with_native,
};

impl Column {
    /// `to` is plain.
    pub(super) fn convert_numeric(&self, to: &DataType, on_failure: OnFailure) -> Result<Self> {
        let from = self.data_type.plain();
        let refuse = |code: ErrorCode| Err(code.because(format!("Cannot convert {from} to {to}")));
        let each = |convert: &dyn Fn(usize) -> Converted<i128>| self.convert_rows(to, on_failure, convert);
        match (from, to) {
            (DataType::Uuid, _) | (_, DataType::Uuid | DataType::Nothing) => refuse(ErrorCode::NotImplemented),
            (DataType::Ipv4, other) | (other, DataType::Ipv4) if other.number().is_none_or(Number::is_float) => {
                refuse(ErrorCode::NotImplemented)
            }
            (_, DataType::Ipv4) if from.integer_sign() == Some(true) => refuse(ErrorCode::NotImplemented),
            (_, DataType::Ipv4) => Ok(Self::of_numbers(DataType::Ipv4, self.widened::<u32>().into_owned())),
            (DataType::Decimal(_), DataType::Temporal(temporal))
            | (DataType::Temporal(temporal), DataType::Decimal(_))
                if temporal.scale().is_none() =>
            {
                refuse(ErrorCode::IllegalColumn)
            }
            (DataType::Interval(from), DataType::Interval(to)) if from.counts_months() == to.counts_months() => {
                let counts = self.values::<i64>();
                each(&|row| Ok(i128::from(counts[row]) * i128::from(from.length()) / i128::from(to.length())))
            }
            (_, DataType::Interval(_)) if from.number().is_some() => self.convert_numeric(&DataType::INT64, on_failure),
            (_, DataType::Bool) => Ok(Self::of_bits(&self.truths())),
            (DataType::Enum(from), DataType::Enum(to)) if renumbers(from, to) => refuse(ErrorCode::CannotConvertType),
            (_, DataType::Enum(members)) => {
                let values = self.whole_parts();
                each(&|row| members.name_of(values[row]).map(|_| values[row]).ok_or(ErrorCode::UnknownElementOfEnum))
            }
            (DataType::Temporal(from), DataType::Temporal(to)) => {
                let ticks = self.widened::<i128>();
                each(&|row| retime(ticks[row], *from, *to))
            }
            (_, DataType::Temporal(temporal)) => {
                let ticks = self.rescaled(temporal.scale().unwrap_or(0));
                each(&|row| from_number(ticks(row).ok_or(ErrorCode::CannotConvertType)?, *temporal))
            }
            (_, DataType::Decimal(decimal)) => {
                let units = self.rescaled(decimal.scale);
                // A float too large for 128 bits has become one of their two extremes.
                each(&|row| {
                    fitting(units(row).filter(|units| ![i128::MIN, i128::MAX].contains(units)), decimal.number())
                })
            }
            (_, DataType::Number(number)) if from.scale().is_some() => match number.is_float() {
                true => Ok(Self::narrowed(to.clone(), self.as_floats().into_owned())),
                false => {
                    let whole = self.whole_parts();
                    each(&|row| fitting(Some(whole[row]), *number))
                }
            },
            (DataType::Number(float), DataType::Number(number)) if float.is_float() && !number.is_float() => {
                let values = self.widened::<f64>();
                each(&|row| truncate(values[row], *number))
            }
            (_, DataType::Number(number)) => {
                Ok(with_native!(*number, T => Self::of_numbers(to.clone(), self.widened::<T>().into_owned())))
            }
            _ => refuse(ErrorCode::IllegalTypeOfArgument),
        }
    }

    /// With 0.0 for -0.0, so that floats which are equal have the same bits to hash.
    pub(crate) fn with_one_zero(&self) -> Self {
        match self.data_type.layout() {
            Layout::Fixed(number) if number.is_float() => {
                let values = self.widened::<f64>().iter().map(|value| value + 0.0).collect();
                Self::narrowed(self.data_type.clone(), values).with_nulls(self.nulls().cloned())
            }
            Layout::List(_) => {
                let (offsets, elements) = self.elements();
                Self::of_arrays(offsets, elements.with_one_zero())
            }
            Layout::Struct(_) => Self::of_tuples(self.fields().iter().map(Self::with_one_zero).collect()),
            Layout::Fixed(_) | Layout::Bytes => self.clone(),
        }
    }

    /// The values that a column of numbers, decimals or times stands for.
    pub(crate) fn as_floats(&self) -> Cow<'_, [f64]> {
        let values = self.widened::<f64>();
        let Some(unit) = self.data_type.scale().map(|scale| power_of_ten(scale) as f64) else { return values };
        values.iter().map(|units| units / unit).collect()
    }

    pub(super) fn whole_parts(&self) -> Cow<'_, [i128]> {
        let values = self.widened::<i128>();
        let Some(unit) = self.data_type.scale().map(power_of_ten) else { return values };
        values.iter().map(|units| units / unit).collect()
    }

    /// Each row in units of 10^-scale, cut towards zero. `None` for inf, NaN and an integer that overflows.
    fn rescaled(&self, scale: u8) -> Box<dyn Fn(usize) -> Option<i128> + '_> {
        let own = self.data_type.scale().unwrap_or(0);
        let factor = power_of_ten(scale.abs_diff(own));
        match self.data_type.number() {
            Some(float) if float.is_float() => {
                let values = self.widened::<f64>();
                Box::new(move |row| {
                    let units = match float {
                        Number::Float32 => f64::from(values[row] as f32 * factor as f32),
                        _ => values[row] * factor as f64,
                    };
                    values[row].is_finite().then_some(units as i128)
                })
            }
            _ => {
                let values = self.widened::<i128>();
                Box::new(
                    move |row| if scale < own { Some(values[row] / factor) } else { values[row].checked_mul(factor) },
                )
            }
        }
    }
}

fn fitting(units: Option<i128>, number: Number) -> Converted<i128> {
    units.filter(|&units| number.holds(units)).ok_or(ErrorCode::DecimalOverflow)
}

/// Whether a name that both have stands for different values.
fn renumbers(from: &Enum, to: &Enum) -> bool {
    from.members().any(|(name, value)| to.value_of(name.as_bytes()).is_some_and(|other| other != value))
}

/// What x86 does: it converts to 32 or 64 bits, and gives the lowest integer for a value beyond them.
fn truncate(value: f64, to: Number) -> Converted<i128> {
    let through = if to.width() < 4 || to == Number::Int32 { Number::Int32 } else { Number::Int64 };
    match value as i128 {
        _ if !value.is_finite() => Err(ErrorCode::CannotConvertType),
        whole if through.holds(whole) || to.holds(whole) => Ok(whole),
        _ => Ok(-1 << (8 * through.width() - 1)),
    }
}

/// A moment outside the range of Date or DateTime wraps around, as in ClickHouse.
fn retime(ticks: i128, from: Temporal, to: Temporal) -> Converted<i128> {
    let nanos = ticks * from.nanos_per_tick();
    match to.scale() {
        Some(_) => fitting(Some(nanos / to.nanos_per_tick()), to.number()),
        None => Ok(nanos.div_euclid(to.nanos_per_tick())),
    }
}

/// A number too large to count days is taken as a timestamp.
fn from_number(ticks: i128, to: Temporal) -> Converted<i128> {
    let ticks = match to {
        Temporal::Date if ticks > u16::MAX.into() => ticks.min(u32::MAX.into()) / SECONDS_PER_DAY,
        Temporal::Date32 if ticks >= CALENDAR_DAYS.end => ticks / SECONDS_PER_DAY,
        _ => ticks,
    };
    fitting(Some(to.saturate(ticks)), to.number())
}
