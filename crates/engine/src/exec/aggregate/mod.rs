//! GROUP BY, as ClickHouse runs it.
//!
//! Lanes take blocks in turn, and each fills a [`table`] of its own. After a block a [`lane`] may split its table into
//! parts, freeze it, or write it to disk. When the input ends, the [`merge`] brings equal keys together.

mod batch;
mod distinct;
mod forecast;
mod lane;
mod merge;
mod method;
mod set_aside;
mod story;
mod table;
mod weight;

use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_kernels::hashing;
use joinscope_trace::{Limit, LimitEffect, LimitScope, Phase};

use self::batch::Batches;
pub(crate) use self::forecast::{GroupCensus, forecast_groups};
use self::lane::Lane;
use self::method::Method;
use self::story::Story;
use super::{Blocks, Emitter};
use crate::block::{Block, ColumnId};
use crate::column::Column;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Expr;
use crate::join::hashing::scatter_hashes;
use crate::plan::Aggregation;
use crate::settings::Settings;

const MAX_LANES: u64 = 256;
const MAX_PARTS: u64 = 256;

/// What every part of a running GROUP BY needs.
struct GroupBy<'a> {
    plan: &'a Aggregation,
    context: &'a Rc<Context>,
    method: Method,
    /// What it computes from each row: the keys, then the aggregates' inputs, each only once. In the blocks that it
    /// works on, a column's id is its place here.
    computed: Vec<&'a Expr>,
    /// For each aggregate, the places of its inputs.
    inputs: Vec<Vec<usize>>,
    lanes: usize,
    /// Of a two-level table.
    parts: usize,
    spill_limit: Option<Limit>,
    /// What the query held before this began.
    other_bytes: u64,
    story: Story,
}

pub(super) async fn run(mut input: Blocks<'_>, plan: &Aggregation, context: &Rc<Context>, out: Emitter) -> Result<()> {
    if plan.is_distinct {
        return distinct::run(input, &plan.keys, context, out).await;
    }
    let job = &GroupBy::begin(plan, context);
    let (mut lanes, mut batches) = (Vec::new(), Batches::default());
    while let Some(block) = input.try_next().await? {
        if lanes.len() < job.lanes {
            lanes.push(Lane::new(job, lanes.len() as u32)?);
        }
        // The thread that has had the fewest rows is free first. With blocks of one size, they take turns.
        let lane = lanes.iter_mut().min_by_key(|lane| lane.rows_taken).expect("there is one by now");
        lane.take(job.compute(&block)?, &mut batches).await?;
    }
    // What the input holds, such as a join's table, is freed before the merge.
    drop(input);
    // With no keys there is one group, even for no rows.
    if lanes.is_empty() && plan.keys.is_empty() {
        lanes.push(Lane::new(job, 0)?);
    }
    merge::run(job, lanes, batches, out).await
}

impl<'a> GroupBy<'a> {
    fn begin(plan: &'a Aggregation, context: &'a Rc<Context>) -> Self {
        let settings = &context.settings;
        let mut computed: Vec<_> = plan.keys.iter().map(|(_, key)| key).collect();
        let mut place_of = |input| {
            computed.iter().position(|known| *known == input).unwrap_or_else(|| {
                computed.push(input);
                computed.len() - 1
            })
        };
        let inputs = plan.aggregates.iter().map(|(_, each)| each.inputs().map(&mut place_of).collect()).collect();
        let spill_limit = spill_limit(settings);
        let job = Self {
            plan,
            context,
            method: Method::of_groups(plan, settings),
            computed,
            inputs,
            lanes: if plan.has_one_stream { 1 } else { settings.max_threads.0.min(MAX_LANES) as usize },
            parts: settings.joinscope_sub_tables.0.min(MAX_PARTS) as usize,
            other_bytes: context.ledger.memory().total(),
            story: Story::begin(plan, context, spill_limit.as_ref()),
            spill_limit,
        };
        job.story.describe(&job);
        job.story.phase(Phase::Aggregate);
        job
    }

    fn compute(&self, block: &Block) -> Result<Block> {
        let columns = self.computed.iter().enumerate().map(|(place, expr)| {
            let column = expr.evaluate(block)?;
            Ok((ColumnId(place as u32), if place < self.plan.keys.len() { column.with_one_zero() } else { column }))
        });
        Ok(Block::new(block.rows, columns.collect::<Result<_>>()?))
    }

    /// The first columns of a block of rows or of states.
    fn keys_of(&self, block: &Block) -> Vec<Column> {
        block.columns[..self.plan.keys.len()].iter().map(|(_, column)| column.clone()).collect()
    }

    /// They are the same in every lane, unlike the numbers that a table gives its keys.
    fn hashes_of(&self, block: &Block) -> Result<Vec<u32>> {
        if self.plan.keys.is_empty() { Ok(vec![0; block.rows]) } else { scatter_hashes(&self.keys_of(block)) }
    }

    fn part_of(&self, hash: u32) -> usize {
        hashing::share(hash, self.parts) as usize
    }
}

/// The smaller of the threshold and its ratio. It is tested against all of the query's memory.
fn spill_limit(settings: &Settings) -> Option<Limit> {
    let ratio_bytes = settings.share_of_memory(settings.max_bytes_ratio_before_external_group_by);
    let both = [
        ("max_bytes_before_external_group_by", settings.max_bytes_before_external_group_by),
        ("max_bytes_ratio_before_external_group_by", ratio_bytes),
    ];
    let (setting, value) = both.into_iter().filter(|&(_, value)| value > 0).min_by_key(|&(_, value)| value)?;
    let (scope, effect) = (LimitScope::QueryBytes, LimitEffect::Spill);
    Some(Limit { setting: setting.to_owned(), value, trips_at: value, scope, effect })
}
