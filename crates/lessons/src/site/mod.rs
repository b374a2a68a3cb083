//! A folder of lessons as static pages. Each version of a lesson is a page of its own, so a flip is a link.

mod frame;
mod index;
mod lesson;

use std::path::{Path, PathBuf};

use joinscope_trace::Version;

use crate::check::by_line;
use crate::lab::Lab;
use crate::markdown::{self, Content, Kind};
use crate::page::{Lesson, slug};
use crate::{Fault, Page};

const WORDS_PER_MINUTE: f64 = 200.0;
const MINUTES_PER_FIGURE: f64 = 0.5;
const MINUTES_PER_CHALLENGE: f64 = 1.5;

pub struct Course {
    /// In the order of their file names.
    chapters: Vec<Chapter>,
}

struct Chapter {
    page: Page,
    slug: String,
    minutes: u32,
    /// The names of its predictions and challenges, under the version that it describes.
    exercises: Vec<String>,
}

pub struct File {
    pub name: String,
    pub html: String,
}

/// A lesson with faults is still written, so that its author can look at the rest.
pub struct Built {
    pub source: PathBuf,
    pub files: Vec<File>,
    pub faults: Vec<Fault>,
}

impl Course {
    pub fn read(mut paths: Vec<PathBuf>) -> Result<Self, (PathBuf, Fault)> {
        paths.sort();
        let mut chapters: Vec<Chapter> = Vec::new();
        for path in paths {
            let chapter = Chapter::read(&path).map_err(|fault| (path.clone(), fault))?;
            if chapter.slug == "index" || chapters.iter().any(|earlier| earlier.slug == chapter.slug) {
                let message = format!("Another page is already called {}.html. Rename this file.", chapter.slug);
                return Err((path, Fault { line: 1, message }));
            }
            chapters.push(chapter);
        }
        Ok(Self { chapters })
    }

    pub fn lesson_count(&self) -> usize {
        self.chapters.len()
    }

    pub fn index(&self) -> File {
        File { name: "index.html".to_owned(), html: index::html(&self.chapters) }
    }

    /// `place` counts from 0.
    pub fn build(&self, place: usize) -> Built {
        let chapter = &self.chapters[place];
        let (lab, mut files, mut faults) = (Lab::new(chapter.page.folder()), Vec::new(), Vec::new());
        for &version in &chapter.lesson().versions {
            chapter.page.with_edition(Some(version), &lab, |mut edition| {
                edition.write(true);
                let html = lesson::html(&self.chapters, place, version, &edition.html);
                files.push(File { name: chapter.file(version), html });
                faults.push((Some(version), edition.faults.0));
            });
        }
        Built { source: chapter.page.path.clone(), files, faults: by_line(&faults) }
    }
}

impl Chapter {
    fn read(path: &Path) -> Result<Self, Fault> {
        let page = Page::read(path)?;
        let message = "A lesson starts with front matter that has title, summary and clickhouse.".to_owned();
        let version = page.lesson.as_ref().ok_or(Fault { line: 1, message })?.versions[0];
        let (mut minutes, mut exercises) = (0.0, Vec::new());
        for piece in markdown::all(&markdown::parse(&page.text, Some(version), &mut Default::default())) {
            minutes += match &piece.content {
                Content::Markdown(pulldown_cmark::Event::Text(text)) => {
                    text.split_whitespace().count() as f64 / WORDS_PER_MINUTE
                }
                Content::Figure { .. } => MINUTES_PER_FIGURE,
                Content::Block(block) if [Kind::Predict, Kind::Challenge].contains(&block.kind) => {
                    exercises.extend(block.argument.split(' ').next().map(str::to_owned));
                    if block.kind == Kind::Challenge { MINUTES_PER_CHALLENGE } else { 0.0 }
                }
                _ => 0.0,
            };
        }
        Ok(Self { slug: slug(path), page, minutes: (minutes.round() as u32).max(1), exercises })
    }

    fn lesson(&self) -> &Lesson {
        self.page.lesson.as_ref().expect("a chapter is a lesson")
    }

    fn file(&self, version: Version) -> String {
        if version == self.lesson().versions[0] {
            format!("{}.html", self.slug)
        } else {
            format!("{}.{version}.html", self.slug)
        }
    }

    fn href(&self, version: Option<Version>) -> String {
        let file = self.file(version.unwrap_or(self.lesson().versions[0]));
        joinscope_trace::figure::escape(
            &file.replace('%', "%25").replace('#', "%23").replace('?', "%3F").replace(':', "%3A"),
        )
    }
}
