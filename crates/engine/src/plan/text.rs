//! Expressions as text, for people. The planner makes some that no part of the query spells out.

use std::collections::BTreeMap;

use joinscope_trace::inserted;

use super::Plan;
use crate::block::ColumnId;
use crate::column::Quoting;
use crate::expr::{Call, Expr, ExprKind};
use crate::storage::Table;

/// A longer text is cut short.
const MAX_CHARS: usize = 160;

/// Each with how tightly it binds.
const OPERATORS: &[(&str, &str, u8)] = &[
    ("or", " OR ", 1),
    ("and", " AND ", 2),
    ("equals", " = ", 3),
    ("notEquals", " != ", 3),
    ("less", " < ", 3),
    ("lessOrEquals", " <= ", 3),
    ("greater", " > ", 3),
    ("greaterOrEquals", " >= ", 3),
    ("like", " LIKE ", 3),
    ("plus", " + ", 4),
    ("minus", " - ", 4),
    ("multiply", " * ", 5),
    ("divide", " / ", 5),
    ("modulo", " % ", 5),
];

#[derive(Default)]
pub(crate) struct ColumnNames(BTreeMap<ColumnId, String>);

impl ColumnNames {
    /// For the expressions of its keys and indexes.
    pub fn of_table(table: &Table) -> Self {
        Self(inserted(table.columns.iter().map(|column| (column.id, column.name.clone()))))
    }

    pub fn set(&mut self, id: ColumnId, name: String) {
        self.0.insert(id, name);
    }

    /// A computed column with no name goes by its definition.
    pub(super) fn learn(&mut self, plan: &Plan) {
        plan.inputs().into_iter().for_each(|input| self.learn(input));
        let computed = match plan {
            Plan::Project { columns, .. } => columns,
            Plan::Aggregate { aggregation, .. } => &aggregation.keys,
            _ => return,
        };
        for (id, expr) in computed {
            let text = self.text(expr);
            self.0.entry(*id).or_insert(text);
        }
    }

    /// Only a lambda's parameter has no name.
    pub fn of(&self, id: ColumnId) -> &str {
        self.0.get(&id).map_or("x", String::as_str)
    }

    pub fn text(&self, expr: &Expr) -> String {
        self.text_within(expr, 0)
    }

    /// An OR is in brackets.
    pub fn operand_of_and(&self, expr: &Expr) -> String {
        self.text_within(expr, 1)
    }

    pub fn conjunction(&self, conditions: &[Expr]) -> String {
        match conditions {
            [only] => self.text(only),
            _ => shortened(conditions.iter().map(|each| self.operand_of_and(each)).collect::<Vec<_>>().join(" AND ")),
        }
    }

    fn text_within(&self, expr: &Expr, outer_binding: u8) -> String {
        let mut text = String::new();
        self.write(expr, outer_binding, &mut text);
        shortened(text)
    }

    pub fn list<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> String {
        exprs.into_iter().map(|expr| self.text(expr)).collect::<Vec<_>>().join(", ")
    }

    fn write(&self, expr: &Expr, outer_binding: u8, out: &mut String) {
        match &*expr.kind {
            _ if out.len() > 4 * MAX_CHARS => {}
            ExprKind::Column(id) => out.push_str(self.of(*id)),
            ExprKind::Constant(value) => {
                let mut bytes = Vec::new();
                value.write_text(0, Quoting::Quoted, &mut bytes);
                out.push_str(&String::from_utf8_lossy(&bytes));
            }
            ExprKind::Lambda(_, body) => {
                out.push_str("x -> ");
                self.write(body, 0, out);
            }
            ExprKind::Call(call) if expr.as_membership().is_some() => {
                self.write(&call.arguments[0], 3, out);
                call.name.split_whitespace().for_each(|word| out.extend([" ", word]));
            }
            ExprKind::Call(call) => match OPERATORS.iter().find(|(name, ..)| **name == *call.name) {
                Some(&(_, operator, binding)) => {
                    self.write_arguments(call, (operator, binding), binding <= outer_binding, out)
                }
                None => {
                    out.push_str(&call.name);
                    self.write_arguments(call, (", ", 0), true, out);
                }
            },
        }
    }

    fn write_arguments(&self, call: &Call, (separator, binding): (&str, u8), bracketed: bool, out: &mut String) {
        out.extend(bracketed.then_some('('));
        for (index, argument) in call.arguments.iter().enumerate() {
            out.extend((index > 0).then_some(separator));
            self.write(argument, binding, out);
        }
        out.extend(bracketed.then_some(')'));
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}
