//! Types to and from their names.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use joinscope_sql::ast::{Literal, TypeArgument, TypeName};

use super::{DataType, Decimal, Enum, Number, Temporal};
use crate::aggregates;
use crate::error::{At, Error, ErrorCode, Result};

/// The names that ClickHouse accepts in any letter case, most of them from other databases.
const ALIASES: &[(&str, &[&str])] = &[
    ("Bool", &["BOOL", "BOOLEAN"]),
    ("Int8", &["TINYINT", "TINYINT SIGNED", "BYTE", "INT1"]),
    ("Int16", &["SMALLINT", "SMALLINT SIGNED"]),
    ("Int32", &["INT", "INTEGER", "MEDIUMINT", "INT SIGNED", "INTEGER SIGNED", "MEDIUMINT SIGNED"]),
    ("Int64", &["BIGINT", "BIGINT SIGNED", "SIGNED"]),
    ("UInt8", &["TINYINT UNSIGNED"]),
    ("UInt16", &["SMALLINT UNSIGNED", "YEAR"]),
    ("UInt32", &["INT UNSIGNED", "INTEGER UNSIGNED", "MEDIUMINT UNSIGNED"]),
    ("UInt64", &["BIGINT UNSIGNED", "UNSIGNED", "BIT"]),
    ("Float32", &["FLOAT", "REAL", "SINGLE"]),
    ("Float64", &["DOUBLE", "DOUBLE PRECISION"]),
    ("Decimal", &["DECIMAL", "DEC", "NUMERIC", "FIXED"]),
    ("Decimal32", &["DECIMAL32"]),
    ("Decimal64", &["DECIMAL64"]),
    ("Decimal128", &["DECIMAL128"]),
    ("Date", &["DATE"]),
    ("Date32", &["DATE32"]),
    ("DateTime", &["DATETIME", "DATETIME32", "TIMESTAMP"]),
    ("DateTime64", &["DATETIME64"]),
    ("Enum", &["ENUM"]),
    ("FixedString", &["BINARY"]),
    ("String", &["CHAR", "NCHAR", "CHARACTER", "VARCHAR", "VARCHAR2", "NVARCHAR", "CHAR VARYING", "CHARACTER VARYING"]),
    ("String", &["TEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT", "CLOB"]),
    ("String", &["BLOB", "TINYBLOB", "MEDIUMBLOB", "LONGBLOB", "BYTEA", "VARBINARY"]),
];

/// The starts of the names of ClickHouse's other types.
const UNSUPPORTED: &[&str] = &[
    "BFloat16",
    "Decimal256",
    "Dynamic",
    "IPv6",
    "Int128",
    "Int256",
    "JSON",
    "Nested",
    "Point",
    "Time",
    "UInt128",
    "UInt256",
    "Variant",
];

const SUGGESTIONS: &[&str] = &[
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Float32",
    "Float64",
    "Bool",
    "Decimal",
    "Date",
    "Date32",
    "DateTime",
    "DateTime64",
    "Enum8",
    "Enum16",
    "UUID",
    "IPv4",
    "String",
    "FixedString",
    "Array",
    "Tuple",
    "Map",
    "Nullable",
    "LowCardinality",
    "AggregateFunction",
    "SimpleAggregateFunction",
];

/// ClickHouse's own bound, unless allow_suspicious_fixed_string_types is set.
const MAX_FIXED_STRING_BYTES: i128 = 256;

