//! The values of a type, numbered, as SQL.

use joinscope_sql::ast::{Literal, TypeArgument, TypeName};

use crate::literal::quoted;

/// Back from today, this many days still fit a Date.
const MAX_DAYS: u64 = 10_000;
pub(super) const SECONDS_PER_DAY: u64 = 86_400;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Integer {
        min: i128,
        max: i128,
    },
    /// Counted in hundredths, of which it holds at most `max`.
    Fraction {
        is_decimal: bool,
        max: i128,
    },
    Date,
    Time,
    Uuid,
    Ipv4,
    /// An Enum or a Bool, with its values as SQL.
    Choice(Vec<String>),
    /// With its length, if that is fixed.
    Text(Option<u64>),
    Array(Box<Kind>),
    Map(Box<[Kind; 2]>),
    Tuple(Vec<Kind>),
    /// The function with `State` and its parameters, and the types of its arguments.
    State(String, Vec<(String, Kind)>),
    /// Joinscope has no such type.
    Unheld,
}

/// What the values look like, beyond their type.
#[derive(Clone)]
pub(super) struct Style {
    /// Strings start with it, so that a row can be read.
    pub stem: String,
    pub length: u64,
    /// How many different values there may have to be.
    pub count: u64,
    /// The first date or time, as SQL. Later ones go back from it.
    pub latest: Option<String>,
}

