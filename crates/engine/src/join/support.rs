//! Which algorithm can run which join. The reasons are written for the person who tried it.

use joinscope_sql::ast::JoinKind::{Cross, Full, Inner, Left, Right};
use joinscope_sql::ast::Strictness::{All, Anti, Any, Asof, Semi};
use joinscope_trace::Algorithm;

use super::limits::spill_threshold;
use crate::error::{ErrorCode, Result};
use crate::plan::{JoinPlan, Plan, Scan};
use crate::profile::SpillTrigger;
use crate::settings::Settings;

/// Fails for a join that no algorithm can run.
pub(super) fn check_join(plan: &JoinPlan, settings: &Settings) -> Result<()> {
    let version = settings.profile.version;
    let invalid = |reason: String| Err(ErrorCode::InvalidJoinOnExpression.because(reason));
    let has_constant_on = plan.residual.is_none()
        && plan.left.computed().chain(plan.right.computed()).all(|(_, expr)| expr.columns().is_empty());
    match (plan.kind, plan.strictness) {
        (Full, Any) | (Right | Full, Asof) => {
            Err(ErrorCode::NotImplemented.because(format!("ClickHouse has no {} join", plan.kind_text())))
        }
        (Cross, _) | (_, Asof) => Ok(()),
        _ if settings.profile.takes_any_join_condition || has_constant_on => Ok(()),
        _ if plan.right.keys().is_empty() => {
            invalid(format!("ClickHouse {version} needs an equality between the two sides in ON"))
        }
        _ if plan.residual.is_some() && !settings.allow_experimental_join_condition => invalid(format!(
            "ClickHouse {version} compares the two sides in ON only by equality, unless allow_experimental_join_condition = 1"
        )),
        _ if plan.residual.is_some() && settings.join_use_nulls => {
            invalid(format!("Under join_use_nulls, ClickHouse {version} compares the two sides in ON only by equality"))
        }
        _ if plan.residual.is_some() && plan.has_or() && plan.right.all_keys().any(|key| key.null_safe) => {
            Err(ErrorCode::NotImplemented.because(format!(
                "ClickHouse {version} cannot test IS NOT DISTINCT FROM beside an OR and an inequality"
            )))
        }
        _ => Ok(()),
    }
}

/// Whether nothing but SEMI or ANTI keeps `full_sorting_merge` from the join.
pub(super) fn merge_join_claims(plan: &JoinPlan, settings: &Settings) -> bool {
    matches!(plan.strictness, Semi | Anti) && !plan.has_or() && merge_join_obstacle(plan, settings).is_none()
}

fn merge_join_obstacle(plan: &JoinPlan, settings: &Settings) -> Option<&'static str> {
    let profile = settings.profile;
    if plan.left.has_condition() || plan.right.has_condition() {
        Some("this join with a condition on one side in ON")
    } else if plan.dictionary.is_some() && !profile.merge_join_reads_dictionaries {
        Some("a join with a dictionary")
    } else if plan.is_using && settings.join_use_nulls && !profile.merge_join_takes_nullable_using {
        Some("a join with USING under join_use_nulls")
    } else {
        None
    }
}

pub(super) fn check_algorithm(algorithm: Algorithm, plan: &JoinPlan, settings: &Settings) -> Result<()> {
    let profile = settings.profile;
    let cannot = |what: &str| {
        Err(ErrorCode::NotImplemented
            .because(format!("{algorithm} cannot run {what} in ClickHouse {}", profile.version)))
    };
    let this_kind = || cannot(&format!("{} joins", plan.kind_text()));
    let is_hash = algorithm == Algorithm::Hash || (algorithm == Algorithm::ParallelHash && profile.plans_hash_layout);
    if plan.has_or() && !is_hash && algorithm != Algorithm::Auto {
        return cannot("a join with OR in ON");
    }
    // An INNER join can leave the rest of ON to a filter above it.
    let is_filtered_after =
        profile.takes_any_join_condition && (plan.kind, plan.strictness) == (Inner, All) && !plan.has_or();
    if plan.residual.is_some() && !is_filtered_after && !is_hash && algorithm != Algorithm::GraceHash {
        return cannot("a join whose ON compares the sides by more than equality");
    }
    match (algorithm, plan.strictness) {
        (Algorithm::FullSortingMerge, Semi | Anti) | (Algorithm::GraceHash, Asof) => this_kind(),
        (Algorithm::FullSortingMerge, _) => merge_join_obstacle(plan, settings).map_or(Ok(()), cannot),
        (Algorithm::PartialMerge, _) => match (plan.kind, plan.strictness) {
            (_, All) | (Inner | Left, Any) | (Left, Semi) => Ok(()),
            _ => this_kind(),
        },
        (Algorithm::Direct, _) => check_direct(plan, settings).or_else(|what| cannot(&what)),
        (_, Asof) if plan.right.keys().is_empty() => Err(profile
            .asof_without_equality
            .because(format!("{algorithm} needs an equality in an ASOF join; full_sorting_merge does not"))),
        (Algorithm::GraceHash, _) => check_grace_can_spill(settings),
        _ => Ok(()),
    }
}

/// The error is what it cannot run.
fn check_direct(plan: &JoinPlan, settings: &Settings) -> std::result::Result<(), String> {
    let is_general = settings.profile.has_general_direct_join;
    let is_merge_tree =
        matches!(&plan.right.plan, Plan::Scan(scan) if scan.table.is_merge_tree && scan.prewhere.is_empty());
    let ([left], [right]) = (plan.left.keys(), plan.right.keys()) else {
        return Err("a join on several keys".to_owned());
    };
    let types = [&left.expr.data_type, &right.expr.data_type];
    let is_dictionary_key = |position| matches!(&plan.right.plan, Plan::Scan(Scan { columns, .. }) if columns.contains(&(right.id, position)));
    let what = match (plan.kind, plan.strictness, &plan.dictionary) {
        (_, _, None) if !(is_general && is_merge_tree) => "a join whose right side is not a dictionary",
        (Right | Full, ..) | (_, Asof, _) | (Inner, Any, _) | (Left, Any, None) => {
            return Err(format!("{} joins", plan.kind_text()));
        }
        _ if plan.left.has_condition() || plan.right.has_condition() => "a join with more than an equality in ON",
        (.., None) if plan.residual.is_some() || right.null_safe || right.expr.as_column().is_none() => {
            "a join on anything but a column of the table"
        }
        (.., None)
            if types.iter().all(|each| each.is_low_cardinality())
                && types[0].is_nullable() != types[1].is_nullable() =>
        {
            "a join on LowCardinality keys of which only one is Nullable"
        }
        (.., Some(dictionary)) if dictionary.key_columns != 1 || !is_dictionary_key(0) => {
            "a join on anything but the dictionary's key"
        }
        _ if left.expr.data_type.is_nullable() && !is_general => "a join on a Nullable key",
        _ => return Ok(()),
    };
    Err(what.to_owned())
}

fn check_grace_can_spill(settings: &Settings) -> Result<()> {
    let needs_threshold =
        settings.profile.spill_trigger == SpillTrigger::Threshold && !settings.legacy_join_size_limits_trigger_spilling;
    match spill_threshold(settings) {
        None if needs_threshold => Err(ErrorCode::BadArguments.because(
            "grace_hash needs max_bytes_before_external_join or max_bytes_ratio_before_external_join to be above 0",
        )),
        _ => Ok(()),
    }
}