impl DataType {
    pub(crate) fn from_name(written: &TypeName) -> Result<Self> {
        let alias =
            ALIASES.iter().find(|(_, aliases)| aliases.iter().any(|alias| written.name.eq_ignore_ascii_case(alias)));
        let name = alias.map_or(written.name.as_str(), |(name, _)| name);
        let inner_types = || -> Result<Vec<Self>> {
            let inner = written.arguments.iter().map(|argument| match argument {
                TypeArgument::Type(inner) => Self::from_name(inner),
                other => Err(ErrorCode::BadArguments.because(format!("{name} takes types, not {other}"))),
            });
            inner.collect()
        };
        let only_inner = || match <[Self; 1]>::try_from(inner_types()?) {
            Ok([inner]) => Ok(inner),
            Err(_) => Err(ErrorCode::NumberOfArgumentsDoesntMatch.because(format!("{name} takes exactly one type"))),
        };
        let wrapped = |inner: Self, allowed: bool| match allowed && !inner.is_composite() {
            true => Ok(Rc::new(inner)),
            false => Err(ErrorCode::IllegalTypeOfArgument.because(format!("{inner} cannot be inside {name}"))),
        };
        match name {
            "Nothing" => Ok(Self::Nothing),
            "Bool" => Ok(Self::Bool),
            "String" => Ok(Self::String),
            "UUID" => Ok(Self::Uuid),
            "IPv4" => Ok(Self::Ipv4),
            "Date" => Ok(Self::Temporal(Temporal::Date)),
            "Date32" => Ok(Self::Temporal(Temporal::Date32)),
            "Enum" => enumeration(None, &written.arguments),
            "Enum8" => enumeration(Some(Number::Int8), &written.arguments),
            "Enum16" => enumeration(Some(Number::Int16), &written.arguments),
            "Decimal" | "Decimal32" | "Decimal64" | "Decimal128" | "DateTime" | "DateTime64" | "FixedString" => {
                let literals = written.arguments.iter().map(|argument| match argument {
                    TypeArgument::Literal(literal) => Ok(literal.clone()),
                    other => Err(ErrorCode::IllegalTypeOfArgument.because(format!("{name} cannot take {other}"))),
                });
                literals.collect::<Result<Vec<_>>>().and_then(|literals| Self::with_parameters(name, &literals))
            }
            "AggregateFunction" => aggregates::state_type(&written.arguments),
            "SimpleAggregateFunction" => aggregates::simple_type(&written.arguments).map(|(_, values)| values),
            "Array" => only_inner().map(Self::array_of),
            "Tuple" if !written.arguments.is_empty() => inner_types().map(|fields| Self::Tuple(fields.into())),
            "Map" => inner_types().and_then(|types| match <[Self; 2]>::try_from(types) {
                Ok([key, value]) => Self::map_of(key, value),
                Err(_) => Err(ErrorCode::NumberOfArgumentsDoesntMatch.because("Map takes a key type and a value type")),
            }),
            "Nullable" => {
                only_inner().and_then(|inner| wrapped(inner.clone(), inner == *inner.plain())).map(Self::Nullable)
            }
            "LowCardinality" => only_inner()
                .and_then(|inner| wrapped(inner.clone(), !inner.is_low_cardinality() && inner.can_be_low_cardinality()))
                .map(Self::LowCardinality),
            _ if UNSUPPORTED.iter().any(|start| name.starts_with(start)) => {
                Err(Error::unsupported(format_args!("the type {name}")))
            }
            _ if let Some(Ok(unit)) = name.strip_prefix("Interval").map(str::parse) => Ok(Self::Interval(unit)),
            _ if let Ok(number) = name.parse::<Number>() => Ok(Self::Number(number)),
            _ => Err(ErrorCode::UnknownType
                .because(format!("There is no type {name}"))
                .suggesting(name, SUGGESTIONS.iter().copied())),
        }
        .at(written.span)
    }

