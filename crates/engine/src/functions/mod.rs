//! The scalar functions. To add one, add a line to its family's `FUNCTIONS` and write its `bind`: check the argument
//! types, name the result type, and hand over a kernel.

mod arithmetic;
mod array;
mod bits;
mod call;
mod compare;
mod conditional;
mod convert;
mod date;
mod decimal;
mod hash;
mod inspect;
mod kernel;
mod logic;
mod map;
mod math;
mod readable;
#[cfg(test)]
mod reference;
mod round;
mod state;
mod string;
mod tuple;

use std::ops::RangeInclusive;

use joinscope_sql::Span;

use self::call::Arguments;
pub(crate) use self::compare::{check_comparable, read_as};
pub(crate) use self::convert::{cast, cast_or_null, common_type_of};
pub(crate) use self::hash::city_combine;
pub(crate) use self::logic::{all_of, check_condition};
use crate::error::{At, Error, ErrorCode, Result};
use crate::expr::Expr;
use crate::{aggregates, bind};

struct Function {
    /// ClickHouse's name, then its aliases. One in upper case matches in any case, as in ClickHouse.
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    /// Whether a NULL argument makes the result NULL.
    strict: bool,
    bind: fn(Arguments) -> Result<Expr>,
}

impl Function {
    /// Its other names, less those that differ from the first only in letter case.
    fn aliases(&self) -> impl Iterator<Item = &'static str> {
        let name = self.names[0];
        self.names.iter().copied().filter(move |alias| !alias.eq_ignore_ascii_case(name))
    }
}

const ANY: usize = usize::MAX;

const fn strict(
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    bind: fn(Arguments) -> Result<Expr>,
) -> Function {
    Function { names, arity, strict: true, bind }
}

const fn null_aware(
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    bind: fn(Arguments) -> Result<Expr>,
) -> Function {
    Function { names, arity, strict: false, bind }
}

/// By the titles that the SQL reference lists them under.
const FAMILIES: &[(&str, &[&[Function]])] = &[
    ("Arithmetic and bits", &[arithmetic::FUNCTIONS, bits::FUNCTIONS]),
    ("Rounding and maths", &[round::FUNCTIONS, math::FUNCTIONS]),
    ("Comparison and logic", &[compare::FUNCTIONS, logic::FUNCTIONS]),
    ("Conditions and NULL", &[conditional::FUNCTIONS]),
    ("Conversion", &[convert::FUNCTIONS, convert::checked::FUNCTIONS]),
    ("Parts of dates", date::PARTS),
    ("Rounding dates", date::ROUNDING),
    ("Date arithmetic", date::ARITHMETIC),
    ("Converting dates", date::CONVERSION),
    ("Strings", string::MAKING),
    ("Searching strings", string::SEARCHING),
    ("URLs and JSON", &[string::url::FUNCTIONS, string::json::FUNCTIONS]),
    ("Readable numbers", &[readable::FUNCTIONS]),
    ("Arrays", array::PLAIN),
    ("Arrays, with a lambda", &[array::WITH_LAMBDA]),
    ("Tuples and maps", &[tuple::FUNCTIONS, map::FUNCTIONS]),
    ("Hashes", &[hash::FUNCTIONS]),
    ("States of aggregates", &[state::FUNCTIONS]),
    ("Inspecting", &[inspect::FUNCTIONS]),
];

fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().flat_map(|(_, tables)| tables.iter().copied().flatten())
}

fn find(name: &str) -> Result<&'static Function> {
    let upper = name.to_ascii_uppercase();
    let found = all().find(|function| function.names.iter().any(|known| *known == name || *known == upper));
    found.ok_or_else(|| unknown(name))
}

/// It suggests an alias only if no function's own name is near.
fn unknown(name: &str) -> Error {
    let error = ErrorCode::UnknownFunction.because(format!("Joinscope has no function {name}"));
    let conditional: Vec<_> = aggregates::names().map(|name| format!("{name}If")).collect();
    let mut known: Vec<&str> = all().map(|function| function.names[0]).collect();
    known.extend(aggregates::names().chain(bind::function_names()).map(|name| -> &str { name }));
    known.extend(conditional.iter().map(String::as_str));
    match error.clone().suggesting(name, known) {
        same if same == error => error.suggesting(name, all().flat_map(Function::aliases)),
        suggestion => suggestion,
    }
}

/// Fails if there is no such function, before its arguments can raise a less helpful error.
pub(crate) fn check_exists(name: &str) -> Result<()> {
    find(name).map(|_| ())
}

pub(crate) fn takes_lambda(name: &str) -> bool {
    array::WITH_LAMBDA.iter().any(|function| function.names.contains(&name))
}

pub(crate) fn call(name: &str, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
    let function = find(name).at(span)?;
    check_arity(name, &function.arity, arguments.len()).at(span)?;
    if function.strict && arguments.iter().any(|argument| argument.data_type.is_null()) {
        return Ok(Expr::null());
    }
    (function.bind)(Arguments { name: function.names[0], strict: function.strict, exprs: arguments, span }).at(span)
}

pub(crate) fn check_arity(name: &str, arity: &RangeInclusive<usize>, given: usize) -> Result<()> {
    let wanted = match (*arity.start(), *arity.end()) {
        _ if arity.contains(&given) => return Ok(()),
        (1, 1) => "1 argument".to_owned(),
        (least, ANY) => format!("{least} or more arguments"),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Err(ErrorCode::NumberOfArgumentsDoesntMatch.because(format!("{name} takes {wanted}, not {given}")))
}
