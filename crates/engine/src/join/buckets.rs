//! A grace join's temporary files: a left and a right one for each bucket.

use std::collections::BTreeMap;

use arrow_array::UInt32Array;
use joinscope_kernels::{hashing, select};
use joinscope_trace::{Event, Origin, RowSet, Share, Side};

use super::Join;
use super::hashing::scatter_hashes;
use crate::block::Block;
use crate::error::{ErrorCode, Result};
use crate::observer::row_set;
use crate::spill::SpillFile;

/// ClickHouse has no such bound, but would need 256 GiB of file buffers to pass it.
const MAX_BUCKETS: usize = 1 << 16;

pub(super) struct Buckets<'a> {
    join: &'a Join<'a>,
    /// The left and the right file. `None` once the bucket is joined.
    files: Vec<Option<[SpillFile; 2]>>,
    /// The bucket whose right rows are in memory.
    current: usize,
}

impl Join<'_> {
    fn most_buckets(&self) -> usize {
        self.plan.settings.grace_hash_join_max_buckets.0.min(MAX_BUCKETS as u64) as usize
    }

    pub(super) fn first_buckets(&self) -> usize {
        self.plan.settings.grace_hash_join_initial_buckets.0.min(self.most_buckets() as u64).next_power_of_two()
            as usize
    }

    pub(super) fn doubled(&self, buckets: usize) -> Result<usize> {
        if 2 * buckets > self.most_buckets() {
            return Err(ErrorCode::LimitExceeded.because(format!(
                "The join needs more than {} buckets (grace_hash_join_max_buckets). Allow it more memory; no number of buckets can split the rows of one key",
                self.most_buckets()
            )));
        }
        Ok(2 * buckets)
    }
}

impl<'a> Buckets<'a> {
    pub async fn create(join: &'a Join<'a>, switched: bool) -> Result<Self> {
        let mut buckets = Self { join, files: Vec::new(), current: 0 };
        let initial = join.first_buckets();
        buckets.extend_to(initial).await?;
        join.observer.event(|| Event::BucketsCreated { buckets: initial as u32, switched });
        Ok(buckets)
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub async fn double(&mut self) -> Result<()> {
        let doubled = self.join.doubled(self.count())?;
        self.extend_to(doubled).await?;
        self.join.observer.event(|| Event::BucketsDoubled { buckets: doubled as u32 });
        Ok(())
    }

    async fn extend_to(&mut self, count: usize) -> Result<()> {
        let context = self.join.context;
        while self.count() < count {
            self.files.push(Some([SpillFile::create(context).await?, SpillFile::create(context).await?]));
        }
        self.join.observer.count(|stats| stats.buckets = count as u32);
        Ok(())
    }

    /// Writes each row of `blocks` to its bucket's file, but for those of the current bucket, which it returns.
    pub fn split(&mut self, side: Side, origin: Origin, blocks: Vec<Block>) -> Result<Vec<Block>> {
        if self.count() == 1 {
            return Ok(blocks);
        }
        let mut kept = Vec::new();
        let mut spilled = BTreeMap::new();
        for block in blocks {
            for (bucket, rows) in self.rows_by_bucket(side, &block)? {
                let piece = block.take(&rows)?;
                if bucket == self.current {
                    kept.push(piece);
                    continue;
                }
                let bytes = self.file(bucket, side).write(&piece)?;
                self.join.observer.count(|stats| stats.spilled_bytes += bytes);
                let share =
                    spilled.entry(bucket).or_insert(Share { bucket: bucket as u32, rows: RowSet::default(), bytes: 0 });
                share.rows.append(row_set(&piece));
                share.bytes += bytes;
            }
        }
        self.join.observer.event(|| {
            let mut all_kept = RowSet::default();
            kept.iter().for_each(|piece| all_kept.append(row_set(piece)));
            Event::BlockSplit { side, origin, kept: all_kept, spilled: spilled.into_values().collect() }
        });
        Ok(kept)
    }

    fn rows_by_bucket(&self, side: Side, block: &Block) -> Result<Vec<(usize, UInt32Array)>> {
        let buckets = hashing::buckets(&scatter_hashes(&self.join.plan.keyed(side, 0, block).keys)?, self.count());
        let (order, starts) = select::rows_by_bin(&buckets, self.count());
        let order = UInt32Array::from(order);
        let spans = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize).enumerate();
        Ok(spans
            .filter(|(_, rows)| !rows.is_empty())
            .map(|(bucket, rows)| (bucket, order.slice(rows.start, rows.len())))
            .collect())
    }

    /// Closes the current bucket, and moves to the next one that has any rows.
    pub fn advance(&mut self) -> Option<u32> {
        loop {
            self.files[self.current] = None;
            self.current += 1;
            if !self.files.get(self.current)?.iter().flatten().all(SpillFile::is_empty) {
                return Some(self.current as u32);
            }
        }
    }

    /// The next block from one of the current bucket's files.
    pub async fn load(&mut self, side: Side) -> Result<Option<Block>> {
        self.join.context.pause().await;
        let Some((block, bytes)) = self.file(self.current, side).read()? else { return Ok(None) };
        self.join.observer.event(|| Event::BlockLoaded {
            side,
            bucket: self.current as u32,
            rows: row_set(&block),
            bytes,
        });
        Ok(Some(block))
    }

    fn file(&mut self, bucket: usize, side: Side) -> &mut SpillFile {
        let files = self.files[bucket].as_mut().expect("doubling only ever sends a row to a later bucket");
        &mut files[usize::from(side == Side::Right)]
    }
}
