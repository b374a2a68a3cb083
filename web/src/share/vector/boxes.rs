//! A box's background and borders.

use std::fmt::Write;

use web_sys::Element;

use super::style::{Colour, Style, colours, numbers};
use super::text;
use crate::stage::Rect;

const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];
const HATCH_GAP: f64 = 6.0;

pub fn draw(rect: Rect, style: &Style, out: &mut String) {
    if rect.width <= 0.0 || rect.height <= 0.0 {
        return;
    }
    let (radius, background) = (style.number("border-top-left-radius"), style.colour("background-color"));
    let outline = style.text("clip-path");
    if outline.starts_with("polygon") {
        let corners = numbers(&outline);
        let corner = |at: &[f64]| (rect.x + rect.width * at[0] / 100.0, rect.y + rect.height * at[1] / 100.0);
        polygon(&corners.chunks_exact(2).map(corner).collect::<Vec<_>>(), background, out);
    } else {
        fill(rect, radius, background, out);
    }
    gradient(rect, style, out);
    borders(rect, radius, style, out);
}

/// Pointers, swatches and operators. One that is not positioned is the first thing in its line.
pub fn draw_pseudo(element: &Element, host: Rect, pseudo: &str, out: &mut String) {
    let style = Style::of(element, pseudo);
    let content = style.text("content");
    let Some(content) = content.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return };
    let edges = |a, b| style.number(a) + style.number(b);
    let width = style.number("width") + edges("border-left-width", "border-right-width");
    let height = style.number("height") + edges("border-top-width", "border-bottom-width");
    let (x, y) = match style.is("position", "absolute") {
        true => (
            host.x
                + f64::from(element.client_left())
                + style.number("left")
                + width * style.number("translate") / 100.0,
            host.y + f64::from(element.client_top()) + style.number("top"),
        ),
        false if style.is("display", "inline") => return,
        false => (host.x + style.number("margin-left"), host.y + (host.height - height) / 2.0),
    };
    let rect = Rect { x, y, width, height };
    if !style.is("background-image", "none") {
        return;
    }
    draw(rect, &style, out);
    text::line(content, rect, &style, out);
}

fn rectangle(Rect { x, y, width, height }: Rect, radius: f64, paint: &str, out: &mut String) {
    let radius = radius.min(width / 2.0).min(height / 2.0);
    let _ = writeln!(
        out,
        "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius:.1}\"{paint}/>"
    );
}

fn fill(rect: Rect, radius: f64, colour: Colour, out: &mut String) {
    if colour.is_visible() {
        rectangle(rect, radius, &colour.paint("fill"), out);
    }
}

fn polygon(corners: &[(f64, f64)], colour: Colour, out: &mut String) {
    let points: Vec<_> = corners.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    let _ = writeln!(out, "<polygon points=\"{}\"{}/>", points.join(" "), colour.paint("fill"));
}

/// Our gradients are a level, a rule across the middle, a hatching, or a pattern that a tint can stand for.
fn gradient(rect: Rect, style: &Style, out: &mut String) {
    let image = style.text("background-image");
    let stops = colours(&image);
    let Some(&(first, until)) = stops.first() else { return };
    let last = stops[stops.len() - 1].0;
    if image.starts_with("linear-gradient(to top") {
        let level = rect.height * numbers(until).first().unwrap_or(&100.0) / 100.0;
        fill(rect, 0.0, last, out);
        fill(rect.cut_top(rect.height - level).1, 0.0, first, out);
    } else if image.starts_with("linear-gradient") {
        let thickness = numbers(&style.text("background-size")).get(1).copied().unwrap_or(rect.height);
        fill(rect.inset(0.0, (rect.height - thickness) / 2.0), 0.0, first, out);
    } else if image.starts_with("repeating") {
        hatch(rect, numbers(&image)[0], first, out);
    } else {
        fill(rect, 0.0, if last.is_visible() { last } else { first }.faded(0.5), out);
    }
}

fn hatch(rect: Rect, degrees: f64, colour: Colour, out: &mut String) {
    let id = format!("hatch-{}", out.len());
    let _ = writeln!(
        out,
        "<pattern id=\"{id}\" width=\"{HATCH_GAP}\" height=\"{HATCH_GAP}\" patternUnits=\"userSpaceOnUse\" \
        patternTransform=\"rotate({degrees})\"><rect width=\"{HATCH_GAP}\" height=\"1.5\"{}/></pattern>",
        colour.paint("fill")
    );
    rectangle(rect, 0.0, &format!(" fill=\"url(#{id})\""), out);
}

fn borders(rect: Rect, radius: f64, style: &Style, out: &mut String) {
    let sides = SIDES
        .map(|side| (style.number(&format!("border-{side}-width")), style.colour(&format!("border-{side}-color"))));
    let ring = |(width, colour): (f64, Colour), dashes: &str, out: &mut String| {
        if width > 0.0 && colour.is_visible() {
            let paint = format!(" fill=\"none\"{} stroke-width=\"{width}\"{dashes}", colour.paint("stroke"));
            rectangle(rect.inset(width / 2.0, width / 2.0), radius, &paint, out);
        }
    };
    // A shadow that is not blurred is a border that takes no room.
    for (colour, lengths) in colours(&style.text("box-shadow")) {
        match numbers(lengths)[..] {
            [0.0, 0.0, 0.0, spread] => ring((spread, colour), "", out),
            [0.0, rise, 0.0, 0.0] if rise < 0.0 => fill(rect.cut_top(rect.height + rise).1, 0.0, colour, out),
            [shift, 0.0, 0.0, 0.0] if shift > 0.0 => fill(rect.cut_left(shift).0, 0.0, colour, out),
            _ => {}
        }
    }
    if sides.iter().all(|side| *side == sides[0]) {
        return ring(
            sides[0],
            if style.is("border-top-style", "dashed") { " stroke-dasharray=\"4 3\"" } else { "" },
            out,
        );
    }
    let corners = |[top, right, bottom, left]: [f64; 4]| {
        let (x, y, far_x, far_y) = (rect.x + left, rect.y + top, rect.right() - right, rect.bottom() - bottom);
        [(x, y), (far_x, y), (far_x, far_y), (x, far_y)]
    };
    let (outer, inner) = (corners([0.0; 4]), corners(sides.map(|(width, _)| width)));
    for (from, (_, colour)) in
        sides.into_iter().enumerate().filter(|(_, (width, colour))| *width > 0.0 && colour.is_visible())
    {
        let to = (from + 1) % 4;
        polygon(&[outer[from], outer[to], inner[to], inner[from]], colour, out);
    }
}
