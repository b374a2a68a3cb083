//! How two ClickHouse versions differ, as data. No operator asks which version it is running as.

use joinscope_kernels::table::ListNodes;
use joinscope_trace::Version;

use crate::error::ErrorCode;
use crate::wrong_answer::WrongAnswer;

#[derive(Debug)]
pub(crate) struct Profile {
    pub version: Version,
    /// Settings whose default is not that of [`Settings::default`](crate::settings::Settings).
    pub defaults: &'static [(&'static str, &'static str)],
    /// The zero byte after each string.
    pub string_terminator_bytes: u64,

    /// A cell's part for a key with a list of rows: the first row and a pointer, or one tagged word.
    pub list_head_bytes: u64,
    /// A cell's part for a key with one row, and the alignment it needs.
    pub row_ref_bytes: u64,
    pub row_ref_align: u64,
    pub list_nodes: ListNodes,
    /// Whether several narrow key columns pack into 4 or 8 bytes, and not always into 16.
    pub packs_keys_into_words: bool,
    /// Whether a stored block keeps its null maps, and that of a RIGHT or FULL join's keys, even if nothing is NULL.
    pub always_counts_null_map: bool,

    /// Whether a GROUP BY whose only aggregate is `count()` keeps it in the cell, in place of the pointer to states.
    pub keeps_count_in_cell: bool,
    pub uniq_state_bytes: u64,

    pub spill_trigger: SpillTrigger,
    /// After a doubling, the new table reserves for the earlier key count over this.
    pub reserve_divisor_after_doubling: usize,
    /// Whether each piece of a split block is allocated at a guess of 1.1 times its fair share.
    pub guesses_piece_sizes: bool,
    /// The further buffers, in units of `temporary_files_buffer_size`, of a file that has filled its first.
    pub buffers_per_flushed_file: u64,

    /// Whether a condition in ON about one side filters that side before the join, where the kind allows.
    pub pushes_down_on_conditions: bool,
    /// Whether joins are rewritten before they get an algorithm. Otherwise only a few algorithms can change their kind,
    /// and a FULL join only to INNER.
    pub rewrites_joins_first: bool,
    /// Whether a filter on the keys of a LIMIT BY passes it.
    pub filters_pass_limit_by: bool,
    pub has_prewhere_in_memory: bool,
    /// Whether a key can use more forms of condition, such as `IS NULL`, and an equality on a column that it hashes.
    pub has_wide_index_analysis: bool,
    /// Whether `force_optimize_projection` takes a projection that saves nothing.
    pub forces_any_projection: bool,
    /// The share of a block's rows that PREWHERE must make needless before any go unread.
    pub min_share_to_skip: f64,
    pub has_correlated_subqueries: bool,
    pub has_lag_and_lead: bool,
    /// Whether an AggregatingMergeTree refuses a column that is neither in a key nor an aggregate.
    pub checks_dimensions: bool,
    /// Whether `joined_subquery_requires_alias` is enforced.
    pub requires_alias_in_join: bool,
    /// Whether a list after IN may hold more than constants.
    pub takes_varying_in_lists: bool,
    pub has_explain_analyze: bool,
    /// Whether `parallel_hash` is only another name for `hash`, whose layout the planner picks.
    pub plans_hash_layout: bool,
    /// Whether ON may compare the two sides by more than equality.
    pub takes_any_join_condition: bool,
    /// Whether `direct` can look rows up in a MergeTree table, and take a Nullable key.
    pub has_general_direct_join: bool,
    /// Whether `full_sorting_merge` hands a SEMI or ANTI join on to the next algorithm in the list, and does not fail.
    pub merge_join_declines: bool,
    /// Whether `full_sorting_merge` can read a dictionary.
    pub merge_join_reads_dictionaries: bool,
    /// Whether `full_sorting_merge` can run a USING under `join_use_nulls`.
    pub merge_join_takes_nullable_using: bool,
    /// Whether a UInt64 key can meet a signed one, by leaving out the values that only it can hold.
    pub narrows_unsigned_keys: bool,
    /// Whether IS NOT DISTINCT FROM is a function like any other, and not only a way to write a key.
    pub has_null_safe_function: bool,
    /// The error for an ASOF hash join with no equality.
    pub asof_without_equality: ErrorCode,
    pub wrong_answers: &'static [WrongAnswer],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpillTrigger {
    /// `grace_hash` spills at `max_bytes_in_join` or `max_rows_in_join`, where `hash` fails.
    SizeLimits,
    /// Every hash join spills at half of `max_bytes_before_external_join`, and fails at the size limits.
    Threshold,
}

