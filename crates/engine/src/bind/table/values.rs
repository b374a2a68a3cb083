//! The rows of an INSERT ... VALUES.

use arrow_buffer::BooleanBuffer;
use joinscope_sql::{Span, ast};

use crate::bind::Binder;
use crate::bind::expr::Names;
use crate::bind::scope::Scope;
use crate::block::Block;
use crate::column::Column;
use crate::error::{At, ErrorCode, Result};
use crate::plan::NamedColumn;
use crate::storage::Given;
use crate::types::{DataType, power_of_ten};

impl<'a> Binder<'a> {
    /// One column for each of `targets`.
    pub fn values(mut self, rows: &'a [(Vec<Option<ast::Expr>>, Span)], targets: &[NamedColumn]) -> Result<Vec<Given>> {
        if let Some((row, span)) = rows.iter().find(|(row, _)| row.len() != targets.len()) {
            let message = format!("This row has {} values for {} columns", row.len(), targets.len());
            return Err(ErrorCode::SyntaxError.because(message).at(*span));
        }
        let mut given = Vec::new();
        for (place, NamedColumn { id, data_type, .. }) in targets.iter().enumerate() {
            let (mut cells, mut omitted) = (vec![Column::defaults(data_type, 0)], Vec::new());
            for value in rows.iter().map(|(row, _)| &row[place]) {
                let cell = value.as_ref().map(|value| self.written_cell(value, data_type).at(value.span));
                let cell = cell.transpose()?.flatten();
                omitted.push(cell.is_none());
                cells.push(cell.unwrap_or_else(|| Column::defaults(data_type, 1)));
            }
            let values = Column::concat(&cells.iter().collect::<Vec<_>>())?;
            given.push(Given {
                id: *id,
                values,
                omitted: omitted.contains(&true).then(|| BooleanBuffer::from(omitted)),
            });
        }
        Ok(given)
    }

    pub(in crate::bind) fn cell(&mut self, value: &'a ast::Expr, to: &DataType) -> Result<Column> {
        Ok(self.written_cell(value, to)?.unwrap_or_else(|| Column::defaults(to, 1)))
    }

    /// `None` for a NULL that `to` cannot hold. Unlike CAST, VALUES turns no bad text into NULL, and holds a Decimal to
    /// its declared digits.
    fn written_cell(&mut self, value: &'a ast::Expr, to: &DataType) -> Result<Option<Column>> {
        let bound = self.expr_for(value, to, &mut Names::new(Scope::default(), &[], [])?)?;
        let written = match bound.is_volatile() && !bound.is_deferred() && bound.columns().is_empty() {
            true => bound.evaluate(&Block::new(1, Vec::new()))?,
            false => bound.constant_value("A value")?,
        };
        if written.is_null(0) {
            return Ok(to.is_nullable().then(|| Column::defaults(to, 1)));
        }
        let cell = written.cast(to.plain())?.retyped(to);
        match to.decimal() {
            Some(decimal) if cell.widened::<i128>()[0].unsigned_abs() >= power_of_ten(decimal.precision) as u128 => {
                Err(ErrorCode::ArgumentOutOfBound.because(format!("This has too many digits for {}", to.plain())))
            }
            _ => Ok(Some(cell)),
        }
    }
}
