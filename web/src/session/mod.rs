//! What the reader has chosen, and what the engine made of it. Every change of a control comes through here.

mod budget;
mod datasets;
mod edits;
mod scale;

use std::sync::Arc;

pub use datasets::{DATASETS, MY_TABLES};
use edits::Author;
pub use edits::Edits;
use joinscope_trace::Replay;
use joinscope_trace::figure::Start;
use joinscope_trace::protocol::{Problem, Progress, Reply, Request, Scenario, Text, Watch, Watched};
use joinscope_trace::tables::Draft;
use leptos::prelude::*;
use scale::Scale;

use crate::player::Player;
use crate::worker::Engine;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Idle,
    Working(Progress),
    /// Cancelled or crashed, and why. What is on screen is from before.
    Stopped(String),
}

/// A run, and the request that it answers. Its trace has gone to the player.
pub struct Run {
    pub asked: Watch,
    pub watched: Watched,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub player: Player,
    /// An index into [`DATASETS`].
    pub dataset: RwSignal<usize>,
    pub scenario: RwSignal<Scenario>,
    pub watch: RwSignal<Watch>,
    /// The editors' texts, which reach `watch` only when the reader runs them.
    pub query_draft: RwSignal<String>,
    pub setup_draft: RwSignal<String>,
    pub status: RwSignal<Status>,
    pub run: RwSignal<Option<Arc<Run>>>,
    /// The latest error, with the text that its range points into.
    pub problem: RwSignal<Option<(Problem, String)>>,
    /// False while a figure is scrolled away.
    pub is_in_sight: RwSignal<bool>,
    pub scale: RwSignal<Scale>,
    /// Says that the page itself moved the memory limit.
    pub budget_note: RwSignal<Option<String>>,
    /// The limit to return to when the scale changes back.
    other_scale_budget: StoredValue<Option<u64>>,
    /// Until the reader sets a limit, the page picks one for each algorithm.
    suggests_budget: StoredValue<bool>,
    /// A figure's limit looks like the page's own pick, so the page picks again when the algorithm changes.
    may_suggest_budget: StoredValue<bool>,
    /// For each dataset, what the reader had typed when they left it.
    edits: RwSignal<[Option<Edits>; DATASETS.len()]>,
    /// Who made the open dataset what it is. `None` if it is as it came, or as a link had it.
    author: RwSignal<Option<Author>>,
    /// For each dataset, how often its edits have made way for others.
    pub replacements: RwSignal<[u32; DATASETS.len()]>,
    /// What has been given to My tables.
    pub tables: RwSignal<Draft>,
    starts_over: StoredValue<bool>,
    /// Where a figure's first run starts. Its limit is the author's, and stays whatever the scale turns out to be.
    opening: StoredValue<Option<Start>>,
    engine: Engine,
    pending_watch: StoredValue<u32>,
    /// A `Describe` or a `Swap`. It is kept apart, so that moving a slider does not lose an edit.
    pending_edit: StoredValue<u32>,
}

impl Session {
    pub fn new() -> Self {
        Self {
            player: Player::new(),
            dataset: RwSignal::new(0),
            scenario: RwSignal::default(),
            watch: RwSignal::default(),
            query_draft: RwSignal::default(),
            setup_draft: RwSignal::default(),
            status: RwSignal::new(Status::Idle),
            run: RwSignal::new(None),
            problem: RwSignal::new(None),
            is_in_sight: RwSignal::new(true),
            scale: RwSignal::new(Scale::Teaching),
            budget_note: RwSignal::new(None),
            other_scale_budget: StoredValue::new(None),
            suggests_budget: StoredValue::new(false),
            may_suggest_budget: StoredValue::new(false),
            edits: RwSignal::default(),
            author: RwSignal::new(None),
            replacements: RwSignal::default(),
            tables: RwSignal::default(),
            starts_over: StoredValue::new(true),
            opening: StoredValue::new(None),
            engine: Engine::new(),
            pending_watch: StoredValue::new(0),
            pending_edit: StoredValue::new(0),
        }
    }

    pub fn open_dataset(self, index: usize) {
        match self.turn_to(index) {
            Some(edits) => self.resume(edits),
            None => self.start(DATASETS[index].script.to_owned()),
        }
    }

    /// Runs `script` as the open dataset, with the controls as that one starts.
    fn start(self, script: String) {
        let dataset = &DATASETS[self.dataset.get_untracked()];
        self.setup_draft.set(script);
        self.query_draft.set(String::new());
        self.scenario.set(Scenario::default());
        self.opening.set_value(None);
        self.reset_budget(dataset.is_limited);
        self.watch.update(|watch| {
            let (algorithm, prefers_groups) =
                (dataset.algorithm, dataset.algorithm.is_none() && !dataset.script.is_empty());
            *watch = Watch { version: watch.version, algorithm, prefers_groups, ..Watch::default() }
        });
        self.run_setup();
    }

    /// Shows the run that a link or a figure asks for, as an edit of dataset `index`.
    pub fn open_figure(self, index: usize, scenario: Scenario, watch: Watch, start: Start) {
        if self.turn_to(index).is_some() {
            self.set_aside(index);
        }
        self.setup_draft.set(watch.setup.clone());
        self.query_draft.set(watch.query.clone());
        self.scenario.set(scenario);
        self.watch.set(watch);
        if self.is_current() {
            self.player.begin(start);
            return self.status.set(Status::Idle);
        }
        self.reset_budget(false);
        self.opening.set_value(Some(start));
        self.rerun();
    }

    pub fn describe(self, script: String, on_scenario: impl Fn(Scenario) + 'static) {
        self.ask(self.pending_edit, Request::Describe { script }, move |reply| {
            if let Reply::Scenario(scenario) = reply {
                on_scenario(scenario);
            }
        });
    }

