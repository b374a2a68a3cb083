//! Drops every column that nothing above reads. It decides what a join has to store.

use std::collections::BTreeSet;

use super::Plan;
use crate::block::ColumnId;
use crate::expr::Expr;

pub(super) fn prune(plan: &mut Plan, mut needed: BTreeSet<ColumnId>) {
    match plan {
        Plan::Generate(_) => {}
        Plan::Scan(scan) => scan.columns.retain(|(id, _)| needed.contains(id)),
        Plan::Numbers { .. } | Plan::OneRow => {}
        Plan::Filter { input, condition, dropped, .. } => {
            *dropped = &condition.columns() - &needed;
            prune(input, &needed | dropped);
        }
        Plan::Project { input, columns } => {
            columns.retain(|(id, _)| needed.contains(id));
            prune(input, read_by(columns.iter().map(|(_, expr)| expr)));
        }
        Plan::Join(join) => {
            let in_residual = read_by(&join.residual);
            for side in [&mut join.left, &mut join.right] {
                side.outputs.retain(|(id, _)| needed.contains(id));
                let mut read = read_by(side.computed().map(|(_, expr)| expr));
                read.extend(side.outputs.iter().map(|(id, _)| *id).chain(in_residual.iter().copied()));
                prune(&mut side.plan, read);
            }
        }
        Plan::Aggregate { input, aggregation } => {
            aggregation.aggregates.retain(|(id, _)| needed.contains(id));
            prune(input, read_by(aggregation.reads()));
        }
        Plan::Window { input, step } => prune(input, &needed | &read_by(step.reads())),
        Plan::LimitBy { input, step } => prune(input, &needed | &read_by(&step.keys)),
        Plan::ArrayJoin { input, step } => prune(input, &needed | &read_by(step.arrays.iter().map(|(_, array)| array))),
        Plan::Sort { input, keys, .. } => {
            needed.extend(read_by(keys.iter().map(|key| &key.expr)));
            prune(input, needed);
        }
        Plan::Limit { input, .. } => prune(input, needed),
        Plan::Union(inputs) => inputs.iter_mut().for_each(|input| prune(input, needed.clone())),
    }
}

fn read_by<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<ColumnId> {
    exprs.into_iter().flat_map(Expr::columns).collect()
}
