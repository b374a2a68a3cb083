//! What each kind of join makes of rows whose keys are equal. Every algorithm ends here.
//!
//! | Join | A left row with matches gives | With none | A right row that nothing matched gives |
//! |---|---|---|---|
//! | ALL | every match | filler, if LEFT or FULL | filler, if RIGHT or FULL |
//! | ANY LEFT, ASOF | its first match | filler, if LEFT | |
//! | SEMI LEFT | its first match | | |
//! | ANY INNER | its first match, unless an earlier row took it | | |
//! | ANY RIGHT, SEMI RIGHT | every match that no earlier row took | | filler, if ANY |
//! | ANTI | nothing | filler, if LEFT | filler, if RIGHT |

use std::ops::Range;

use arrow_array::UInt32Array;
pub(super) use joinscope_kernels::pairs::Pairs;
use joinscope_kernels::pairs::Wanted;
use joinscope_kernels::select::set_rows;
use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::{Event, Side};

use super::Join;
use super::output::Output;
use crate::block::Block;
use crate::column::Column;
use crate::error::Result;

/// Right rows that left rows are being matched with.
pub(super) struct RightRows<'a> {
    join: &'a Join<'a>,
    pub block: Block,
    /// The output columns, then a row of filler if the join can need it.
    outputs: Block,
    /// Empty unless the join cares.
    pub used: Vec<bool>,
}

/// Left rows that are being matched, and which of them have found a match so far.
pub(super) struct LeftRows {
    pub block: Block,
    matched: Vec<bool>,
}

impl LeftRows {
    pub fn new(block: Block) -> Self {
        Self { matched: vec![false; block.rows], block }
    }
}

impl Join<'_> {
    /// Whether the join must remember which right rows have matched.
    pub(super) fn flags_used_rows(&self) -> bool {
        let (kind, strictness) = (self.plan.kind, self.plan.strictness);
        matches!(kind, JoinKind::Right | JoinKind::Full) || (kind, strictness) == (JoinKind::Inner, Strictness::Any)
    }

    /// A block of no rows with the columns that `side` brings to the join.
    pub(super) fn no_rows(&self, side: Side) -> Block {
        let input = self.plan.input(side);
        let computed = input.computed().map(|(id, expr)| (id, expr.data_type.clone()));
        let schema: Vec<_> = input.plan.schema().into_iter().chain(computed).collect();
        Block::new(0, schema.iter().map(|(id, data_type)| (*id, Column::defaults(data_type, 0))).collect())
    }

    fn output_columns(&self, side: Side, block: &Block, with_filler: bool) -> Result<Block> {
        let columns = self.plan.input(side).outputs.iter().map(|(id, data_type)| {
            let column = block.column(*id).retyped(data_type);
            if !with_filler {
                return Ok((*id, column));
            }
            let filler = Column::defaults(data_type, 1);
            let filler = if self.context.recorder.is_some() { filler.marked_as_filler() } else { filler };
            Ok((*id, Column::concat(&[&column, &filler])?))
        });
        Ok(Block::new(block.rows + usize::from(with_filler), columns.collect::<Result<_>>()?))
    }
}

impl<'a> RightRows<'a> {
    pub fn new(join: &'a Join<'a>, block: Block) -> Result<Self> {
        let outputs = join.output_columns(Side::Right, &block, join.plan.keeps_unmatched(Side::Left))?;
        Ok(Self { join, outputs, used: vec![false; if join.flags_used_rows() { block.rows } else { 0 }], block })
    }

    /// The output for `candidates`, which are pairs with equal keys. The left rows in `finished` will get no more
    /// candidates, so those of them that have no match by now never will.
    pub fn join(&mut self, left: &mut LeftRows, candidates: Pairs, finished: Range<usize>) -> Result<Block> {
        let mut pairs = self.passing_residual(&left.block, candidates)?;
        let plan = self.join.plan;
        let wanted = match (plan.strictness, plan.kind) {
            (Strictness::All, _) => Wanted::All,
            (Strictness::Anti, _) => Wanted::None,
            (_, JoinKind::Right) => Wanted::FirstOfRight,
            (_, JoinKind::Inner) => Wanted::FirstOfBoth,
            _ => Wanted::FirstOfLeft,
        };
        if !matches!((wanted, plan.kind), (Wanted::All, JoinKind::Inner | JoinKind::Cross)) {
            pairs.select(wanted, &mut left.matched, &mut self.used);
        }
        if plan.keeps_unmatched(Side::Left) {
            pairs.fill(finished, &left.matched, self.block.rows as u32);
        }
        self.join.observer.output(&left.block, &self.block, each(&pairs));
        side_by_side(&self.join.output_columns(Side::Left, &left.block, false)?, &self.outputs, pairs)
    }

    fn passing_residual(&self, left: &Block, candidates: Pairs) -> Result<Pairs> {
        let Some(residual) = &self.join.plan.residual else { return Ok(candidates) };
        let read = residual.columns();
        let [left, right] =
            [left, &self.block].map(|block| Block { row_ids: None, ..block.only(|id| read.contains(&id)) });
        let passes = residual.evaluate(&side_by_side(&left, &right, candidates.clone())?)?.truths();
        Ok(candidates.take(&set_rows(&passes)))
    }

    /// For a RIGHT or FULL join: sends those of `rows` that nothing matched.
    pub async fn emit_unmatched(&self, mut rows: Vec<u32>, output: &mut Output<'_>) -> Result<()> {
        rows.retain(|&row| !self.used[row as usize]);
        self.join.observer.event(|| Event::UnmatchedEmitted { output_rows: rows.len() as u64 });
        for rows in rows.chunks(output.block_rows()) {
            output.send(self.with_filler(rows)?).await?;
        }
        Ok(())
    }

    pub fn all(&self) -> Vec<u32> {
        (0..self.block.rows as u32).collect()
    }

    fn with_filler(&self, rows: &[u32]) -> Result<Block> {
        let no_left = self.join.no_rows(Side::Left);
        let pairs = Pairs { left: vec![0; rows.len()], right: rows.to_vec() };
        self.join.observer.output(&no_left, &self.block, each(&pairs));
        side_by_side(&self.join.output_columns(Side::Left, &no_left, true)?, &self.outputs, pairs)
    }
}

fn each(pairs: &Pairs) -> impl Iterator<Item = (u32, u32)> {
    pairs.left.iter().copied().zip(pairs.right.iter().copied())
}

fn side_by_side(left: &Block, right: &Block, pairs: Pairs) -> Result<Block> {
    // When each left row has exactly one match, as with a foreign key, its columns pass through uncopied. A few rows
    // are copied even so, or they would keep their whole block in memory.
    let mut joined = match pairs.left_range().filter(|rows| 2 * rows.len() > left.rows) {
        Some(rows) => left.slice(rows),
        None => left.take(&UInt32Array::from(pairs.left))?,
    };
    joined.columns.extend(right.take(&UInt32Array::from(pairs.right))?.columns);
    Ok(joined)
}
