//! `rand()` has one value for a row wherever it is used, and so has `arrayJoin(a)`. Each such call becomes a column
//! just before its first use.

use super::Binder;
use super::expr::Names;
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::{Expr, ExprKind};
use crate::plan::Plan;
use crate::plan::steps::ArrayJoin;

impl<'a> Binder<'a> {
    /// Makes `plan` compute the volatile calls of `exprs`, which then read its columns instead.
    pub(super) fn once_per_row(
        &mut self,
        mut plan: Plan,
        mut exprs: Vec<&mut Expr>,
        names: &mut Names<'a>,
    ) -> Result<Plan> {
        loop {
            exprs.retain(|expr| expr.is_volatile());
            let mut calls = Vec::new();
            exprs.iter().for_each(|expr| _ = innermost(expr, &mut Vec::new(), &mut calls));
            if calls.is_empty() {
                return Ok(plan);
            }
            calls.retain(|call| names.computed.iter().all(|(known, _)| known != call));
            let mut added = Vec::new();
            for call in calls {
                let id = self.new_column();
                names.computed.push((call.clone(), Expr::column(id, call.data_type.clone())));
                let ExprKind::Call(parts) = &*call.kind else { continue };
                self.name_column(id, self.quote(parts.span));
                if &*parts.name == "arrayJoin" {
                    self.count_table()?;
                    let step = ArrayJoin::new(vec![(id, parts.arguments[0].clone())], false, parts.span);
                    plan = Plan::ArrayJoin { input: Box::new(plan), step };
                } else {
                    added.push((id, call));
                }
            }
            plan = plan.extend(added);
            let column =
                |part: &Expr| names.computed.iter().find(|(call, _)| call == part).map(|(_, column)| column.clone());
            for expr in &mut exprs {
                **expr = expr.replace(&column)?;
            }
        }
    }
}

/// Collects the volatile calls that hold no other, and says whether there were any. One that reads a parameter of a
/// lambda has a value for each element, and stays where it is.
fn innermost(expr: &Expr, parameters: &mut Vec<ColumnId>, found: &mut Vec<Expr>) -> bool {
    let outer = parameters.len();
    if let ExprKind::Lambda(own, _) = &*expr.kind {
        parameters.extend(own);
    }
    let holds_any = expr.children().iter().filter(|child| innermost(child, parameters, found)).count() > 0;
    parameters.truncate(outer);
    let is_one = !holds_any && expr.is_volatile_call() && expr.columns().iter().all(|id| !parameters.contains(id));
    if is_one && !found.contains(expr) {
        found.push(expr.clone());
    }
    holds_any || is_one
}