    /// A type such as `Decimal32(2)`. The function `toDecimal32(x, 2)` takes the same parameters.
    pub(crate) fn with_parameters(name: &str, parameters: &[Literal]) -> Result<Self> {
        use Literal::{Integer, String as Text};
        let decimal = |precision, scale| Decimal::new(precision, scale).map(Self::Decimal);
        let time = |scale, zone| Temporal::time(scale, zone).map(Self::Temporal);
        match (name, parameters) {
            ("Decimal", []) => decimal(10, 0),
            ("Decimal", &[Integer(precision)]) => decimal(precision, 0),
            ("Decimal", &[Integer(precision), Integer(scale)]) => decimal(precision, scale),
            ("Decimal32", &[Integer(scale)]) => decimal(9, scale),
            ("Decimal64", &[Integer(scale)]) => decimal(18, scale),
            ("Decimal128", &[Integer(scale)]) => decimal(38, scale),
            ("DateTime", [] | [Integer(0)]) => time(None, None),
            ("DateTime", [Text(zone)] | [Integer(0), Text(zone)]) => time(None, Some(zone)),
            ("DateTime64", []) => time(Some(3), None),
            ("DateTime" | "DateTime64", &[Integer(scale)]) => time(Some(scale), None),
            ("DateTime" | "DateTime64", [Integer(scale), Text(zone)]) => time(Some(*scale), Some(zone)),
            ("FixedString", &[Integer(bytes @ 1..=MAX_FIXED_STRING_BYTES)]) => Ok(Self::FixedString(bytes as usize)),
            ("FixedString", [Integer(bytes)]) => Err(ErrorCode::ArgumentOutOfBound
                .because(format!("A FixedString has 1 to {MAX_FIXED_STRING_BYTES} bytes, not {bytes}"))),
            _ => {
                let wanted = match name {
                    "Decimal" => "a precision and a scale",
                    "DateTime" => "at most a time zone",
                    "DateTime64" => "a scale, and perhaps a time zone",
                    "FixedString" => "a number of bytes",
                    _ => "a scale",
                };
                Err(ErrorCode::NumberOfArgumentsDoesntMatch.because(format!("{name} takes {wanted}")))
            }
        }
    }
}

fn enumeration(number: Option<Number>, arguments: &[TypeArgument]) -> Result<DataType> {
    let members = arguments.iter().map(|argument| match argument {
        TypeArgument::Member(name, value) => Ok((name.clone(), Some(*value))),
        TypeArgument::Literal(Literal::String(name)) => Ok((String::from_utf8_lossy(name).into_owned(), None)),
        other => Err(ErrorCode::SyntaxError.because(format!("A member of an Enum is 'name' = 1, not {other}"))),
    });
    Ok(DataType::Enum(Rc::new(Enum::new(number, members.collect::<Result<_>>()?)?)))
}

impl Display for DataType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("Nothing"),
            Self::Bool => f.write_str("Bool"),
            Self::Number(number) => number.fmt(f),
            Self::Decimal(Decimal { precision, scale }) => write!(f, "Decimal({precision}, {scale})"),
            Self::Temporal(temporal) => temporal.fmt(f),
            Self::Interval(unit) => write!(f, "Interval{unit}"),
            Self::Enum(members) => {
                let spelled = |(name, value): (&str, _)| format!("{} = {value}", Literal::String(name.into()));
                let list = members.members().map(spelled).collect::<Vec<_>>().join(", ");
                write!(f, "Enum{}({list})", 8 * members.number.width())
            }
            Self::Uuid => f.write_str("UUID"),
            Self::Ipv4 => f.write_str("IPv4"),
            Self::Map(_) => write!(f, "Map({})", Self::list(self.key_and_value().into_iter().flatten())),
            Self::String => f.write_str("String"),
            Self::FixedString(bytes) => write!(f, "FixedString({bytes})"),
            Self::Array(element) => write!(f, "Array({element})"),
            Self::Tuple(fields) => write!(f, "Tuple({})", Self::list(fields.iter())),
            Self::State(state) => state.fmt(f),
            Self::Nullable(inner) => write!(f, "Nullable({inner})"),
            Self::LowCardinality(inner) => write!(f, "LowCardinality({inner})"),
        }
    }
}

impl Display for Temporal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Date => f.write_str("Date"),
            Self::Date32 => f.write_str("Date32"),
            Self::DateTime { names_zone: false } => f.write_str("DateTime"),
            Self::DateTime { names_zone: true } => f.write_str("DateTime('UTC')"),
            Self::DateTime64 { scale, names_zone: false } => write!(f, "DateTime64({scale})"),
            Self::DateTime64 { scale, names_zone: true } => write!(f, "DateTime64({scale}, 'UTC')"),
        }
    }
}

impl DataType {
    /// `UInt8, String`.
    pub(crate) fn list<'a>(types: impl IntoIterator<Item = &'a Self>) -> String {
        types.into_iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
}
