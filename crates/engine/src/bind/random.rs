//! The functions of chance and of the clock. Both follow from settings, so a script gives the same rows on every run.

use std::cell::{Cell, RefCell};
use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::rc::Rc;

use joinscope_sql::Span;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use super::Binder;
use crate::column::Column;
use crate::error::{ErrorCode, Result};
use crate::expr::{Body, Call, Expr, random};
use crate::functions::{self, check_arity};
use crate::types::{DataType, Number};

const UINT32: DataType = DataType::Number(Number::UInt32);

/// A snowflake id is milliseconds, a machine and a counter.
const COUNTER_BITS: u64 = 12;
const MACHINE_BITS: u64 = 10;

struct Function {
    /// ClickHouse's name, then its aliases. One in upper case matches in any case.
    names: &'static [&'static str],
    /// A random function takes one more argument than it reads, which only tells two calls apart.
    arity: RangeInclusive<usize>,
    bind: fn(Draw) -> Result<Expr>,
}

const fn function(
    names: &'static [&'static str],
    arity: RangeInclusive<usize>,
    bind: fn(Draw) -> Result<Expr>,
) -> Function {
    Function { names, arity, bind }
}

const FUNCTIONS: &[Function] = &[
    function(&["rand", "RAND", "rand32"], 0..=1, |draw| draw.integers(UINT32, |rng, _| rng.next_u64())),
    function(&["rand64"], 0..=1, |draw| draw.integers(DataType::UINT64, |rng, _| rng.next_u64())),
    function(&["randConstant"], 0..=1, |draw| Ok(Expr::constant(Column::narrowed(UINT32, vec![draw.seed])))),
    function(&["randCanonical"], 0..=1, |draw| draw.distribution(0, |_| true, |rng, _| fraction(rng))),
    function(&["randUniform"], 2..=3, |draw| {
        draw.distribution(2, |[min, max]| min <= max, |rng, [min, max]| min + (max - min) * fraction(rng))
    }),
    function(&["randNormal"], 2..=3, |draw| draw.distribution(2, |[_, deviation]| deviation >= 0.0, normal)),
    function(&["randLogNormal"], 2..=3, |draw| {
        draw.distribution(2, |[_, deviation]| deviation >= 0.0, |rng, shape| normal(rng, shape).exp())
    }),
    function(&["randExponential"], 1..=2, |draw| {
        draw.distribution(1, |[rate, _]| rate > 0.0, |rng, [rate, _]| -(1.0 - fraction(rng)).ln() / rate)
    }),
    function(&["randBernoulli"], 1..=2, |draw| {
        let (span, is_valid) = (draw.span, |[chance, _]: [f64; 2]| (0.0..=1.0).contains(&chance));
        let drawn = draw.distribution(1, is_valid, |rng, [chance, _]| f64::from(fraction(rng) < chance))?;
        functions::cast(&drawn, &DataType::UINT8, span)
    }),
    function(&["randomString"], 1..=2, |draw| {
        draw.strings(|length, rng, text| text.extend((0..length).map(|_| rng.next_u64() as u8)))
    }),
    function(&["randomPrintableASCII"], 1..=2, |draw| draw.strings(random::printable)),
    function(&["generateUUIDv4"], 0..=1, |draw| {
        draw.uuids(|rng, _| (rng.next_u64() & !0xf000 | 0x4000, rng.next_u64()))
    }),
    function(&["generateUUIDv7"], 0..=1, |draw| {
        let first_half = draw.id_millis() << 16 | 0x7000 | draw.machine;
        draw.uuids(move |rng, row| (first_half, row << 32 | u64::from(rng.next_u32())))
    }),
    function(&["generateSnowflakeID"], 0..=1, |draw| {
        let (millis, machine) = (draw.id_millis(), draw.machine);
        draw.integers(DataType::UINT64, move |_, row| {
            ((millis + (row >> COUNTER_BITS)) << MACHINE_BITS | machine) << COUNTER_BITS | (row % (1 << COUNTER_BITS))
        })
    }),
    function(&["rowNumberInAllBlocks"], 0..=0, |draw| draw.integers(DataType::UINT64, |_, row| row)),
    function(&["now", "NOW", "CURRENT_TIMESTAMP"], 0..=1, |draw| draw.time("toDateTime", 0)),
    function(&["now64", "NOW64"], 0..=2, |mut draw| {
        if draw.arguments.is_empty() {
            draw.arguments.push(Expr::constant(Column::of_numbers(DataType::UINT8, vec![3u8])));
        }
        draw.time("toDateTime64", 0)
    }),
    function(&["today", "CURDATE", "CURRENT_DATE"], 0..=0, |draw| draw.time("toDate", 0)),
    function(&["yesterday"], 0..=0, |draw| draw.time("toDate", 86_400)),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|function| function.names[0])
}

fn find(name: &str) -> Option<&'static Function> {
    let upper = name.to_ascii_uppercase();
    FUNCTIONS.iter().find(|function| function.names.iter().any(|known| *known == name || *known == upper))
}

pub(super) fn exists(name: &str) -> bool {
    find(name).is_some()
}

impl Binder<'_> {
    /// Another for each call, and for each INSERT before this statement.
    pub(super) fn next_seed(&mut self) -> u64 {
        self.random_streams += 1;
        random::hash(&[self.settings.joinscope_seed, self.catalog.writes(), self.random_streams])
    }

    pub(super) fn random_or_clock(&mut self, name: &str, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
        let function = find(name).expect("the caller asks first");
        check_arity(name, &function.arity, arguments.len())?;
        (function.bind)(Draw {
            name: function.names[0],
            arguments,
            span,
            seed: self.next_seed(),
            clock: self.settings.joinscope_clock.min(u32::MAX.into()),
            writes: self.catalog.writes(),
            machine: (self.catalog.writes() * 31 + self.random_streams) % (1 << MACHINE_BITS),
        })
    }
}

