//! The second half of a hash join: finished tables, taking left rows.

use std::rc::Rc;

use joinscope_kernels::table::Timeline;
use joinscope_trace::{Event, Phase, Side};

use super::Join;
use super::asof::AsofSearch;
use super::output::Output;
use super::semantics::{LeftRows, Pairs, RightRows};
use super::table::{JoinTable, Partitioning};
use crate::block::Block;
use crate::error::Result;
use crate::ledger::Reservation;

pub(super) struct Probe<'a> {
    join: &'a Join<'a>,
    partitioning: Partitioning,
    /// One for each branch of an OR.
    tables: Vec<Rc<JoinTable>>,
    right: RightRows<'a>,
    /// Rows that the first table has no cell for.
    unmatchable: Vec<u32>,
    /// For an ASOF join whose times are integers.
    timeline: Option<Timeline>,
    _memory: Vec<Reservation>,
}

impl<'a> Probe<'a> {
    pub fn new(
        join: &'a Join<'a>,
        partitioning: Partitioning,
        tables: Vec<Rc<JoinTable>>,
        right: Block,
        unmatchable: Vec<u32>,
        memory: Vec<Reservation>,
    ) -> Result<Self> {
        let timeline =
            AsofSearch::words(join.plan, Side::Right, &right).map(|times| Timeline::new(tables[0].lists(), &times));
        Ok(Self {
            join,
            partitioning,
            tables,
            timeline,
            right: RightRows::new(join, right)?,
            unmatchable,
            _memory: memory,
        })
    }

    pub fn keys(&self) -> usize {
        self.tables.iter().map(|table| table.keys()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.keys() == 0 && self.unmatchable.is_empty()
    }

    pub async fn join_block(&mut self, block: Block, output: &mut Output<'_>) -> Result<()> {
        let join = self.join;
        let block = self.grouped_by_lane(block)?;
        let look_up = |(clause, table): (usize, &Rc<JoinTable>)| {
            table.look_up(&join.plan.keyed(Side::Left, clause, &block), &join.observer_for(clause))
        };
        let found = self.tables.iter().enumerate().map(look_up).collect::<Result<Vec<_>>>()?;
        let asof = AsofSearch::new(join.plan, &block, &self.right.block);
        let nearest = self.nearest(&block, &found[0]);
        let (rows, mut left) = (block.rows, LeftRows::new(block));
        let (mut row, mut output_rows) = (0, 0);
        while row < rows {
            let start = row;
            let candidates = match &nearest {
                Some(nearest) => Pairs::of_found(nearest, &mut row, output.block_rows()),
                None => self.candidates(&found, asof.as_ref(), &mut row, output.block_rows()),
            };
            output_rows += output.send(self.right.join(&mut left, candidates, start..row)?).await?;
        }
        join.observer.event(|| Event::BlockProbed { rows: rows as u64, output_rows });
        Ok(())
    }

    /// Each left row's match in an ASOF join, where all can be searched for together.
    fn nearest(&self, left: &Block, found: &[u32]) -> Option<Vec<u32>> {
        let (plan, timeline) = (self.join.plan, self.timeline.as_ref()?);
        let (times, asof) = AsofSearch::words(plan, Side::Left, left).zip(plan.asof)?;
        Some(timeline.nearest(self.tables[0].lists(), found, &times, asof.looks_back, asof.or_equal))
    }

    /// Pairs for the left rows from `row` on, until there are about `most`.
    fn candidates(&self, found: &[Vec<u32>], asof: Option<&AsofSearch>, row: &mut usize, most: usize) -> Pairs {
        if let ([found], None) = (found, asof) {
            return self.tables[0].lists().pair(found, row, most);
        }
        let (mut pairs, mut any) = (Pairs::default(), Vec::new());
        while *row < found[0].len() && pairs.len() < most {
            let rows_in = |clause: usize| self.tables[clause].lists().rows(found[clause][*row]);
            match asof {
                Some(asof) => pairs.extend(*row, asof.nearest(*row, rows_in(0)).as_slice()),
                // A right row that meets several branches of an OR is still one match.
                None => {
                    any.clear();
                    any.extend((0..found.len()).flat_map(rows_in));
                    any.sort_unstable();
                    any.dedup();
                    pairs.extend(*row, &any);
                }
            }
            *row += 1;
        }
        pairs
    }

    /// Lanes that are joins of their own each get their share of a left block, so its order is lost.
    fn grouped_by_lane(&self, block: Block) -> Result<Block> {
        let Partitioning::Lanes { lanes: 2.. } = self.partitioning else { return Ok(block) };
        let routes = self.partitioning.route(&self.join.plan.keyed(Side::Left, 0, &block).keys, &[])?;
        block.take(&self.partitioning.rows_by_lane(&routes).concat().into())
    }

    /// The end of a RIGHT or FULL join: the right rows that no left row matched.
    pub async fn emit_unmatched(&self, output: &mut Output<'_>) -> Result<()> {
        if !self.join.plan.keeps_unmatched(Side::Right) {
            return Ok(());
        }
        self.join.observer.event(|| Event::PhaseBegan(Phase::Unmatched));
        self.right.emit_unmatched([self.tables[0].all_rows(), self.unmatchable.clone()].concat(), output).await
    }
}
