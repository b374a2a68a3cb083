//! Says what a teaching setting changes, as a figure must tell its reader.

use joinscope_trace::{Version, units};

use super::Settings;
use super::value::SettingValue;
use crate::profile::Profile;

/// A short phrase for `name = value`, or `None` if this version has no such setting.
pub fn describe_teaching_setting(version: Version, name: &str, value: &str) -> Option<String> {
    let real = Settings::new(Profile::of(version));
    let number = u64::parse(value).unwrap_or_default();
    let bytes = |what: &str, real: u64| format!("{what} {}, not {}", units::bytes(number), units::bytes(real));
    let off = bool::parse(value) == Ok(false);
    Settings::exists(real.profile, name).then(|| match name {
        "joinscope_initial_cells" => {
            format!("the table starts at {number} cells, not {}", real.joinscope_initial_cells.0)
        }
        "joinscope_sub_tables" => format!("a two-level table has {number} parts, not {}", real.joinscope_sub_tables.0),
        "joinscope_block_rows" => format!("blocks hold {number} rows, not {}", units::count(real.max_block_size.0)),
        "joinscope_arena_chunk_bytes" => bytes("an arena's first chunk is", real.joinscope_arena_chunk_bytes.0),
        "joinscope_column_padding_bytes" => bytes("columns are padded by", real.joinscope_column_padding_bytes),
        "joinscope_file_buffer_bytes" => bytes("file buffers are", real.file_buffer_bytes()),
        "group_by_two_level_threshold" => {
            format!("a table turns two-level at {number} keys, not {}", units::count(real.group_by_two_level_threshold))
        }
        "group_by_two_level_threshold_bytes" => {
            bytes("a table also turns two-level at", real.group_by_two_level_threshold_bytes)
        }
        "enable_adaptive_aggregator" if off => "tables do not freeze, unless the query says so".to_owned(),
        "adaptive_aggregator_freeze_threshold" => {
            format!("a table freezes at {number} keys, not {}", units::count(real.adaptive_aggregator_freeze_threshold))
        }
        "query_plan_join_swap_table" if off => "the planner may not swap the sides".to_owned(),
        "enable_join_runtime_filters" if off => "the runtime filter is off".to_owned(),
        "enable_join_fixed_hash_table_conversion" if off => "the array shortcut for small keys is off".to_owned(),
        _ => format!("{name} = {value}"),
    })
}
