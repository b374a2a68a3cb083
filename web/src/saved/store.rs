//! Records in the browser's storage. A page writes only under keys of its own, so two tabs never overwrite each other.

use joinscope_trace::tables::Draft;
use leptos::prelude::window;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

use crate::session::Edits;

const PREFIX: &str = "joinscope.work.";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Work {
    /// The name of a dataset, and what was made of it.
    Script(String, Box<Edits>),
    Form(Draft),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub key: String,
    /// In milliseconds since 1970.
    pub time: u64,
    pub work: Work,
}

impl Work {
    /// Whether keeping both would keep no text that one alone does not.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Script(name, edits), Self::Script(other_name, other)) => {
                name == other_name && edits.has_texts_of(other)
            }
            _ => self == other,
        }
    }
}

impl Record {
    pub fn new(key: Option<String>, work: Work) -> Self {
        let time = js_sys::Date::now() as u64;
        let key = key.unwrap_or_else(|| format!("{PREFIX}{time}-{}", (js_sys::Math::random() * 1e9) as u64));
        Self { version: VERSION, key, time, work }
    }

    /// Whether the browser took it.
    pub fn write(&self) -> bool {
        let json = serde_json::to_string(self).expect("a record has only string keys");
        local().is_some_and(|storage| storage.set_item(&self.key, &json).is_ok())
    }
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn read(key: &str) -> Option<Record> {
    let record: Record = serde_json::from_str(&local()?.get_item(key).ok()??).ok()?;
    (record.version == VERSION && record.key == key).then_some(record)
}

/// Also counts those that are damaged or in another format, which are left as they are.
pub fn read_all() -> (Vec<Record>, usize) {
    let keys = local().map(|storage| (0..storage.length().unwrap_or(0)).filter_map(move |at| storage.key(at).ok()?));
    let keys: Vec<_> = keys.into_iter().flatten().filter(|key| key.starts_with(PREFIX)).collect();
    let records: Vec<_> = keys.iter().filter_map(|key| read(key)).collect();
    let unreadable = keys.len() - records.len();
    (records, unreadable)
}

pub fn remove(key: &str) {
    local().into_iter().for_each(|storage| drop(storage.remove_item(key)));
}

/// The keys that this tab had open before it was reloaded.
pub fn open_keys() -> String {
    window().session_storage().ok().flatten().and_then(|it| it.get_item(PREFIX).ok()?).unwrap_or_default()
}

pub fn set_open_keys(keys: &str) {
    window().session_storage().into_iter().flatten().for_each(|storage| drop(storage.set_item(PREFIX, keys)));
}
