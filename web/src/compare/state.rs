//! What is being compared, and the engine's latest answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use joinscope_trace::compare::{Compare, Comparison, Scale};
use joinscope_trace::figure::{self, Look, OWN_QUERY, Subject};
use joinscope_trace::protocol::{NamedQuery, Reply, Request};
use leptos::prelude::*;

use crate::session::Session;

/// About the size at which the choice of strategy begins to matter.
const STARTING_ROWS: u64 = 100_000_000;

#[derive(Clone, Copy)]
pub struct Comparing {
    pub session: Session,
    pub subject: RwSignal<Subject>,
    pub look: RwSignal<Look>,
    /// The names of the script's queries that are not to be compared.
    pub left_out: RwSignal<BTreeSet<String>>,
    /// Which axis a sweep is over.
    pub axis: RwSignal<usize>,
    pub scale: RwSignal<Scale>,
    pub is_estimated: RwSignal<bool>,
    pub comparison: RwSignal<Option<Arc<Comparison>>>,
    /// What the engine is doing for this view, if anything.
    pub activity: RwSignal<Option<String>>,
    /// Why the engine gave no answer.
    pub fault: RwSignal<Option<String>>,
}

impl Comparing {
    pub fn new(session: Session) -> Self {
        let scale = RwSignal::new(Scale { rows: STARTING_ROWS, limit_bytes: None });
        let (left_out, axis, is_estimated, comparison, activity, fault) = Default::default();
        let (subject, look) = (RwSignal::new(Subject::Algorithms), RwSignal::new(Look::Bars));
        Self { session, subject, look, left_out, axis, scale, is_estimated, comparison, activity, fault }
    }

    /// The last answer was about other data.
    pub fn forget(self) {
        self.comparison.set(None);
    }

    pub fn adopt(self, options: &figure::Comparing, queries: &[NamedQuery]) {
        self.subject.set(options.subject);
        self.look.set(options.look);
        self.axis.set(options.axis);
        self.left_out
            .set(queries.iter().filter(|query| !options.includes(query)).map(|query| query.name.clone()).collect());
        self.is_estimated.set(options.scale.is_some());
        self.scale.update(|scale| *scale = options.scale.unwrap_or(*scale));
    }

    /// The script's queries, and the reader's own if it is none of them.
    pub fn queries(self) -> Vec<NamedQuery> {
        let mut queries = self.session.scenario.read().queries.clone();
        let own = self
            .session
            .run
            .get()
            .map(|run| run.asked.query.clone())
            .filter(|own| queries.iter().all(|each| each.sql != *own));
        queries.splice(..0, own.map(|sql| NamedQuery { name: OWN_QUERY.to_owned(), sql }));
        queries
    }

    /// It follows the run on the stage, so that the tables are there and the engine has nothing else to do.
    pub fn request(self) -> Option<Compare> {
        let ticked = self.queries().into_iter().filter(|each| !self.left_out.read().contains(&each.name));
        let contest = self.subject.get().contest(ticked);
        Some(Compare {
            watch: self.session.run.get()?.asked.clone(),
            contest,
            scale: self.is_estimated.get().then(|| self.scale.get()),
        })
    }

    /// For as long as the view that calls it is on screen.
    pub fn keep_up_to_date(self) {
        Effect::new(move || {
            if let Some(request) = self.request().filter(|_| self.session.is_idle()) {
                self.ask(Request::Compare(request), move |reply| {
                    if let Reply::Compared(comparison) = reply {
                        self.comparison.set(Some(Arc::new(comparison)));
                    }
                });
            }
        });
    }

    /// The request is cancelled when the effect or the view that made it goes.
    pub fn ask(self, request: Request, on_reply: impl Fn(Reply) + 'static) {
        self.fault.set(None);
        self.activity.set(Some("Starting".to_owned()));
        let id = self.session.engine().ask(request, move |reply| match reply {
            Ok(Reply::Progress(progress)) => self.activity.set(Some(progress.activity)),
            finished => {
                self.activity.set(None);
                finished.map_or_else(|fault| self.fault.set(Some(fault)), &on_reply);
            }
        });
        on_cleanup(move || {
            if self.session.engine().cancel(id) {
                self.activity.set(None);
            }
        });
    }
}
