use joinscope_trace::protocol;
use leptos::prelude::*;

use super::Menu;
use super::slider::Slider;
use super::stops::Quantity;
use crate::session::{DATASETS, Session};

#[component]
pub fn DataCard(session: Session, #[prop(into)] on_choose: Callback<usize>) -> impl IntoView {
    let titles: Vec<_> = DATASETS.iter().map(|dataset| dataset.title.to_owned()).collect();
    view! {
        <section class="card">
            <header>
                <h2>"Data"</h2>
                <Menu
                    label="Dataset"
                    options=titles
                    chosen=Signal::derive(move || Some(session.dataset.get()))
                    on_choose
                />
            </header>
            <Parameters session is_shown=|_| true />
            <Show when=move || session.scenario.read().sliders.is_empty()>
                <p class="note">
                    "A line such as "<code>"SET param_n = 10; -- slider: Rows, 1..1000"</code>
                    " in the set-up script becomes a slider here."
                </p>
            </Show>
        </section>
    }
}

#[component]
pub fn Parameters(session: Session, #[prop(into)] is_shown: Callback<String, bool>) -> impl IntoView {
    let sliders = Memo::new(move |_| {
        session
            .scenario
            .read()
            .sliders
            .iter()
            .filter(|slider| is_shown.run(slider.param.clone()))
            .cloned()
            .collect::<Vec<_>>()
    });
    move || sliders.get().into_iter().map(|slider| view! { <Parameter session slider /> }).collect_view()
}

#[component]
fn Parameter(session: Session, slider: protocol::Slider) -> impl IntoView {
    let param = StoredValue::new(slider.param);
    let value = move || session.watch.read().params.get(&*param.read_value()).and_then(|value| value.parse().ok());
    let set = move |value: Option<u64>| {
        session.change(|watch| watch.params.extend(value.map(|value| (param.get_value(), value.to_string()))));
    };
    view! {
        <Slider
            label=slider.label
            quantity=Quantity::Count
            range={slider.min..=slider.max}
            value=Signal::derive(move || value().or(Some(slider.value)))
            on_change=set
        />
    }
}
