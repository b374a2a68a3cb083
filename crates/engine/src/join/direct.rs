//! The direct join: no build phase. Each left block's keys are looked up in something that is there already.

use futures::{StreamExt, TryStreamExt};
use joinscope_trace::{Event, Phase, Side};

use super::hash::Build;
use super::input::Input;
use super::output::Output;
use super::probe::Probe;
use super::stored::Allocation;
use super::table::Partitioning;
use super::{Join, KeySet};
use crate::block::Block;
use crate::error::Result;
use crate::exec;
use crate::observer::Observer;
use crate::plan::{Plan, Scan};
use crate::storage::LoadedDictionary;

pub(super) async fn run<'a>(join: &'a Join<'a>, output: &mut Output<'a>) -> Result<()> {
    let mut resident = join.plan.dictionary.as_deref().map(|dictionary| in_dictionary(join, dictionary)).transpose()?;
    join.observer.event(|| Event::PhaseBegan(Phase::Probe));
    let mut left = Input::new(join, Side::Left);
    while let Some(block) = left.next().await? {
        match &mut resident {
            Some(probe) => probe.join_block(block, output).await?,
            None => {
                let mut probe = in_table(join, &block).await?;
                probe.join_block(block, output).await?;
                drop(probe);
                join.observer.event(|| Event::TableDropped);
            }
        }
    }
    Ok(())
}

/// A dictionary is a finished join table that outlives the query, and whose memory is not the query's.
fn in_dictionary<'a>(join: &'a Join<'a>, dictionary: &LoadedDictionary) -> Result<Probe<'a>> {
    let Plan::Scan(Scan { columns, .. }) = &join.plan.right.plan else {
        unreachable!("only a bare dictionary is joined directly")
    };
    let rows = dictionary.rows();
    let mut right =
        Block::new(rows.rows, columns.iter().map(|&(id, position)| (id, rows.columns[position].clone())).collect());
    join.introduce(Side::Right, &mut right);
    dictionary.index.show(&join.observer, &right);
    Probe::new(join, Partitioning::Single, vec![dictionary.index.table.clone()], right, Vec::new(), Vec::new())
}

/// A MergeTree table is read anew for each left block, for the rows with that block's keys.
async fn in_table<'a>(join: &'a Join<'a>, left: &Block) -> Result<Probe<'a>> {
    let (plan, context) = (join.plan, join.context);
    let wanted_keys = left.column(plan.left.keys()[0].id);
    // The set's bytes are the join's, but its rows are no part of the story.
    let mut observer = Observer::detached();
    observer.join_bytes = join.observer.join_bytes.clone();
    let mut wanted = KeySet::new(&wanted_keys.data_type, &plan.settings, &context.ledger, observer)?;
    wanted.insert(wanted_keys)?;
    let key = plan.right.keys()[0].id;
    let blocks = join.with_keys(Side::Right, exec::run(&plan.right.plan, context));
    let found =
        blocks.map(move |block| block.and_then(|block| block.filter(&wanted.contains(block.column(key))?.truths())));
    let mut right =
        Input::of(join, Side::Right, found.try_filter(|block| std::future::ready(block.rows > 0)).boxed_local());
    let mut build = Build::new(join, Partitioning::Single, 0)?;
    while let Some(block) = right.next().await? {
        build.add(block, Allocation::Exact)?;
    }
    build.finish(false)
}
