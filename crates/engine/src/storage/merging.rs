//! What becomes of the rows that share a sorting key: in an INSERT's block, in OPTIMIZE and in FINAL.

use arrow_array::UInt32Array;
use arrow_buffer::BooleanBuffer;

use crate::aggregates::Aggregate;
use crate::block::{Block, ColumnId};
use crate::column::{Column, comparator};
use crate::error::{ErrorCode, Result};
use crate::expr::Expr;
use crate::types::DataType;

#[derive(Clone)]
pub(crate) struct Merging {
    pub rule: MergeRule,
    /// The columns that decide which row stays: the version and `is_deleted`, or the sign.
    pub deciders: Vec<Expr>,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MergeRule {
    /// The last row of the highest version stays.
    Replacing,
    /// Rows of opposite signs cancel.
    Collapsing,
    /// The first row stays, with the measures of all.
    Aggregating,
    /// The same, but a row whose sums are all zero is not stored.
    Summing,
}

#[derive(Clone)]
pub(crate) struct Measure {
    pub id: ColumnId,
    /// It reads the column as [`Measure::INPUT`].
    pub aggregate: Aggregate,
}

impl Measure {
    pub const INPUT: ColumnId = ColumnId(0);

    /// A sum wraps around in its column's own type.
    fn fold(&self, values: &Column, groups: &[u32], group_count: usize) -> Result<Column> {
        let block = Block::new(values.len(), vec![(Self::INPUT, values.clone())]);
        let (folded, to) = (self.aggregate.per_group(&block, groups, group_count)?, &values.data_type);
        if to.is_float() || folded.data_type.is_alike(to) {
            return folded.cast(to);
        }
        Ok(Column::narrowed(to.clone(), folded.widened::<i128>().into_owned()).with_nulls(folded.nulls().cloned()))
    }
}

impl Merging {
    /// One row or none for each key, or two that could not cancel. `order` sorts the block by `key`, older rows first.
    pub fn collapse(&self, block: &Block, key: &Column, order: &[u32]) -> Result<Block> {
        let compare = comparator(key, key);
        let runs = order.chunk_by(|&left, &right| compare(left as usize, right as usize).is_eq());
        let decider = self.deciders.first().map(|decider| decider.evaluate(block)).transpose()?;
        let kept: Vec<u32> = match (self.rule, decider) {
            (MergeRule::Replacing, None) => runs.map(|run| run[run.len() - 1]).collect(),
            (MergeRule::Replacing, Some(versions)) => {
                let compare = comparator(&versions, &versions);
                let newest = |run: &[u32]| run.iter().copied().max_by(|&a, &b| compare(a as usize, b as usize));
                runs.filter_map(newest).collect()
            }
            (MergeRule::Collapsing, Some(signs)) => runs.flat_map(|run| uncancelled(run, signs.values())).collect(),
            _ => return self.fold(block, runs),
        };
        block.take(&kept.into())
    }

    fn fold<'a>(&self, block: &Block, runs: impl Iterator<Item = &'a [u32]>) -> Result<Block> {
        let (mut groups, mut firsts) = (vec![0; block.rows], Vec::new());
        for run in runs {
            run.iter().for_each(|&row| groups[row as usize] = firsts.len() as u32);
            firsts.push(run[0]);
        }
        let firsts = UInt32Array::from(firsts);
        let column = |(id, values): &(ColumnId, Column)| match self.measures.iter().find(|each| each.id == *id) {
            Some(measure) if firsts.len() < block.rows => Ok((*id, measure.fold(values, &groups, firsts.len())?)),
            _ => Ok((*id, values.take(&firsts)?)),
        };
        Ok(Block::new(firsts.len(), block.columns.iter().map(column).collect::<Result<_>>()?))
    }

    /// The collapsed rows that a part keeps.
    pub fn stored(&self, block: Block) -> Result<Block> {
        if self.rule != MergeRule::Summing || self.measures.is_empty() {
            return Ok(block);
        }
        let mut kept = BooleanBuffer::new_unset(block.rows);
        for sums in self.measures.iter().map(|measure| block.column(measure.id)) {
            // The zero of a Nullable column is NULL.
            kept |= &match sums.data_type.is_nullable() {
                true => BooleanBuffer::collect_bool(block.rows, |row| !sums.is_null(row)),
                false => sums.truths(),
            };
        }
        block.filter(&kept)
    }

    /// The collapsed rows that FINAL gives.
    pub fn visible(&self, block: Block) -> Result<Block> {
        match (self.rule, &self.deciders[..]) {
            (MergeRule::Replacing, [_, is_deleted]) => block.filter(&!&is_deleted.evaluate(&block)?.truths()),
            (MergeRule::Collapsing, [sign]) => {
                block.filter(&sign.evaluate(&block)?.values::<i8>().iter().map(|&sign| sign > 0).collect())
            }
            _ => Ok(block),
        }
    }

    pub fn check(&self, block: &Block) -> Result<()> {
        let (column, name, allowed) = match (self.rule, &self.deciders[..]) {
            (MergeRule::Replacing, [_, is_deleted]) => (is_deleted, "is_deleted", [0, 1]),
            (MergeRule::Collapsing, [sign]) => (sign, "The sign", [-1, 1]),
            _ => return Ok(()),
        };
        column.evaluate(block)?.widened::<i64>().iter().find(|value| !allowed.contains(value)).map_or(Ok(()), |wrong| {
            let [one, other] = allowed;
            Err(ErrorCode::IncorrectData.because(format!("{name} must be {one} or {other}, not {wrong}")))
        })
    }
}

/// The first row of sign -1 and the last of sign 1, or whichever has more of its kind.
fn uncancelled(run: &[u32], signs: &[i8]) -> impl Iterator<Item = u32> + use<> {
    let is_state = |row: &u32| signs[*row as usize] > 0;
    let balance: i64 = run.iter().map(|&row| i64::from(signs[row as usize])).sum();
    let stays = balance != 0 || is_state(&run[run.len() - 1]);
    let cancel = run.iter().copied().find(|row| !is_state(row)).filter(|_| stays && balance <= 0);
    cancel.into_iter().chain(run.iter().copied().rfind(is_state).filter(|_| stays && balance >= 0))
}

/// A sorting key's values as one column. With no key, all rows are equal.
pub(crate) fn key_column(mut parts: Vec<Column>, rows: usize) -> Column {
    match parts.len() {
        0 => Column::defaults(&DataType::UINT8, rows),
        1 => parts.remove(0),
        _ => Column::of_tuples(parts),
    }
}