/// A call being bound.
struct Draw {
    name: &'static str,
    arguments: Vec<Expr>,
    span: Span,
    seed: u64,
    clock: u64,
    writes: u64,
    /// Keeps the ids of two calls apart, although the clock stands still.
    machine: u64,
}

impl Draw {
    /// The time within an id. Each INSERT counts as a second, so that later ids are greater.
    fn id_millis(&self) -> u64 {
        (self.clock + self.writes) * 1000
    }

    fn time(self, conversion: &str, seconds_ago: u64) -> Result<Expr> {
        let seconds = Expr::constant(Column::narrowed(UINT32, vec![self.clock.saturating_sub(seconds_ago)]));
        let time = functions::call("toDateTime", vec![seconds], self.span)?;
        functions::call(conversion, [vec![time], self.arguments].concat(), self.span)
    }

    /// `kernel` gets the arguments, and the numbers of the rows among all that the call has seen.
    fn returns(
        self,
        data_type: DataType,
        kernel: impl Fn(&[Column], std::ops::Range<u64>, &mut Pcg64) -> Result<Column> + 'static,
    ) -> Result<Expr> {
        let (rng, seen) = (RefCell::new(random::generator(self.seed)), Cell::new(0));
        let body = Body::Volatile(Rc::new(move |arguments, rows| {
            let first = seen.replace(seen.get() + rows as u64);
            kernel(arguments, first..seen.get(), &mut rng.borrow_mut())
        }));
        Expr::call(
            data_type,
            Call { name: self.name.into(), arguments: self.arguments, body, deferred: false, span: self.span },
        )
    }

    fn integers(self, data_type: DataType, value: impl Fn(&mut Pcg64, u64) -> u64 + 'static) -> Result<Expr> {
        self.returns(data_type.clone(), move |_, rows, rng| {
            Ok(Column::narrowed(data_type.clone(), rows.map(|row| value(rng, row)).collect()))
        })
    }

    /// `halves` gives them as they are written. The second is then marked as of the standard variant.
    fn uuids(self, halves: impl Fn(&mut Pcg64, u64) -> (u64, u64) + 'static) -> Result<Expr> {
        self.returns(DataType::Uuid, move |_, rows, rng| {
            let uuids = rows
                .map(|row| halves(rng, row))
                .map(|(first, second)| i128::from(second & (u64::MAX >> 2) | 1 << 63) << 64 | i128::from(first));
            Ok(Column::of_numbers(DataType::Uuid, uuids.collect::<Vec<_>>()))
        })
    }

    /// The first `count` arguments give its shape.
    fn distribution(
        self,
        count: usize,
        is_valid: fn([f64; 2]) -> bool,
        value: fn(&mut Pcg64, [f64; 2]) -> f64,
    ) -> Result<Expr> {
        let name = self.name;
        for Expr { data_type, .. } in &self.arguments[..count] {
            if data_type.number().is_none_or(|number| number.is_signed() && !number.is_float()) {
                let message = format!("{name} takes floats or unsigned integers, not {data_type}. Write -1 as -1.0");
                return Err(ErrorCode::IllegalTypeOfArgument.because(message));
            }
        }
        if self.arguments[..count].iter().any(|each| !each.columns().is_empty() || each.is_volatile()) {
            return Err(ErrorCode::IllegalColumn.because(format!("The arguments of {name} must be constants")));
        }
        let data_type =
            DataType::FLOAT64.nullable_if(self.arguments[..count].iter().any(|each| each.data_type.is_nullable()));
        self.returns(data_type.clone(), move |arguments, rows, rng| {
            if arguments[..count].iter().any(|each| each.is_null(0)) {
                return Ok(Column::defaults(&data_type, rows.count()));
            }
            let shape = [0, 1].map(|index| arguments[..count].get(index).map_or(0.0, |each| each.as_floats()[0]));
            if !is_valid(shape) {
                let given: Vec<_> = shape[..count].iter().map(f64::to_string).collect();
                return Err(ErrorCode::BadArguments.because(format!("{name}({}) is no distribution", given.join(", "))));
            }
            Ok(Column::of_numbers(DataType::FLOAT64, rows.map(|_| value(rng, shape)).collect::<Vec<_>>()))
        })
    }

    /// The first argument gives the lengths.
    fn strings(self, write: fn(usize, &mut Pcg64, &mut Vec<u8>)) -> Result<Expr> {
        let length = &self.arguments[0].data_type;
        if length.number().is_none() {
            return Err(ErrorCode::IllegalTypeOfArgument.because(format!("{} needs a length, not {length}", self.name)));
        }
        let data_type = DataType::String.nullable_if(length.is_nullable());
        self.returns(data_type, move |arguments, rows, rng| {
            let given = arguments[0].broadcast(rows.count())?;
            let lengths = given.widened::<u64>();
            if lengths.iter().copied().fold(0, u64::saturating_add) > random::MAX_BLOCK_ITEMS {
                return Err(random::too_long());
            }
            let strings = Column::of_strings(given.len(), |row, text| write(lengths[row] as usize, rng, text))?;
            Ok(strings.with_nulls(given.nulls().cloned()))
        })
    }
}

/// From 0 up to, but not reaching, 1.
fn fraction(rng: &mut Pcg64) -> f64 {
    (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// The Box-Muller transform.
fn normal(rng: &mut Pcg64, [mean, deviation]: [f64; 2]) -> f64 {
    mean + deviation * (-2.0 * (1.0 - fraction(rng)).ln()).sqrt() * (TAU * fraction(rng)).cos()
}
