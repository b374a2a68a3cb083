//! A plan as the plan view and EXPLAIN show it. Projections are left out: they only name and compute columns.

use std::collections::BTreeSet;

use joinscope_sql::Span;
use joinscope_trace::SortFew;
use joinscope_trace::plan::{NodeFigures, NodeKind, PlanNode, PlanReport};
use joinscope_trace::units;

use super::{
    JoinInput, JoinPlan, OrderKey, Plan, QueryPlan, Relation, SIDES, Scan, Subquery, SubqueryResult, range_of, span_of,
};
use crate::expr::Expr;

/// The address of the [`Plan`] or the [`Relation`] that a node stands for. A plan does not move while it runs.
pub(crate) type NodeKey = *const ();

pub(crate) fn key_of<T>(node: &T) -> NodeKey {
    std::ptr::from_ref(node).cast()
}

struct Builder<'a> {
    query: &'a QueryPlan,
    nodes: Vec<PlanNode>,
    keys: Vec<NodeKey>,
    /// Those that no node has as an input yet.
    subqueries: Vec<&'a Subquery>,
}

impl QueryPlan {
    /// With a key for each node.
    pub fn outline(&self) -> (PlanReport, Vec<NodeKey>) {
        let mut builder =
            Builder { query: self, nodes: Vec::new(), keys: Vec::new(), subqueries: self.subqueries.iter().collect() };
        let mut result = builder.relation(NodeKind::Result, &self.main);
        // One whose value is not needed still runs.
        while let Some(subquery) = builder.subqueries.pop() {
            result.inputs.push(builder.subquery(subquery));
        }
        builder.add(result, key_of(&self.main.columns));
        (PlanReport { nodes: builder.nodes, rules: self.rules.clone() }, builder.keys)
    }
}

fn node(kind: NodeKind, subject: impl Into<String>, spans: impl IntoIterator<Item = Span>) -> PlanNode {
    let mut spans: Vec<_> = spans.into_iter().filter_map(range_of).collect();
    spans.sort_few_by_key(|span| span.start);
    spans.dedup();
    let (details, inputs, side, watchable, columns) = Default::default();
    PlanNode {
        kind,
        subject: subject.into(),
        details,
        spans,
        inputs,
        side,
        watchable,
        columns,
        figures: NodeFigures::default(),
    }
}

fn detail(label: &str, value: String) -> Option<(String, String)> {
    (!value.is_empty()).then(|| (label.to_owned(), value))
}

fn detailed(node: PlanNode, details: impl IntoIterator<Item = Option<(String, String)>>) -> PlanNode {
    PlanNode { details: details.into_iter().flatten().collect(), ..node }
}

impl<'a> Builder<'a> {
    fn add(&mut self, node: PlanNode, key: NodeKey) -> usize {
        self.nodes.push(node);
        self.keys.push(key);
        self.keys.len() - 1
    }

    fn relation(&mut self, kind: NodeKind, relation: &'a Relation) -> PlanNode {
        let names: Vec<_> = relation.columns.iter().map(|column| column.name.as_str()).collect();
        PlanNode { inputs: self.step(&relation.plan), ..node(kind, names.join(", "), []) }
    }

    fn subquery(&mut self, subquery: &'a Subquery) -> usize {
        let (kind, watchable) = match subquery.result {
            SubqueryResult::Set { ordinal, .. } => (NodeKind::Set, Some(ordinal)),
            SubqueryResult::Scalar(..) => (NodeKind::Scalar, None),
        };
        let node = PlanNode {
            watchable,
            spans: range_of(subquery.span).into_iter().collect(),
            ..self.relation(kind, &subquery.relation)
        };
        self.add(node, key_of(&subquery.relation.columns))
    }

    /// The node that `plan`'s rows come from, if any, and then the subqueries of the projections above that.
    fn step(&mut self, plan: &'a Plan) -> Vec<usize> {
        let inputs: Vec<_> = plan.inputs().into_iter().map(|input| self.step(input)).collect();
        if let Plan::Join(_) = plan {
            for (side, first) in
                SIDES.into_iter().zip(&inputs).filter_map(|(side, input)| Some((side, *input.first()?)))
            {
                self.nodes[first].side = Some(side);
            }
        }
        let mut inputs = inputs.concat();
        let mut spans = Vec::new();
        plan.exprs().into_iter().for_each(|expr| spans_of_subqueries(expr, &mut spans));
        for span in spans {
            if let Some(at) = self.subqueries.iter().position(|subquery| subquery.span == span) {
                let subquery = self.subqueries.remove(at);
                inputs.push(self.subquery(subquery));
            }
        }
        match self.describe(plan) {
            Some(node) => vec![self.add(PlanNode { inputs, ..node }, key_of(plan))],
            None => inputs,
        }
    }

