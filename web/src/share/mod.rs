//! Ways to take what is on screen elsewhere: a link, markup, a page of its own, a picture.

mod dialog;
mod history;
mod markup;
mod vector;

pub use history::{keep_in_history, later};
use joinscope_trace::figure::View;
use joinscope_trace::units;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use self::dialog::EmbedDialog;
use crate::loader::{loader, outcome};
use crate::scope::Scope;

#[component]
pub fn Sharing(scope: Scope, viewer: NodeRef<Div>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let open = move || {
        scope.session.player.playing.set(false);
        is_open.set(true);
    };
    let link = move || {
        scope.session.player.playing.set(false);
        markup::link("playground.html", &scope.source(scope.here(), |_| ()))
    };
    view! {
        <CopyButton label="Share" title="Copy a link to what is on screen" text=move |()| link().ok() on_refusal=move |()| open() />
        <button aria-haspopup="dialog" on:click=move |_| open()>"Embed"</button>
        <Show when=move || is_open.get()><EmbedDialog scope viewer on_close=move |()| is_open.set(false) /></Show>
    }
}

#[component]
fn CopyButton(
    label: &'static str,
    title: &'static str,
    #[prop(into)] text: Callback<(), Option<String>>,
    /// There was no text, or no clipboard, as on a page that is served without HTTPS.
    #[prop(into)]
    on_refusal: Callback<()>,
) -> impl IntoView {
    let is_copied = RwSignal::new(false);
    let copy = move |_| {
        let Some(text) = text.run(()) else { return on_refusal.run(()) };
        let copying = loader().copy(&text);
        leptos::task::spawn_local(async move {
            match outcome::<JsValue>(copying).await {
                Ok(_) => is_copied.set(true),
                Err(_) => drop(on_refusal.try_run(())),
            }
        });
    };
    view! {
        <button class="copy" title=title aria-live="polite" on:click=copy on:blur=move |_| is_copied.set(false)>
            {move || if is_copied.get() { "Copied" } else { label }}
        </button>
    }
}

/// Shown only in a picture, which has no controls to say what it is of.
#[component]
pub fn Caption(scope: Scope) -> impl IntoView {
    let (session, player) = (scope.session, scope.session.player);
    let text = move || {
        let run = session.run.get()?;
        let step = (scope.view.get() == View::Steps && player.replay.read().is_some()).then(|| {
            format!(
                "step {} of {}",
                units::count(player.step() as u64 + 1),
                units::count(player.last_step() as u64 + 1)
            )
        });
        let is_estimate = scope.view.get() == View::Compare && scope.comparing.is_estimated.get();
        let scale = (!run.watched.scaled_down.is_empty() && !is_estimate).then(|| "sizes scaled down".to_owned());
        let parts = [Some(format!("Joinscope, as ClickHouse {}", run.asked.version)), step, scale];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    };
    view! { <p class="picture-caption">{text}</p> }
}
