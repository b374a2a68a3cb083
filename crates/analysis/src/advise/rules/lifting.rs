//! Has a subquery over one table compute parts of the block's expressions.

use joinscope_sql::ast::{Expr, ExprKind};

use crate::advise::block::Block;
use crate::advise::draft::Draft;

/// The subquery's new columns: each name, and what it computes.
#[derive(Default)]
pub(super) struct Lifted(pub Vec<(String, String)>);

impl Lifted {
    /// The column that holds `sql`, as the block calls it.
    pub fn column(&mut self, block: &Block, table: usize, wanted: &str, sql: String) -> Option<String> {
        let known = self.0.iter().position(|(_, own)| *own == sql);
        let place = known.unwrap_or_else(|| {
            self.0.push((block.fresh_name(wanted, &|name| self.0.iter().any(|(own, _)| own == name)), sql));
            self.0.len() - 1
        });
        Some(format!("{}.{}", block.qualifier(table)?, self.0[place].0))
    }

    /// Takes the largest calls that read only the table, of those that `is_wanted`.
    pub fn lift(&mut self, draft: &mut Draft, table: usize, is_wanted: &dyn Fn(&Expr) -> bool) -> Option<()> {
        let block = draft.block;
        let mut pending: Vec<_> = block.select.exprs().collect();
        while let Some(expr) = pending.pop() {
            let function = match &expr.kind {
                _ if draft.covers(expr.span) => continue,
                // Within one, a name can be its parameter.
                ExprKind::Lambda(..) => continue,
                // ON and WHERE are rebuilt from their conditions, and GROUP BY takes a tuple apart.
                ExprKind::Call(name, _) if !["and", "tuple"].contains(&name.as_str()) => Some(name.as_str()),
                ExprKind::Cast(..) => Some("cast"),
                _ => None,
            };
            match function
                .filter(|_| block.reads(expr.span) == 1 << table && block.is_portable(expr) && is_wanted(expr))
            {
                Some(function) => {
                    let column =
                        self.column(block, table, &name_for(block, expr, function), block.standalone(expr.span))?;
                    draft.replace(expr.span, column);
                }
                None => pending.extend(expr.children()),
            }
        }
        Some(())
    }

    pub fn items(&self) -> Vec<String> {
        self.0.iter().map(|(name, sql)| format!("{sql} AS {name}")).collect()
    }
}

/// Such as `length_body`.
pub(super) fn name_for(block: &Block, expr: &Expr, function: &str) -> String {
    let column = block.uses_in(expr.span).first().map_or("rows", |used| block.column(used.table, used.column).0);
    format!("{function} {column}")
}
