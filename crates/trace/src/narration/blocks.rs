//! Sentences about phases and whole blocks.

use super::{Narrator, Sentence, Tone, agree, say};
use crate::{Origin, Phase, RowSet, Share, Side, units};

impl Narrator<'_> {
    pub(super) fn phase_began(&self, phase: Phase) -> Sentence {
        let join = &self.replay.trace.join;
        let (left, right) = (self.name(Side::Left), self.name(Side::Right));
        match phase {
            Phase::Build => {
                let key = Tone::Code.of(join.split_key(&join.right.key).0);
                let tables = match join.matching.or_branches {
                    ..=1 => say!["a hash table, by ", key, "."],
                    branches => say![
                        format!("{branches} hash tables, one for each branch of the OR. Only the first, by "),
                        key,
                        ", is drawn."
                    ],
                };
                say!["First the right side: the rows of ", right, " go into ", tables]
            }
            Phase::Probe if self.scene.counters.bucket_count > 1 => {
                say!["Now the left side: ", left, " rows of bucket 0 are joined at once, and the others wait on disk."]
            }
            Phase::Probe => {
                say![
                    "Now the left side: each ",
                    left,
                    " row looks up its ",
                    Tone::Code.of(join.split_key(&join.left.key).0),
                    " in the table."
                ]
            }
            Phase::Aggregate | Phase::MergeGroups => unreachable!("no join has them"),
            Phase::Sort(side) => self.sort_began(side),
            Phase::Merge => say![
                "Both sides are in key order, so two cursors walk them side by side, and the one on the lower key moves on."
            ],
            Phase::Unmatched => {
                say![
                    format!("A {} join also keeps the ", join.kind),
                    right,
                    " rows that nothing matched, so it now looks for them."
                ]
            }
            Phase::LoadBucket(bucket) => {
                say![
                    format!("Bucket {bucket} is next: its "),
                    right,
                    " rows come back from disk into a table of their own."
                ]
            }
            Phase::ProbeBucket(bucket) => {
                say![
                    format!("The table for bucket {bucket} is ready, so its "),
                    left,
                    " rows come back to look up their keys."
                ]
            }
        }
    }

    pub(super) fn block_read(&self, side: Side, rows: &RowSet) -> Sentence {
        say!["A block of ", self.counted(rows.count, side), " is read", self.with_keys(rows)]
    }

    pub(super) fn block_loaded(&self, side: Side, bucket: u32, rows: &RowSet) -> Sentence {
        say![
            "A block of ",
            self.counted(rows.count, side),
            format!(" comes back from bucket {bucket}"),
            self.with_keys(rows)
        ]
    }

    pub(super) fn block_split(&self, side: Side, origin: Origin, kept: &RowSet, spilled: &[Share]) -> Sentence {
        let counters = &self.scene.counters;
        let lead = match (origin, counters.phase) {
            (Origin::Table, _) => "A second hash gives each stored row a bucket: ",
            (_, Phase::LoadBucket(_) | Phase::ProbeBucket(_)) => {
                "In case the buckets have doubled since, the rows are checked: "
            }
            _ => "The second hash sorts the block's rows into buckets: ",
        };
        let leaving = RowSet {
            count: spilled.iter().map(|share| share.rows.count).sum(),
            ids: spilled.iter().flat_map(|share| &share.rows.ids).copied().collect(),
        };
        let destination = match spilled {
            // At the blocks zoom a share may stand for several buckets.
            _ if self.step.snapshot.is_some() => {
                format!("to disk, as {}", units::bytes(spilled.iter().map(|share| share.bytes).sum()))
            }
            [share] => format!("to bucket {} on disk", share.bucket),
            _ => "to the other buckets on disk".to_owned(),
        };
        let stays = format!(" {} in memory", agree(kept.count, "stays", "stay"));
        let goes = format!(" {} {destination}.", agree(leaving.count, "goes", "go"));
        let outcome = match (kept.count, leaving.count) {
            (_, 0) => say![format!("all belong to bucket {} and stay in memory.", counters.current_bucket)],
            (0, _) => say![self.some(&leaving, side), goes],
            _ => say![self.some(kept, side), stays, ", while ", self.some(&leaving, side), goes],
        };
        say![lead, outcome]
    }

    pub(super) fn block_inserted(&self, keys: u64, rows: u64) -> Sentence {
        let contents = format!("{} with {}", units::count_of(rows, "row"), units::count_of(keys, "key"));
        let size = units::bytes(self.step.join_bytes);
        say![format!("The block is in, so the join measures itself: it holds {contents} in {size}.")]
    }

    pub(super) fn block_probed(&self, rows: u64, output_rows: u64) -> Sentence {
        match rows {
            0 => say!["No row of this block stayed in memory, so there is nothing to look up."],
            _ => say!["The block is done: ", self.counted(rows, Side::Left), " gave ", output(output_rows), "."],
        }
    }

    pub(super) fn unmatched_emitted(&self, rows: u64) -> Sentence {
        match rows {
            0 => say!["Every ", self.name(Side::Right), " row was matched, so there is nothing to add."],
            _ => say![
                "Nothing matched ",
                self.counted(rows, Side::Right),
                ", which adds ",
                output(rows),
                " with no left side."
            ],
        }
    }

    pub(super) fn finished(&self) -> Sentence {
        say!["Done: ", self.totals()]
    }

    pub(super) fn totals(&self) -> Sentence {
        let counters = &self.scene.counters;
        let left = self.counted(counters.left_rows_read, Side::Left);
        let right = self.counted(counters.right_rows_read, Side::Right);
        let disk = match counters.spilled_bytes {
            0 => ", all in memory.".to_owned(),
            bytes => format!(", with {} written to disk on the way.", units::bytes(bytes)),
        };
        say![left, " and ", right, " gave ", output(counters.output_rows), disk]
    }

    pub(super) fn with_keys(&self, rows: &RowSet) -> Sentence {
        self.keys(&rows.ids).map_or(say!["."], |keys| say![", with ", keys, "."])
    }
}

pub(super) fn output(rows: u64) -> Sentence {
    Tone::Match.of(units::count_of(rows, "output row"))
}