    fn describe(&self, plan: &Plan) -> Option<PlanNode> {
        let names = &self.query.names;
        Some(match plan {
            Plan::Project { .. } => return None,
            Plan::Scan(scan) => self.scan(scan),
            Plan::Join(join) => self.join(join),
            Plan::Final { step, .. } => {
                detailed(node(NodeKind::Final, "", [step.span]), [detail("Merges by", names.list(&step.keys))])
            }
            Plan::OneRow => node(NodeKind::Generate, "one row", []),
            Plan::Numbers { span, .. } => node(NodeKind::Generate, "numbers", [*span]),
            Plan::Generate(generator) => node(NodeKind::Generate, generator.name, [generator.span]),
            Plan::Filter { condition, span, .. } => {
                let parts = condition.conjuncts();
                let spans = parts.iter().map(|part| span_of(part).unwrap_or(*span));
                detailed(node(NodeKind::Filter, "", spans), self.conditions("Keeps", &parts))
            }
            Plan::Aggregate { aggregation, .. } => {
                let kind = if aggregation.is_distinct { NodeKind::Distinct } else { NodeKind::Aggregate };
                let keys = names.list(aggregation.keys.iter().map(|(_, key)| key));
                let states: Vec<_> = aggregation.aggregates.iter().map(|(id, _)| names.of(*id)).collect();
                let node = PlanNode { watchable: aggregation.ordinal, ..node(kind, "", [aggregation.span]) };
                detailed(node, [detail("Keys", keys), detail("States", states.join(", "))])
            }
            Plan::Window { step, .. } => {
                let functions: Vec<_> = step.adds().iter().map(|(id, _)| names.of(*id)).collect();
                detailed(node(NodeKind::Window, "", [step.span]), [detail("Computes", functions.join(", "))])
            }
            Plan::ArrayJoin { step, .. } => node(NodeKind::ArrayJoin, names.list(plan.exprs()), [step.span]),
            Plan::Sort { keys, limit, span, .. } => {
                let key = |key: &OrderKey| names.text(&key.expr) + if key.descending { " DESC" } else { "" };
                let keys = detail("By", keys.iter().map(key).collect::<Vec<_>>().join(", "));
                detailed(
                    node(NodeKind::Sort, "", [*span]),
                    [keys, limit.and_then(|rows| detail("Keeps", units::count_of(rows, "row")))],
                )
            }
            Plan::LimitBy { step, .. } => {
                let keeps = format!("{} of each", units::count_of(step.count, "row"));
                detailed(node(NodeKind::LimitBy, names.list(&step.keys), [step.span]), [detail("Keeps", keeps)])
            }
            Plan::Limit { offset, count, span, .. } => {
                let count = if *count == u64::MAX { String::new() } else { units::count(*count) };
                detailed(
                    node(NodeKind::Limit, count, [*span]),
                    [detail("Skips", units::count_of(*offset, "row")).filter(|_| *offset > 0)],
                )
            }
            Plan::Union(_) => node(NodeKind::Union, "", []),
        })
    }

    /// Runtime filters get a line of their own.
    fn conditions(&self, label: &str, conditions: &[Expr]) -> [Option<(String, String)>; 2] {
        [(label, false), ("Runtime filter", true)].map(|(label, is_runtime)| {
            let own = conditions.iter().filter(|each| each.is_runtime_filter() == is_runtime);
            detail(label, own.map(|each| self.query.names.operand_of_and(each)).collect::<Vec<_>>().join(" AND "))
        })
    }

    fn scan(&self, scan: &Scan) -> PlanNode {
        let columns: Vec<_> =
            scan.columns.iter().map(|&(_, position)| scan.table.columns[position].name.as_str()).collect();
        let written = scan.prewhere.iter().filter(|each| !each.is_runtime_filter()).filter_map(span_of);
        let mut node = node(NodeKind::Scan, &scan.name, written.chain([scan.span]));
        node.figures.bytes_stored = scan.stored_bytes(|_| true);
        detailed(
            node,
            [detail("Columns", columns.join(", "))].into_iter().chain(self.conditions("PREWHERE", &scan.prewhere)),
        )
    }

    fn join(&self, join: &JoinPlan) -> PlanNode {
        let names = &self.query.names;
        let branches = join.left.clauses.iter().zip(&join.right.clauses).map(|(left, right)| {
            let keys = left
                .keys
                .iter()
                .zip(&right.keys)
                .map(|(left, right)| format!("{} = {}", names.text(&left.expr), names.text(&right.expr)));
            let conditions =
                left.condition.iter().chain(&right.condition).map(|(_, condition)| names.operand_of_and(condition));
            keys.chain(conditions).collect::<Vec<_>>().join(" AND ")
        });
        let estimate = |input: &JoinInput| input.estimate.map_or("unknown".to_owned(), units::count);
        let stored: BTreeSet<_> = join.payload(SIDES[1]).into_iter().map(|id| names.of(id)).collect();
        let subject = format!("{}, {}", join.kind_text(), join.algorithm);
        let details = [
            detail("On", branches.collect::<Vec<_>>().join(" OR ")),
            detail("Nearest", names.list(join.left.asof.iter().chain(&join.right.asof).map(|key| &key.expr))),
            detail("Then tests", names.list(&join.residual)),
            detail("Right side", format!("{}{}", join.right.name, if join.is_swapped { " (swapped)" } else { "" })),
            detail("Right columns", stored.into_iter().collect::<Vec<_>>().join(", ")),
            detail("Estimated rows", format!("{} left, {} right", estimate(&join.left), estimate(&join.right)))
                .filter(|_| join.settings.query_plan_optimize_join_order_limit > 0),
        ];
        detailed(PlanNode { watchable: Some(join.ordinal), ..node(NodeKind::Join, subject, [join.span]) }, details)
    }
}

fn spans_of_subqueries(expr: &Expr, spans: &mut Vec<Span>) {
    if expr.is_deferred() {
        spans.extend(span_of(expr));
        expr.children().iter().for_each(|child| spans_of_subqueries(child, spans));
    }
}
