//! The nested loop: keep the right side, and test every left row against all of it.
//!
//! It needs no equality, so it can run any condition. It takes left rows times right rows, which is why every other
//! algorithm exists.

use joinscope_kernels::select::set_rows;
use joinscope_trace::{Comparison, Event, Phase, RowEvent, Side};

use super::Join;
use super::input::Input;
use super::output::Output;
use super::semantics::{LeftRows, Pairs, RightRows};
use super::stored::{Allocation, StoredBlocks};
use super::table::Keep;
use crate::error::Result;
use crate::observer::row_ids;

pub(super) async fn run<'a>(join: &'a Join<'a>, output: &mut Output<'a>) -> Result<()> {
    let (plan, observer) = (join.plan, &join.observer);
    observer.event(|| Event::PhaseBegan(Phase::Build));
    let (mut input, mut stored) = (Input::new(join, Side::Right), StoredBlocks::new(join, Keep::All));
    while let Some(block) = input.next().await? {
        let bytes = stored.bytes_of(join, &block, Allocation::Exact);
        stored.push(block, bytes)?;
        observer.count_join_bytes();
        observer.event(|| Event::BlockStored { rows: stored.rows as u64 });
    }
    let settings = &join.plan.settings;
    if (1..stored.memory.bytes()).contains(&settings.max_bytes_in_join)
        || (1..stored.rows as u64).contains(&settings.max_rows_in_join)
    {
        join.context.notice(
            "ClickHouse keeps the right rows past the join's size limit in a file. Joinscope keeps them in memory."
                .to_owned(),
        );
    }
    let mut right = RightRows::new(join, stored.take_all(join, |_| true)?)?;
    let keyed = plan.keyed(Side::Right, 0, &right.block);
    let eligible: Vec<u32> = keyed.admitted().map_or_else(|| right.all(), |admitted| set_rows(&admitted));

    observer.event(|| Event::PhaseBegan(Phase::Probe));
    let mut input = Input::new(join, Side::Left);
    while let Some(block) = input.next().await? {
        let keyed = plan.keyed(Side::Left, 0, &block);
        let (listener, admitted) = (observer.rows_of(&keyed.block), keyed.admitted());
        let (rows, mut left, mut block_output) = (block.rows, LeftRows::new(block), 0);
        let rows_at_once = output.block_rows().div_ceil(eligible.len().max(1));
        for start in (0..rows).step_by(rows_at_once) {
            let stretch = start..rows.min(start + rows_at_once);
            let pairs = Pairs::crossing(stretch.clone(), admitted.as_ref(), &eligible);
            if let Some(tell) = &listener {
                for row in stretch.clone().filter(|&row| keyed.admits(row, tell)) {
                    let ids = eligible.iter().map_while(|&right_row| row_ids(&right.block).get(right_row as usize));
                    ids.for_each(|&right| tell(row, RowEvent::Compared { right, outcome: Comparison::Tested }));
                }
            }
            let tested = pairs.len() as u64;
            observer.count(|stats| stats.comparisons += tested);
            let output_rows = output.send(right.join(&mut left, pairs, stretch)?).await?;
            observer.event(|| Event::PairsTested { pairs: tested, output_rows });
            block_output += output_rows;
        }
        observer.event(|| Event::BlockProbed { rows: rows as u64, output_rows: block_output });
    }
    if plan.keeps_unmatched(Side::Right) {
        observer.event(|| Event::PhaseBegan(Phase::Unmatched));
        right.emit_unmatched(right.all(), output).await?;
    }
    Ok(())
}
