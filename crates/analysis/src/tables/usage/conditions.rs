//! Takes ON and WHERE apart into pairs of equated columns and tests of one column.

use joinscope_sql::ast::{Expr, ExprKind};

use super::relations::Scope;
use super::terms::Term;
use super::{COLUMN, Condition, Pair, Reader};
use crate::tables::tokens::on_one_line;

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Of the left side and the right.
    pub keeps_unmatched: [bool; 2],
    /// The relation on the right, if that is not always the second operand's.
    pub right: Option<usize>,
    pub repeats: bool,
    /// Whether it goes without saying that other conditions are left to chance, as in HAVING.
    pub is_quiet: bool,
}

/// Of a tuple, or the expression alone.
pub(super) fn parts(expr: &Expr) -> &[Expr] {
    expr.as_call("tuple").unwrap_or(std::slice::from_ref(expr))
}

impl Reader<'_> {
    /// All of `conditions` must hold, so those on one column make one filter.
    pub(super) fn conditions(&mut self, conditions: &[&Expr], scope: &Scope<'_>, context: Context) {
        let (mut pending, mut tests): (Vec<_>, Vec<Term>) = (conditions.iter().rev().copied().collect(), Vec::new());
        while let Some(expr) = pending.pop() {
            if let Some(operands) = expr.as_call("and") {
                pending.extend(operands.iter().rev());
                continue;
            }
            let mut term = self.term(expr, scope);
            if let Some(place) = term.place() {
                term.sql = on_one_line(&term.sql);
                match tests.iter_mut().find(|known| known.place() == Some(place)) {
                    Some(known) => {
                        known.sql = format!("{} AND {}", operand(&known.sql), operand(&term.sql));
                        known.constants.append(&mut term.constants);
                    }
                    None => tests.push(term),
                }
            } else if let Some(operands) = expr.as_call("or").or(expr.as_call("not")) {
                let is_negated = expr.as_call("not").is_some();
                let keeps_unmatched = [context.keeps_unmatched[0] || is_negated, context.keeps_unmatched[1]];
                operands
                    .iter()
                    .for_each(|each| self.conditions(&[each], scope, Context { keeps_unmatched, ..context }));
            } else if !self.equates(expr, scope, context) && !term.is_constant() && !context.is_quiet {
                let sql = on_one_line(expr.span.of(scope.text));
                if !self.usage.unshaped.contains(&sql) && expr.as_call("exists").is_none() {
                    self.usage.unshaped.push(sql);
                }
            }
        }
        for Term { sql, places, constants } in tests {
            let filter = Condition { column: places[0].column, sql, constants };
            if !self.usage.filters.contains(&filter) {
                self.usage.filters.push(filter);
            }
        }
    }

    /// Whether `expr` is an equality between columns, or an IN with a subquery.
    fn equates(&mut self, expr: &Expr, scope: &Scope<'_>, mut context: Context) -> bool {
        let ExprKind::Call(function, operands) = &expr.kind else { return false };
        let [left, right] = &operands[..] else { return false };
        let others: Vec<Term> = match function.as_str() {
            "equals" | "isNotDistinctFrom" => parts(right).iter().map(|part| self.term(part, scope)).collect(),
            "in" | "globalIn" | "notIn" | "globalNotIn" => {
                let columns = match &right.kind {
                    ExprKind::Subquery(query) => self.subquery(query, scope),
                    ExprKind::Name(name) if let Some(columns) = scope.cte(&name.join(".")) => columns.clone(),
                    ExprKind::Name(_)
                        if let Some(name) = Self::name_in(right).filter(|it| self.schema.find(it).is_some()) =>
                    {
                        self.stored(name, right.span)
                    }
                    _ => return false,
                };
                context.keeps_unmatched[0] |= function.ends_with("otIn");
                self.as_new_relation(columns).into_iter().map(|(_, term)| term).collect()
            }
            _ => return false,
        };
        let mut is_paired = false;
        for (part, other) in parts(left).iter().zip(&others) {
            let part = self.term(part, scope);
            is_paired |= self.pair(&part, other, context);
        }
        is_paired
    }

    /// Whether the two are columns of different relations.
    pub(super) fn pair(&mut self, left: &Term, right: &Term, context: Context) -> bool {
        let (Some(first), Some(second)) = (left.place(), right.place()) else { return false };
        let pair = Pair {
            sides: if context.right == Some(first.relation) { [second, first] } else { [first, second] },
            keeps_unmatched: context.keeps_unmatched,
            repeats: context.repeats,
            is_wrapped: left.sql != COLUMN || right.sql != COLUMN,
        };
        let is_join = pair.relations()[0] != pair.relations()[1];
        if is_join && self.usage.pairs.iter().all(|known| known.sides != pair.sides) {
            self.usage.pairs.push(pair);
        }
        is_join
    }
}

fn operand(sql: &str) -> String {
    let has_or = sql.to_ascii_uppercase().contains(" OR ") && !(sql.starts_with('(') && sql.ends_with(')'));
    if has_or { format!("({sql})") } else { sql.to_owned() }
}
