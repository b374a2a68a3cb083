//! When a join spills and when it fails. The same settings mean different things in the two versions.
//!
//! | Setting | 24.8 | 26.12 |
//! |---|---|---|
//! | `max_bytes_in_join`, `max_rows_in_join` | `grace_hash`, `auto` and `partial_merge` spill; hash joins fail | `partial_merge` spills; hash joins fail |
//! | `max_bytes_before_external_join` | none | hash joins spill, at half of it |
//! | `max_bytes_before_external_sort` | `full_sorting_merge` spills | the same, once past its ratio too |

use joinscope_trace::{Algorithm, Event, Limit, LimitEffect, LimitScope, units};

use super::Join;
use crate::error::{ErrorCode, Result};
use crate::plan::JoinPlan;
use crate::profile::SpillTrigger;
use crate::settings::{OverflowMode, Settings};

const RATIO_PREFIX: &str = "max_bytes_ratio_";

#[derive(Default)]
pub(super) struct JoinLimits {
    all: Vec<Limit>,
    /// Even with no limit set, a join that could spill stores its keys.
    pub may_spill: bool,
    /// The bytes that `max_bytes_before_external_join` and its ratio come to, where they apply.
    pub threshold: Option<u64>,
}

/// The sizes that limits are tested against. A sort counts its rows as keys.
#[derive(Clone, Copy, Default)]
pub(super) struct JoinSize {
    pub bytes: u64,
    pub keys: u64,
}

fn limit(setting: &str, value: u64, scope: LimitScope, effect: LimitEffect) -> Option<Limit> {
    (value > 0).then(|| Limit { setting: setting.to_owned(), value, trips_at: value, scope, effect })
}

pub(crate) fn query_limit(settings: &Settings) -> Option<Limit> {
    limit("max_memory_usage", settings.max_memory_usage, LimitScope::QueryBytes, LimitEffect::Fail)
}

/// A threshold in bytes and one as a ratio of memory, each with its setting, as far as they are set.
fn thresholds(
    settings: &Settings,
    scope: LimitScope,
    bytes: (&str, u64),
    ratio: (&str, f64),
) -> impl Iterator<Item = Limit> + use<> {
    let both = [bytes, (ratio.0, settings.share_of_memory(ratio.1))];
    both.map(|(setting, value)| limit(setting, value, scope, LimitEffect::Spill)).into_iter().flatten()
}

/// The smaller of the threshold and its ratio. It trips at half, which leaves the table room to double.
pub(super) fn spill_threshold(settings: &Settings) -> Option<Limit> {
    let bytes = ("max_bytes_before_external_join", settings.max_bytes_before_external_join);
    let ratio = ("max_bytes_ratio_before_external_join", settings.max_bytes_ratio_before_external_join);
    let smaller = thresholds(settings, LimitScope::JoinBytes, bytes, ratio).min_by_key(|limit| limit.value);
    smaller.map(|limit| Limit { trips_at: limit.value.div_ceil(2), ..limit })
}

/// A sort spills only once it is past both its threshold and its ratio.
pub(super) fn sort_threshold(settings: &Settings) -> Option<Limit> {
    let bytes = ("max_bytes_before_external_sort", settings.max_bytes_before_external_sort);
    let ratio = ("max_bytes_ratio_before_external_sort", settings.max_bytes_ratio_before_external_sort);
    thresholds(settings, LimitScope::SortBytes, bytes, ratio).max_by_key(|limit| limit.value)
}

/// Buckets split one key, and an OR has several; an ASOF join's sorted lists cannot be spilled either.
fn can_become_grace(plan: &JoinPlan) -> bool {
    !plan.has_or() && plan.asof.is_none()
}

pub(super) fn budget_setting(plan: &JoinPlan, settings: &Settings) -> &'static str {
    match (plan.algorithm, settings.profile.spill_trigger) {
        (Algorithm::FullSortingMerge, _) => "max_bytes_before_external_sort",
        (Algorithm::PartialMerge, _) | (Algorithm::GraceHash | Algorithm::Auto, SpillTrigger::SizeLimits) => {
            "max_bytes_in_join"
        }
        (
            Algorithm::Hash | Algorithm::ParallelHash | Algorithm::GraceHash | Algorithm::Auto,
            SpillTrigger::Threshold,
        ) if can_become_grace(plan) => "max_bytes_before_external_join",
        _ => "max_memory_usage",
    }
}

