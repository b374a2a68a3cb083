//! Redraws a part of the page as plain SVG shapes and text. Slide programs cannot read HTML inside an SVG.
//!
//! It reads the browser's own layout and colours, and knows only as much CSS as our views use.

mod boxes;
mod style;
mod text;

use std::fmt::Write;

use joinscope_trace::SortFew;
use joinscope_trace::figure::escape;
use wasm_bindgen::JsCast;
use web_sys::{Element, SvgGraphicsElement};

use self::style::{Style, numbers};
use crate::stage::Rect;

/// `static/styles/share.css` hides the controls under this class.
const PICTURED: &str = "pictured";
const GEOMETRY: [&str; 10] = ["d", "x", "y", "width", "height", "rx", "cx", "cy", "r", "points"];
const STROKE: [&str; 4] = ["stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];

pub fn svg_of(root: &Element) -> String {
    let _ = root.class_list().add_1(PICTURED);
    let area = rect_of(root);
    let mut shapes = String::new();
    draw(root, area, &mut shapes);
    let _ = root.class_list().remove_1(PICTURED);
    let (x, y, width, height) = (area.x, area.y, area.width.round(), area.height.round());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
        <g transform=\"translate({:.1} {:.1})\">\n{shapes}</g>\n</svg>\n",
        -x, -y
    )
}

fn rect_of(element: &Element) -> Rect {
    let rect = element.get_bounding_client_rect();
    Rect { x: rect.x(), y: rect.y(), width: rect.width(), height: rect.height() }
}

fn overlap(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    Rect { x, y, width: a.right().min(b.right()) - x, height: a.bottom().min(b.bottom()) - y }
}

fn draw(element: &Element, clip: Rect, out: &mut String) {
    let (style, rect) = (Style::of(element, ""), rect_of(element));
    let seen = overlap(rect, clip);
    if style.is("display", "none") || style.is("visibility", "hidden") || seen.height < 0.0 && rect.height > 1.0 {
        return;
    }
    let is_faint = style.number("opacity") < 1.0;
    if is_faint {
        let _ = writeln!(out, "<g opacity=\"{}\">", style.number("opacity"));
    }
    match element.dyn_ref::<SvgGraphicsElement>() {
        Some(shape) if !matches!(element.local_name().as_str(), "svg" | "g") => copy_shape(shape, &style, out),
        _ => {
            boxes::draw(seen, &style, out);
            let clip = if style.is("overflow-x", "visible") { clip } else { seen };
            boxes::draw_pseudo(element, rect, "::before", out);
            let children = element.children();
            let mut children: Vec<_> = (0..children.length()).filter_map(|index| children.item(index)).collect();
            children.sort_few_by_key(|child| Style::of(child, "").number("z-index") as i32);
            children.iter().for_each(|child| draw(child, clip, out));
            text::draw(element, &style, clip, out);
            boxes::draw_pseudo(element, rect, "::after", out);
        }
    }
    if is_faint {
        *out += "</g>\n";
    }
}

/// What is SVG already only needs its styles written out.
fn copy_shape(shape: &SvgGraphicsElement, style: &Style, out: &mut String) {
    let Some(matrix) = shape.get_screen_ctm() else { return };
    let (name, [a, b, c, d, e, f]) =
        (shape.local_name(), [matrix.a(), matrix.b(), matrix.c(), matrix.d(), matrix.e(), matrix.f()]);
    if style.is("vector-effect", "non-scaling-stroke") {
        // Few programs know this effect, so the points of the plan's curves are stretched instead.
        let points = numbers(&shape.get_attribute("d").unwrap_or_default());
        let stretch = |at: &[f64]| format!("{:.1} {:.1}", at[0] as f32 * a + e, at[1] as f32 * d + f);
        let points: Vec<_> = points.chunks_exact(2).map(stretch).collect();
        let Some((from, curve)) = points.split_first() else { return };
        let _ = write!(out, "<path d=\"M{from}C{}\"", curve.join(" "));
    } else {
        let _ = write!(out, "<{name} transform=\"matrix({a} {b} {c} {d} {e:.1} {f:.1})\"");
        for (attribute, value) in GEOMETRY.iter().filter_map(|name| Some((name, shape.get_attribute(name)?))) {
            let _ = write!(out, " {attribute}=\"{}\"", escape(&value));
        }
    }
    *out += &style.colour("fill").faded(style.number("fill-opacity")).paint("fill");
    if name == "text" {
        let (anchor, content) = (style.text("text-anchor"), shape.text_content().unwrap_or_default());
        let _ = writeln!(out, " text-anchor=\"{anchor}\"{}>{}</text>", style.font(), text::for_xml(&content));
        return;
    }
    if style.colour("stroke").is_visible() {
        *out += &style.colour("stroke").paint("stroke");
        for property in STROKE {
            let _ = write!(out, " {property}=\"{}\"", style.text(property).replace("px", ""));
        }
    }
    *out += "/>\n";
}
