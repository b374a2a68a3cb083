//! A prediction works as a plain form. This only remembers it.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, HtmlInputElement};

use super::progress::Attempt;
use super::{Exercise, all, one};

pub fn mount(section: &HtmlElement, exercise: Exercise) {
    let Some(reveal) = one(section, ":scope > details") else { return };
    let options: Vec<HtmlInputElement> =
        all(section, ".options input").into_iter().map(JsCast::unchecked_into).collect();
    if let Attempt { is_done: true, answer, .. } = untrack(|| exercise.attempt()) {
        options.iter().for_each(|option| option.set_checked(Some(option.value()) == answer));
        _ = reveal.set_attribute("open", "");
    }
    let opened = reveal.clone();
    let remember = move || {
        let guess = options.iter().find(|option| option.checked()).filter(|_| opened.has_attribute("open"));
        // Later picks are to read the other explanations.
        if let Some(guess) = guess.filter(|_| !untrack(|| exercise.attempt()).is_done) {
            exercise.update(&|attempt| *attempt = Attempt { is_done: true, answer: Some(guess.value()), passed: None });
        }
    };
    // The reader may have been quicker than the wasm.
    remember();
    let listener = Closure::<dyn Fn()>::new(remember).into_js_value();
    _ = reveal.add_event_listener_with_callback("toggle", listener.unchecked_ref());
    _ = section.add_event_listener_with_callback("change", listener.unchecked_ref());
}
