//! Moves each condition of a WHERE as far down as it can go without changing the result.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::{Algorithm, Side};

use super::{JoinPlan, Plan};
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::all_of;
use crate::profile::Profile;

/// Returns `plan` filtered by all of `conditions`.
pub(super) fn push_filters(plan: Plan, conditions: Vec<Expr>, profile: &Profile) -> Result<Plan> {
    let push = |input: Box<Plan>, conditions| push_filters(*input, conditions, profile).map(Box::new);
    let (plan, staying) = match plan {
        Plan::Filter { input, condition, .. } => {
            return push_filters(*input, condition.conjuncts().into_iter().chain(conditions).collect(), profile);
        }
        Plan::Project { input, columns } => {
            (Plan::Project { input: push(input, in_terms_of(&columns, &conditions)?)?, columns }, Vec::new())
        }
        Plan::Aggregate { input, aggregation } => {
            let keys = &aggregation.keys;
            // With no keys there is a row even for no input, which only a filter above can remove.
            let on_keys = |condition: &Expr| {
                !keys.is_empty() && condition.columns().iter().all(|id| keys.iter().any(|(key, _)| key == id))
            };
            let (moving, staying): (Vec<_>, _) = conditions.into_iter().partition(on_keys);
            (Plan::Aggregate { input: push(input, in_terms_of(keys, &moving)?)?, aggregation }, staying)
        }
        Plan::Sort { input, keys, limit, span } => {
            (Plan::Sort { input: push(input, conditions)?, keys, limit, span }, Vec::new())
        }
        Plan::Window { input, step } => (Plan::Window { input: push(input, Vec::new())?, step }, conditions),
        Plan::LimitBy { input, step } => (Plan::LimitBy { input: push(input, Vec::new())?, step }, conditions),
        Plan::ArrayJoin { input, step } => (Plan::ArrayJoin { input: push(input, Vec::new())?, step }, conditions),
        Plan::Limit { input, offset, count, span } => {
            (Plan::Limit { input: push(input, Vec::new())?, offset, count, span }, conditions)
        }
        Plan::Union(inputs) => {
            let inputs = inputs.into_iter().map(|input| push_filters(input, conditions.clone(), profile));
            (Plan::Union(inputs.collect::<Result<_>>()?), Vec::new())
        }
        Plan::Join(mut join) => {
            let mut staying = conditions;
            let [left, right] = [Side::Left, Side::Right].map(|side| take_conditions_for(&join, side, &mut staying));
            let (to_right, to_left) =
                (copied_across(&join, Side::Left, &left)?, copied_across(&join, Side::Right, &right)?);
            push_into_side(&mut join, Side::Left, [left, to_left].concat(), profile)?;
            push_into_side(&mut join, Side::Right, [right, to_right].concat(), profile)?;
            (Plan::Join(join), staying)
        }
        Plan::Scan(_) | Plan::Generate(_) | Plan::Numbers { .. } | Plan::OneRow => (plan, conditions),
    };
    Ok(match all_of(staying)? {
        Some(condition) => plan.filter(condition, Default::default()),
        None => plan,
    })
}

fn in_terms_of(columns: &[(ColumnId, Expr)], conditions: &[Expr]) -> Result<Vec<Expr>> {
    let definition =
        |part: &Expr| columns.iter().find(|(id, _)| part.as_column() == Some(*id)).map(|(_, expr)| expr.clone());
    conditions.iter().map(|condition| condition.replace(&definition)).collect()
}

fn take_conditions_for(join: &JoinPlan, side: Side, conditions: &mut Vec<Expr>) -> Vec<Expr> {
    let is_own = |id: &ColumnId| join.input(side).outputs.iter().any(|(own, _)| own == id);
    conditions
        .extract_if(.., |condition| where_can_enter(join, side) && condition.columns().iter().all(is_own))
        .collect()
}

/// Those of a side's conditions that are about its keys alone, for the other side's keys. Rows there that fail them
/// could match only rows that are gone.
fn copied_across(join: &JoinPlan, from: Side, conditions: &[Expr]) -> Result<Vec<Expr>> {
    let to = if from == Side::Left { Side::Right } else { Side::Left };
    if join.has_or() || join.keeps_unmatched(to) || join.algorithm == Algorithm::Direct {
        return Ok(Vec::new());
    }
    // Equal floats can still be told apart, as 0.0 and -0.0 are.
    let pairs = join.input(from).keys().iter().zip(join.input(to).keys());
    let alike =
        pairs.filter(|(own, other)| own.expr.data_type == other.expr.data_type && !own.expr.data_type.is_float());
    let keys: Vec<_> = alike.map(|(own, other)| (own.id, other.expr.clone())).collect();
    let on_keys = |condition: &&Expr| {
        !condition.is_deferred() && condition.columns().iter().all(|id| keys.iter().any(|(key, _)| key == id))
    };
    in_terms_of(&keys, &conditions.iter().filter(on_keys).cloned().collect::<Vec<_>>())
}

fn push_into_side(join: &mut JoinPlan, side: Side, mut moving: Vec<Expr>, profile: &Profile) -> Result<()> {
    let takes_on = profile.pushes_down_on_conditions && !join.keeps_unmatched(side) && !join.has_or();
    let input = match side {
        Side::Left => &mut join.left,
        Side::Right => &mut join.right,
    };
    moving.extend(
        input.clauses[0].condition.take_if(|_| takes_on).iter().flat_map(|(_, condition)| condition.conjuncts()),
    );
    input.plan = push_filters(std::mem::replace(&mut input.plan, Plan::OneRow), moving, profile)?;
    Ok(())
}

/// A filter cannot enter a side that the join may fill with defaults, nor one of whose rows it picks only some.
fn where_can_enter(join: &JoinPlan, side: Side) -> bool {
    match (join.kind, side) {
        // It looks rows up, and scans nothing that a filter could shorten.
        (_, Side::Right) if join.algorithm == Algorithm::Direct => false,
        (JoinKind::Left, Side::Left) | (JoinKind::Right, Side::Right) => true,
        (JoinKind::Inner | JoinKind::Cross, _) => {
            join.strictness == Strictness::All || (join.strictness == Strictness::Asof && side == Side::Left)
        }
        _ => false,
    }
}
