//! Values written into SQL, where they stay text.

/// A setting's value: a whole number as it is, and anything else as a string.
pub(crate) fn literal(value: &str) -> String {
    if value.parse::<u64>().is_ok() { value.to_owned() } else { quoted(value, '\'') }
}

/// A string between `'`, or a name between backticks.
pub(crate) fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}
