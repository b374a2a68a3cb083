//! One plain sentence for each step, with the run's own keys and table names.

mod blocks;
mod direct;
mod folds;
mod groups;
mod lanes;
mod memory;
mod merge;
mod nested_loop;
mod outcomes;
mod rows;
mod sentence;
mod set;
mod sorting;

use sentence::say;
pub use sentence::{Fragment, Sentence, Tone};

use crate::{Algorithm, Event, Input, Replay, RowId, RowSet, Scene, Side, Step, Trace, units};

/// More keys than this are counted instead of named.
const NAMED_KEYS: usize = 6;
/// Longer keys are cut short, so that a sentence stays on two lines.
const KEY_CHARS: usize = 20;

impl Trace {
    pub fn input(&self, side: Side) -> &Input {
        match side {
            Side::Left => &self.join.left,
            Side::Right => &self.join.right,
        }
    }
}

/// Says what happened in the step that led to `scene`.
pub fn narrate(replay: &Replay, scene: &Scene) -> Sentence {
    let step = replay.step(scene.step);
    if let Event::Failed { error, in_view: Some(failure), .. } = &step.event {
        return memory::failed_in_view(error, failure);
    }
    let narrator = Narrator { replay, scene, step };
    let variants = [
        Narrator::groups_variant,
        Narrator::merge_variant,
        Narrator::nested_loop_variant,
        Narrator::lanes_variant,
        Narrator::direct_variant,
        Narrator::set_variant,
    ];
    if let Some(sentence) = variants.iter().find_map(|variant| variant(&narrator)) {
        return sentence;
    }
    match step.event {
        Event::PhaseBegan(phase) => narrator.phase_began(phase),
        Event::BlockRead { side, ref rows } => narrator.block_read(side, rows),
        Event::BlockLoaded { side, bucket, ref rows, .. } => narrator.block_loaded(side, bucket, rows),
        Event::BlockSplit { side, origin, ref kept, ref spilled } => narrator.block_split(side, origin, kept, spilled),
        Event::BlockInserted { keys, rows } => narrator.block_inserted(keys, rows),
        Event::BlockProbed { rows, output_rows } => narrator.block_probed(rows, output_rows),
        Event::UnmatchedEmitted { output_rows } => narrator.unmatched_emitted(output_rows),
        Event::TableCreated { cells, max_keys, addressing } => memory::table_created(cells, max_keys, addressing),
        Event::TableDropped => narrator.table_dropped(),
        Event::ResizeBegan { keys, cells, .. } => memory::resize_began(keys, cells),
        Event::ResizeEnded { .. } => narrator.resize_ended(),
        Event::LimitReached { ref limit, size } => memory::limit_reached(limit, size),
        Event::BucketsCreated { buckets, switched } => memory::buckets_created(buckets, switched),
        Event::BucketsDoubled { buckets } => memory::buckets_doubled(buckets),
        Event::ConvertedToArray { cells, ref min_key, ref max_key, .. } => {
            memory::converted_to_array(cells, min_key, max_key)
        }
        Event::Resident { bytes, keys, addressing, .. } => narrator.resident(bytes, keys, addressing),
        Event::BlockStored { rows } => narrator.block_stored(rows),
        Event::PairsTested { pairs, output_rows } => narrator.pairs_tested(pairs, output_rows),
        Event::Lanes(ref event) => narrator.lanes(event),
        Event::Row(row, event) => narrator.row(row, event),
        Event::Merge(ref event) => narrator.merge(event),
        Event::Groups { .. } => unreachable!("only a GROUP BY's trace has them"),
        Event::Finished => narrator.finished(),
        Event::Failed { ref error, held, .. } => narrator.failed(error, held),
    }
}

/// Cuts the middle out of `text` if it has more than `max_chars` characters. Keys often differ only at their ends.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let chars: Vec<char> = text.chars().collect();
    if chars.len() <= max_chars {
        return text.to_owned();
    }
    let head = max_chars / 3;
    let tail = max_chars.saturating_sub(head + 1);
    chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

struct Narrator<'a> {
    replay: &'a Replay,
    scene: &'a Scene,
    step: &'a Step,
}

impl Narrator<'_> {
    fn name(&self, side: Side) -> Sentence {
        Tone::Side(side).of(shorten(&self.replay.trace.input(side).name, KEY_CHARS))
    }

    fn key(&self, row: RowId) -> Sentence {
        self.value(row, &self.replay.trace.rows[row as usize].key)
    }

    /// The part of its key that a table files the row under.
    fn hashed_key(&self, row: RowId) -> Sentence {
        let trace = &self.replay.trace;
        self.value(row, trace.join.split_key(&trace.rows[row as usize].key).0)
    }

    /// Some of a row's text, in its side's colour.
    fn value(&self, row: RowId, text: &str) -> Sentence {
        let side = self.replay.trace.rows[row as usize].side;
        Tone::Side(side).of(if text.is_empty() { "''".to_owned() } else { shorten(text, KEY_CHARS) })
    }

    /// `parent 7`.
    fn keyed(&self, row: RowId) -> Sentence {
        say![self.name(self.replay.trace.rows[row as usize].side), " ", self.key(row)]
    }

    fn algorithm(&self) -> Algorithm {
        self.scene.algorithm(&self.replay.trace)
    }

    /// `3 parent rows`.
    fn counted(&self, count: u64, side: Side) -> Sentence {
        say![units::count(count), " ", self.name(side), agree(count, " row", " rows")]
    }

    /// `keys 1, 2 and 3`, if they are known and short enough to read.
    fn keys(&self, rows: &[RowId]) -> Option<Sentence> {
        let keys = (1..=NAMED_KEYS).contains(&rows.len()).then(|| rows.iter().map(|&row| self.key(row)).collect())?;
        let list = Sentence::list(keys);
        (list.to_string().chars().count() <= 2 * KEY_CHARS)
            .then(|| say![agree(rows.len() as u64, "key ", "keys "), list])
    }

    /// The rows by key if possible, else by number.
    fn some(&self, rows: &RowSet, side: Side) -> Sentence {
        self.keys(&rows.ids).unwrap_or_else(|| self.counted(rows.count, side))
    }
}

fn agree(count: u64, singular: &'static str, plural: &'static str) -> &'static str {
    if count == 1 { singular } else { plural }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortens_by_characters_and_keeps_both_ends() {
        assert_eq!(
            ["1234567", "1677721725829120000", "äöüäöüäö"].map(|key| shorten(key, 7)),
            ["1234567", "16…0000", "äö…öüäö"]
        );
    }
}
