//! `generateRandom` and `values`.

use std::rc::Rc;

use joinscope_trace::Owner;

use crate::block::Block;
use crate::context::Context;
use crate::error::{At, Result};
use crate::exec::Emitter;
use crate::expr::random::{self, Lengths, MAX_BLOCK_ITEMS};
use crate::plan::Schema;
use crate::plan::steps::{Generated, Generator};
use crate::settings::Settings;

pub(crate) async fn generate(generator: &Generator, context: &Rc<Context>, out: Emitter) -> Result<()> {
    let Generator { columns, source, span, .. } = generator;
    let mut wanted = generator.rows.unwrap_or(u64::MAX);
    let blocks: Box<dyn Iterator<Item = Result<Block>>> = match source {
        Generated::Values(values) => {
            let all =
                Block::new(values[0].1.len(), values.clone()).only(|id| columns.iter().any(|(read, _)| *read == id));
            Box::new(all.chunks(context.settings.block_rows()).map(Ok).collect::<Vec<_>>().into_iter())
        }
        &Generated::Random { seed, lengths } => {
            let (rows, mut rng) = (
                block_rows(columns, lengths, &context.settings).at(*span)?.min(wanted) as usize,
                random::generator(seed),
            );
            Box::new(std::iter::repeat_with(move || {
                let filled = columns
                    .iter()
                    .map(|(id, data_type)| Ok((*id, random::column(data_type, rows, lengths, &mut rng)?)));
                Ok(Block::new(rows, filled.collect::<Result<_>>()?))
            }))
        }
    };
    let mut in_flight = context.ledger.open(Owner::Buffers);
    for block in blocks {
        context.pause().await;
        let block = block?;
        let block = block.slice(0..wanted.min(block.rows as u64) as usize);
        in_flight.set(block.data_bytes(context.profile))?;
        context.count_read(block.rows, in_flight.bytes());
        wanted -= block.rows as u64;
        out.emit(block).await;
        if wanted == 0 {
            break;
        }
    }
    Ok(())
}

/// As in ClickHouse, wide rows make shorter blocks.
fn block_rows(columns: &Schema, lengths: Lengths, settings: &Settings) -> Result<u64> {
    let (most, preferred_bytes) = (settings.block_rows() as f64, settings.preferred_block_size_bytes as f64);
    let block_bytes = most * columns.iter().map(|(_, data_type)| lengths.value_bytes(data_type)).sum::<u64>() as f64;
    let rows = if preferred_bytes > 0.0 && block_bytes > preferred_bytes {
        most * (preferred_bytes / block_bytes)
    } else {
        most
    };
    let most_row_bytes =
        columns.iter().map(|(_, data_type)| lengths.most_bytes(data_type)).fold(1, u64::saturating_add);
    match MAX_BLOCK_ITEMS / most_row_bytes {
        0 => Err(random::too_long()),
        fitting => Ok((rows as u64).clamp(1, fitting)),
    }
}
