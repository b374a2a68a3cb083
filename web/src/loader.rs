//! What `web/loader/page.js` does for the page: it knows where the files are, and hands files to the reader.

use std::cell::OnceCell;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Loader;

    /// The URL of the site's folder, if the loader came from one.
    #[wasm_bindgen(method, getter)]
    pub fn site(this: &Loader) -> Option<String>;
    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Loader) -> Promise;
    #[wasm_bindgen(method, js_name = loadEditor)]
    pub fn load_editor(this: &Loader) -> Promise;
    #[wasm_bindgen(method, js_name = packFiles)]
    pub fn pack_files(this: &Loader) -> Promise;
    #[wasm_bindgen(method, js_name = heightOf)]
    pub fn height_of(this: &Loader, attributes_json: &str) -> f64;
    #[wasm_bindgen(method)]
    pub fn copy(this: &Loader, text: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn save(this: &Loader, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = savePng)]
    pub fn save_png(this: &Loader, name: &str, svg: &str) -> Promise;
}

thread_local! {
    static LOADER: OnceCell<Loader> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub fn connect(loader: Loader) {
    LOADER.with(|cell| drop(cell.set(loader)));
}

pub fn loader() -> Loader {
    LOADER.with(|cell| cell.get().cloned()).expect("the loader connects before it calls anything else")
}

/// The error is the rejection's message.
pub async fn outcome<T: JsCast>(promise: Promise) -> Result<T, String> {
    let value = JsFuture::from(promise).await;
    value.map(JsCast::unchecked_into).map_err(|error| error.unchecked_into::<js_sys::Error>().message().into())
}
