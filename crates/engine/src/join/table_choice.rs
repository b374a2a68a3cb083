//! Which of ClickHouse's many hash tables a join gets.

use joinscope_sql::ast::{JoinKind, Strictness};
use joinscope_trace::{Algorithm, Event, LaneEvent};

use super::Join;
use super::table::{Keep, KeyShape, Partitioning, TableSpec};
use crate::observer::Observer;
use crate::plan::JoinPlan;
use crate::settings::{LayoutChoice, Settings};
use crate::types::DataType;

/// Unpacked string cells up to this many fit a 1 MiB L2 cache, where packing would gain nothing.
const ROWS_IN_CACHE: u64 = 32_768;
/// From this many rows on, strings are packed even with no runtime filter to share the work.
const ROWS_ALWAYS_PACKED: u64 = 100_000;

impl Join<'_> {
    /// A trace draws one table, so the other branches of an OR are not observed.
    pub(super) fn observer_for(&self, clause: usize) -> Observer {
        if clause == 0 { self.observer.clone() } else { self.observer.muted() }
    }

    pub(super) fn table_spec(&self, clause: usize, partitioning: Partitioning) -> TableSpec<'_> {
        let observer = self.observer_for(clause);
        let shape = self.key_shape(clause);
        // An array indexed by the key has no hash to divide it by.
        let is_indivisible = matches!((shape, partitioning), (KeyShape::Direct { .. }, Partitioning::TwoLevel { .. }));
        let partitioning = if is_indivisible { Partitioning::TwoLevel { tables: 1, lanes: 1 } } else { partitioning };
        TableSpec {
            shape,
            keep: self.keep(),
            partitioning,
            settings: &self.plan.settings,
            ledger: &self.context.ledger,
            observer,
        }
    }

    pub(super) fn keep(&self) -> Keep {
        keep(self.plan, &self.plan.settings)
    }

    fn key_shape(&self, clause: usize) -> KeyShape {
        let (types, settings) = (self.plan.key_types(clause), &self.plan.settings);
        let is_filtered = !self.plan.runtime_filters.is_empty();
        let is_worth_packing = self
            .plan
            .right
            .estimate
            .ok()
            .is_none_or(|rows| rows >= ROWS_ALWAYS_PACKED || (rows > ROWS_IN_CACHE && is_filtered));
        match KeyShape::of(&types, self.context.profile) {
            KeyShape::String
                if settings.enable_packed_string_keys_in_hash_join
                    && is_worth_packing
                    && types == [DataType::String] =>
            {
                KeyShape::PackedString
            }
            shape => shape,
        }
    }

    pub(super) fn choose_partitioning(&self) -> Partitioning {
        let (plan, settings) = (self.plan, &self.plan.settings);
        let is_asked_for = plan.algorithm == Algorithm::ParallelHash;
        if !self.context.profile.plans_hash_layout {
            return if is_asked_for { Partitioning::Lanes { lanes: settings.lanes() } } else { Partitioning::Single };
        }
        let (estimate, threshold) = (plan.right.estimate.ok(), settings.parallel_hash_join_threshold);
        let may_become_merge = plan.algorithm == Algorithm::Auto && self.limits.threshold.is_none();
        if may_become_merge || plan.dictionary.is_some() {
            return Partitioning::Single;
        }
        let parallel = match settings.hash_join_layout {
            LayoutChoice::Auto => estimate.is_none_or(|rows| rows >= threshold),
            forced => forced == LayoutChoice::Parallel,
        };
        if parallel || is_asked_for {
            let forced = settings.hash_join_layout != LayoutChoice::Auto;
            self.observer.event(|| Event::Lanes(LaneEvent::LayoutChosen { parallel, forced, estimate, threshold }));
        }
        let tables = settings.joinscope_sub_tables.0.min(256).next_power_of_two() as usize;
        if parallel {
            Partitioning::TwoLevel { tables, lanes: settings.lanes().min(tables) }
        } else {
            Partitioning::Single
        }
    }
}

/// Whether the join is a hash join whose table is a set.
pub(super) fn keeps_only_keys(plan: &JoinPlan, settings: &Settings) -> bool {
    let builds_table =
        matches!(plan.algorithm, Algorithm::Hash | Algorithm::ParallelHash | Algorithm::GraceHash | Algorithm::Auto);
    builds_table && keep(plan, settings) == Keep::KeyOnly
}

fn keep(plan: &JoinPlan, settings: &Settings) -> Keep {
    let needs_one_row =
        plan.residual.is_none() && !plan.has_or() && matches!(plan.kind, JoinKind::Left | JoinKind::Inner);
    let needs_no_row =
        plan.strictness == Strictness::Anti || (plan.strictness == Strictness::Semi && plan.right.outputs.is_empty());
    match plan.strictness {
        Strictness::Asof => Keep::Sorted,
        Strictness::All => Keep::All,
        _ if !needs_one_row => Keep::All,
        _ if needs_no_row && settings.enable_join_key_only_hash_tables => Keep::KeyOnly,
        _ if settings.join_any_take_last_row => Keep::Last,
        _ => Keep::First,
    }
}
