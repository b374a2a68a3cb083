//! `AggregateFunction(f, T...)`: what an aggregate has gathered so far, as a value.

use std::fmt::{self, Display, Formatter};

use super::DataType;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// With its suffixes, as in `sumIf`.
    pub(crate) function: String,
    /// Numbers, as they print.
    pub(crate) parameters: Vec<String>,
    pub(crate) arguments: Vec<DataType>,
    /// A column of states is held as tuples of this one field, so that nothing takes it for a number.
    pub(crate) held: [DataType; 1],
}

impl State {
    /// Whether each can be merged with the other. `-If` only chooses rows, and a quantile's level matters only at the end.
    pub(crate) fn is_alike(&self, other: &Self) -> bool {
        let ((name, parameters, arguments), theirs) = (self.essence(), other.essence());
        let is_same = |(a, b): (&DataType, &DataType)| a.is_alike(b) && a.is_nullable() == b.is_nullable();
        (name, parameters, arguments.len()) == (theirs.0, theirs.1, theirs.2.len())
            && arguments.iter().zip(theirs.2).all(is_same)
    }

    fn essence(&self) -> (String, &[String], &[DataType]) {
        let name = self.function.strip_suffix("If").unwrap_or(&self.function);
        let values = self.arguments.len() - usize::from(name != self.function);
        let parameters = if name.starts_with("quantile") { &[] } else { &self.parameters[..] };
        (name.replace("quantiles", "quantile"), parameters, &self.arguments[..if name == "count" { 0 } else { values }])
    }
}

impl Display for State {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // ClickHouse numbers the formats of a state that has had several.
        let format = if matches!(&*self.function, "uniq" | "uniqIf") { "1, " } else { "" };
        write!(f, "AggregateFunction({format}{}", self.function)?;
        if !self.parameters.is_empty() {
            write!(f, "({})", self.parameters.join(", "))?;
        }
        self.arguments.iter().try_for_each(|argument| write!(f, ", {argument}"))?;
        f.write_str(")")
    }
}
