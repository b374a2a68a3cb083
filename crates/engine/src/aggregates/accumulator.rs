//! What every aggregate function can do: take rows, hand over its states, take another's states, and give results.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::ops::{Add, Sub};
use std::rc::Rc;

use super::Recipe;
use crate::column::{Column, span_of};
use crate::error::Result;
use crate::types::DataType;

/// Keeps the states of all groups in columns, and takes a block at a time.
pub(super) trait Accumulator {
    /// Adds empty states, up to this many. It comes before each of the other calls.
    fn resize(&mut self, group_count: usize);

    /// No argument is NULL.
    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()>;

    /// One value for each group, in a form that `merge` takes.
    fn states(&mut self) -> Result<Column>;

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()>;

    fn results(&mut self) -> Result<Column>;

    fn growth(&self) -> Option<Growth> {
        None
    }

    fn holding(&self, _group: u32) -> Option<Holding> {
        None
    }
}

/// The group of each row.
#[derive(Clone, Copy)]
pub(crate) enum Targets<'a> {
    /// This many rows of an aggregation with no keys.
    Only(usize),
    Each(&'a [u32]),
}

impl<'a> Targets<'a> {
    pub fn groups(self) -> Cow<'a, [u32]> {
        match self {
            Self::Only(rows) => vec![0; rows].into(),
            Self::Each(groups) => groups.into(),
        }
    }
}

/// What ClickHouse's states would have allocated beyond their fixed part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Growth {
    /// Freed only with the whole table.
    pub arena_bytes: u64,
    /// Freed with the state.
    pub heap_bytes: u64,
}

impl Growth {
    pub fn on_heap(heap_bytes: u64) -> Self {
        Self { heap_bytes, arena_bytes: 0 }
    }

    pub fn bytes(self) -> u64 {
        self.arena_bytes + self.heap_bytes
    }
}

impl Add for Growth {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { arena_bytes: self.arena_bytes + other.arena_bytes, heap_bytes: self.heap_bytes + other.heap_bytes }
    }
}

impl Sub for Growth {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { arena_bytes: self.arena_bytes - other.arena_bytes, heap_bytes: self.heap_bytes - other.heap_bytes }
    }
}

/// What one growing state keeps.
#[derive(Clone, Copy)]
pub(crate) struct Holding {
    pub values: u64,
    pub grown_bytes: u64,
}

/// The elements of `arrays`, each with the group of its array.
pub(super) fn flatten(groups: &[u32], arrays: &Column) -> (Vec<u32>, Column) {
    let (offsets, elements) = arrays.elements();
    let repeated = groups.iter().enumerate().flat_map(|(row, &group)| repeat_n(group, span_of(&offsets, row).len()));
    (repeated.collect(), elements)
}

/// An aggregate that is computed from others over the same rows, as an average is from a sum and a count.
pub(super) fn combine(
    parts: Vec<Recipe>,
    result: DataType,
    finish: impl Fn(&[Column]) -> Result<Column> + 'static,
) -> Recipe {
    let finish: Finish = Rc::new(finish);
    let keeping = parts[0].keeping;
    let recipe = Recipe::new(result, parts.iter().map(|part| part.state_bytes).sum(), move || Combined {
        parts: parts.iter().map(|part| (part.start)()).collect(),
        finish: finish.clone(),
    });
    Recipe { keeping, ..recipe }
}

type Finish = Rc<dyn Fn(&[Column]) -> Result<Column>>;

struct Combined {
    parts: Vec<Box<dyn Accumulator>>,
    finish: Finish,
}

impl Accumulator for Combined {
    fn resize(&mut self, group_count: usize) {
        self.parts.iter_mut().for_each(|part| part.resize(group_count));
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        self.parts.iter_mut().try_for_each(|part| part.add(targets, arguments))
    }

    fn states(&mut self) -> Result<Column> {
        // So `quantiles` has the states of `quantile`, and either can merge the other's.
        if let [only] = &mut self.parts[..] {
            return only.states();
        }
        Ok(Column::of_tuples(self.parts.iter_mut().map(|part| part.states()).collect::<Result<_>>()?))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        if let [only] = &mut self.parts[..] {
            return only.merge(groups, states);
        }
        self.parts.iter_mut().zip(states.fields()).try_for_each(|(part, states)| part.merge(groups, &states))
    }

    fn results(&mut self) -> Result<Column> {
        (self.finish)(&self.parts.iter_mut().map(|part| part.results()).collect::<Result<Vec<_>>>()?)
    }

    fn growth(&self) -> Option<Growth> {
        self.parts[0].growth()
    }

    fn holding(&self, group: u32) -> Option<Holding> {
        self.parts[0].holding(group)
    }
}
