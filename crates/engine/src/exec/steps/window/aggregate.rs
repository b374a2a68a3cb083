//! An aggregate function over each row's frame. Any aggregate can take each different frame as a group, which costs
//! the sum of their lengths. Those that add up or pick a row have a way that takes one pass.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::ops::{Add, Range};
use std::rc::Rc;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use joinscope_sql::ast::{Bound, Frame};
use joinscope_trace::{Owner, units};

use super::places::Places;
use crate::aggregates::Aggregate;
use crate::block::Block;
use crate::column::{Column, ranking};
use crate::context::Context;
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::{DataType, Number, power_of_ten};

/// The most rows in all frames together, for an aggregate that has to read each frame anew.
const MAX_FRAME_ROWS: u64 = 1_000_000_000;

/// Frames are aggregated once they hold this many rows together.
const BATCH_ROWS: usize = 1 << 16;

pub(super) async fn over_frames(
    aggregate: &Aggregate,
    all: &Block,
    places: &Places,
    frame: Frame,
    context: &Rc<Context>,
) -> Result<Column> {
    let frames: Vec<_> = places.frames(frame).collect();
    let counted = aggregate.condition.as_ref().map(|condition| condition.evaluate(all)).transpose()?;
    let counted = counted.map_or_else(|| BooleanBuffer::new_set(all.rows), |counted| counted.truths());
    let extreme = |wanted| Ok(ranking(&aggregate.arguments[aggregate.arguments.len() - 1].evaluate(all)?, wanted));
    // Taking a float out of a sum again would leave its rounding behind.
    let can_add_up = |value: &Expr| {
        let is_number = value.data_type.number().is_some() || value.data_type.decimal().is_some();
        is_number && (frame.start == Bound::First || !value.data_type.is_float())
    };
    let frames = match &*aggregate.name {
        "count" => return Ok(Column::narrowed(aggregate.data_type.clone(), sums(&frames, &counted, |_| 1i128))),
        "sum" | "avg" if can_add_up(&aggregate.arguments[0]) => return added_up(aggregate, all, &frames, &counted),
        "min" | "argMin" => {
            extreme(Ordering::Less).map(|order| winners(&frames, &counted, &|new, old| order(new, old).is_lt()))
        }
        "max" | "argMax" => {
            extreme(Ordering::Greater).map(|order| winners(&frames, &counted, &|new, old| order(new, old).is_gt()))
        }
        "any" => Ok(winners(&frames, &counted, &|_, _| false)),
        "anyLast" => Ok(winners(&frames, &counted, &|_, _| true)),
        _ => Ok::<_, crate::Error>(frames),
    };
    as_groups(aggregate, all, frames?, context).await
}

/// Each frame's sum, kept up by adding the rows that enter and taking out those that leave.
fn sums<T: Copy + Default + Add<Output = T> + std::ops::Neg<Output = T>>(
    frames: &[Range<usize>],
    counted: &BooleanBuffer,
    value: impl Fn(usize) -> T,
) -> Vec<T> {
    let (mut total, mut held) = (T::default(), 0..0);
    let sums = frames.iter().map(|frame| {
        if frame.start >= held.end {
            (total, held) = (T::default(), frame.start..frame.start);
        }
        total =
            (held.start..frame.start).filter(|&row| counted.value(row)).fold(total, |total, row| total + -value(row));
        total = (held.end..frame.end).filter(|&row| counted.value(row)).fold(total, |total, row| total + value(row));
        held = frame.clone();
        total
    });
    sums.collect()
}

fn added_up(aggregate: &Aggregate, all: &Block, frames: &[Range<usize>], counted: &BooleanBuffer) -> Result<Column> {
    let (values, data_type) = (aggregate.arguments[0].evaluate(all)?, &aggregate.data_type);
    let counts = sums(frames, counted, |_| 1i128);
    let mut totals = if values.data_type.is_float() {
        let values = values.widened::<f64>();
        Column::of_numbers(DataType::FLOAT64, sums(frames, counted, |row| values[row]))
    } else {
        let wide = values.widened::<i128>();
        let totals = sums(frames, counted, |row| std::num::Wrapping(wide[row]));
        // A total of integers wraps at 64 bits, in an average too.
        let held_as = match values.data_type.number() {
            Some(number) => DataType::Number(Number::integer(number.is_signed(), 8)),
            None if aggregate.name == "sum" => data_type.clone(),
            None => DataType::FLOAT64,
        };
        Column::narrowed(held_as, totals.into_iter().map(|total| total.0).collect())
    };
    if aggregate.name == "avg" {
        let unit = power_of_ten(values.data_type.scale().unwrap_or(0)) as f64;
        let floats = totals.widened::<f64>();
        let averages = floats.iter().zip(&counts).map(|(total, &count)| total / unit / count as f64);
        totals = Column::of_numbers(DataType::FLOAT64, averages.collect::<Vec<_>>());
    }
    let nulls = data_type.is_nullable().then(|| counts.iter().map(|&count| count > 0).collect::<NullBuffer>());
    Ok(totals.retyped(data_type).with_nulls(nulls))
}

/// Narrows each frame to the one row that the aggregate would pick, or to none.
fn winners(
    frames: &[Range<usize>],
    counted: &BooleanBuffer,
    beats: &dyn Fn(usize, usize) -> bool,
) -> Vec<Range<usize>> {
    // The rows that may yet win, the best first.
    let (mut candidates, mut next) = (VecDeque::new(), 0);
    let winners = frames.iter().map(|frame| {
        for row in (next..frame.end).filter(|&row| counted.value(row)) {
            while candidates.pop_back_if(|old| beats(row, *old)).is_some() {}
            candidates.push_back(row);
        }
        next = frame.end;
        while candidates.pop_front_if(|row| *row < frame.start).is_some() {}
        candidates.front().map_or(0..0, |&row| row..row + 1)
    });
    winners.collect()
}

async fn as_groups(
    aggregate: &Aggregate,
    all: &Block,
    frames: Vec<Range<usize>>,
    context: &Rc<Context>,
) -> Result<Column> {
    let repeats = || frames.chunk_by(|this, next| this == next);
    if repeats().map(|same| same[0].len() as u64).sum::<u64>() > MAX_FRAME_ROWS {
        let most = units::count(MAX_FRAME_ROWS);
        return Err(ErrorCode::TooManyRows
            .because(format!("The frames of this {} hold over {most} rows together", aggregate.name)));
    }
    let read: Vec<_> = aggregate.arguments.iter().chain(&aggregate.condition).flat_map(Expr::columns).collect();
    let (all, mut memory) = (all.only(|id| read.contains(&id)), context.ledger.open(Owner::Other));
    let (mut results, mut repeats) = (Vec::new(), repeats().peekable());
    while repeats.peek().is_some() {
        context.pause().await;
        let (mut rows, mut groups, mut group_of_frame, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some(same) = repeats.next_if(|_| rows.len() + count < BATCH_ROWS) {
            rows.extend(same[0].clone().map(|row| row as u32));
            groups.resize(rows.len(), count as u32);
            group_of_frame.resize(group_of_frame.len() + same.len(), count as u32);
            count += 1;
        }
        let values = aggregate.per_group(&all.take(&rows.into())?, &groups, count)?;
        // Counted before it is made, as one large value may be repeated for a whole partition.
        memory.add(values.data_bytes(context.profile) / count as u64 * group_of_frame.len() as u64)?;
        results.push(values.take(&group_of_frame.into())?);
    }
    Column::concat(&results.iter().collect::<Vec<_>>())
}
