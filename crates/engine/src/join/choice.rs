//! Which algorithm runs a join: the first in `join_algorithm` that can.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::protocol::Refusal;
use joinscope_trace::{Algorithm, Side};

use super::limits::{budget_setting, spill_threshold};
use super::support::{check_algorithm, check_join, merge_join_claims};
use crate::error::{ErrorCode, Result};
use crate::plan::{JoinPlan, Plan, Watchable, WatchableKind};
use crate::settings::{Settings, Switch};
use crate::types::DataType;
use crate::wrong_answer::WrongAnswer;

/// ClickHouse builds no runtime filter for a left side this small.
const MIN_ROWS_FOR_RUNTIME_FILTER: u64 = 1000;

/// Sets the plan's algorithm, and tells what became of the others.
pub(crate) fn choose(plan: &mut JoinPlan, settings: &Settings) -> Watchable {
    let label = format!("{} ⋈ {}", plan.left.name, plan.right.name);
    let possible = check_join(plan, settings);
    if possible.is_ok() && plan.right.keys().is_empty() && plan.asof.is_none() {
        plan.algorithm = Algorithm::NestedLoop;
        return Watchable::without_choice(
            label,
            WatchableKind::Join,
            "With no equality between the sides, every algorithm is a nested loop",
        );
    }
    let refusal = |algorithm| {
        let error = possible.clone().and_then(|()| check_algorithm(algorithm, plan, settings)).err()?;
        Some(Refusal { algorithm, error: Some(error.code.to_string()), reason: error.message })
    };
    let refusals = Algorithm::CHOICES.into_iter().filter_map(refusal).collect();
    let chosen = possible.and_then(|()| first_that_can(plan, settings));
    plan.algorithm = chosen.clone().map_or(Algorithm::Hash, |asked| what_runs(asked, plan, settings));
    let notices = wrong_answers(plan, settings).collect();
    Watchable {
        label,
        kind: WatchableKind::Join,
        refusals,
        budget_setting: budget_setting(plan, settings),
        error: chosen.err(),
        notices,
    }
}

fn first_that_can(plan: &JoinPlan, settings: &Settings) -> Result<Algorithm> {
    let names = &settings.join_algorithm.0;
    let mut refusal = ErrorCode::NotImplemented.because("join_algorithm names no algorithm that can run this join");
    let listed = names.iter().flat_map(|name| match *name {
        "default" => vec![Algorithm::Direct, Algorithm::Hash],
        "prefer_partial_merge" if !plan.has_or() => vec![Algorithm::PartialMerge, Algorithm::Hash],
        "parallel_full_sorting_merge" => vec![Algorithm::FullSortingMerge],
        name => name.parse().into_iter().collect(),
    });
    // Looking rows up in a table can be very slow, so it must be the only choice.
    for algorithm in
        listed.filter(|&algorithm| algorithm != Algorithm::Direct || plan.dictionary.is_some() || names == &["direct"])
    {
        refusal = match check_algorithm(algorithm, plan, settings) {
            Ok(())
                if algorithm == Algorithm::Hash
                    && !settings.profile.plans_hash_layout
                    && !plan.has_or()
                    && names.contains(&"parallel_hash") =>
            {
                return Ok(Algorithm::ParallelHash);
            }
            Ok(()) => return Ok(algorithm),
            Err(refusal) => refusal,
        };
        if algorithm == Algorithm::FullSortingMerge
            && !settings.profile.merge_join_declines
            && merge_join_claims(plan, settings)
        {
            break;
        }
    }
    Err(refusal)
}

/// Two algorithms accept some joins only to run them as a plain hash join.
fn what_runs(asked: Algorithm, plan: &JoinPlan, settings: &Settings) -> Algorithm {
    let has_lanes = matches!(plan.kind, JoinKind::Inner | JoinKind::Left) && plan.asof.is_none();
    match asked {
        Algorithm::ParallelHash if !settings.profile.plans_hash_layout && !has_lanes => Algorithm::Hash,
        Algorithm::Auto
            if spill_threshold(settings).is_none()
                && check_algorithm(Algorithm::PartialMerge, plan, settings).is_err() =>
        {
            Algorithm::Hash
        }
        asked => asked,
    }
}

