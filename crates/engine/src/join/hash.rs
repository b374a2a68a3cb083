//! The hash join: put the whole right side in a table, then stream the left side past it.
//!
//! Its memory is the right side's and its time is one look-up for each left row, so the smaller table belongs on the
//! right. `parallel_hash` is this join with its keys divided among several tables, `auto` is this join until it runs
//! out of room, and `grace_hash` runs one of these for each bucket.

use std::rc::Rc;

use joinscope_kernels::select::set_rows;
use joinscope_trace::{Algorithm, Event, Owner, Phase, Side};

use super::asof::AsofSearch;
use super::input::Input;
use super::limits::JoinSize;
use super::output::Output;
use super::probe::Probe;
use super::stored::{Allocation, StoredBlocks};
use super::table::{JoinTable, Keep, Partitioning};
use super::{Join, grace, merge};
use crate::block::Block;
use crate::error::Result;

pub(super) async fn run<'a>(join: &'a Join<'a>, output: &mut Output<'a>) -> Result<()> {
    join.observer.event(|| Event::PhaseBegan(Phase::Build));
    if join.plan.algorithm == Algorithm::Auto {
        join.observer.count(|stats| stats.algorithm = Algorithm::Hash);
    }
    let partitioning = join.choose_partitioning();
    let is_two_level = matches!(partitioning, Partitioning::TwoLevel { .. });
    let input = |side| {
        if is_two_level && partitioning.lanes() > 1 {
            Input::new(join, side).squashed()
        } else {
            Input::new(join, side)
        }
    };

    let (mut right, mut build) = (input(Side::Right), Build::new(join, partitioning, 0)?);
    // A threshold is tested before the first block too, but the parts of a two-level table are hardly allocated by then.
    let mut may_switch = join.limits.threshold.is_some() && build.tables[0].parts() == 1;
    loop {
        // With nothing more to add, a table needs no room to grow, and may stay up to the whole threshold.
        if let Some(limit) = join.limits.spill_at(build.size()).filter(|_| may_switch)
            && (limit.trips_at == limit.value || build.size().bytes >= limit.value || right.has_more().await)
        {
            join.report_limit(limit, build.size());
            if is_two_level && join.plan.settings.enable_robin_hood_hash_under_memory_pressure {
                join.context.notice("Short of memory, ClickHouse packs a parallel table tighter, and may spill only at about twice this size.".to_owned());
            }
            return match join.limits.threshold {
                Some(_) => grace::run(join, right, Some(build), output).await,
                None => merge::partial::run(join, right, Some(build), output).await,
            };
        }
        let Some(block) = right.next().await? else { break };
        build.add(block, Allocation::Exact)?;
        if !join.check_size(build.size())? {
            break;
        }
        may_switch = true;
    }
    drop(right);

    let mut probe = build.finish(true)?;
    if probe.is_empty() && !join.plan.keeps_unmatched(Side::Left) && join.context.tap.is_none() {
        return Ok(());
    }
    join.observer.event(|| Event::PhaseBegan(Phase::Probe));
    let mut left = input(Side::Left);
    while let Some(block) = left.next().await? {
        probe.join_block(block, output).await?;
    }
    probe.emit_unmatched(output).await
}

impl Join<'_> {
    /// A used flag for each cell, and an ASOF join's sorted arrays. Neither counts as join bytes.
    pub(super) fn bytes_beside_table(&self, cells: u64, right_rows: u64) -> u64 {
        let flags = if self.flags_used_rows() { cells + 1 } else { 0 };
        flags + self.plan.asof.map_or(0, |_| right_rows * (8 + self.context.profile.row_ref_bytes))
    }
}

/// A join that is taking right rows.
pub(super) struct Build<'a> {
    join: &'a Join<'a>,
    partitioning: Partitioning,
    /// One for each branch of an OR.
    tables: Vec<JoinTable>,
    stored: StoredBlocks,
    /// Rows that the first table has no cell for, if the join must still return them.
    unmatchable: Vec<u32>,
}

