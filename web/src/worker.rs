//! The page's end of the worker protocol.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_trace::protocol::{Envelope, Reply, Request};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker, WorkerOptions, WorkerType};

/// Relative to the page, so that the site works under any path.
const WORKER_URL: &str = "./worker.js";

/// Hears each reply to one request, or why there will be none.
type Listener = Rc<dyn Fn(Result<Reply, String>)>;

/// A worker that starts when it is first needed, and again after it has crashed.
#[derive(Clone, Default)]
pub struct Engine(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    listeners: BTreeMap<u32, Listener>,
    last_id: u32,
}

struct Connection {
    worker: Worker,
    /// Messages held back until the worker listens; `None` once it does.
    backlog: Option<Vec<String>>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
}

impl Engine {
    /// Returns the id by which the request can be cancelled.
    pub fn ask(&self, request: Request, listener: impl Fn(Result<Reply, String>) + 'static) -> u32 {
        let id = {
            let mut state = self.0.borrow_mut();
            state.last_id += 1;
            let id = state.last_id;
            state.listeners.insert(id, Rc::new(listener));
            id
        };
        if self.post(id, request).is_err() {
            self.fail("This browser refused to start the engine's worker.");
        }
        id
    }

    /// The request's listener hears nothing more, even if a reply is already on its way. Returns whether it was still running.
    pub fn cancel(&self, id: u32) -> bool {
        let was_pending = self.0.borrow_mut().listeners.remove(&id).is_some();
        if was_pending {
            // A worker that cannot be reached is running nothing.
            let _ = self.post(id, Request::Cancel);
        }
        was_pending
    }

    fn post(&self, id: u32, body: Request) -> Result<(), JsValue> {
        let message = serde_json::to_string(&Envelope { id, bench: 0, body }).expect("requests have only string keys");
        let mut state = self.0.borrow_mut();
        let connection = match &mut state.connection {
            Some(connection) => connection,
            vacant => vacant.insert(self.connect()?),
        };
        match &mut connection.backlog {
            Some(backlog) => backlog.push(message),
            None => connection.worker.post_message(&message.into())?,
        }
        Ok(())
    }

    fn connect(&self) -> Result<Connection, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(WORKER_URL, &options)?;

        let engine = self.clone();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            match serde_json::from_str(&event.data().as_string().unwrap_or_default()) {
                Ok(envelope) => engine.receive(envelope),
                Err(error) => engine.fail(&format!("The engine's reply could not be read ({error}).")),
            }
        });
        let engine = self.clone();
        let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            engine.fail(&match event.dyn_ref::<ErrorEvent>() {
                Some(error) => format!(
                    "The engine crashed, perhaps because the browser ran out of memory ({}). A new one takes its place.",
                    error.message()
                ),
                None => "The engine could not be loaded.".to_owned(),
            });
        });
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Ok(Connection { worker, backlog: Some(Vec::new()), _on_message: on_message, _on_error: on_error })
    }

    fn receive(&self, Envelope { id, body, .. }: Envelope<Reply>) {
        let listener = match body {
            Reply::Ready => return self.send_backlog(),
            Reply::Progress(_) => self.0.borrow().listeners.get(&id).cloned(),
            _ => self.0.borrow_mut().listeners.remove(&id),
        };
        if let Some(listener) = listener {
            listener(if let Reply::Rejected(reason) = body { Err(reason) } else { Ok(body) });
        }
    }

    fn send_backlog(&self) {
        if let Some(connection) = &mut self.0.borrow_mut().connection {
            for message in connection.backlog.take().unwrap_or_default() {
                connection.worker.post_message(&message.into()).expect("a string can always be posted");
            }
        }
    }

    /// A trapped wasm instance cannot be trusted, and only ending the worker gives its memory back.
    fn fail(&self, reason: &str) {
        self.0.borrow_mut().connection = None;
        let listeners = std::mem::take(&mut self.0.borrow_mut().listeners);
        for listener in listeners.into_values() {
            listener(Err(reason.to_owned()));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
