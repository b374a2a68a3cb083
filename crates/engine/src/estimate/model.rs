//! A query's run at the full size, in numbers alone.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use joinscope_sql::Span;
use joinscope_trace::{Algorithm, JoinStats};
use strum::EnumCount;

use super::costs::{Costs, Held, Work};
use super::growth::{Lever, Scaled};
use super::sample::{Sample, preorder, roots};
use crate::context::Context;
use crate::error::{Error, ErrorCode};
use crate::expr::{Body, Expr, ExprKind};
use crate::host::PlainHost;
use crate::join;
use crate::plan::{NodeKey, Plan, SubqueryResult, key_of};
use crate::settings::Settings;
use crate::types::Layout;

/// A core's own cache, and a query's share of the one that the cores have in common.
const CACHE_BYTES: [f64; 2] = [1e6, 24e6];

pub(crate) struct Model<'a> {
    largest: &'a Sample,
    smaller: &'a [(Lever, Sample)],
    costs: &'a Costs,
    lean: f64,
    is_irregular: &'a Cell<bool>,
    pub settings: &'a Settings,
    /// For rules that write to a ledger. It has no limit.
    pub context: Rc<Context>,
    /// How much of the current step's rows a LIMIT above lets it make.
    pub share_run: f64,
    /// The runtime filters that are built, each with the share of rows that it passes.
    pub filters: Vec<(NodeKey, f64)>,
    pub work: [f64; Work::COUNT],
    pub peak: Held,
    pub rows_read: f64,
    pub bytes_read: f64,
    pub spilled_bytes: f64,
    pub joins: BTreeMap<usize, JoinStats>,
    pub failure: Option<Error>,
    pub caveats: Vec<String>,
}

impl<'a> Model<'a> {
    pub(super) fn run(largest: &'a Sample, smaller: &'a [(Lever, Sample)], costs: &'a Costs, lean: f64) -> Self {
        let mut unlimited = largest.settings.clone();
        (unlimited.max_memory_usage, unlimited.joinscope_capacity) = (0, u64::MAX);
        let mut model = Self {
            largest,
            smaller,
            costs,
            lean,
            is_irregular: &largest.is_irregular,
            settings: &largest.settings,
            context: Context::new(unlimited, Rc::new(PlainHost), 0, None),
            share_run: 1.0,
            filters: Vec::new(),
            work: [0.0; Work::COUNT],
            peak: Held::default(),
            rows_read: 0.0,
            bytes_read: 0.0,
            spilled_bytes: 0.0,
            joins: BTreeMap::new(),
            failure: None,
            caveats: largest.notices.clone(),
        };
        model.query();
        model
    }

    fn query(&mut self) {
        let (plan, mut sets) = (&self.largest.plan, Held::default());
        self.add(Work::Query, 1.0, 1.0);
        for subquery in &plan.subqueries {
            let mut flow = self.walk(&subquery.relation.plan);
            if let SubqueryResult::Set { .. } = subquery.result {
                flow = join::forecast_set(
                    self,
                    &subquery.relation,
                    &self.step(key_of(&subquery.result)),
                    flow,
                    self.is_asked_by_index(subquery.span),
                );
            }
            self.peak = self.most(&[self.peak, sets + flow.before, sets + flow.during]);
            sets =
                sets + if matches!(subquery.result, SubqueryResult::Set { .. }) { flow.kept } else { Held::default() };
        }
        let flow = self.walk(&plan.main.plan);
        self.add(Work::CopyByte, flow.bytes(), 1.0);
        self.peak = self.most(&[self.peak, sets + flow.before, sets + flow.during]);
        for (lookup, _) in &plan.lookups {
            let step = self.step(key_of(lookup));
            join::forecast_lookups(self, &lookup.dictionary, &step, step.count(&|step| step.rows), self.threads());
        }
        if self.is_irregular.get() {
            self.caveat("Some count neither stays fixed nor grows in step with the size, so it is less sure.");
        }
        if self.smaller.iter().any(|(_, sample)| !sample.has_plan_of(self.largest)) {
            self.caveat("The plan changes with the size, so every step is taken to grow as its tables do.");
        }
    }