    /// Takes the set-up editor's script apart. Its SELECT statements become the queries to choose from.
    pub fn run_setup(self) {
        self.describe(self.setup_draft.get_untracked(), move |mut scenario| {
            let old = self.scenario.get_untracked();
            match scenario.queries.first() {
                Some(query) => self.query_draft.set(query.sql.clone()),
                None => scenario.queries = old.queries,
            }
            self.setup_draft.set(scenario.setup.clone());
            self.watch.update(|watch| {
                watch.setup = scenario.setup.clone();
                // A slider's position outlives an edit, unless the edit was to that slider's line.
                watch.params.retain(|param, _| {
                    scenario.sliders.iter().any(|slider| slider.param == *param && old.sliders.contains(slider))
                });
            });
            self.scenario.set(scenario);
            self.run_query();
        });
    }

    pub fn run_query(self) {
        self.starts_over.set_value(true);
        self.change(|watch| (watch.query, watch.join) = (self.query_draft.get_untracked(), None));
    }

    pub fn watch_join(self, join: usize) {
        self.starts_over.set_value(true);
        self.change(|watch| watch.join = Some(join));
    }

    pub fn swap_sides(self) {
        let query = self.query_draft.get_untracked();
        self.ask(self.pending_edit, Request::Swap { query: query.clone() }, move |reply| match reply {
            Reply::Swapped(Ok(swapped)) => {
                self.query_draft.set(swapped);
                self.run_query();
            }
            Reply::Swapped(Err(problem)) => {
                self.problem.set(Some((problem, query.clone())));
                // The refusal ran nothing, but it did interrupt whatever was running.
                self.give_up();
            }
            _ => {}
        });
    }

    /// Runs again with the change, and keeps the reader's place.
    pub fn change(self, change: impl FnOnce(&mut Watch)) {
        self.watch.update(change);
        self.suggest_budget();
        self.rerun();
    }

    fn rerun(self) {
        let asked = self.watch.get_untracked();
        if asked.query.trim().is_empty() && asked.setup.trim().is_empty() {
            return self.show(asked, Watched::default());
        }
        self.ask(self.pending_watch, Request::Watch(asked.clone()), move |reply| {
            let Reply::Watched(watched) = reply else { return };
            if self.adopt_scale(&watched) || self.withdraw_suggestion(&watched) {
                self.rerun()
            } else {
                self.show(asked.clone(), *watched)
            }
        });
    }

    pub fn cancel(self) {
        self.drop_request(self.pending_watch);
        self.drop_request(self.pending_edit);
        self.status.set(Status::Stopped("Cancelled.".to_owned()));
    }

    /// Ends whatever is running, with nothing in its place.
    pub fn give_up(self) {
        self.cancel();
        self.status.set(if self.is_current() { Status::Idle } else { Status::Stopped("Not run yet.".to_owned()) });
    }

    fn is_current(self) -> bool {
        self.run.get_untracked().is_some_and(|run| run.asked == *self.watch.read_untracked())
    }

    /// Picks up after a cancellation or a crash, which may have come before the script was even taken apart.
    pub fn retry(self) {
        if self.watch.with_untracked(|watch| watch.setup.is_empty() && watch.query.is_empty()) {
            self.run_setup()
        } else {
            self.rerun()
        }
    }

    /// Whether the run that a link or a figure asks for is still to come.
    pub fn is_opening(self) -> bool {
        self.opening.read_value().is_some()
    }

    pub fn engine(self) -> Engine {
        self.engine
    }

    pub fn is_idle(self) -> bool {
        *self.status.read() == Status::Idle
    }

    /// For styles and tests.
    pub fn state_word(self) -> &'static str {
        match *self.status.read() {
            Status::Idle => "ready",
            Status::Working(_) => "working",
            Status::Stopped(_) => "stopped",
        }
    }

    /// Puts a request that another view has made on the stage.
    pub fn open(self, watch: Watch) {
        self.query_draft.set(watch.query.clone());
        self.suggests_budget.set_value(false);
        self.starts_over.set_value(true);
        self.change(|own| *own = watch);
    }

    pub fn draft(self, text: Text) -> RwSignal<String> {
        match text {
            Text::Setup => self.setup_draft,
            Text::Query => self.query_draft,
        }
    }

    /// Replaces the request in `slot`. Any request makes a running `Watch` out of date.
    fn ask(self, slot: StoredValue<u32>, request: Request, on_reply: impl Fn(Reply) + 'static) {
        self.drop_request(self.pending_watch);
        self.drop_request(slot);
        self.status.set(Status::Working(Progress { activity: "Starting".to_owned(), ..Progress::default() }));
        slot.set_value(self.engine.ask(request, move |reply| match reply {
            Ok(Reply::Progress(progress)) => self.status.set(Status::Working(progress)),
            Ok(reply) => on_reply(reply),
            Err(reason) => self.status.set(Status::Stopped(reason)),
        }));
    }

    fn drop_request(self, slot: StoredValue<u32>) {
        self.engine.cancel(slot.get_value());
    }

    fn show(self, asked: Watch, mut watched: Watched) {
        self.drop_request(self.pending_watch);
        self.player.load(watched.trace.take().map(Replay::new), self.starts_over.get_value());
        self.starts_over.set_value(false);
        if let Some(start) = self.opening.write_value().take() {
            self.player.begin(start);
        }
        self.problem.set(watched.problem.clone().map(|problem| {
            let text = if problem.text == Text::Setup { &asked.setup } else { &asked.query };
            (problem, text.clone())
        }));
        self.run.set(Some(Arc::new(Run { asked, watched })));
        self.status.set(Status::Idle);
    }
}
