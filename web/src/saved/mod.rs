//! Keeps the stand-alone playground's work in the browser: each edited dataset, and the form of My tables.
//!
//! Work that makes way for other work, such as a link's or another tab's, stays in a list until the reader deletes it.

mod list;
mod store;

use joinscope_trace::figure::View;
use joinscope_trace::tables::Draft;
use leptos::ev::{beforeunload, storage};
use leptos::prelude::*;

pub use self::list::{SavedList, SavedNotices};
use self::store::{Record, Work};
use crate::scope::Scope;
use crate::session::DATASETS;

/// There is a slot for each dataset, and then this one.
const FORM: usize = DATASETS.len();

/// A shorter text is quicker to type again than to find in a list.
const MIN_KEPT_BYTES: usize = 30;

/// The record that a slot's work is saved in.
#[derive(Clone, Default)]
struct Slot {
    record: Option<Record>,
    /// Otherwise another tab may have it open too.
    is_own: bool,
    replacements: u32,
}

#[derive(Clone, Copy)]
pub struct Saved {
    scope: Scope,
    /// With those that the browser refused.
    records: RwSignal<Vec<Record>>,
    slots: RwSignal<[Slot; FORM + 1]>,
    /// The keys of those that it refused.
    refused: RwSignal<Vec<String>>,
    unreadable: RwSignal<usize>,
    /// The keys of those that made way for others while this page was open.
    displaced: RwSignal<Vec<String>>,
}

fn slot_of(work: &Work) -> usize {
    match work {
        Work::Script(name, _) => DATASETS.iter().position(|dataset| dataset.name == name).unwrap_or(FORM - 1),
        Work::Form(_) => FORM,
    }
}

fn is_mostly_gone(old: &str, new: &str) -> bool {
    let start = old.bytes().zip(new.bytes()).take_while(|(one, other)| one == other).count();
    let end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(one, other)| one == other).count();
    old.len() >= MIN_KEPT_BYTES && start + end < old.len() / 2
}

impl Saved {
    /// Gives each slot the work that this tab last had in it, or else its newest.
    pub fn load(scope: Scope) -> Self {
        let (records, slots, refused, unreadable, displaced) = Default::default();
        let saved = Self { scope, records, slots, refused, unreadable, displaced };
        saved.refresh();
        for slot in 0..=FORM {
            saved.preferred(&|work| slot_of(work) == slot).into_iter().for_each(|record| saved.put_in_slot(record));
        }
        window_event_listener(storage, move |_| saved.refresh());
        window_event_listener(beforeunload, move |event| {
            if !saved.refused.read_untracked().is_empty() {
                event.prevent_default();
            }
        });
        for slot in 0..=FORM {
            Effect::new(move || saved.keep(slot));
        }
        saved
    }

    /// What a visit with no link shows.
    pub fn open_latest(self) {
        match self.preferred(&|_| true).map(|record| slot_of(&record.work)) {
            Some(slot) => self.show(slot),
            None => self.scope.open_front(),
        }
    }

    fn preferred(self, is_wanted: &dyn Fn(&Work) -> bool) -> Option<Record> {
        let (open, records) = (store::open_keys(), self.records.read_untracked());
        let wanted = records.iter().filter(|record| is_wanted(&record.work));
        wanted.max_by_key(|record| (open.contains(&record.key), record.time)).cloned()
    }

    fn show(self, slot: usize) {
        if slot < FORM {
            return self.scope.open_dataset(slot);
        } else if self.scope.session.run.read_untracked().is_none() {
            self.scope.open_front();
        }
        self.scope.view.set(View::Tables);
    }

    fn put_in_slot(self, record: Record) {
        let (session, slot) = (self.scope.session, slot_of(&record.work));
        match record.work.clone() {
            Work::Script(_, edits) => session.replace_edits(slot, Some(*edits)),
            Work::Form(draft) => session.tables.set(draft),
        }
        self.slots.write()[slot] =
            Slot { record: Some(record), is_own: false, replacements: untrack(|| self.replacements(slot)) };
    }

    fn open(self, record: Record) {
        let slot = slot_of(&record.work);
        self.displaced.set(Vec::new());
        self.put_in_slot(record);
        self.show(slot);
    }

    fn is_open(self, key: &str) -> bool {
        self.slots.read().iter().any(|slot| slot.record.as_ref().is_some_and(|record| record.key == key))
    }

    /// If it is open, its dataset or the form starts afresh.
    fn delete(self, record: &Record) {
        let (session, slot, was_open) = (self.scope.session, slot_of(&record.work), self.is_open(&record.key));
        self.forget(&record.key);
        if was_open {
            self.slots.write()[slot].record = None;
            match slot {
                FORM => session.tables.set(Draft::default()),
                _ => session.replace_edits(slot, None),
            }
            if slot == session.dataset.get_untracked() {
                self.scope.open_dataset(slot);
            }
        }
    }

