//! Sentences about a GROUP BY as a whole, its tables and its files.

use super::{KEY_CHARS, Narrator, Sentence, Tone, agree, say, shorten};
use crate::groups::{GroupEvent, Grouping, KeyMethod, LaneFigures, NearbyJoin, TableMode, Threshold};
use crate::{Event, Phase, Side, units};

impl Narrator<'_> {
    pub(super) fn groups_variant(&self) -> Option<Sentence> {
        let grouping = self.replay.trace.grouping.as_ref()?;
        Some(match &self.step.event {
            Event::PhaseBegan(Phase::Aggregate) => self.grouping_began(grouping),
            Event::PhaseBegan(_) => self.merge_of_groups_began(grouping),
            Event::Groups { event, .. } => self.group_event(grouping, event),
            Event::Finished => self.grouping_finished(grouping),
            _ => return None,
        })
    }

    fn grouping_began(&self, grouping: &Grouping) -> Sentence {
        let what = match grouping.method {
            KeyMethod::NoKey => say!["With no key, all ", self.name(Side::Left), " rows make one group"],
            _ => {
                let key = Tone::Code.of(shorten(&self.replay.trace.join.left.key, 2 * KEY_CHARS));
                say![
                    "Rows of ",
                    self.name(Side::Left),
                    " are grouped by ",
                    key,
                    ": only one entry for each key is kept"
                ]
            }
        };
        match (grouping.lanes, grouping.threads) {
            (1, 1) => say![what, ". One thread does it all."],
            (1, _) => say![what, ". They come in one stream, so one thread does it all."],
            (lanes, _) => say![what, format!(". {lanes} threads take blocks in turn, each in a lane of its own.")],
        }
    }

    fn group_event(&self, grouping: &Grouping, event: &GroupEvent) -> Sentence {
        let lane = format!("Lane {}", event.lane().unwrap_or(0));
        let figures = event.lane().and_then(|lane| self.scene.counters.groups.lanes.get(lane as usize));
        match *event {
            GroupEvent::BlockTaken { ref rows, .. } => {
                say![lane, " takes the next block: ", self.counted(rows.count, Side::Left), "."]
            }
            GroupEvent::Folded { lane, ref fold } => self.folded(grouping, lane, fold),
            GroupEvent::SetAside { row, .. } => {
                say![lane, "'s frozen table lacks ", self.group_key(row), ", so the row is set aside until the merge."]
            }
            GroupEvent::BlockAdded { rows, new_groups, set_aside, .. } => {
                say![lane, block_added(grouping, figures, rows, new_groups, set_aside)]
            }
            GroupEvent::Grew { .. } => {
                let cells = figures.map(|lane| format!(" to {} cells", units::count(lane.cells))).unwrap_or_default();
                say![
                    lane,
                    format!("'s table is over half full, so it grows{cells}. For now, the old cells are held too.")
                ]
            }
            GroupEvent::TurnedTwoLevel { at, .. } => say![
                reached(&lane, at),
                format!(" turns two-level: {} parts by hash, each of which can be merged on its own.", grouping.parts)
            ],
            GroupEvent::Froze { at, .. } => say![
                reached(&lane, at),
                " freezes: it goes on updating its keys, but rows with other keys will be set aside."
            ],
            GroupEvent::Thawed { .. } => {
                say![lane, " keeps setting aside the same keys, which a table holds more cheaply, so its table thaws."]
            }
            GroupEvent::OverLimit { bytes, limit_bytes, may_write, .. } => say![
                format!("At {} the query is over its ", units::bytes(bytes)),
                Tone::Limit.of(format!("limit of {}", units::bytes(limit_bytes))),
                over_limit(grouping, &lane.to_lowercase(), may_write)
            ],
            GroupEvent::Written { are_groups, ref rows, bytes, is_last, .. } => {
                let what = units::count_of(rows.count, if are_groups { "unfinished group" } else { "set-aside row" });
                let written = format!("{what} to disk as {}", units::bytes(bytes));
                say![match (is_last, are_groups) {
                    (true, _) =>
                        format!("Once anything is on disk, all must be: {} writes {written}.", lane.to_lowercase()),
                    (false, true) => format!("{lane} writes {written}, and starts afresh with an empty table."),
                    (false, false) => format!("{lane} writes {written}, and frees them."),
                }]
            }
            GroupEvent::Merged { part, source, count, new_groups, ref folds } => {
                self.merged(part, source, count, new_groups, folds)
            }
            GroupEvent::Emitted { part, inputs, read_bytes, ref groups } => {
                let finished = Tone::Match.of(units::count_of(groups.count, "finished group"));
                let leave = agree(groups.count, " leaves", " leave");
                let Some(part) = part else {
                    return say![finished, leave, ", with each state turned into its result."];
                };
                let origin = match (read_bytes, inputs > groups.count) {
                    (0, false) => String::new(),
                    (0, true) => format!(", merged from {}", units::count(inputs)),
                    _ => format!(", merged from {} with {} read back", units::count(inputs), units::bytes(read_bytes)),
                };
                say![format!("Part {part} is done: "), finished, leave, origin, ", and the part is freed."]
            }
        }
    }

    fn merge_of_groups_began(&self, grouping: &Grouping) -> Sentence {
        let counters = &self.scene.counters.groups;
        let is_by_part =
            counters.lanes.iter().any(|lane| lane.mode != TableMode::SingleLevel || lane.rows_set_aside > 0);
        say![match (counters.files, counters.lanes.len()) {
            (1.., _) => format!(
                "All rows are read. Each file gives back one of its {} parts at a time, so little is in memory at once.",
                grouping.parts
            ),
            _ if is_by_part => format!(
                "All rows are read. A key is in the same one of {} parts in every lane, so the merge goes part by part.",
                grouping.parts
            ),
            (_, ..=1) => "All rows are read. Only one lane had any, so there is nothing to merge.".to_owned(),
            _ => "All rows are read. Several lanes may hold the same key, so their tables are merged into the first."
                .to_owned(),
        }]
    }

    fn grouping_finished(&self, grouping: &Grouping) -> Sentence {
        let counters = &self.scene.counters;
        let groups = Tone::Match.of(units::count_of(counters.output_rows, "group"));
        let ending = match (grouping.nearby_join, counters.spilled_bytes) {
            (Some(NearbyJoin::After { rows }), _) => format!(
                ". The join that follows gets {}, where joining first would have given it {}.",
                units::count_of(rows, "row"),
                units::count(counters.left_rows_read)
            ),
            (Some(NearbyJoin::Before), _) => ", but only after a join had made every one of those rows.".to_owned(),
            (None, 0) => ", all in memory.".to_owned(),
            (None, bytes) => format!(", with {} written to disk on the way.", units::bytes(bytes)),
        };
        say!["Done: ", self.counted(counters.left_rows_read, Side::Left), " became ", groups, ending]
    }
}

