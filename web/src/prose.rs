//! Sentences from the engine, in which SQL and names stand between backticks.

use leptos::prelude::*;

pub fn with_code(text: &str) -> impl IntoView + use<> {
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece.to_owned()) {
        (0, plain) => plain.into_any(),
        (_, marked) => view! { <code>{marked}</code> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect_view()
}
