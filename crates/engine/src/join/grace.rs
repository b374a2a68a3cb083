//! The grace hash join: a hash join on one bucket of the keys at a time, with the others waiting on disk.
//!
//! 1. Split each right block by bucket. Bucket 0 goes into the table, the rest into files.
//! 2. When the table is too large, double the buckets, and write out the half of it that now belongs elsewhere.
//! 3. Split each left block. Bucket 0 is joined at once, the rest goes into files.
//! 4. For each later bucket, do 1 to 3 again with its two files as the input.
//!
//! A doubling leaves the files alone. A row written when there were fewer buckets is split again as it is loaded, and
//! moves on. That is safe because bucket `b` of `n` splits into `b` and `b + n`, never into one that is already done.
//!
//! All rows of one key share a bucket, so a key whose rows alone pass the limit doubles the buckets in vain.

use joinscope_trace::{Algorithm, Event, Origin, Phase, Side};

use super::Join;
use super::buckets::Buckets;
use super::hash::Build;
use super::input::Input;
use super::limits::JoinSize;
use super::output::Output;
use super::probe::Probe;
use super::stored::Allocation;
use super::table::Partitioning;
use crate::block::Block;
use crate::error::{Error, Result};

/// `outgrown` is the table of a hash join that is switching to this one.
pub(super) async fn run<'a>(
    join: &'a Join<'a>,
    mut right: Input<'a>,
    outgrown: Option<Build<'a>>,
    output: &mut Output<'a>,
) -> Result<()> {
    join.observer.count(|stats| stats.algorithm = Algorithm::GraceHash);
    let mut left = Input::new(join, Side::Left);
    if outgrown.is_none() {
        join.observer.event(|| Event::PhaseBegan(Phase::Build));
        left = left.squashed();
    }
    let mut grace =
        Grace { join, buckets: Buckets::create(join, outgrown.is_some()).await?, finished: JoinSize::default() };
    let mut build = grace.start_from(outgrown).await?;
    while let Some(block) = right.next().await? {
        build = grace.add(build, block, Origin::Block).await?;
        grace.check_total_size(&build)?;
    }
    let mut probe = grace.finish(build, Phase::Probe)?;
    while let Some(block) = left.next().await? {
        grace.probe(&mut probe, block, output).await?;
    }
    probe.emit_unmatched(output).await?;

    while let Some(bucket) = grace.buckets.advance() {
        join.observer.event(|| Event::PhaseBegan(Phase::LoadBucket(bucket)));
        let previous_keys = probe.keys();
        drop(probe);
        join.observer.event(|| Event::TableDropped);
        let mut build = grace.new_table(previous_keys)?;
        while let Some(block) = grace.buckets.load(Side::Right).await? {
            build = grace.add(build, block, Origin::Block).await?;
        }
        grace.check_total_size(&build)?;
        probe = grace.finish(build, Phase::ProbeBucket(bucket))?;
        while let Some(block) = grace.buckets.load(Side::Left).await? {
            grace.probe(&mut probe, block, output).await?;
        }
        probe.emit_unmatched(output).await?;
    }
    Ok(())
}

impl Join<'_> {
    /// Reserving spares the resizes, but never takes more than a fraction of the threshold.
    pub(super) fn affordable_keys(&self, expected_keys: u64) -> u64 {
        let cell_bytes = self.table_spec(0, Partitioning::Single).cell_bytes();
        expected_keys.min(self.limits.threshold.map_or(u64::MAX, |threshold| threshold / (8 * cell_bytes)))
    }
}

struct Grace<'a> {
    join: &'a Join<'a>,
    buckets: Buckets<'a>,
    /// The sum of the tables of the buckets that are done.
    finished: JoinSize,
}

impl<'a> Grace<'a> {
    /// The first table, fed with the blocks of the hash join that this takes over from.
    async fn start_from(&mut self, outgrown: Option<Build<'a>>) -> Result<Build<'a>> {
        let stored = outgrown.map(Build::into_blocks);
        let mut build = self.new_table(0)?;
        for block in stored.into_iter().flat_map(|stored| stored.drain(self.join)) {
            self.join.context.pause().await;
            build = self.add(build, block, Origin::Table).await?;
        }
        Ok(build)
    }

    fn new_table(&self, expected_keys: usize) -> Result<Build<'a>> {
        Build::new(self.join, Partitioning::Single, self.join.affordable_keys(expected_keys as u64) as usize)
    }

    /// Steps 1 and 2. The buckets double at most once a block, so a table may end above its limit.
    async fn add(&mut self, mut build: Build<'a>, block: Block, origin: Origin) -> Result<Build<'a>> {
        let limits = &self.join.limits;
        let allocation = Allocation::Piece { source_rows: block.rows, buckets: self.buckets.count() };
        let mut piece = self.buckets.split(Side::Right, origin, vec![block])?.pop();
        if piece.is_none() {
            return Ok(build);
        }
        let keys_before = build.size().keys as usize;
        // A threshold is tested before the insert too, so that a table which is already too large grows no more.
        let is_too_large_already = limits.threshold.is_some() && limits.spill_at(build.size()).is_some();
        if let Some(piece) = piece.take_if(|_| !is_too_large_already) {
            build.add(piece, allocation)?;
        }
        match limits.spill_at(build.size()) {
            Some(limit) if is_too_large_already || build.size().keys >= 2 => {
                self.join.report_limit(limit, build.size());
                self.double(build, piece, keys_before).await
            }
            _ => Ok(build),
        }
    }

    async fn double(
        &mut self,
        build: Build<'a>,
        not_inserted: Option<Block>,
        expected_keys: usize,
    ) -> Result<Build<'a>> {
        self.buckets.double().await?;
        let mut stored = build.into_blocks();
        let blocks: Vec<_> = not_inserted.into_iter().chain(std::mem::take(&mut stored.blocks)).collect();
        let allocation = match blocks.as_slice() {
            [only] => Allocation::Piece { source_rows: only.rows, buckets: self.buckets.count() },
            _ => Allocation::Appended,
        };
        let staying = self.buckets.split(Side::Right, Origin::Table, blocks)?;
        drop(stored);
        let mut build = self.new_table(expected_keys / self.join.context.profile.reserve_divisor_after_doubling)?;
        if !staying.is_empty() {
            build.add(Block::concat(&staying)?, allocation)?;
        }
        Ok(build)
    }

    fn finish(&mut self, build: Build<'a>, next: Phase) -> Result<Probe<'a>> {
        self.finished = self.total_size(&build);
        let probe = build.finish(self.buckets.count() == 1)?;
        self.join.observer.event(|| Event::PhaseBegan(next));
        Ok(probe)
    }

    /// Step 3.
    async fn probe(&mut self, probe: &mut Probe<'a>, block: Block, output: &mut Output<'a>) -> Result<()> {
        match self.buckets.split(Side::Left, Origin::Block, vec![block])?.pop() {
            Some(piece) => probe.join_block(piece, output).await,
            None => Ok(()),
        }
    }

    fn total_size(&self, build: &Build) -> JoinSize {
        JoinSize { bytes: self.finished.bytes + build.size().bytes, keys: self.finished.keys + build.size().keys }
    }

    /// A hard limit counts all buckets together, so spilling does not get around it.
    fn check_total_size(&self, build: &Build) -> Result<()> {
        match self.join.check_size(self.total_size(build))? {
            true => Ok(()),
            false => Err(Error::unsupported("join_overflow_mode = 'break' in a join that spills")),
        }
    }
}
