//! Groups and rows that wait for the merge, in memory or in a file, sorted by the part that their keys belong to.

use std::collections::VecDeque;

use joinscope_kernels::{hashing, select};
use joinscope_trace::groups::Source;
use joinscope_trace::{Owner, RowSet};

use super::GroupBy;
use crate::block::Block;
use crate::error::Result;
use crate::ledger::Reservation;
use crate::observer::row_set;
use crate::spill::SpillFile;

/// A block in the order of its parts.
pub(super) struct Sorted {
    block: Block,
    /// Where each part starts, and where the last one ends.
    starts: Vec<u32>,
}

impl Sorted {
    /// Rows of one part keep their order.
    pub fn new(job: &GroupBy, block: &Block, hashes: &[u32]) -> Result<Self> {
        let (order, starts) = select::rows_by_bin(&hashing::shares(hashes, job.parts), job.parts);
        Ok(Self { block: block.take(&order.into())?, starts })
    }

    fn gather(all: &[Self], part: usize) -> Result<Option<Block>> {
        let ranges = all.iter().map(|each| (each, each.starts[part] as usize..each.starts[part + 1] as usize));
        let slices: Vec<_> =
            ranges.filter(|(_, rows)| !rows.is_empty()).map(|(each, rows)| each.block.slice(rows)).collect();
        (!slices.is_empty()).then(|| Block::concat(&slices)).transpose()
    }
}

pub(super) struct Batch {
    pub source: Source,
    /// Whether it holds a table's groups, and not rows that were set aside.
    pub are_groups: bool,
    store: Store,
}

enum Store {
    Memory(Vec<Sorted>),
    /// With the part of each of its blocks, and what reading it takes.
    Disk {
        file: SpillFile,
        parts: VecDeque<usize>,
        bytes: u64,
        buffers: Reservation,
    },
}

/// In the order that their rows came, as far as those of one lane go.
#[derive(Default)]
pub(super) struct Batches {
    pub all: Vec<Batch>,
    pub files: u32,
}

impl Batches {
    pub fn keep(&mut self, source: Source, sorted: Vec<Sorted>) {
        self.all.push(Batch {
            source,
            are_groups: matches!(source, Source::Table { .. }),
            store: Store::Memory(sorted),
        });
    }

    /// Returns what went into the new file, and its bytes.
    pub async fn write(&mut self, job: &GroupBy<'_>, sorted: &[Sorted], are_groups: bool) -> Result<(RowSet, u64)> {
        let mut file = SpillFile::create(job.context).await?;
        let (mut parts, mut rows, mut bytes) = (VecDeque::new(), RowSet::default(), 0);
        for part in 0..job.parts {
            if let Some(block) = Sorted::gather(sorted, part)? {
                bytes += file.write(&block)?;
                rows.append(row_set(&block));
                parts.push_back(part);
            }
        }
        file.finish_writing();
        job.story.count(|stats| stats.spilled_bytes += bytes);
        let store = Store::Disk { file, parts, bytes, buffers: job.context.ledger.open(Owner::Buffers) };
        self.all.push(Batch { source: Source::File(self.files), are_groups, store });
        self.files += 1;
        Ok((rows, bytes))
    }
}

impl Batch {
    /// Parts are taken in rising order. It also gives the bytes that were read from disk.
    pub fn take(&mut self, job: &GroupBy, part: usize) -> Result<Option<(Block, u64)>> {
        match &mut self.store {
            Store::Memory(sorted) => Ok(Sorted::gather(sorted, part)?.map(|block| (block, 0))),
            Store::Disk { file, parts, bytes, buffers } => {
                // All files are open at once. A buffer holds what is being read, which is about one part.
                buffers.set(job.context.settings.file_buffer_bytes().min(2 * *bytes / job.parts as u64))?;
                if parts.pop_front_if(|next| *next == part).is_some() { file.read() } else { Ok(None) }
            }
        }
    }
}
