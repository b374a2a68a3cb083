//! A figure from its attributes, and back. Share links store them, so an attribute never changes its meaning.

use std::fmt::Display;

use strum::VariantArray;

use super::{Comparing, Control, Controls, Figure, Place, Start, Subject, View};
use crate::compare::Scale;
use crate::protocol::{Values, Watch};
use crate::{Algorithm, LandmarkKind, inserted, units};

const PLAYGROUND: &str = "playground";
const GROUP_BY: &str = "group-by";

impl Figure {
    /// Attributes that are not a figure's own, such as `id`, are ignored.
    pub fn parse(attributes: &Values) -> Result<Self, String> {
        let given = Given(attributes);
        let is_playground = given.is("view", PLAYGROUND);
        let view = match is_playground {
            true => given.read("tab", &|text| one_of(text, View::VARIANTS))?,
            false => given.read("view", &|text| one_of(text, View::VARIANTS).map_err(|all| all + ", playground"))?,
        }
        .unwrap_or_default();
        Ok(Self {
            watch: given.watch()?,
            query: given.text("query").map(str::to_owned),
            view,
            is_playground,
            start: given.start()?,
            comparing: given.comparing()?,
            controls: given.read("controls", &controls)?.unwrap_or_else(|| Controls::usual(view)),
        })
    }

    /// Only those that differ from their defaults, and the version, whose default will change.
    pub fn attributes(&self) -> Values {
        let Self { watch, query, view, is_playground, start, comparing, controls } = self;
        let is_elsewhere = start.place != Place::Step(0) || !start.is_playing;
        let all = [
            ("query", query.clone()),
            ("params", write_pairs(&watch.params)),
            ("settings", write_pairs(&watch.settings)),
            ("clickhouse", Some(watch.version.to_string())),
            ("algorithm", watch.algorithm.map(|algorithm| algorithm.to_string())),
            ("memory", watch.budget_bytes.map(exact_bytes)),
            ("threads", watch.threads.map(|threads| threads.to_string())),
            ("sizes", watch.real_sizes.then(|| "real".to_owned())),
            ("watch", watch.join.map(ordinal).or(watch.prefers_groups.then(|| GROUP_BY.to_owned()))),
            ("view", if *is_playground { Some(PLAYGROUND.to_owned()) } else { unless_default(*view) }),
            ("tab", unless_default(*view).filter(|_| *is_playground)),
            ("step", is_elsewhere.then(|| write_place(start.place))),
            ("autoplay", (is_elsewhere && start.is_playing).then(|| "true".to_owned())),
            ("speed", (start.speed != 1.0).then(|| start.speed.to_string())),
            ("compare", unless_default(comparing.subject).or(comparing.queries.as_ref().map(|_| "algorithms".into()))),
            ("queries", comparing.queries.as_ref().map(|names| write_names(names))),
            ("look", unless_default(comparing.look)),
            ("axis", (comparing.axis > 0).then(|| ordinal(comparing.axis))),
            ("rows", comparing.scale.map(|scale| scale.rows.to_string())),
            ("limit", comparing.scale.and_then(|scale| scale.limit_bytes).map(exact_bytes)),
            ("controls", (*controls != Controls::usual(*view)).then(|| controls.words())),
        ];
        inserted(all.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))))
    }
}

#[derive(Clone, Copy)]
struct Given<'a>(&'a Values);

/// The error says what was expected.
type Reader<'a, T> = &'a dyn Fn(&str) -> Result<T, String>;

impl<'a> Given<'a> {
    fn text(self, name: &str) -> Option<&'a str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn is(self, name: &str, word: &str) -> bool {
        self.text(name).is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    fn read<T>(self, name: &str, reader: Reader<T>) -> Result<Option<T>, String> {
        let read = |text| reader(text).map_err(|expected| format!("{name}=\"{text}\": expected {expected}."));
        self.text(name).map(read).transpose()
    }

    fn watch(self) -> Result<Watch, String> {
        let prefers_groups = self.is("watch", GROUP_BY);
        let join = |text: &str| index(text).map_err(|number| format!("{number}, or {GROUP_BY}"));
        Ok(Watch {
            version: self.read("clickhouse", &|text| one_of(text, crate::Version::VARIANTS))?.unwrap_or_default(),
            params: self.read("params", &pairs)?.unwrap_or_default(),
            settings: self.read("settings", &pairs)?.unwrap_or_default(),
            algorithm: self.read("algorithm", &|text| one_of(text, &Algorithm::CHOICES))?,
            budget_bytes: self.read("memory", &limit)?.flatten(),
            threads: self.read("threads", &count)?,
            real_sizes: self.read("sizes", &|text| one_of(text, &["real", "scaled"]))? == Some("real"),
            join: if prefers_groups { None } else { self.read("watch", &join)? },
            prefers_groups,
            ..Watch::default()
        })
    }

    fn start(self) -> Result<Start, String> {
        let place = self.read("step", &place)?;
        let autoplay = self.read("autoplay", &|text| one_of(text, &["true", "false", "autoplay"]))?;
        let speed = |text: &str| {
            text.parse().ok().filter(|speed| (0.25..=128.0).contains(speed)).ok_or("a number from 0.25 to 128".into())
        };
        Ok(Start {
            place: place.unwrap_or(Place::Step(0)),
            is_playing: autoplay != Some("false") && (place.is_none() || self.0.contains_key("autoplay")),
            speed: self.read("speed", &speed)?.unwrap_or(1.0),
        })
    }

