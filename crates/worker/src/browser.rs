//! Everything that touches the worker's global scope.

use std::cell::{Cell, RefCell};
use std::io;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use joinscope_engine::{Host, ReadProgress, SpillStore};
use joinscope_trace::protocol::{Envelope, Progress, Reply};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};
use web_time::Instant;

use crate::spill::{Opening, OpfsStore};

/// How long a run may keep the worker from its messages, one of which may cancel it.
const TURN: Duration = Duration::from_millis(30);

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn on_message(handle: impl Fn(String) + 'static) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        handle(event.data().as_string().unwrap_or_default())
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

pub fn post(id: u32, body: &Reply) {
    let json = serde_json::to_string(&Envelope { id, bench: 0, body }).expect("replies are plain data");
    scope().post_message(&json.into()).expect("a string can always be posted");
}

/// Returns after the messages that are waiting have been handled. A timer would do, but may be delayed by 4 ms.
async fn next_task() {
    let channel = MessageChannel::new().expect("every worker has MessageChannel");
    let delivered = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    channel.port2().post_message(&JsValue::NULL).expect("null can always be posted");
    JsFuture::from(delivered).await.expect("the promise is never rejected");
    channel.port1().close();
}

/// Runs one request in turns, and reports its progress between them.
pub struct RequestHost {
    id: u32,
    activity: RefCell<String>,
    turn_began: Cell<Instant>,
    opening: Opening,
}

impl RequestHost {
    pub fn new(id: u32) -> Self {
        Self {
            id,
            activity: RefCell::new("Running".to_owned()),
            turn_began: Cell::new(Instant::now()),
            opening: Opening::default(),
        }
    }

    pub fn announce(&self, activity: String) {
        self.activity.replace(activity);
    }
}

impl Host for RequestHost {
    fn pause(&self, ReadProgress { rows_read, rows_total }: ReadProgress) -> Option<LocalBoxFuture<'_, ()>> {
        let opening = self.opening.take();
        (opening.is_some() || self.turn_began.get().elapsed() >= TURN).then(|| -> LocalBoxFuture<'_, ()> {
            Box::pin(async move {
                post(
                    self.id,
                    &Reply::Progress(Progress { activity: self.activity.borrow().clone(), rows_read, rows_total }),
                );
                match opening {
                    Some(opening) => _ = opening.await,
                    None => next_task().await,
                }
                self.turn_began.set(Instant::now());
            })
        })
    }

    fn open_spill_store(&self) -> LocalBoxFuture<'_, io::Result<Box<dyn SpillStore>>> {
        Box::pin(async { Ok(Box::new(OpfsStore::new(self.opening.clone())) as Box<dyn SpillStore>) })
    }
}
