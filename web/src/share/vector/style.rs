//! Computed styles, as SVG attributes.

use leptos::prelude::window;
use web_sys::{CssStyleDeclaration, Element};

pub struct Style(Option<CssStyleDeclaration>);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Colour {
    rgb: [u8; 3],
    alpha: f64,
}

impl Style {
    pub fn of(element: &Element, pseudo: &str) -> Self {
        Self(window().get_computed_style_with_pseudo_elt(element, pseudo).ok().flatten())
    }

    pub fn text(&self, property: &str) -> String {
        self.0.as_ref().and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
    }

    pub fn is(&self, property: &str, value: &str) -> bool {
        self.text(property) == value
    }

    /// 0 for a keyword.
    pub fn number(&self, property: &str) -> f64 {
        numbers(&self.text(property)).first().copied().unwrap_or(0.0)
    }

    pub fn colour(&self, property: &str) -> Colour {
        colours(&self.text(property)).first().map(|(colour, _)| *colour).unwrap_or_default()
    }

    /// In fonts that any machine has, as the picture will be opened on another.
    pub fn font(&self) -> String {
        let is_mono = self.text("font-family").contains("monospace");
        let family = if is_mono { "Menlo, Consolas, monospace" } else { "Helvetica, Arial, sans-serif" };
        let weight = if self.number("font-weight") >= 600.0 { " font-weight=\"bold\"" } else { "" };
        let slant = if self.is("font-style", "italic") { " font-style=\"italic\"" } else { "" };
        format!(" font-family=\"{family}\" font-size=\"{}\"{weight}{slant}", self.number("font-size"))
    }
}

pub fn numbers(text: &str) -> Vec<f64> {
    text.split(|each: char| !each.is_ascii_digit() && !".-".contains(each))
        .filter_map(|number| number.parse().ok())
        .collect()
}

/// Each colour in a computed value, with the text up to the next comma. A browser writes `rgb()`, `rgba()` or `color(srgb)`.
pub fn colours(text: &str) -> Vec<(Colour, &str)> {
    let read = |(at, _)| {
        let (inside, after) = text[at..].split_once(')')?;
        let scale = if inside.starts_with("rgb ") { 255.0 } else { 1.0 };
        let numbers = numbers(inside);
        let rgb = <[f64; 3]>::try_from(numbers.get(..3)?).ok()?.map(|channel| (channel * scale).round() as u8);
        Some((Colour { rgb, alpha: numbers.get(3).copied().unwrap_or(1.0) }, after.split(',').next()?))
    };
    text.match_indices("rgb").filter_map(read).collect()
}

impl Colour {
    pub fn is_visible(self) -> bool {
        self.alpha > 0.0
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self { alpha: self.alpha * opacity, ..self }
    }

    /// `attribute` is `fill` or `stroke`.
    pub fn paint(self, attribute: &str) -> String {
        let ([red, green, blue], alpha) = (self.rgb, self.alpha);
        let opacity = if alpha < 1.0 { format!(" {attribute}-opacity=\"{alpha:.2}\"") } else { String::new() };
        if self.is_visible() {
            format!(" {attribute}=\"#{red:02x}{green:02x}{blue:02x}\"{opacity}")
        } else {
            format!(" {attribute}=\"none\"")
        }
    }
}
