//! Computing an expression over a block, a column at a time.

use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::{Body, Expr, ExprKind};
use crate::block::Block;
use crate::column::Column;
use crate::error::{At, Result};
use crate::types::DataType;

impl Expr {
    /// A value for each row of the block.
    pub fn evaluate(&self, block: &Block) -> Result<Column> {
        if block.rows == 0 {
            return Ok(Column::defaults(&self.data_type, 0));
        }
        self.evaluate_compact(block)?.broadcast(block.rows)
    }

    /// A value for each of the `wanted` rows. The others are not computed, so they cannot fail.
    pub fn evaluate_where(&self, block: &Block, wanted: &BooleanBuffer) -> Result<Column> {
        let columns = self.columns();
        self.evaluate(&block.only(|id| columns.contains(&id)).filter(wanted)?)
    }

    /// The same as `evaluate`, but a result that is the same for every row may come as one row.
    fn evaluate_compact(&self, block: &Block) -> Result<Column> {
        let call = match &*self.kind {
            ExprKind::Column(id) => return Ok(block.column(*id).retyped(&self.data_type)),
            ExprKind::Constant(value) => return Ok(value.clone()),
            ExprKind::Lambda(_, body) => return body.evaluate_compact(block),
            ExprKind::Call(call) => call,
        };
        let arguments = || -> Result<(Vec<Column>, usize)> {
            let columns = call.arguments.iter().map(|each| each.evaluate_compact(block)).collect::<Result<Vec<_>>>()?;
            let rows = columns.iter().map(Column::len).max().unwrap_or(1);
            Ok((columns, rows))
        };
        let result = match &call.body {
            Body::Lazy(kernel) => kernel(&call.arguments, block),
            Body::NullAware(kernel) => arguments().and_then(|(columns, rows)| kernel(&columns, rows)),
            Body::Volatile(kernel) => arguments().and_then(|(columns, _)| kernel(&columns, block.rows)),
            Body::Member(set) => arguments().and_then(|(columns, rows)| {
                skip_nulls(&|columns, _| set.test(&columns[0]), &columns, rows, &self.data_type)
            }),
            Body::Strict(kernel) => {
                arguments().and_then(|(columns, rows)| skip_nulls(&**kernel, &columns, rows, &self.data_type))
            }
        };
        Ok(result.at(call.span)?.retyped(&self.data_type).with_fillers(None))
    }
}

fn skip_nulls(
    kernel: &dyn Fn(&[Column], usize) -> Result<Column>,
    arguments: &[Column],
    rows: usize,
    result_type: &DataType,
) -> Result<Column> {
    let with_nulls = || arguments.iter().filter(|column| column.nulls().is_some());
    if with_nulls().any(|column| column.nulls().is_some_and(|nulls| nulls.null_count() == nulls.len())) {
        return Ok(Column::defaults(result_type, rows));
    }
    let plain = arguments.iter().map(|column| column.retyped(column.data_type.plain()));
    let Some(nulls) = with_nulls().fold(None, |all, column| NullBuffer::union(all.as_ref(), column.nulls())) else {
        return kernel(&plain.collect::<Vec<_>>(), rows);
    };
    let present = nulls.inner();
    if nulls.null_count() == rows {
        return Ok(Column::defaults(result_type, rows));
    }
    let kept = plain.map(|column| if column.len() == rows { column.filter(present) } else { Ok(column) });
    kernel(&kept.collect::<Result<Vec<_>>>()?, rows - nulls.null_count())?.retyped(result_type).unfilter(present)
}
