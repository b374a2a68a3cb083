//! Which conditions can enter which side of a join.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::plan::Rule;
use joinscope_trace::{Algorithm, BySide, Side};

use super::push_down::{Cargo, Condition};
use super::{Planner, is_on};
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::{self, all_of};
use crate::join::algorithm_for;
use crate::plan::{JoinKey, JoinPlan, Plan, SIDES, other};

impl Planner<'_> {
    /// Returns the conditions that stay above the join.
    pub(super) fn push_through_join(
        &mut self,
        join: &mut JoinPlan,
        mut conditions: Vec<Condition>,
        cargo: Cargo,
    ) -> Result<Vec<Condition>> {
        let mut moving: BySide<Vec<Condition>> = BySide::default();
        if cargo == Cargo::Filters {
            self.tighten_outer_join(join, &conditions)?;
            conditions.retain(|condition| !self.becomes_key(join, condition));
            for side in SIDES {
                for condition in self.take_from_on(join, side) {
                    moving[other(side)].extend(copied_across(join, side, &condition)?);
                    moving[side].push(condition);
                }
                self.copy_from_subquery(join, side, &mut moving)?;
            }
        }
        let mut staying = Vec::new();
        for condition in conditions {
            let side = SIDES.into_iter().find(|&side| condition.reads_only(|id| join.input(side).returns(id)));
            match side.map(|side| {
                obstacle(join, side).filter(|_| !is_on_semi_key(join, side, &condition)).map_or(Ok(side), Err)
            }) {
                _ if !is_on(Rule::PushDownFilter, &join.settings) => staying.push(condition),
                Some(Ok(side)) => self.enter(join, side, condition, cargo, &mut moving)?,
                _ if cargo == Cargo::RuntimeFilters => staying.push(condition),
                refused => {
                    let why = match refused.and_then(|refused| refused.err()) {
                        Some(why) => why,
                        None if condition.expr.is_volatile() => "it is random".to_owned(),
                        None => "it reads both sides".to_owned(),
                    };
                    let text = format!("{} stays above the join: {why}.", self.quote(&condition.expr));
                    self.notes.declined(Rule::PushDownFilter, condition.span, text);
                    self.push_parts_of_or(join, &condition, &mut moving)?;
                    staying.push(condition);
                }
            }
        }
        for side in SIDES {
            self.push(&mut join.input_mut(side).plan, std::mem::take(&mut moving[side]), cargo)?;
        }
        Ok(staying)
    }

    fn enter(
        &mut self,
        join: &JoinPlan,
        side: Side,
        condition: Condition,
        cargo: Cargo,
        moving: &mut BySide<Vec<Condition>>,
    ) -> Result<()> {
        let copy = copied_across(join, side, &condition)?;
        if cargo == Cargo::Filters {
            let (quoted, name) = (self.quote(&condition.expr), &join.input(side).name);
            let mut text = format!("{quoted} moves below the join, onto `{name}`.");
            if copy.is_some() {
                text += &format!(" It is about the key, so `{}` gets a copy.", join.input(other(side)).name);
            }
            self.notes.fired(Rule::PushDownFilter, condition.span, text);
        }
        moving[other(side)].extend(copy);
        moving[side].push(condition);
        Ok(())
    }

    /// The part of ON that is about `side` alone, where it can be a filter.
    fn take_from_on(&mut self, join: &mut JoinPlan, side: Side) -> Vec<Condition> {
        let Some((_, condition)) = &join.input(side).clauses[0].condition else { return Vec::new() };
        let (quoted, conditions) = (self.quote(condition), Condition::parts(condition, join.span));
        let (profile, name, span) = (join.settings.profile, &join.input(side).name, conditions[0].span);
        let obstacle = match join.strictness {
            _ if join.keeps_unmatched(side) => Some(format!("a row of `{name}` that fails it is still returned")),
            _ if !profile.pushes_down_on_conditions => {
                Some(format!("ClickHouse {} tests it there, after it has read all of `{name}`", profile.version))
            }
            _ if join.has_or() => Some("it is part of an OR".to_owned()),
            _ if join.dictionary.is_some() => Some("the right side is a dictionary".to_owned()),
            Strictness::Any | Strictness::Asof => {
                Some(format!("nothing leaves the ON of an {} join", join.strictness.keyword()))
            }
            _ => None,
        };
        if let Some(why) = obstacle {
            self.notes.declined(Rule::PushDownFilter, span, format!("{quoted} stays in ON: {why}."));
            return Vec::new();
        }
        self.notes.fired(Rule::PushDownFilter, span, format!("{quoted} moves from ON onto `{name}`."));
        join.input_mut(side).clauses[0].condition = None;
        conditions
    }

    /// A subquery's own filter on the key is worth a copy if the other side has an index for it.
    fn copy_from_subquery(&mut self, join: &JoinPlan, side: Side, moving: &mut BySide<Vec<Condition>>) -> Result<()> {
        if !join.settings.query_plan_propagate_predicate_across_join {
            return Ok(());
        }
        let target = join.input(other(side));
        for condition in known_of(&join.input(side).plan)? {
            if let Some(copy) = copied_across(join, side, &condition)?
                .filter(|copy| !copy.expr.is_deferred() && target.plan.has_index_for(&copy.expr.columns()))
            {
                let text = format!(
                    "{} is about the key, so `{}` gets a copy for its index.",
                    self.quote(&condition.expr),
                    target.name
                );
                self.notes.fired(Rule::PushDownFilter, condition.span, text);
                moving[other(side)].push(copy);
            }
        }
        Ok(())
    }

    /// Of `(a AND x) OR (b AND y)`, one side can test `a OR b` and the other `x OR y`. The whole must still be tested.
    fn push_parts_of_or(
        &mut self,
        join: &JoinPlan,
        whole: &Condition,
        moving: &mut BySide<Vec<Condition>>,
    ) -> Result<()> {
        let branches = whole.expr.disjuncts();
        if branches.len() < 2 || !is_on(Rule::PushDownOr, &join.settings) {
            return Ok(());
        }
        for side in SIDES.into_iter().filter(|&side| obstacle(join, side).is_none()) {
            let own_part = |branch: &Expr| {
                let parts = Condition::parts(branch, whole.span).into_iter();
                all_of(
                    parts
                        .filter(|part| part.reads_only(|id| join.input(side).returns(id)))
                        .map(|part| part.expr)
                        .collect(),
                )
            };
            let name = &join.input(side).name;
            let Some(parts) = branches.iter().map(own_part).collect::<Result<Option<Vec<_>>>>()? else {
                let text = format!("A branch of {} says nothing about `{name}` alone.", self.quote(&whole.expr));
                self.notes.declined(Rule::PushDownOr, whole.span, text);
                continue;
            };
            let expr = functions::call("or", parts, whole.span)?;
            self.notes.fired(
                Rule::PushDownOr,
                whole.span,
                format!("`{name}` is first filtered by {}.", self.quote(&expr)),
            );
            moving[side].push(Condition { expr, ..*whole });
        }
        Ok(())
    }

    /// Makes a key of an equality between the sides of an inner join.
    fn becomes_key(&mut self, join: &mut JoinPlan, condition: &Condition) -> bool {
        let Some([a, b]) = condition.expr.as_call("equals") else { return false };
        let is_of = |side, expr: &Expr| {
            !expr.columns().is_empty() && expr.columns().into_iter().all(|id| join.input(side).returns(id))
        };
        let pair =
            [[a, b], [b, a]].into_iter().find(|[left, right]| is_of(Side::Left, left) && is_of(Side::Right, right));
        // A hash table matches NaN with NaN, which `=` does not.
        let is_comparable =
            a.data_type.is_alike(&b.data_type) && !a.data_type.is_float() && !a.data_type.is_composite();
        let takes_keys = matches!((join.kind, join.strictness), (JoinKind::Inner | JoinKind::Cross, Strictness::All))
            && !join.has_or()
            && join.dictionary.is_none()
            && is_on(Rule::FilterToKey, &join.settings);
        let Some(pair) = pair.filter(|_| is_comparable && takes_keys && !condition.expr.is_volatile()) else {
            return false;
        };
        if !join.left.keys().iter().zip(join.right.keys()).any(|(left, right)| [&left.expr, &right.expr] == pair) {
            for (side, expr) in SIDES.into_iter().zip(pair) {
                let id = expr.as_column().unwrap_or_else(|| self.new_column());
                let key = JoinKey { id, expr: expr.clone(), null_safe: false, text: self.names.text(expr) };
                join.input_mut(side).clauses[0].keys.push(key);
            }
        }
        join.kind = JoinKind::Inner;
        self.notes.fired(
            Rule::FilterToKey,
            condition.span,
            format!("{} becomes a key of the join.", self.quote(&condition.expr)),
        );
        true
    }
}

