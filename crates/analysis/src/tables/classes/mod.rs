//! Finds values that pass a column's filters, and values that do not. Candidates are made from the filters' constants
//! and tried in the engine, so a filter may use any function.

mod candidates;
mod ordered;

pub(super) use self::ordered::Axis;
use super::kind::Kind;
use super::probe::Probe;
use super::schema::Column;
use super::usage::{COLUMN, Condition};

/// Stands for a random whole number in the SQL of a value.
pub(super) const RANDOM: &str = "\u{e002}";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    /// Those that the column would have with no filter.
    Ordinary,
    Null,
    /// As SQL.
    List(Vec<String>),
    /// SQL that has [`RANDOM`].
    Pattern(String),
    /// So many consecutive positions on the column's [`Axis`].
    Range {
        first: i128,
        count: i128,
    },
}

/// Values that all pass the same filters.
#[derive(Clone, Debug)]
pub(super) struct Class {
    /// A bit for each of those filters.
    pub passes: u32,
    pub values: Values,
}

pub(super) struct Sorter<'a> {
    pub probe: &'a Probe,
    pub column: &'a Column,
    pub conditions: &'a [Condition],
}

impl Sorter<'_> {
    /// SQL for the bits of the filters that `_value` passes.
    fn bits(&self) -> String {
        let bit = |(condition, place): (&Condition, u32)| {
            format!("if({}, {}, 0)", condition.sql.replace(COLUMN, "_value"), 1u32 << place)
        };
        self.conditions.iter().zip(0..).map(bit).collect::<Vec<_>>().join(" + ")
    }

    fn select(&self, items: &str, value: &str, source: &str) -> Option<String> {
        let data_type = &self.column.data_type;
        self.probe
            .rows(&format!("SELECT {items} FROM (SELECT n, CAST({value} AS {data_type}) AS _value FROM ({source}))"))
    }

    /// The bits of `value`, if they are the same whatever [`RANDOM`] is.
    pub fn passed_by(&self, value: &str) -> Option<u32> {
        let rows = if value.contains(RANDOM) { 256 } else { 1 };
        let source = format!("SELECT intHash64(number) AS n FROM numbers({rows})");
        self.select(&format!("DISTINCT {}", self.bits()), &value.replace(RANDOM, "n"), &source)?.trim().parse().ok()
    }

    /// One class for each combination of filters that some value passes. A range is cut to `width` positions.
    pub fn classes(&self, ordinary: &str, width: i128) -> Vec<Class> {
        let mut classes = Vec::new();
        if self.column.is_nullable {
            classes.extend(self.passed_by("NULL").map(|passes| Class { passes, values: Values::Null }));
        }
        if let Some(axis) = Axis::of(self) {
            classes.extend(self.ordered_classes(&axis, width));
            return classes;
        }
        let is_open = !matches!(self.column.kind, Kind::Choice(_));
        let first = is_open.then(|| (ordinary.to_owned(), Values::Ordinary));
        for (sql, values) in first.into_iter().chain(candidates::of(self, ordinary)) {
            let Some(passes) = self.passed_by(&sql) else { continue };
            match (classes.iter_mut().find(|class| class.passes == passes), values) {
                (None, values) => classes.push(Class { passes, values }),
                (Some(Class { values: Values::List(known), .. }), Values::List(more)) => {
                    known.extend(more.into_iter().filter(|value| !known.contains(value)).collect::<Vec<_>>());
                }
                _ => {}
            }
        }
        classes
    }
}

/// One of `values`.
pub(super) fn pick(values: &[String], index: &str) -> String {
    match values {
        [only] => only.clone(),
        _ => format!("[{}][{index} % {} + 1]", values.join(", "), values.len()),
    }
}
