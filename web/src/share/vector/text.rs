//! An element's own text, line by line as the browser broke it.

use std::fmt::Write;

use joinscope_trace::figure::escape;
use leptos::prelude::document;
use web_sys::{Element, Node};

use super::overlap;
use super::style::Style;
use crate::stage::Rect;

/// How far below the middle of a line its baseline lies, in font sizes.
const BASELINE: f64 = 0.36;

pub fn draw(element: &Element, style: &Style, clip: Rect, out: &mut String) {
    let nodes = element.child_nodes();
    for node in
        (0..nodes.length()).filter_map(|index| nodes.item(index)).filter(|node| node.node_type() == Node::TEXT_NODE)
    {
        for (text, rect) in lines(&node, clip, is_upright(style)) {
            line(&text, rect, style, out);
        }
    }
}

fn is_upright(style: &Style) -> bool {
    style.text("writing-mode").starts_with("vertical")
}

fn lines(node: &Node, clip: Rect, is_upright: bool) -> Vec<(String, Rect)> {
    let (mut lines, mut offset, mut spaces) = (Vec::<(String, Rect)>::new(), 0, 0);
    let Ok(range) = document().create_range() else { return lines };
    for character in node.text_content().unwrap_or_default().chars() {
        let from = offset;
        offset += character.len_utf16() as u32;
        if character.is_whitespace() {
            spaces += 1;
            continue;
        }
        let _ = range.set_start(node, from).and_then(|()| range.set_end(node, offset));
        let at = range.get_bounding_client_rect();
        let at = Rect { x: at.x(), y: at.y(), width: at.width(), height: at.height() };
        let seen = overlap(at, clip);
        match lines.last_mut() {
            _ if seen.width < at.width / 2.0 || seen.height < at.height / 2.0 => {}
            Some((text, rect)) if is_upright || (at.y - rect.y).abs() < rect.height / 2.0 => {
                text.extend(std::iter::repeat_n(' ', spaces).chain([character]));
                (rect.width, rect.height) = (at.right() - rect.x, at.bottom() - rect.y);
            }
            _ => lines.push((character.to_string(), at)),
        }
        spaces = 0;
    }
    lines
}

/// Its length is fixed, so that another font does not push it into its neighbour.
pub fn line(text: &str, rect: Rect, style: &Style, out: &mut String) {
    if text.is_empty() {
        return;
    }
    let drop = BASELINE * style.number("font-size");
    let place = match is_upright(style) {
        true => format!("transform=\"translate({:.1} {:.1}) rotate(90)\"", rect.x + rect.width / 2.0 - drop, rect.y),
        false => format!(
            "x=\"{:.1}\" y=\"{:.1}\" textLength=\"{:.1}\" lengthAdjust=\"spacingAndGlyphs\"",
            rect.x,
            rect.y + rect.height / 2.0 + drop,
            rect.width
        ),
    };
    let _ =
        writeln!(out, "<text {place}{}{}>{}</text>", style.font(), style.colour("color").paint("fill"), for_xml(text));
}

/// XML has no way to write most control characters.
pub fn for_xml(text: &str) -> String {
    escape(&text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), "\u{fffd}"))
}
