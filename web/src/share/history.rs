//! Keeps the playground's state in its URL, with an entry in the browser's history for each change.
//!
//! Text that was typed and not run goes into the entry's own state, so that Back and Forward do not lose it.

use std::time::Duration;

use joinscope_trace::figure::{Figure, Source, Start, View};
use joinscope_trace::protocol::Text;
use leptos::ev::{beforeunload, popstate};
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::scope::Scope;

/// Browsers refuse to rewrite an entry many times a second, as scrubbing or typing would.
const CALM: Duration = Duration::from_millis(250);
const MY_TABLES_FRAGMENT: &str = "#my-tables";
const TEXTS: [Text; 2] = [Text::Setup, Text::Query];

#[derive(Clone)]
struct Entry {
    /// Without the player's place.
    source: Source,
    /// The attributes in which it differs from the entry before.
    changed: Vec<String>,
}

/// `open_plain` shows what a visit with no link does.
pub fn keep_in_history(scope: Scope, open_plain: impl FnOnce()) {
    let (session, player) = (scope.session, scope.session.player);
    // `None` from opening an entry until its run is on screen.
    let entry = RwSignal::new(None::<Entry>);
    // Whether the address has yet to catch up with a slider.
    let is_behind = StoredValue::new(false);
    if fragment().is_empty() {
        open_plain()
    } else {
        open_fragment(scope)
    }
    // A reload may come before typing has calmed down.
    window_event_listener(beforeunload, move |_| {
        if entry.read_untracked().is_some() {
            put(&drafts(scope), None, false);
        }
    });
    window_event_listener(popstate, move |_| {
        entry.set(None);
        is_behind.set_value(false);
        open_fragment(scope);
    });

    let settled = Memo::new(move |_| {
        (session.is_idle() && session.run.read().is_some()).then(|| scope.source(Start::default(), |_| ()))
    });
    Effect::new(move || {
        let Some(source) = settled.get() else { return };
        // A run may turn to another tab, which belongs in the same entry.
        later(Duration::ZERO, move || match entry.get_untracked() {
            None => {
                restore_drafts(scope);
                entry.set(Some(Entry { source, changed: Vec::new() }));
            }
            Some(old) if old.source == source => {}
            Some(old) => {
                let changed = changed(&old.source, &source);
                let is_same_slide = changed == old.changed && is_sliding();
                if !is_same_slide {
                    if is_behind.get_value() {
                        put(&JsValue::NULL, Some(&address(&old.source)), false);
                    }
                    scope.fault.set(None);
                    write(scope, true);
                }
                is_behind.set_value(is_same_slide);
                entry.set(Some(Entry { source, changed }));
            }
        });
    });
    Effect::new(move || {
        let is_current = entry.read().as_ref().is_some_and(|entry| Some(&entry.source) == settled.read().as_ref());
        TEXTS.into_iter().for_each(|text| session.draft(text).track());
        if !player.playing.get() {
            player.frame.track();
        }
        if is_current {
            later(CALM, move || {
                write(scope, false);
                is_behind.set_value(false);
            });
        }
    });
}

/// Unless the effect that calls it runs again first.
pub fn later(delay: Duration, act: impl FnOnce() + 'static) {
    if let Ok(timeout) = set_timeout_with_handle(act, delay) {
        on_cleanup(move || timeout.clear());
    }
}

fn fragment() -> String {
    location().hash().unwrap_or_default()
}

fn open_fragment(scope: Scope) {
    if fragment() == MY_TABLES_FRAGMENT {
        scope.open_front();
        return scope.view.set(View::Tables);
    }
    let link = Some(fragment()).filter(|link| !link.is_empty());
    let opened =
        link.map(|link| Source::from_link(&link).and_then(|source| Ok((Figure::parse(&source.attributes)?, source))));
    match opened {
        Some(Ok((figure, source))) => scope.open(source, figure),
        other => {
            scope.open_front();
            scope
                .fault
                .set(other.and_then(Result::err).map(|fault| format!("{fault} The usual example is shown instead.")));
        }
    }
}

fn changed(old: &Source, new: &Source) -> Vec<String> {
    new.attributes
        .iter()
        .filter(|(name, value)| old.attributes.get(*name) != Some(value))
        .map(|(name, _)| name.clone())
        .collect()
}

/// All of one slider's way is one change.
fn is_sliding() -> bool {
    matches!(document().query_selector("input[type=range]:is(:focus, :active)"), Ok(Some(_)))
}

fn write(scope: Scope, is_new_entry: bool) {
    let player = scope.session.player;
    let is_playing = player.playing.get();
    // An untouched playground keeps its plain address.
    let is_untouched = !is_new_entry && fragment().is_empty() && (is_playing || player.step() == player.last_step());
    let start = if is_playing { Start::default() } else { scope.here() };
    let url = (!is_untouched).then(|| address(&scope.source(start, |_| ())));
    put(&drafts(scope), url.as_deref(), is_new_entry);
}

fn drafts(Scope { session, .. }: Scope) -> JsValue {
    let watch = session.watch.read();
    let drafts = [(Text::Setup, &watch.setup), (Text::Query, &watch.query)]
        .map(|(text, run)| Some(session.draft(text).get()).filter(|draft| draft != run));
    serde_json::to_string(&drafts).expect("strings always serialize").into()
}

/// A script that is too long for a link must not leave the link of an earlier one.
fn address(source: &Source) -> String {
    format!("#{}", source.to_link().unwrap_or_default())
}

/// If the browser refuses, only the address falls behind.
fn put(state: &JsValue, url: Option<&str>, is_new_entry: bool) {
    let _ = window().history().and_then(|history| match is_new_entry {
        true => history.push_state_with_url(state, "", url),
        false => history.replace_state_with_url(state, "", url),
    });
}

fn restore_drafts(Scope { session, .. }: Scope) {
    let state = window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_string());
    let drafts: [Option<String>; 2] = state.and_then(|state| serde_json::from_str(&state).ok()).unwrap_or_default();
    for (text, draft) in TEXTS.into_iter().zip(drafts) {
        draft.into_iter().for_each(|draft| session.edit(session.draft(text), draft));
    }
}
