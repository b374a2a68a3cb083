//! The engine as a Web Worker: JSON requests in, JSON replies out. `joinscope_trace::protocol` lists them.

mod browser;
mod server;
mod spill;

use std::rc::Rc;

use joinscope_trace::protocol::Reply;

use crate::server::Server;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn start() {
    console_error_panic_hook::set_once();
    spill::sweep();
    let server = Rc::new(Server::default());
    browser::on_message(move |message| server.receive(&message));
    browser::post(0, &Reply::Ready);
}
