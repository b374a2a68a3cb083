//! Reading a table. Block sizes follow ClickHouse's, since a join tests its limits once a block.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use arrow_buffer::BooleanBuffer;
use joinscope_trace::Owner;

use super::Emitter;
use super::scan_log::ScanLog;
use crate::block::{Block, ColumnId};

use crate::context::Context;
use crate::error::Result;
use crate::ledger::Reservation;
use crate::plan::{Granules, Scan};
use crate::settings::Settings;
use crate::storage::Part;

pub(super) async fn run(scan: &Scan, parts: &[Part], context: &Rc<Context>, out: Emitter) -> Result<()> {
    let mut in_flight = context.ledger.open(Owner::Buffers);
    let indexes = scan.indexes(&scan.filter)?;
    let meter = context.ledger.meter().unwrap_or_default();
    // A merge reads the parts of one scan side by side.
    let log = meter.scan.get_or_init(|| RefCell::new(ScanLog::new(scan, indexes.names())));
    let first = parts.first().and_then(|first| scan.table.parts.element_offset(first)).unwrap_or(0);
    for (part, place) in parts.iter().zip(first..) {
        let selection = indexes.select(part)?;
        log.borrow_mut().note_selection(place, &selection);
        let reader = PartReader { scan, part, place, granules: selection.granules, log, context };
        for rows in selection.runs().flat_map(|run| reader.blocks(run)) {
            context.pause().await;
            let block = reader.read(rows, &mut in_flight)?;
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
    /// Among the table's parts.
    place: usize,
    granules: Granules,
    log: &'a RefCell<ScanLog>,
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

    /// The `rows` that pass PREWHERE. All that was read for them is held until the next block is wanted.
    fn read(&self, rows: Range<usize>, in_flight: &mut Reservation) -> Result<Block> {
        let columns =
            self.scan.columns.iter().map(|&(id, position)| (id, self.part.columns[position].slice(rows.clone())));
        let block = Block::new(rows.len(), columns.collect());
        let (mut unread, mut bytes) = (self.scan.columns.clone(), 0);
        let mut passing: Option<BooleanBuffer> = None;
        for condition in &self.scan.prewhere {
            let needed = condition.columns();
            let columns: Vec<_> = unread.extract_if(.., |(id, _)| needed.contains(id)).collect();
            bytes += self.count_columns(&columns, &block, &rows, passing.as_ref());
            passing = Some(match passing {
                Some(passing) => condition.evaluate_where(&block, &passing)?.unfilter(&passing)?.truths(),
                None => condition.evaluate(&block)?.truths(),
            });
        }
        bytes += self.count_columns(&unread, &block, &rows, passing.as_ref());
        in_flight.set(bytes)?;
        if !self.scan.is_only_counted {
            self.log.borrow_mut().note_visit(self.place, self.granules_of(&rows));
            self.context
                .count_read(rows.len(), if block.columns.is_empty() { self.smallest_column(rows) } else { bytes });
        }
        let block = block.only(|id| !self.scan.dropped.contains(&id));
        passing.map_or(Ok(block.clone()), |passing| block.filter(&passing))
    }

    fn granules_of(&self, rows: &Range<usize>) -> Range<usize> {
        self.granules.holding(rows.start)..self.granules.holding(rows.end - 1) + 1
    }

    /// Returns the bytes that must be read of `columns` to get the `wanted` ones of `rows`.
    fn count_columns(
        &self,
        columns: &[(ColumnId, usize)],
        block: &Block,
        rows: &Range<usize>,
        wanted: Option<&BooleanBuffer>,
    ) -> u64 {
        let skipping = wanted.filter(|_| !columns.is_empty()).and_then(|wanted| self.skipping(rows, wanted));
        let reads = skipping.unwrap_or_else(|| {
            self.granules_of(rows).map(|granule| (granule, self.rows_within(granule, rows).len())).collect()
        });
        let rows_read: usize = reads.iter().map(|(_, rows)| rows).sum();
        let shares = || {
            reads
                .iter()
                .map(|&(granule, rows)| (granule, rows as f32 / self.granules.rows(granule..granule + 1).len() as f32))
        };
        let count = |&(id, position): &(ColumnId, usize)| {
            let bytes = block.column(id).data_bytes(self.context.profile) * rows_read as u64 / rows.len() as u64;
            self.log.borrow_mut().note_read(self.place, position, shares(), bytes);
            bytes
        };
        columns.iter().map(count).sum()
    }

    /// The rows to read of each granule to get the `wanted` ones, if that saves enough. A read can only start where a
    /// granule does. In a wide part it can stop after the last row that is wanted.
    fn skipping(&self, rows: &Range<usize>, wanted: &BooleanBuffer) -> Option<Vec<(usize, usize)>> {
        let to_read = |granule| {
            let own = self.rows_within(granule, rows);
            let up_to_last = rows_up_to_last(&wanted.slice(own.start - rows.start, own.len()));
            (granule, if self.part.is_compact() && up_to_last > 0 { own.len() } else { up_to_last })
        };
        let reads: Vec<_> = self.granules_of(rows).map(to_read).collect();
        let share_saved = 1.0 - reads.iter().map(|(_, rows)| rows).sum::<usize>() as f64 / rows.len() as f64;
        (share_saved > self.context.profile.min_share_to_skip).then_some(reads)
    }

    fn rows_within(&self, granule: usize, rows: &Range<usize>) -> Range<usize> {
        let own = self.granules.rows(granule..granule + 1);
        own.start.max(rows.start)..own.end.min(rows.end)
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