/// What the filters at the top of `plan` say about the columns that it returns.
fn known_of(plan: &Plan) -> Result<Vec<Condition>> {
    match plan {
        Plan::Filter { condition, span, .. } => Ok(Condition::parts(condition, *span)),
        Plan::Project { input, columns } => {
            let renames: Vec<_> = columns
                .iter()
                .filter_map(|(id, expr)| Some((expr.as_column()?, Expr::column(*id, expr.data_type.clone()))))
                .collect();
            known_of(input)?.iter().map(|condition| condition.in_terms_of(&renames)).collect()
        }
        _ => Ok(Vec::new()),
    }
}

/// Why a filter above the join cannot enter `side`.
fn obstacle(join: &JoinPlan, side: Side) -> Option<String> {
    let name = &join.input(side).name;
    match (join.kind, join.strictness, side) {
        (.., Side::Right) if is_looked_up(join) => Some(format!("`{name}` is looked up by key, and not read")),
        (JoinKind::Left, _, Side::Left) | (JoinKind::Right, _, Side::Right) => None,
        (JoinKind::Inner | JoinKind::Cross, Strictness::All, _) | (JoinKind::Inner, Strictness::Asof, Side::Left) => {
            None
        }
        // This changes which row of a key is picked, and ClickHouse does it all the same.
        (JoinKind::Inner, Strictness::Any, _) => None,
        (_, Strictness::All | Strictness::Anti, _) => {
            Some(format!("the join fills `{name}` with defaults where nothing matches, and the filter must see them"))
        }
        (_, strictness, _) => Some(format!(
            "the {} join picks one row of `{name}` for each key, and filtering first would change which",
            strictness.keyword()
        )),
    }
}

