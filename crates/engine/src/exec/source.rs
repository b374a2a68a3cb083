//! Rows that come from no table.

use std::rc::Rc;

use joinscope_trace::Owner;

use super::{Blocks, produce};
use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::context::Context;

use crate::types::DataType;

pub(super) fn numbers(id: ColumnId, first: u64, count: u64, context: &Rc<Context>) -> Blocks<'_> {
    let block_rows = context.settings.block_rows();
    let blocks = (0..count).step_by(block_rows).map(move |start| {
        let values: Vec<_> =
            (start..count.min(start.saturating_add(block_rows as u64))).map(|row| first.wrapping_add(row)).collect();
        Block::new(values.len(), vec![(id, Column::of_numbers(DataType::UINT64, values))])
    });
    read(blocks, context)
}

pub(super) fn one_row(context: &Rc<Context>) -> Blocks<'_> {
    read([Block::new(1, Vec::new())].into_iter(), context)
}

/// Counts each block as read, and as held until the next one is wanted.
fn read<'a>(blocks: impl Iterator<Item = Block> + 'a, context: &'a Rc<Context>) -> Blocks<'a> {
    produce(|out| async move {
        let mut in_flight = context.ledger.open(Owner::Buffers);
        for block in blocks {
            context.pause().await;
            in_flight.set(block.data_bytes(context.profile))?;
            context.count_read(block.rows, in_flight.bytes());
            out.emit(block).await;
        }
        Ok(())
    })
}
