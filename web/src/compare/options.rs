//! What to compare, and at what size.

use joinscope_trace::compare::Scale;
use joinscope_trace::figure::Subject;
use joinscope_trace::protocol::NamedQuery;
use leptos::prelude::*;
use strum::{Display, VariantArray};

use super::state::Comparing;
use crate::controls::{Choice, Quantity, Slider};

const MIN_ROWS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Display, VariantArray)]
enum Where {
    #[strum(to_string = "Measured here")]
    Here,
    #[strum(to_string = "Estimated at scale")]
    AtScale,
}

#[component]
pub fn Contestants(comparing: Comparing) -> impl IntoView {
    let subject = comparing.subject;
    view! {
        <Choice label="What to compare" options=Subject::VARIANTS chosen=Signal::derive(move || Some(subject.get())) on_choose=move |chosen| subject.set(chosen) />
    }
}

#[component]
pub fn Queries(comparing: Comparing) -> impl IntoView {
    let left_out = comparing.left_out;
    let queries =
        Memo::new(move |_| if comparing.subject.get() == Subject::Queries { comparing.queries() } else { Vec::new() });
    let tick = move |NamedQuery { name, .. }| {
        let (label, name) = (name.replace('_', " "), StoredValue::new(name));
        let toggle = move |_| left_out.update(|out| _ = out.remove(&name.get_value()) || out.insert(name.get_value()));
        view! { <label><input type="checkbox" prop:checked=move || !left_out.read().contains(&name.get_value()) on:change=toggle />{label}</label> }
    };
    view! { <div class="ticks">{move || queries.get().into_iter().map(tick).collect_view()}</div> }
}

#[component]
pub fn Size(comparing: Comparing) -> impl IntoView {
    let is_estimated = comparing.is_estimated;
    let place = Signal::derive(move || Some(if is_estimated.get() { Where::AtScale } else { Where::Here }));
    view! {
        <Show when=move || is_estimated.get()><ScaleSliders comparing /></Show>
        <Choice label="Size" options=Where::VARIANTS chosen=place on_choose=move |place| is_estimated.set(place == Where::AtScale) />
    }
}

#[component]
pub fn ScaleSliders(comparing: Comparing) -> impl IntoView {
    let scale = comparing.scale;
    let resize = move |rows: Option<u64>| {
        scale.update(|scale| scale.rows = rows.unwrap_or(scale.rows).clamp(1, Scale::MAX_ROWS))
    };
    view! {
        <Slider
            label="Rows in the largest table"
            quantity=Quantity::Count
            range={MIN_ROWS..=Scale::MAX_ROWS}
            value=Signal::derive(move || Some(scale.get().rows))
            on_change=resize
        />
        <Slider
            label="Limit at that size"
            quantity=Quantity::Limit
            range={16u64 << 20..=1 << 40}
            value=Signal::derive(move || scale.get().limit_bytes)
            on_change=move |limit_bytes| scale.update(|scale| scale.limit_bytes = limit_bytes)
        />
    }
}
