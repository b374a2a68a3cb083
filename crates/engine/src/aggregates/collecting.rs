//! Aggregates that keep their values: groupArray, groupUniqArray and uniqExact, and what `-Distinct` is made of.

use std::rc::Rc;

use arrow_buffer::BooleanBuffer;

use super::accumulator::{Accumulator, Growth, Holding, Targets, flatten};
use super::container::{Container, node_bytes};
use super::{Function, Numbering, Recipe, Signature, plain};
use crate::column::{Column, offsets};
use crate::error::{ErrorCode, Result};
use crate::types::{DataType, Layout, Number};

pub(super) const FUNCTIONS: &[Function] = &[
    Function { names: &["groupArray", "ARRAY_AGG"], arity: 1..=1, parameters: 0..=1, bind: group_array },
    Function { names: &["groupUniqArray"], arity: 1..=1, parameters: 0..=1, bind: group_unique_array },
    plain(&["uniqExact", "COUNTDISTINCT"], 1..=usize::MAX, count_distinct),
];

fn group_array(call: &Signature) -> Result<Recipe> {
    let container = match call.types[0].layout() {
        Layout::Fixed(number) => Container::Array { item_bytes: number.width() as u64, has_nodes: false },
        _ => Container::Array { item_bytes: 8, has_nodes: true },
    };
    Ok(collect(&call.types, container, limit(call)?, DataType::array_of(call.types[0].clone()), Lists::arrays))
}

fn group_unique_array(call: &Signature) -> Result<Recipe> {
    let container = Container::set_of(&call.types);
    Ok(collect(&call.types, container, limit(call)?, DataType::array_of(call.types[0].clone()), Lists::arrays))
}

fn count_distinct(call: &Signature) -> Result<Recipe> {
    let count = |lists: &Lists| Ok(Column::narrowed(DataType::UINT64, lists.lengths.clone()));
    Ok(collect(&call.types, Container::set_of(&call.types), u32::MAX, DataType::UINT64, count).never_null())
}

/// `inner`, over each group's distinct values.
pub(super) fn over_distinct(inner: Recipe, types: &[DataType]) -> Recipe {
    let (is_never_null, has_many) = (inner.is_never_null, types.len() > 1);
    let recipe = collect(types, Container::set_of(types), u32::MAX, inner.result.clone(), move |lists| {
        let (values, mut accumulator) = (lists.values()?, (inner.start)());
        accumulator.resize(lists.lengths.len());
        accumulator.add(Targets::Each(&lists.groups), &if has_many { values.fields() } else { vec![values] })?;
        accumulator.results()
    });
    Recipe { is_never_null, ..recipe }
}

fn limit(call: &Signature) -> Result<u32> {
    let Some(given) = call.parameters.first() else { return Ok(u32::MAX) };
    match given.data_type.number().filter(|number| !number.is_float()).map(|_| given.widened::<i128>()[0]) {
        Some(limit @ 1..) => Ok(u32::try_from(limit).unwrap_or(u32::MAX)),
        _ => Err(ErrorCode::BadArguments.because(format!("The parameter of {} must be 1 or more", call.name))),
    }
}

/// Keeps up to `limit` values of each group, in a set each only once, and makes the results from them.
pub(super) fn collect(
    types: &[DataType],
    container: Container,
    limit: u32,
    result: DataType,
    finish: impl Fn(&Lists) -> Result<Column> + 'static,
) -> Recipe {
    let none = as_one(&types.iter().map(|each| Column::defaults(each, 0)).collect::<Vec<_>>());
    let finish: Finish = Rc::new(finish);
    Recipe::new(result, container.state_bytes(), move || {
        let key_types =
            [DataType::Number(Number::UInt32)].into_iter().chain(none.parts().into_iter().map(|part| part.data_type));
        Collect {
            lists: Lists { lengths: Vec::new(), groups: Vec::new(), pieces: vec![none.clone()] },
            seen: matches!(container, Container::Set { .. }).then(|| Numbering::new(key_types)),
            container,
            limit,
            growth: Growth::default(),
            node_bytes: 0,
            finish: finish.clone(),
        }
    })
    .growing_in(container, if limit == u32::MAX { u64::MAX } else { limit.into() })
}

