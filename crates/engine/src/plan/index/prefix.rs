//! The start that a pattern demands of a string, which makes it a range of a key.

use crate::expr::Expr;
use crate::types::DataType;

pub(super) struct Prefix {
    pub start: Vec<u8>,
    /// Whether every string that starts so matches.
    pub is_all_it_asks: bool,
}

impl Prefix {
    /// `function` is `like`, `match` or `startsWith`.
    pub fn of(function: &str, pattern: &Expr) -> Option<Self> {
        let is_string = *pattern.data_type.plain() == DataType::String;
        let pattern = pattern.as_constant().filter(|pattern| is_string && !pattern.is_null(0))?.strings().value(0);
        let prefix = match function {
            "like" => Self::of_like(pattern),
            "match" => Self::of_regex(pattern)?,
            _ => Self { start: pattern.to_vec(), is_all_it_asks: true },
        };
        Some(prefix).filter(|prefix| !prefix.start.is_empty())
    }

    fn of_like(mut rest: &[u8]) -> Self {
        let mut start = Vec::new();
        loop {
            match rest {
                [b'\\', byte @ (b'%' | b'_' | b'\\'), after @ ..] | [byte, after @ ..]
                    if after.len() + 2 == rest.len() || !b"%_\\".contains(byte) =>
                {
                    start.push(*byte);
                    rest = after;
                }
                _ => return Self { start, is_all_it_asks: rest == b"%" },
            }
        }
    }

    fn of_regex(pattern: &[u8]) -> Option<Self> {
        let rest = pattern.strip_prefix(b"^").filter(|rest| !rest.contains(&b'|'))?;
        let plain = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b" -/:=@_".contains(byte)).count();
        let is_last_optional = rest.get(plain).is_some_and(|next| b"?*{".contains(next));
        Some(Self { start: rest[..plain.checked_sub(is_last_optional.into())?].to_vec(), is_all_it_asks: false })
    }

    /// The first string that comes after all that start so.
    pub fn end(&self) -> Option<Vec<u8>> {
        let last = self.start.iter().rposition(|&byte| byte < u8::MAX)?;
        Some([&self.start[..last], &[self.start[last] + 1]].concat())
    }
}
