//! What the operators of one running statement share.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use joinscope_trace::plan::PlanReport;
use joinscope_trace::{Algorithm, JoinStats, Stats, inserted};
use web_time::Instant;

use crate::error::Result;
use crate::estimate::Tap;
use crate::exec::{Meter, MeteredPlan};
use crate::host::{Host, ReadProgress};
use crate::ledger::Ledger;
use crate::observer::Recorder;
use crate::plan::{NodeKey, QueryPlan};
use crate::profile::Profile;
use crate::settings::Settings;
use crate::spill::SharedStore;

pub(crate) struct Context {
    pub profile: &'static Profile,
    pub settings: Settings,
    pub ledger: Rc<Ledger>,
    pub recorder: Option<Rc<Recorder>>,
    /// Only in a run for an estimate, whose joins ignore their limits.
    pub tap: Option<Tap>,
    host: Rc<dyn Host>,
    spill_store: OnceCell<SharedStore>,
    progress: Cell<ReadProgress>,
    bytes_read: Cell<u64>,
    joins: RefCell<BTreeMap<usize, Rc<RefCell<JoinStats>>>>,
    joins_of_views: RefCell<Vec<JoinStats>>,
    plan: OnceCell<MeteredPlan>,
    notices: RefCell<Vec<String>>,
    started: Instant,
    paused: Cell<Duration>,
}

impl Context {
    /// `table_bytes` is what the session's tables hold already.
    pub fn new(settings: Settings, host: Rc<dyn Host>, table_bytes: u64, recorder: Option<Rc<Recorder>>) -> Rc<Self> {
        Rc::new(Self::unshared(settings, host, table_bytes, recorder))
    }

    /// A sample counts rows and keys. What the limits would do is worked out at the full size.
    pub fn for_sample(mut settings: Settings, host: Rc<dyn Host>, table_bytes: u64) -> Rc<Self> {
        let limits = [
            "max_memory_usage",
            "max_bytes_in_set",
            "max_rows_in_set",
            "max_rows_to_read",
            "max_bytes_before_external_group_by",
            "max_bytes_ratio_before_external_group_by",
        ];
        // A version that lacks a setting has no such limit.
        limits.into_iter().for_each(|limit| drop(settings.set(limit, "0")));
        Rc::new(Self { tap: Some(Tap::default()), ..Self::unshared(settings, host, table_bytes, None) })
    }

    fn unshared(settings: Settings, host: Rc<dyn Host>, table_bytes: u64, recorder: Option<Rc<Recorder>>) -> Self {
        let query_limit = Some(settings.max_memory_usage).filter(|&limit| limit > 0);
        Self {
            tap: None,
            profile: settings.profile,
            ledger: Ledger::new(query_limit, settings.joinscope_capacity.saturating_sub(table_bytes)),
            notices: RefCell::new(settings.notices()),
            settings,
            recorder,
            host,
            spill_store: OnceCell::new(),
            progress: Cell::default(),
            bytes_read: Cell::default(),
            joins: RefCell::default(),
            joins_of_views: RefCell::default(),
            plan: OnceCell::new(),
            started: Instant::now(),
            paused: Cell::default(),
        }
    }

    /// For one run of a materialized view. It shares the statement's memory, and has a plan and joins of its own.
    pub fn for_view(&self, settings: Settings, recorder: Option<Rc<Recorder>>) -> Rc<Self> {
        let (ledger, spill_store) = (self.ledger.clone(), self.spill_store.clone());
        Rc::new(Self { ledger, spill_store, ..Self::unshared(settings, self.host.clone(), 0, recorder) })
    }

    /// Takes over the figures of a view that has run.
    pub fn absorb(&self, view: &Self) {
        let Stats { rows_read, bytes_read, joins, .. } = view.stats();
        self.progress.update(|so_far| ReadProgress {
            rows_read: so_far.rows_read + rows_read,
            rows_total: so_far.rows_total.saturating_add(rows_read),
        });
        self.bytes_read.update(|so_far| so_far + bytes_read);
        self.paused.update(|paused| paused + view.paused.get());
        self.joins_of_views.borrow_mut().extend(joins);
        view.notices().into_iter().for_each(|notice| self.notice(notice));
        if let Some(store) = view.spill_store.get() {
            self.spill_store.get_or_init(|| store.clone());
        }
    }

    /// Lets the host take a turn. Every loop that can run long calls it once a block.
    pub async fn pause(&self) {
        if let Some(pause) = self.host.pause(self.progress.get()) {
            let since = Instant::now();
            pause.await;
            self.paused.update(|paused| paused + since.elapsed());
        }
    }

    pub async fn spill_store(&self) -> Result<SharedStore> {
        if let Some(store) = self.spill_store.get() {
            return Ok(store.clone());
        }
        let store = Rc::new(RefCell::new(self.host.open_spill_store().await?));
        Ok(self.spill_store.get_or_init(|| store).clone())
    }

    pub fn expect_rows(&self, rows_total: u64) {
        self.progress.set(ReadProgress { rows_read: 0, rows_total });
    }

    pub fn count_read(&self, rows: usize, bytes: u64) {
        self.progress.update(|so_far| ReadProgress { rows_read: so_far.rows_read + rows as u64, ..so_far });
        self.bytes_read.update(|so_far| so_far + bytes);
        if let Some(meter) = self.ledger.meter() {
            meter.count(|figures| {
                figures.rows_read += rows as u64;
                figures.bytes_read += bytes;
            });
        }
    }

    /// A join, an IN or a `dictGet` updates its figures as it goes, so that a run that fails still has them.
    pub fn track(&self, ordinal: usize, algorithm: Algorithm) -> Rc<RefCell<JoinStats>> {
        self.joins.borrow_mut().entry(ordinal).or_insert(Rc::new(RefCell::new(JoinStats::new(algorithm)))).clone()
    }

    /// The figures of all that began, by ordinal.
    pub fn tracked(&self) -> BTreeMap<usize, JoinStats> {
        inserted(self.joins.borrow().iter().map(|(&ordinal, stats)| (ordinal, stats.borrow().clone())))
    }

    pub fn notice(&self, notice: String) {
        if !self.notices.borrow().contains(&notice) {
            self.notices.borrow_mut().push(notice);
        }
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.borrow().clone()
    }

    pub fn begin_plan(&self, query: &QueryPlan) {
        self.plan.get_or_init(|| MeteredPlan::new(query));
    }

    /// `None` for a projection, whose work counts as that of the step which it feeds.
    pub fn meter(&self, node: NodeKey) -> Option<Rc<Meter>> {
        self.plan.get()?.meter(node)
    }

    /// The plan, with what each step has done so far.
    pub fn plan_report(&self) -> Option<PlanReport> {
        self.plan.get().map(|plan| plan.report(&self.tracked()))
    }

    pub fn stats(&self) -> Stats {
        Stats {
            elapsed_ms: self.started.elapsed().saturating_sub(self.paused.get()).as_secs_f64() * 1000.0,
            peak_bytes: self.ledger.peak_bytes(),
            rows_read: self.progress.get().rows_read,
            bytes_read: self.bytes_read.get(),
            joins: self
                .tracked()
                .into_iter()
                .filter(|(ordinal, _)| self.plan.get().is_some_and(|plan| plan.is_join(*ordinal)))
                .map(|(_, stats)| stats)
                .chain(self.joins_of_views.borrow().iter().cloned())
                .collect(),
        }
    }
}
