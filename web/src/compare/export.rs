//! The comparison as a script for the reader's own ClickHouse.

use joinscope_trace::protocol::{Reply, Request};
use leptos::prelude::*;

use super::state::Comparing;

#[component]
pub fn Export(comparing: Comparing) -> impl IntoView {
    let (is_open, script) = (RwSignal::new(false), RwSignal::new(None));
    Effect::new(move || {
        script.set(None);
        let comparison = comparing.comparison.get().filter(|_| is_open.get());
        if let Some((comparison, compare)) = comparison.zip(untrack(|| comparing.request())) {
            comparing.ask(Request::Export(compare, (*comparison).clone()), move |reply| {
                if let Reply::Exported(exported) = reply {
                    script.set(Some(exported));
                }
            });
        }
    });
    let shown = move || {
        Some(match script.get()? {
            Ok(script) => {
                let href = format!("data:application/sql;charset=utf-8,{}", js_sys::encode_uri_component(&script));
                view! {
                    <div class="exported">
                        <p>
                            <a href=href download="compare.sql">"Download compare.sql"</a>
                            <span class="note">" It runs the set-up script on your server, so read it first."</span>
                        </p>
                        <pre tabindex="0" role="group" aria-label="Exported script">{script}</pre>
                    </div>
                }
                .into_any()
            }
            Err(problem) => view! { <p class="exported problem" role="alert">{problem.message}</p> }.into_any(),
        })
    };
    view! {
        <button aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|open| *open = !*open)>"Take it to ClickHouse"</button>
        {shown}
    }
}
