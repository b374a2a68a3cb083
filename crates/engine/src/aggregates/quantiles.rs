//! The median and other quantiles: from all values, or from a sample of them.

use arrow_buffer::OffsetBuffer;

use super::accumulator::{Accumulator, Growth, Holding, Targets, combine};
use super::collecting::collect;
use super::container::Container;
use super::{Function, Recipe, Signature};
use crate::column::{Column, comparator, offsets, span_of};
use crate::error::{ErrorCode, Result};
use crate::types::{DataType, Temporal};

pub(super) const FUNCTIONS: &[Function] = &[
    Function { names: &["quantile", "median"], arity: 1..=1, parameters: 0..=1, bind: sampled },
    Function { names: &["quantileExact", "medianExact"], arity: 1..=1, parameters: 0..=1, bind: exact },
    Function { names: &["quantiles"], arity: 1..=1, parameters: 1..=usize::MAX, bind: |call| several(call, sampled) },
    Function {
        names: &["quantilesExact"],
        arity: 1..=1,
        parameters: 1..=usize::MAX,
        bind: |call| several(call, exact),
    },
];

const SAMPLE_SIZE: usize = 8192;

/// Also checks the argument.
fn levels(call: &Signature) -> Result<Vec<f64>> {
    let argument = &call.types[0];
    let is_time = argument.temporal().is_some_and(|time| time != Temporal::Date32);
    if argument.number().is_none() && argument.decimal().is_none() && !is_time {
        return Err(call.illegal());
    }
    let level = |given: &Column| {
        let is_number = given.data_type.number().is_some() || given.data_type.decimal().is_some();
        let code = match is_number.then(|| given.as_floats()[0]) {
            Some(level @ 0.0..=1.0) => return Ok(level),
            Some(_) => ErrorCode::ParameterOutOfBound,
            None => ErrorCode::CannotConvertType,
        };
        Err(code.because(format!("The level of {} must be a number from 0 to 1", call.name)))
    };
    if call.parameters.is_empty() { Ok(vec![0.5]) } else { call.parameters.iter().map(level).collect() }
}

/// `bind` gives a result for each level of each group, and this makes an array of each group's.
fn several(call: &Signature, bind: fn(&Signature) -> Result<Recipe>) -> Result<Recipe> {
    let (flat, count) = (bind(call)?, call.parameters.len());
    let result = DataType::array_of(flat.result.clone());
    Ok(combine(vec![flat], result, move |parts| {
        Ok(Column::of_arrays(offsets(parts[0].len() / count, |group| (group + 1) * count)?, parts[0].clone()))
    }))
}

fn exact(call: &Signature) -> Result<Recipe> {
    let (levels, argument) = (levels(call)?, call.types[0].clone());
    let container = Container::Numbers { item_bytes: argument.fixed_width().unwrap_or(8) as u64 };
    let if_empty = match argument.is_float() {
        true => Column::narrowed(argument.clone(), vec![f64::NAN]),
        false => Column::defaults(&argument, 1),
    };
    Ok(collect(&call.types, container, u32::MAX, argument, move |lists| {
        let (ends, values) = lists.arrays()?.elements();
        let (floats, compare) = (values.as_floats(), comparator(&values, &values));
        let (mut picked, mut rows) = (Vec::new(), Vec::new());
        for group in 0..ends.len() - 1 {
            rows.clear();
            rows.extend(span_of(&ends, group).filter(|&row| !floats[row].is_nan()));
            picked.extend(levels.iter().map(|level| match rows.len() {
                0 => values.len() as u32,
                count => {
                    let rank = ((level * count as f64) as usize).min(count - 1);
                    *rows.select_nth_unstable_by(rank, |&a, &b| compare(a, b)).1 as u32
                }
            }));
        }
        Column::concat(&[&values, &if_empty])?.take(&picked.into())
    }))
}

fn sampled(call: &Signature) -> Result<Recipe> {
    let (levels, argument) = (levels(call)?, &call.types[0]);
    let result = if argument.number().is_some() { DataType::FLOAT64 } else { argument.clone() };
    let container = Container::Numbers { item_bytes: argument.fixed_width().unwrap_or(8) as u64 };
    // Beside the values: two counts, a generator and a flag.
    Ok(Recipe::new(result.clone(), container.state_bytes() + 32, move || Sampler {
        levels: levels.clone(),
        result: result.clone(),
        container,
        reservoirs: Vec::new(),
        growth: Growth::default(),
    })
    .growing_in(container, SAMPLE_SIZE as u64))
}

/// ClickHouse's reservoir sample, with its generator and seed, so that one thread's sample is the same as there.
#[derive(Clone)]
struct Reservoir {
    sample: Vec<f64>,
    seen: u64,
    generator: u64,
}

