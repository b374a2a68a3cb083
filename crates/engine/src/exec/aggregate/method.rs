//! Which table ClickHouse picks for a key's types, and what a group takes in it.

use joinscope_trace::groups::KeyMethod;

use crate::block::ColumnId;
use crate::column::Column;
use crate::expr::Expr;
use crate::plan::Aggregation;
use crate::profile::Profile;
use crate::settings::Settings;
use crate::types::DataType;

const POINTER_BYTES: u64 = 8;
/// A pointer to the key's bytes, their length and their hash.
const STRING_REF_BYTES: u64 = 24;
const MAX_PACKED_BYTES: u64 = 32;

#[derive(Clone, Copy)]
pub(super) struct Method {
    pub kind: KeyMethod,
    pub cell_bytes: u64,
    /// One group's states, in the arena.
    pub state_bytes: u64,
    /// For an array, one for each possible key.
    pub fixed_cells: Option<u64>,
    /// A string key up to this length needs no room in the arena.
    inline_bytes: usize,
    /// Whether the table grows twofold from the start, and not fourfold.
    pub doubles: bool,
}

impl Method {
    pub fn of_groups(plan: &Aggregation, settings: &Settings) -> Self {
        let state_bytes: u64 = match &plan.aggregates[..] {
            [(_, only)] if only.counts_every_row() && settings.profile.keeps_count_in_cell && !plan.keys.is_empty() => {
                0
            }
            all => all.iter().map(|(_, each)| each.state_bytes(settings.profile)).sum(),
        };
        let (types, of_keys) = (key_types(&plan.keys), Self::of_keys(&plan.keys));
        let (key_bytes, inline_bytes, doubles) = match types[..] {
            [DataType::String] if settings.enable_packed_string_keys_in_aggregation => (16, 11, false),
            // Strings go to tables by length, with cells of 16 to 32 bytes.
            [DataType::String] => (STRING_REF_BYTES, 24, true),
            _ => (of_keys.cell_bytes, 0, false),
        };
        let cell_bytes = key_bytes.next_multiple_of(POINTER_BYTES) + POINTER_BYTES;
        Self { cell_bytes, state_bytes: state_bytes.next_multiple_of(8), inline_bytes, doubles, ..of_keys }
    }

    /// For a set, whose cells hold only the key.
    pub fn of_keys(keys: &[(ColumnId, Expr)]) -> Self {
        let types = key_types(keys);
        let width: Option<u64> = types.iter().map(|each| each.fixed_width().map(|width| width as u64)).sum();
        let has_nulls = types.iter().any(|each| each.is_nullable());
        let (kind, cell_bytes, fixed_cells) = match (&types[..], width) {
            _ if keys.is_empty() => (KeyMethod::NoKey, 0, Some(0)),
            ([only], _) if only.is_text() => (KeyMethod::Text, STRING_REF_BYTES, None),
            (_, Some(width @ ..=2)) if types.len() <= 1 || !has_nulls => (KeyMethod::Array, 0, Some(1 << (8 * width))),
            ([_, _, ..], Some(width @ ..=28)) if has_nulls => {
                (KeyMethod::Packed, (width + 2).next_multiple_of(16), None)
            }
            (_, Some(width @ ..=MAX_PACKED_BYTES)) => (KeyMethod::Packed, width.next_power_of_two().max(4), None),
            _ => (KeyMethod::Serialized, STRING_REF_BYTES, None),
        };
        Self { kind, cell_bytes, state_bytes: 0, fixed_cells, inline_bytes: 0, doubles: false }
    }

    /// What these new keys take in the arena.
    pub fn key_bytes(&self, keys: &[Column], profile: &Profile) -> u64 {
        let bytes: u64 = match (self.kind, keys.iter().find(|key| key.data_type.is_text())) {
            (KeyMethod::Text, Some(key)) => {
                key.strings().offsets().lengths().filter(|&length| length > self.inline_bytes).sum::<usize>() as u64
            }
            (KeyMethod::Serialized, _) => keys.iter().map(|key| plain_bytes(key, profile)).sum(),
            _ => 0,
        };
        // The states that follow a key are aligned, which wastes half a word on average.
        bytes + if bytes > 0 && self.state_bytes > 0 { 4 * keys[0].len() as u64 } else { 0 }
    }
}

/// A constant is no part of the key.
fn key_types(keys: &[(ColumnId, Expr)]) -> Vec<&DataType> {
    keys.iter().filter(|(_, key)| key.as_constant().is_none()).map(|(_, key)| &key.data_type).collect()
}

/// With each LowCardinality value written out.
pub(super) fn plain_bytes(column: &Column, profile: &Profile) -> u64 {
    column.retyped(column.data_type.without_low_cardinality()).data_bytes(profile)
}
