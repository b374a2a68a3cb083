//! Functions of dates and times. Every time zone is UTC, so naming one changes only the name of the result's type.

mod arithmetic;
mod difference;
mod epoch;
mod format;
mod parts;
mod rounding;

pub(super) use self::arithmetic::{is_calendar_operand, operate};
use super::kernel::reader;
use super::{Arguments, Function};
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{DataType, Moment, Temporal, Unit};

pub(super) const PARTS: &[&[Function]] = &[parts::FUNCTIONS];
pub(super) const ROUNDING: &[&[Function]] = &[rounding::FUNCTIONS];
pub(super) const ARITHMETIC: &[&[Function]] = &[arithmetic::FUNCTIONS, difference::FUNCTIONS];
pub(super) const CONVERSION: &[&[Function]] = &[epoch::FUNCTIONS, format::FUNCTIONS];

/// A date or time argument as a function from row to value.
fn moments(column: &Column) -> impl Fn(usize) -> Moment {
    let (temporal, ticks) = (column.data_type.temporal().expect("checked when bound"), reader(column));
    move |row| Moment::from_ticks(ticks(row), temporal)
}

impl Arguments {
    fn temporal(&self, index: usize) -> Result<Temporal> {
        self.plain(index).temporal().ok_or_else(|| self.illegal())
    }

    /// A date will not do.
    fn time(&self, index: usize) -> Result<Temporal> {
        self.plain(index).temporal().filter(|temporal| !temporal.is_date()).ok_or_else(|| self.illegal())
    }

    /// Whether a time zone is named at `index`.
    pub(super) fn zone(&self, index: usize) -> Result<bool> {
        if index >= self.len() {
            return Ok(false);
        }
        Temporal::time(None, Some(self.constant_text(index, "The time zone")?.as_bytes())).map(|_| true)
    }

    fn unit(&self, index: usize, named: fn(&str) -> Option<Unit>) -> Result<Unit> {
        let name = self.constant_text(index, "The unit")?;
        named(&name).ok_or_else(|| {
            ErrorCode::BadArguments
                .because(format!("{} takes a unit such as 'day' or 'month', not '{name}'", self.name))
        })
    }

    /// For a function of the one date or time at `index`, whose result is held as an integer.
    fn returns_of_moment(self, index: usize, result: DataType, of: Box<dyn Fn(Moment) -> i64>) -> Result<Expr> {
        self.returns(result.clone(), move |columns, rows| {
            Ok(Column::narrowed(result.clone(), (0..rows).map(moments(&columns[index])).map(&of).collect()))
        })
    }
}
