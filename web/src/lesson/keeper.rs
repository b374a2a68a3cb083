//! Keeps progress in the browser, through `static/lessons.js`.

use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::progress::Progress;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Storage;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Storage) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &Storage, json: &str) -> Result<(), JsValue>;
    /// Calls back when another tab may have written.
    #[wasm_bindgen(method)]
    fn watch(this: &Storage, on_change: &JsValue);
    /// Gives the text of a file that the reader chooses.
    #[wasm_bindgen(method, js_name = pickFile)]
    pub fn pick_file(this: &Storage) -> Promise;
}

const REFUSED: &str = "This browser does not let the page keep your progress, so it lasts only until you leave.";

#[derive(Clone, Copy)]
pub struct Keeper {
    pub storage: StoredValue<Storage, LocalStorage>,
    pub progress: RwSignal<Progress>,
    /// Why progress is not being kept.
    pub trouble: RwSignal<Option<String>>,
}

impl Keeper {
    pub fn new(storage: Storage) -> Self {
        let keeper = Self {
            storage: StoredValue::new_local(storage.clone()),
            progress: RwSignal::default(),
            trouble: RwSignal::default(),
        };
        keeper.load();
        storage.watch(&Closure::<dyn Fn()>::new(move || keeper.load()).into_js_value());
        keeper
    }

    fn load(self) {
        // What is only in memory must not give way to what was last stored.
        if self.trouble.with_untracked(Option::is_some) {
            return;
        }
        let read = self.storage.with_value(Storage::read).map_err(|_| REFUSED.to_owned()).and_then(|json| {
            json.map_or(Ok(Progress::default()), |json| Progress::from_json(&json)).map_err(|why| {
                format!("What this browser has stored {why}. It is left alone, and nothing is kept until you reset it on the course's page.")
            })
        });
        match read {
            Ok(progress) => self.progress.set(progress),
            Err(trouble) => self.trouble.set(Some(trouble)),
        }
    }

    /// It reads first, since another tab may have written.
    pub fn update(self, change: &dyn Fn(&mut Progress)) {
        self.load();
        self.progress.update(change);
        self.save();
    }

    pub fn reset(self) {
        self.trouble.set(None);
        self.progress.set(Progress::default());
        self.save();
    }

    fn save(self) {
        let json = self.progress.read_untracked().to_json();
        if self.trouble.with_untracked(Option::is_none)
            && self.storage.with_value(|storage| storage.write(&json)).is_err()
        {
            self.trouble.set(Some(REFUSED.to_owned()));
        }
    }
}
