//! All that a playground or a figure has on screen, and its way to and from the text that links and markup hold.

use std::collections::BTreeSet;

use joinscope_trace::compare::Scale;
use joinscope_trace::figure::{Comparing as Options, Controls, Figure, OWN_QUERY, Place, Source, Start, Subject, View};
use joinscope_trace::protocol::NamedQuery;
use leptos::prelude::*;

use crate::advice::Advising;
use crate::compare::Comparing;
use crate::plan::Pointed;
use crate::session::{DATASETS, MY_TABLES, Session};

#[derive(Clone, Copy)]
pub struct Scope {
    pub session: Session,
    pub comparing: Comparing,
    pub advising: Advising,
    pub view: RwSignal<View>,
    /// Why what was asked for cannot be opened.
    pub fault: RwSignal<Option<String>>,
}

impl Scope {
    pub fn new() -> Self {
        provide_context(Pointed::default());
        let session = Session::new();
        let (view, fault) = (RwSignal::new(View::Steps), RwSignal::new(None));
        Effect::new(move || session.player.is_seen.set(session.is_in_sight.get() && view.get() == View::Steps));
        let comparing = Comparing::new(session);
        let production_rows = Memo::new(move |_| session.scenario.read().production_rows);
        Effect::new(move |had_production: Option<bool>| {
            // On the small tables a strategy may lose that wins in production.
            let has_production = production_rows.get().is_some();
            if (has_production || had_production == Some(true)) && !session.is_opening() {
                comparing.is_estimated.set(has_production);
            }
            // A link's own size comes first.
            let is_given = session.is_opening() && comparing.is_estimated.get_untracked();
            if let Some(rows) = production_rows.get().filter(|_| !is_given) {
                comparing.scale.write().rows = rows.min(Scale::MAX_ROWS);
            }
            has_production
        });
        Self { session, comparing, advising: Advising::new(comparing), view, fault }
    }

    pub fn open_dataset(self, index: usize) {
        match (DATASETS[index].script, self.view.get_untracked()) {
            _ if index == MY_TABLES => {
                let is_made = untrack(|| self.session.edits_of(index)).is_some();
                self.view.set(if is_made { View::Steps } else { View::Tables });
            }
            ("", _) => self.view.set(View::Setup),
            (_, View::Setup | View::Tables) => self.view.set(View::Steps),
            _ => {}
        }
        self.comparing.forget();
        self.session.open_dataset(index);
    }

    /// What a first visit shows.
    pub fn open_front(self) {
        self.view.set(View::Steps);
        self.session.watch.write().version = Default::default();
        self.open_dataset(0);
    }

    /// `figure` is what the attributes of `source` say.
    pub fn open(self, source: Source, figure: Figure) {
        self.fault.set(None);
        if source.script.is_empty() && source.queries.is_empty() {
            return self.open_front();
        }
        self.view.set(figure.view);
        self.comparing.forget();
        let name = source.attributes.get("scenario").map(|name| name.trim().to_lowercase());
        let dataset = DATASETS.iter().position(|dataset| Some(dataset.name) == name.as_deref());
        self.session.describe(source.script.clone(), move |described| {
            let mut scenario = source.scenario(described);
            let watch = match source.watch(&figure, &scenario) {
                Ok(watch) => watch,
                Err(fault) => return self.refuse(fault),
            };
            if scenario.queries.is_empty() && !figure.is_playground {
                return self.refuse("This figure's SQL has no query to show.".to_owned());
            }
            figure.comparing.arrange(&mut scenario.queries);
            self.comparing.adopt(&figure.comparing, &scenario.queries);
            scenario.queries.retain(|query| query.name != OWN_QUERY);
            self.session.open_figure(dataset.unwrap_or(DATASETS.len() - 1), scenario, watch, figure.start);
        });
    }

    pub fn refuse(self, fault: String) {
        self.session.give_up();
        self.fault.set(Some(fault));
    }

    /// The player's place, as a figure would start there.
    pub fn here(self) -> Start {
        let player = self.session.player;
        Start { place: Place::Step(player.step()), is_playing: false, speed: player.speed.get() }
    }

    /// What the controls say now. Its `scenario` attribute tells only which dataset the script began as.
    pub fn source(self, start: Start, adjust: impl FnOnce(&mut Figure)) -> Source {
        let (watch, mut queries) = (self.session.watch.get(), self.session.scenario.read().queries.clone());
        let is_found_by_name =
            |query: &&NamedQuery| queries.iter().rfind(|each| each.name == query.name) == Some(query);
        let name = queries
            .iter()
            .filter(is_found_by_name)
            .find(|query| query.sql == watch.query)
            .map(|query| query.name.clone());
        if name.is_none() {
            queries.insert(0, NamedQuery { name: OWN_QUERY.to_owned(), sql: watch.query.clone() });
        }
        let (view, script) = (self.view.get(), watch.setup.clone());
        let mut figure = Figure {
            watch,
            query: name.or(Some(OWN_QUERY.to_owned())),
            view,
            is_playground: false,
            start,
            comparing: self.options(&queries),
            controls: Controls::usual(view),
        };
        adjust(&mut figure);
        let mut attributes = figure.attributes();
        let dataset = DATASETS[self.session.dataset.get()].name;
        attributes.extend((!dataset.is_empty()).then(|| ("scenario".to_owned(), dataset.to_owned())));
        Source { attributes, script, queries, ..Source::default() }
    }

    fn options(self, queries: &[NamedQuery]) -> Options {
        let Comparing { subject, look, left_out, axis, scale, is_estimated, .. } = self.comparing;
        let left_out: BTreeSet<_> = left_out.get();
        let ticked = queries.iter().map(|query| query.name.clone()).filter(|name| !left_out.contains(name));
        Options {
            subject: subject.get(),
            queries: (subject.get() == Subject::Queries).then(|| ticked.collect()),
            look: look.get(),
            axis: axis.get(),
            scale: (is_estimated.get() || self.view.get() == View::Advice).then(|| scale.get()),
        }
    }
}
