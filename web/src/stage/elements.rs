//! Keeps one element for each shape of a [`Picture`], and changes only what differs. CSS transitions do the moving.
//!
//! A reactive view for each of two thousand rows takes several frames to update, so this works on the DOM itself.

use std::collections::BTreeMap;
use std::fmt::Write;

use joinscope_trace::RowId;
use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use super::geometry::Rect;
use super::picture::{Content, Picture, Shape, ShapeId};

/// Past this many rows that are too small for their keys, those at rest are drawn together.
const MOST_DOTS: usize = 150;
const SVG: Option<&str> = Some("http://www.w3.org/2000/svg");

/// Rows come last, so that they lie over other shapes.
type Key = (bool, ShapeId);
/// The class of a shape that stands for these rows.
type Emphasis<'a> = &'a dyn Fn([Option<RowId>; 2]) -> &'static str;

#[derive(Default)]
pub struct Elements {
    drawn: BTreeMap<Key, Drawn>,
    /// By row, where it was in a crowd, from where it can move out.
    crowded: Vec<Option<Rect>>,
}

struct Drawn {
    element: HtmlElement,
    shape: Shape,
    emphasis: &'static str,
}

impl Elements {
    pub fn show(&mut self, parent: &HtmlElement, picture: &Picture, emphasis: Emphasis) {
        let is_crowd = picture.rows.iter().flatten().filter(|row| row.is_dot()).count() > MOST_DOTS;
        let was_crowded = std::mem::replace(&mut self.crowded, vec![None; picture.rows.len()]);
        let mut wanted: Vec<(Key, &Shape)> = picture.shapes.iter().map(|(&id, shape)| ((false, id), shape)).collect();
        let mut crowds = BTreeMap::<&[&str], String>::new();
        let mut starts = Vec::new();
        for (row, shape) in picture.rows.iter().enumerate().filter_map(|(row, shape)| Some((row, shape.as_ref()?))) {
            let key = (true, ("row", row as u64));
            let is_shrinking = || self.drawn.get(&key).is_some_and(|drawn| !drawn.shape.is_dot());
            if is_crowd && shape.is_dot() && emphasis(shape.rows).is_empty() && !is_shrinking() {
                add_dot(crowds.entry(&shape.classes).or_default(), shape);
                self.crowded[row] = Some(shape.rect);
            } else {
                wanted.push((key, shape));
                starts.extend(was_crowded.get(row).copied().flatten().map(|rect| (key, rect)));
            }
        }
        let crowds: Vec<_> = crowds
            .into_iter()
            .map(|(classes, path)| Shape {
                classes: classes.to_vec(),
                content: Content::Path(path),
                ..Shape::default()
            })
            .collect();
        wanted.extend(crowds.iter().zip(0..).map(|(shape, index)| ((true, ("throng", index)), shape)));

        let crowded = &self.crowded;
        self.drawn.retain(|key, drawn| {
            let is_wanted = wanted.binary_search_by_key(key, |(key, _)| *key).is_ok();
            // A row that has no place fades where it was, and goes with the next picture.
            let (kind, index) = key.1;
            let fades =
                kind == "row" && crowded.get(index as usize) == Some(&None) && !drawn.shape.classes.contains(&"gone");
            match (is_wanted, fades) {
                (true, _) => {}
                (false, true) => drawn.update(key.1, drawn.shape.clone().class("gone"), ""),
                (false, false) => drawn.element.remove(),
            }
            is_wanted || fades
        });
        if !starts.is_empty() {
            for (key, rect) in starts {
                self.element(parent, key).update(key.1, &Shape { rect, ..Shape::default() }, "");
            }
            // A transition needs the browser to have seen where it starts.
            parent.offset_width();
        }
        for (key, shape) in wanted {
            self.element(parent, key).update(key.1, shape, emphasis(shape.rows));
        }
    }

    fn element(&mut self, parent: &HtmlElement, key: Key) -> &mut Drawn {
        if !self.drawn.contains_key(&key) {
            let element: HtmlElement = make(None, "div", &[("data-index", &key.1.1.to_string())]).unchecked_into();
            let next = self.drawn.range(key..).next().map(|(_, drawn)| drawn.element.unchecked_ref());
            let _ = parent.insert_before(&element, next);
            // It differs from any shape in every way, so that all is set.
            let shape = Shape { rect: Rect { x: f64::NAN, ..Rect::default() }, ..Shape::default() };
            self.drawn.insert(key, Drawn { element, shape, emphasis: "new element" });
        }
        self.drawn.get_mut(&key).expect("it is there now")
    }
}

