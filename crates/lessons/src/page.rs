//! A Markdown file, and what its front matter says.

use std::path::{Path, PathBuf};

use joinscope_trace::Version;
use joinscope_trace::protocol::Values;

use crate::Fault;

/// The attributes that a lesson can give to all its figures and runs.
const DEFAULTS: [&str; 7] = ["src", "scenario", "params", "settings", "sizes", "threads", "algorithm"];

pub struct Page {
    pub path: PathBuf,
    /// With blank lines in the place of the front matter.
    pub(crate) text: String,
    pub(crate) lesson: Option<Lesson>,
}

pub(crate) struct Lesson {
    pub title: String,
    pub summary: String,
    pub part: Option<String>,
    /// The one that it describes comes first.
    pub versions: Vec<Version>,
    pub defaults: Values,
}

impl Page {
    pub fn read(path: &Path) -> Result<Self, Fault> {
        let text = std::fs::read_to_string(path)
            .map_err(|error| Fault { line: 1, message: format!("This file cannot be read: {error}.") })?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (matter, body) =
            text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).unwrap_or(("", &text));
        let is_lesson = matter.lines().any(|line| line.starts_with("clickhouse:"));
        Ok(Self {
            path: path.to_owned(),
            lesson: is_lesson.then(|| Lesson::parse(matter)).transpose()?,
            text: "\n".repeat(text[..text.len() - body.len()].matches('\n').count()) + body,
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// `None` leaves the version to each figure.
    pub(crate) fn versions(&self) -> Vec<Option<Version>> {
        self.lesson.as_ref().map_or(vec![None], |lesson| lesson.versions.iter().copied().map(Some).collect())
    }
}

/// `03-right-table.md` is `right-table`, so that links and progress survive a new order.
pub(crate) fn slug(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let unnumbered =
        stem.split_once('-').filter(|(number, _)| number.starts_with(|first: char| first.is_ascii_digit()));
    unnumbered.map_or(&*stem, |(_, name)| name).to_owned()
}

pub(crate) fn version(text: &str) -> Result<Version, String> {
    text.parse().map_err(|_| format!("{text} is not a version. They are 24.8 and 26.12."))
}

impl Lesson {
    fn parse(matter: &str) -> Result<Self, Fault> {
        let (mut values, mut versions) = (Values::new(), Vec::new());
        for (text, line) in
            matter.lines().zip(2..).filter(|(text, _)| !text.trim().is_empty() && !text.starts_with('#'))
        {
            let fault = |message| Fault { line, message };
            let (key, value) = text.split_once(':').ok_or_else(|| fault("Expected `name: value`.".to_owned()))?;
            let value = value.trim();
            let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
            if key == "clickhouse" {
                let words = value.split([' ', ',']).filter(|word| !word.is_empty());
                versions = words.map(version).collect::<Result<_, _>>().map_err(fault)?;
                versions.dedup();
            } else if DEFAULTS.contains(&key) || ["title", "summary", "part"].contains(&key) {
                values.insert(key.to_owned(), value.to_owned());
            } else {
                let known = DEFAULTS.join(", ");
                return Err(fault(format!(
                    "Front matter has title, summary, part, clickhouse, {known}, but no {key}."
                )));
            }
        }
        let missing = |key: &str| Fault { line: 1, message: format!("A lesson's front matter needs `{key}`.") };
        let mut take = |key| values.remove(key).filter(|value| !value.is_empty());
        Ok(Self {
            title: take("title").ok_or_else(|| missing("title"))?,
            summary: take("summary").ok_or_else(|| missing("summary"))?,
            part: take("part"),
            versions: Some(versions).filter(|all| !all.is_empty()).ok_or_else(|| missing("clickhouse: VERSION"))?,
            defaults: values,
        })
    }
}
