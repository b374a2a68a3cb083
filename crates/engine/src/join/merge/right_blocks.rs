//! `partial_merge`'s right side: sorted blocks in memory or on disk, and an index of each one's smallest and largest key.

use std::collections::VecDeque;
use std::ops::Range;

use futures::TryStreamExt;
use joinscope_trace::{Event, MergeEvent, Owner, Side};

use super::sort::Sorter;
use super::{KeyOrder, count_before};
use crate::block::Block;
use crate::error::Result;
use crate::join::Join;
use crate::join::limits::JoinSize;
use crate::join::semantics::RightRows;
use crate::ledger::Reservation;
use crate::observer::row_set;
use crate::spill::SpillFile;

pub(super) struct RightBlocks<'a> {
    join: &'a Join<'a>,
    order: KeyOrder,
    blocks: Vec<IndexedBlock<'a>>,
    file: Option<SpillFile>,
    /// Of the blocks that came back from the file, the one used longest ago first.
    cached: VecDeque<usize>,
}

struct IndexedBlock<'a> {
    /// The keys of its first and its last row.
    bounds: Block,
    loaded: Option<(RightRows<'a>, Reservation)>,
    /// Its used flags, while it is not loaded.
    used: Option<Vec<bool>>,
}

impl<'a> RightBlocks<'a> {
    /// A sort that has spilled once sends all its rows to disk.
    pub async fn from_sort(join: &'a Join<'a>, mut sorter: Sorter<'a>) -> Result<Self> {
        let mut this = Self {
            join,
            order: KeyOrder::of_keys(join.plan, Side::Right),
            blocks: Vec::new(),
            file: None,
            cached: VecDeque::new(),
        };
        if sorter.has_spilled() {
            sorter.write_run().await?;
            this.file = Some(SpillFile::create(join.context).await?);
        }
        let settings = &join.plan.settings;
        let block_rows = match settings.joinscope_block_rows {
            0 => settings.partial_merge_join_rows_in_right_blocks.0.min(u32::MAX.into()) as usize,
            _ => settings.block_rows(),
        };
        let mut sorted = sorter.finish(block_rows);
        while let Some(block) = sorted.try_next().await? {
            this.push(block)?;
        }
        this.file.iter_mut().for_each(SpillFile::finish_writing);
        Ok(this)
    }

    fn push(&mut self, block: Block) -> Result<()> {
        let bounds = block.only(|id| self.order.0.contains(&id)).take(&vec![0, block.rows as u32 - 1].into())?;
        let (loaded, bytes) = match &mut self.file {
            Some(file) => (None, file.write(&block)?),
            None => self
                .load(block.clone())
                .map(|loaded| (loaded.1.bytes(), loaded))
                .map(|(bytes, loaded)| (Some(loaded), bytes))?,
        };
        let on_disk = loaded.is_none();
        self.join.observer.count(|stats| stats.spilled_bytes += if on_disk { bytes } else { 0 });
        self.join.observer.event(|| {
            Event::Merge(MergeEvent::BlockIndexed {
                rows: row_set(&block),
                keys: self.order.range(&block),
                on_disk,
                bytes,
            })
        });
        self.blocks.push(IndexedBlock { bounds, loaded, used: None });
        Ok(())
    }

    fn load(&self, block: Block) -> Result<(RightRows<'a>, Reservation)> {
        let Join { context, observer, .. } = self.join;
        let mut memory = context.ledger.open_in(&observer.join_bytes, Owner::StoredBlocks);
        memory.set(block.data_bytes(context.profile))?;
        Ok((RightRows::new(self.join, block)?, memory))
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks whose keys overlap those of a sorted left block.
    pub fn overlapping(&self, left_order: &KeyOrder, left: &Block) -> Range<usize> {
        let compare = |block: usize| left_order.against(left, &self.order, &self.blocks[block].bounds);
        count_before(self.len(), |block| compare(block)(0, 1).is_gt())..count_before(self.len(), |block| {
            compare(block)(left.rows - 1, 0).is_ge()
        })
    }

    /// How many of the left rows come before all of a block's.
    pub fn rows_before(&self, block: usize, left_order: &KeyOrder, left: &Block) -> usize {
        let compare = left_order.against(left, &self.order, &self.blocks[block].bounds);
        count_before(left.rows, |row| compare(row, 0).is_lt())
    }

    pub fn open(&mut self, index: usize) -> Result<&mut RightRows<'a>> {
        let mut bytes_read = 0;
        if let Some(file) = &self.file {
            self.cached.retain(|&cached| cached != index);
            if self.blocks[index].loaded.is_none() {
                let block;
                (block, bytes_read) = file.read_at(index)?;
                self.make_room(&block);
                let mut loaded = self.load(block)?;
                loaded.0.used = self.blocks[index].used.take().unwrap_or(loaded.0.used);
                self.blocks[index].loaded = Some(loaded);
            }
            self.cached.push_back(index);
        }
        self.join.observer.event(|| Event::Merge(MergeEvent::BlockOpened { block: index as u32, bytes_read }));
        Ok(&mut self.blocks[index].loaded.as_mut().expect("it was just loaded").0)
    }

    /// The cache may hold as much as the join's limit, and always the block in use.
    fn make_room(&mut self, incoming: &Block) {
        let join = self.join;
        let size_with = |cached: usize| JoinSize {
            bytes: join.observer.join_bytes.bytes() + incoming.data_bytes(join.context.profile),
            keys: ((cached + 1) * incoming.rows) as u64,
        };
        while join.limits.spill_at(size_with(self.cached.len())).is_some()
            && let Some(oldest) = self.cached.pop_front()
        {
            let block = &mut self.blocks[oldest];
            block.used = block.loaded.take().map(|(rows, _)| rows.used);
        }
    }
}
