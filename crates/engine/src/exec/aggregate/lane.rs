//! One thread's share of a GROUP BY: its table, and what becomes of that after each block.

use arrow_buffer::BooleanBuffer;
use joinscope_trace::groups::{GroupEvent, Source, TableMode, Threshold};

use super::GroupBy;
use super::batch::{Batches, Sorted};
use super::set_aside::SetAside;
use super::table::Table;
use crate::aggregates::ABSENT;
use crate::block::Block;
use crate::error::Result;
use crate::observer::{row_ids, row_set};

/// A table that may freeze takes at least this many rows between two looks at its size, unless its threshold is tiny.
const MIN_ROWS_PER_LOOK: u64 = 4096;
/// The adaptive aggregator writes nothing smaller, unless the limit is.
const MIN_ADAPTIVE_SPILL_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    /// A large table turns two-level.
    Ordinary,
    /// A large table freezes.
    Learning,
    /// With what its states had grown by when it froze.
    Frozen { grown_bytes: u64 },
}

pub(super) struct Lane<'a> {
    job: &'a GroupBy<'a>,
    pub number: u32,
    pub rows_taken: u64,
    pub table: Table<'a>,
    pub set_aside: SetAside,
    policy: Policy,
    has_been_over_limit: bool,
}

impl<'a> Lane<'a> {
    pub fn new(job: &'a GroupBy<'a>, number: u32) -> Result<Self> {
        let adapts = job.context.settings.enable_adaptive_aggregator && job.method.fixed_cells.is_none();
        let (mut table, set_aside) = (Table::new(job), SetAside::new(job));
        table.weight.settle()?;
        let policy = if adapts { Policy::Learning } else { Policy::Ordinary };
        Ok(Self { job, number, rows_taken: 0, table, set_aside, policy, has_been_over_limit: false })
    }

    pub fn mode(&self) -> TableMode {
        match self.policy {
            Policy::Frozen { .. } => TableMode::Frozen,
            _ if self.table.weight.is_two_level => TableMode::TwoLevel,
            _ => TableMode::SingleLevel,
        }
    }

    pub async fn take(&mut self, mut block: Block, batches: &mut Batches) -> Result<()> {
        let (job, lane) = (self.job, self.number);
        self.rows_taken += block.rows as u64;
        block.row_ids = job.story.introduce(job, &block);
        job.story.tell(self, || GroupEvent::BlockTaken { lane, rows: row_set(&block) });
        let (groups, rows_set_aside) = (self.table.len(), self.set_aside.rows);
        let mut start = 0;
        while start < block.rows {
            let end = block.rows.min(start.saturating_add(self.rows_until_next_look()));
            self.add(&block.slice(start..end))?;
            start = end;
        }
        if !job.story.follows_rows() {
            let (new_groups, set_aside) = ((self.table.len() - groups) as u64, self.set_aside.rows - rows_set_aside);
            job.story.tell(self, || GroupEvent::BlockAdded { lane, rows: block.rows as u64, new_groups, set_aside });
        }
        self.set_aside.tidy(job)?;
        self.change_mode()?;
        self.spill_if_over_limit(batches).await
    }

    fn rows_until_next_look(&self) -> usize {
        let threshold = self.job.context.settings.adaptive_aggregator_freeze_threshold;
        let room = threshold.saturating_sub(self.table.weight.groups).max(MIN_ROWS_PER_LOOK.min(threshold / 4)).max(1);
        usize::try_from(room).ok().filter(|_| self.policy == Policy::Learning).unwrap_or(usize::MAX)
    }

    /// The rows zoom gives the same code one row at a time.
    fn add(&mut self, rows: &Block) -> Result<()> {
        let (job, lane) = (self.job, self.number);
        for rows in rows.chunks(if job.story.follows_rows() { 1 } else { rows.rows }) {
            let groups = if self.mode() == TableMode::Frozen {
                self.add_or_set_aside(&rows)?
            } else {
                self.table.add_rows(&rows)?
            };
            if let [row] = *row_ids(&rows) {
                let fold = job.story.folds(job, &mut self.table, &rows, &groups)?.pop();
                job.story.tell(self, || {
                    fold.map_or(GroupEvent::SetAside { lane, row }, |fold| GroupEvent::Folded { lane, fold })
                });
            }
        }
        // The parts of a two-level table grow one by one, too often to tell.
        if self.table.weight.is_two_level {
            self.table.weight.resize(|_| {})?
        } else {
            self.resize(GroupEvent::Grew { lane })?
        }
        let keys = self.table.weight.groups;
        if self.policy == Policy::Learning && keys >= job.context.settings.adaptive_aggregator_freeze_threshold {
            self.freeze(Threshold::Keys(keys));
        }
        Ok(())
    }

    fn add_or_set_aside(&mut self, rows: &Block) -> Result<Vec<u32>> {
        let groups = self.table.add_known_rows(rows)?;
        let missing = BooleanBuffer::collect_bool(rows.rows, |row| groups[row] == ABSENT);
        self.set_aside.evidence.rows_seen += rows.rows as u64;
        if missing.count_set_bits() > 0 {
            self.set_aside.add(self.job, rows.filter(&missing)?)?;
        }
        Ok(groups)
    }