impl Kind {
    /// `written` is spelled as the engine spells it.
    pub fn of(written: &TypeName) -> Self {
        let types = || {
            written.arguments.iter().filter_map(|each| if let TypeArgument::Type(it) = each { Some(it) } else { None })
        };
        let inner = |place| types().nth(place).map_or(Self::Unheld, Self::of);
        let number = |place| match written.arguments.get(place) {
            Some(TypeArgument::Literal(Literal::Integer(value))) => *value as u32,
            _ => 0,
        };
        let bits = |start| written.name.strip_prefix(start)?.parse::<u32>().ok();
        match written.name.as_str() {
            "Nullable" | "LowCardinality" => inner(0),
            "Float32" => Self::Fraction { is_decimal: false, max: 1 << 23 },
            "Float64" => Self::Fraction { is_decimal: false, max: 1 << 50 },
            "Decimal" => {
                let whole = 10i128.pow((number(0) - number(1)).min(12));
                match number(1) {
                    0 | 1 => Self::Integer { min: 1 - whole, max: whole - 1 },
                    _ => Self::Fraction { is_decimal: true, max: whole * 100 - 1 },
                }
            }
            "Date" | "Date32" => Self::Date,
            "DateTime" | "DateTime64" => Self::Time,
            "UUID" => Self::Uuid,
            "IPv4" => Self::Ipv4,
            "Bool" => Self::Choice(vec!["false".to_owned(), "true".to_owned()]),
            "Enum8" | "Enum16" => {
                let members = written.arguments.iter().filter_map(|each| match each {
                    TypeArgument::Member(name, _) => Some(quoted(name, '\'')),
                    _ => None,
                });
                Self::Choice(members.collect())
            }
            "String" => Self::Text(None),
            "FixedString" => Self::Text(Some(number(0).into())),
            "Array" => Self::Array(Box::new(inner(0))),
            "Map" => Self::Map(Box::new([inner(0), inner(1)])),
            "Tuple" => Self::Tuple(types().map(Self::of).collect()),
            "AggregateFunction" => {
                let function = types().next().map(|it| TypeName { name: format!("{}State", it.name), ..it.clone() });
                let arguments = types().skip(1).map(|each| (each.to_string(), Self::of(each)));
                Self::State(function.map(|it| it.to_string()).unwrap_or_default(), arguments.collect())
            }
            _ if let Some(bits) = bits("UInt") => Self::Integer { min: 0, max: (1 << bits) - 1 },
            _ if let Some(bits) = bits("Int") => Self::Integer { min: -1 << (bits - 1), max: (1 << (bits - 1)) - 1 },
            _ => Self::Unheld,
        }
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Time)
    }

    /// How many different values [`Self::nth`] can give.
    pub fn capacity(&self, length: u64) -> u64 {
        match self {
            Self::Integer { max, .. } | Self::Fraction { max, .. } => *max as u64,
            Self::Date => MAX_DAYS,
            Self::Time => MAX_DAYS * SECONDS_PER_DAY,
            Self::Ipv4 => u32::MAX.into(),
            Self::Choice(values) => values.len() as u64,
            Self::Text(fixed) => 26u64.saturating_pow(fixed.unwrap_or(length) as u32),
            _ => u64::MAX,
        }
    }

    /// The value numbered `index`, from 0. `index` binds at least as tightly as `%`.
    pub fn nth(&self, index: &str, style: &Style) -> String {
        let latest = |now: &str| style.latest.clone().unwrap_or_else(|| now.to_owned());
        let element = |kind: &Self, step: u64| {
            let style = Style { count: 20, ..style.clone() };
            kind.nth(&format!("({index} + {step}) % {}", kind.capacity(style.length).min(style.count)), &style)
        };
        match self {
            Self::Integer { .. } => format!("{index} + 1"),
            Self::Fraction { .. } => self.of_hundredths(&format!("{index} + 1")),
            Self::Date if style.latest.is_none() => format!("today() - {index}"),
            Self::Date => format!("toDate({}) - {index}", latest("")),
            Self::Time => format!("{} - {index}", latest("now()")),
            Self::Uuid => format!("reinterpretAsUUID(MD5(toString({index})))"),
            Self::Ipv4 => format!("toIPv4(toUInt32({index} + 167772160))"),
            Self::Choice(values) => format!("[{}][{index} % {} + 1]", values.join(", "), values.len()),
            Self::Text(fixed) => text(index, fixed.unwrap_or(style.length), style),
            // All arrays are as long as each other, which the columns of a Nested must be.
            Self::Array(kind) => format!("[{}, {}]", element(kind, 0), element(kind, 7)),
            Self::Map(kinds) => format!("map({}, {})", element(&kinds[0], 0), element(&kinds[1], 7)),
            Self::Tuple(kinds) => {
                format!("tuple({})", kinds.iter().map(|kind| element(kind, 0)).collect::<Vec<_>>().join(", "))
            }
            Self::State(function, arguments) => {
                let cast = |(name, kind): &(String, Self)| format!(", CAST({} AS {name})", element(kind, 0));
                let arguments: String = arguments.iter().map(cast).collect();
                let arguments = if arguments.is_empty() { format!(", {index}") } else { arguments };
                format!("initializeAggregation({}{arguments})", quoted(function, '\''))
            }
            Self::Unheld => "NULL".to_owned(),
        }
    }

    /// Leaves a whole number as it is.
    pub fn of_hundredths(&self, hundredths: &str) -> String {
        match self {
            Self::Fraction { is_decimal: true, .. } => format!("toDecimal64({hundredths}, 2) / 100"),
            Self::Fraction { .. } => format!("({hundredths}) / 100"),
            _ => hundredths.to_owned(),
        }
    }

    /// A constant of the query, as a value that can stand beside those of [`Self::nth`].
    pub fn constant(&self, sql: &str) -> String {
        match self {
            Self::Uuid => format!("toUUID({sql})"),
            Self::Ipv4 => format!("toIPv4({sql})"),
            _ => sql.to_owned(),
        }
    }
}

/// In lower case, which `lower` in a key leaves alone.
fn text(index: &str, length: u64, style: &Style) -> String {
    // A key may be asked for twice as many values, by its orphans.
    let digits = u64::from(style.count.saturating_mul(2).max(1).ilog10()) + 1;
    if length == 0 {
        return "''".to_owned();
    } else if length <= digits {
        let letter = |place| match 26u64.saturating_pow(place) {
            1 => format!("97 + {index} % 26"),
            unit => format!("97 + intDiv({index}, {unit}) % 26"),
        };
        return format!("char({})", (0..length as u32).map(letter).collect::<Vec<_>>().join(", "));
    }
    let letters = style.stem.chars().filter(char::is_ascii_alphabetic).take((length - digits) as usize);
    format!("rightPad(concat('{}', toString({index})), {length}, '_')", letters.collect::<String>().to_lowercase())
}
