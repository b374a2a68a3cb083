//! Running a plan. Each node is a stream of blocks that pulls from its inputs.

mod aggregate;
mod final_merge;
mod meter;
mod read_limit;
mod scan;
mod scan_log;
mod sort;
mod source;
mod steps;
mod subquery;

use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use async_fn_stream::{TryStreamEmitter, try_fn_stream};
use futures::future::{poll_fn, ready};
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt, TryStreamExt};

pub(crate) use self::aggregate::{GroupCensus, forecast_groups};
pub(crate) use self::meter::{Meter, MeteredPlan};
use crate::block::Block;
use crate::column::Column;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::join::{self, Lookup};
use crate::plan::{NodeKey, Plan, QueryPlan, Relation, key_of};

/// Never yields an empty block.
pub(crate) type Blocks<'a> = LocalBoxStream<'a, Result<Block>>;

/// Where an operator that is written as one straight loop sends its blocks. `emit` returns when the next is wanted.
pub(crate) type Emitter = TryStreamEmitter<Block, Error>;

/// The result's columns, a block at a time.
pub(crate) type Rows<'a> = LocalBoxStream<'a, Result<Vec<Column>>>;

pub(crate) async fn run_query<'a>(query: &'a QueryPlan, context: &'a Rc<Context>) -> Result<Rows<'a>> {
    run_subqueries(query, context).await?;
    Ok(rows_of(&query.main, context))
}

/// All that comes before the query's first row.
pub(crate) async fn run_subqueries(query: &QueryPlan, context: &Rc<Context>) -> Result<()> {
    context.begin_plan(query);
    let notices = query.notices.iter().chain(query.watchables.iter().flat_map(|watchable| &watchable.notices));
    query.check()?;
    notices.cloned().for_each(|notice| context.notice(notice));
    context.expect_rows(query.source_rows());
    for (plan, lookup) in &query.lookups {
        lookup.get_or_init(|| Lookup::begin(plan, context));
    }
    for subquery in &query.subqueries {
        let (mut running, meter) =
            (pin!(subquery::run(subquery, context)), context.meter(key_of(&subquery.relation.columns)));
        poll_fn(|task| context.ledger.on_behalf_of(&meter, || running.poll_unpin(task))).await?;
    }
    Ok(())
}

fn rows_of<'a>(relation: &'a Relation, context: &'a Rc<Context>) -> Rows<'a> {
    let in_order = |block: Block| relation.columns.iter().map(|column| block.column(column.id).clone()).collect();
    metered(run(&relation.plan, context), key_of(&relation.columns), context).map_ok(in_order).boxed_local()
}

pub(crate) fn run<'a>(plan: &'a Plan, context: &'a Rc<Context>) -> Blocks<'a> {
    run_over(plan, None, None, context)
}

/// For filters and projections over a scan: the rows that come from one part of the table.
pub(crate) fn run_part<'a>(plan: &'a Plan, part: usize, context: &'a Rc<Context>) -> Blocks<'a> {
    run_over(plan, Some(part), None, context)
}

/// `wanted` is how many rows a LIMIT takes, if no step in between drops any.
fn run_over<'a>(plan: &'a Plan, part: Option<usize>, wanted: Option<u64>, context: &'a Rc<Context>) -> Blocks<'a> {
    let blocks = match plan {
        Plan::Generate(generator) => produce(|out| steps::generate(generator, context, out)),
        Plan::Scan(scan) => {
            let parts = &scan.table.parts;
            produce(|out| scan::run(scan, part.map_or(parts, |part| &parts[part..=part]), context, out))
        }
        Plan::Numbers { id, start, count, .. } => source::numbers(*id, *start, *count, context),
        Plan::Final { input, step } => produce(|out| final_merge::run(input, step, context, out)),
        Plan::OneRow => source::one_row(context),
        Plan::Filter { input, condition, dropped, .. } => each(run_over(input, part, None, context), |block| {
            block.only(|id| !dropped.contains(&id)).filter(&condition.evaluate(&block)?.truths())
        }),
        Plan::Project { input, columns } => each(run_over(input, part, wanted, context), |block| {
            let computed = columns.iter().map(|(id, expr)| Ok((*id, expr.evaluate(&block)?)));
            Ok(Block::new(block.rows, computed.collect::<Result<_>>()?))
        }),
        Plan::Join(join) => produce(|out| join::run(join, context, out)),
        Plan::Window { input, step } => produce(|out| steps::window(run(input, context), step, context, out)),
        Plan::LimitBy { input, step } => produce(|out| steps::limit_by(run(input, context), step, context, out)),
        Plan::ArrayJoin { input, step } => produce(|out| steps::array_join(run(input, context), step, context, out)),
        Plan::Aggregate { input, aggregation } => {
            produce(|out| aggregate::run(run(input, context), aggregation, context, out))
        }
        Plan::Sort { input, keys, limit, .. } => {
            produce(|out| sort::run(run(input, context), keys, *limit, context, out))
        }
        Plan::Limit { input, offset, count, .. } => {
            produce(|out| limit(run_over(input, None, offset.checked_add(*count), context), *offset, *count, out))
        }
        Plan::Union(inputs) => stream::iter(inputs).flat_map(|input| run(input, context)).boxed_local(),
    };
    let blocks = read_limit::limited(blocks, plan, wanted, context);
    metered(blocks.try_filter(|block| ready(block.rows > 0)).boxed_local(), key_of(plan), context)
}

/// Counts a node's blocks, and makes whatever is reserved or read while they are made that node's.
fn metered<'a>(mut blocks: Blocks<'a>, node: NodeKey, context: &'a Context) -> Blocks<'a> {
    let meter = context.meter(node);
    let counted = stream::poll_fn(move |task| {
        let next = context.ledger.on_behalf_of(&meter, || blocks.poll_next_unpin(task));
        if let (Some(tap), Poll::Ready(Some(Ok(block)))) = (&context.tap, &next) {
            tap.see(node, block);
        }
        if let (Some(meter), Poll::Ready(Some(Ok(block)))) = (&meter, &next) {
            meter.count(|figures| {
                figures.rows += block.rows as u64;
                figures.bytes += block.data_bytes(context.profile);
            });
        }
        next
    });
    counted.boxed_local()
}

/// The blocks that `operator` emits.
pub(crate) fn produce<'a, F: Future<Output = Result<()>> + 'a>(operator: impl FnOnce(Emitter) -> F) -> Blocks<'a> {
    try_fn_stream(operator).fuse().boxed_local()
}

fn each<'a>(blocks: Blocks<'a>, transform: impl Fn(Block) -> Result<Block> + 'a) -> Blocks<'a> {
    blocks.map(move |block| block.and_then(&transform)).boxed_local()
}

async fn limit(mut input: Blocks<'_>, mut to_skip: u64, mut wanted: u64, out: Emitter) -> Result<()> {
    while wanted > 0
        && let Some(block) = input.try_next().await?
    {
        let start = to_skip.min(block.rows as u64);
        let taken = wanted.min(block.rows as u64 - start);
        (to_skip, wanted) = (to_skip - start, wanted - taken);
        out.emit(block.slice(start as usize..(start + taken) as usize)).await;
    }
    Ok(())
}
