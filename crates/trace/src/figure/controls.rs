//! The parts that a figure shows around its view. `web/loader/height.js` reserves room for each.

use strum::{Display, VariantArray};

use super::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Control {
    Transport,
    Chart,
    Code,
    Views,
    Sql,
    Algorithm,
    Memory,
    Params,
    Version,
    Stats,
    Size,
    Link,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    pub shown: Vec<Control>,
    /// The parameters whose sliders were asked for one by one.
    pub params: Vec<String>,
}

impl Controls {
    pub fn usual(view: View) -> Self {
        let shown = match view {
            View::Steps => vec![Control::Transport, Control::Chart, Control::Link],
            View::Compare => vec![Control::Size, Control::Link],
            _ => vec![Control::Link],
        };
        Self { shown, params: Vec::new() }
    }

    pub fn has(&self, control: Control) -> bool {
        self.shown.contains(&control)
    }

    pub fn has_slider(&self, param: &str) -> bool {
        self.has(Control::Params) || self.params.iter().any(|each| each == param)
    }

    pub fn words(&self) -> String {
        let params = self.params.iter().map(|param| format!("param:{param}"));
        let words: Vec<_> = self.shown.iter().map(Control::to_string).chain(params).collect();
        if words.is_empty() { "none".to_owned() } else { words.join(" ") }
    }
}
