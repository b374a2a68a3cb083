//! A figure as markup to paste into a page.

use super::Source;
use crate::SortFew;

/// What reads best comes first: the data, then the run, then the view.
const ORDER: [&str; 7] = ["scenario", "query", "params", "clickhouse", "algorithm", "memory", "view"];

/// For an element's text or a double-quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\r' => escaped += "&#13;",
            // Jekyll, Hugo and mdBook would take `{{` or `{%` for their own.
            '{' | '%' | '#' if escaped.ends_with('{') => escaped += &format!("&#{};", u32::from(character)),
            // Markdown ends a block of HTML at a blank line, and HTML drops a line end that follows `<pre>`.
            '\n' if escaped.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n') => {
                escaped += "&#10;"
            }
            other => escaped.push(other),
        }
    }
    escaped
}

impl Source {
    pub fn to_element(&self) -> String {
        let mut attributes: Vec<_> = self.attributes.iter().collect();
        attributes.sort_few_by_key(|(name, _)| ORDER.iter().position(|each| each == name).unwrap_or(ORDER.len()));
        let attributes: String =
            attributes.into_iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value))).collect();
        let script = (!self.script.is_empty()).then(|| block("", &self.script));
        let queries =
            self.queries.iter().map(|query| block(&format!(" data-name=\"{}\"", escape(&query.name)), &query.sql));
        format!("<join-scope{attributes}>{}</join-scope>", script.into_iter().chain(queries).collect::<String>())
    }
}

fn block(attributes: &str, sql: &str) -> String {
    format!("\n<pre{attributes}>{}</pre>", escape(sql))
}
