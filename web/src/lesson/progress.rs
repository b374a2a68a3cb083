//! What a reader has done. The browser's storage and an exported file hold the same JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const FORMAT: &str = "joinscope-progress";
const VERSION: u32 = 1;

/// A lesson is here once it has been opened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress(Lessons);

type Lessons = BTreeMap<String, BTreeMap<String, Attempt>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    #[serde(rename = "done")]
    pub is_done: bool,
    /// The number of a prediction's option, or a challenge's SQL.
    pub answer: Option<String>,
    /// The SQL that last passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u32,
    /// Read only once the version is known.
    #[serde(default)]
    lessons: serde_json::Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub is_opened: bool,
    pub done: usize,
    pub all: usize,
}

impl Standing {
    pub fn is_finished(self) -> bool {
        self.is_opened && self.done == self.all
    }
}

impl Progress {
    /// The error finishes a sentence that names the file.
    pub fn from_json(json: &str) -> Result<Self, &'static str> {
        let foreign = "is not Joinscope's progress";
        let stored =
            serde_json::from_str::<Stored>(json).ok().filter(|stored| stored.format == FORMAT).ok_or(foreign)?;
        if stored.version > VERSION {
            return Err("is from a newer Joinscope");
        }
        serde_json::from_str(&stored.lessons.to_string()).map(Self).map_err(|_| "is damaged")
    }

    pub fn to_json(&self) -> String {
        let lessons = serde_json::to_string(&self.0).expect("its keys are strings");
        format!("{{\"format\":\"{FORMAT}\",\"version\":{VERSION},\"lessons\":{lessons}}}\n")
    }

    pub fn open(&mut self, lesson: &str) {
        self.0.entry(lesson.to_owned()).or_default();
    }

    pub fn attempt(&self, lesson: &str, exercise: &str) -> Attempt {
        self.0.get(lesson).and_then(|attempts| attempts.get(exercise)).cloned().unwrap_or_default()
    }

    pub fn attempt_mut(&mut self, lesson: &str, exercise: &str) -> &mut Attempt {
        self.0.entry(lesson.to_owned()).or_default().entry(exercise.to_owned()).or_default()
    }

    /// Exercises that the lesson no longer has do not count.
    pub fn standing(&self, lesson: &str, exercises: &[String]) -> Standing {
        let done = exercises.iter().filter(|exercise| self.attempt(lesson, exercise).is_done).count();
        Standing { is_opened: self.0.contains_key(lesson), done, all: exercises.len() }
    }

    /// Nothing that is here is lost, except a draft where the other has finished.
    pub fn add(&mut self, other: &Self) {
        for (lesson, attempts) in &other.0 {
            self.open(lesson);
            for (exercise, theirs) in attempts {
                let ours = self.attempt_mut(lesson, exercise);
                if !ours.is_done && (theirs.is_done || ours.answer.is_none()) {
                    *ours = theirs.clone();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_VERSION: &str = r#"{"format":"joinscope-progress","version":1,"lessons":{"a":{"x":{"done":true,"answer":"2"},"y":{"done":false,"answer":"SELECT 1"}},"b":{}}}"#;

    #[test]
    fn the_first_version_reads_and_writes_the_same() {
        let progress = Progress::from_json(FIRST_VERSION).unwrap();
        assert_eq!(progress.to_json().trim_end(), FIRST_VERSION);
        assert_eq!(progress.standing("a", &["x".into(), "y".into()]), Standing { is_opened: true, done: 1, all: 2 });
        assert!(progress.standing("b", &[]).is_finished() && !progress.standing("c", &[]).is_finished());
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        let newer = r#"{"format":"joinscope-progress","version":2,"lessons":[]}"#;
        let errors = ["{}", "text", newer, &newer.replace('2', "1")].map(|json| Progress::from_json(json).unwrap_err());
        assert_eq!(
            errors,
            ["is not Joinscope's progress", "is not Joinscope's progress", "is from a newer Joinscope", "is damaged"]
        );
    }

    #[test]
    fn an_import_undoes_nothing() {
        let mut ours = Progress::default();
        *ours.attempt_mut("a", "y") = Attempt { is_done: true, answer: Some("SELECT 2".into()), passed: None };
        ours.add(&Progress::from_json(FIRST_VERSION).unwrap());
        assert_eq!(ours.attempt("a", "y").answer.as_deref(), Some("SELECT 2"));
        assert!(ours.standing("a", &["x".into(), "y".into()]).is_finished());
    }
}
