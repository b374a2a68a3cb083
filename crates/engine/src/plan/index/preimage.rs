//! The times that fall in a given period of the calendar. ClickHouse rewrites a test of those as a range of the time.

use super::monotony::apply;
use crate::column::Column;
use crate::expr::Expr;
use crate::types::{DataType, Temporal};

/// Every date and time type holds these, and the year after.
const YEARS: std::ops::Range<i64> = 1971..2105;

/// Each gives the first day of a period, from which the second function goes on to the next.
const PERIODS: &[(&str, &str)] = &[
    ("toDate", "addDays"),
    ("toMonday", "addWeeks"),
    ("toStartOfMonth", "addMonths"),
    ("toStartOfQuarter", "addQuarters"),
    ("toStartOfYear", "addYears"),
];

/// The argument of `function`, the first of its values that gives `constant`, and the first after those.
pub(super) fn preimage<'e>(function: &'e Expr, constant: &Column, is_wide: bool) -> Option<(&'e Expr, [Expr; 2])> {
    let [time] = function.children() else { return None };
    let temporal = time.data_type.temporal()?;
    let number = || constant.data_type.number().filter(|it| !it.is_float()).map(|_| constant.as_floats()[0] as i64);
    let first_of = |month: i64| {
        YEARS.contains(&(month / 12)).then(|| Column::of_string(format!("{}-{:02}-01", month / 12, month % 12 + 1)))
    };
    let ends = match () {
        () if function.as_call("toYear").is_some() => {
            let year = number().filter(|year| YEARS.contains(year))?;
            [first_of(12 * year)?, first_of(12 * year + 12)?]
        }
        () if function.as_call("toYYYYMM").is_some() => {
            let month = number().filter(|it| (1..=12).contains(&(it % 100))).map(|it| it / 100 * 12 + it % 100 - 1)?;
            [first_of(month)?, first_of(month + 1)?]
        }
        () if is_wide && matches!(temporal, Temporal::Date | Temporal::DateTime { .. }) => {
            let (name, step) = PERIODS.iter().find(|(name, _)| function.as_call(name).is_some())?;
            let day = Some(Expr::constant(constant.clone()))
                .filter(|day| day.data_type.temporal() == Some(Temporal::Date))?;
            let year = apply("toYear", &[&day])?.as_constant()?.as_floats()[0] as i64;
            let one = Expr::constant(Column::of_numbers(DataType::UINT8, vec![1u8]));
            let is_start = YEARS.contains(&year) && apply(name, &[&day])? == day;
            is_start.then_some([constant.clone(), apply(step, &[&day, &one])?.as_constant()?.clone()])?
        }
        () => return None,
    };
    let [first, after] = ends.map(|end| end.cast(time.data_type.plain()).ok().map(Expr::constant));
    Some((time, [first?, after?]))
}
