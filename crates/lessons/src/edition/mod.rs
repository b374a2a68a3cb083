//! A page under one version: its HTML, and what is left for `check` to run.

mod challenge;
mod figure;
mod predict;
mod text;

use joinscope_trace::Version;
use joinscope_trace::figure::escape;
use joinscope_trace::highlight::highlight;
use pulldown_cmark::{Event, html};

pub(crate) use self::challenge::Task;
use crate::Page;
use crate::expression::{Origin, Value};
use crate::fault::Faults;
use crate::lab::Lab;
use crate::markdown::{self, Block, Content, Kind, Piece, inline_html};
use crate::scope::Scope;

pub(crate) struct Edition<'a> {
    page: &'a Page,
    pub pieces: &'a [Piece],
    pub scope: Scope<'a>,
    /// Whether figures get something for a reader who cannot run them.
    has_stills: bool,
    pub faults: Faults,
    /// Each value that was worked out, with its line.
    pub values: Vec<(usize, String)>,
    /// The names of the predictions and challenges.
    pub exercises: Vec<String>,
    pub tasks: Vec<Task>,
    pub html: String,
}

impl Page {
    /// Gives `work` the edition, which borrows what it was made from. Its HTML is empty until it is written.
    pub(crate) fn with_edition<T>(&self, version: Option<Version>, lab: &Lab, work: impl FnOnce(Edition) -> T) -> T {
        let mut faults = Faults::default();
        let pieces = markdown::parse(&self.text, version, &mut faults);
        let scope = Scope::new(self, version, &pieces, lab, &mut faults);
        let (values, exercises, tasks, html) = Default::default();
        work(Edition { page: self, pieces: &pieces, scope, has_stills: false, faults, values, exercises, tasks, html })
    }
}

impl Edition<'_> {
    pub fn write(&mut self, has_stills: bool) {
        self.has_stills = has_stills;
        self.html = self.body(self.pieces);
    }

    fn body(&mut self, pieces: &[Piece]) -> String {
        let (mut events, mut numbers) = (Vec::new(), text::BareNumbers::default());
        for (place, &Piece { line, ref content }) in pieces.iter().enumerate() {
            let html = match content {
                Content::Markdown(event) => {
                    self.faults.unless(line, numbers.check(event));
                    events.extend(self.faults.unless(line, text::adapted(event, &pieces[place..], self.page)));
                    continue;
                }
                Content::Check(_) => continue,
                Content::Computed(text) => {
                    let computed = self.computed(line, text);
                    Some(computed.unwrap_or_else(|| format!("<mark>{}</mark>", escape(text))))
                }
                Content::Sql { name: Some(name), sql } if self.scope.is_compared(name, self.pieces) => {
                    let name = escape(&name.replace('_', " "));
                    Some(format!("<div class=\"named\"><b>{name}</b>{}</div>\n", sql_html(sql)))
                }
                Content::Sql { sql, .. } => Some(sql_html(sql)),
                Content::Figure { element, caption, .. } => self.figure(line, element, caption),
                Content::Block(block) => self.block(block),
            };
            events.extend(html.map(|html| Event::InlineHtml(html.into())));
        }
        let mut written = String::new();
        html::push_html(&mut written, events.into_iter());
        written
    }

    fn block(&mut self, block: &Block) -> Option<String> {
        match block.kind {
            Kind::Predict => self.predict(block),
            Kind::Challenge => self.challenge(block),
            Kind::Conclusion => Some(format!(
                "<section class=\"conclusion\">\n<h2 class=\"kicker\">What to remember</h2>\n{}</section>\n",
                self.body(&block.body)
            )),
            _ => Some(format!("<div class=\"aside\" role=\"note\">\n{}</div>\n", self.body(&block.body))),
        }
    }

    fn value(&mut self, line: usize, text: &str) -> Option<Value> {
        let evaluated = self.faults.unless(line, self.scope.evaluate(text))?;
        self.values.push((line, format!("{} = {}{}", text.trim(), evaluated.value, evaluated.evidence())));
        Some(evaluated.value)
    }

    fn computed(&mut self, line: usize, text: &str) -> Option<String> {
        let html = match self.value(line, text)? {
            Value::Number(number) => Ok(match number.origin {
                Origin::Given => format!("<span class=\"number\">{number}</span>"),
                Origin::Counted => {
                    format!("<span class=\"number counted\" title=\"Counted by running the query\">{number}</span>")
                }
                Origin::Estimated => format!(
                    "<span class=\"number estimated\">{number}<abbr title=\"Estimated for real ClickHouse\">est</abbr></span>"
                ),
            }),
            Value::Words(words) => Ok(inline_html(&words)),
            Value::Text(text) => Ok(format!("<code>{}</code>", escape(&text))),
            other => Err(format!("`{}`: prose takes a number or words, not {other}.", text.trim())),
        };
        self.faults.unless(line, html)
    }

    /// Progress is kept under it.
    fn exercise_name(&mut self, line: usize, name: &str) -> Option<String> {
        let is_plain = !name.is_empty() && name.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each));
        let checked = match (is_plain, self.exercises.iter().any(|known| known == name)) {
            (false, _) => Err("This block needs a name of letters, digits and hyphens.".to_owned()),
            (_, true) => Err(format!("The lesson already has an exercise called {name}.")),
            _ => Ok(name.to_owned()),
        };
        let name = self.faults.unless(line, checked)?;
        self.exercises.push(name.clone());
        Some(name)
    }
}

fn sql_html(sql: &str) -> String {
    let spans = highlight(sql, &[]).into_iter().map(|span| match span.class.as_str() {
        "" => escape(&span.text),
        class => format!("<span class=\"{class}\">{}</span>", escape(&span.text)),
    });
    format!("<pre class=\"query\"><code>{}</code></pre>\n", spans.collect::<String>())
}
