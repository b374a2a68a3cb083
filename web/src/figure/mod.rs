//! The Rust side of `<join-scope>`. `web/loader/element.js` is the other.

mod events;
mod layout;

use std::any::Any;

use joinscope_trace::figure::{Block, Figure, Source};
use joinscope_trace::protocol::Values;
use js_sys::Function;
use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use self::layout::Layout;
use crate::panel::press;
use crate::playground::Playground;
use crate::scope::Scope;

#[derive(Deserialize)]
struct Element {
    attributes: Values,
    file: Option<String>,
    blocks: Vec<Block>,
}

/// What the author asked for, whatever the reader has changed since.
#[derive(Clone, PartialEq)]
struct Asked {
    source: Source,
    figure: Figure,
}

#[wasm_bindgen]
pub struct Embedded {
    scope: Scope,
    asked: RwSignal<Option<Asked>>,
    has_fixed_height: RwSignal<bool>,
    /// The element waits for an answer to each call of `show`.
    shows: RwSignal<u32>,
    owner: Owner,
    mounted: Option<Box<dyn Any>>,
}

#[wasm_bindgen]
impl Embedded {
    /// `tell` is called with an event's type, and its detail as JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(parent: HtmlElement, tell: Function) -> Self {
        let owner = Owner::new();
        owner.clone().with(|| {
            let (scope, asked, has_fixed_height, shows) =
                (Scope::new(), RwSignal::new(None), RwSignal::new(true), RwSignal::new(0));
            events::report(scope, shows, tell);
            let mounted = leptos::mount::mount_to(parent, move || content(scope, asked, has_fixed_height));
            Self { scope, asked, has_fixed_height, shows, owner, mounted: Some(Box::new(mounted)) }
        })
    }

    pub fn show(&self, json: &str) {
        self.shows.update(|shows| *shows += 1);
        match self.read(json) {
            Ok(asked) => {
                let is_same = |old: &Asked| {
                    (&old.figure, &old.source.script, &old.source.queries)
                        == (&asked.figure, &asked.source.script, &asked.source.queries)
                };
                if !self.asked.read_untracked().as_ref().is_some_and(is_same) {
                    self.asked.set(Some(asked.clone()));
                    self.scope.open(asked.source, asked.figure);
                }
            }
            Err(fault) => {
                self.asked.set(None);
                self.scope.refuse(fault);
            }
        }
    }

    pub fn set_in_sight(&self, is_in_sight: bool) {
        self.scope.session.is_in_sight.set(is_in_sight);
    }

    fn read(&self, json: &str) -> Result<Asked, String> {
        let Element { attributes, file, blocks } =
            serde_json::from_str(json).map_err(|error| format!("The figure's text is not valid Unicode ({error})."))?;
        self.has_fixed_height.set(attributes.get("height").is_none_or(|height| !height.eq_ignore_ascii_case("auto")));
        let source = Source::of_element(attributes, file, blocks)?;
        let figure = Figure::parse(&source.attributes)?;
        if source.script.is_empty() && source.queries.is_empty() && !figure.is_playground {
            return Err(
                "This figure has no SQL. Give it a scenario, a src, a link, or a <pre> with a script.".to_owned()
            );
        }
        Ok(Asked { source, figure })
    }
}

impl Drop for Embedded {
    /// Listeners hold the owner until the browser collects them, so dropping it would not be enough.
    fn drop(&mut self) {
        self.mounted = None;
        self.owner.cleanup();
    }
}

fn content(scope: Scope, asked: RwSignal<Option<Asked>>, has_fixed_height: RwSignal<bool>) -> impl IntoView {
    let fault = Memo::new(move |_| scope.fault.get());
    let is_playground = Memo::new(move |_| asked.read().as_ref().is_some_and(|asked| asked.figure.is_playground));
    move || {
        match (fault.get(), is_playground.get()) {
        (Some(fault), _) => view! { <div class="figure"><p class="problem" role="alert">{fault}</p></div> }.into_any(),
        (None, true) => view! {
            <div class="playground" tabindex="-1" on:keydown=move |event| press(scope, &event)><Playground scope is_page=false /></div>
        }
        .into_any(),
        (None, false) => view! { <Layout scope asked has_fixed_height /> }.into_any(),
    }
    }
}
