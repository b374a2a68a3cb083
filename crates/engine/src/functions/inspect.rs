//! Functions for looking at a query itself: its types, its sizes and its speed.

use std::rc::Rc;

use super::array::Arrays;
use super::kernel::row_of;
use super::{ANY, Arguments, Function, null_aware};
use crate::column::Column;
use crate::error::Result;
use crate::expr::{Body, Call, Expr};
use crate::types::{DataType, Layout};

pub(super) const FUNCTIONS: &[Function] = &[
    null_aware(&["toTypeName"], 1..=1, |args| Ok(Expr::constant(Column::of_string(args[0].data_type.to_string())))),
    null_aware(&["byteSize"], 1..=ANY, |args| {
        args.returns(DataType::UINT64, |columns, rows| {
            Ok(Column::narrowed(DataType::UINT64, total_bytes(columns, rows)))
        })
    }),
    null_aware(&["materialize"], 1..=1, materialize),
    null_aware(&["identity"], 1..=1, |args| Ok(args[0].clone())),
    null_aware(&["ignore"], 0..=ANY, |args| {
        args.returns(DataType::UINT8, |_, rows| Ok(Column::defaults(&DataType::UINT8, rows)))
    }),
];

/// ClickHouse's offset for each string and array.
const OFFSET_BYTES: u64 = 8;

fn total_bytes(columns: &[Column], rows: usize) -> Vec<u64> {
    let each: Vec<_> = columns.iter().map(bytes_of).collect();
    (0..rows).map(|row| each.iter().map(|bytes| bytes[row_of(bytes.len(), row)]).sum()).collect()
}

fn bytes_of(column: &Column) -> Vec<u64> {
    let flag = u64::from(column.data_type.is_nullable());
    match column.data_type.layout() {
        _ if let Some(width) = column.data_type.fixed_width() => vec![flag + width as u64; column.len()],
        Layout::List(_) => {
            let arrays = Arrays::of(column);
            let inner = bytes_of(&arrays.elements);
            (0..column.len()).map(|row| OFFSET_BYTES + inner[arrays.span(row)].iter().sum::<u64>()).collect()
        }
        Layout::Struct(_) => total_bytes(&column.fields(), column.len()),
        _ => column.strings().offsets().lengths().map(|length| flag + OFFSET_BYTES + length as u64).collect(),
    }
}

fn materialize(args: Arguments) -> Result<Expr> {
    let body = Body::NullAware(Rc::new(|columns, _| Ok(columns[0].clone())));
    let data_type = args[0].data_type.clone();
    Expr::call(data_type, Call { name: args.name.into(), arguments: args.exprs, body, deferred: true, span: args.span })
}