    fn forget(self, key: &str) {
        store::remove(key);
        self.records.write().retain(|record| record.key != key);
        self.refused.write().retain(|refused| refused != key);
    }

    /// Takes in what other tabs have written. They may also have deleted what is open here, which is then saved again.
    fn refresh(self) {
        for record in self.slots.read_untracked().iter().filter_map(|slot| slot.record.as_ref()) {
            if store::read(&record.key).is_none() && record.write() {
                self.refused.write().retain(|key| *key != record.key);
            }
        }
        let ((mut records, unreadable), refused) = (store::read_all(), self.refused.get_untracked());
        records.retain(|record| !refused.contains(&record.key));
        records.extend(self.records.get_untracked().into_iter().filter(|record| refused.contains(&record.key)));
        self.records.set(records);
        self.unreadable.set(unreadable);
    }

    fn replacements(self, slot: usize) -> u32 {
        self.scope.session.replacements.read().get(slot).copied().unwrap_or(0)
    }

    fn work_in(self, slot: usize) -> Option<Work> {
        let session = self.scope.session;
        let Some(dataset) = DATASETS.get(slot) else {
            let is_filled = |draft: &Draft| !(draft.ddl.is_empty() && draft.query.is_empty());
            return Some(session.tables.get()).filter(is_filled).map(Work::Form);
        };
        let script = |edits| Work::Script(dataset.name.to_owned(), Box::new(edits));
        session.edits_of(slot).map(script).or_else(|| {
            // A link that holds just what was saved is that work, as it is after a reload.
            let open = Some(script(session.as_edits())).filter(|_| session.dataset.get() == slot)?;
            let record = self.preferred(&|work| work.is_like(&open))?;
            if let Work::Script(_, edits) = &record.work {
                session.claim(edits);
            }
            self.slots.write()[slot] =
                Slot { record: Some(record), is_own: false, replacements: self.replacements(slot) };
            Some(open)
        })
    }

    /// Whether most of a box of the form went at one stroke, and no other record has that text.
    fn is_pasted_over(self, old: &Record, new: Option<&Work>) -> bool {
        let texts = |work: Option<&Work>| match work {
            Some(Work::Form(draft)) => [draft.ddl.clone(), draft.query.clone()],
            _ => Default::default(),
        };
        let (before, after, records) = (texts(Some(&old.work)), texts(new), self.records.read_untracked());
        let is_kept = |at: usize| records.iter().any(|it| it.key != old.key && texts(Some(&it.work))[at] == before[at]);
        (0..2).any(|at| is_mostly_gone(&before[at], &after[at]) && !is_kept(at))
    }

    fn keep(self, place: usize) {
        let (work, replacements) = (self.work_in(place), self.replacements(place));
        let Slot { record: mut old, is_own, replacements: known } = self.slots.read_untracked()[place].clone();
        let is_replaced =
            known != replacements || old.as_ref().is_some_and(|old| self.is_pasted_over(old, work.as_ref()));
        if is_replaced {
            self.displaced.write().extend(old.take().map(|record| record.key));
        }
        if old.as_ref().map(|old| &old.work) == work.as_ref() && !is_replaced {
            return;
        }
        let record = work.map(|work| Record::new(old.as_ref().filter(|_| is_own).map(|old| old.key.clone()), work));
        let is_written = record.as_ref().is_none_or(Record::write);
        // What it grew from goes, unless another tab has changed that since. So does any copy of it.
        let is_outdone = |other: &Record| {
            let is_copy = record.as_ref().is_some_and(|record| record.work.is_like(&other.work));
            record.as_ref().is_none_or(|record| record.key != other.key)
                && (is_copy || old.as_ref() == Some(other))
                && store::read(&other.key).is_none_or(|stored| stored == *other)
        };
        for other in self.records.get_untracked().iter().filter(|other| is_written && is_outdone(other)) {
            self.forget(&other.key);
        }
        if let Some(record) = &record {
            self.records.write().retain(|other| other.key != record.key);
            self.records.write().push(record.clone());
            self.refused.write().retain(|key| *key != record.key);
            self.refused.write().extend((!is_written).then(|| record.key.clone()));
        }
        self.slots.write()[place] = Slot { record, is_own: true, replacements };
        let slots = self.slots.read_untracked();
        store::set_open_keys(
            &slots.iter().filter_map(|slot| Some(slot.record.as_ref()?.key.as_str())).collect::<String>(),
        );
    }
}