impl JoinLimits {
    pub fn new(plan: &JoinPlan, settings: &Settings) -> Self {
        let size_limits = |scope, effect| {
            let bytes = limit("max_bytes_in_join", settings.max_bytes_in_join, scope, effect);
            [bytes, limit("max_rows_in_join", settings.max_rows_in_join, LimitScope::JoinKeys, effect)]
        };
        let merge_limits = |scope| match size_limits(scope, LimitEffect::Spill) {
            [None, None] => [
                limit("default_max_bytes_in_join", settings.default_max_bytes_in_join, scope, LimitEffect::Spill),
                None,
            ],
            given => given,
        };
        let overflow =
            if settings.join_overflow_mode == OverflowMode::Break { LimitEffect::Truncate } else { LimitEffect::Fail };
        let size_limits_spill = settings.profile.spill_trigger == SpillTrigger::SizeLimits
            || settings.legacy_join_size_limits_trigger_spilling;
        let threshold = spill_threshold(settings).filter(|_| can_become_grace(plan));
        let (threshold, others) = match plan.algorithm {
            Algorithm::FullSortingMerge => (None, [sort_threshold(settings), None]),
            Algorithm::PartialMerge => (None, merge_limits(LimitScope::SortBytes)),
            Algorithm::Auto if threshold.is_none() && can_become_grace(plan) => {
                (None, merge_limits(LimitScope::JoinBytes))
            }
            Algorithm::GraceHash if size_limits_spill => {
                (threshold, size_limits(LimitScope::JoinBytes, LimitEffect::Spill))
            }
            Algorithm::Direct | Algorithm::NestedLoop | Algorithm::Set => (None, [None, None]),
            _ => (threshold, size_limits(LimitScope::JoinBytes, overflow)),
        };
        Self {
            may_spill: threshold.is_some() || matches!(plan.algorithm, Algorithm::GraceHash | Algorithm::Auto),
            threshold: threshold.as_ref().map(|limit| limit.value),
            all: [threshold, query_limit(settings)].into_iter().chain(others).flatten().collect(),
        }
    }

    /// All but a threshold that comes only from the server's memory, which is far above any run in a browser.
    pub fn to_show(&self) -> Vec<Limit> {
        let has_query_limit = self.all.iter().any(|limit| limit.scope == LimitScope::QueryBytes);
        self.all.iter().filter(|limit| has_query_limit || !limit.setting.starts_with(RATIO_PREFIX)).cloned().collect()
    }

    /// The limit that asks for a spill at this size.
    pub fn spill_at(&self, size: JoinSize) -> Option<&Limit> {
        self.reached(size).find(|limit| limit.effect == LimitEffect::Spill)
    }

    fn reached(&self, size: JoinSize) -> impl Iterator<Item = &Limit> {
        self.all.iter().filter(move |limit| match (size.under(limit), limit.effect) {
            (None, _) => false,
            (Some(size), LimitEffect::Fail) => size > limit.trips_at,
            (Some(size), LimitEffect::Spill | LimitEffect::Truncate) => size >= limit.trips_at,
        })
    }
}

impl JoinSize {
    /// `None` for a limit that the ledger enforces.
    fn under(self, limit: &Limit) -> Option<u64> {
        match limit.scope {
            LimitScope::JoinBytes | LimitScope::SortBytes => Some(self.bytes),
            LimitScope::JoinKeys => Some(self.keys),
            LimitScope::QueryBytes => None,
        }
    }
}

impl Join<'_> {
    pub(super) fn report_limit(&self, limit: &Limit, size: JoinSize) {
        self.observer
            .event(|| Event::LimitReached { limit: limit.clone(), size: size.under(limit).unwrap_or_default() });
    }

    /// Fails if the join is past a hard limit. Returns whether it may take more right rows.
    pub(super) fn check_size(&self, size: JoinSize) -> Result<bool> {
        let Some(limit) = self.limits.reached(size).find(|limit| limit.effect != LimitEffect::Spill) else {
            return Ok(true);
        };
        self.report_limit(limit, size);
        if limit.effect == LimitEffect::Truncate {
            self.context.notice(format!("The join reached {} and ignored the rest of its right side.", limit.setting));
            return Ok(false);
        }
        let (held, allowed) = match limit.scope {
            LimitScope::JoinKeys => (units::count_of(size.keys, "key"), units::count(limit.value)),
            _ => (units::bytes(size.bytes), units::bytes(limit.value)),
        };
        Err(ErrorCode::SetSizeLimitExceeded
            .because(format!("The join holds {held}, but {} is {allowed}", limit.setting)))
    }
}