fn reached(lane: &str, at: Threshold) -> String {
    match at {
        Threshold::Keys(keys) => format!("At {}, {}'s table", units::count_of(keys, "key"), lane.to_lowercase()),
        Threshold::Bytes(bytes) => format!("With {} in use, {}'s table", units::bytes(bytes), lane.to_lowercase()),
    }
}

fn over_limit(grouping: &Grouping, lane: &str, may_write: bool) -> String {
    match grouping.method {
        _ if may_write => format!(", so {lane} must spill to disk."),
        KeyMethod::NoKey => ", but a single group cannot be spilled.".to_owned(),
        KeyMethod::Array => ", but a key of one or two bytes indexes an array, which is never spilled.".to_owned(),
        _ => format!(", but {lane}'s table is not yet large enough for ClickHouse to spill it."),
    }
}

fn block_added(grouping: &Grouping, lane: Option<&LaneFigures>, rows: u64, new_groups: u64, set_aside: u64) -> String {
    let rows = units::count_of(rows, "row");
    let growing = lane.and_then(|lane| grouping.states.iter().zip(&lane.grown_bytes).max_by_key(|(_, bytes)| **bytes));
    let grown = growing.filter(|(_, bytes)| **bytes > 0).map(|(state, &bytes)| {
        format!(" Its {} states have grown by {} so far.", shorten(&state.call, 2 * KEY_CHARS), units::bytes(bytes))
    });
    match (new_groups, set_aside, grown) {
        (_, 1.., _) => {
            format!(" looks up {rows}, and sets aside the {} whose keys its table lacks.", units::count(set_aside))
        }
        (0, _, None) => format!(" adds {rows} and finds no new key, so they only update states, and need no memory."),
        (0, _, Some(grown)) => format!(" adds {rows} and finds no new key.{grown}"),
        (_, _, grown) => {
            format!(
                " adds {rows}, which bring {}.{}",
                units::count_of(new_groups, "new key"),
                grown.unwrap_or_default()
            )
        }
    }
}
