//! Asks for each figure as the script needs it, and gathers the fields, the sliders and the SQL that measures them.

use joinscope_trace::compare::Scale;
use joinscope_trace::protocol::Values;
use joinscope_trace::tables::{Field, Section};
use joinscope_trace::units;

use crate::literal::quoted;

/// A slider counts in whole numbers of the first of these that can say its share.
const SHARE_UNITS: [(f64, &str); 4] = [(1e2, "%"), (1e3, "per 1,000"), (1e4, "per 10,000"), (1e6, "per million")];
const MAX_LABEL_CHARS: usize = 60;

pub(super) struct Question<'a> {
    pub id: String,
    pub section: Section,
    pub subject: &'a str,
    pub label: &'a str,
}

pub(super) struct Form<'a> {
    answers: &'a Values,
    pub fields: Vec<Field>,
    /// The script's SET lines.
    settings: Vec<(Section, String)>,
    /// Each size's parameter, and its value in production.
    production: Vec<(String, u64)>,
    params: Vec<String>,
    /// The expressions to select from each source.
    measures: Vec<(String, Vec<String>)>,
}

impl<'a> Form<'a> {
    pub fn new(answers: &'a Values) -> Self {
        let (fields, settings, production, params, measures) = Default::default();
        Self { answers, fields, settings, production, params, measures }
    }

    pub fn answer(&self, id: &str) -> Option<&'a str> {
        self.answers.get(id).map(|answer| answer.trim()).filter(|answer| !answer.is_empty())
    }

    pub fn text(&mut self, Question { id, section, subject, label }: Question<'_>, guess: String) -> String {
        let value = self.answer(&id).map_or(guess, str::to_owned);
        let (subject, label) = (subject.to_owned(), label.to_owned());
        self.fields.push(Field {
            id,
            section,
            subject,
            label,
            value: value.clone(),
            choices: Vec::new(),
            problem: None,
        });
        value
    }

    /// An answer that is no longer among the choices is passed over.
    pub fn choice(&mut self, question: Question<'_>, choices: Vec<String>, guess: usize) -> usize {
        let answer = self.text(question, String::new());
        let chosen = choices.iter().position(|choice| *choice == answer).unwrap_or(guess);
        if let Some(field) = self.fields.last_mut() {
            (field.value, field.choices) = (choices[chosen].clone(), choices);
        }
        chosen
    }

    /// After a wrong answer the guess stands in, so that the rest of the form can be made.
    pub fn count(&mut self, question: Question<'_>, guess: u64, least: u64, most: u64) -> u64 {
        let (id, most) = (question.id.clone(), most.clamp(least, Scale::MAX_ROWS * 100));
        let guess = guess.clamp(least, most);
        let answer =
            read_count(&self.text(question, units::count(guess))).filter(|count| (least..=most).contains(count));
        answer.unwrap_or_else(|| {
            self.complain(&id, format!("Write a whole number from {} to {}.", units::count(least), units::count(most)));
            guess
        })
    }

    /// From 0 to 1. It is asked in percent.
    pub fn share(&mut self, question: Question<'_>, guess: f64) -> f64 {
        let id = question.id.clone();
        read_share(&self.text(question, decimal(guess * 100.0))).unwrap_or_else(|| {
            self.complain(&id, "Write a percentage from 0 to 100, such as 2.5.".to_owned());
            guess
        })
    }

    pub fn complain(&mut self, id: &str, problem: String) {
        if let Some(field) = self.fields.iter_mut().find(|field| field.id == id) {
            field.problem.get_or_insert(problem);
        }
    }

    pub fn reserve_param(&mut self, name: &str) {
        self.params.push(name.to_owned());
    }

    fn slider(&mut self, section: Section, name: &str, label: &str, value: u64, least: u64, most: u64) -> String {
        let mut name = identifier(name);
        while self.params.contains(&name) {
            name.push('2');
        }
        let label: String = label.chars().map(|each| if each.is_control() { ' ' } else { each }).collect();
        self.settings.push((section, format!("SET param_{name} = {value}; -- slider: {label}, {least}..{most}\n")));
        self.params.push(name.clone());
        name
    }

    /// A count that is `small` in the script and `full` in production, as SQL.
    pub fn size(&mut self, name: &str, label: &str, small: u64, full: u64) -> String {
        let name = self.slider(Section::Rows, name, label, small, 1, full.min(small.saturating_mul(100)));
        self.production.push((name.clone(), full));
        format!("{{{name}:UInt64}}")
    }

    /// A share that a slider moves, as SQL.
    pub fn moving_share(&mut self, section: Section, name: &str, label: &str, share: f64) -> String {
        let is_enough =
            |(whole, _): &(f64, _)| (share * whole - (share * whole).round()).abs() <= share * whole / 100.0;
        let (whole, unit) = SHARE_UNITS.into_iter().find(is_enough).unwrap_or(SHARE_UNITS[3]);
        let mut short: String = label.chars().take(MAX_LABEL_CHARS).collect();
        short += if short.len() < label.len() { "…" } else { "" };
        let name =
            self.slider(section, name, &format!("{short} ({unit})"), (share * whole).round() as u64, 0, whole as u64);
        format!("{{{name}:UInt64}} / {whole}")
    }

    pub fn measure(&mut self, id: &str, expression: &str, source: &str) {
        let item = format!("{expression} AS {}", quoted(id, '`'));
        match self.measures.iter_mut().find(|(known, _)| known == source) {
            Some((_, items)) => items.push(item),
            None => self.measures.push((source.to_owned(), vec![item])),
        }
    }

    pub fn measure_share(&mut self, id: &str, condition: &str, source: &str) {
        self.measure(id, &format!("round(100 * countIf({condition}) / count(), 4)"), source);
    }

    /// The start of the script: its sliders, and the sizes that they stand for.
    pub fn parameters(&self) -> String {
        let sliders = [Section::Rows, Section::Filters, Section::Joins]
            .into_iter()
            .flat_map(|section| self.settings.iter().filter(move |(own, _)| *own == section));
        let sizes = self.production.iter().map(|(name, full)| format!("-- production: {name} = {full}\n"));
        let heading = "\n-- Estimates are for these sizes.\n".to_owned();
        sliders.map(|(_, line)| line.clone()).chain([heading]).chain(sizes).collect()
    }

    pub fn measuring_script(&self) -> String {
        let query = |(source, items): &(String, Vec<String>)| {
            format!("SELECT\n    {}\nFROM {source}\nFORMAT JSONEachRow;\n", items.join(",\n    "))
        };
        self.measures.iter().map(query).collect::<Vec<_>>().join("\n")
    }
}

/// Also reads `2.5 billion` and `3B`.
pub(super) fn read_count(text: &str) -> Option<u64> {
    let words = [("thousand", "k"), ("million", "m"), ("billion", "g"), ("trillion", "t"), ("bn", "g"), ("b", "g")];
    units::read_count(
        &words.iter().fold(text.to_lowercase().replace(' ', ""), |text, (word, unit)| text.replace(word, unit)),
    )
}

pub(super) fn read_share(text: &str) -> Option<f64> {
    let percent = text.trim_end_matches('%').trim().replace(',', ".").parse::<f64>().ok()?;
    (0.0..=100.0).contains(&percent).then_some(percent / 100.0)
}

/// With at most six digits after the point, and no trailing zeros.
pub(super) fn decimal(value: f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

/// A name for a parameter or an alias.
pub(super) fn identifier(text: &str) -> String {
    let name: String = text.chars().map(|each| if each.is_ascii_alphanumeric() { each } else { '_' }).collect();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("t{name}") }
}
