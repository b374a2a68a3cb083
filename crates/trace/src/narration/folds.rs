//! Sentences about rows and groups as they join a group.

use super::{KEY_CHARS, Narrator, Sentence, Tone, agree, say, shorten};
use crate::groups::{Fold, Grouping, KeyMethod, Source, Spot, StateView};
use crate::{RowId, Side, units};

impl Narrator<'_> {
    pub(super) fn folded(&self, grouping: &Grouping, lane: u32, fold: &Fold) -> Sentence {
        if fold.row == fold.group {
            return self.group_began(grouping, lane, fold.row);
        }
        let lead = match grouping.method {
            KeyMethod::NoKey => say![format!("The row joins lane {lane}'s group")],
            _ => say![format!("Lane {lane} has "), self.group_key(fold.group), " already"],
        };
        let before = self.replay.scene(self.scene.step - 1).groups.members.swap_remove(fold.group as usize).states;
        let mut states = grouping.states.iter().zip(before.iter().zip(&fold.states));
        let (heading, change) = match states.clone().find(|(heading, _)| heading.grows).or_else(|| states.next_back()) {
            Some(state) => state,
            None => return say![lead, ", so nothing changes."],
        };
        let call = Tone::Code.of(shorten(&heading.call, 2 * KEY_CHARS));
        match change {
            (&StateView::Growing { values: had, bytes: held }, &StateView::Growing { values, bytes }) => {
                let outcome = match (values > had, bytes > held) {
                    (false, _) => " has no new value to keep.".to_owned(),
                    (true, false) => format!(" must keep the row's value, and now holds {values}."),
                    (true, true) => {
                        format!(
                            " must keep {values} values now, and grows from {} to {}.",
                            units::bytes(held),
                            units::bytes(bytes)
                        )
                    }
                };
                say![lead, ". ", call, outcome]
            }
            (_, StateView::Fixed(value)) => {
                say![
                    lead,
                    ": ",
                    call,
                    format!(" is now {}, and the row is dropped. That needs no memory.", shorten(value, KEY_CHARS))
                ]
            }
            _ => say![lead, "."],
        }
    }

    fn group_began(&self, grouping: &Grouping, lane: u32, row: RowId) -> Sentence {
        let states = units::bytes(grouping.state_bytes);
        if grouping.method == KeyMethod::NoKey {
            return say![format!("Lane {lane} begins its one group, with {states} of states.")];
        }
        let rows = &self.replay.trace.rows;
        let twin = self.scene.groups.members.iter().zip(rows).find_map(|(member, other)| match member.spot {
            Spot::Table(its) if its != lane && other.key == rows[row as usize].key => Some(its),
            _ => None,
        });
        let cost = match grouping.state_bytes {
            0 => "a cell".to_owned(),
            _ => format!("a cell and {states} of states"),
        };
        let remark = twin.map(|twin| format!(" Lane {twin} has it too, but lanes share nothing.")).unwrap_or_default();
        say![self.group_key(row), format!(" is new to lane {lane}, so it begins a group: {cost}.{remark}")]
    }

    pub(super) fn merged(
        &self,
        part: Option<u32>,
        source: Source,
        count: u64,
        new_groups: u64,
        folds: &[Fold],
    ) -> Sentence {
        let what = match source {
            Source::Table { lane } => format!("lane {lane} brings {}", units::count_of(count, "group")),
            Source::SetAside { lane } => format!("lane {lane} brings {}", units::count_of(count, "set-aside row")),
            Source::File(file) => format!("file {file} gives back {} of its keys", units::count(count)),
        };
        let lead = part.map_or("Merging: ".to_owned(), |part| format!("Merging part {part}: "));
        let known = count - new_groups;
        let has_key = !self.replay.trace.join.left.key.is_empty();
        let which = match folds.iter().find(|fold| fold.row != fold.group) {
            Some(fold) if known == 1 && has_key => self.group_key(fold.group),
            _ if known == count => say![agree(count, "It", "Each")],
            _ => say![units::count(known)],
        };
        match known {
            0 => say![lead, what, agree(count, ", which is", ", all"), " new to the merge."],
            _ => say![
                lead,
                what,
                ". ",
                which,
                if known == count { " is" } else { agree(known, " is", " are") },
                " there already, so the states there are updated."
            ],
        }
    }

    pub(super) fn group_key(&self, row: RowId) -> Sentence {
        let key = &self.replay.trace.rows[row as usize].key;
        Tone::Side(Side::Right).of(match shorten(key, KEY_CHARS) {
            short if short.is_empty() => "''".to_owned(),
            short if key.contains(", ") => format!("({short})"),
            short => short,
        })
    }
}
