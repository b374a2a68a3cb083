//! A page's text as pieces: Markdown, and the figures, numbers, claims and blocks within it.

mod blocks;
mod element;
mod prose;

use joinscope_trace::Version;
use pulldown_cmark::Event;
use strum::{Display, EnumString, VariantArray};

pub(crate) use self::element::{Element, check_names};
pub(crate) use self::prose::inline_html;
use crate::fault::Faults;

pub(crate) struct Piece {
    pub line: usize,
    pub content: Content,
}

pub(crate) enum Content {
    Markdown(Event<'static>),
    /// What is between `{{` and `}}`.
    Computed(String),
    /// One line of a `check` comment.
    Check(String),
    Sql {
        name: Option<String>,
        sql: String,
    },
    Figure {
        element: Element,
        caption: Vec<Piece>,
        /// Whether Markdown found some inside it, and so took characters out of its SQL.
        has_emphasis: bool,
    },
    Block(Block),
}

/// What `::: KIND ARGUMENT` opens: a block, or a section of one.
pub(crate) struct Block {
    pub line: usize,
    pub kind: Kind,
    pub argument: String,
    pub body: Vec<Piece>,
    pub sections: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Only,
    Note,
    Conclusion,
    Predict,
    Option,
    Reveal,
    Challenge,
    Goal,
    Second,
    Hint,
    Forbid,
    Allow,
    Solution,
}

/// A page with no version is no lesson, and has no blocks or computed numbers: `:::` and `{{` are its own tools'.
pub(crate) fn parse(text: &str, version: Option<Version>, faults: &mut Faults) -> Vec<Piece> {
    match version {
        Some(version) => blocks::parse(text, version, faults),
        None => {
            blocks::refuse_exercises(text, faults);
            prose::parse(text, 1, false, faults)
        }
    }
}

/// Every piece, and those inside it, in the order of the text.
pub(crate) fn all(pieces: &[Piece]) -> Vec<&Piece> {
    let mut found = Vec::new();
    for piece in pieces {
        found.push(piece);
        if let Content::Block(block) = &piece.content {
            found.extend([block].into_iter().chain(&block.sections).flat_map(|each| all(&each.body)));
        }
    }
    found
}

impl Kind {
    /// The block of which it is a section.
    fn parent(self) -> Option<Self> {
        match self {
            Self::Only | Self::Note | Self::Conclusion | Self::Predict | Self::Challenge => None,
            Self::Option | Self::Reveal => Some(Self::Predict),
            Self::Goal | Self::Second | Self::Hint | Self::Forbid | Self::Allow | Self::Solution => {
                Some(Self::Challenge)
            }
        }
    }
}

impl Block {
    pub fn sections(&self, kind: Kind) -> impl Iterator<Item = &Self> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }
}
