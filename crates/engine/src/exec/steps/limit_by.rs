//! LIMIT BY: a count of the rows seen for each key.

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use arrow_buffer::BooleanBuffer;
use futures::TryStreamExt;
use hashbrown::{DefaultHashBuilder, HashTable};
use joinscope_trace::Owner;

use crate::column::row_keys;
use crate::context::Context;
use crate::error::Result;
use crate::exec::{Blocks, Emitter};
use crate::plan::steps::LimitBy;

/// ClickHouse's cell: a 128-bit hash of the key, and a count.
const CELL_BYTES: u64 = 24;

pub(crate) async fn limit_by(mut input: Blocks<'_>, step: &LimitBy, context: &Rc<Context>, out: Emitter) -> Result<()> {
    let kept = step.offset..step.offset.saturating_add(step.count);
    let (mut counts, mut memory) = (Counts::default(), context.ledger.open(Owner::Other));
    while let Some(block) = input.try_next().await? {
        let keys = step.keys.iter().map(|key| key.evaluate(&block)).collect::<Result<Vec<_>>>()?;
        let keys = row_keys(&keys.iter().collect::<Vec<_>>())?;
        let keys = keys.strings();
        let keep = BooleanBuffer::collect_bool(block.rows, |row| kept.contains(&counts.count(keys.value(row))));
        memory.set(counts.table.capacity() as u64 * CELL_BYTES + counts.keys.len() as u64)?;
        out.emit(block.filter(&keep)?).await;
    }
    Ok(())
}

#[derive(Default)]
struct Counts {
    /// Where each key is in `keys`, and its count.
    table: HashTable<(Range<usize>, u64)>,
    keys: Vec<u8>,
    hasher: DefaultHashBuilder,
}

impl Counts {
    /// How often the key came before.
    fn count(&mut self, key: &[u8]) -> u64 {
        let Self { table, keys, hasher } = self;
        let entry = table.entry(
            hasher.hash_one(key),
            |(at, _)| keys[at.clone()] == *key,
            |(at, _)| hasher.hash_one(&keys[at.clone()]),
        );
        let mut entry = entry.or_insert_with(|| {
            keys.extend_from_slice(key);
            (keys.len() - key.len()..keys.len(), 0)
        });
        entry.get_mut().1 += 1;
        entry.get().1 - 1
    }
}
