//! ClickHouse's data types, and how each is laid out in a column.

mod common;
mod decimal;
mod enumeration;
mod interval;
mod moment;
mod names;
mod number;
mod state;
mod temporal;

use std::rc::Rc;

use crate::error::{ErrorCode, Result};
pub(crate) use common::common_type;
pub use decimal::Decimal;
pub(crate) use decimal::power_of_ten;
pub use enumeration::Enum;
pub use interval::Unit;
pub(crate) use moment::Moment;
pub use number::Number;
pub(crate) use number::{Native, with_native};
pub use state::State;
pub use temporal::Temporal;
pub(crate) use temporal::{CALENDAR_DAYS, NANOS_PER_SECOND, SECONDS_PER_DAY};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataType {
    /// What `NULL` is a Nullable of, and `[]` an Array of.
    Nothing,
    Bool,
    Number(Number),
    Decimal(Decimal),
    Temporal(Temporal),
    Interval(Unit),
    Enum(Rc<Enum>),
    Uuid,
    Ipv4,
    String,
    /// Held as strings of this many bytes.
    FixedString(usize),
    Array(Rc<DataType>),
    Tuple(Rc<[DataType]>),
    /// Held as an array of its entries, which are tuples of a key and a value.
    Map(Rc<DataType>),
    State(Rc<State>),
    Nullable(Rc<DataType>),
    /// Held as plain values. It differs from them only in the bytes that the ledger counts.
    LowCardinality(Rc<DataType>),
}

