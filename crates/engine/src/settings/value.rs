//! Setting values from their text.

use joinscope_sql::ast::Strictness;

use crate::error::{ErrorCode, Result};

pub(super) trait SettingValue: Sized {
    fn parse(text: &str) -> Result<Self>;

    fn text(&self) -> String;
}

/// Takes `1000`, `1e6`, `10M` and `4Gi`.
impl SettingValue for u64 {
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim().replace('_', "");
        let (text, base) = text.strip_suffix('i').map_or((text.as_str(), 1000u64), |binary| (binary, 1024));
        let power = text.chars().last().and_then(|suffix| "KMGT".find(if suffix == 'k' { 'K' } else { suffix }));
        let (digits, scale) = power.map_or((text, 1), |power| (&text[..text.len() - 1], base.pow(power as u32 + 1)));
        match (digits.parse::<u64>(), digits.parse::<f64>()) {
            (Ok(whole), _) => Ok(whole.saturating_mul(scale)),
            (_, Ok(number)) if scale == 1 && number >= 0.0 => Ok(number as u64),
            (_, Ok(_)) if scale == 1 => Err(ErrorCode::CannotConvertType.because("it must not be negative")),
            _ => {
                Err(ErrorCode::CannotParseInputAssertionFailed
                    .because("it takes a whole number, such as 1000 or '64Mi'"))
            }
        }
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl SettingValue for f64 {
    fn parse(text: &str) -> Result<Self> {
        let ratio = text.trim().parse().ok().filter(|ratio| (0.0..1.0).contains(ratio));
        ratio.ok_or_else(|| ErrorCode::BadArguments.because("it takes a ratio from 0 up to, but not, 1"))
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl SettingValue for bool {
    fn parse(text: &str) -> Result<Self> {
        one_of(text, ErrorCode::CannotParseBool, &[("0", false), ("1", true), ("false", false), ("true", true)])
    }

    fn text(&self) -> String {
        u8::from(*self).to_string()
    }
}

/// As in `'by_day, by_user'`.
#[derive(Clone, Debug)]
pub(crate) struct Names(pub Vec<String>);

impl SettingValue for Names {
    fn parse(text: &str) -> Result<Self> {
        let names = text.split(',').map(|name| name.trim().trim_matches(['`', '"']));
        Ok(Self(names.filter(|name| !name.is_empty()).map(str::to_owned).collect()))
    }

    fn text(&self) -> String {
        self.0.join(",")
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Positive(pub u64);

impl SettingValue for Positive {
    fn parse(text: &str) -> Result<Self> {
        match u64::parse(text)? {
            0 => Err(ErrorCode::BadArguments.because("it must be at least 1")),
            value => Ok(Self(value)),
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

/// A number of lanes, which the one real thread takes in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(pub u64);

impl Threads {
    pub const DEFAULT: Self = Self(2);
}

impl SettingValue for Threads {
    fn parse(text: &str) -> Result<Self> {
        let lanes = if text.starts_with("auto") { 0 } else { u64::parse(text)? };
        Ok(if lanes == 0 { Self::DEFAULT } else { Self(lanes) })
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Off,
    On,
    Auto,
}

impl SettingValue for Switch {
    fn parse(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        Ok(if bool::parse(text)? { Self::On } else { Self::Off })
    }

    fn text(&self) -> String {
        match self {
            Self::Off => "0",
            Self::On => "1",
            Self::Auto => "auto",
        }
        .to_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OverflowMode {
    Throw,
    Break,
}

impl SettingValue for OverflowMode {
    fn parse(text: &str) -> Result<Self> {
        one_of(text, ErrorCode::BadArguments, &[("throw", Self::Throw), ("break", Self::Break)])
    }

    fn text(&self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayoutChoice {
    Auto,
    Serial,
    Parallel,
}

impl SettingValue for LayoutChoice {
    fn parse(text: &str) -> Result<Self> {
        one_of(
            text,
            ErrorCode::BadArguments,
            &[("auto", Self::Auto), ("serial", Self::Serial), ("parallel", Self::Parallel)],
        )
    }

    fn text(&self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// `None` makes every join say ALL or ANY.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DefaultStrictness(pub Option<Strictness>);

impl DefaultStrictness {
    pub const ALL: Self = Self(Some(Strictness::All));
}

impl SettingValue for DefaultStrictness {
    fn parse(text: &str) -> Result<Self> {
        let choices = [("ALL", Some(Strictness::All)), ("ANY", Some(Strictness::Any)), ("", None)];
        one_of(text, ErrorCode::UnknownJoin, &choices).map(Self)
    }

    fn text(&self) -> String {
        self.0.map_or("", Strictness::keyword).to_owned()
    }
}

/// The names in `join_algorithm`, in order of preference.
#[derive(Clone, Debug, Default)]
pub(crate) struct AlgorithmList(pub Vec<&'static str>);

impl SettingValue for AlgorithmList {
    fn parse(text: &str) -> Result<Self> {
        let names = [
            "default",
            "auto",
            "hash",
            "parallel_hash",
            "grace_hash",
            "full_sorting_merge",
            "parallel_full_sorting_merge",
            "partial_merge",
            "prefer_partial_merge",
            "direct",
            "inequality",
        ];
        let listed = text.split([',', ' ']).filter(|name| !name.is_empty());
        listed
            .map(|name| one_of(name, ErrorCode::UnknownJoin, &names.map(|name| (name, name))))
            .collect::<Result<_>>()
            .map(Self)
    }

    fn text(&self) -> String {
        self.0.join(",")
    }
}

fn one_of<T: Copy>(text: &str, code: ErrorCode, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        code.because(format!("it takes one of {}", names.join(", ")))
    })
}

impl SettingValue for String {
    fn parse(text: &str) -> Result<Self> {
        Ok(text.to_owned())
    }

    fn text(&self) -> String {
        self.clone()
    }
}
