//! Drops every column that nothing above reads. It decides what a scan reads, and what a join has to store.

use std::collections::BTreeSet;

use joinscope_trace::Side;
use joinscope_trace::plan::Rule;

use super::Planner;
use crate::block::ColumnId;
use crate::expr::Expr;
use crate::plan::{JoinPlan, Plan};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JoinColumns {
    Pruned,
    /// A join goes on returning a column that only a filter needed, though the filter has moved below it.
    Settled,
}

impl Planner<'_> {
    pub(super) fn prune(&mut self, plan: &mut Plan, mut needed: BTreeSet<ColumnId>, joins: JoinColumns) {
        self.remove_unused_join(plan, &needed);
        match plan {
            Plan::Scan(scan) => scan.keep_only(&needed),
            Plan::Join(join) => return self.prune_join(join, &needed, joins),
            Plan::Filter { condition, dropped, .. } => {
                *dropped = &condition.columns() - &needed;
                needed.extend(&*dropped);
            }
            Plan::Project { columns, .. } => {
                columns.retain(|(id, _)| needed.contains(id));
                needed = read_by(columns.iter().map(|(_, expr)| expr));
            }
            Plan::Aggregate { aggregation, .. } => {
                aggregation.aggregates.retain(|(id, _)| needed.contains(id));
                needed = read_by(aggregation.reads());
            }
            Plan::Window { step, .. } => {
                step.functions.retain(|(id, _)| needed.contains(id));
                needed.extend(read_by(step.reads()));
            }
            Plan::ArrayJoin { step, .. } => {
                step.dropped = &read_by(step.arrays.iter().map(|(_, array)| array)) - &needed;
                needed.extend(&step.dropped);
            }
            Plan::Final { .. } | Plan::LimitBy { .. } | Plan::Sort { .. } => needed.extend(read_by(plan.exprs())),
            Plan::Generate(generator) => generator.columns.retain(|(id, _)| needed.contains(id)),
            Plan::Numbers { .. } | Plan::OneRow | Plan::Limit { .. } | Plan::Union(_) => {}
        }
        plan.inputs_mut().into_iter().for_each(|input| self.prune(input, needed.clone(), joins));
    }

    fn prune_join(&mut self, join: &mut JoinPlan, needed: &BTreeSet<ColumnId>, joins: JoinColumns) {
        let in_residual = read_by(&join.residual);
        for side in [Side::Left, Side::Right] {
            let input = join.input_mut(side);
            if joins == JoinColumns::Pruned {
                input.outputs.retain(|(id, _)| needed.contains(id));
            }
            let mut read = read_by(input.computed().map(|(_, expr)| expr));
            let is_carried = |id: &ColumnId| !needed.contains(id) && !read.contains(id) && side == Side::Right;
            for id in input.outputs.iter().map(|(id, _)| *id).filter(is_carried) {
                let text = format!(
                    "The join still stores `{}`: its columns were fixed before the filter moved below it.",
                    self.names.of(id)
                );
                self.notes.declined(Rule::PruneColumns, input.span, text);
            }
            read.extend(input.outputs.iter().map(|(id, _)| *id).chain(in_residual.iter().copied()));
            self.prune(&mut input.plan, read, joins);
        }
    }

    pub(super) fn note_pruned_columns(&mut self, plan: &Plan) {
        if let Plan::Scan(scan) = plan
            && scan.columns.len() < scan.table.columns.len()
        {
            let (read, all) = (scan.columns.len(), scan.table.columns.len());
            self.notes.fired(
                Rule::PruneColumns,
                scan.span,
                format!("`{}` is read for {read} of its {all} columns.", scan.name),
            );
        }
    }
}

fn read_by<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<ColumnId> {
    exprs.into_iter().flat_map(Expr::columns).collect()
}
