//! ARRAY JOIN.

use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_trace::Owner;

use crate::block::Block;
use crate::column::{Column, span_of};
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::exec::{Blocks, Emitter};
use crate::plan::steps::ArrayJoin;

/// Elements repeat their row, and a constant array is repeated for each row. This bounds a block of either.
const MAX_BLOCK_BYTES: u64 = 64 << 20;

pub(crate) async fn array_join(
    mut input: Blocks<'_>,
    step: &ArrayJoin,
    context: &Rc<Context>,
    out: Emitter,
) -> Result<()> {
    let mut memory = context.ledger.open(Owner::Buffers);
    while let Some(block) = input.try_next().await? {
        let constants = step.arrays.iter().filter(|(_, array)| array.columns().is_empty());
        let constant_bytes =
            constants.map(|(_, array)| Ok(array.evaluate(&block.slice(0..1))?.data_bytes(context.profile)));
        for block in block.chunks(rows_that_fit(constant_bytes.sum::<Result<_>>()?)) {
            let (offsets, elements) = elements(&block, step)?;
            let kept = block.only(|id| !step.dropped.contains(&id));
            let output_rows =
                rows_that_fit(kept.data_bytes(context.profile) / kept.rows as u64).min(context.settings.block_rows());
            let filler = offsets[block.rows] as usize;
            let mut pairs = (0..block.rows).flat_map(|row| {
                let own = span_of(&offsets, row);
                let own = if own.is_empty() && step.is_left { filler..filler + 1 } else { own };
                own.map(move |element| (row as u32, element as u32))
            });
            loop {
                let (rows, picked): (Vec<_>, Vec<_>) = pairs.by_ref().take(output_rows).unzip();
                if rows.is_empty() {
                    break;
                }
                let mut joined = kept.take(&rows.into())?;
                joined.columns.extend(elements.take(&picked.into())?.columns);
                memory.set(joined.data_bytes(context.profile))?;
                context.pause().await;
                out.emit(joined).await;
            }
        }
    }
    Ok(())
}

fn rows_that_fit(row_bytes: u64) -> usize {
    (MAX_BLOCK_BYTES / row_bytes.max(1)).max(1) as usize
}

/// Where each row's elements are, and the elements of all the arrays. For a LEFT join, a row of defaults follows them.
fn elements(block: &Block, step: &ArrayJoin) -> Result<(Vec<i32>, Block)> {
    let (mut shared, mut columns) = (Vec::new(), Vec::new());
    for (id, array) in &step.arrays {
        let (offsets, mut elements) = array.evaluate(block)?.elements();
        if !shared.is_empty() && shared[..] != offsets[..] {
            let message = "The arrays of one ARRAY JOIN must have the same length in each row";
            return Err(ErrorCode::SizesOfArraysDontMatch.because(message).at(step.span));
        }
        if step.is_left {
            elements = Column::concat(&[&elements, &Column::defaults(&elements.data_type, 1)])?;
        }
        shared = offsets.to_vec();
        columns.push((*id, elements));
    }
    Ok((shared, Block::new(columns[0].1.len(), columns)))
}
