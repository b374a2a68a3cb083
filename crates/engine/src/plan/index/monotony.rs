//! Functions that keep or reverse the order of their argument, so that its least and greatest value bound theirs.

use joinscope_sql::Span;

use crate::column::Column;
use crate::expr::{Expr, ExprKind};
use crate::functions::call;
use crate::types::{DataType, Temporal};

/// These rise with every date and time.
const CALENDAR_NUMBERS: &[&str] = &["toYear", "toYYYYMM", "toYYYYMMDD", "toYYYYMMDDhhmmss"];

/// These rise for as long as their result can hold the time.
const COUNTS: &[&str] = &["toISOYear", "toLastDayOf", "toRelative", "toUnixTimestamp64", "toYearWeek"];

/// Each starts over with the period that the second function names.
const CYCLES: &[(&str, &str)] = &[
    ("toQuarter", "toYear"),
    ("toMonth", "toYear"),
    ("toDayOfYear", "toYear"),
    ("toISOWeek", "toISOYear"),
    ("toDayOfMonth", "toYYYYMM"),
    ("toDayOfWeek", "toMonday"),
    ("toHour", "toYYYYMMDD"),
    ("toMinute", "toStartOfHour"),
    ("toSecond", "toStartOfMinute"),
];

/// Besides `toStartOf...`. They wrap around where their result cannot hold the time.
const ROUNDINGS: &[&str] =
    &["CAST", "dateTrunc", "toDate", "toDate32", "toDateTime", "toDateTime64", "toMonday", "toUnixTimestamp"];

/// Well inside what both Date and DateTime hold.
const SAFE_YEARS: [&str; 2] = ["1972-01-01", "2105-01-01"];

/// Two integers below this add up without wrapping around.
const SAFE_MAGNITUDE: f64 = (1u64 << 61) as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Rises,
    Falls,
    /// It depends on the stretch.
    Either,
}

/// A function of one thing that never turns between two values for which each of `stretches` is the same, and not NULL.
pub(super) struct Monotone<'a> {
    pub argument: &'a Expr,
    pub direction: Direction,
    pub stretches: Vec<Expr>,
}

type Shape = (Direction, Vec<Expr>);

struct Written<'a> {
    function: &'a Expr,
    name: &'a str,
    argument: &'a Expr,
    is_argument_first: bool,
    constants: Vec<&'a Column>,
}

impl Direction {
    pub fn after(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Either, _) | (_, Self::Either) => Self::Either,
            _ => Self::rising_if(self == inner),
        }
    }

    fn rising_if(rises: bool) -> Self {
        if rises { Self::Rises } else { Self::Falls }
    }
}

/// See [`Profile::has_wide_index_analysis`](crate::profile::Profile) for `is_wide`.
pub(super) fn monotone(function: &Expr, is_wide: bool) -> Option<Monotone<'_>> {
    let ExprKind::Call(call) = &*function.kind else { return None };
    let position = call.arguments.iter().position(|each| each.as_constant().is_none())?;
    let constants: Vec<_> = call.arguments.iter().filter_map(Expr::as_constant).collect();
    let (name, argument) = (&*call.name, &call.arguments[position]);
    if constants.len() + 1 != call.arguments.len() || call.deferred {
        return None;
    }
    let written = Written { function, name, argument, is_argument_first: position == 0, constants };
    let (from, to) = (argument.data_type.plain(), function.data_type.plain());
    let (direction, stretches) = match name {
        "assumeNotNull" | "coalesce" | "ifNull" if is_wide && position == 0 && from == to => (Direction::Rises, vec![]),
        "multiply" if !is_wide => return None,
        _ if let Some(from) = from.temporal() => written.of_time(from)?,
        _ if from.number().is_some() && to.number().is_some() && *to != DataType::Bool => written.of_number()?,
        _ => return None,
    };
    Some(Monotone { argument, direction, stretches })
}

