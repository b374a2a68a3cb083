//! Reading a table. Block sizes follow ClickHouse's, since a join tests its limits once a block.

use std::ops::Range;
use std::rc::Rc;

use arrow_buffer::BooleanBuffer;
use joinscope_trace::Owner;

use super::Emitter;
use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::context::Context;
use crate::error::Result;
use crate::plan::{Granules, Scan, Selection};
use crate::settings::Settings;
use crate::storage::Part;

pub(super) async fn run(scan: &Scan, parts: &[Part], context: &Rc<Context>, out: Emitter) -> Result<()> {
    let mut in_flight = context.ledger.open(Owner::Buffers);
    let indexes = scan.indexes(&scan.filter)?;
    for part in parts {
        let selection: Selection = indexes.select(part)?;
        let reader = PartReader { scan, part, granules: selection.granules, context };
        for rows in selection.runs().flat_map(|run| reader.blocks(run)) {
            context.pause().await;
            let block = reader.read(rows)?;
            in_flight.set(block.data_bytes(context.profile))?;
            out.emit(block).await;
        }
    }
    if scan.is_only_counted {
        context.count_read(1, 16);
    }
    Ok(())
}

struct PartReader<'a> {
    scan: &'a Scan,
    part: &'a Part,
    granules: Granules,
    context: &'a Context,
}

impl PartReader<'_> {
    fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut start = rows.start;
        std::iter::from_fn(move || {
            let block = start..self.block_end(start, &self.context.settings).min(rows.end);
            start = block.end;
            (!block.is_empty()).then_some(block)
        })
    }

    fn block_end(&self, start: usize, settings: &Settings) -> usize {
        let (most, part, granule_rows) = (settings.block_rows(), self.part, self.scan.table.granule_rows);
        if settings.joinscope_block_rows > 0 {
            return start + most;
        }
        if part.is_compact() {
            return start.saturating_add(most.next_multiple_of(granule_rows));
        }
        let bytes_read: u64 = self.scan.columns.iter().map(|&(_, position)| part.column_bytes[position]).sum();
        let preferred_rows = match settings.preferred_block_size_bytes {
            0 => part.rows,
            bytes => (bytes as f64 * part.rows as f64 / bytes_read as f64).min(part.rows as f64) as usize,
        };
        let end = start.saturating_add(preferred_rows.max(granule_rows));
        (if end < part.rows { end - end % granule_rows } else { end }).min(start + most)
    }

    /// The `rows` that pass PREWHERE.
    fn read(&self, rows: Range<usize>) -> Result<Block> {
        let columns =
            self.scan.columns.iter().map(|&(id, position)| (id, self.part.columns[position].slice(rows.clone())));
        let block = Block::new(rows.len(), columns.collect());
        let (mut unread, mut bytes) = (block.columns.clone(), 0);
        let mut passing: Option<BooleanBuffer> = None;
        for condition in &self.scan.prewhere {
            let needed = condition.columns();
            let columns: Vec<_> = unread.extract_if(.., |(id, _)| needed.contains(id)).collect();
            bytes += self.bytes_to_read(&columns, rows.start, passing.as_ref());
            passing = Some(match passing {
                Some(passing) => condition.evaluate_where(&block, &passing)?.unfilter(&passing)?.truths(),
                None => condition.evaluate(&block)?.truths(),
            });
        }
        bytes += self.bytes_to_read(&unread, rows.start, passing.as_ref());
        if !self.scan.is_only_counted {
            self.context
                .count_read(rows.len(), if block.columns.is_empty() { self.smallest_column(rows) } else { bytes });
        }
        let block = block.only(|id| !self.scan.dropped.contains(&id));
        passing.map_or(Ok(block.clone()), |passing| block.filter(&passing))
    }

    /// A read can only start where a granule does. In a wide part it can stop after the last row that is wanted.
    fn bytes_to_read(&self, columns: &[(ColumnId, Column)], first_row: usize, wanted: Option<&BooleanBuffer>) -> u64 {
        let all_bytes: u64 = columns.iter().map(|(_, column)| column.data_bytes(self.context.profile)).sum();
        let Some(wanted) = wanted.filter(|_| all_bytes > 0) else { return all_bytes };
        let (mut start, mut rows_read) = (0, 0);
        while start < wanted.len() {
            let granule = self.granules.holding(first_row + start);
            let rows = (self.granules.rows(granule..granule + 1).end - first_row).min(wanted.len()) - start;
            let up_to_last = rows_up_to_last(&wanted.slice(start, rows));
            rows_read += if !self.part.is_compact() || up_to_last == 0 { up_to_last } else { rows };
            start += rows;
        }
        let share_read = rows_read as f64 / wanted.len() as f64;
        if 1.0 - share_read > self.context.profile.min_share_to_skip {
            (all_bytes as f64 * share_read) as u64
        } else {
            all_bytes
        }
    }

    /// A query that needs no column still reads one, to learn how many rows there are.
    fn smallest_column(&self, rows: Range<usize>) -> u64 {
        self.part.column_bytes.iter().min().map_or(0, |bytes| bytes * rows.len() as u64 / self.part.rows as u64)
    }
}

fn rows_up_to_last(wanted: &BooleanBuffer) -> usize {
    let words = wanted.bit_chunks().iter_padded().enumerate().filter(|(_, word)| *word != 0);
    words.last().map_or(0, |(index, word)| 64 * (index + 1) - word.leading_zeros() as usize)
}
