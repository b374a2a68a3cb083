//! What the reader typed is never dropped unasked: not on changing the dataset, nor on opening a link.

use joinscope_trace::protocol::{Scenario, Watch};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{MY_TABLES, Session};

/// A dataset that is no longer as it came.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    /// The editors' texts, which may not have been run.
    pub setup: String,
    pub query: String,
    scenario: Scenario,
    /// What was run last.
    watch: Watch,
    author: Author,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Author {
    Reader,
    /// My tables wrote it, and can do so again.
    Form,
}

impl Edits {
    pub fn has_texts_of(&self, other: &Self) -> bool {
        (&self.setup, &self.query, &self.scenario.queries) == (&other.setup, &other.query, &other.scenario.queries)
    }
}

impl Session {
    /// What is open, whoever wrote it.
    pub fn as_edits(self) -> Edits {
        Edits {
            setup: self.setup_draft.get(),
            query: self.query_draft.get(),
            scenario: self.scenario.get(),
            watch: self.watch.get(),
            author: self.author.get().unwrap_or(Author::Reader),
        }
    }

    pub fn edits_of(self, index: usize) -> Option<Edits> {
        match index == self.dataset.get() && self.author.read().is_some() {
            true => Some(self.as_edits()),
            false => self.edits.read()[index].clone(),
        }
    }

    /// Puts away the open dataset's edits, and gives those of dataset `index`, which is then the open one.
    pub(super) fn turn_to(self, index: usize) -> Option<Edits> {
        let left = self.dataset.get_untracked();
        let edits = untrack(|| self.edits_of(left));
        self.dataset.set(index);
        self.author.set(None);
        let mut all = self.edits.write();
        all[left] = edits;
        all[index].take()
    }

    /// Runs what was run last, and leaves the editors as they were.
    pub(super) fn resume(self, Edits { setup, query, scenario, watch, author }: Edits) {
        self.author.set(Some(author));
        self.setup_draft.set(setup);
        self.query_draft.set(query);
        self.scenario.set(scenario);
        self.opening.set_value(None);
        self.reset_budget(false);
        // The version is the reader's choice for the whole page, once it has shown anything.
        let is_first = self.run.read_untracked().is_none();
        self.watch.update(|own| *own = Watch { version: if is_first { watch.version } else { own.version }, ..watch });
        self.starts_over.set_value(true);
        self.rerun();
    }

    /// Says that a dataset's edits are about to make way for others, so that saved work keeps them apart.
    pub(super) fn set_aside(self, index: usize) {
        self.replacements.write()[index] += 1;
    }

    /// Puts `edits` in the place of what dataset `index` has, and does not run them.
    pub fn replace_edits(self, index: usize, edits: Option<Edits>) {
        self.set_aside(index);
        self.edits.write()[index] = edits;
        if index == self.dataset.get_untracked() {
            self.author.set(None);
        }
    }

    /// The open texts turned out to be those of `edits`, as they do after a reload.
    pub fn claim(self, edits: &Edits) {
        self.author.set(Some(edits.author));
    }

    /// Runs a script that My tables wrote.
    pub fn open_written(self, script: String) {
        if self.turn_to(MY_TABLES).is_some_and(|old| old.author == Author::Reader) {
            self.set_aside(MY_TABLES);
        }
        self.start(script);
        self.author.set(Some(Author::Form));
    }

    /// An editor also reports the text that the page put in it, which is no edit.
    pub fn edit(self, draft: RwSignal<String>, text: String) {
        if draft.with_untracked(|draft| *draft != text) {
            self.author.set(Some(Author::Reader));
            draft.set(text);
        }
    }

    /// Takes the smaller sizes that came with the refusal of a script as too large.
    pub fn scale_down(self) {
        let Some(offer) = self.run.get_untracked().and_then(|run| run.watched.too_large.clone()) else { return };
        self.describe(offer.setup.clone(), move |smaller| {
            // Text that was typed since then stays.
            if *self.setup_draft.read_untracked() == self.watch.read_untracked().setup {
                self.setup_draft.set(offer.setup.clone());
            }
            self.scenario.update(|old| (old.setup, old.sliders) = (offer.setup.clone(), smaller.sliders));
            self.starts_over.set_value(true);
            self.change(|watch| {
                watch.setup.clone_from(&offer.setup);
                watch.params.extend(offer.params.clone());
            });
        });
    }
}
