//! Sentences about the table's size, limits and buckets.

use super::{Narrator, Sentence, Tone, say};
use crate::{Addressing, Event, Limit, LimitEffect, LimitScope, Memory, Side, ViewFailure, units};

impl Narrator<'_> {
    pub(super) fn table_dropped(&self) -> Sentence {
        if self.scene.rebucketing {
            say!["The table is freed, but its rows are kept, to be shared out among the buckets."]
        } else {
            say!["The previous bucket is finished, so its table and rows are freed."]
        }
    }

    pub(super) fn resize_ended(&self) -> Sentence {
        let cells = units::count(self.scene.counters.current_table().map_or(0, |table| table.cells));
        say![format!("Every key finds its place among the {cells} new cells, and only then is the old array freed.")]
    }

    pub(super) fn failed(&self, error: &str, held: Memory) -> Sentence {
        let holders =
            held.holders().into_iter().map(|(owner, bytes)| say![units::bytes(bytes), " for ", owner.label()]);
        let account = match held.total() {
            0 => Sentence::default(),
            total => say![format!(", needing {}: ", units::bytes(total)), Sentence::list(holders.collect())],
        };
        let is_overfull = self.scene.counters.current_table().is_some_and(|table| table.keys > table.max_keys);
        let lead = match &self.replay.step(self.scene.step.saturating_sub(1)).event {
            _ if is_overfull => "The table cannot grow, so the query",
            Event::LimitReached { limit, .. } if limit.effect == LimitEffect::Spill && error == "LIMIT_EXCEEDED" => {
                let buckets = units::count_of(self.scene.counters.bucket_count.into(), "bucket");
                let cause = format!(
                    "Even with {buckets}, the most allowed, this one is over the limit, so the query fails with "
                );
                return say![cause, Tone::Limit.of(error), ". No split can part the rows of one key."];
            }
            _ => "The query",
        };
        say![lead, " fails with ", Tone::Limit.of(error), account, "."]
    }
}

pub(super) fn failed_in_view(error: &str, ViewFailure { view, blames_join, kept }: &ViewFailure) -> Sentence {
    let cause = if *blames_join { " rebuilds its right side for every insert, and" } else { "" };
    say!["The view ", Tone::Code.of(view), cause, " fails with ", Tone::Limit.of(error), format!(": {kept}.")]
}

pub(super) fn table_created(cells: u64, max_keys: u64, addressing: Addressing) -> Sentence {
    let (cells, max_keys) = (units::count(cells), units::count_of(max_keys, "key"));
    say![match addressing {
        Addressing::Hashed =>
            format!("An empty table of {cells} cells is allocated, to grow once it passes {max_keys}."),
        Addressing::Direct | Addressing::Offset =>
            format!("An array of {cells} cells is allocated, one per possible key, so nothing can collide."),
    }]
}

pub(super) fn converted_to_array(cells: u64, min_key: &str, max_key: &str) -> Sentence {
    let [min_key, max_key] = [min_key, max_key].map(|key| Tone::Side(Side::Right).of(key));
    say![
        "The keys run only from ",
        min_key,
        " to ",
        max_key,
        format!(
            ", so the table becomes a plain array of {} cells: no more hashing, and no collisions.",
            units::count(cells)
        )
    ]
}

pub(super) fn resize_began(keys: u64, cells: u64) -> Sentence {
    let (keys, cells) = (units::count(keys), units::count(cells));
    say![format!(
        "At {keys} keys the table is over half full, so it grows to {cells} cells: for now, both arrays are in memory."
    )]
}

pub(super) fn limit_reached(limit: &Limit, size: u64) -> Sentence {
    let consequence = match limit.effect {
        LimitEffect::Spill => "it must spill to disk.",
        LimitEffect::Fail => "the query must fail.",
        LimitEffect::Truncate => "the rest of the right side is ignored.",
    };
    say![limit_hit(say!["the join"], limit, size), ", so ", consequence]
}

/// The first half of a sentence.
pub(super) fn limit_hit(holder: Sentence, limit: &Limit, size: u64) -> Sentence {
    let amount = |size| match limit.scope {
        LimitScope::JoinKeys => units::count_of(size, "key"),
        LimitScope::JoinBytes | LimitScope::SortBytes | LimitScope::QueryBytes => units::bytes(size),
    };
    let source = match limit.trips_at {
        trips_at if trips_at == limit.value => "",
        _ => "half of ",
    };
    say![
        format!("At {} ", amount(size)),
        holder,
        " has hit its ",
        Tone::Limit.of(format!("limit of {}", amount(limit.trips_at))),
        format!(" ({source}"),
        Tone::Code.of(&limit.setting),
        ")",
    ]
}

pub(super) fn buckets_created(buckets: u32, switched: bool) -> Sentence {
    let count = units::count_of(buckets.into(), "bucket");
    say![match (switched, buckets) {
        (true, _) =>
            format!("The hash join turns into a grace hash join with {count}, and will add its stored blocks again."),
        (false, 1) =>
            "A grace hash join starts with one bucket, so nothing goes to disk unless memory runs short.".into(),
        (false, _) => format!("The join starts with {count}: bucket 0 lives in memory, and the others on disk."),
    }]
}

pub(super) fn buckets_doubled(buckets: u32) -> Sentence {
    let (before, after) = (units::count((buckets / 2).into()), units::count(buckets.into()));
    let consequence = match buckets {
        ..=2 => "and only one of them has to be in memory at a time",
        _ => "but rows that are already on disk stay where they are until they are read back",
    };
    say![format!("The buckets double from {before} to {after}, {consequence}.")]
}
