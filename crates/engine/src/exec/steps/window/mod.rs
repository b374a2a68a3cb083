//! Window functions. All rows are sorted by partition and order, and then each function is computed in one pass.

mod aggregate;
mod places;

use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_trace::Owner;

use self::places::{Place, Places};
use crate::block::Block;
use crate::column::{Column, SortKey};
use crate::context::Context;
use crate::error::{At, ErrorCode, Result};
use crate::exec::sort::{order_of, sort_keys};
use crate::exec::{Blocks, Emitter};
use crate::expr::Expr;
use crate::plan::steps::{Ranking, Window, WindowFunction, WindowKind};
use crate::types::DataType;

pub(crate) async fn window(mut input: Blocks<'_>, step: &Window, context: &Rc<Context>, out: Emitter) -> Result<()> {
    if step.only_numbers_rows() {
        return number_rows(input, step, out).await;
    }
    let (mut held, mut memory) = (Vec::new(), context.ledger.open(Owner::Other));
    while let Some(block) = input.try_next().await? {
        // A block of no columns still costs a place for each row.
        memory.add(block.data_bytes(context.profile).max(block.rows as u64 * 8))?;
        held.push(block);
    }
    if held.is_empty() {
        return Ok(());
    }
    let (mut all, places) = sorted(Block::concat(&std::mem::take(&mut held))?, step)?;
    for (id, function) in &step.functions {
        context.pause().await;
        let column = compute(function, &all, &places, context).await.at(step.span)?;
        memory.add(column.data_bytes(context.profile))?;
        all.columns.push((*id, column));
    }
    for block in all.chunks(context.settings.block_rows()) {
        context.pause().await;
        out.emit(block).await;
    }
    Ok(())
}

async fn number_rows(mut input: Blocks<'_>, step: &Window, out: Emitter) -> Result<()> {
    let mut next = 1;
    while let Some(mut block) = input.try_next().await? {
        let numbers = Column::of_numbers(DataType::UINT64, (next..next + block.rows as u64).collect::<Vec<_>>());
        next += block.rows as u64;
        block.columns.extend(step.functions.iter().map(|(id, _)| (*id, numbers.clone())));
        out.emit(block).await;
    }
    Ok(())
}

fn sorted(mut all: Block, step: &Window) -> Result<(Block, Places)> {
    let partition = step.partition.iter().map(|key| key.evaluate(&all).map(SortKey::ascending));
    let mut keys = partition.collect::<Result<Vec<_>>>()?;
    keys.extend(sort_keys(&all, &step.order)?);
    if !keys.is_empty() {
        let order = order_of(&keys)?;
        all = all.take(&order)?;
        for key in &mut keys {
            key.column = key.column.take(&order)?;
        }
    }
    let (partition, order) = keys.split_at(step.partition.len());
    let places = Places::new(all.rows, partition, order);
    Ok((all, places))
}

async fn compute(function: &WindowFunction, all: &Block, places: &Places, context: &Rc<Context>) -> Result<Column> {
    match &function.kind {
        WindowKind::Ranking(ranking) => Ok(rank(*ranking, places)),
        WindowKind::Aggregate(aggregate) => {
            aggregate::over_frames(aggregate, all, places, function.frame, context).await
        }
        WindowKind::OtherRow { operands, step, from_frame_start } => {
            let [values, offsets, defaults] = operands.each_ref().map(|operand: &Expr| operand.evaluate(all));
            let (offsets, least) = (offsets?, i64::from(*from_frame_start));
            let offsets = offsets.widened::<i64>();
            if let Some(offset) = offsets.iter().find(|&&offset| offset < least) {
                return Err(
                    ErrorCode::BadArguments.because(format!("The offset must be {least} or more, not {offset}"))
                );
            }
            let sources =
                places.frames(function.frame).zip(offsets.iter()).enumerate().map(|(row, (frame, &offset))| {
                    let origin = if *from_frame_start { frame.start as i64 - 1 } else { row as i64 };
                    let other = usize::try_from(origin.saturating_add(offset * i64::from(*step)));
                    other.ok().filter(|other| frame.contains(other)).unwrap_or(all.rows + row) as u32
                });
            Column::concat(&[&values?, &defaults?])?.take(&sources.collect::<Vec<_>>().into())
        }
    }
}

fn rank(ranking: Ranking, places: &Places) -> Column {
    let whole = |of: &dyn Fn(Place) -> usize| {
        Column::of_numbers(DataType::UINT64, places.iter().map(|place| of(place) as u64 + 1).collect::<Vec<_>>())
    };
    let share = |of: fn(Place) -> (usize, usize)| {
        let shares = places.iter().map(of).map(|(part, all)| part as f64 / all.max(1) as f64);
        Column::of_numbers(DataType::FLOAT64, shares.collect::<Vec<_>>())
    };
    match ranking {
        Ranking::RowNumber => whole(&|place| place.row - place.partition.start),
        Ranking::Rank => whole(&|place| place.peers.start - place.partition.start),
        Ranking::Dense => whole(&|place| place.groups_before),
        Ranking::Percent => share(|place| (place.peers.start - place.partition.start, place.partition.len() - 1)),
        Ranking::Cumulative => share(|place| (place.peers.end - place.partition.start, place.partition.len())),
        Ranking::Tile(tiles) => whole(&|Place { row, partition, .. }| {
            // The first few tiles have one row more than the others.
            let (index, tiles) = (row - partition.start, tiles.min(partition.len() as u64) as usize);
            let (size, larger) = (partition.len() / tiles, partition.len() % tiles);
            if index < larger * (size + 1) { index / (size + 1) } else { (index - larger) / size }
        }),
    }
}
