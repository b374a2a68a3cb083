//! The join algorithms.
//!
//! An algorithm only finds which rows have equal keys. What becomes of them under ALL, ANY, SEMI, ANTI and the outer
//! joins is decided once, in [`semantics`]. To read your way in, start with [`nested_loop`], then [`hash`] and [`grace`].

mod asof;
mod buckets;
mod choice;
mod direct;
mod forecast;
mod grace;
mod hash;
pub(crate) mod hashing;
mod input;
mod key_set;
mod keyed;
mod limits;
mod lookup;
mod merge;
mod nested_loop;
mod output;
mod probe;
mod runtime_filter;
mod semantics;
mod stored;
mod support;
mod table;
mod table_choice;

use std::rc::Rc;

use joinscope_trace::{Algorithm, JoinHeading, Matching, Side};

pub(crate) use self::choice::{algorithm_for, choose};
pub(crate) use self::forecast::{
    JoinCensus, Sorting, census_of_keys, forecast, forecast_lookups, forecast_set, sort_spill_bytes,
};
use self::input::Input;
pub(crate) use self::key_set::{KeySet, SetTest};
use self::limits::JoinLimits;
pub(crate) use self::limits::query_limit;
pub(crate) use self::lookup::{DictionaryIndex, Lookup, LookupPlan};
use self::output::Output;
pub(crate) use self::runtime_filter::RuntimeFilter;
pub(crate) use self::table::arena_bytes;
use crate::context::Context;
use crate::error::Result;
use crate::exec::Emitter;
use crate::observer::Observer;
use crate::plan::JoinPlan;

/// What every part of a running join needs.
struct Join<'a> {
    plan: &'a JoinPlan,
    context: &'a Rc<Context>,
    limits: JoinLimits,
    observer: Observer,
}

pub(crate) async fn run(plan: &JoinPlan, context: &Rc<Context>, out: Emitter) -> Result<()> {
    let limits = if context.tap.is_some() { JoinLimits::default() } else { JoinLimits::new(plan, &plan.settings) };
    let observer = Observer::begin(context, plan.ordinal, plan.algorithm, || {
        let [left, right] = [Side::Left, Side::Right].map(|side| input::heading(plan, side));
        let matching = Matching {
            or_branches: plan.right.clauses.len(),
            has_residual: plan.residual.is_some(),
            keys_only: table_choice::keeps_only_keys(plan, &plan.settings),
        };
        let heading = JoinHeading {
            algorithm: plan.algorithm,
            kind: plan.kind_text(),
            left,
            right,
            limits: limits.to_show(),
            matching,
        };
        (heading, vec![(Side::Left, plan.left.span), (Side::Right, plan.right.span)])
    });
    let join = &Join { plan, context, limits, observer };
    let output = &mut Output::new(join, out);
    let has_table = !plan.right.keys().is_empty() && plan.dictionary.is_none();
    match plan.algorithm {
        // A sample needs only the rows, which are the same by every algorithm.
        _ if context.tap.is_some() && has_table => hash::run(join, output).await,
        Algorithm::Hash | Algorithm::ParallelHash | Algorithm::Auto => hash::run(join, output).await,
        Algorithm::GraceHash => grace::run(join, Input::new(join, Side::Right).squashed(), None, output).await,
        Algorithm::FullSortingMerge => merge::full_sorting::run(join, output).await,
        Algorithm::PartialMerge => merge::partial::run(join, Input::new(join, Side::Right), None, output).await,
        Algorithm::Direct => direct::run(join, output).await,
        Algorithm::NestedLoop => nested_loop::run(join, output).await,
        Algorithm::Set => unreachable!("IN is part of an expression, and no join"),
    }
}