    fn comparing(self) -> Result<Comparing, String> {
        let queries = self.read("queries", &names)?;
        let rows = |text: &str| {
            let most = || format!("at most {}", units::count(Scale::MAX_ROWS));
            Some(count(text)?).filter(|&rows| rows <= Scale::MAX_ROWS).ok_or_else(most)
        };
        let (rows, limit_bytes) = (self.read("rows", &rows)?, self.read("limit", &limit)?.flatten());
        if rows.is_none() && limit_bytes.is_some() {
            return Err("limit is for an estimate, so it needs rows. The limit on a run here is memory.".to_owned());
        }
        let usual = if queries.is_some() { Subject::Queries } else { Subject::Algorithms };
        Ok(Comparing {
            subject: self.read("compare", &|text| one_of(text, Subject::VARIANTS))?.unwrap_or(usual),
            queries,
            look: self.read("look", &|text| one_of(text, super::Look::VARIANTS))?.unwrap_or_default(),
            axis: self.read("axis", &index)?.unwrap_or(0),
            scale: rows.map(|rows| Scale { rows, limit_bytes }),
        })
    }
}

fn word(value: impl Display) -> String {
    value.to_string().to_lowercase()
}

fn one_of<T: Copy + Display>(text: &str, choices: &[T]) -> Result<T, String> {
    let words: Vec<_> = choices.iter().map(word).collect();
    let found = words.iter().position(|word| word.eq_ignore_ascii_case(text));
    found.map(|place| choices[place]).ok_or_else(|| format!("one of {}", words.join(", ")))
}

fn unless_default<T: Default + Display + PartialEq>(value: T) -> Option<String> {
    (value != T::default()).then(|| word(value))
}

fn count(text: &str) -> Result<u64, String> {
    units::read_count(text).filter(|&count| count > 0).ok_or("a whole number from 1".to_owned())
}

/// People count from 1.
fn index(text: &str) -> Result<usize, String> {
    Ok(usize::try_from(count(text)? - 1).unwrap_or(usize::MAX - 1))
}

fn ordinal(index: usize) -> String {
    (index + 1).to_string()
}

fn limit(text: &str) -> Result<Option<u64>, String> {
    units::read_limit(text).ok_or("a size such as 16MiB, or none".to_owned())
}

fn exact_bytes(bytes: u64) -> String {
    let rounded = units::bytes(bytes).replace(' ', "");
    if units::read_limit(&rounded) == Some(Some(bytes)) { rounded } else { bytes.to_string() }
}

fn place(text: &str) -> Result<Place, String> {
    let landmarks: Vec<&str> = LandmarkKind::VARIANTS.iter().map(Into::into).collect();
    match landmarks.iter().position(|name| name.eq_ignore_ascii_case(text)) {
        Some(found) => Ok(Place::First(LandmarkKind::VARIANTS[found])),
        None if text.eq_ignore_ascii_case("end") => Ok(Place::End),
        None if text == "0" => Ok(Place::Step(0)),
        None => index(text).map(Place::Step).map_err(|number| format!("{number}, end, {}", landmarks.join(", "))),
    }
}

fn write_place(place: Place) -> String {
    match place {
        Place::Step(step) => ordinal(step),
        Place::End => "end".to_owned(),
        Place::First(kind) => <&str>::from(kind).to_owned(),
    }
}

fn controls(text: &str) -> Result<Controls, String> {
    let mut controls = Controls::default();
    for name in names(text)?.iter().filter(|name| !name.eq_ignore_ascii_case("none")) {
        match name.strip_prefix("param:") {
            Some(param) => controls.params.push(param.to_owned()),
            None => controls
                .shown
                .push(one_of(name, Control::VARIANTS).map_err(|all| format!("{all}, param:NAME or none, not {name}"))?),
        }
    }
    Ok(controls)
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

fn names(text: &str) -> Result<Vec<String>, String> {
    let (mut names, mut rest) = (Vec::new(), text.trim_start_matches(is_separator));
    while !rest.is_empty() {
        let (name, after) = first_value(rest).ok_or("a closing quote")?;
        names.push(name);
        rest = after.trim_start_matches(is_separator);
    }
    Ok(names)
}

fn pairs(text: &str) -> Result<Values, String> {
    let (mut pairs, mut rest) = (Values::new(), text);
    let expected = || "pairs such as a=1 b='two words'".to_owned();
    while !rest.is_empty() {
        let (name, after) = rest.split_once('=').ok_or_else(expected)?;
        let name = Some(name.trim()).filter(|name| !name.is_empty() && !name.contains(is_separator));
        let (value, after) = first_value(after.trim_start()).ok_or_else(expected)?;
        pairs.insert(name.ok_or_else(expected)?.to_owned(), value);
        rest = after.trim_start_matches(is_separator);
    }
    Ok(pairs)
}

/// A word, or any text in single quotes, where two quotes stand for one. Then what follows it.
fn first_value(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.strip_prefix('\'') else {
        let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        return Some((word.trim_end_matches(',').to_owned(), rest));
    };
    let mut value = String::new();
    loop {
        let (piece, after) = rest.split_once('\'')?;
        value += piece;
        let Some(more) = after.strip_prefix('\'') else { return Some((value, after)) };
        value.push('\'');
        rest = more;
    }
}

fn write_value(value: &str) -> String {
    let is_word = !value.is_empty() && !value.starts_with('\'') && !value.contains(is_separator);
    if is_word { value.to_owned() } else { format!("'{}'", value.replace('\'', "''")) }
}

/// A comma alone is a list of no names.
fn write_names(names: &[String]) -> String {
    let written: Vec<_> = names.iter().map(|name| write_value(name)).collect();
    if written.is_empty() { ",".to_owned() } else { written.join(" ") }
}

fn write_pairs(pairs: &Values) -> Option<String> {
    let written: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={}", write_value(value))).collect();
    (!written.is_empty()).then(|| written.join(" "))
}
