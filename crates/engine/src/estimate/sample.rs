//! One run of a query on small tables, and what each of its steps did.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use futures::TryStreamExt;
use joinscope_trace::JoinStats;

use super::growth::{Lever, grown_count};
use super::keys::KeyCensus;
use super::scan::ScanCensus;
use super::tap::Tap;
use super::weight::Weight;
use crate::block::Block;
use crate::column::Column;
use crate::context::Context;
use crate::error::Result;
use crate::exec::{self, GroupCensus, run_query};
use crate::join::{self, JoinCensus};
use crate::plan::{NodeKey, Plan, QueryPlan, SubqueryResult, key_of};
use crate::settings::Settings;

/// A nested loop tests this many pairs in the time that a step takes for a row.
const PAIRS_PER_ROW: u64 = 4;

pub struct Sample {
    /// Boxed, as its steps go by their addresses.
    pub(super) plan: Box<QueryPlan>,
    /// The query's own, limits included.
    pub(super) settings: Settings,
    pub(super) steps: Vec<Step>,
    pub(super) notices: Vec<String>,
    /// Set once a figure has followed no whole power of the size.
    pub(super) is_irregular: Cell<bool>,
    effort: u64,
}

/// A node of the plan, a set or a `dictGet`. It has only the figures that its kind needs.
#[derive(Default)]
pub(crate) struct Step {
    pub(super) key: Option<NodeKey>,
    kind: Option<Discriminant<Plan>>,
    /// The names of the tables under it.
    tables: Vec<String>,
    /// What it handed on, or for a set or a `dictGet` what it was asked.
    pub rows: u64,
    pub weight: Weight,
    /// The fewest rows that it or any step under it handed on.
    pub(super) fewest_rows: u64,
    /// Of the table or the dictionary that it reads.
    pub table_rows: u64,
    pub keys: KeyCensus,
    pub(super) scan: ScanCensus,
    pub join: JoinCensus,
    pub groups: GroupCensus,
}

impl Sample {
    /// `context` has a tap and no limits. `settings` are the query's own.
    pub(crate) async fn take(plan: QueryPlan, settings: Settings, context: &Rc<Context>) -> Result<Self> {
        let plan = Box::new(plan);
        let tap = context.tap.as_ref().expect("a sample run is tapped");
        let mut rows = run_query(&plan, context).await?;
        while rows.try_next().await?.is_some() {}
        drop(rows);
        for root in roots(&plan) {
            for input in cut_short(root) {
                preorder(input).into_iter().for_each(|node| tap.forget(key_of(node)));
                let mut blocks = exec::run(input, context);
                while blocks.try_next().await?.is_some() {}
            }
        }

        let mut census =
            Census { context, tap, tracked: context.tracked(), steps: Vec::new(), fewest_in_sets: u64::MAX };
        for subquery in &plan.subqueries {
            context.pause().await;
            let fewest_rows = census.add(&subquery.relation.plan)?;
            if let SubqueryResult::Set { ordinal, .. } = subquery.result {
                let rows = census.all_rows(&subquery.relation.plan)?;
                let members: Vec<_> =
                    subquery.relation.columns.iter().map(|each| rows.column(each.id).clone()).collect();
                let keys = join::census_of_keys(&members, rows.rows)?;
                let weight = Weight::of([&rows], context.profile);
                census.steps.push(Step {
                    keys,
                    weight,
                    fewest_rows,
                    ..census.asked(key_of(&subquery.result), ordinal)
                });
                census.fewest_in_sets = census.fewest_in_sets.min(fewest_rows);
            }
        }
        context.pause().await;
        census.add(&plan.main.plan)?;
        for (lookup, _) in &plan.lookups {
            let table_rows = lookup.dictionary.table.rows();
            census.steps.push(Step { table_rows, ..census.asked(key_of(lookup), lookup.ordinal) });
        }
        let pairs: u64 = census.tracked.values().map(|stats| stats.comparisons).sum();
        let effort =
            pairs / PAIRS_PER_ROW + census.steps.iter().map(|step| step.rows + step.weight.bytes / 100).sum::<u64>();
        Ok(Self {
            steps: census.steps,
            plan,
            settings,
            notices: context.notices(),
            is_irregular: Cell::default(),
            effort,
        })
    }

    /// How much work the run was, in rows. Unlike its time, it is the same on every machine.
    pub fn effort(&self) -> u64 {
        self.effort
    }

    pub fn has_plan_of(&self, other: &Self) -> bool {
        self.steps
            .iter()
            .map(|step| (step.kind, &step.tables))
            .eq(other.steps.iter().map(|step| (step.kind, &step.tables)))
    }

