//! Ties a part of the plan view to the SQL that it is about.

use std::ops::Range;

use joinscope_trace::protocol::TextRange;
use leptos::ev::{focusin, focusout, pointerenter, pointerleave};
use leptos::prelude::*;

/// The parts of the query that belong to whatever is under the pointer or has the focus. The editor marks them.
#[derive(Clone, Copy, Default)]
pub struct Pointed(pub RwSignal<Vec<TextRange>>);

/// Makes `element` point at these bytes of `query`.
pub fn pointing_at(element: impl IntoView + 'static, spans: &[Range<usize>], query: &str) -> AnyView {
    let Pointed(pointed) = expect_context();
    let ranges =
        StoredValue::new(spans.iter().filter_map(|span| TextRange::of(span.clone(), query)).collect::<Vec<_>>());
    let (point, leave) = (
        move || ranges.try_get_value().into_iter().for_each(|ranges| pointed.set(ranges)),
        move || pointed.set(Vec::new()),
    );
    on_cleanup(move || _ = pointed.try_set(Vec::new()));
    element
        .into_any()
        .add_any_attr(leptos::ev::on(pointerenter, move |_| point()))
        .add_any_attr(leptos::ev::on(focusin, move |_| point()))
        .add_any_attr(leptos::ev::on(pointerleave, move |_| leave()))
        .add_any_attr(leptos::ev::on(focusout, move |_| leave()))
        .into_any()
}
