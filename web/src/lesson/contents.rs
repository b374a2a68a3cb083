//! The course's index: how far the reader is, and export, import and reset.

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{Element, HtmlElement};

use super::keeper::{Keeper, Storage};
use super::progress::{Progress, Standing};
use super::{all, one};
use crate::loader::{loader, outcome};

pub fn mount(main: &Element, keeper: Keeper) {
    let (entries, resume) = (all(main, "[data-lesson]"), one(main, ".resume"));
    let (count, finished) = (entries.len(), RwSignal::new(0));
    Effect::new(move || {
        let progress = keeper.progress.read();
        let standings: Vec<_> = entries.iter().map(|entry| mark(entry, &progress)).collect();
        finished.set(standings.iter().filter(|standing| standing.is_finished()).count());
        let place = standings.iter().position(|standing| !standing.is_finished());
        let label = match place {
            None => "Read it again".to_owned(),
            Some(0) if !standings[0].is_opened => "Start the course".to_owned(),
            Some(place) => format!("Continue with lesson {}", place + 1),
        };
        let href = entries.get(place.unwrap_or(0)).and_then(|entry| one(entry, "a")?.get_attribute("href"));
        if let (Some(resume), Some(href)) = (&resume, href) {
            resume.set_text_content(Some(&label));
            _ = resume.set_attribute("href", &href);
        }
    });
    if let Some(section) = one(main, ".keeping") {
        leptos::mount::mount_to(section, move || keeping(keeper, finished, count)).forget();
    }
}

fn mark(entry: &HtmlElement, progress: &Progress) -> Standing {
    let attribute = |name| entry.get_attribute(name).unwrap_or_default();
    let exercises: Vec<_> = attribute("data-exercises").split_whitespace().map(str::to_owned).collect();
    let standing = progress.standing(&attribute("data-lesson"), &exercises);
    let tally = match standing {
        _ if standing.is_finished() => "finished".to_owned(),
        Standing { is_opened: true, done, all } => format!("{done} of {all} done"),
        _ => String::new(),
    };
    _ = entry.class_list().toggle_with_force("done", standing.is_finished());
    one(entry, ".tally").iter().for_each(|place| place.set_text_content(Some(&tally)));
    standing
}

fn keeping(keeper: Keeper, finished: RwSignal<usize>, count: usize) -> AnyView {
    let message = RwSignal::new(String::new());
    let export = move |_| loader().save("joinscope-progress.json", &keeper.progress.read_untracked().to_json());
    let import = move |_| {
        let picked = outcome::<JsValue>(keeper.storage.with_value(Storage::pick_file));
        leptos::task::spawn_local(async move {
            let text = picked.await.ok().and_then(|text| text.as_string()).ok_or("could not be read");
            message.set(match text.and_then(|text| Progress::from_json(&text)) {
                Ok(theirs) => {
                    keeper.update(&|ours| ours.add(&theirs));
                    "The file's progress was added to yours.".to_owned()
                }
                Err(why) => format!("That file {why}, so nothing has changed."),
            });
        });
    };
    let reset = move |_| {
        if window().confirm_with_message("Forget every guess and answer in this browser?") == Ok(true) {
            keeper.reset();
            message.set("Your progress was reset.".to_owned());
        }
    };
    let kept = move || keeper.trouble.get().unwrap_or("It is kept in this browser, and sent nowhere.".to_owned());
    view! {
        <h2>"Your progress"</h2>
        <p>{move || format!("You have finished {} of {count}. {}", finished.get(), kept())}</p>
        <div class="actions">
            <button on:click=export>"Export"</button>
            <button on:click=import>"Import"</button>
            <button on:click=reset>"Reset"</button>
        </div>
        <p role="status">{message}</p>
    }
    .into_any()
}
