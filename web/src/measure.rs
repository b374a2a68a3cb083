use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{ResizeObserver, ResizeObserverEntry};

/// The width and height of the element's content, in whole CSS pixels. `None` until it is on screen; while it is hidden, the last.
pub fn use_size(node: NodeRef<Div>) -> Memo<Option<(f64, f64)>> {
    let size = RwSignal::new(None);
    let watching = StoredValue::new_local(None);
    Effect::new(move || {
        let Some(element) = node.get() else { return };
        let on_resize = Closure::<dyn Fn(Vec<ResizeObserverEntry>)>::new(move |entries: Vec<ResizeObserverEntry>| {
            if let Some(rect) = entries.last().map(ResizeObserverEntry::content_rect).filter(|rect| rect.width() > 0.0)
            {
                size.set(Some((rect.width().floor(), rect.height().floor())));
            }
        });
        if let Ok(observer) = ResizeObserver::new(on_resize.as_ref().unchecked_ref()) {
            observer.observe(&element);
            watching.set_value(Some(Watching { observer, _on_resize: on_resize }));
        }
    });
    Memo::new(move |_| size.get())
}

pub fn use_width(node: NodeRef<Div>) -> Memo<Option<f64>> {
    let size = use_size(node);
    Memo::new(move |_| size.get().map(|(width, _)| width))
}

struct Watching {
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn(Vec<ResizeObserverEntry>)>,
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
