//! The planner: a file for each rewrite that ClickHouse makes, with the same blind spots.
//!
//! A rule says what it did, or why it held back, in a note. The plan view shows those.

mod join_filters;
mod notes;
mod order;
mod outer_join;
mod pre_aggregation;
mod prewhere;
mod prune;
mod push_down;
mod runtime_filter;
mod swap;
mod trivial_count;
mod unused_join;
mod use_indexes;
mod use_projection;

use joinscope_trace::plan::Rule;

pub(crate) use self::notes::Notes;
use self::prune::JoinColumns;
use self::use_indexes::show_filter_to_indexes;
use super::{ColumnNames, Plan, Relation, Watchable};
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::join;
use crate::settings::{Settings, Switch};

pub(crate) struct Planner<'a> {
    /// A join brings its own, which differ if its subquery has SETTINGS.
    pub settings: &'a Settings,
    pub names: &'a mut ColumnNames,
    pub notes: &'a mut Notes,
    pub watchables: &'a mut Vec<Watchable>,
    /// How many column ids are taken.
    pub columns: &'a mut u32,
}

impl Planner<'_> {
    pub fn optimize(&mut self, Relation { plan, columns }: &mut Relation) -> Result<()> {
        let wanted = || columns.iter().map(|column| column.id).collect();
        self.names.learn(plan);
        self.allow_indexes(plan, false);
        self.prune(plan, wanted(), JoinColumns::Pruned);
        self.push_filters(plan)?;
        let join_columns =
            if is_on(Rule::PruneColumns, self.settings) { JoinColumns::Pruned } else { JoinColumns::Settled };
        self.prune(plan, wanted(), join_columns);
        self.arrange_joins(plan)?;
        self.settle_joins(plan)?;
        self.prune(plan, wanted(), join_columns);
        self.plan_scans(plan)
    }

    /// Runtime filters come after every estimate, since they would hide those of the tables that they reach.
    fn settle_joins(&mut self, plan: &mut Plan) -> Result<()> {
        plan.visit_up(&mut |plan| {
            if let Plan::Join(join) = plan {
                self.add_runtime_filters(join)?;
                join.ordinal = self.watchables.len();
                self.watchables.push(join::choose(join));
            }
            Ok(())
        })
    }

    fn plan_scans(&mut self, plan: &mut Plan) -> Result<()> {
        plan.visit_up(&mut |plan| {
            self.note_pruned_columns(plan);
            self.count_without_reading(plan);
            show_filter_to_indexes(plan);
            self.move_to_prewhere(plan)
        })?;
        plan.visit_up(&mut |plan| self.use_pre_aggregation(plan))?;
        plan.visit_up(&mut |plan| self.use_sorted_projection(plan))?;
        self.check_projection_is_used(plan)?;
        plan.scans().into_iter().try_for_each(|scan| self.note_indexes(scan))
    }

    fn new_column(&mut self) -> ColumnId {
        *self.columns += 1;
        ColumnId(*self.columns - 1)
    }

    fn quote(&self, expr: &Expr) -> String {
        format!("`{}`", self.names.text(expr))
    }
}

fn is_on(rule: Rule, settings: &Settings) -> bool {
    // Sides are swapped as a part of ordering the joins.
    let orders_joins = settings.query_plan_optimize_join_order_limit > 0;
    match rule {
        Rule::PruneColumns => settings.query_plan_remove_unused_columns,
        Rule::RemoveUnusedJoin => settings.query_plan_remove_unused_joins,
        Rule::OuterToInner => settings.query_plan_convert_outer_join_to_inner_join,
        Rule::AnyToSemi => settings.query_plan_convert_any_join_to_semi_or_anti_join,
        Rule::FilterToKey => settings.query_plan_merge_filter_into_join_condition,
        Rule::PushDownFilter => settings.query_plan_filter_push_down,
        Rule::PushDownOr => settings.use_join_disjunctions_push_down,
        Rule::OrderJoins => orders_joins,
        Rule::SwapSides => orders_joins && settings.query_plan_join_swap_table != Switch::Off,
        Rule::RuntimeFilter => settings.enable_join_runtime_filters,
        Rule::Prewhere => settings.optimize_move_to_prewhere,
        Rule::UseProjection => settings.optimize_use_projections,
        Rule::UseIndexes => settings.use_skip_indexes,
        Rule::TrivialCount => settings.optimize_trivial_count_query,
    }
}