fn wrong_answers(plan: &JoinPlan, settings: &Settings) -> impl Iterator<Item = String> {
    let (kind, strictness, algorithm) = (plan.kind, plan.strictness, plan.algorithm);
    let is_merge = matches!(algorithm, Algorithm::PartialMerge | Algorithm::FullSortingMerge);
    let has_key = |test: fn(&DataType) -> bool| {
        plan.left.all_keys().chain(plan.right.all_keys()).any(|key| test(&key.expr.data_type))
    };
    let has_earlier_choice = match settings.join_algorithm.0.first() {
        Some(&"hash" | &"grace_hash") => false,
        Some(&"default") => plan.dictionary.is_some(),
        _ => true,
    };
    let cuts_output =
        (1..Settings::new(settings.profile).max_joined_block_size_rows).contains(&settings.max_joined_block_size_rows);
    let met = [
        (
            WrongAnswer::AnyInnerPartialMerge,
            (kind, strictness) == (JoinKind::Inner, Strictness::Any)
                && matches!(algorithm, Algorithm::PartialMerge | Algorithm::Auto),
        ),
        (WrongAnswer::AntiJoinKey, (kind, strictness) == (JoinKind::Left, Strictness::Anti)),
        (
            WrongAnswer::AsofEnumFiller,
            (kind, strictness) == (JoinKind::Left, Strictness::Asof)
                && has_key(|each| matches!(each.plain(), DataType::Enum(_))),
        ),
        (WrongAnswer::SignedZeroKeys, !is_merge && has_key(DataType::is_float)),
        (WrongAnswer::GraceOutputLimit, algorithm == Algorithm::GraceHash && cuts_output),
        (WrongAnswer::OuterUsingKey, plan.is_using && plan.keeps_unmatched(Side::Right)),
        (WrongAnswer::RightJoinWithOr, plan.has_or() && kind == JoinKind::Right && strictness != Strictness::All),
        (WrongAnswer::ResidualIgnored, plan.residual.is_some() && !plan.has_or() && has_earlier_choice),
        (
            WrongAnswer::BoolKey,
            has_key(|each| *each.plain() == DataType::Bool) && has_key(|each| *each.plain() == DataType::UINT8),
        ),
    ];
    met.into_iter().filter_map(|(wrong, is_met)| wrong.notice(settings.profile).filter(|_| is_met))
}

/// For a plan whose filters are in place, since they decide what ClickHouse can estimate.
pub(super) fn planner_steps_left_out(plan: &JoinPlan, settings: &Settings) -> impl Iterator<Item = String> + use<> {
    let version = settings.profile.version;
    let (left, right) = (&plan.left.plan, &plan.right.plan);
    let uses_hash_table = !matches!(
        plan.algorithm,
        Algorithm::FullSortingMerge | Algorithm::PartialMerge | Algorithm::Direct | Algorithm::NestedLoop
    ) && plan.asof.is_none();
    let may_swap = match settings.query_plan_join_swap_table {
        // A filter on the primary key can lower the left estimate by any amount.
        Switch::Auto => left
            .estimated_rows()
            .zip(right.estimated_rows())
            .is_some_and(|(left_rows, right_rows)| right_rows > left_rows || matches!(left, Plan::Filter { .. })),
        forced => forced == Switch::On,
    };
    let may_filter = settings.enable_join_runtime_filters
        && (!plan.keeps_unmatched(Side::Left) || plan.strictness == Strictness::Anti)
        && left.source_rows() > MIN_ROWS_FOR_RUNTIME_FILTER;
    let notices = [
        (may_swap, format!("ClickHouse {version} may swap the sides of this join. Joinscope runs it as written.")),
        (
            may_filter,
            format!("ClickHouse {version} also drops left rows early with a runtime filter, and may read fewer bytes."),
        ),
    ];
    notices.into_iter().filter_map(move |(applies, notice)| (applies && uses_hash_table).then_some(notice))
}
