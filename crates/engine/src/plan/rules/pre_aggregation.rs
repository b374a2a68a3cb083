//! Answers a GROUP BY by merging the states that a projection keeps, if its keys, filters and aggregates are all there.

use std::collections::BTreeSet;

use super::Planner;
use super::use_projection::{Obstacle, Split};
use crate::aggregates::Aggregate;
use crate::block::ColumnId;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::all_of;
use crate::plan::{Aggregation, ColumnNames, Plan, Scan};
use crate::storage::Projection;

/// An aggregation and the filters under it, in terms of its table's own columns.
struct Asked {
    keys: Vec<Expr>,
    aggregates: Vec<Aggregate>,
    filter: Vec<Expr>,
}

/// What a scan of the projection gives for each of the aggregation's keys, and then for each of its states.
type Given = Vec<Expr>;

impl Planner<'_> {
    pub(super) fn use_pre_aggregation(&mut self, plan: &mut Plan) -> Result<()> {
        let Plan::Aggregate { input, aggregation } = plan else { return Ok(()) };
        let Some(scan) = scan_under(input).filter(|_| !aggregation.is_distinct).map(|scan| scan.clone()) else {
            return Ok(());
        };
        let mut projections = self.projections_of(&scan);
        projections.retain(|projection| projection.aggregates.is_some());
        if projections.is_empty() {
            return Ok(());
        }
        let asked = Asked::of(aggregation, input)?;
        let candidates =
            projections.into_iter().map(|it| (it.clone(), self.aggregated_scan(&asked, &scan, &it))).collect();
        let Some((Split { projected, rest, .. }, given)) = self.choose_projection(&scan, candidates)? else {
            return Ok(());
        };

        let ids: Vec<_> = given.iter().map(|_| self.new_column()).collect();
        let (key_ids, state_ids) = ids.split_at(aggregation.keys.len());
        let filter = all_of(projected.filter.clone())?;
        let mut source = filter.into_iter().fold(Plan::Scan(projected), |plan, filter| plan.filter(filter, scan.span));
        source = source.project(ids.iter().copied().zip(given.iter().cloned()).collect());
        let named = aggregation.keys.iter().map(|(id, _)| *id).chain(aggregation.aggregates.iter().map(|(id, _)| *id));
        for (own, id) in named.zip(&ids) {
            self.names.set(*id, self.names.of(own).to_owned());
        }
        if let Some(table) = rest {
            scan_under(input).into_iter().for_each(|scan| scan.table = table.clone());
            let states = aggregation.aggregates.iter().map(|(_, aggregate)| aggregate.state());
            let aggregation = Aggregation {
                ordinal: None,
                keys: key_ids.iter().copied().zip(aggregation.keys.iter().map(|(_, key)| key.clone())).collect(),
                aggregates: state_ids.iter().copied().zip(states.collect::<Result<Vec<_>>>()?).collect(),
                input: aggregation.input.clone(),
                calls: Vec::new(),
                ..*aggregation
            };
            source = Plan::Union(vec![source, Plan::Aggregate { input: std::mem::take(input), aggregation }]);
        }
        **input = source;
        let mut columns = ids.iter().zip(given).map(|(id, given)| Expr::column(*id, given.data_type));
        aggregation.keys.iter_mut().zip(&mut columns).for_each(|((_, key), column)| *key = column);
        aggregation.aggregates.iter_mut().zip(columns).for_each(|((_, each), states)| *each = each.merging(states));
        Ok(())
    }

    fn aggregated_scan(
        &mut self,
        asked: &Asked,
        scan: &Scan,
        projection: &Projection,
    ) -> std::result::Result<(Scan, Given), Obstacle> {
        let texts = ColumnNames::of_table(&scan.table);
        let mut stored = Vec::new();
        for column in &projection.table.columns {
            let id = self.new_column();
            self.names.set(id, column.name.clone());
            stored.push((id, Expr::column(id, column.data_type.clone())));
        }
        let from_keys = |expr: &Expr| {
            let key = |part: &Expr| Some(stored[projection.values.iter().position(|key| key == part)?].1.clone());
            let is_covered = |it: &Expr| !it.is_volatile() && it.columns().first().is_none_or(|id| *id >= stored[0].0);
            expr.replace(&key)
                .ok()
                .filter(is_covered)
                .ok_or_else(|| format!("its keys do not give `{}`", texts.text(expr)))
        };
        let state = |wanted: &Aggregate| {
            let found = projection.aggregates.iter().flatten().position(|kept| kept == wanted);
            let missing = || format!("it does not keep `{}({})`", wanted.name, texts.list(&wanted.arguments));
            found.map(|at| stored[projection.values.len() + at].1.clone()).ok_or_else(missing)
        };
        let given = asked.keys.iter().map(from_keys).chain(asked.aggregates.iter().map(state));
        let given = given.collect::<std::result::Result<Given, _>>()?;
        let filter = asked.filter.iter().map(from_keys).collect::<std::result::Result<Vec<_>, _>>()?;
        let read: BTreeSet<ColumnId> = given.iter().chain(&filter).flat_map(Expr::columns).collect();
        let columns = stored.iter().map(|(id, _)| *id).zip(0..).filter(|(id, _)| read.contains(id)).collect();
        Ok((Scan { columns, filter, prewhere: Vec::new(), dropped: BTreeSet::new(), ..scan.clone() }, given))
    }
}

impl Asked {
    /// `input` is filters and computed columns over a scan.
    fn of(aggregation: &Aggregation, mut input: &Plan) -> Result<Self> {
        let mut asked = Self {
            keys: aggregation.keys.iter().map(|(_, key)| key.clone()).collect(),
            aggregates: aggregation.aggregates.iter().map(|(_, aggregate)| aggregate.clone()).collect(),
            filter: Vec::new(),
        };
        loop {
            match input {
                Plan::Filter { condition, .. } => asked.filter.splice(..0, condition.conjuncts()).for_each(drop),
                Plan::Project { columns, .. } => asked.rewrite(&|expr| {
                    expr.replace(&|part| Some(columns.iter().find(|(id, _)| part.as_column() == Some(*id))?.1.clone()))
                })?,
                Plan::Scan(scan) => {
                    asked.filter.splice(..0, scan.prewhere.clone());
                    asked.rewrite(&|expr| scan.in_table(expr))?;
                }
                _ => {}
            }
            let Some(below) = input.inputs().pop() else { return Ok(asked) };
            input = below;
        }
    }

    fn rewrite(&mut self, rewritten: &dyn Fn(&Expr) -> Result<Expr>) -> Result<()> {
        let inputs = self.aggregates.iter_mut().flat_map(|each| each.arguments.iter_mut().chain(&mut each.condition));
        for expr in self.keys.iter_mut().chain(&mut self.filter).chain(inputs) {
            *expr = rewritten(expr)?;
        }
        Ok(())
    }
}

fn scan_under(plan: &mut Plan) -> Option<&mut Scan> {
    match plan {
        Plan::Scan(scan) => Some(scan),
        Plan::Filter { input, .. } | Plan::Project { input, .. } => scan_under(input),
        _ => None,
    }
}
