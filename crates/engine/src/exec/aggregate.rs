//! GROUP BY and DISTINCT, in one table in memory.

use std::rc::Rc;

use futures::TryStreamExt;
use hashbrown::HashMap;
use joinscope_trace::Owner;

use super::{Blocks, Emitter};
use crate::block::{Block, ColumnId};
use crate::column::{Column, row_keys};
use crate::context::Context;
use crate::error::Result;
use crate::expr::Expr;
use crate::plan::Aggregation;
use crate::types::{DataType, Number};

/// A 16-byte cell in a table that is about a third full on average.
const TABLE_BYTES_PER_GROUP: u64 = 48;

pub(super) async fn run(
    mut input: Blocks<'_>,
    Aggregation { keys, aggregates, .. }: &Aggregation,
    context: &Rc<Context>,
    out: Emitter,
) -> Result<()> {
    let mut groups = Groups::default();
    let mut running: Vec<_> = aggregates.iter().map(|(_, aggregate)| aggregate.start()).collect();
    let mut memory = context.ledger.open(Owner::Other);
    // With no keys there is one group, even for no rows.
    let count = |groups: &Groups| if keys.is_empty() { 1 } else { groups.numbers.len() };
    while let Some(block) = input.try_next().await? {
        let numbers = if keys.is_empty() { vec![0; block.rows] } else { groups.assign(&block, keys)? };
        let numbers = Column::of_numbers(DataType::Number(Number::UInt32), numbers);
        running.iter_mut().try_for_each(|aggregate| aggregate.update(&block, &numbers, count(&groups)))?;
        let states: u64 = running.iter().map(|aggregate| aggregate.state_bytes(count(&groups))).sum();
        memory.set(states + groups.key_bytes + TABLE_BYTES_PER_GROUP * groups.numbers.len() as u64)?;
    }
    let rows = count(&groups);
    if rows == 0 {
        return Ok(());
    }
    let mut columns = if keys.is_empty() { Vec::new() } else { Block::concat(&groups.keys)?.columns };
    for ((id, _), aggregate) in aggregates.iter().zip(running) {
        columns.push((*id, aggregate.finish(rows)?));
    }
    for block in Block::new(rows, columns).chunks(context.settings.block_rows()) {
        context.pause().await;
        out.emit(block).await;
    }
    Ok(())
}

#[derive(Default)]
struct Groups {
    numbers: HashMap<Vec<u8>, u32>,
    /// Each group's key, in the order of their numbers.
    keys: Vec<Block>,
    /// For keys too long to sit in a cell.
    key_bytes: u64,
}

impl Groups {
    /// Each row's group number. New keys get the next ones.
    fn assign(&mut self, block: &Block, keys: &[(ColumnId, Expr)]) -> Result<Vec<u32>> {
        let columns = keys.iter().map(|(id, key)| Ok((*id, key.evaluate(block)?))).collect::<Result<Vec<_>>>()?;
        let encoded = row_keys(&columns.iter().map(|(_, column)| column).collect::<Vec<_>>())?;
        let encoded = encoded.strings();
        let mut first_rows = Vec::new();
        let numbers = (0..block.rows).map(|row| {
            let (key, next) = (encoded.value(row), self.numbers.len() as u32);
            *self.numbers.entry_ref(key).or_insert_with(|| {
                first_rows.push(row as u32);
                self.key_bytes += if key.len() > 8 { key.len() as u64 } else { 0 };
                next
            })
        });
        let numbers = numbers.collect();
        if !first_rows.is_empty() {
            self.keys.push(Block::new(block.rows, columns).take(&first_rows.into())?);
        }
        Ok(numbers)
    }
}
