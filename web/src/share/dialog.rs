//! Gives what is on screen as a link, an element, an iframe, a page or a picture.

use joinscope_trace::figure::{Control, Controls, Start, View};
use joinscope_trace::protocol::{Reply, Request};
use js_sys::JsString;
use leptos::html::{Dialog, Div, Textarea};
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::{CopyButton, markup, vector};
use crate::loader::{loader, outcome};
use crate::scope::Scope;
use crate::session::DATASETS;

/// Each with the view that it belongs to, if it has one.
const CONTROLS: [(Control, &str, Option<View>); 12] = [
    (Control::Transport, "Play buttons", Some(View::Steps)),
    (Control::Chart, "Memory chart", Some(View::Steps)),
    (Control::Code, "Pseudocode", Some(View::Steps)),
    (Control::Size, "Measured or estimated", Some(View::Compare)),
    (Control::Views, "Tabs", None),
    (Control::Sql, "Query editor", None),
    (Control::Algorithm, "Algorithms", None),
    (Control::Memory, "Memory limit", None),
    (Control::Params, "Data sliders", None),
    (Control::Version, "Versions", None),
    (Control::Stats, "Memory and time", None),
    (Control::Link, "Link to the playground", None),
];

#[component]
pub fn EmbedDialog(scope: Scope, viewer: NodeRef<Div>, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let node = NodeRef::<Dialog>::new();
    Effect::new(move || drop(node.get().map(|dialog| dialog.show_modal())));
    let shown = markup::figure_view(scope.view.get_untracked());
    let controls = RwSignal::new(Controls::usual(shown));
    let (is_whole, is_playing) = (RwSignal::new(false), RwSignal::new(false));
    let start =
        move || if is_playing.get() { Start { speed: scope.here().speed, ..Start::default() } } else { scope.here() };
    let source = Memo::new(move |_| {
        scope.source(start(), |figure| {
            figure.is_playground = is_whole.get();
            if !figure.is_playground {
                (figure.view, figure.controls) = (shown, controls.get());
                if shown != View::Steps {
                    figure.start = Start::default();
                }
                if !matches!(shown, View::Compare | View::Advice) {
                    figure.comparing = Default::default();
                }
            }
        })
    });

    let (stock, engine) = (RwSignal::new(None), scope.session.engine());
    let script = DATASETS[scope.session.dataset.get_untracked()].script.to_owned();
    let describing = engine.ask(Request::Describe { script }, move |reply| {
        if let Ok(Reply::Scenario(scenario)) = reply {
            stock.set(Some(scenario));
        }
    });
    on_cleanup(move || _ = engine.cancel(describing));

    let link = Signal::derive(move || markup::link("playground.html", &scope.source(start(), |_| ())));
    let element = Signal::derive(move || markup::element(source.get(), stock.read().as_ref()));
    let iframe = Signal::derive(move || markup::iframe(&source.read()));
    let control = move |(control, label, _): (Control, &'static str, Option<View>)| {
        let toggle = move |is_on| {
            controls.update(|controls| {
                if is_on { controls.shown.push(control) } else { controls.shown.retain(|&each| each != control) }
            })
        };
        tick(label, Signal::derive(move || controls.read().has(control)), is_whole.into(), toggle)
    };
    let is_local =
        loader().site().is_some_and(|site| ["//127.0.0.1", "//localhost"].iter().any(|host| site.contains(host)));
    view! {
        <dialog class="card embed" aria-label="Embed" node_ref=node on:close=move |_| on_close.run(())>
            <header role="none">
                <h2>"Embed what is on screen"</h2>
                <button on:click=move |_| node.get().into_iter().for_each(|dialog| dialog.close())>"Close"</button>
            </header>
            <section>
                <p><b>"Controls in the figure"</b>" "<a href=move || markup::link("embed.html", &source.read()).ok() target="_blank">"(preview)"</a></p>
                <div class="ticks">
                    {CONTROLS.into_iter().filter(|(.., view)| view.is_none_or(|view| view == shown)).map(control).collect_view()}
                </div>
                <div class="ticks">
                    {tick("The whole playground instead", is_whole.into(), false.into(), move |is_on| is_whole.set(is_on))}
                    {(shown == View::Steps).then(|| tick("Play from the start, instead of waiting at this step", is_playing.into(), false.into(), move |is_on| is_playing.set(is_on)))}
                </div>
                {is_local.then(|| view! { <p class="notice">"These addresses work only on this computer. For other readers, put the site on a web server and embed from there, or download the page."</p> })}
            </section>
            <Snippet name="Element" about="For a blog or docs site. The script tag is needed once, best in the head." rows=6 text=element />
            <Snippet name="Iframe" about="For a wiki that forbids scripts." rows=2 text=iframe />
            <Snippet name="Link" about="It holds the whole script, and opens in the playground." rows=1 text=link />
            <Downloads source=source.into() viewer />
        </dialog>
    }
}