/// The Arrow array behind a type. Code that only moves, hashes or orders values needs no more than this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout<'a> {
    Fixed(Number),
    Bytes,
    List(&'a DataType),
    Struct(&'a [DataType]),
}

impl DataType {
    pub const UINT8: Self = Self::Number(Number::UInt8);
    pub const UINT64: Self = Self::Number(Number::UInt64);
    pub const INT64: Self = Self::Number(Number::Int64);
    pub const FLOAT64: Self = Self::Number(Number::Float64);
    /// Seconds, to the finest tick of any time.
    pub(crate) const NANOSECONDS: Self = Self::Decimal(Decimal { precision: Decimal::MAX_PRECISION, scale: 9 });

    pub(crate) fn layout(&self) -> Layout<'_> {
        match self {
            Self::Nothing | Self::Bool => Layout::Fixed(Number::UInt8),
            Self::Number(number) => Layout::Fixed(*number),
            Self::Decimal(decimal) => Layout::Fixed(decimal.number()),
            Self::Temporal(temporal) => Layout::Fixed(temporal.number()),
            Self::Interval(_) => Layout::Fixed(Number::Int64),
            Self::Enum(members) => Layout::Fixed(members.number),
            Self::Uuid => Layout::Fixed(Number::Int128),
            Self::Ipv4 => Layout::Fixed(Number::UInt32),
            Self::String | Self::FixedString(_) => Layout::Bytes,
            Self::Array(element) | Self::Map(element) => Layout::List(element),
            Self::Tuple(fields) => Layout::Struct(fields),
            Self::State(state) => Layout::Struct(&state.held),
            Self::Nullable(inner) | Self::LowCardinality(inner) => inner.layout(),
        }
    }

    /// The bytes of one value in ClickHouse, if all values have the same.
    pub(crate) fn fixed_width(&self) -> Option<usize> {
        match (self.layout(), self.plain()) {
            (Layout::Fixed(number), _) => Some(number.width()),
            (_, Self::FixedString(width)) => Some(*width),
            _ => None,
        }
    }

    /// Without Nullable and LowCardinality.
    pub(crate) fn plain(&self) -> &Self {
        match self {
            Self::Nullable(inner) | Self::LowCardinality(inner) => inner.plain(),
            plain => plain,
        }
    }

    pub(crate) fn without_low_cardinality(&self) -> &Self {
        match self {
            Self::LowCardinality(inner) => inner,
            other => other,
        }
    }

    /// The number type that arithmetic sees. Bool counts as UInt8.
    pub(crate) fn number(&self) -> Option<Number> {
        match self.plain() {
            Self::Bool => Some(Number::UInt8),
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The same, but an Enum or an IPv4 counts as its integer.
    pub(crate) fn number_or_enum(&self) -> Option<Number> {
        match self.plain() {
            Self::Enum(members) => Some(members.number),
            Self::Ipv4 => Some(Number::UInt32),
            _ => self.number(),
        }
    }

    pub(crate) fn decimal(&self) -> Option<Decimal> {
        if let Self::Decimal(decimal) = self.plain() { Some(*decimal) } else { None }
    }

    pub(crate) fn temporal(&self) -> Option<Temporal> {
        if let Self::Temporal(temporal) = self.plain() { Some(*temporal) } else { None }
    }

    pub(crate) fn interval(&self) -> Option<Unit> {
        if let Self::Interval(unit) = self.plain() { Some(*unit) } else { None }
    }

    /// The digits after the point of a Decimal or a DateTime64, which ClickHouse holds as one.
    pub(crate) fn scale(&self) -> Option<u8> {
        self.decimal().map(|decimal| decimal.scale).or_else(|| self.temporal()?.scale())
    }

    /// String or FixedString.
    pub(crate) fn is_text(&self) -> bool {
        self.layout() == Layout::Bytes
    }

    pub(crate) fn is_float(&self) -> bool {
        self.number().is_some_and(Number::is_float)
    }

    /// Whether the two plain types differ only in name or in how they print, so that ClickHouse converts neither.
    pub(crate) fn is_alike(&self, other: &Self) -> bool {
        match (self.plain(), other.plain()) {
            (Self::Decimal(this), Self::Decimal(that)) => this.full() == that.full(),
            (Self::Temporal(this), Self::Temporal(that)) => {
                (this.number(), this.scale()) == (that.number(), that.scale())
            }
            (Self::State(this), Self::State(that)) => this.is_alike(that),
            (this, that) => this == that || (this.number().is_some() && this.number() == that.number()),
        }
    }

    pub(crate) fn can_be_low_cardinality(&self) -> bool {
        !self.is_composite() && self.scale().is_none() && !matches!(self.plain(), Self::Enum(_) | Self::Nothing)
    }

    /// For a type that is held as a plain integer, whether that is signed.
    pub(crate) fn integer_sign(&self) -> Option<bool> {
        match self.layout() {
            Layout::Fixed(number) if !number.is_float() && self.scale().is_none() => Some(number.is_signed()),
            _ => None,
        }
    }

    pub(crate) fn is_nullable(&self) -> bool {
        matches!(self.without_low_cardinality(), Self::Nullable(_))
    }

    pub(crate) fn is_low_cardinality(&self) -> bool {
        matches!(self, Self::LowCardinality(_))
    }

    /// Whether every value is NULL.
    pub(crate) fn is_null(&self) -> bool {
        self.is_nullable() && *self.plain() == Self::Nothing
    }

    pub(crate) fn is_composite(&self) -> bool {
        matches!(self.layout(), Layout::List(_) | Layout::Struct(_))
    }

    /// The Nullable form. Arrays and tuples have none, and stay as they are.
    pub(crate) fn nullable(&self) -> Self {
        match self {
            Self::LowCardinality(inner) => Self::LowCardinality(Rc::new(inner.nullable())),
            _ if self.is_nullable() || self.is_composite() => self.clone(),
            _ => Self::Nullable(Rc::new(self.clone())),
        }
    }

    pub(crate) fn nullable_if(&self, nullable: bool) -> Self {
        if nullable { self.nullable() } else { self.clone() }
    }

    pub(crate) fn array_of(element: Self) -> Self {
        Self::Array(Rc::new(element))
    }

    pub(crate) fn map_of(key: Self, value: Self) -> Result<Self> {
        match key.is_nullable() {
            true => Err(ErrorCode::BadArguments.because(format!("The keys of a Map cannot be {key}"))),
            false => Ok(Self::Map(Rc::new(Self::Tuple([key, value].into())))),
        }
    }

    /// The types of a Map's keys and values.
    pub(crate) fn key_and_value(&self) -> Option<[&Self; 2]> {
        let Self::Map(entry) = self else { return None };
        if let Layout::Struct([key, value]) = entry.layout() { Some([key, value]) } else { None }
    }
}
