//! What a `<join-scope>` shows. The element, share links, exported pages and the command all read it from here.
//!
//! A [`Source`] is the text: attributes and SQL. A [`Figure`] is what the attributes mean.

mod attributes;
mod controls;
mod html;
mod link;
mod source;

use strum::{Display, VariantArray};

pub use self::controls::{Control, Controls};
pub use self::html::escape;
pub use self::source::{Block, Source};
use crate::compare::{Compare, Contest, Scale};
use crate::protocol::{NamedQuery, Scenario, Watch};
use crate::{LandmarkKind, Replay};

/// The name of a query that is none of its script's.
pub const OWN_QUERY: &str = "your_own";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// Without its set-up and its query, which [`Source::watch`] adds.
    pub watch: Watch,
    pub query: Option<String>,
    pub view: View,
    /// Whether the view is a tab of the whole playground.
    pub is_playground: bool,
    pub start: Start,
    pub comparing: Comparing,
    pub controls: Controls,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum View {
    #[default]
    Steps,
    Plan,
    Reads,
    Compare,
    Advice,
    Result,
    Setup,
    /// The form of My tables.
    Tables,
}

/// Where the player is when the figure appears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub place: Place,
    pub is_playing: bool,
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Counted from 0.
    Step(usize),
    End,
    First(LandmarkKind),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparing {
    pub subject: Subject,
    /// The names of the queries to compare. `None` for all of them.
    pub queries: Option<Vec<String>>,
    pub look: Look,
    /// Which axis a sweep is over.
    pub axis: usize,
    /// `None` measures here.
    pub scale: Option<Scale>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
pub enum Subject {
    #[default]
    Algorithms,
    Queries,
    Versions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
pub enum Look {
    #[default]
    Bars,
    Race,
    Sweep,
}

impl Default for Start {
    fn default() -> Self {
        Self { place: Place::Step(0), is_playing: true, speed: 1.0 }
    }
}

impl Place {
    /// A step past the end is the last one. A landmark that the run lacks is an error.
    pub fn in_replay(self, replay: &Replay) -> Result<usize, String> {
        match self {
            Self::Step(step) => Ok(step.min(replay.last_step())),
            Self::End => Ok(replay.last_step()),
            Self::First(kind) => {
                let (found, name) =
                    (replay.outline.landmarks.iter().find(|each| each.kind == kind), <&str>::from(kind));
                found.map(|landmark| landmark.step).ok_or_else(|| format!("step=\"{name}\": this run has no {name}."))
            }
        }
    }
}

impl Subject {
    pub fn contest(self, queries: impl Iterator<Item = NamedQuery>) -> Contest {
        match self {
            Self::Algorithms => Contest::Algorithms,
            Self::Queries => Contest::Queries(queries.collect()),
            Self::Versions => Contest::Versions,
        }
    }
}

impl Comparing {
    pub fn includes(&self, query: &NamedQuery) -> bool {
        self.queries.as_ref().is_none_or(|names| names.contains(&query.name))
    }

    /// Puts the queries that it names in its own order. The others keep their places.
    pub fn arrange(&self, queries: &mut [NamedQuery]) {
        let mut places: Vec<_> = (0..queries.len()).filter(|&place| self.includes(&queries[place])).collect();
        for name in self.queries.iter().flatten() {
            if let Some(&found) = places.iter().find(|&&place| queries[place].name == *name) {
                queries.swap(places.remove(0), found);
            }
        }
    }

    pub fn request(&self, watch: Watch, scenario: &Scenario) -> Compare {
        let mut queries = scenario.queries.clone();
        self.arrange(&mut queries);
        let queries = queries.into_iter().filter(|query| self.includes(query));
        Compare { watch, contest: self.subject.contest(queries), scale: self.scale }
    }
}
