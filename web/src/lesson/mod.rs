//! Brings the course's static pages to life: challenges, and the reader's progress.

mod challenge;
mod contents;
mod keeper;
mod predict;
mod progress;
mod verdict;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use self::keeper::{Keeper, Storage};

/// One prediction or challenge, by the names under which its progress is kept.
#[derive(Clone, Copy)]
struct Exercise {
    keeper: Keeper,
    names: StoredValue<(String, String)>,
}

impl Exercise {
    fn attempt(self) -> progress::Attempt {
        let (lesson, name) = self.names.get_value();
        self.keeper.progress.read().attempt(&lesson, &name)
    }

    fn update(self, change: &dyn Fn(&mut progress::Attempt)) {
        let (lesson, name) = self.names.get_value();
        self.keeper.update(&|progress| change(progress.attempt_mut(&lesson, &name)));
    }
}

/// `main` is that of a lesson or of the index.
#[wasm_bindgen]
pub fn mount_course(main: &Element, storage: Storage) {
    let owner = Owner::new();
    owner.with(|| {
        let keeper = Keeper::new(storage);
        match main.get_attribute("data-lesson") {
            Some(lesson) => mount_lesson(main, lesson, keeper),
            None => contents::mount(main, keeper),
        }
    });
    // It lasts as long as the page.
    std::mem::forget(owner);
}

fn mount_lesson(main: &Element, lesson: String, keeper: Keeper) {
    let mut names = Vec::new();
    for section in all(main, "[data-exercise]") {
        let name = section.get_attribute("data-exercise").unwrap_or_default();
        let exercise = Exercise { keeper, names: StoredValue::new((lesson.clone(), name.clone())) };
        match section.get_attribute("data-challenge") {
            Some(json) => challenge::mount(&section, &json, exercise),
            None => predict::mount(&section, exercise),
        }
        Effect::new(move || _ = section.class_list().toggle_with_force("done", exercise.attempt().is_done));
        names.push(name);
    }
    keeper.update(&|progress| progress.open(&lesson));
    let tally = one(main, ".tally");
    Effect::new(move || {
        let standing = keeper.progress.read().standing(&lesson, &names);
        let text = match (keeper.trouble.get(), standing.is_finished()) {
            (Some(trouble), _) => trouble,
            (None, true) => "You have finished this lesson.".to_owned(),
            (None, false) => format!(
                "You have done {} of this lesson's {}.",
                standing.done,
                joinscope_trace::units::count_of(standing.all as u64, "exercise")
            ),
        };
        tally.iter().for_each(|tally| {
            tally.set_text_content(Some(&text));
            _ = tally.class_list().toggle_with_force("done", standing.is_finished());
        });
    });
}

fn all(parent: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(found) = parent.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|place| found.get(place)?.dyn_into().ok()).collect()
}

fn one(parent: &Element, selector: &str) -> Option<HtmlElement> {
    all(parent, selector).into_iter().next()
}
