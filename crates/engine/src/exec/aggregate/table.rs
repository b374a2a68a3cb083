//! Some groups: their keys, their states, and their weight in ClickHouse's bytes.

use arrow_array::UInt32Array;
use joinscope_trace::groups::KeyMethod;

use super::GroupBy;
use super::weight::Weight;
use crate::aggregates::{ABSENT, Growth, Numbering, Running, Targets};
use crate::block::{Block, ColumnId};
use crate::column::{Column, SortKey, sorted_order};
use crate::error::Result;

pub(super) struct Table<'a> {
    job: &'a GroupBy<'a>,
    numbering: Numbering,
    /// Each group's key, in the order of their numbers, with the id of the row that began it.
    pub keys: Vec<Block>,
    pub states: Vec<Running<'a>>,
    pub weight: Weight,
}

impl<'a> Table<'a> {
    pub fn new(job: &'a GroupBy<'a>) -> Self {
        Self {
            job,
            numbering: Numbering::new(job.plan.keys.iter().map(|(_, key)| key.data_type.clone())),
            keys: Vec::new(),
            states: job.plan.aggregates.iter().map(|(_, aggregate)| aggregate.start()).collect(),
            weight: Weight::new(job.method, job.context, job.story.tally()),
        }
    }

    pub fn len(&self) -> usize {
        self.weight.groups as usize
    }

    /// Returns each row's group, or nothing if there is no key.
    pub fn add_rows(&mut self, rows: &Block) -> Result<Vec<u32>> {
        let groups = self.find_or_add(rows, true)?;
        self.update(rows, &groups)?;
        Ok(groups)
    }

    /// Adds the rows whose keys it has. Returns each row's group, or `ABSENT`.
    pub fn add_known_rows(&mut self, rows: &Block) -> Result<Vec<u32>> {
        let groups = self.numbering.find(&self.job.keys_of(rows))?;
        let known: Vec<_> = (0..).zip(&groups).filter(|(_, group)| **group != ABSENT).map(|(row, _)| row).collect();
        if known.len() == rows.rows {
            self.update(rows, &groups)?;
        } else if !known.is_empty() {
            let targets: Vec<_> = known.iter().map(|&row: &u32| groups[row as usize]).collect();
            self.update(&rows.take(&known.into())?, &targets)?;
        }
        Ok(groups)
    }

    /// Merges another table's [`Table::partial`] groups. If that is still in memory, a new group only points into it.
    pub fn add_groups(&mut self, partial: &Block, is_in_memory: bool) -> Result<Vec<u32>> {
        let was_empty = self.len() == 0;
        let mut groups = self.find_or_add(partial, !is_in_memory)?;
        groups.resize(partial.rows, 0);
        let (count, states) = (self.len(), &partial.columns[self.job.plan.keys.len()..]);
        self.states.iter_mut().zip(states).try_for_each(|(own, (_, theirs))| own.merge(&groups, count, theirs))?;
        self.weight.growth = self.growth();
        if was_empty && is_in_memory {
            self.weight.borrowed_bytes = self.weight.growth.arena_bytes;
        }
        self.weight.settle()?;
        Ok(groups)
    }

    fn find_or_add(&mut self, block: &Block, allocates: bool) -> Result<Vec<u32>> {
        let (job, key_count) = (self.job, self.job.plan.keys.len());
        let (groups, new_rows) = match key_count {
            0 => (Vec::new(), if self.len() == 0 { vec![0] } else { Vec::new() }),
            _ => self.numbering.assign(&job.keys_of(block)).map(|found| (found.numbers, found.new_rows))?,
        };
        if new_rows.is_empty() {
            return Ok(groups);
        }
        let keys = block.only(|id| (id.0 as usize) < key_count).take(&UInt32Array::from(new_rows))?;
        match self.weight.is_two_level {
            true => job.hashes_of(&keys)?.into_iter().for_each(|hash| self.weight.add_keys(job.part_of(hash), 1)),
            false => self.weight.add_keys(0, keys.rows as u64),
        }
        if allocates {
            self.weight.allocate(keys.rows as u64, job.method.key_bytes(&job.keys_of(&keys), job.context.profile));
        }
        self.keys.push(keys);
        Ok(groups)
    }

    fn update(&mut self, rows: &Block, groups: &[u32]) -> Result<()> {
        let targets = if self.job.plan.keys.is_empty() { Targets::Only(rows.rows) } else { Targets::Each(groups) };
        let count = self.len();
        for (states, places) in self.states.iter_mut().zip(&self.job.inputs) {
            states.add(targets, count, places.iter().map(|&place| rows.columns[place].1.clone()).collect())?;
        }
        self.weight.growth = self.growth();
        self.weight.settle()
    }

    fn growth(&self) -> Growth {
        self.states.iter().filter_map(Running::growth).fold(Growth::default(), |sum, growth| sum + growth)
    }

    pub fn turn_two_level(&mut self) -> Result<()> {
        let hashes = self.keys.iter().map(|keys| self.job.hashes_of(keys)).collect::<Result<Vec<_>>>()?;
        self.weight.split(self.job.parts, hashes.into_iter().flatten().map(|hash| self.job.part_of(hash)));
        self.weight.settle()
    }

    /// The keys, then a column of states for each aggregate. The table must have a group.
    pub fn partial(&mut self) -> Result<Block> {
        let mut block = Block::concat(&self.keys)?;
        for states in &mut self.states {
            block.columns.push((ColumnId(block.columns.len() as u32), states.states(block.rows)?));
        }
        Ok(block)
    }

    /// Frees the real keys and states, once [`Table::partial`] has them.
    pub fn keep_only_weight(&mut self) {
        let Self { numbering, keys, states, .. } = Self::new(self.job);
        (self.numbering, self.keys, self.states) = (numbering, keys, states);
    }

    /// The finished groups, under the plan's column ids. With no keys there is one, even for no rows.
    pub fn results(&mut self) -> Result<Block> {
        let plan = self.job.plan;
        let mut block = if self.keys.is_empty() { Block::new(1, Vec::new()) } else { Block::concat(&self.keys)? };
        let keys = self.job.keys_of(&block);
        block.columns.iter_mut().zip(&plan.keys).for_each(|(column, (id, _))| column.0 = *id);
        for (states, (id, _)) in self.states.iter_mut().zip(&plan.aggregates) {
            block.columns.push((*id, states.finish(block.rows)?));
        }
        match &keys[..] {
            // An array is read from its first cell to its last, and people rely on that order.
            [key] if self.job.method.kind == KeyMethod::Array && block.rows > 1 && !key.data_type.is_text() => {
                let cells =
                    Column::of_numbers(crate::DataType::UINT64, key.raw_bits()).with_nulls(key.nulls().cloned());
                block.take(&sorted_order(&[SortKey::ascending(cells)]))
            }
            _ => Ok(block),
        }
    }
}