fn as_one(arguments: &[Column]) -> Column {
    if let [only] = arguments { only.clone() } else { Column::of_tuples(arguments.to_vec()) }
}

type Finish = Rc<dyn Fn(&Lists) -> Result<Column>>;

/// The values of all groups, in the order they came.
pub(super) struct Lists {
    lengths: Vec<u32>,
    /// Each value's group.
    groups: Vec<u32>,
    pieces: Vec<Column>,
}

impl Lists {
    fn values(&self) -> Result<Column> {
        Column::concat(&self.pieces.iter().collect::<Vec<_>>())
    }

    /// One array for each group.
    pub fn arrays(&self) -> Result<Column> {
        let mut end = 0;
        let offsets = offsets(self.lengths.len(), |group| {
            end += self.lengths[group] as usize;
            end
        })?;
        let (mut next, mut order) = (offsets.to_vec(), vec![0; self.groups.len()]);
        for (&group, value) in self.groups.iter().zip(0..) {
            order[next[group as usize] as usize] = value;
            next[group as usize] += 1;
        }
        Ok(Column::of_arrays(offsets, self.values()?.take(&order.into())?))
    }
}

struct Collect {
    lists: Lists,
    /// Each group number with each of its values.
    seen: Option<Numbering>,
    container: Container,
    limit: u32,
    growth: Growth,
    node_bytes: u64,
    finish: Finish,
}

impl Collect {
    fn keep(&mut self, groups: &[u32], values: Column) -> Result<()> {
        let Some(seen) = &mut self.seen else { return self.append(groups, values) };
        let numbers = Column::of_numbers(DataType::Number(Number::UInt32), groups.to_vec());
        let new_rows = seen.assign(&[vec![numbers], values.parts()].concat())?.new_rows;
        let groups: Vec<_> = new_rows.iter().map(|&row| groups[row as usize]).collect();
        self.append(&groups, values.take(&new_rows.into())?)
    }

    fn append(&mut self, groups: &[u32], values: Column) -> Result<()> {
        let kept = BooleanBuffer::collect_bool(groups.len(), |row| {
            let length = &mut self.lists.lengths[groups[row] as usize];
            let has_room = *length < self.limit;
            if has_room {
                self.growth = self.growth + self.container.step((*length).into());
                self.lists.groups.push(groups[row]);
                *length += 1;
            }
            has_room
        });
        let values = values.filter(&kept)?;
        if matches!(self.container, Container::Array { has_nodes: true, .. }) {
            self.node_bytes += node_bytes(&values);
        }
        self.lists.pieces.extend(Some(values).filter(|values| !values.is_empty()));
        Ok(())
    }
}

impl Accumulator for Collect {
    fn resize(&mut self, group_count: usize) {
        self.lists.lengths.resize(group_count, 0);
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        self.keep(&targets.groups(), as_one(arguments))
    }

    fn states(&mut self) -> Result<Column> {
        self.lists.arrays()
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        let (groups, values) = flatten(groups, states);
        self.keep(&groups, values)
    }

    fn results(&mut self) -> Result<Column> {
        (self.finish)(&self.lists)
    }

    fn growth(&self) -> Option<Growth> {
        Some(self.growth + Growth { arena_bytes: self.node_bytes, heap_bytes: 0 })
    }

    /// Nodes are taken to be of the average size.
    fn holding(&self, group: u32) -> Option<Holding> {
        let values = u64::from(self.lists.lengths[group as usize]);
        let node_bytes = self.node_bytes * values / self.lists.groups.len().max(1) as u64;
        Some(Holding { values, grown_bytes: self.container.growth(values).bytes() + node_bytes })
    }
}
