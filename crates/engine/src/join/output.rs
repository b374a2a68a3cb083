//! A join's blocks on their way out.

use joinscope_trace::Owner;

use super::Join;
use crate::block::Block;
use crate::error::Result;
use crate::exec::Emitter;
use crate::ledger::Reservation;

/// However `max_joined_block_size_rows` is set, a run must come up for air.
const MAX_OUTPUT_ROWS: u64 = 1 << 20;

pub(super) struct Output<'a> {
    join: &'a Join<'a>,
    emitter: Emitter,
    in_flight: Reservation,
}

impl<'a> Output<'a> {
    pub fn new(join: &'a Join<'a>, emitter: Emitter) -> Self {
        Self { join, emitter, in_flight: join.context.ledger.open(Owner::Buffers) }
    }

    /// A block is sent once it has this many rows. One left row's matches are never split, so it may have more.
    pub fn block_rows(&self) -> usize {
        match self.join.plan.settings.max_joined_block_size_rows {
            0 => MAX_OUTPUT_ROWS as usize,
            rows => rows.min(MAX_OUTPUT_ROWS) as usize,
        }
    }

    /// Returns the number of rows sent.
    pub async fn send(&mut self, block: Block) -> Result<u64> {
        let (context, rows) = (self.join.context, block.rows as u64);
        self.in_flight.set(block.data_bytes(context.profile))?;
        self.join.observer.count(|stats| stats.output_rows += rows);
        self.emitter.emit(block).await;
        context.pause().await;
        Ok(rows)
    }
}