impl Drawn {
    fn update(&mut self, (kind, _): ShapeId, shape: &Shape, emphasis: &'static str) {
        let (old, element) = (&self.shape, &self.element);
        if old == shape && self.emphasis == emphasis {
            return;
        }
        if old.classes != shape.classes || self.emphasis != emphasis {
            element.set_class_name(&format!("shape {kind} {} {emphasis}", shape.classes.join(" ")));
        }
        if old.rect != shape.rect {
            let Rect { x, y, width, height } = shape.rect;
            HtmlElement::style(element).set_css_text(&format!(
                "transform:translate({x:.1}px,{y:.1}px);width:{width:.1}px;height:{height:.1}px"
            ));
        }
        if old.rows != shape.rows {
            let row = shape.rows.into_iter().flatten().next();
            let _ = element.set_attribute("data-row", &row.map(|row| row.to_string()).unwrap_or_default());
        }
        if old.content != shape.content {
            fill(element, &old.content, &shape.content);
        }
        (self.shape, self.emphasis) = (shape.clone(), emphasis);
    }
}

/// A screen reader gets the headings and the links. Loose keys would mean nothing to it without their positions.
fn fill(element: &HtmlElement, old: &Content, content: &Content) {
    let add = |tag, attributes: &[(&str, &str)], text: &str| {
        let child = make(None, tag, attributes);
        child.set_text_content(Some(text));
        let _ = element.append_child(&child);
        child
    };
    // A link keeps its button, which may have the focus.
    let button =
        element.first_element_child().filter(|_| matches!((old, content), (Content::Link(..), Content::Link(..))));
    if button.is_none() {
        element.set_text_content(None);
    }
    match content {
        Content::Empty => {}
        Content::Text(text) => drop(add("span", &[("aria-hidden", "true")], text)),
        Content::Key(key, size) => {
            let span: HtmlElement = add("span", &[("aria-hidden", "true")], key).unchecked_into();
            HtmlElement::style(&span).set_css_text(&format!("font-size:{size:.1}px"));
        }
        Content::Heading(title, note) => {
            add("b", &[], title);
            let _ = element.append_with_str_1(" ");
            add("span", &[], note);
        }
        Content::Path(path) => {
            let svg = make(SVG, "svg", &[("aria-hidden", "true")]);
            let _ = svg.append_child(&make(SVG, "path", &[("d", path)])).and_then(|_| element.append_child(&svg));
        }
        Content::Link(text, step) => {
            let button = button.unwrap_or_else(|| add("button", &[], ""));
            button.set_text_content(Some(text));
            set(
                &button,
                &[
                    ("title", &format!("Go to step {}, which made this row", step + 1)),
                    ("data-step", &step.to_string()),
                ],
            );
        }
    }
}

fn make(namespace: Option<&str>, tag: &str, attributes: &[(&str, &str)]) -> Element {
    let made =
        if namespace.is_some() { document().create_element_ns(namespace, tag) } else { document().create_element(tag) };
    let element = made.expect("the tag is one of ours");
    set(&element, attributes);
    element
}

fn set(element: &Element, attributes: &[(&str, &str)]) {
    for (name, value) in attributes {
        let _ = element.set_attribute(name, value);
    }
}

/// The right side's are square, and the left side's round. Whole tenths are written several times faster than floats.
fn add_dot(path: &mut String, dot: &Shape) {
    let Rect { x, y, width, height } = dot.rect;
    let [x, y, width, height] = [x, y, width, height].map(|pixels| (pixels * 10.0).round() as i32);
    let (across, down) = (width / 2, height / 2);
    let _ = match dot.classes.contains(&"left") {
        true => write!(path, "M{x}e-1 {}e-1a{across}e-1 {down}e-1 0 1 1 0 .1z", y + down),
        false => write!(path, "M{x}e-1 {y}e-1h{width}e-1v{height}e-1h-{width}e-1z"),
    };
}

/// The number in an attribute of the shape that an event happened on.
pub fn number_at(event: &Event, attribute: &str) -> Option<usize> {
    let target: Element = event.target()?.dyn_into().ok()?;
    target.closest(&format!("[{attribute}]")).ok()??.get_attribute(attribute)?.parse().ok()
}
