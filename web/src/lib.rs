//! The playground and the figures. The page asks a worker for traces, and knows the engine only through them.

mod advice;
mod compare;
mod controls;
mod editor;
mod figure;
mod lesson;
mod loader;
mod measure;
mod panel;
mod plan;
mod player;
mod playground;
mod prose;
mod pseudocode;
mod result;
mod saved;
mod scan;
mod scope;
mod session;
mod share;
mod stage;
mod status;
mod tables;
mod timeline;
mod worker;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    console_error_panic_hook::set_once();
    // A figure has effects before it mounts anything, which is when Leptos would do this itself.
    let _ = any_spawner::Executor::init_wasm_bindgen();
}