impl Reservoir {
    const EMPTY: Self = Self { sample: Vec::new(), seen: 0, generator: 123_456 | 3 };

    fn insert(&mut self, value: f64) {
        self.seen += 1;
        if self.sample.len() < SAMPLE_SIZE {
            return self.sample.push(value);
        }
        if let place @ ..SAMPLE_SIZE = (self.draw() % self.seen) as usize {
            self.sample[place] = value;
        }
    }

    /// `pcg32_fast`, which `rand_pcg` lacks.
    fn draw(&mut self) -> u64 {
        let state = self.generator;
        self.generator = state.wrapping_mul(6_364_136_223_846_793_005);
        ((state ^ state >> 22) >> (22 + (state >> 61))) & u64::from(u32::MAX)
    }

    fn merge(&mut self, sample: &[f64], seen: u64) {
        if seen <= SAMPLE_SIZE as u64 {
            sample.iter().for_each(|&value| self.insert(value));
        } else if self.seen <= SAMPLE_SIZE as u64 {
            self.seen = seen;
            std::mem::replace(&mut self.sample, sample.to_vec()).into_iter().for_each(|value| self.insert(value));
        } else {
            // The other sample takes its share of the places, evenly spread.
            self.seen += seen;
            let stride = self.seen as f64 / seen as f64;
            let places = (0..).map(|index| (f64::from(index) * stride) as usize);
            places.take_while(|&place| place < SAMPLE_SIZE).for_each(|place| self.sample[place] = sample[place]);
        }
    }
}

struct Sampler {
    levels: Vec<f64>,
    result: DataType,
    container: Container,
    reservoirs: Vec<Reservoir>,
    growth: Growth,
}

impl Sampler {
    fn change(&mut self, group: u32, change: impl FnOnce(&mut Reservoir)) {
        let reservoir = &mut self.reservoirs[group as usize];
        let before = reservoir.sample.len() as u64;
        change(reservoir);
        for held in before..reservoir.sample.len() as u64 {
            self.growth = self.growth + self.container.step(held);
        }
    }
}

impl Accumulator for Sampler {
    fn resize(&mut self, group_count: usize) {
        self.reservoirs.resize(group_count, Reservoir::EMPTY);
    }

    fn add(&mut self, targets: Targets, arguments: &[Column]) -> Result<()> {
        let (groups, values) = (targets.groups(), arguments[0].widened::<f64>());
        for (&group, &value) in groups.iter().zip(values.iter()).filter(|(_, value)| !value.is_nan()) {
            self.change(group, |reservoir| reservoir.insert(value));
        }
        Ok(())
    }

    fn states(&mut self) -> Result<Column> {
        let samples = || self.reservoirs.iter().map(|reservoir| &reservoir.sample);
        let values = Column::narrowed(DataType::FLOAT64, samples().flatten().copied().collect());
        Ok(Column::of_tuples(vec![
            Column::of_arrays(OffsetBuffer::from_lengths(samples().map(Vec::len)), values),
            Column::narrowed(DataType::UINT64, self.reservoirs.iter().map(|reservoir| reservoir.seen).collect()),
        ]))
    }

    fn merge(&mut self, groups: &[u32], states: &Column) -> Result<()> {
        let fields = states.fields();
        let ((ends, values), seen) = (fields[0].elements(), fields[1].values());
        for (row, &group) in groups.iter().enumerate() {
            self.change(group, |reservoir| reservoir.merge(&values.values()[span_of(&ends, row)], seen[row]));
        }
        Ok(())
    }

    fn results(&mut self) -> Result<Column> {
        let (mut results, mut sorted) = (Vec::new(), Vec::new());
        for reservoir in &self.reservoirs {
            sorted.clone_from(&reservoir.sample);
            sorted.sort_unstable_by(f64::total_cmp);
            results.extend(self.levels.iter().map(|&level| interpolate(&sorted, level)));
        }
        Ok(Column::narrowed(self.result.clone(), results))
    }

    fn growth(&self) -> Option<Growth> {
        Some(self.growth)
    }

    fn holding(&self, group: u32) -> Option<Holding> {
        let values = self.reservoirs[group as usize].sample.len() as u64;
        Some(Holding { values, grown_bytes: self.container.growth(values).bytes() })
    }
}

fn interpolate(sorted: &[f64], level: f64) -> f64 {
    let position = level * sorted.len().saturating_sub(1) as f64;
    let below = position.floor();
    match sorted[below as usize..] {
        [] => f64::NAN,
        [last] => last,
        [low, high, ..] => low * (below + 1.0 - position) + high * (position - below),
    }
}
