//! Moves each condition of a WHERE as far down as it can go without changing the result.

use joinscope_sql::Span;
use joinscope_trace::plan::Rule;

use super::{Planner, is_on};
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::all_of;
use crate::plan::{Plan, span_of};

/// One of the things that a filter asks for all at once.
#[derive(Clone)]
pub(super) struct Condition {
    pub expr: Expr,
    pub span: Span,
    /// Where the filter is that it came from.
    pub clause: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cargo {
    /// What the query says. Each filter on the way is taken along.
    Filters,
    /// They travel alone, change no join, and get no notes.
    RuntimeFilters,
}

impl Condition {
    pub fn parts(condition: &Expr, clause: Span) -> Vec<Self> {
        condition
            .conjuncts()
            .into_iter()
            .map(|expr| Self { span: span_of(&expr).unwrap_or(clause), clause, expr })
            .collect()
    }

    /// The same condition, on what `columns` are computed from.
    pub fn in_terms_of(&self, columns: &[(ColumnId, Expr)]) -> Result<Self> {
        let definition =
            |part: &Expr| columns.iter().find(|(id, _)| part.as_column() == Some(*id)).map(|(_, expr)| expr.clone());
        Ok(Self { expr: self.expr.replace(&definition)?, ..*self })
    }

    pub fn reads_only(&self, is_there: impl Fn(ColumnId) -> bool) -> bool {
        !self.expr.is_volatile() && self.expr.columns().into_iter().all(is_there)
    }
}

impl Planner<'_> {
    pub(super) fn push_filters(&mut self, plan: &mut Plan) -> Result<()> {
        self.push(plan, Vec::new(), Cargo::Filters)
    }

    /// Leaves `plan` filtered by all of `conditions`.
    pub(super) fn push(&mut self, plan: &mut Plan, mut conditions: Vec<Condition>, cargo: Cargo) -> Result<()> {
        match plan {
            _ if cargo == Cargo::RuntimeFilters && conditions.is_empty() => {}
            Plan::Filter { input, condition, span, .. } => {
                let own = Condition::parts(condition, *span);
                *plan = std::mem::take(input);
                if cargo == Cargo::Filters {
                    return self.push(plan, [own, conditions].concat(), cargo);
                }
                self.push(plan, conditions, cargo)?;
                conditions = own;
            }
            Plan::Join(join) => conditions = self.push_through_join(join, conditions, cargo)?,
            _ => {
                let mut passing = Vec::new();
                for condition in std::mem::take(&mut conditions) {
                    match self.below(plan, &condition, cargo)? {
                        Some(below) => passing.push(below),
                        None => conditions.push(condition),
                    }
                }
                plan.inputs_mut().into_iter().try_for_each(|input| self.push(input, passing.clone(), cargo))?;
            }
        }
        let merges = self.settings.query_plan_merge_filters;
        conditions
            .chunk_by(|a, b| merges || a.clause == b.clause)
            .try_for_each(|filter| add_filter(plan, filter.to_vec()))
    }

    /// The condition as the input of `plan` would have it, if it may go there.
    fn below(&mut self, plan: &Plan, condition: &Condition, cargo: Cargo) -> Result<Option<Condition>> {
        let through = |columns| Ok(Some(condition.in_terms_of(columns)?).filter(|below| !below.expr.is_volatile()));
        let (step, obstacle) = match plan {
            Plan::Project { columns, .. } if columns.iter().any(|(_, expr)| expr.is_stateful()) => return Ok(None),
            Plan::Project { columns, .. } => return through(columns),
            _ if plan.inputs().is_empty() || !is_on(Rule::PushDownFilter, self.settings) => return Ok(None),
            Plan::Sort { .. } | Plan::Union(_) => return through(&[]),
            Plan::Aggregate { aggregation, .. } => {
                // With no keys there is a row even for no input, which only a filter above can remove.
                let keys = &aggregation.keys;
                let on_keys = !keys.is_empty() && condition.reads_only(|id| keys.iter().any(|(key, _)| *key == id));
                (
                    if aggregation.is_distinct { "DISTINCT" } else { "GROUP BY" },
                    (!on_keys).then_some("it needs an aggregate's result"),
                )
            }
            Plan::ArrayJoin { step, .. } => {
                let is_on_rows = condition.reads_only(|id| step.adds().iter().all(|(element, _)| *element != id));
                ("ARRAY JOIN", (!is_on_rows).then_some("it is about the array's elements"))
            }
            Plan::LimitBy { step, .. } => {
                let on_keys = condition.reads_only(|id| step.keys.iter().any(|key| key.as_column() == Some(id)));
                let may_pass = on_keys && self.settings.profile.filters_pass_limit_by;
                ("LIMIT BY", (!may_pass).then_some("other rows could take the places of those it removes"))
            }
            Plan::Final { step, .. } => {
                let on_keys = condition.reads_only(|id| step.keys.iter().any(|key| key.as_column() == Some(id)));
                (
                    "FINAL",
                    (!on_keys).then_some("it is not about the sorting key, so it must see each row's last version"),
                )
            }
            Plan::Window { .. } => ("the window function", Some("no filter passes one, even on its partition key")),
            _ => ("LIMIT", Some("other rows would take the places of those it removes")),
        };
        if cargo == Cargo::Filters {
            let (quoted, span) = (self.quote(&condition.expr), condition.span);
            match obstacle {
                Some(why) => {
                    self.notes.declined(Rule::PushDownFilter, span, format!("{quoted} stays above {step}: {why}."))
                }
                None => self.notes.fired(Rule::PushDownFilter, span, format!("{quoted} moves below {step}.")),
            }
        }
        match plan {
            _ if obstacle.is_some() => Ok(None),
            Plan::Aggregate { aggregation, .. } => through(&aggregation.keys),
            _ => through(&[]),
        }
    }
}

/// A runtime filter that is there already becomes the end of the new one.
pub(super) fn add_filter(plan: &mut Plan, mut conditions: Vec<Condition>) -> Result<()> {
    let Some(span) = conditions.first().map(|first| first.clause) else { return Ok(()) };
    if let Plan::Filter { input, condition, span, .. } = plan
        && condition.is_runtime_filter()
    {
        conditions.extend(Condition::parts(condition, *span));
        *plan = std::mem::take(input);
    }
    if let Some(condition) = all_of(conditions.into_iter().map(|condition| condition.expr).collect())? {
        *plan = std::mem::take(plan).filter(condition, span);
    }
    Ok(())
}