impl Written<'_> {
    fn of_time(&self, from: Temporal) -> Option<Shape> {
        let Self { function, name, argument, .. } = *self;
        let to = function.data_type.plain();
        let [first, last] = SAFE_YEARS.map(|day| Expr::constant(Column::of_string(day)));
        let safe_years = || only_if(apply("between", &[argument, &first, &last])?);
        let has_wrapped = || apply("greater", &[function, argument]);
        let is_rounding = ROUNDINGS.contains(&name) || name.starts_with("toStartOf");
        let is_shift = ["plus", "minus", "add", "subtract"].iter().any(|verb| name.starts_with(verb));
        let stretches = match (name, &self.constants[..]) {
            _ if CALENDAR_NUMBERS.contains(&name) => vec![],
            _ if COUNTS.iter().any(|start| name.starts_with(start)) => vec![safe_years()?],
            (_, []) if let Some((_, period)) = CYCLES.iter().find(|(cycle, _)| *cycle == name) => {
                vec![safe_years()?, apply(period, &[argument])?]
            }
            // A month on from the 30th at noon is later than a month on from the 31st at dawn, in February.
            (_, [_]) if is_shift && self.is_argument_first && to.temporal().is_some() => {
                let is_even =
                    from.is_date() || !["Months", "Quarters", "Years"].iter().any(|unit| name.ends_with(unit));
                is_even.then_some(vec![safe_years()?, has_wrapped()?])?
            }
            _ if is_rounding && (to.temporal().is_some() || name == "toUnixTimestamp") => {
                let ends = ["Monday", "Week", "ISOYear", "Interval", "Trunc"];
                let fits = matches!(from, Temporal::DateTime { .. })
                    || (from == Temporal::Date && to.temporal().is_some_and(Temporal::is_date));
                match (ends.iter().any(|end| name.ends_with(end)), fits) {
                    (true, _) => vec![safe_years()?, has_wrapped()?],
                    (false, true) => vec![],
                    (false, false) => vec![safe_years()?],
                }
            }
            _ => return None,
        };
        Some((Direction::Rises, stretches))
    }

    fn of_number(&self) -> Option<Shape> {
        let Self { function, name, argument, is_argument_first, .. } = *self;
        let (from, to) = (argument.data_type.number()?, function.data_type.number()?);
        let value = |constant: &&Column| {
            let is_number = constant.data_type.number().is_some() && !constant.is_null(0);
            is_number.then(|| constant.as_floats()[0]).filter(|value| value.abs() < SAFE_MAGNITUDE)
        };
        let constants = self.constants.iter().map(value).collect::<Option<Vec<_>>>()?;
        let within = |bound: f64| {
            let [low, high] =
                [-bound, bound].map(|end| Expr::constant(Column::of_numbers(DataType::FLOAT64, vec![end])));
            if to.is_float() { Some(vec![]) } else { Some(vec![only_if(apply("between", &[argument, &low, &high])?)?]) }
        };
        // Arithmetic on narrower integers gives a type that holds every result.
        let is_narrow = from.width() < 8 && self.constants.iter().all(|each| each.data_type.fixed_width() < Some(8));
        let unless_wrapped = |bound| if is_narrow { Some(vec![]) } else { within(bound) };
        let half_range = 2f64.powi(8 * from.width() as i32 - 1);
        Some(match (name, &constants[..]) {
            ("plus" | "minus", [_]) => {
                (Direction::rising_if(name == "plus" || is_argument_first), unless_wrapped(SAFE_MAGNITUDE)?)
            }
            ("multiply", &[factor]) if factor != 0.0 => {
                (Direction::rising_if(factor > 0.0), unless_wrapped(SAFE_MAGNITUDE / factor.abs())?)
            }
            ("divide", &[divisor]) if is_argument_first && divisor != 0.0 => {
                (Direction::rising_if(divisor > 0.0), vec![])
            }
            // A signed number takes its divisor as signed too.
            ("intDiv", &[divisor]) if is_argument_first && !from.is_float() && divisor >= 1.0 => {
                (divisor < half_range || !to.is_signed()).then_some((Direction::Rises, vec![]))?
            }
            ("negate", []) => (Direction::Falls, within(half_range.min(SAFE_MAGNITUDE) - 1.0)?),
            ("abs", []) => (Direction::Either, vec![apply("equals", &[function, argument])?]),
            ("round" | "floor" | "ceil" | "trunc", _) if is_argument_first => {
                (if to.is_float() { Direction::Rises } else { Direction::Either }, within(half_range / 2.0 - 1.0)?)
            }
            (_, []) if name == "CAST" || name == format!("to{}", function.data_type.plain()) => {
                let is_widening =
                    from.width() < to.width() && !from.is_float() && (to.is_signed() || !from.is_signed());
                let is_kept = || only_if(apply("equals", &[function, argument])?);
                (Direction::Rises, if to.is_float() || is_widening { vec![] } else { vec![is_kept()?] })
            }
            _ => return None,
        })
    }
}

pub(super) fn apply(name: &str, arguments: &[&Expr]) -> Option<Expr> {
    call(name, arguments.iter().copied().cloned().collect(), Span::default()).ok()
}

pub(super) fn zero() -> Expr {
    Expr::constant(Column::of_numbers(DataType::UINT8, vec![0u8]))
}

/// 1 where `condition` holds, and otherwise NULL.
fn only_if(condition: Expr) -> Option<Expr> {
    apply("nullIf", &[&condition, &zero()])
}
