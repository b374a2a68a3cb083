//! Brings together the groups that several lanes or files hold for one key, and hands on the results.

use joinscope_trace::groups::{GroupEvent, Source, TableMode};
use joinscope_trace::{Owner, Phase};

use super::GroupBy;
use super::batch::Batches;
use super::lane::Lane;
use super::table::Table;
use crate::block::Block;
use crate::error::Result;
use crate::exec::Emitter;
use crate::observer::row_set;

pub(super) async fn run<'a>(
    job: &'a GroupBy<'a>,
    mut lanes: Vec<Lane<'a>>,
    mut batches: Batches,
    out: Emitter,
) -> Result<()> {
    // The ordinary merge reads either memory or files, and the adaptive one both.
    if batches.files > 0 && !job.context.settings.enable_adaptive_aggregator {
        for lane in &mut lanes {
            lane.spill(true, true, &mut batches).await?;
        }
    }
    job.story.phase(Phase::MergeGroups);
    let is_whole = |lane: &Lane| lane.mode() == TableMode::SingleLevel && lane.set_aside.rows == 0;
    match &mut lanes[..] {
        [] => Ok(()),
        lanes if batches.files == 0 && lanes.iter().all(is_whole) => into_first(job, lanes, &out).await,
        lanes => by_part(job, lanes, batches, &out).await,
    }
}

async fn into_first(job: &GroupBy<'_>, lanes: &mut [Lane<'_>], out: &Emitter) -> Result<()> {
    let inputs = lanes.iter().map(|lane| lane.table.weight.groups).sum();
    for lane in 1..lanes.len() {
        job.context.pause().await;
        let theirs = &mut lanes[lane].table;
        let (partial, count) = (theirs.partial()?, theirs.weight.groups);
        theirs.keep_only_weight();
        theirs.weight.free(None, count)?;
        let first = &mut lanes[0].table;
        let before = first.weight.groups;
        let groups = first.add_groups(&partial, true)?;
        first.weight.resize(|_| {})?;
        let (new_groups, folds) = (first.weight.groups - before, job.story.folds(job, first, &partial, &groups)?);
        let source = Source::Table { lane: lane as u32 };
        job.story.tell_all(lanes, None, || GroupEvent::Merged { part: None, source, count, new_groups, folds });
    }
    let results = lanes[0].table.results()?;
    // All results are made before the table is freed.
    let _held = job.context.ledger.reserve(Owner::Buffers, results.data_bytes(job.context.profile))?;
    job.story.tell_all(lanes, None, || GroupEvent::Emitted {
        part: None,
        inputs,
        read_bytes: 0,
        groups: row_set(&results),
    });
    let weight = &mut lanes[0].table.weight;
    weight.free(None, weight.groups)?;
    emit(job, results, out).await;
    Ok(())
}

async fn by_part<'a>(job: &'a GroupBy<'a>, lanes: &mut [Lane<'a>], mut batches: Batches, out: &Emitter) -> Result<()> {
    for lane in lanes.iter_mut() {
        job.context.pause().await;
        lane.hand_over(&mut batches)?;
    }
    for part in 0..job.parts {
        let (mut merged, mut inputs, mut read_bytes) = (Table::new(job), 0, 0);
        for batch in &mut batches.all {
            let Some((block, bytes)) = batch.take(job, part)? else { continue };
            let (source, count, before) = (batch.source, block.rows as u64, merged.weight.groups);
            match source {
                Source::Table { lane } => lanes[lane as usize].table.weight.free(Some(part), count)?,
                Source::SetAside { lane } => lanes[lane as usize].set_aside.free(count)?,
                Source::File(_) => {}
            }
            let groups =
                if batch.are_groups { merged.add_groups(&block, bytes == 0)? } else { merged.add_rows(&block)? };
            merged.weight.resize(|_| {})?;
            (inputs, read_bytes) = (inputs + count, read_bytes + bytes);
            if job.story.follows_rows() {
                let (new_groups, folds) =
                    (merged.weight.groups - before, job.story.folds(job, &mut merged, &block, &groups)?);
                let event = GroupEvent::Merged { part: Some(part as u32), source, count, new_groups, folds };
                job.story.tell_all(lanes, Some(&merged), || event);
            }
        }
        lanes.iter_mut().try_for_each(|lane| lane.table.weight.free(Some(part), 0))?;
        if inputs > 0 {
            let results = merged.results()?;
            let _held = job.context.ledger.reserve(Owner::Buffers, results.data_bytes(job.context.profile))?;
            drop(merged);
            let event =
                || GroupEvent::Emitted { part: Some(part as u32), inputs, read_bytes, groups: row_set(&results) };
            job.story.tell_all(lanes, None, event);
            emit(job, results, out).await;
        }
    }
    Ok(())
}

async fn emit(job: &GroupBy<'_>, results: Block, out: &Emitter) {
    job.story.count(|stats| stats.output_rows += results.rows as u64);
    for block in (Block { row_ids: None, ..results }).chunks(job.context.settings.block_rows()) {
        job.context.pause().await;
        out.emit(block).await;
    }
}
