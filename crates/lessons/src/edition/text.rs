//! A lesson's plain Markdown: its links, headings and the numbers that nobody computed.

use std::path::Path;

use joinscope_trace::Version;
use pulldown_cmark::{Event, Tag, TagEnd};

use crate::Page;
use crate::markdown::{Content, Piece};
use crate::page::slug;

/// `rest` starts with the event's own piece.
pub(super) fn adapted(event: &Event<'static>, rest: &[Piece], page: &Page) -> Result<Event<'static>, String> {
    let mut event = event.clone();
    match &mut event {
        Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => {
            let (file, fragment) = dest_url.split_at(dest_url.find('#').unwrap_or(dest_url.len()));
            if file.ends_with(".md") {
                if file.contains('/') || !page.folder().join(file).is_file() {
                    return Err(format!("There is no lesson {file} beside this one."));
                }
                *dest_url = format!("{}.html{fragment}", slug(Path::new(file))).into();
            }
        }
        Event::Start(Tag::Heading { id, .. }) => *id = Some(anchor(rest).into()),
        _ => {}
    }
    Ok(event)
}

fn anchor(heading: &[Piece]) -> String {
    let events = heading
        .iter()
        .filter_map(|piece| if let Content::Markdown(event) = &piece.content { Some(event) } else { None });
    let texts = events
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))))
        .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None });
    let words = texts.flat_map(|text| text.split(|each: char| !each.is_alphanumeric())).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

#[derive(Default)]
pub(super) struct BareNumbers {
    is_in_code: bool,
    /// As in `lessons 4 and 5`.
    is_after_lesson: bool,
}

impl BareNumbers {
    pub fn check(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Start(Tag::CodeBlock(_)) => self.is_in_code = true,
            Event::End(TagEnd::CodeBlock) => self.is_in_code = false,
            Event::Text(text) if !self.is_in_code => return self.check_words(text),
            _ => {}
        }
        Ok(())
    }

    fn check_words(&mut self, text: &str) -> Result<(), String> {
        for word in text.split(|each: char| !each.is_alphanumeric() && !"._,".contains(each)) {
            let word = word.trim_matches(['.', ',']).to_lowercase();
            if !word.starts_with(|first: char| first.is_ascii_digit()) {
                self.is_after_lesson = ["lesson", "lessons"].contains(&&*word)
                    || (self.is_after_lesson && ["", "and", "or", "to"].contains(&&*word));
            } else if !self.is_after_lesson && word.parse::<Version>().is_err() {
                return Err(format!(
                    "Nothing checks the number {word}. Compute it or assert it. If it is a given, write it in {{{{ }}}}."
                ));
            }
        }
        Ok(())
    }
}
