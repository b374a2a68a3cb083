//! An aggregate at work.

use super::Aggregate;
use super::accumulator::{Accumulator, Growth, Holding, Targets};
use crate::block::Block;
use crate::column::Column;
use crate::error::Result;

/// One aggregate's states, for groups that are numbered from 0. Each method is told how many there are by now.
pub(crate) struct Running<'a> {
    aggregate: &'a Aggregate,
    accumulator: Box<dyn Accumulator>,
}

impl Aggregate {
    pub fn start(&self) -> Running<'_> {
        Running { aggregate: self, accumulator: (self.recipe.start)() }
    }

    /// Each group's result over one block. `groups` holds each row's group number.
    pub fn per_group(&self, block: &Block, groups: &[u32], group_count: usize) -> Result<Column> {
        let mut running = self.start();
        let inputs = self.inputs().map(|input| input.evaluate(block)).collect::<Result<_>>()?;
        running.add(Targets::Each(groups), group_count, inputs)?;
        running.finish(group_count)
    }
}

impl Running<'_> {
    /// `inputs` are the values of [`Aggregate::inputs`].
    pub fn add(&mut self, targets: Targets, group_count: usize, mut inputs: Vec<Column>) -> Result<()> {
        self.accumulator.resize(group_count);
        let counted = inputs.split_off(self.aggregate.arguments.len()).pop().map(|condition| condition.truths());
        for input in &mut inputs {
            let kept = counted.as_ref().map_or(Ok(input.clone()), |counted| input.filter(counted))?;
            *input = kept.retyped(input.data_type.plain());
        }
        match (counted, targets) {
            (None, _) => self.accumulator.add(targets, &inputs),
            (Some(counted), Targets::Only(_)) => self.accumulator.add(Targets::Only(counted.count_set_bits()), &inputs),
            (Some(counted), Targets::Each(groups)) => {
                let groups: Vec<_> = counted.set_indices().map(|row| groups[row]).collect();
                self.accumulator.add(Targets::Each(&groups), &inputs)
            }
        }
    }

    /// Every group's state as a value, which can be stored like any other.
    pub fn states(&mut self, group_count: usize) -> Result<Column> {
        self.accumulator.resize(group_count);
        self.accumulator.states()
    }

    /// Merges each of `states` into its group, as if its rows came after those that the group has had.
    pub fn merge(&mut self, groups: &[u32], group_count: usize, states: &Column) -> Result<()> {
        self.accumulator.resize(group_count);
        self.accumulator.merge(groups, states)
    }

    /// Every group's result so far.
    pub fn finish(&mut self, group_count: usize) -> Result<Column> {
        self.accumulator.resize(group_count);
        Ok(self.accumulator.results()?.retyped(&self.aggregate.data_type))
    }

    /// `None` if its states keep one value each, and that has always fitted.
    pub fn growth(&self) -> Option<Growth> {
        self.accumulator.growth()
    }

    /// `None` unless its states keep many values.
    pub fn holding(&self, group: u32) -> Option<Holding> {
        self.accumulator.holding(group)
    }
}
