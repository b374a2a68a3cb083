//! The page's end of the worker protocol. Every figure in a document shares one worker.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use joinscope_trace::ordered_json;
use joinscope_trace::protocol::{Envelope, Reply, Request};
use leptos::prelude::{on_cleanup, set_timeout};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{ErrorEvent, MessageEvent, Worker};

use crate::loader::{loader, outcome};

/// A single-page site removes one page's figures a moment before it adds the next one's.
const IDLE_LIFE: Duration = Duration::from_secs(1);

/// Hears each reply to one request, or why there will be none.
type Listener = Rc<dyn Fn(Result<Reply, String>)>;

/// One bench of tables in the worker, which starts when it is first needed, and again after it has crashed.
#[derive(Clone, Copy)]
pub struct Engine {
    bench: u32,
}

#[derive(Default)]
struct Shared {
    connection: Connection,
    /// By request, with its bench.
    listeners: BTreeMap<u32, (u32, Listener)>,
    benches: usize,
    last_id: u32,
}

#[derive(Default)]
enum Connection {
    #[default]
    None,
    /// With the messages that wait for it.
    Starting(Vec<String>),
    Open(Running),
}

struct Running {
    worker: Worker,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(ErrorEvent)>,
}

thread_local! {
    static SHARED: RefCell<Shared> = RefCell::default();
}

impl Engine {
    /// Its requests are cancelled and its tables freed when the current reactive owner goes.
    pub fn new() -> Self {
        let engine = SHARED.with_borrow_mut(|shared| {
            shared.benches += 1;
            Self { bench: shared.next_id() }
        });
        on_cleanup(move || engine.release());
        engine
    }

    /// Returns the id by which the request can be cancelled.
    pub fn ask(self, request: Request, listener: impl Fn(Result<Reply, String>) + 'static) -> u32 {
        let id = SHARED.with_borrow_mut(|shared| {
            let id = shared.next_id();
            shared.listeners.insert(id, (self.bench, Rc::new(listener)));
            if matches!(shared.connection, Connection::None) {
                shared.connection = Connection::Starting(Vec::new());
                spawn_local(start());
            }
            id
        });
        self.post(id, request);
        id
    }

    /// The request's listener hears nothing more, even if a reply is already on its way. Returns whether it was still running.
    pub fn cancel(self, id: u32) -> bool {
        let was_pending = SHARED.with_borrow_mut(|shared| shared.listeners.remove(&id)).is_some();
        if was_pending {
            self.post(id, Request::Cancel);
        }
        was_pending
    }

    fn release(self) {
        let own: Vec<_> = SHARED.with_borrow_mut(|shared| {
            shared.benches -= 1;
            shared.listeners.iter().filter(|(_, (bench, _))| *bench == self.bench).map(|(&id, _)| id).collect()
        });
        own.into_iter().for_each(|id| _ = self.cancel(id));
        self.post(0, Request::Release);
        end_when_idle();
    }

    fn post(self, id: u32, body: Request) {
        let envelope = Envelope { id, bench: self.bench, body };
        let message = serde_json::to_string(&envelope).expect("requests have only string keys");
        SHARED.with_borrow_mut(|shared| shared.connection.post(message));
    }
}

impl Shared {
    fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }
}

impl Connection {
    fn post(&mut self, message: String) {
        match self {
            Self::None => {}
            Self::Starting(backlog) => backlog.push(message),
            Self::Open(running) => running.worker.post_message(&message.into()).expect("a string can be posted"),
        }
    }
}

async fn start() {
    let worker: Worker = match outcome(loader().start_worker()).await {
        Ok(worker) => worker,
        Err(reason) => return fail(&reason),
    };
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| {
        match ordered_json::from_str(&event.data().as_string().unwrap_or_default()) {
            Ok(envelope) => receive(envelope),
            Err(byte) => fail(&format!("The engine's reply could not be read, from byte {byte} on.")),
        }
    });
    let on_error = Closure::<dyn Fn(ErrorEvent)>::new(|event: ErrorEvent| {
        event.prevent_default();
        fail(&format!(
            "The engine crashed, perhaps because the browser ran out of memory ({}). A new one takes its place.",
            event.message()
        ));
    });
    worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
    worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
    let open = Connection::Open(Running { worker, _on_message: on_message, _on_error: on_error });
    SHARED.with_borrow_mut(|shared| {
        if let Connection::Starting(backlog) = std::mem::replace(&mut shared.connection, open) {
            backlog.into_iter().for_each(|message| shared.connection.post(message));
        }
    });
    end_when_idle();
}

/// Wasm memory never shrinks, so only ending the worker gives it back.
fn end_when_idle() {
    let is_idle = |shared: &Shared| shared.benches == 0 && matches!(shared.connection, Connection::Open(_));
    let Some(last_id) = SHARED.with_borrow(|shared| is_idle(shared).then_some(shared.last_id)) else { return };
    let end = move |shared: &mut Shared| {
        if shared.last_id == last_id {
            shared.connection = Connection::None;
        }
    };
    set_timeout(move || SHARED.with_borrow_mut(end), IDLE_LIFE);
}

fn receive(Envelope { id, body, .. }: Envelope<Reply>) {
    let listener = SHARED.with_borrow_mut(|shared| match body {
        Reply::Progress(_) => shared.listeners.get(&id).cloned(),
        _ => shared.listeners.remove(&id),
    });
    if let Some((_, listener)) = listener {
        listener(if let Reply::Rejected(reason) = body { Err(reason) } else { Ok(body) });
    }
}

/// A trapped wasm instance cannot be trusted.
fn fail(reason: &str) {
    let listeners = SHARED.with_borrow_mut(|shared| {
        shared.connection = Connection::None;
        std::mem::take(&mut shared.listeners)
    });
    for (_, listener) in listeners.into_values() {
        listener(Err(reason.to_owned()));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
