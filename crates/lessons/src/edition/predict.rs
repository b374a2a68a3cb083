//! A question before a reveal. It is a plain form, so it works before any script has loaded.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::Edition;
use crate::expression::Value;
use crate::markdown::{Block, Content, Kind, Piece};

/// The stylesheet shows one of the three.
const SUMMARY: &str = "<summary><span class=\"unguessed\">Pick an answer, then run it</span>\
    <span class=\"guessed\">Run it</span><span class=\"shown\">Hide the answer</span></summary>";

impl Edition<'_> {
    pub(super) fn predict(&mut self, block: &Block) -> Option<String> {
        let name = self.exercise_name(block.line, &block.argument)?;
        let question = self.body(&block.body);
        let (mut options, mut verdicts) = (String::new(), Vec::new());
        for (option, number) in block.sections(Kind::Option).zip(1..) {
            let truth = self.value(option.line, &option.argument).map(Value::truth);
            let is_right = truth.and_then(|truth| self.faults.unless(option.line, truth));
            verdicts.push(is_right);
            options += &self.option(option, &name, number, is_right == Some(true))?;
        }
        let right = verdicts.iter().filter(|&&verdict| verdict == Some(true)).count();
        if verdicts.len() < 2 {
            self.faults.add(block.line, "A prediction needs at least two `::: option`s.");
        } else if right != 1 && !verdicts.contains(&None) {
            self.faults.add(block.line, format!("Exactly one option must be right, and {right} are."));
        }
        let reveal: String = block.sections(Kind::Reveal).map(|reveal| self.body(&reveal.body)).collect();
        Some(format!(
            "<section class=\"predict\" id=\"{name}\" data-exercise=\"{name}\">\n<div class=\"panel\">\n\
             <p class=\"kicker\">Predict</p>\n<div id=\"{name}-question\">{question}</div>\n\
             <div class=\"options\" role=\"radiogroup\" aria-labelledby=\"{name}-question\">\n{options}</div>\n</div>\n\
             <details>\n{SUMMARY}\n<div class=\"flow\">\n{reveal}</div>\n</details>\n</section>\n"
        ))
    }

    fn option(&mut self, option: &Block, name: &str, number: usize, is_right: bool) -> Option<String> {
        let is = |piece: &Piece, wanted: Event| matches!(&piece.content, Content::Markdown(event) if *event == wanted);
        let end = option.body.iter().position(|piece| is(piece, Event::End(TagEnd::Paragraph)));
        let end = end.filter(|_| is(&option.body[0], Event::Start(Tag::Paragraph)));
        let end =
            self.faults.unless(option.line, end.ok_or("An option starts with a paragraph, its label.".to_owned()))?;
        let (label, why) = (self.body(&option.body[1..end]), self.body(&option.body[end + 1..]));
        if !is_right && why.is_empty() {
            self.faults.add(option.line, "A wrong option needs an explanation, after its label and a blank line.");
        }
        let verdict = if is_right { "The right answer." } else { "Not so." };
        Some(format!(
            "<div class=\"option {is_right}\">\n<label><input type=\"radio\" name=\"{name}\" value=\"{number}\">\
             <span>{label}</span></label>\n\
             <div class=\"why\"><b>{verdict}</b>\n{why}</div>\n</div>\n"
        ))
    }
}