    /// The most that a table under `step` grows by, along levers whose samples have another plan.
    pub(super) fn growth_of_tables(&self, step: &Step, smaller: &[&(Lever, Self)]) -> f64 {
        let rows_in = |sample: &Self, name| {
            sample
                .steps
                .iter()
                .filter(|step| step.tables == std::slice::from_ref(name))
                .map(|step| step.table_rows)
                .max()
        };
        let growth = |name| {
            let rows = rows_in(self, name)?;
            let counts = smaller.iter().map(|(lever, sample)| Some((*lever, rows_in(sample, name)?)));
            Some(grown_count(rows, &counts.collect::<Option<Vec<_>>>()?) / rows.max(1) as f64)
        };
        let most = step.tables.iter().filter_map(growth).reduce(f64::max);
        most.unwrap_or_else(|| smaller.first().map_or(1.0, |(lever, _)| lever.reach))
    }
}

fn tables_under(plan: &Plan) -> Vec<String> {
    let name = |plan: &Plan| if let Plan::Scan(scan) = plan { Some(scan.name.clone()) } else { None };
    preorder(plan).into_iter().filter_map(name).collect()
}

pub(super) fn roots(plan: &QueryPlan) -> impl Iterator<Item = &Plan> {
    plan.subqueries.iter().map(|subquery| &subquery.relation.plan).chain([&plan.main.plan])
}

pub(super) fn preorder(plan: &Plan) -> Vec<&Plan> {
    [plan].into_iter().chain(plan.inputs().into_iter().flat_map(preorder)).collect()
}

/// The inputs that a LIMIT may have stopped early, outer ones first. How far it reads depends on all of their rows.
fn cut_short(root: &Plan) -> impl Iterator<Item = &Plan> {
    fn is_sorted(plan: &Plan) -> bool {
        matches!(plan, Plan::Sort { .. }) || matches!(plan, Plan::Project { input, .. } if is_sorted(input))
    }
    preorder(root).into_iter().filter_map(|plan| match plan {
        Plan::Limit { input, .. } if !is_sorted(input) && input.source_rows() < u64::MAX / 2 => Some(&**input),
        _ => None,
    })
}

struct Census<'a> {
    context: &'a Rc<Context>,
    tap: &'a Tap,
    tracked: BTreeMap<usize, JoinStats>,
    steps: Vec<Step>,
    fewest_in_sets: u64,
}

impl Census<'_> {
    fn asked(&self, key: NodeKey, ordinal: usize) -> Step {
        let rows = self.tracked.get(&ordinal).map_or(0, |stats| stats.left_rows);
        Step { key: Some(key), rows, fewest_rows: rows, ..Step::default() }
    }

    fn all_rows(&self, plan: &Plan) -> Result<Block> {
        match &self.tap.of(key_of(plan)).blocks[..] {
            [] => Ok(Block::new(0, plan.schema().iter().map(|(id, each)| (*id, Column::defaults(each, 0))).collect())),
            blocks => Block::concat(blocks),
        }
    }

    /// Adds a node and all under it, and returns the fewest rows among them.
    fn add(&mut self, plan: &Plan) -> Result<u64> {
        let (tapped, context) = (self.tap.of(key_of(plan)), self.context);
        let mut step = Step {
            key: Some(key_of(plan)),
            kind: Some(discriminant(plan)),
            tables: tables_under(plan),
            rows: tapped.rows,
            weight: Weight::of(&tapped.blocks, context.profile),
            fewest_rows: tapped.rows.min(self.fewest_in_sets),
            ..Step::default()
        };
        for input in plan.inputs() {
            step.fewest_rows = step.fewest_rows.min(self.add(input)?);
        }
        match plan {
            Plan::Scan(scan) => {
                (step.table_rows, step.scan) = (scan.table.rows(), ScanCensus::of(scan, context.profile)?)
            }
            Plan::Numbers { .. } | Plan::Generate(_) => step.table_rows = step.rows,
            Plan::Join(join) => {
                let left = self.tap.of(key_of(&join.left.plan)).blocks.into_iter().max_by_key(|block| block.rows);
                (step.keys, step.join) = JoinCensus::of(join, left, &self.all_rows(&join.right.plan)?, context)?;
                step.table_rows = join.dictionary.as_ref().map_or(0, |dictionary| dictionary.table.rows());
            }
            Plan::Aggregate { input, aggregation } if GroupCensus::is_needed(aggregation) => {
                (step.keys, step.groups) = GroupCensus::of(aggregation, &self.all_rows(input)?, &context.settings)?;
            }
            _ => {}
        }
        let fewest_rows = step.fewest_rows;
        self.steps.push(step);
        Ok(fewest_rows)
    }
}
