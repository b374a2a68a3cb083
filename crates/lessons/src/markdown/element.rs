//! A `<join-scope>`, read from the HTML that its Markdown becomes, as a browser would.

use html5gum::{HtmlString, StartTag, Token, Tokenizer};
use joinscope_trace::figure::Block;
use joinscope_trace::protocol::Values;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Element {
    pub attributes: Values,
    pub blocks: Vec<Block>,
}

impl Element {
    pub fn parse(html: &str) -> Self {
        let (mut element, mut is_in_block) = (Self::default(), false);
        let mut loose = String::new();
        for token in Tokenizer::new(html).flatten() {
            match token {
                Token::StartTag(tag) if *tag.name == b"join-scope" => element.attributes = attributes(&tag),
                Token::StartTag(tag) if *tag.name == b"pre" => {
                    element.blocks.push(Block { name: attributes(&tag).remove("data-name"), sql: String::new() });
                    is_in_block = true;
                }
                Token::EndTag(tag) if *tag.name == b"pre" => is_in_block = false,
                Token::String(sql) if is_in_block => {
                    element.blocks.last_mut().expect("it is in one").sql += &text(&sql);
                }
                Token::String(sql) => loose += &text(&sql),
                _ => {}
            }
        }
        if element.blocks.is_empty() && !loose.trim().is_empty() {
            element.blocks.push(Block { name: None, sql: loose });
        }
        element
    }

    /// From `a=1 b="two words"`.
    pub fn attributes_of(text: &str) -> Values {
        Self::parse(&format!("<join-scope {text} >")).attributes
    }
}

/// What the element refuses too: SQL that a browser takes for a tag, and prose in the place of SQL.
pub(super) fn check_markup(html: &str) -> Result<(), String> {
    let (has_block, mut is_in_block) = (html.to_ascii_lowercase().contains("<pre"), false);
    for token in Tokenizer::new(html).flatten() {
        let tag = match token {
            Token::StartTag(tag) => tag,
            Token::EndTag(tag) => {
                is_in_block &= *tag.name != b"pre";
                continue;
            }
            _ => continue,
        };
        let is_bare = attributes(&tag).keys().all(|name| ["class", "style"].contains(&name.as_str()));
        match text(&tag.name).as_str() {
            "join-scope" => {}
            "pre" => is_in_block = true,
            name @ ("h1" | "h2" | "h3" | "p" | "ul" | "ol") if is_bare => {
                if !has_block || name.starts_with('h') {
                    return Err(
                        "This figure holds more than SQL, which belongs in a <pre> or a fenced block.".to_owned()
                    );
                }
            }
            "code" | "span" | "br" | "em" | "strong" if is_bare => {}
            name if is_in_block || !has_block => {
                return Err(format!(
                    "A browser takes `<{name}` in this figure's SQL for a tag. Write < as &lt; there."
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The element's own, and those that any HTML element has.
const NAMES: &str = "scenario src link query params settings algorithm memory threads clickhouse sizes watch view tab \
    step autoplay speed compare queries look axis rows limit controls theme height id style title hidden role \
    lang dir tabindex markdown";

/// A browser ignores a misspelt attribute, and the figure then shows something else.
pub(crate) fn check_names(attributes: &Values) -> Result<(), String> {
    let is_known = |name: &str| {
        NAMES.split(' ').any(|known| known == name)
            || ["data-", "aria-", "on", "class"].iter().any(|start| name.starts_with(start))
    };
    attributes
        .keys()
        .find(|name| !is_known(name))
        .map_or(Ok(()), |name| Err(format!("A figure has no attribute `{name}`.")))
}

fn attributes(tag: &StartTag<()>) -> Values {
    tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect()
}

fn text(bytes: &HtmlString) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_every_attribute_that_the_element_watches() {
        let script = include_str!("../../../../web/loader/attributes.js");
        let watched = script.split_once("const ATTRIBUTES = `").and_then(|(_, rest)| rest.split_once('`')).unwrap().0;
        let attributes = Element::attributes_of(watched);
        assert!(attributes.contains_key("scenario"));
        assert_eq!(check_names(&attributes), Ok(()));
    }
}