/// All the rows among which a SEMI join picks have the same key.
fn is_on_semi_key(join: &JoinPlan, side: Side, condition: &Condition) -> bool {
    let on_keys = condition
        .reads_only(|id| join.input(side).keys().iter().any(|key| key.id == id && !key.expr.data_type.is_float()));
    join.strictness == Strictness::Semi
        && join.settings.profile.rewrites_joins_first
        && !join.has_or()
        && !is_looked_up(join)
        && on_keys
}

fn is_looked_up(join: &JoinPlan) -> bool {
    (join.dictionary.is_some() && join.settings.profile.rewrites_joins_first)
        || algorithm_for(join) == Ok(Algorithm::Direct)
}

/// A condition about a side's keys alone, for the other side's keys. Rows there that fail it could match only rows that
/// are gone.
fn copied_across(join: &JoinPlan, from: Side, condition: &Condition) -> Result<Option<Condition>> {
    let to = other(from);
    if join.has_or() || join.keeps_unmatched(to) || is_looked_up(join) {
        return Ok(None);
    }
    // Equal floats can still be told apart, as 0.0 and -0.0 are.
    let pairs = join.input(from).keys().iter().zip(join.input(to).keys());
    let alike =
        pairs.filter(|(own, other)| own.expr.data_type == other.expr.data_type && !own.expr.data_type.is_float());
    let keys: Vec<_> = alike.map(|(own, other)| (own.id, other.expr.clone())).collect();
    let on_keys =
        !condition.expr.columns().is_empty() && condition.reads_only(|id| keys.iter().any(|(key, _)| *key == id));
    on_keys.then(|| condition.in_terms_of(&keys)).transpose()
}