    /// Whether the set of the IN at `span` is tested against a table's key.
    fn is_asked_by_index(&self, span: Span) -> bool {
        roots(&self.largest.plan).flat_map(preorder).any(|plan| {
            let Plan::Scan(scan) = plan else { return false };
            let mut conditions = scan.filter.iter().flat_map(Expr::conjuncts);
            conditions.any(|each| {
                matches!(&*each.kind, ExprKind::Call(call) if call.span == span) && plan.has_index_for(&each.columns())
            })
        })
    }

    pub fn step(&self, node: NodeKey) -> Scaled<'a> {
        let steps = &self.largest.steps;
        let place = steps.iter().position(|step| step.key == Some(node)).expect("a sample has every step");
        let (same, other): (Vec<_>, Vec<_>) = self.smaller.iter().partition(|(_, each)| each.has_plan_of(self.largest));
        Scaled {
            largest: &steps[place],
            smaller: same.into_iter().map(|(lever, sample)| (*lever, &sample.steps[place])).collect(),
            assumed: self.largest.growth_of_tables(&steps[place], &other),
            lean: self.lean,
            is_irregular: self.is_irregular,
        }
    }

    /// Whether this is the run for the high end of the ranges.
    pub fn is_pessimistic(&self) -> bool {
        self.lean > 0.0
    }

    /// Whether the samples are smaller than the full size.
    pub fn extrapolates(&self) -> bool {
        !self.smaller.is_empty()
    }

    pub fn threads(&self) -> f64 {
        self.settings.max_threads.0 as f64
    }

    /// Work that so many threads share.
    pub fn add(&mut self, work: Work, count: f64, threads: f64) {
        self.work[work as usize] += count * self.share_run / threads.max(1.0);
    }

    /// The accesses that miss each cache, of `count` that are spread over `bytes`.
    pub fn add_misses(&mut self, kinds: [Work; 2], count: f64, bytes: f64, threads: f64) {
        for (work, cache_bytes) in kinds.into_iter().zip(CACHE_BYTES) {
            self.add(work, count * bytes / (bytes + cache_bytes), threads);
        }
    }

    /// The same, where only the shared cache matters.
    pub fn add_far_misses(&mut self, work: Work, count: f64, bytes: f64, threads: f64) {
        self.add(work, count * bytes / (bytes + CACHE_BYTES[1]), threads);
    }

    pub fn add_calls(&mut self, expr: &Expr, rows: f64, threads: f64) {
        if let ExprKind::Call(call) = &*expr.kind
            && !matches!(call.body, Body::Member(_))
        {
            let is_string =
                |each: &Expr| each.as_constant().is_none() && !matches!(each.data_type.layout(), Layout::Fixed(_));
            let work = if call.arguments.iter().chain([expr]).any(is_string) { Work::StringCall } else { Work::Call };
            self.add(work, rows, threads);
        }
        expr.children().iter().for_each(|child| self.add_calls(child, rows, threads));
    }

    /// The built runtime filters that `condition` asks.
    pub fn filters_in(&self, condition: &Expr) -> Vec<(NodeKey, f64)> {
        let is_asked = |key: NodeKey| match &*condition.kind {
            ExprKind::Call(call) => matches!(&call.body, Body::Member(set) if Rc::as_ptr(set).cast() == key),
            _ => false,
        };
        let own = self.filters.iter().copied().filter(|&(key, _)| is_asked(key));
        own.chain(condition.children().iter().flat_map(|child| self.filters_in(child))).collect()
    }

    /// For what must end before the first row comes out, so that no LIMIT above can cut it short.
    pub fn in_full<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let share_run = std::mem::replace(&mut self.share_run, 1.0);
        let result = work(self);
        self.share_run = share_run;
        result
    }

    pub fn most(&self, choices: &[Held]) -> Held {
        let by_bytes = |a: &Held, b: &Held| self.costs.bytes(a).total_cmp(&self.costs.bytes(b));
        choices.iter().copied().max_by(by_bytes).unwrap_or_default()
    }

    /// The first failure ends the query.
    pub fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    pub fn caveat(&mut self, caveat: impl Into<String>) {
        let caveat = caveat.into();
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    /// What of a run is no matter of degree.
    pub(super) fn outcome(&self) -> (Option<ErrorCode>, Vec<(Algorithm, u32)>) {
        let joins = self.joins.values().map(|join| (join.algorithm, join.buckets));
        (self.failure.as_ref().map(|error| error.code), joins.collect())
    }
}
