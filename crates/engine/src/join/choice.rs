//! Which algorithm runs a join: the first in `join_algorithm` that can.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::Algorithm;
use joinscope_trace::protocol::Refusal;

use super::limits::{budget_setting, spill_threshold};
use super::support::{check_algorithm, check_join, merge_join_claims};
use crate::error::{ErrorCode, Result};
use crate::plan::{JoinPlan, Watchable, WatchableKind};
use crate::settings::Settings;
use crate::types::DataType;
use crate::wrong_answer::WrongAnswer;

/// Sets the plan's algorithm, and tells what became of the others.
pub(crate) fn choose(plan: &mut JoinPlan) -> Watchable {
    let chosen = algorithm_for(plan);
    plan.algorithm = chosen.clone().unwrap_or(Algorithm::Hash);
    let (label, settings) = (plan.label(), &plan.settings);
    if plan.algorithm == Algorithm::NestedLoop {
        return Watchable::without_choice(
            label,
            WatchableKind::Join,
            "With no equality between the sides, every algorithm is a nested loop",
        );
    }
    let possible = check_join(plan, settings);
    let refusal = |algorithm| {
        let error = possible.clone().and_then(|()| check_algorithm(algorithm, plan, settings)).err()?;
        Some(Refusal { algorithm, error: Some(error.code.to_string()), reason: error.message.clone() })
    };
    let refusals = Algorithm::CHOICES.into_iter().filter_map(refusal).collect();
    let notices = wrong_answers(plan, settings).collect();
    Watchable {
        label,
        kind: WatchableKind::Join,
        refusals,
        budget_setting: budget_setting(plan, settings),
        error: chosen.err().map(|error| error.at(plan.span)),
        notices,
    }
}

/// For the join as it stands, which the planner may yet change.
pub(crate) fn algorithm_for(plan: &JoinPlan) -> Result<Algorithm> {
    let settings = &plan.settings;
    check_join(plan, settings)?;
    if plan.right.keys().is_empty() && plan.asof.is_none() {
        return Ok(Algorithm::NestedLoop);
    }
    first_that_can(plan, settings).map(|asked| what_runs(asked, plan, settings))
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
    // A runtime filter needs the right side read first.
    let reads_right_first =
        |algorithm: &Algorithm| matches!(algorithm, Algorithm::Hash | Algorithm::ParallelHash | Algorithm::GraceHash);
    let listed = listed.filter(|algorithm| plan.runtime_filters.is_empty() || reads_right_first(algorithm));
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
        (WrongAnswer::OuterUsingKey, plan.is_using && matches!(plan.written_kind, JoinKind::Right | JoinKind::Full)),
        (WrongAnswer::RightJoinWithOr, plan.has_or() && kind == JoinKind::Right && strictness != Strictness::All),
        (WrongAnswer::ResidualIgnored, plan.residual.is_some() && !plan.has_or() && has_earlier_choice),
        (
            WrongAnswer::BoolKey,
            has_key(|each| *each.plain() == DataType::Bool) && has_key(|each| *each.plain() == DataType::UINT8),
        ),
    ];
    met.into_iter().filter_map(|(wrong, is_met)| wrong.notice(settings.profile).filter(|_| is_met))
}