fn tick(label: &'static str, is_on: Signal<bool>, is_disabled: Signal<bool>, set: impl Fn(bool) + 'static) -> AnyView {
    view! { <label><input type="checkbox" prop:checked=is_on disabled=is_disabled on:change=move |event| set(event_target_checked(&event)) />{label}</label> }.into_any()
}

#[component]
fn Snippet(name: &'static str, about: &'static str, rows: u32, text: Signal<Result<String, String>>) -> impl IntoView {
    let (node, text) = (NodeRef::<Textarea>::new(), Memo::new(move |_| text.get()));
    let needs_keys = RwSignal::new(false);
    let select = move |()| {
        node.get().into_iter().for_each(|field| field.select());
        needs_keys.set(true);
    };
    let note = move || match text.get() {
        Err(reason) => Some(reason),
        Ok(_) => needs_keys.get().then(|| "This browser did not allow copying. Press Ctrl-C or Cmd-C.".to_owned()),
    };
    view! {
        <section>
            <p><b>{name}</b>" "<span class="note">{about}</span></p>
            <CopyButton label="Copy" title=name text=move |()| text.get().ok() on_refusal=select />
            <textarea readonly aria-label=name rows=rows node_ref=node hidden=move || text.read().is_err() prop:value=move || text.get().unwrap_or_default()></textarea>
            {move || note().map(|note| view! { <p class="notice" role="status">{note}</p> })}
        </section>
    }
}

#[component]
fn Downloads(source: Signal<joinscope_trace::figure::Source>, viewer: NodeRef<Div>) -> impl IntoView {
    let (is_packing, problem) = (RwSignal::new(false), RwSignal::new(None));
    let save_page = move |_| {
        let source = source.get();
        is_packing.set(true);
        leptos::task::spawn_local(async move {
            let files = outcome::<JsString>(loader().pack_files()).await;
            problem.set(
                files.map(|files| loader().save("joinscope.html", &markup::page(source, &String::from(files)))).err(),
            );
            is_packing.set(false);
        });
    };
    let picture = move || viewer.get().map(|viewer| vector::svg_of(&viewer)).unwrap_or_default();
    let save_png = move |_| {
        let saving = loader().save_png("joinscope.png", &picture());
        leptos::task::spawn_local(async move { problem.set(outcome::<JsValue>(saving).await.err()) });
    };
    view! {
        <section>
            <p><b>"Download"</b>" "<span class="note">"One page that works with no network, or this frame for a slide."</span></p>
            <div class="buttons">
                <button disabled=is_packing on:click=save_page>{move || if is_packing.get() { "Packing…" } else { "HTML file" }}</button>
                <button on:click=move |_| loader().save("joinscope.svg", &picture())>"SVG"</button>
                <button on:click=save_png>"PNG"</button>
            </div>
            {move || problem.get().map(|problem| view! { <p class="problem" role="alert">{problem}</p> })}
        </section>
    }
}