    fn resize(&mut self, event: GroupEvent) -> Result<()> {
        let (story, figures) = (&self.job.story, self.job.story.figures(self));
        self.table.weight.resize(|weight| story.tell_resize(event, figures, weight))
    }

    /// The threshold that the table has reached, if any. That in bytes counts all lanes.
    fn size_reached(&self) -> Option<Threshold> {
        let (settings, keys) = (&self.job.context.settings, self.table.weight.groups);
        let bytes = self.job.context.ledger.memory().total().saturating_sub(self.job.other_bytes);
        // Parts only serve to share out a merge or to spill.
        let has_use = self.job.method.fixed_cells.is_none() && (self.job.lanes > 1 || self.job.spill_limit.is_some());
        let reached = |size, threshold| has_use && threshold > 0 && size >= threshold;
        let by_keys = reached(keys, settings.group_by_two_level_threshold).then_some(Threshold::Keys(keys));
        by_keys.or(reached(bytes, settings.group_by_two_level_threshold_bytes).then_some(Threshold::Bytes(bytes)))
    }

    fn change_mode(&mut self) -> Result<()> {
        let (job, settings, lane) = (self.job, &self.job.context.settings, self.number);
        if self.mode() == TableMode::Frozen
            && !settings.adaptive_aggregator_disable_thaw
            && self.set_aside.is_wasteful(job)
        {
            self.policy = Policy::Ordinary;
            job.story.tell(self, || GroupEvent::Thawed { lane });
        }
        let [cell_bytes, ..] = self.table.weight.bytes();
        let has_wide_cells = (1..=cell_bytes).contains(&settings.adaptive_aggregator_freeze_threshold_bytes);
        match (self.policy, self.size_reached()) {
            (Policy::Learning, Some(at)) => self.freeze(at),
            (Policy::Learning, None) if has_wide_cells => self.freeze(Threshold::Bytes(cell_bytes)),
            (Policy::Ordinary, Some(at)) if !self.table.weight.is_two_level => {
                self.table.turn_two_level()?;
                self.resize(GroupEvent::TurnedTwoLevel { lane, at })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn freeze(&mut self, at: Threshold) {
        self.policy = Policy::Frozen { grown_bytes: self.table.weight.growth.bytes() };
        self.set_aside.evidence = Default::default();
        self.job.story.tell(self, || GroupEvent::Froze { lane: self.number, at });
    }

    async fn spill_if_over_limit(&mut self, batches: &mut Batches) -> Result<()> {
        let (job, bytes) = (self.job, self.job.context.ledger.memory().total());
        let Some(limit_bytes) = job.spill_limit.as_ref().map(|limit| limit.value).filter(|&limit| bytes > limit) else {
            return Ok(());
        };
        let least_bytes = MIN_ADAPTIVE_SPILL_BYTES.min(limit_bytes / (2 * job.lanes as u64)).max(1);
        let weight = &self.table.weight;
        let writes_table = weight.groups > 0
            && match self.policy {
                Policy::Ordinary => weight.is_two_level && self.size_reached().is_some(),
                Policy::Learning => weight.bytes().iter().sum::<u64>() >= least_bytes,
                Policy::Frozen { grown_bytes } => weight.growth.bytes() - grown_bytes >= least_bytes,
            };
        let may_write = writes_table || self.set_aside.memory.bytes() >= least_bytes;
        if !std::mem::replace(&mut self.has_been_over_limit, true) || may_write {
            job.story.tell(self, || GroupEvent::OverLimit { lane: self.number, bytes, limit_bytes, may_write });
        }
        if may_write { self.spill(writes_table, false, batches).await } else { Ok(()) }
    }

    /// A key's rows were set aside before the table took any, so they go first.
    pub async fn spill(&mut self, with_table: bool, is_last: bool, batches: &mut Batches) -> Result<()> {
        let (job, lane) = (self.job, self.number);
        let written =
            |file, are_groups, (rows, bytes)| GroupEvent::Written { lane, file, are_groups, rows, bytes, is_last };
        if self.set_aside.rows > 0 {
            let contents = batches.write(job, &self.set_aside.take(job)?, false).await?;
            self.set_aside.free(self.set_aside.rows)?;
            job.story.tell(self, || written(batches.files - 1, false, contents));
        }
        if with_table && self.table.len() > 0 {
            let contents = batches.write(job, &self.sorted_groups()?, true).await?;
            self.table = Table::new(job);
            match self.policy {
                Policy::Ordinary => self.table.turn_two_level()?,
                _ => self.policy = Policy::Learning,
            }
            self.table.weight.resize(|_| {})?;
            job.story.tell(self, || written(batches.files - 1, true, contents));
        }
        Ok(())
    }

    /// Hands all that it holds to a merge by parts. Only its weight stays, for the merge to free.
    pub fn hand_over(&mut self, batches: &mut Batches) -> Result<()> {
        batches.keep(Source::SetAside { lane: self.number }, self.set_aside.take(self.job)?);
        batches.keep(Source::Table { lane: self.number }, self.sorted_groups()?);
        Ok(())
    }

    fn sorted_groups(&mut self) -> Result<Vec<Sorted>> {
        if self.table.len() == 0 {
            return Ok(Vec::new());
        }
        let partial = self.table.partial()?;
        self.table.keep_only_weight();
        Ok(vec![Sorted::new(self.job, &partial, &self.job.hashes_of(&partial)?)?])
    }
}
