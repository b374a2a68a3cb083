//! The advisor's latest answer, and the rewrites that can be undone.

use std::sync::Arc;

use joinscope_trace::advice::{Advice, AdviceRule, Advise, Rewrite};
use joinscope_trace::protocol::{Reply, Request};
use leptos::prelude::*;

use crate::compare::Comparing;

#[derive(Clone, Copy)]
pub struct Advising {
    /// It shares the size with the Compare view, and has an activity and a fault of its own.
    pub asking: Comparing,
    pub answer: RwSignal<Option<Arc<(Advise, Advice)>>>,
    /// The latest last.
    applied: RwSignal<Vec<Applied>>,
}

#[derive(Clone, PartialEq)]
pub struct Applied {
    pub rule: AdviceRule,
    pub rewrite: Rewrite,
    /// The query that had run, and the editor's text, which the reader may have changed since.
    query: String,
    draft: String,
}

impl Advising {
    pub fn new(comparing: Comparing) -> Self {
        let (activity, fault, answer, applied) = Default::default();
        Self { asking: Comparing { activity, fault, ..comparing }, answer, applied }
    }

    /// It follows the run on the stage. Of the stage's settings it takes those that hold at any size.
    fn request(self) -> Option<Advise> {
        let (run, scale) = (self.asking.session.run.get()?, self.asking.scale.get());
        let watch = Some(&run.asked).filter(|watch| !watch.query.trim().is_empty())?;
        let settings = [
            ("join_algorithm", watch.algorithm.map(|algorithm| algorithm.to_string())),
            ("max_threads", watch.threads.map(|threads| threads.to_string())),
            ("max_memory_usage", scale.limit_bytes.map(|bytes| bytes.to_string())),
        ];
        Some(Advise {
            setup: watch.setup.clone(),
            query: watch.query.clone(),
            version: watch.version,
            params: watch.params.clone(),
            settings: settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect(),
            rows: Some(scale.rows),
        })
    }

    /// The answer, unless it is about something other than what the controls say.
    pub fn current(self) -> Option<Arc<(Advise, Advice)>> {
        self.answer.get().filter(|answer| self.asking.session.is_idle() && Some(&answer.0) == self.request().as_ref())
    }

    /// For as long as the view that calls it is on screen.
    pub fn keep_up_to_date(self) {
        Effect::new(move || match self.request() {
            None => self.answer.set(None),
            Some(request) if self.asking.session.is_idle() && untrack(|| self.current()).is_none() => {
                self.asking.ask(Request::Advise(request.clone()), move |reply| {
                    if let Reply::Advised(advice) = reply {
                        self.answer.set(Some(Arc::new((request.clone(), advice))));
                    }
                });
            }
            Some(_) => {}
        });
    }

    pub fn apply(self, rule: AdviceRule, rewrite: Rewrite) {
        let session = self.asking.session;
        let (query, draft) = (session.watch.read_untracked().query.clone(), session.query_draft.get_untracked());
        session.edit(session.query_draft, rewrite.sql.clone());
        self.applied.write().push(Applied { rule, rewrite, query, draft });
        session.run_query();
    }

    /// The rewrite that made the query what it is, if one did.
    pub fn last_applied(self) -> Option<Applied> {
        let watch = self.asking.session.watch.read();
        self.applied.read().last().filter(|applied| applied.rewrite.sql == watch.query).cloned()
    }

    pub fn undo(self) {
        let (session, Some(Applied { query, draft, .. })) = (self.asking.session, self.applied.write().pop()) else {
            return;
        };
        session.query_draft.set(query);
        session.run_query();
        session.query_draft.set(draft);
    }
}
