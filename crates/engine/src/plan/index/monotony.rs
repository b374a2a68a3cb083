//! Functions that keep the order of their argument, so that its least and greatest value bound theirs.

use joinscope_sql::Span;

use crate::column::Column;
use crate::error::Result;
use crate::expr::{Expr, ExprKind};
use crate::functions::call;
use crate::types::{DataType, Temporal};

/// These hold for every date and time.
const CALENDAR_NUMBERS: &[&str] = &["toYear", "toYYYYMM", "toYYYYMMDD", "toYYYYMMDDhhmmss"];

/// Each starts over with the period that the second function numbers.
const CYCLES: &[(&str, &str)] = &[
    ("toQuarter", "toYear"),
    ("toMonth", "toYear"),
    ("toDayOfYear", "toYear"),
    ("toDayOfMonth", "toYYYYMM"),
    ("toHour", "toYYYYMMDD"),
];

/// Besides `toStartOf...`. They wrap around where their result cannot hold the time.
const ROUNDINGS: &[&str] = &["CAST", "toDate", "toDate32", "toDateTime", "toDateTime64", "toMonday", "toUnixTimestamp"];

/// Well inside what both Date and DateTime hold.
const SAFE_YEARS: [&str; 2] = ["1972-01-01", "2105-01-01"];

/// A function of one thing that never falls between two values for which each of `stretches` is the same, and not NULL.
pub(super) struct Rising<'a> {
    pub argument: &'a Expr,
    pub stretches: Vec<Expr>,
}

pub(super) fn rising(function: &Expr) -> Option<Rising<'_>> {
    let ExprKind::Call(written) = &*function.kind else { return None };
    let (argument, constants) = written.arguments.split_first()?;
    let constants: Vec<_> = constants.iter().map(Expr::as_constant).collect::<Option<_>>()?;
    let (name, from, to) = (&*written.name, argument.data_type.plain(), function.data_type.plain());
    let apply = |name, arguments: &[&Expr]| call(name, arguments.iter().copied().cloned().collect(), Span::default());
    let is_integer = |data_type: &DataType| data_type.number().is_some() && data_type.integer_sign().is_some();
    let is_rounding = ROUNDINGS.contains(&name) || name.starts_with("toStartOf");
    let stretch = match from.temporal() {
        Some(_) if CALENDAR_NUMBERS.contains(&name) => None,
        Some(_) if let Some((_, period)) = CYCLES.iter().find(|(cycle, _)| *cycle == name) => {
            Some(apply(*period, &[argument]))
        }
        Some(from) if is_rounding && (to.temporal().is_some() || is_integer(to) && name != "CAST") => {
            let goes_before_1970 =
                name == "toMonday" || ["Week", "ISOYear", "Interval"].iter().any(|unit| name.ends_with(unit));
            let fits = matches!(from, Temporal::DateTime { .. })
                || (from == Temporal::Date && to.temporal().is_some_and(Temporal::is_date));
            (!fits || goes_before_1970).then(|| in_safe_years(argument))
        }
        None if is_integer(from) && is_integer(to) => match (name, constants.as_slice()) {
            ("intDiv", [divisor]) if divisor.data_type.integer_sign() == Some(false) && divisor.truths().value(0) => {
                None
            }
            // On one side of where it wraps around.
            ("plus" | "minus", [_]) => Some(apply("greater", &[function, argument])),
            (_, []) if name == "CAST" || name == format!("to{to}") => {
                Some(apply("equals", &[function, argument]).and_then(only_if))
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Rising { argument, stretches: stretch.transpose().ok()?.into_iter().collect() })
}

fn in_safe_years(time: &Expr) -> Result<Expr> {
    let [from, to] = SAFE_YEARS.map(|day| Expr::constant(Column::of_string(day)));
    call("between", vec![time.clone(), from, to], Span::default()).and_then(only_if)
}

/// 1 where `condition` holds, and otherwise NULL.
fn only_if(condition: Expr) -> Result<Expr> {
    call("nullIf", vec![condition, Expr::constant(Column::of_numbers(DataType::UINT8, vec![0u8]))], Span::default())
}
