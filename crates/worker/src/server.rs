//! Answers requests. Each is a task of its own, so they take turns and any one can be cancelled.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use futures::lock::Mutex;
use joinscope_analysis::{Workbench, describe, propose, swap_sides};
use joinscope_engine::{Overrides, Session};
use joinscope_sql::Script;
use joinscope_trace::protocol::{Envelope, Reply, Request};
use joinscope_trace::{Report, Version};
use wasm_bindgen_futures::spawn_local;

use crate::browser::{RequestHost, post};

#[derive(Default)]
pub struct Server {
    /// The tables of `Run` requests. The lock makes scripts run one after another.
    session: Mutex<Option<Session>>,
    benches: RefCell<HashMap<u32, Rc<Workbench>>>,
    running: RefCell<HashMap<u32, AbortHandle>>,
}

impl Server {
    pub fn receive(self: &Rc<Self>, message: &str) {
        let Envelope { id, bench, body } = match serde_json::from_str::<Envelope<serde_json::Value>>(message) {
            Ok(envelope) => envelope,
            Err(error) => return post(0, &Reply::Rejected(error.to_string())),
        };
        match serde_json::from_value(body) {
            Ok(request) => self.start(id, bench, request),
            Err(error) => post(id, &Reply::Rejected(error.to_string())),
        }
    }

    fn start(self: &Rc<Self>, id: u32, bench: u32, request: Request) {
        let server = self.clone();
        let workbench = self.benches.borrow_mut().entry(bench).or_default().clone();
        let host = Rc::new(RequestHost::new(id));
        match request {
            Request::Cancel => self.running.borrow().get(&id).into_iter().for_each(AbortHandle::abort),
            Request::Release => drop(self.benches.borrow_mut().remove(&bench)),
            Request::Describe { script } => post(id, &Reply::Scenario(describe(&script))),
            Request::Swap { query } => post(id, &Reply::Swapped(swap_sides(&query))),
            Request::Watch(watch) => self.spawn(id, async move {
                let watched = workbench.watch(&watch, host.clone(), &|activity| host.announce(activity)).await;
                Reply::Watched(Box::new(watched))
            }),
            Request::Compare(compare) => self.spawn(id, async move {
                Reply::Compared(workbench.compare(&compare, host.clone(), &|activity| host.announce(activity)).await)
            }),
            Request::Export(compare, comparison) => self
                .spawn(id, async move { Reply::Exported(apart(workbench.export(&compare, &comparison, host)).await) }),
            Request::Propose(draft) => post(id, &Reply::Proposed(propose(&draft))),
            Request::Advise(advise) => self.spawn(id, async move {
                let announce = |activity| host.announce(activity);
                Reply::Advised(apart(workbench.advise(&advise, host.clone(), &announce)).await)
            }),
            Request::Grade(challenge, answer) => self.spawn(id, async move {
                let announce = |activity| host.announce(activity);
                Reply::Graded(apart(workbench.grade(&challenge, &answer, host.clone(), &announce)).await)
            }),
            Request::Run { script, version, params, settings } => self.spawn(id, async move {
                Reply::Reports(server.run(&script, version, Overrides { params, settings }, host).await)
            }),
        }
    }

    fn spawn(self: &Rc<Self>, id: u32, work: impl Future<Output = Reply> + 'static) {
        let (work, handle) = abortable(work);
        self.running.borrow_mut().insert(id, handle);
        let server = self.clone();
        spawn_local(async move {
            let reply = work.await.unwrap_or(Reply::Cancelled);
            server.running.borrow_mut().remove(&id);
            post(id, &reply);
        });
    }

    async fn run(&self, text: &str, version: Version, mut overrides: Overrides, host: Rc<RequestHost>) -> Vec<Report> {
        let mut kept = self.session.lock().await;
        let session = kept.take().filter(|session| session.version() == version);
        let session = kept.insert(session.unwrap_or_else(|| Session::new(version, host.clone())).with_host(host));
        let mut reports = Vec::new();
        for statement in &Script::parse(text).statements {
            reports.push(session.report(text, statement, &mut overrides).await);
        }
        reports
    }
}

/// Keeps a future's code out of its caller's, so that web/shrink can move it into the file that is fetched later.
#[inline(never)]
fn apart<'a, T>(work: impl Future<Output = T> + 'a) -> LocalBoxFuture<'a, T> {
    std::hint::black_box(Box::pin(work))
}