const V24_8: Profile = Profile {
    version: Version::V24_8,
    defaults: &[("join_algorithm", "default")],
    string_terminator_bytes: 1,
    list_head_bytes: 24,
    row_ref_bytes: 16,
    row_ref_align: 8,
    list_nodes: ListNodes::AfterFirstRow,
    packs_keys_into_words: false,
    always_counts_null_map: true,
    keeps_count_in_cell: false,
    uniq_state_bytes: 80,
    spill_trigger: SpillTrigger::SizeLimits,
    reserve_divisor_after_doubling: 1,
    guesses_piece_sizes: true,
    buffers_per_flushed_file: 1,
    pushes_down_on_conditions: false,
    rewrites_joins_first: false,
    filters_pass_limit_by: false,
    has_prewhere_in_memory: false,
    has_wide_index_analysis: false,
    forces_any_projection: false,
    min_share_to_skip: 0.5,
    has_correlated_subqueries: false,
    has_lag_and_lead: false,
    checks_dimensions: false,
    requires_alias_in_join: true,
    takes_varying_in_lists: false,
    has_explain_analyze: false,
    plans_hash_layout: false,
    takes_any_join_condition: false,
    has_general_direct_join: false,
    merge_join_declines: false,
    merge_join_reads_dictionaries: true,
    merge_join_takes_nullable_using: false,
    narrows_unsigned_keys: false,
    has_null_safe_function: false,
    asof_without_equality: ErrorCode::SyntaxError,
    wrong_answers: &[
        WrongAnswer::AnyInnerPartialMerge,
        WrongAnswer::AntiJoinKey,
        WrongAnswer::AsofEnumFiller,
        WrongAnswer::SignedZeroKeys,
        WrongAnswer::OuterUsingKey,
        WrongAnswer::RightJoinWithOr,
        WrongAnswer::ResidualIgnored,
        WrongAnswer::BoolKey,
        WrongAnswer::GraceOutputLimit,
        WrongAnswer::LowCardinalityNullsInMerge,
        WrongAnswer::LowCardinalityDefaultKey,
        WrongAnswer::FilterOnDate32Filler,
        WrongAnswer::NotInEmptySet,
        WrongAnswer::LowCardinalityNulls,
        WrongAnswer::LossyIn,
        WrongAnswer::NullTestOfFiller,
        WrongAnswer::NullableKeyOfGetOrNull,
        WrongAnswer::FinalSpreads,
    ],
};

const V26_12: Profile = Profile {
    version: Version::V26_12,
    defaults: &[
        ("join_algorithm", "direct,hash,inequality"),
        ("max_bytes_ratio_before_external_join", "0.5"),
        ("min_joined_block_size_rows", "65409"),
        ("min_joined_block_size_bytes", "524288"),
        ("enable_join_key_only_hash_tables", "1"),
        ("enable_packed_string_keys_in_hash_join", "1"),
        ("enable_robin_hood_hash_under_memory_pressure", "1"),
        ("hash_join_layout", "auto"),
        ("max_bytes_ratio_before_external_sort", "0.5"),
        ("max_bytes_ratio_before_external_group_by", "0.5"),
        ("enable_adaptive_aggregator", "1"),
        ("enable_packed_string_keys_in_aggregation", "1"),
        ("query_plan_join_swap_table", "auto"),
        ("enable_join_runtime_filters", "1"),
        ("query_plan_merge_filters", "1"),
        ("query_plan_propagate_predicate_across_join", "1"),
        ("create_table_empty_primary_key_by_default", "1"),
        ("query_plan_optimize_join_order_limit", "10"),
        ("query_plan_remove_unused_columns", "1"),
        ("use_join_disjunctions_push_down", "1"),
        ("query_plan_merge_filter_into_join_condition", "1"),
        ("query_plan_convert_any_join_to_semi_or_anti_join", "1"),
        ("query_plan_remove_unused_joins", "1"),
        ("allow_materialized_view_with_bad_select", "0"),
        ("use_skip_indexes_if_final", "1"),
        ("use_skip_indexes_if_final_exact_mode", "1"),
        ("use_skip_indexes_for_disjunctions", "1"),
        ("enable_join_fixed_hash_table_conversion", "1"),
    ],
    string_terminator_bytes: 0,
    list_head_bytes: 8,
    row_ref_bytes: 8,
    row_ref_align: 4,
    list_nodes: ListNodes::AllRows,
    packs_keys_into_words: true,
    always_counts_null_map: false,
    keeps_count_in_cell: true,
    uniq_state_bytes: 96,
    spill_trigger: SpillTrigger::Threshold,
    reserve_divisor_after_doubling: 2,
    guesses_piece_sizes: false,
    buffers_per_flushed_file: 2,
    pushes_down_on_conditions: true,
    rewrites_joins_first: true,
    filters_pass_limit_by: true,
    has_prewhere_in_memory: true,
    has_wide_index_analysis: true,
    forces_any_projection: true,
    min_share_to_skip: 0.0,
    has_correlated_subqueries: true,
    has_lag_and_lead: true,
    checks_dimensions: true,
    requires_alias_in_join: false,
    takes_varying_in_lists: true,
    has_explain_analyze: true,
    plans_hash_layout: true,
    takes_any_join_condition: true,
    has_general_direct_join: true,
    merge_join_declines: true,
    merge_join_reads_dictionaries: false,
    merge_join_takes_nullable_using: true,
    narrows_unsigned_keys: true,
    has_null_safe_function: true,
    asof_without_equality: ErrorCode::NotImplemented,
    wrong_answers: &[],
};

impl Profile {
    pub fn of(version: Version) -> &'static Self {
        match version {
            Version::V24_8 => &V24_8,
            Version::V26_12 => &V26_12,
        }
    }
}
