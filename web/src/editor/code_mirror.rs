//! The Rust side of `web/editor.js`.

use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::Span;
use crate::loader::{loader, outcome};

#[wasm_bindgen]
extern "C" {
    type Module;
    #[wasm_bindgen(method)]
    fn mount(this: &Module, host: &HtmlElement, label: &str, hint: &str, on_edit: &JsValue, on_run: &JsValue)
    -> Handle;

    type Handle;
    #[wasm_bindgen(method)]
    fn show(this: &Handle, spans_json: &str);
    #[wasm_bindgen(method)]
    fn focus(this: &Handle, x: Option<i32>, y: Option<i32>);
    #[wasm_bindgen(method)]
    fn destroy(this: &Handle);
}

pub struct CodeMirror(Handle);

impl CodeMirror {
    /// Fetches the editor and puts it in `host`, empty. `edit` hears every change of the text.
    pub async fn load(
        host: &HtmlElement,
        label: &str,
        placeholder: &str,
        edit: impl Fn(String) + 'static,
        run: impl Fn() + 'static,
    ) -> Result<Self, String> {
        let module: Module = outcome(loader().load_editor()).await?;
        let on_edit = Closure::<dyn Fn(String)>::new(edit).into_js_value();
        let on_run = Closure::<dyn Fn()>::new(run).into_js_value();
        Ok(Self(module.mount(host, label, placeholder, &on_edit, &on_run)))
    }

    /// Sets the text and its colours.
    pub fn show(&self, spans: &[Span]) {
        let pairs: Vec<_> = spans.iter().map(|span| [&span.text, &span.class]).collect();
        self.0.show(&serde_json::to_string(&pairs).expect("strings always serialize"));
    }

    /// Puts the cursor under the pointer, if the reader came by pointer.
    pub fn focus(&self, pointer: Option<(i32, i32)>) {
        let (x, y) = pointer.unzip();
        self.0.focus(x, y);
    }
}

impl Drop for CodeMirror {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
