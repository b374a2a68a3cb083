//! The settings of one statement.

mod teaching;
mod value;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hashbrown::HashMap;
use joinscope_trace::Version;
pub use teaching::describe_teaching_setting;
pub(crate) use value::{AlgorithmList, DefaultStrictness, LayoutChoice, OverflowMode, Switch};
use value::{Names, Positive, SettingValue, Threads};

use crate::error::{ErrorCode, Result};
use crate::profile::Profile;

/// Every setting of both versions. The file has one a line, followed by a version if only that one has it.
static CLICKHOUSE_NAMES: LazyLock<HashMap<&str, Option<Version>>> = LazyLock::new(|| {
    let lines = include_str!("clickhouse_names.txt").lines();
    lines
        .map(|line| line.split_once(' ').map_or((line, None), |(name, only_in)| (name, only_in.parse().ok())))
        .collect()
});

/// `final` is a keyword of Rust, so its field is `r#final`.
const fn spelled(field: &str) -> &str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

macro_rules! settings {
    ($($subject:literal { $($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)* })*) => {
        #[derive(Clone, Debug)]
        pub(crate) struct Settings {
            pub profile: &'static Profile,
            /// Real settings that were set, and that change nothing here.
            not_modelled: Vec<String>,
            /// All that were set, with their values as written.
            pub changed: BTreeMap<String, String>,
            $($($(#[$doc])* pub $name: $type,)*)*
        }

        impl Settings {
            /// The modelled settings, by subject.
            pub(crate) const GROUPS: &[(&str, &[&str])] = &[$(($subject, &[$(spelled(stringify!($name))),*])),*];

            fn shared_defaults(profile: &'static Profile) -> Self {
                Self { profile, not_modelled: Vec::new(), changed: BTreeMap::new(), $($($name: $default,)*)* }
            }

            /// The modelled settings with their values, as `system.settings` prints them.
            pub fn listed(&self) -> Vec<(&'static str, String)> {
                vec![$($((spelled(stringify!($name)), self.$name.text()),)*)*]
            }

            fn assign(&mut self, name: &str, value: &str) -> Result<()> {
                match name {
                    $($(_ if name == spelled(stringify!($name)) => self.$name = SettingValue::parse(value)?,)*)*
                    _ if self.not_modelled.iter().any(|listed| listed == name) => {}
                    _ => self.not_modelled.push(name.to_owned()),
                }
                Ok(())
            }
        }
    };
}

// A setting that a version lacks keeps the value here, which must be the one that switches it off.
settings! {
    "Blocks" {
        max_block_size: Positive = Positive(65_409),
        max_joined_block_size_rows: u64 = 65_409,
        min_joined_block_size_rows: u64 = 0,
        min_joined_block_size_bytes: u64 = 0,
        preferred_block_size_bytes: u64 = 1_000_000,
        min_insert_block_size_rows: u64 = 1_048_449,
        min_insert_block_size_bytes: u64 = 268_402_944,
    }
    "Join semantics" {
        join_algorithm: AlgorithmList = AlgorithmList::default(),
        join_default_strictness: DefaultStrictness = DefaultStrictness::ALL,
        join_use_nulls: bool = false,
        joined_subquery_requires_alias: bool = true,
        join_any_take_last_row: bool = false,
        any_join_distinct_right_table_keys: bool = false,
        allow_experimental_join_condition: bool = false,
    }
    "Memory" {
        max_memory_usage: u64 = 0,
        max_bytes_in_join: u64 = 0,
        max_rows_in_join: u64 = 0,
        default_max_bytes_in_join: u64 = 1_000_000_000,
        join_overflow_mode: OverflowMode = OverflowMode::Throw,
        max_bytes_in_set: u64 = 0,
        max_rows_in_set: u64 = 0,
    }
    "Planner" {
        query_plan_filter_push_down: bool = true,
        query_plan_merge_filters: bool = false,
        query_plan_propagate_predicate_across_join: bool = false,
        query_plan_join_swap_table: Switch = Switch::Off,
        enable_join_runtime_filters: bool = false,
        query_plan_remove_unused_columns: bool = false,
        use_join_disjunctions_push_down: bool = false,
        query_plan_merge_filter_into_join_condition: bool = false,
        query_plan_convert_outer_join_to_inner_join: bool = true,
        query_plan_convert_any_join_to_semi_or_anti_join: bool = false,
        query_plan_remove_unused_joins: bool = false,
        query_plan_optimize_join_order_limit: u64 = 0,
        optimize_move_to_prewhere: bool = true,
        optimize_use_projections: bool = true,
        force_optimize_projection: bool = false,
        use_skip_indexes: bool = true,
        use_skip_indexes_if_final: bool = false,
        use_skip_indexes_if_final_exact_mode: bool = false,
        use_skip_indexes_for_disjunctions: bool = false,
        force_primary_key: bool = false,
        force_index_by_date: bool = false,
        force_data_skipping_indices: Names = Names(Vec::new()),
        max_rows_to_read: u64 = 0,
        read_overflow_mode: OverflowMode = OverflowMode::Throw,
        optimize_trivial_count_query: bool = true,
        join_runtime_filter_min_probe_rows: u64 = 1000,
        join_runtime_filter_exact_values_limit: u64 = 10_000,
    }
    "Aggregation" {
        group_by_two_level_threshold: u64 = 100_000,
        group_by_two_level_threshold_bytes: u64 = 50_000_000,
        max_bytes_before_external_group_by: u64 = 0,
        max_bytes_ratio_before_external_group_by: f64 = 0.0,
        enable_adaptive_aggregator: bool = false,
        adaptive_aggregator_disable_thaw: bool = false,
        adaptive_aggregator_freeze_threshold: u64 = 16_384,
        adaptive_aggregator_freeze_threshold_bytes: u64 = 4 << 20,
        enable_packed_string_keys_in_aggregation: bool = false,
    }
    "Hash tables" {
        enable_join_key_only_hash_tables: bool = false,
        enable_packed_string_keys_in_hash_join: bool = false,
        enable_join_fixed_hash_table_conversion: bool = false,
        hash_join_layout: LayoutChoice = LayoutChoice::Serial,
        parallel_hash_join_threshold: u64 = 100_000,
    }
    "Spilling" {
        max_bytes_before_external_join: u64 = 0,
        max_bytes_ratio_before_external_join: f64 = 0.0,
        legacy_join_size_limits_trigger_spilling: bool = false,
        grace_hash_join_initial_buckets: Positive = Positive(1),
        grace_hash_join_max_buckets: Positive = Positive(1024),
        temporary_files_buffer_size: Positive = Positive(1 << 20),
        enable_robin_hood_hash_under_memory_pressure: bool = false,
        partial_merge_join_rows_in_right_blocks: Positive = Positive(65_536),
        max_bytes_before_external_sort: u64 = 0,
        max_bytes_ratio_before_external_sort: f64 = 0.0,
    }
    "Other" {
        max_threads: Threads = Threads::DEFAULT,
        allow_suspicious_low_cardinality_types: bool = false,
        log_comment: String = String::new(),
        log_queries: bool = true,
        r#final: bool = false,
        allow_materialized_view_with_bad_select: bool = true,
        optimize_on_insert: bool = true,
        do_not_merge_across_partitions_select_final: bool = false,
        materialized_views_ignore_errors: bool = false,
        ignore_materialized_views_with_dropped_target_table: bool = false,
        max_partitions_per_insert_block: u64 = 100,
        create_table_empty_primary_key_by_default: bool = false,
        prefer_column_name_to_alias: bool = false,
        union_default_mode: String = String::new(),
        enable_positional_arguments: bool = true,
    }
    "Joinscope" {
        /// The memory of the modelled server, for thresholds that ClickHouse derives from it.
        joinscope_server_memory: Positive = Positive(64 << 30),
        /// Where `rand` and its kin start, so that a script gives the same rows on every run.
        joinscope_seed: u64 = 0,
        /// What `now()` returns, in seconds since 1970.
        joinscope_clock: u64 = 1_798_804_800,
        /// The most that tables and a query may hold together. It keeps a run inside wasm's 4 GiB.
        joinscope_capacity: u64 = 3 << 30,
        /// Cuts every source into blocks of this many rows, and keeps joins from gluing them together.
        joinscope_block_rows: u64 = 0,
        joinscope_initial_cells: Positive = Positive(256),
        joinscope_sub_tables: Positive = Positive(256),
        joinscope_arena_chunk_bytes: Positive = Positive(4096),
        joinscope_column_padding_bytes: u64 = 127,
        /// Replaces `temporary_files_buffer_size`, which 24.8 lacks.
        joinscope_file_buffer_bytes: u64 = 0,
    }
}

impl Settings {
    pub fn new(profile: &'static Profile) -> Self {
        let mut settings = Self::shared_defaults(profile);
        for (name, value) in profile.defaults {
            settings.assign(name, value).expect("a profile's defaults are valid");
        }
        settings
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if !Self::exists(self.profile, name) {
            let message = format!("ClickHouse {} has no setting {name}", self.profile.version);
            return Err(ErrorCode::UnknownSetting.because(message).suggesting(name, Self::names(self.profile)));
        }
        self.changed.insert(name.to_owned(), value.to_owned());
        self.assign(name, value).map_err(|mut error| {
            error.message = format!("{name} cannot be {value}: {}", error.message);
            error
        })
    }

    pub fn exists(profile: &Profile, name: &str) -> bool {
        match CLICKHOUSE_NAMES.get(name) {
            Some(only_in) => only_in.is_none_or(|version| version == profile.version),
            None => Self::modelled().any(|modelled| modelled == name),
        }
    }

    fn modelled() -> impl Iterator<Item = &'static str> {
        Self::GROUPS.iter().flat_map(|(_, names)| names.iter().copied())
    }

    fn names(profile: &Profile) -> impl Iterator<Item = &'static str> {
        CLICKHOUSE_NAMES.keys().copied().chain(Self::modelled()).filter(|name| Self::exists(profile, name))
    }

    pub fn notices(&self) -> Vec<String> {
        let listed = (!self.not_modelled.is_empty()).then(|| self.not_modelled.join(", "));
        listed.map(|names| format!("Accepted but not modelled: {names}.")).into_iter().collect()
    }

    /// The most rows in a block that a source makes.
    pub fn block_rows(&self) -> usize {
        let rows = if self.joinscope_block_rows > 0 { self.joinscope_block_rows } else { self.max_block_size.0 };
        rows.min(MAX_BLOCK_ROWS) as usize
    }

    /// The bytes that a `max_bytes_ratio_before_external_` setting comes to.
    pub fn share_of_memory(&self, ratio: f64) -> u64 {
        let query_limit = if self.max_memory_usage > 0 { self.max_memory_usage } else { u64::MAX };
        (self.joinscope_server_memory.0.min(query_limit) as f64 * ratio) as u64
    }

    /// `max_threads` as a power of two, so that a few bits of a hash can pick a lane.
    pub fn lanes(&self) -> usize {
        self.max_threads.0.min(256).next_power_of_two() as usize
    }

    pub fn file_buffer_bytes(&self) -> u64 {
        let bytes = match self.joinscope_file_buffer_bytes {
            0 => self.temporary_files_buffer_size.0,
            bytes => bytes,
        };
        bytes.min(MAX_FILE_BUFFER_BYTES)
    }
}

pub fn has_setting(version: Version, name: &str) -> bool {
    Settings::exists(Profile::of(version), name)
}

/// A block is computed in one go, so this bounds both the memory it takes unseen and the wait to cancel.
const MAX_BLOCK_ROWS: u64 = 1 << 22;

/// ClickHouse's own bound.
const MAX_FILE_BUFFER_BYTES: u64 = 1 << 30;