impl<'a> Build<'a> {
    pub fn new(join: &'a Join<'a>, partitioning: Partitioning, reserved_keys: usize) -> Result<Self> {
        let tables = (0..join.plan.right.clauses.len())
            .map(|clause| JoinTable::new(join.table_spec(clause, partitioning), reserved_keys));
        let (tables, stored) = (tables.collect::<Result<_>>()?, StoredBlocks::new(join, join.keep()));
        join.observer.count_join_bytes();
        Ok(Self { join, partitioning, tables, stored, unmatchable: Vec::new() })
    }

    pub fn size(&self) -> JoinSize {
        JoinSize {
            bytes: self.join.observer.join_bytes.bytes(),
            keys: self.tables.iter().map(|table| table.keys() as u64).sum(),
        }
    }

    pub fn add(&mut self, block: Block, allocation: Allocation) -> Result<()> {
        let join = self.join;
        let (first_row, keys_before) = (self.stored.rows, self.size().keys);
        let bytes = self.stored_bytes(&block, allocation)?;
        self.stored.push(block.clone(), bytes)?;
        for (clause, table) in self.tables.iter_mut().enumerate() {
            let rows = join.plan.keyed(Side::Right, clause, &block);
            table.insert(&rows, first_row)?;
            if clause == 0 && join.plan.keeps_unmatched(Side::Right) {
                let skipped = rows.admitted().map_or(Vec::new(), |admitted| set_rows(&!&admitted));
                self.unmatchable.extend(skipped.into_iter().map(|row| first_row as u32 + row));
            }
        }
        // No cell points into a block that brought no new key.
        if matches!(join.keep(), Keep::First | Keep::KeyOnly) && self.size().keys == keys_before {
            self.stored.pop(bytes)?;
        }
        join.observer.count_join_bytes();
        join.observer
            .event(|| Event::BlockInserted { keys: self.tables[0].keys() as u64, rows: self.stored.rows as u64 });
        Ok(())
    }

    /// Where lanes are joins of their own, each stores a copy of its share of the block.
    fn stored_bytes(&self, block: &Block, allocation: Allocation) -> Result<u64> {
        let Partitioning::Lanes { lanes: lanes @ 2.. } = self.partitioning else {
            return Ok(self.stored.bytes_of(self.join, block, allocation));
        };
        let routes = self.partitioning.route(&self.join.plan.keyed(Side::Right, 0, block).keys, &[])?;
        let piece = Allocation::Piece { source_rows: block.rows, buckets: lanes };
        let shares = self.partitioning.rows_by_lane(&routes).into_iter();
        shares.map(|rows| Ok(self.stored.bytes_of(self.join, &block.take(&rows.into())?, piece))).sum()
    }

    /// Frees the table, and gives back the blocks. They are still in memory, but no longer count as the join's.
    pub fn into_blocks(self) -> StoredBlocks {
        let Self { join, tables, mut stored, .. } = self;
        drop(tables);
        stored.memory.leave_tally();
        join.observer.event(|| Event::TableDropped);
        stored
    }

    /// `is_whole` is false for one bucket of several.
    pub fn finish(self, is_whole: bool) -> Result<Probe<'a>> {
        let Self { join, partitioning, mut tables, mut stored, unmatchable } = self;
        let (plan, context) = (join.plan, join.context);
        let payload = plan.payload(Side::Right);
        let right = stored
            .take_all(join, |id| payload.contains(&id) || plan.right.asof.as_ref().is_some_and(|asof| asof.id == id))?;
        let by_time = AsofSearch::order(plan, &right);
        for table in &mut tables {
            match &by_time {
                Some(order) => table.seal(&|rows| rows.sort_by(|&a, &b| order(a as usize, b as usize))),
                None => table.seal(&|rows| context.profile.list_nodes.arrange(rows)),
            }
        }
        if let ([table], [key_type], None, true) =
            (tables.as_mut_slice(), plan.key_types(0).as_slice(), &by_time, is_whole)
            && plan.settings.enable_join_fixed_hash_table_conversion
        {
            table.convert_to_array(key_type);
        }
        let beside = join.bytes_beside_table(tables[0].size() as u64, right.rows as u64);
        let memory = vec![stored.memory, context.ledger.reserve(Owner::Buffers, beside)?];
        Probe::new(join, partitioning, tables.into_iter().map(Rc::new).collect(), right, unmatchable, memory)
    }
}
