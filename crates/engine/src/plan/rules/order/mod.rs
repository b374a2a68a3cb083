//! Joins a chain of tables in the order that ClickHouse expects to make the fewest rows.

mod graph;
mod search;

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::plan::Rule;

use self::graph::{Graph, Tables};
use self::search::Search;
use super::Planner;
use crate::error::Result;
use crate::functions::all_of;
use crate::plan::{Clause, JoinInput, JoinPlan, Plan};

impl Planner<'_> {
    /// Leaves every join under `plan` with its sides, and their estimates.
    pub(super) fn arrange_joins(&mut self, plan: &mut Plan) -> Result<()> {
        let schema = plan.schema();
        let Some(mut graph) = Graph::take_from(plan)? else {
            plan.inputs_mut().into_iter().try_for_each(|input| self.arrange_joins(input))?;
            if let Plan::Join(join) = plan {
                self.swap_sides(join);
            }
            return Ok(());
        };
        for table in &mut graph.tables {
            self.arrange_joins(&mut table.plan)?;
            table.estimate = table.plan.estimated_rows();
        }
        let search = Search::run(&graph);
        self.note_order(&graph, &search);
        let (all, renamed) = (graph.all(), graph.renamed(schema));
        *plan = self.build(&mut graph, &search, all)?.plan.project(renamed);
        Ok(())
    }

    fn note_order(&mut self, graph: &Graph, search: &Search) {
        let unknown =
            graph.tables.iter().filter(|table| table.estimate.is_err()).map(|table| format!("`{}`", table.name));
        let unknown = unknown.collect::<Vec<_>>().join(", ");
        let caveat = if unknown.is_empty() {
            unknown
        } else {
            format!(" The planner has no estimate for {unknown}, and assumes a single row.")
        };
        let order = search.text(graph, graph.all());
        if search.joined_sets(graph.all()) == graph.written {
            self.notes.declined(
                Rule::OrderJoins,
                graph.span,
                format!("The written order stays, as no other is expected to make fewer rows: {order}.{caveat}"),
            );
        } else {
            self.notes.fired(Rule::OrderJoins, graph.span, format!("The order changes: {order}.{caveat}"));
        }
    }

    /// The join of `tables`, as a side that still lacks its keys.
    fn build(&mut self, graph: &mut Graph, search: &Search, tables: Tables) -> Result<JoinInput> {
        let Some([left_tables, right_tables]) = search.split(tables) else { return Ok(graph.take_table(tables)) };
        let (left, right) = (self.build(graph, search, left_tables)?, self.build(graph, search, right_tables)?);
        let attached = |mut join: JoinPlan, [left, right]: [JoinInput; 2]| {
            join.left = JoinInput { clauses: join.left.clauses, ..left };
            join.right = JoinInput { clauses: join.right.clauses, ..right };
            join
        };
        let mut join = match [left_tables, right_tables].map(|side| graph.take_attachment(side)) {
            [_, Some(join)] => attached(join, [left, right]),
            [Some(join), _] => {
                let mut join = attached(join, [right, left]);
                join.mirror();
                join
            }
            [None, None] => {
                let (pairs, residual) = graph.between(left_tables, right_tables).expect("the search has checked it");
                let (left_keys, right_keys): (Vec<_>, _) =
                    pairs.into_iter().map(|[left, right]| (left.clone(), right.clone())).unzip();
                let keyed = |input, keys| JoinInput { clauses: vec![Clause { keys, condition: None }], ..input };
                let kind = if left_keys.is_empty() && residual.is_empty() { JoinKind::Cross } else { JoinKind::Inner };
                let (sides, span) =
                    ([keyed(left, left_keys), keyed(right, right_keys)], graph.span_between(left_tables, right_tables));
                JoinPlan {
                    residual: all_of(residual.into_iter().cloned().collect())?,
                    ..JoinPlan::new(sides, (kind, Strictness::All), graph.settings.clone(), span)
                }
            }
        };
        self.swap_sides(&mut join);
        Ok(JoinInput {
            outputs: [&join.left.outputs[..], &join.right.outputs].concat(),
            name: join.label(),
            column_names: [&join.left.column_names[..], &join.right.column_names].concat(),
            span: join.left.span,
            plan: Plan::Join(Box::new(join)),
            ..JoinInput::default()
        })
    }
}
